"""The increasing transformation of a target that suits a linear model best, by likelihood.

It generalises Box and Cox (1964): a mix of the target, its root and logarithm, and logarithms of
its distance from either end, so that it needs no positive target and no grid of powers.
"""

from typing import NamedTuple

import numpy as np

from linkagelab.stats.bases import orthonormal
from linkagelab.stats.glm import with_ridge

SHIFTS = (0.02, 0.2, 1.0)  # of the distance from an end to the median
STEPS = 30


class Transformed(NamedTuple):
    mix: np.ndarray
    log_likelihood: float  # with normal errors, up to a constant
    gain: float  # over leaving the target as it is


class Transformations:
    def __init__(self, values: np.ndarray, weights: np.ndarray) -> None:
        distinct, places = np.unique(values, return_inverse=True)
        self.counts = np.bincount(places, weights)
        above, below = distinct - distinct[0], distinct[-1] - distinct
        curves = [above / (above[-1] or 1)]
        if len(distinct) > 2:
            curves += [np.log(above + shift * np.median(above)) for shift in SHIFTS]
            curves += [np.log(below + shift * np.median(below)) for shift in SHIFTS[1:]]
            curves += [np.sqrt(distinct)] if distinct[0] >= 0 else []
            curves += [np.log(distinct)] if distinct[0] > 0 else []
        table = orthonormal(np.array(curves), self.counts / self.counts.sum())
        self.basis = table[:, places]  # the first is the target, standardised
        self._slopes = np.gradient(table, axis=1) if len(table) else table

    def jacobian(self, mix: np.ndarray) -> float:
        return float(self.counts @ np.log(mix @ self._slopes / self._slopes[0]))

    def best(self, squares: np.ndarray) -> Transformed:
        """`squares` holds the products of the basis's residuals under the model."""
        rows = self.counts.sum()
        squares = with_ridge(squares, 1e-10 * rows)

        def objective(mix: np.ndarray) -> float:
            if (slopes := mix @ self._slopes).min() <= 0:
                return -np.inf
            return float(self.counts @ np.log(slopes) - mix @ squares @ mix / 2)

        mix = np.sqrt(rows / squares[0, 0]) * (np.arange(len(squares)) == 0)
        plain = value = objective(mix)
        for _ in range(STEPS if np.isfinite(plain) else 0):
            relative = self._slopes / (mix @ self._slopes)
            gradient = relative @ self.counts - squares @ mix
            step = np.linalg.solve(squares + (relative * self.counts) @ relative.T, gradient)
            while step @ gradient > 1e-3 and (reached := objective(mix + step)) <= value:
                step /= 2
            if step @ gradient <= 1e-3:
                break
            mix, value = mix + step, reached
        return Transformed(mix, value, value - plain)
