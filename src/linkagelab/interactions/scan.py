"""Exhaustive scans: the contrasts of k conditions that follow the residual most closely."""

from collections.abc import Callable, Iterable
from functools import partial

import numpy as np

from linkagelab.interactions.view import SMALL_SET, View, count_of, spread, sum_of
from linkagelab.kernels.bits import popcount
from linkagelab.kernels.jit import inline, kernel, routine

MAX_ORDER = 8
TILE = 48  # last members a task: they stay in the first-level cache
KEPT = 96
OVERHEAD_WORDS = 24  # what scoring one contrast costs, in words counted

Mapper = Callable[..., Iterable]


def contrast_counts(attributes: np.ndarray) -> np.ndarray:
    """For each order from 0, the sets of so many conditions on different attributes."""
    return _count_sets(np.bincount(attributes))


@kernel
def _count_sets(choices: np.ndarray) -> np.ndarray:
    counts = np.zeros(MAX_ORDER + 1)
    counts[0] = 1
    for conditions in choices:
        for order in range(MAX_ORDER, 0, -1):
            counts[order] += conditions * counts[order - 1]
    return counts


def scan(
    view: View, bits: np.ndarray, attributes: np.ndarray, order: int, floor: float, run: Mapper
) -> list[tuple[float, tuple[int, ...]]]:
    """The best sets of rows of `bits`, with their chi-squared statistics, if above `floor`.

    `bits` is arranged for the view, and sorted by attribute. `run` is `map` or a parallel one.
    """
    following = np.searchsorted(attributes, attributes, side="right")
    singles = _tallies(bits, view.weights)
    if order == 1:
        scores = _single_scores(singles, view.mean, len(view.rows))
        best = np.argsort(-scores, kind="stable")[:KEPT].tolist()
        return [(float(scores[c]), (c,)) for c in best if scores[c] > floor]
    task = partial(
        _scan_tile, bits, following, singles, view.weights, view.mean, len(view.rows), order, floor
    )
    found = [
        (score, tuple(members))
        for scores, sets in run(task, range(0, len(bits), TILE))
        for score, members in zip(scores.tolist(), sets.tolist(), strict=True)
        if score > floor
    ]
    return sorted(found, key=lambda hit: (-hit[0], hit[1]))[:KEPT]


@kernel
def _tallies(bits: np.ndarray, weights: np.ndarray) -> np.ndarray:
    tallies = np.zeros(len(bits), np.int64)
    for c in range(len(bits)):
        for w in range(len(weights)):
            tallies[c] += weights[w] * popcount(bits[c, w])
    return tallies


@kernel
def _single_scores(tallies: np.ndarray, mean: float, n_rows: int) -> np.ndarray:
    scores = np.zeros(len(tallies))
    for c in range(len(tallies)):
        scores[c] = sum_of(tallies[c], mean) ** 2 / spread(count_of(tallies[c]), n_rows)
    return scores


@kernel
def _scan_tile(
    bits: np.ndarray,
    following: np.ndarray,
    singles: np.ndarray,
    weights: np.ndarray,
    mean: float,
    n_rows: int,
    order: int,
    floor: float,
    start: int,
) -> tuple[np.ndarray, np.ndarray]:
    """Walk all prefixes of order - 1 conditions, and end each with every condition of a tile."""
    stop = min(start + TILE, len(bits))
    scores, sets = np.zeros(KEPT), np.zeros((KEPT, order), np.int64)
    members = np.zeros(order, np.int64)
    prefixes = np.zeros((order, len(weights)), np.uint64)
    depth = 0
    while depth >= 0:
        member = members[depth]
        if member >= stop or following[member] >= stop:
            depth -= 1
            members[depth] += 1
            continue
        for w in range(len(weights)):
            prefixes[depth + 1, w] = prefixes[depth, w] ^ bits[member, w]
        if depth < order - 2:
            depth += 1
            members[depth] = following[member]
            continue
        for last in range(max(start, following[member]), stop):
            tally = 0
            for w in range(len(weights)):
                tally += weights[w] * popcount(prefixes[depth + 1, w] ^ bits[last, w])
            if order == 2:
                total, variance = _product(singles[member], singles[last], tally, mean, n_rows)
            else:
                total, variance = sum_of(tally, mean), spread(count_of(tally), n_rows)
            if total * total > floor * variance:
                members[order - 1] = last
                floor = max(floor, _keep(scores, sets, total * total / variance, members))
        members[depth] += 1
    return scores, sets


@inline
def _product(first: int, second: int, odd: int, mean: float, n_rows: int) -> tuple[float, float]:
    """The residuals' sum against the product of two centred conditions, and its variance.

    Unlike the contrast itself, this keeps its power when the conditions are rare.
    """
    both = (first + second - odd) >> 1
    n_a, n_b = count_of(first), count_of(second)
    a, b = n_a * (1 / n_rows), n_b * (1 / n_rows)
    total = sum_of(both, mean) - a * sum_of(second, mean) - b * sum_of(first, mean)
    excess = (1 - 2 * a) * (1 - 2 * b) * (count_of(both) - a * n_b)
    return total, n_a * (1 - a) * b * (1 - b) + max(excess, 0.0) + SMALL_SET / 4


@routine
def _keep(scores: np.ndarray, sets: np.ndarray, score: float, members: np.ndarray) -> float:
    """Replace the worst kept set. Returns its score, which newcomers must now beat."""
    worst = 0
    for i in range(len(scores)):
        if scores[i] < scores[worst]:
            worst = i
    replaced = scores[worst]
    if score > replaced:
        scores[worst] = score
        for k in range(len(members)):
            sets[worst, k] = members[k]
    return replaced
