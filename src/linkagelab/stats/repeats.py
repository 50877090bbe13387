"""What repeated rows are worth: the design effect of Kish (1965)."""

from typing import NamedTuple, Self

import numpy as np

from linkagelab.stats.evidence import chi2_evidence

CHANCE = 4.6  # nats of evidence for a correlation among rows that repeat by chance


class Clusters(NamedTuple):
    """Rows of one subject or, without subjects, rows with identical attributes."""

    of_row: np.ndarray
    counts: np.ndarray  # the observations that each row stands for
    subjects: bool
    by_chance: bool  # whether so few rows are possible that independent ones would repeat

    @property
    def sizes(self) -> np.ndarray:
        return np.bincount(self.of_row, self.counts)

    def take(self, rows: np.ndarray) -> Self:
        of_row = np.unique(self.of_row[rows], return_inverse=True)[1]
        return self._replace(of_row=of_row, counts=self.counts[rows])

    def correlation(self, errors: np.ndarray, fitted: float = 0.0) -> float:
        """Between the residuals within a cluster, after so many terms were fitted.

        Among rows that repeat by chance it is zero unless it is significant.
        """
        sizes = self.sizes
        sums = sum(np.bincount(self.of_row, self.counts * row) ** 2 for row in errors)
        squares = np.bincount(self.of_row, self.counts * (errors**2).sum(0))
        free, spread = len(sizes) - fitted, (sizes - 1) @ squares
        if spread < 1e-6 * sizes.sum() * (sizes.max() > 1) or sizes.max() <= 1:
            return float(not self.by_chance and sizes.max() > 1)
        if self.by_chance:
            between = (sums / sizes).sum() / squares.sum() * sizes.sum() * len(errors)
            if free < len(sizes) / 3 or chi2_evidence(between, free * len(errors)) < CHANCE:
                return 0.0
        inflation = len(sizes) / max(free, len(sizes) / 3)
        return float(np.clip((inflation * sums - squares)[sizes > 1].sum() / spread, 0, 1))

    def discounts(self, correlation: float) -> np.ndarray:
        return 1 / (1 + (self.sizes[self.of_row] - 1) * correlation)
