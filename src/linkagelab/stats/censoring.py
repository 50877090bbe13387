"""Targets that pile up at a floor or a ceiling: the censored regression of Tobin (1958)."""

import numpy as np
from scipy.special import log_ndtr

from linkagelab.stats.glm import maximise
from linkagelab.stats.links import Likelihood

PILED_SHARE, PILED_ROWS = 0.02, 5
LEAST_VALUES = 5


def censored_sides(values: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """-1 for each row at a floor, 1 at a ceiling, and otherwise 0."""
    sides = np.zeros(len(values))
    for side, end in ((-1, values.min()), (1, values.max())):
        if weights[values == end].sum() >= max(PILED_SHARE * weights.sum(), PILED_ROWS):
            sides[values == end] = side
    return sides * (sides.any() and len(np.unique(values)) >= LEAST_VALUES)


def tobit(design: np.ndarray, values: np.ndarray, weights: np.ndarray, sides: np.ndarray) -> float:
    """The greatest log-likelihood, in the concave form of Olsen (1978).

    The target is a further term, whose coefficient is one over the errors' standard deviation.
    A further row holds that coefficient alone, for the Jacobian.
    """
    extended = np.pad(design, ((0, 1), (0, 1)))
    extended[-1] = np.append(-values, 1)
    censored, seen = np.flatnonzero(sides), weights[sides == 0].sum()

    def likelihood(linear: np.ndarray) -> Likelihood:
        errors, scale = linear[0, :-1], max(linear[0, -1], 1e-300)
        logs, slopes, curvature = -(errors**2) / 2, -errors, np.ones(len(errors))
        beyond = sides[censored] * errors[censored]
        logs[censored] = log_ndtr(beyond)
        hazard = np.exp(-(beyond**2) / 2 - logs[censored]) / np.sqrt(2 * np.pi)
        slopes[censored] = sides[censored] * hazard
        curvature[censored] = (hazard * (hazard + beyond)).clip(0)
        return Likelihood(
            weights @ logs + seen * np.log(scale),
            np.append(weights * slopes, seen / scale)[None],
            np.append(weights * curvature, seen / max(scale, 1e-9) ** 2)[None],
        )

    start = 1.0 * (np.arange(len(extended)) == len(design))
    return maximise(extended, likelihood, start[None]).likelihood.value
