"""What a rule's estimates converge to, found by listing the rows that it matches."""

from typing import NamedTuple

import numpy as np

from linkagelab.problems.hierarchical import Problem, all_patterns
from linkagelab.problems.spec import REWARD


class Expectation(NamedTuple):
    prediction: float
    error: float


def analyse_rule(problem: Problem, condition: str, action: int) -> Expectation:
    """The mean reward of a rule such as "0#1###", and the reward's mean absolute deviation.

    Spaces in the condition are ignored.
    """
    symbols = condition.replace(" ", "")
    if len(symbols) != problem.n_bits or set(symbols) - set("01#"):
        raise ValueError(f"{condition!r} must have {problem.n_bits} symbols, each 0, 1 or #")
    if action not in problem.classes:
        raise ValueError(f"action {action} is not a class from 0 to {problem.classes[-1]}")
    free = [column for block in problem.blocks for column in block if symbols[column] == "#"]
    patterns = all_patterns(len(free))
    rows = np.tile(np.array([symbol == "1" for symbol in symbols], np.uint8), (len(patterns), 1))
    rows[:, free] = patterns
    right = float(np.mean(problem.label(rows) == action))
    noise = problem.spec.noise
    rewarded = right * (1 - noise) + (1 - right) * noise / (len(problem.classes) - 1)
    return Expectation(REWARD * rewarded, 2 * REWARD * rewarded * (1 - rewarded))
