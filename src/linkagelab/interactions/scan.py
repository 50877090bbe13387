"""Exhaustive scans: the contrasts of k conditions that follow the residual most closely."""

from collections.abc import Callable, Collection, Iterable
from functools import partial

import numpy as np

from linkagelab.interactions.view import SMALL_SET, View, spread, sum_of
from linkagelab.kernels.jit import inline, kernel, routine
from linkagelab.kernels.tallies import aligned_bitsets, tallies, tally_into, tally_space

MAX_ORDER = 8
TILE = 128  # last members a task
BATCH = 16  # sets of all but the last member that are counted together
KEPT = 96
OVERHEAD_WORDS = 24  # what scoring one contrast costs, in words counted

Mapper = Callable[..., Iterable]


def contrast_counts(attributes: np.ndarray, others: Collection[int] = ()) -> np.ndarray:
    """For each order from 0, the sets of so many conditions on different attributes.

    `attributes` holds each condition's, and `others` the conditions that further attributes have.
    """
    return _count_sets(np.append(np.bincount(attributes), np.asarray(others, np.int64)))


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
    counts, sums = _margins(bits, view)
    if order == 1:
        scores = _single_scores(counts, sums, len(view.rows))
        best = np.argsort(-scores, kind="stable")[:KEPT].tolist()
        return [(float(scores[c]), (c,)) for c in best if scores[c] > floor]
    task = partial(_scan_tile, view, bits, following, counts, sums, order, floor)
    found = [
        (score, tuple(members))
        for scores, sets in run(task, range(0, len(bits), TILE))
        for score, members in zip(scores.tolist(), sets.tolist(), strict=True)
        if score > floor
    ]
    return sorted(found, key=lambda hit: (-hit[0], hit[1]))[:KEPT]


@kernel
def _margins(bits: np.ndarray, view: View) -> tuple[np.ndarray, np.ndarray]:
    """Each bitset's rows, and the sum of their residuals."""
    everywhere = view.all_rows.reshape(1, -1)
    counts, sums = np.empty(len(bits)), np.empty(len(bits))
    rows, weights = tallies(everywhere, bits, view.ones), tallies(everywhere, bits, view.weights)
    for c in range(len(bits)):
        counts[c], sums[c] = rows[0, c], sum_of(weights[0, c], rows[0, c], view.mean)
    return counts, sums


@kernel
def _single_scores(counts: np.ndarray, sums: np.ndarray, n_rows: int) -> np.ndarray:
    scores = np.zeros(len(counts))
    for c in range(len(counts)):
        scores[c] = sums[c] ** 2 / spread(counts[c], n_rows)
    return scores


@kernel
def _scan_tile(
    view: View,
    bits: np.ndarray,
    following: np.ndarray,
    counts: np.ndarray,
    sums: np.ndarray,
    order: int,
    floor: float,
    start: int,
) -> tuple[np.ndarray, np.ndarray]:
    """Walk all prefixes of order - 1 conditions, and end each with every condition of a tile."""
    stop, n_rows, n_words = min(start + TILE, len(bits)), len(view.rows), bits.shape[1]
    scores, sets = np.zeros(KEPT), np.zeros((KEPT, order), np.int64)
    members, batch = np.zeros(order, np.int64), np.zeros((BATCH, order), np.int64)
    prefixes, parities = aligned_bitsets(order, n_words), aligned_bitsets(BATCH, n_words)
    shared, weights = tally_space(BATCH, TILE), tally_space(BATCH, TILE)
    depth, size, first = 0, 0, stop
    while depth >= 0:
        member = members[depth]
        if member >= stop or following[member] >= stop:
            depth -= 1
            members[depth] += 1
        elif depth < order - 2:
            _parity(prefixes[depth], bits[member], prefixes[depth + 1])
            depth += 1
            members[depth] = following[member]
        else:
            _parity(prefixes[depth], bits[member], parities[size])
            for k in range(order):
                batch[size, k] = members[k]
            size, first = size + 1, min(first, max(start, following[member]))
            members[depth] += 1
        if size < BATCH and depth >= 0:
            continue
        tally_into(parities[:size], bits[first:stop], view.ones, shared)
        tally_into(parities[:size], bits[first:stop], view.weights, weights)
        own_counts, own_sums = _margins(parities[:size], view)
        for b in range(size):
            n_a, sum_a = own_counts[b], own_sums[b]
            for last in range(max(start, following[batch[b, order - 2]]), stop):
                at, n_b, sum_b = np.uint64(last - first), counts[last], sums[last]
                n_ab = shared[b, at]
                sum_ab = sum_of(weights[b, at], n_ab, view.mean)
                if order == 2:
                    total, variance = _product(n_a, n_b, n_ab, sum_a, sum_b, sum_ab, n_rows)
                else:
                    total = sum_a + sum_b - 2 * sum_ab
                    variance = spread(n_a + n_b - 2 * n_ab, n_rows)
                if total * total > floor * variance:
                    batch[b, order - 1] = last
                    floor = max(floor, _keep(scores, sets, total * total / variance, batch[b]))
        size, first = 0, stop
    return scores, sets


@inline
def _parity(first: np.ndarray, second: np.ndarray, out: np.ndarray) -> None:
    for w in range(len(out)):
        out[w] = first[w] ^ second[w]


@inline
def _product(
    n_a: float, n_b: float, n_ab: float, sum_a: float, sum_b: float, sum_ab: float, n_rows: int
) -> tuple[float, float]:
    """The residuals' sum against the product of two centred conditions, and its variance.

    Unlike the contrast itself, this keeps its power when the conditions are rare.
    """
    a, b = n_a * (1 / n_rows), n_b * (1 / n_rows)
    excess = (1 - 2 * a) * (1 - 2 * b) * (n_ab - a * n_b)
    variance = n_a * (1 - a) * b * (1 - b) + max(excess, 0.0) + SMALL_SET / 4
    return sum_ab - a * sum_b - b * sum_a, variance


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
