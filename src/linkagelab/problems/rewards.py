"""What each action earns on a generated problem."""

import numpy as np

from linkagelab.problems.hierarchical import Problem, address
from linkagelab.problems.spec import REWARD

LAYER_GAP = 300  # between a right and a wrong action on one layer


def expected_rewards(problem: Problem, rows: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """Rows by classes, from 0 to REWARD. `labels` says which action is the right one."""
    right = labels[:, None] == problem.classes
    if problem.spec.rewards == "flat":
        return float(REWARD) * right
    return (REWARD - LAYER_GAP) * _layer(problem, rows)[:, None] + LAYER_GAP * right


def _layer(problem: Problem, rows: np.ndarray) -> np.ndarray:
    """From 0 to 1. A 6-multiplexer gets the eight layers, 100 apart, that Wilson gave it."""
    spec, values = problem.spec, problem.block_values(problem.bits(rows))
    if spec.high != "multiplexer":
        return values.sum(axis=0) / (sum(spec.bases) - spec.blocks)
    layer = address(spec, values) * spec.n_classes + problem.label(rows)
    return layer / (2**spec.address_blocks * spec.n_classes - 1)
