"""Generalised linear models by Fisher scoring. A design holds one term a row."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from scipy.linalg import lapack

from linkagelab.stats.links import Likelihood

RIDGE = 1e-4  # keeps redundant terms and separated classes finite
TOLERANCE = 0.01  # nats
HALVINGS = 14


class Fit(NamedTuple):
    coefficients: np.ndarray  # predictors by terms
    linear: np.ndarray  # predictors by rows
    likelihood: Likelihood
    information: np.ndarray  # as `information` gives it, before the last step


def maximise(
    design: np.ndarray,
    likelihood: Callable[[np.ndarray], Likelihood],
    start: np.ndarray,
    precision: np.ndarray | float = RIDGE,
    steps: int = 40,
    enough: float = np.inf,
    rival: float = -np.inf,
) -> Fit:
    """Maximise the log-likelihood less a ridge penalty.

    It stops early once it is `enough`, or when ten such steps would not reach a `rival`'s.
    """
    precision = np.full(start.shape, precision)
    coefficients, linear = start, start @ design
    present = likelihood(linear)
    objective = present.value - np.vdot(precision * start, start) / 2
    for _ in range(steps):
        blocks = information(design, present.curvature)
        gradient = present.slopes @ design.T - precision * coefficients
        step = solve(with_ridge(blocks, precision), gradient)
        if np.vdot(step, gradient) < 2 * TOLERANCE:
            break
        change, before = step @ design, objective
        for _ in range(HALVINGS):
            trial, moved = coefficients + step, linear + change
            reached = likelihood(moved)
            if (value := reached.value - np.vdot(precision * trial, trial) / 2) > objective:
                coefficients, linear, present, objective = trial, moved, reached, value
                break
            step, change = step / 2, change / 2
        gain = objective - before
        hopeless = present.value + 10 * max(gain, np.vdot(step, gradient)) < rival
        if gain < TOLERANCE / 10 or present.value >= enough or hopeless:
            break
    return Fit(coefficients, linear, present, blocks)


def solve(blocks: np.ndarray, gradient: np.ndarray) -> np.ndarray:
    parts = zip(blocks, gradient.reshape(len(blocks), -1), strict=True)
    return np.array([lapack.dgesv(*part)[2] for part in parts]).reshape(gradient.shape)


def information(design: np.ndarray, curvature: np.ndarray) -> np.ndarray:
    """Diagonal blocks: one a predictor or, if these are coupled, one for all in their order."""
    if curvature.ndim == 2:
        return np.array([gram(design, weights) for weights in curvature])
    count, size = len(curvature), len(design)
    whole = np.zeros((count, size, count, size))
    for a in range(count):
        whole[a, :, a] = gram(design, curvature[a, a])
        for b in range(a):
            if curvature[a, b].any():
                whole[a, :, b] = whole[b, :, a] = -gram(design, -curvature[a, b])
    return whole.reshape(1, count * size, -1)


def gram(design: np.ndarray, weights: np.ndarray) -> np.ndarray:
    if len(weights) > 1_000 and weights.min() == weights.max():  # spares a large copy
        return weights[0] * (design @ design.T)
    scaled = design * np.sqrt(weights)
    return scaled @ scaled.T


def with_ridge(blocks: np.ndarray, precision: np.ndarray | float = 1e-12) -> np.ndarray:
    """The matrices, with `precision` and enough to outweigh rounding added to their diagonals."""
    result, size = blocks.copy(), blocks.shape[-1]
    diagonal = result.reshape(-1, size * size)[:, :: size + 1]
    diagonal *= 1 + 1e-11
    diagonal += precision.reshape(-1, size) if isinstance(precision, np.ndarray) else precision
    return result


def least_squares(design: np.ndarray, weights: np.ndarray, targets: np.ndarray) -> np.ndarray:
    """The coefficients, targets by terms."""
    return np.linalg.solve(with_ridge(gram(design, weights)), design @ (weights * targets).T).T
