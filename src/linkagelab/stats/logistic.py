"""Ridge-penalised logistic regression on rules, by L-BFGS with rounding that no BLAS touches."""

import math
from typing import NamedTuple, Self

import numpy as np
import pandas as pd
from scipy.special import softmax

from linkagelab.kernels.bits import cardinality, pack
from linkagelab.kernels.counting import add_over_rows, members, row_hashes
from linkagelab.kernels.jit import inline, kernel, routine

MEMORY = 8
VECTOR = 8
ITERATIONS = 300
CONSTANT_PENALTY = 1e-3


class Design(NamedTuple):
    """Rows with the same rules and label are fitted once, as one pattern.

    Rule r holds on `patterns[starts[r]:starts[r + 1]]`. Rule 0 is the constant.
    """

    starts: np.ndarray
    patterns: np.ndarray
    labels: np.ndarray  # of each pattern
    of_row: np.ndarray  # each row's pattern
    sizes: np.ndarray  # the rows on which each rule holds

    @classmethod
    def of(cls, bits: np.ndarray, labels: np.ndarray) -> Self:
        keys = row_hashes(bits, len(labels)) + labels.astype(np.uint64)
        of_row = pd.factorize(keys)[0]  # numbered as they first appear
        first = np.diff(np.maximum.accumulate(of_row), prepend=-1) > 0
        mask = pack(np.pad(first, (0, 64 * bits.shape[1] - len(first))))
        starts, rows = members(bits & mask)
        sizes = cardinality(bits)
        return cls(starts, of_row.astype(np.uint32)[rows], labels[first], of_row, sizes)


def fit(
    design: Design,
    training: np.ndarray,
    penalties: np.ndarray,
    weights: np.ndarray,
    slack: float = 1.0,
) -> np.ndarray:
    """Improve `weights`, rules by targets, in place. Returns each row's log loss.

    Only the first `len(penalties)` rules take part, and only rows where `training` is 1.
    `slack` scales the gain below which a step ends the search.
    """
    tolerance = slack * (1e-3 + 2e-6 * len(training))
    starts, patterns, labels, of_row, sizes = design
    counts, part = np.bincount(of_row, training), weights[: len(penalties)]
    return _minimise(starts, patterns, sizes, labels, counts, penalties, part, tolerance)[of_row]


def fit_once(bits: np.ndarray, labels: np.ndarray, penalty: float) -> np.ndarray:
    """Weights, rules by classes, with one penalty for all rules."""
    weights = np.zeros((len(bits), n_targets(labels)))
    penalties = np.where(np.arange(len(bits)), penalty, CONSTANT_PENALTY)
    fit(Design.of(bits, labels), np.ones(len(labels)), penalties, weights, slack=10)
    return by_class(weights, labels)


def n_targets(labels: np.ndarray) -> int:
    """Two classes have one target, the second's log-odds."""
    return int(labels.max()) + 1 if labels.max() > 1 else 1


