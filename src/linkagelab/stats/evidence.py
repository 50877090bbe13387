"""Test statistics as surprises: minus the logarithm of a p-value, which never underflows."""

from functools import cache

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import chdtrc, chdtri, gammaln, rel_entr

from linkagelab.kernels.jit import kernel, routine

_GRID = np.geomspace(0.1, 700, 40)
_SWEEPS = 5_000


def surprise(statistic: ArrayLike, freedom: ArrayLike) -> np.ndarray:
    """Of a chi-squared statistic with so many degrees of freedom."""
    half, shape = np.maximum(statistic, 1e-12) / 2, np.maximum(freedom, 1) / 2
    p_value = chdtrc(2 * shape, 2 * half)
    far_tail = half - (shape - 1) * np.log(half) + gammaln(shape)
    return np.where(p_value > 1e-300, -np.log(np.maximum(p_value, 1e-300)), far_tail)


def critical_value(surprises: np.ndarray, freedom: int) -> np.ndarray:
    """The chi-squared statistics that have these surprises, interpolated."""
    return np.interp(surprises, _GRID, _critical_values(freedom))


@cache
def _critical_values(freedom: int) -> np.ndarray:
    return chdtri(freedom, np.exp(-_GRID))


def association(counts: np.ndarray) -> float:
    """That the class depends on the cell, from counts of cells by classes.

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
    return float(surprise(statistic, freedom))


def interaction(counts: np.ndarray, expected: np.ndarray | None) -> float:
    """That two attributes' effects do not add up, from their counts by classes.

    They must not add up as probabilities. Given the counts that a rival model expects, they must
    not add up as log-odds either: neither alone, nor on top of the rival's.
    """
    cells = counts.sum(2) > 0
    freedom = cells.sum() - cells.any(0).sum() - cells.any(1).sum() + 1
    n_classes = np.count_nonzero(counts.sum((0, 1)))
    if freedom < 1 or n_classes < 2:
        return 0.0
    tests = n_classes if n_classes > 2 else 1
    evidence = surprise(_departure_from_sums(counts), freedom) - np.log(tests)
    if expected is not None:
        starts = np.ones(counts.shape), expected + 1e-9
        deviance = min(_departure_from_odds(counts, start) for start in starts)
        evidence = min(evidence, surprise(deviance, freedom * (n_classes - 1)))
    return max(float(evidence), 0.0)


@kernel
def _departure_from_sums(counts: np.ndarray) -> float:
    """Wald's statistic against additive probabilities, for the class where it is largest."""
    height, width, n_classes = counts.shape
    shares, weights = np.zeros((height, width)), np.zeros((height, width))
    largest = 0.0
    for label in range(n_classes):
        for i in range(height):
            for j in range(width):
                rows = counts[i, j].sum()
                smoothed = (counts[i, j, label] + 2) / (rows + 4)
                shares[i, j] = counts[i, j, label] / max(rows, 1.0)
                weights[i, j] = rows / (smoothed * (1 - smoothed))
        for _ in range(_SWEEPS):
            if _centre(shares, weights) + _centre(shares.T, weights.T) < 1e-4:
                break
        statistic = 0.0
        for i in range(height):
            for j in range(width):
                statistic += weights[i, j] * shares[i, j] ** 2
        largest = max(largest, statistic)
    return largest


@routine
def _centre(values: np.ndarray, weights: np.ndarray) -> float:
    """Take each row's weighted mean off it. Returns the weighted squares so removed."""
    removed = 0.0
    for i in range(values.shape[0]):
        total, weight = 0.0, 1e-300
        for j in range(values.shape[1]):
            total += weights[i, j] * values[i, j]
            weight += weights[i, j]
        for j in range(values.shape[1]):
            values[i, j] -= total / weight
        removed += total * total / weight
    return removed


@routine
def _departure_from_odds(counts: np.ndarray, fitted: np.ndarray) -> float:
    """The deviance of log-odds that add to those of `fitted`, by iterative proportional fitting."""
    deviance = np.inf
    for _ in range(_SWEEPS):
        for i in range(counts.shape[0]):
            for label in range(counts.shape[2]):
                _rescale(fitted[i, :, label], counts[i, :, label])
        for j in range(counts.shape[1]):
            for label in range(counts.shape[2]):
                _rescale(fitted[:, j, label], counts[:, j, label])
        previous, deviance = deviance, 0.0
        for i in range(counts.shape[0]):
            for j in range(counts.shape[1]):
                _rescale(fitted[i, j], counts[i, j])
                for label in range(counts.shape[2]):
                    rows = counts[i, j, label]
                    if rows > 0:
                        deviance += 2 * rows * np.log(rows / fitted[i, j, label])
        if abs(previous - deviance) < 1e-4:
            break
    return deviance


@routine
def _rescale(fitted: np.ndarray, counts: np.ndarray) -> None:
    factor = counts.sum() / max(fitted.sum(), 1e-300)
    for i in range(len(fitted)):
        fitted[i] *= factor
