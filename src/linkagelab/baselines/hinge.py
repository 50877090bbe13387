"""A linear machine with hinge loss, by dual coordinate descent with shrinking (Hsieh et al., 2008).

A library's solver is one call that Ctrl-C cannot reach. This one returns to Python in between.
"""

from typing import NamedTuple

import numpy as np

from linkagelab.kernels.jit import inline, routine
from linkagelab.kernels.random import below

TOLERANCE = 0.1  # of the spread of the projected gradients
MAX_PASSES = 1_000
CELLS_A_CALL = 20_000_000


class Descent(NamedTuple):
    """The solver's state. Only the first `active` rows of `order` are visited."""

    weights: np.ndarray
    multipliers: np.ndarray
    order: np.ndarray
    counts: np.ndarray  # the active rows, and the passes made
    bounds: np.ndarray  # the last pass's lowest and highest projected gradient
    rng: np.ndarray


def fit_machine(features: np.ndarray, rows: np.ndarray, signs: np.ndarray, C: float) -> np.ndarray:
    """The weights that minimise half their squared norm plus C times the hinge loss of `rows`.

    `signs` holds 1 or -1 for each of these rows.
    """
    descent = Descent(
        weights=np.zeros(features.shape[1]),
        multipliers=np.zeros(len(rows)),
        order=np.arange(len(rows)),
        counts=np.array([len(rows), 0]),
        bounds=np.array([-np.inf, np.inf]),
        rng=np.zeros(2, np.uint64),
    )
    while not _descend(features, rows, signs, C, descent):
        pass
    return descent.weights


@routine
def _descend(
    features: np.ndarray, rows: np.ndarray, signs: np.ndarray, C: float, descent: Descent
) -> bool:
    """Makes some passes over the active rows. Returns whether the solver has finished."""
    counts, bounds, cells = descent.counts, descent.bounds, 0
    while cells < CELLS_A_CALL:
        cells += counts[0] * features.shape[1] + 1
        low, high = _sweep(features, rows, signs, C, descent)
        counts[1] += 1
        if counts[1] == MAX_PASSES or (high - low <= TOLERANCE and counts[0] == len(rows)):
            return True
        if high - low <= TOLERANCE:  # on the active rows; now check all
            counts[0], low, high = len(rows), 0.0, 0.0
        bounds[0], bounds[1] = low if low < 0 else -np.inf, high if high > 0 else np.inf
    return False


@inline
def _sweep(
    features: np.ndarray, rows: np.ndarray, signs: np.ndarray, C: float, descent: Descent
) -> tuple[float, float]:
    """Optimises each active multiplier in random order, and retires those firmly at a bound."""
    weights, multipliers, order, counts, bounds, rng = descent
    low, high, place = 0.0, 0.0, 0
    while place < counts[0]:
        drawn = place + below(rng, counts[0] - place)
        i = order[drawn]
        order[drawn], order[place] = order[place], i
        row, margin, norm = features[rows[i]], 0.0, 0.0
        for j in range(len(weights)):
            margin += weights[j] * row[j]
            norm += row[j] * row[j]
        gradient, old = signs[i] * margin - 1, multipliers[i]
        if (old == 0 and gradient > bounds[1]) or (old == C and gradient < bounds[0]):
            counts[0] -= 1
            order[place], order[counts[0]] = order[counts[0]], i
            continue
        place += 1
        multipliers[i] = min(max(old - gradient / norm, 0.0), C)
        if multipliers[i] != old:
            low, high = min(low, gradient), max(high, gradient)
            step = (multipliers[i] - old) * signs[i]
            for j in range(len(weights)):
                weights[j] += step * row[j]
    return low, high
