"""Generalised linear models by Fisher scoring. A design holds one term a row."""

from collections import deque
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from scipy.linalg import lapack

from linkagelab.stats.links import Likelihood

RIDGE = 1e-4  # keeps redundant terms and separated classes finite
TOLERANCE = 0.01  # nats
RELATIVE_TOLERANCE = 0.001
HALVINGS = 14
TERMS_PER_STEP = 24  # the information costs about as much as a step for every so many terms
MANY_PREDICTORS = 8
HEAVY = 2.0  # times the mean weight of a row
DAMPING = 0.3  # times its gradient: the ridge that keeps an uncoupled predictor from overshooting
FEW_TERMS = 100  # whose products in pairs are worth holding
MEMORY = 8  # steps that correct the information
BLOCK = 2**17  # values of a design that are weighted at once, and so stay in the CPU's cache


class Fit(NamedTuple):
    coefficients: np.ndarray  # predictors by terms
    linear: np.ndarray  # predictors by rows
    likelihood: Likelihood
    information: np.ndarray  # laid out as by `information`; rough, and of one of the last steps


def maximise(
    design: np.ndarray,
    likelihood: Callable[[np.ndarray], Likelihood],
    start: np.ndarray,
    precision: np.ndarray | float = RIDGE,
    steps: int = 60,
    enough: float = np.inf,
    to_beat: float = -np.inf,
    baseline: float = np.inf,
    blocks: np.ndarray | None = None,
) -> Fit:
    """Maximise the log-likelihood less a ridge penalty.

    The information of a wide design is computed only every few steps, and the first steps may
    use the `blocks` of an earlier fit. It stops early once the log-likelihood is `enough`, when
    ten steps like the last would not reach the value `to_beat`, or when a step adds next to
    nothing to its lead over a `baseline`.
    """
    precision = np.full(start.shape, precision)
    coefficients, linear = start, start @ design
    present = likelihood(linear)
    objective = present.value - np.vdot(precision * start, start) / 2
    exact = len(start) == 1 or present.coupling is not None
    lifetime = (1 + start.size // TERMS_PER_STEP) if exact else (2 + len(design) // TERMS_PER_STEP)
    tolerance = TOLERANCE * (1 if exact else len(start))
    newton, age, length = QuasiNewton(), lifetime, 1.0
    if blocks is not None:
        age = 0
    for number in range(steps):
        gradient = present.slopes @ design.T - precision * coefficients
        if fresh := age >= lifetime:
            blocks, age = _rough_information(design, present), 0
        if blocks is not None and (fresh or not number):
            damping = 0 if exact else DAMPING * np.linalg.norm(gradient, axis=1, keepdims=True)
            newton.restart(with_ridge(blocks, precision + damping), forget=exact)
        step, age = newton.step(coefficients, gradient), age + 1
        if (promised := np.vdot(step, gradient)) < 2 * tolerance / (1 if fresh else 10):
            break
        change, before, length = step @ design, objective, min(2 * length, 1.0)
        thorough = fresh and length == 1
        for _ in range(HALVINGS):
            trial = coefficients + length * step
            moved = linear + (change if length == 1 else length * change)
            reached = likelihood(moved)
            if (value := reached.value - np.vdot(precision * trial, trial) / 2) > objective:
                coefficients, linear, present, objective = trial, moved, reached, value
                break
            del moved, reached
            length /= 2
        gain = objective - before
        if present.value >= enough or promised < RELATIVE_TOLERANCE * (present.value - baseline):
            break
        if gain < tolerance / 10 or present.value + 10 * max(gain, length * promised) < to_beat:
            if thorough:
                break
            age, length = lifetime, 1.0
    assert blocks is not None
    return Fit(coefficients, linear, present, blocks)


class QuasiNewton:
    """Newton's steps, corrected by how the gradient has changed: L-BFGS (Nocedal, 1980)."""

    def __init__(self) -> None:
        self._factors: list[tuple[np.ndarray, np.ndarray]] = []
        self._changes: deque[tuple[np.ndarray, np.ndarray, float]] = deque(maxlen=MEMORY)
        self._last: tuple[np.ndarray, np.ndarray] | None = None

    def restart(self, blocks: np.ndarray, forget: bool) -> None:
        """From this information, which is overwritten. If it is exact, `forget` the corrections."""
        self._factors = [lapack.dgetrf(block.T, overwrite_a=True)[:2] for block in blocks]
        if forget:
            self._changes.clear()
            self._last = None

    def step(self, point: np.ndarray, gradient: np.ndarray) -> np.ndarray:
        if self._last:
            move, fall = point - self._last[0], self._last[1] - gradient
            if (bend := float(np.vdot(move, fall))) > 0:
                self._changes.append((move, fall, bend))
        self._last, shares = (point, gradient), []
        for move, fall, bend in reversed(self._changes):
            shares.append(np.vdot(move, gradient) / bend)
            gradient = gradient - shares[-1] * fall
        parts = zip(self._factors, gradient.reshape(len(self._factors), -1), strict=True)
        step = np.array([lapack.dgetrs(*lu, part)[0] for lu, part in parts]).reshape(point.shape)
        for move, fall, bend in self._changes:
            step += (shares.pop() - np.vdot(fall, step) / bend) * move
        return step


def information(
    design: np.ndarray, curvature: np.ndarray, coupling: np.ndarray | None = None
) -> np.ndarray:
    """Diagonal blocks: one a predictor or, if these are coupled, one for all in their order."""
    blocks = grams(design, curvature)
    if coupling is None:
        return blocks
    whole = np.tensordot(coupling, blocks, (0, 0)).transpose(0, 2, 1, 3)
    return whole.reshape(1, coupling.shape[1] * len(design), -1)


def _rough_information(design: np.ndarray, likelihood: Likelihood) -> np.ndarray:
    """Good enough to choose a step, at a cost that hardly grows with the predictors.

    Each of many predictors sums only over the rows that weigh most for it. Its other rows are
    taken to spread as all predictors' other rows do.
    """
    curvature = likelihood.curvature
    if likelihood.coupling is not None or len(curvature) < MANY_PREDICTORS:
        return information(design, curvature, likelihood.coupling)
    heavy = curvature > HEAVY * curvature.mean(1, keepdims=True)
    light = np.where(heavy, 0.0, curvature)
    blocks = (light.sum(1) / light.sum())[:, None, None] * gram(design, light.sum(0))
    by_row = np.ascontiguousarray(design.T)
    for block, weights, flags in zip(blocks, curvature, heavy, strict=True):
        rows = np.flatnonzero(flags)
        block += gram(by_row[rows].T, weights[rows])
    return blocks


def gram(design: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """The weighted sums of the products of every two terms."""
    return grams(design, weights[None])[0]


def grams(design: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """A `gram` for each row of weights."""
    size, rows = design.shape
    if rows > 1_000 and weights[0, 0] == weights[0, -1] and (weights == weights[:, :1]).all():
        return weights[:, :1, None] * (design @ design.T)
    if weights.size * size <= BLOCK:
        scaled = design * np.sqrt(weights)[:, None]
        return scaled @ scaled.mT
    if size < min(2 * len(weights), FEW_TERMS):
        return _grams_by_products(design, weights)
    total = np.zeros((len(weights), size, size), np.result_type(design, weights))
    length = max(BLOCK // size, 512)
    for start in range(0, rows, length):
        part = design[:, start : start + length]
        for block, roots in zip(total, np.sqrt(weights[:, start : start + length]), strict=True):
            scaled = part * roots
            block += scaled @ scaled.T
    return total


def _grams_by_products(design: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """For many rows of weights, it is faster to multiply the terms once than to weight them."""
    size, rows = design.shape
    first, second = np.tril_indices(size)
    length = min(max(4 * BLOCK // len(first), 512), rows)
    products, sums = np.empty((len(first), length)), np.zeros((len(weights), len(first)))
    for start in range(0, rows, length):
        part = design[:, start : start + length].copy()
        some = products[:, : part.shape[1]]
        for i, term in enumerate(part):
            np.multiply(part[: i + 1], term, out=some[i * (i + 1) // 2 :][: i + 1])
        sums += weights[:, start : start + length] @ some.T
    places = np.empty((size, size), np.intp)
    places[first, second] = places[second, first] = np.arange(len(first))
    return sums.take(places, axis=1)


def with_ridge(blocks: np.ndarray, precision: np.ndarray | float = 1e-12) -> np.ndarray:
    """The matrices, with `precision` and enough to outweigh rounding added to their diagonals."""
    result, size = blocks.copy(), blocks.shape[-1]
    diagonal = result.reshape(-1, size * size)[:, :: size + 1]
    diagonal *= 1 + 1e-11
    diagonal += precision.reshape(-1, size) if isinstance(precision, np.ndarray) else precision
    return result


def least_squares(design: np.ndarray, weights: np.ndarray, targets: np.ndarray) -> np.ndarray:
    """The coefficients, targets by terms."""
    if len(targets) < len(design):
        sums = design @ (weights * targets).T
    else:
        sums = (weights * design) @ targets.T
    return np.linalg.solve(with_ridge(gram(design, weights)), sums).T
