"""Ridge regression whose penalties are estimated from the data, one a block of terms.

Each block's coefficients have a normal prior. Its variance follows the evidence updates of
MacKay (1992), drawn towards the typical variance among blocks of its kind.
"""

from typing import NamedTuple

import numpy as np
from scipy.linalg import lapack

from linkagelab.stats.glm import Fit, with_ridge
from linkagelab.stats.responses import Response

ROUNDS = 8
LEAST_VARIANCE, MOST_VARIANCE = 1e-9, 30.0


class Prior(NamedTuple):
    """A block's term i has `variance * shape[i]`. With a kind, the variance is only a start."""

    shape: np.ndarray
    variance: float
    kind: str | None = None
    pooling: float = 2.0  # the terms' worth of belief that the block is typical of its kind


def shrunk_fit(response: Response, design: np.ndarray, priors: list[Prior]) -> Fit:
    block = np.repeat(np.arange(len(priors)), [len(prior.shape) for prior in priors])
    shapes = np.concatenate([prior.shape for prior in priors])
    variances = np.array([prior.variance for prior in priors])
    pooling = np.array([prior.pooling for prior in priors])
    kinds = np.array([prior.kind or "" for prior in priors])
    solve, fit, dispersion = response.solver(design), None, 1.0
    for number in range(ROUNDS):
        precision = dispersion / (variances[block] * shapes)
        fit = solve(precision, fit)
        if number == ROUNDS - 1 or not any(kinds):
            continue
        variance = np.array([_inverse_diagonal(part, precision) for part in fit.information])
        free = (1 - precision * variance).sum(0)
        dispersion = response.dispersion(fit, free.sum())
        squares = np.bincount(block, (fit.coefficients**2).sum(0) / shapes)
        freedom = np.bincount(block, free).clip(1e-9)
        for kind in set(kinds) - {""}:
            own = kinds == kind
            typical = np.sqrt(squares[own] / freedom[own]).mean() ** 2
            variances[own] = (squares[own] + pooling[own] * typical) / (freedom + pooling)[own]
            variances[own] = variances[own].clip(LEAST_VARIANCE, MOST_VARIANCE)
    assert fit is not None
    return fit


def _inverse_diagonal(information: np.ndarray, precision: np.ndarray) -> np.ndarray:
    factor = np.linalg.cholesky(with_ridge(information, precision))
    return (lapack.dtrtri(factor, lower=True)[0] ** 2).sum(0)
