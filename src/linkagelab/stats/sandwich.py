"""Estimates with the cluster-robust covariance of Liang and Zeger (1986)."""

from typing import NamedTuple

import numpy as np

from linkagelab.stats.glm import Fit, gram, with_ridge
from linkagelab.stats.repeats import Clusters
from linkagelab.stats.responses import Response

ODDS_PRECISION = 0.01  # of a weak prior on log-odds, which gives an empty cell finite limits


class RobustFit(NamedTuple):
    fit: Fit
    covariance: np.ndarray
    freedom: float


def robust_fit(
    response: Response, design: np.ndarray, clusters: Clusters, correlation: float
) -> RobustFit:
    """For one predictor. Subjects are the units; identical rows are as far as they correlate."""
    precision = ODDS_PRECISION if response.discrete else 1e-9
    fit = response.fit(design, precision)
    slopes = fit.likelihood.slopes[0]
    share = 1.0 if clusters.subjects else correlation
    units = len(clusters.sizes) if share > 0.5 else clusters.counts.sum()
    freedom = max(units - len(design), units / 4, 1)
    variances = response.weights * fit.likelihood.curvature[0] if response.discrete else slopes**2
    meat = (1 - share) * gram(design, variances / clusters.counts)
    meat *= 1 if response.discrete else units / freedom
    if share:
        sums = np.array([np.bincount(clusters.of_row, slopes * term) for term in design])
        meat += share * units / freedom * sums @ sums.T
    bread = np.linalg.inv(with_ridge(gram(design, fit.likelihood.curvature[0]), precision))
    return RobustFit(fit, bread @ with_ridge(meat, precision) @ bread, freedom)
