"""Rao's efficient score: what some terms would add to a model, without fitting them."""

from typing import NamedTuple, Self

import numpy as np

from linkagelab.stats.glm import with_ridge

RANK_TOLERANCE = 1e-7  # of the variance that terms have before any adjustment


class Statistic(NamedTuple):
    """Chi-squared under the null."""

    value: float
    freedom: float


class EfficientScore(NamedTuple):
    """Sums of terms against residuals, and their covariance, laid out as `glm.information`."""

    sums: np.ndarray
    covariance: np.ndarray
    scales: np.ndarray  # each term's variance before any adjustment

    @classmethod
    def of(cls, gradient: np.ndarray, information: np.ndarray) -> Self:
        """`gradient` is predictors by terms."""
        scales = np.einsum("bii->bi", information).reshape(gradient.shape).mean(0)
        return cls(gradient.reshape(len(information), -1), information, scales)

    def given(self, terms: np.ndarray) -> Self:
        """Adjusted for estimating these terms too, which leaves nothing of them."""
        places = self._places(terms)
        cross = self.covariance[:, places]
        ridge = RANK_TOLERANCE**1.5 * self.scales[terms].max() + 1e-300
        slopes = np.linalg.solve(with_ridge(cross[:, :, places], ridge), cross)
        sums = self.sums - (self.sums[:, None, places] @ slopes)[:, 0]
        return type(self)(sums, self.covariance - cross.mT @ slopes, self.scales)

    def only(self, terms: np.ndarray) -> Self:
        places = self._places(terms)
        covariance = self.covariance[:, places[:, None], places]
        return type(self)(self.sums[:, places], covariance, self.scales[terms])

    def statistic(self, terms: np.ndarray) -> Statistic:
        """Separate blocks are classes, whose sums add to zero: one block's worth is not free."""
        sums, covariance, scales = self.only(terms)
        variances, axes = np.linalg.eigh(covariance)
        free = variances > RANK_TOLERANCE * scales.max() + 1e-300
        squares = (sums[:, None] @ axes)[:, 0][free] ** 2 / variances[free]
        return Statistic(float(squares.sum()), free.sum() * max(len(sums) - 1, 1) / len(sums))

    def _places(self, terms: np.ndarray) -> np.ndarray:
        count = len(self.scales)
        return (np.arange(0, self.sums.shape[1], count)[:, None] + terms).ravel()
