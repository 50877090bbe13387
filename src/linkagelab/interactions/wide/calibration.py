"""How the scan's statistics compare with chi-squared, for a quantile plot and genomic control."""

from typing import NamedTuple, Self

import numpy as np
from scipy.special import chdtri

from linkagelab.stats.evidence import chi2_evidence

POINTS = 200
MEDIAN_ERROR = 2.33  # the standard error of an inflation factor, times the root of its tests


class Quantiles(NamedTuple):
    """Of tests with one degree of freedom. The points are minus the log10 of p-values."""

    order: int
    tests: int
    inflation: float  # the median statistic over its expectation (Devlin and Roeder, 1999)
    expected: list[float]
    observed: list[float]

    @classmethod
    def of(cls, order: int, statistics: np.ndarray) -> Self:
        count = len(statistics)
        ranks = np.unique(np.geomspace(1, count, POINTS).round().astype(int))
        observed = chi2_evidence(np.sort(statistics)[-ranks], 1) / np.log(10)
        expected = -np.log10(ranks / (count + 1))
        inflation = float(np.median(statistics) / chdtri(1, 0.5))
        return cls(order, count, inflation, expected.round(3).tolist(), observed.round(3).tolist())

    @property
    def least_inflation(self) -> float:
        """What chance does not explain of it."""
        return max(self.inflation * (1 - 3 * MEDIAN_ERROR / self.tests**0.5), 1.0)
