"""Test statistics as evidence: -ln p, which unlike a p-value never underflows."""

from functools import cache

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import chdtrc, chdtri, gammaln, rel_entr

_GRID = np.geomspace(0.1, 700, 40)


def chi2_evidence(statistic: ArrayLike, freedom: ArrayLike) -> np.ndarray:
    """-ln p of a chi-squared statistic with so many degrees of freedom."""
    half, shape = np.maximum(statistic, 1e-12) / 2, np.maximum(freedom, 1) / 2
    p_value = chdtrc(2 * shape, 2 * half)
    far_tail = half - (shape - 1) * np.log(half) + gammaln(shape)
    return np.where(p_value > 1e-300, -np.log(np.maximum(p_value, 1e-300)), far_tail)


def critical_value(evidence: np.ndarray, freedom: int) -> np.ndarray:
    """The chi-squared statistics that have this evidence, interpolated."""
    return np.interp(evidence, _GRID, _critical_values(freedom))


@cache
def _critical_values(freedom: int) -> np.ndarray:
    return chdtri(freedom, np.exp(-_GRID))


def sparse_critical_value(evidence: np.ndarray, classes: int, rows: np.ndarray) -> np.ndarray:
    """Pearson's statistic of so many rows, when one class's excess among them has this evidence.

    With few rows a class, chance reaches that far more often than chi-squared says. The classes
    are taken to be equally frequent, and the binomial tail is its large-deviation estimate.
    Where even rows of one class have less, the statistic is scaled up in proportion.
    """
    usual = 1 / classes
    shares = usual + (1 - usual) * np.linspace(0, 1, 200) ** 2
    divergences = rel_entr(shares, usual) + rel_entr(1 - shares, 1 - usual)
    exponents = evidence + np.log(classes) - np.log(4 * np.pi * np.maximum(evidence, 1)) / 2
    share = np.interp(np.sqrt(exponents.clip(0) / rows), np.sqrt(divergences.clip(0)), shares)
    others = (classes - 2) * (1 - share) / (1 - usual)
    statistic = rows * (share - usual) ** 2 / (usual * (1 - usual)) + others
    return statistic * np.maximum(exponents / (rows * divergences[-1]), 1)


def association(counts: np.ndarray) -> float:
    """The evidence that the class depends on the cell, from counts of cells by classes.

    By the G-test. G overstates some large or sparse tables, and Pearson's statistic others, so
    there the smaller is used.
    """
    counts = counts[counts.any(1)][:, counts.any(0)]
    if min(counts.shape) < 2:
        return 0.0
    expected = np.outer(counts.sum(1), counts.sum(0)) / counts.sum()
    statistic = 2 * rel_entr(counts, expected).sum()
    if expected.min() < 5 or len(counts) > 2:
        statistic = min(statistic, ((counts - expected) ** 2 / expected).sum())
    freedom = (counts.shape[0] - 1) * (counts.shape[1] - 1)
    return float(chi2_evidence(statistic, freedom))