def by_class(weights: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """Give the first of two classes its column of zeros."""
    return np.hstack([np.zeros_like(weights), weights]) if labels.max() == 1 else weights


def probabilities(bits: np.ndarray, weights: np.ndarray, n_rows: int) -> np.ndarray:
    logits = np.zeros((n_rows, weights.shape[1]))
    add_over_rows(bits, weights, logits)
    return softmax(logits, axis=1)


@kernel
def _minimise(
    starts: np.ndarray,
    rows: np.ndarray,
    sizes: np.ndarray,
    labels: np.ndarray,
    training: np.ndarray,
    penalties: np.ndarray,
    weights: np.ndarray,
    tolerance: float,
) -> np.ndarray:
    size, n_rows = weights.size, len(labels)
    point = weights.reshape(size)
    logits, losses = np.zeros((n_rows, weights.shape[1])), np.zeros(n_rows)
    gradient, direction = np.zeros(size), np.zeros(size)
    steps, changes, mix = np.zeros((MEMORY, size)), np.zeros((MEMORY, size)), np.zeros(MEMORY)
    loss = _loss(starts, rows, labels, training, penalties, point, logits, losses, gradient)
    for iteration in range(ITERATIONS):
        _direction(sizes, penalties, gradient, steps, changes, iteration, mix, direction)
        slope, before, length, taken = _dot(gradient, direction), loss, 1.0, 0.0
        step, change = steps[iteration % MEMORY], changes[iteration % MEMORY]
        for k in range(size):
            change[k] = -gradient[k]
        while slope < 0 and length > 1e-9:
            _add(point, length - taken, direction)
            taken = length
            loss = _loss(starts, rows, labels, training, penalties, point, logits, losses, gradient)
            if loss <= before + 1e-4 * length * slope:
                break
            length /= 4
        if before - loss < tolerance and (iteration > 2 or loss >= before):
            break
        for k in range(size):
            step[k] = taken * direction[k]
            change[k] += gradient[k]
    return losses


@routine
def _direction(
    sizes: np.ndarray,
    penalties: np.ndarray,
    gradient: np.ndarray,
    steps: np.ndarray,
    changes: np.ndarray,
    iteration: int,
    mix: np.ndarray,
    direction: np.ndarray,
) -> None:
    """The two-loop recursion, from the curvature of centred, independent rules."""
    for k in range(len(direction)):
        direction[k] = -gradient[k]
    oldest = max(iteration - MEMORY, 0)
    for past in range(iteration - 1, oldest - 1, -1):
        m = past % MEMORY
        mix[m] = _dot(steps[m], direction) / max(_dot(steps[m], changes[m]), 1e-300)
        _add(direction, -mix[m], changes[m])
    scale = 1.0
    if iteration > 0:
        m = (iteration - 1) % MEMORY
        scale = _dot(steps[m], changes[m]) / max(_curved(sizes, penalties, changes[m], 0.0), 1e-300)
    _curved(sizes, penalties, direction, scale)
    for past in range(oldest, iteration):
        m = past % MEMORY
        back = _dot(changes[m], direction) / max(_dot(steps[m], changes[m]), 1e-300)
        _add(direction, mix[m] - back, steps[m])


@routine
def _curved(sizes: np.ndarray, penalties: np.ndarray, vector: np.ndarray, scale: float) -> float:
    """With H the guessed inverse curvature: return v'Hv, and set v to scale Hv if scale > 0."""
    n_rows, width, form = sizes[0], len(vector) // len(penalties), 0.0
    for t in range(width):
        constant = vector[t]
        shift = constant / (n_rows / 8)
        form += constant * shift
        for r in range(1, len(penalties)):
            share = sizes[r] / n_rows
            centred = vector[r * width + t] - share * constant
            value = centred / (n_rows * share * (1 - share) / 8 + penalties[r])
            form += centred * value
            shift -= share * value
            if scale > 0:
                vector[r * width + t] = scale * value
        if scale > 0:
            vector[t] = scale * shift
    return form


@routine
def _loss(
    starts: np.ndarray,
    rows: np.ndarray,
    labels: np.ndarray,
    training: np.ndarray,
    penalties: np.ndarray,
    point: np.ndarray,
    logits: np.ndarray,
    losses: np.ndarray,
    gradient: np.ndarray,
) -> float:
    """The penalised training loss. Also fills `losses` and `gradient`."""
    width = logits.shape[1]
    for i in range(len(labels)):
        for t in range(width):
            logits[i, t] = point[t]
    for r in range(1, len(penalties)):
        _spread(point[r * width : (r + 1) * width], rows[starts[r] : starts[r + 1]], logits)
    total = _to_errors(logits, labels, training, losses)
    for r in range(len(penalties)):
        for k in range(r * width, (r + 1) * width):
            gradient[k] = penalties[r] * point[k]
            total += penalties[r] * point[k] ** 2 / 2
        _gather(logits, rows[starts[r] : starts[r + 1]], gradient[r * width : (r + 1) * width])
    return total


@inline
def _spread(weights: np.ndarray, rows: np.ndarray, logits: np.ndarray) -> None:
    """The inner loop runs over the targets where they are enough to fill a vector."""
    if len(weights) >= VECTOR:
        for row in rows:
            _add(logits[row], 1.0, weights)
        return
    for t in range(len(weights)):
        weight = weights[t]
        for row in rows:
            logits[row, t] += weight


@inline
def _gather(errors: np.ndarray, rows: np.ndarray, slopes: np.ndarray) -> None:
    if len(slopes) >= VECTOR:
        for row in rows:
            _add(slopes, 1.0, errors[row])
        return
    for t in range(len(slopes)):
        slope = slopes[t]
        for row in rows:
            slope += errors[row, t]
        slopes[t] = slope


@routine
def _to_errors(
    logits: np.ndarray, labels: np.ndarray, training: np.ndarray, losses: np.ndarray
) -> float:
    """Turn logits into probabilities less the truth, times `training`. Returns the loss."""
    implicit = 1 if logits.shape[1] == 1 else 0  # the first of two classes has the logit 0
    total = 0.0
    for i in range(len(labels)):
        label, top = labels[i] - implicit, 0.0 if implicit else -np.inf
        for t in range(logits.shape[1]):
            top = max(top, logits[i, t])
        own = logits[i, label] if label >= 0 else 0.0
        mass = math.exp(-top) if implicit else 0.0
        for t in range(logits.shape[1]):
            logits[i, t] = math.exp(logits[i, t] - top)
            mass += logits[i, t]
        for t in range(logits.shape[1]):
            logits[i, t] = training[i] * (logits[i, t] / mass - (t == label))
        losses[i] = math.log(mass) + top - own
        total += training[i] * losses[i]
    return total


@inline
def _dot(left: np.ndarray, right: np.ndarray) -> float:
    total = 0.0
    for k in range(len(left)):
        total += left[k] * right[k]
    return total


@inline
def _add(vector: np.ndarray, factor: float, other: np.ndarray) -> None:
    for k in range(len(vector)):
        vector[k] += factor * other[k]
