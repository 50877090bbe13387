"""Scores every set of variables by the products of their scores, summed against the residuals.

Only the free cells of a set's table are counted: four of a pair's nine. That gives a quick
statistic, which takes the variables as independent. The few sets that it passes get a second
from their whole table, which allows for correlation. The smaller of the two counts.

Each statistic is the larger of two chi-squares: that of all products, and that of the linear
product plus a `bonus` that makes up for its fewer degrees of freedom.
"""

from typing import NamedTuple

import numpy as np

from linkagelab.interactions.view import View
from linkagelab.interactions.wide.recoding import Planes
from linkagelab.kernels.jit import inline, kernel, routine
from linkagelab.kernels.tallies import aligned_bitsets, tally_into, tally_space

STRIPE_WORDS = 2**15  # of the last members' bitsets, which stay in the second-level cache
BATCH = 16  # bitsets of the other members, which stay in the first
TAIL = 3.0  # times a product's kurtosis is added to its rows: sums over sparse cells are not normal
SWEEPS = 4


class Criterion(NamedTuple):
    floor: float  # that a set's statistic must exceed
    bonus: float
    variance: float  # of a row's weight
    kurtosis: float  # of the weights


@kernel
def scan_box(
    view: View,
    criterion: Criterion,
    leading: Planes,
    last: Planes,
    following: np.ndarray,
    ranges: np.ndarray,
) -> tuple[np.ndarray, np.ndarray]:
    """For each leading and then each last variable, its best set's statistic and variables.

    A set takes rising places in `leading`, one from each of the `ranges`. It ends with a place
    in `last`, no lower than what `following` gives for its last leading member.
    """
    inner, n_words = len(ranges) - 1, len(view.weights)
    contexts, n_leading, n_last = 3**inner, len(leading.variables), len(last.variables)
    width = min(max(STRIPE_WORDS // (2 * n_words) // 16, 1) * 16, 256)
    batch = max(BATCH // (2 * contexts), 2)
    best = np.zeros(n_leading + n_last)
    sets = np.zeros((len(best), inner + 2), np.int64)
    context, left = (
        aligned_bitsets(contexts, n_words),
        aligned_bitsets(2 * contexts * batch, n_words),
    )
    first, second = tally_space(len(left), width), tally_space(len(left), width)
    totals, everywhere = tally_space(1, len(left)), view.all_rows.reshape(1, -1)
    mixes, kurtosis = np.empty((2**inner, contexts), np.float32), np.empty(2**inner, np.float32)
    sums = np.empty((3, contexts, 2, width), np.float32)
    work = np.empty((3, width), np.float32)
    places = np.empty(inner + 2, np.int64)
    for start in range(0, n_last, width):
        stop, depth = min(start + width, n_last), 0
        places[0] = ranges[0, 0]
        while depth >= 0:
            place = places[depth]
            if place >= ranges[depth, 1] or following[place] >= stop:
                depth -= 1
                places[depth] += 1
                continue
            if depth < inner:
                depth += 1
                places[depth] = max(place + 1, ranges[depth, 0])
                continue
            _set_context(view, leading, places[:inner], context, mixes, kurtosis)
            low = max(start, following[place])
            _tally(view, context, everywhere, last, low, stop, first, second, totals)
            for c in range(contexts):
                _last_scores(
                    last, low, stop, totals[0, c], first[c], second[c], sums[0, c], low - start
                )
            for j in range(place, ranges[inner, 1]):
                begin, b = max(start, following[j]), (j - place) % batch
                if begin >= stop:
                    break
                if b == 0:
                    size, low = min(batch, ranges[inner, 1] - j), begin
                    for row in range(2 * contexts * size):
                        own = leading.bits[row // contexts % 2, j + row // (2 * contexts)]
                        _intersect(context[row % contexts], own, left[row])
                    some = left[: 2 * contexts * size]
                    _tally(view, some, everywhere, last, low, stop, first, second, totals)
                for x in range(2 * contexts):
                    row, target = 2 * contexts * b + x, sums[1 + x // contexts, x % contexts]
                    _last_scores(
                        last,
                        low,
                        stop,
                        totals[0, row],
                        first[row],
                        second[row],
                        target,
                        low - start,
                    )
                if not _quick_statistics(
                    view,
                    criterion,
                    leading,
                    j,
                    last,
                    start,
                    begin,
                    stop,
                    mixes,
                    kurtosis,
                    sums,
                    work,
                ):
                    continue
                places[inner] = j
                for i in range(begin, stop):
                    linear, whole = work[1, i - begin], work[2, i - begin]
                    if max(linear + criterion.bonus, whole) > criterion.floor:
                        places[inner + 1] = i
                        _consider(view, criterion, leading, last, places, linear, whole, best, sets)
            places[inner] = ranges[inner, 1]
    return best, sets


@routine
def _set_context(
    view: View,
    planes: Planes,
    places: np.ndarray,
    context: np.ndarray,
    mixes: np.ndarray,
    kurtosis: np.ndarray,
) -> None:
    """The members' intersections, and how those add up to each product of their scores."""
    _intersect(view.all_rows, view.all_rows, context[0])
    mixes[0, 0] = kurtosis[0] = 1
    cells = products = 1
    for place in places:
        for c in range(cells, 3 * cells):
            _intersect(context[c % cells], planes.bits[c // cells - 1, place], context[c])
        for m in range(2 * products - 1, -1, -1):
            score = m // products
            kurtosis[m] = kurtosis[m % products] * planes.kurtosis[score, place]
            for c in range(3 * cells - 1, -1, -1):
                mixes[m, c] = (
                    mixes[m % products, c % cells] * planes.scores[score, c // cells, place]
                )
        cells, products = 3 * cells, 2 * products


@inline
def _intersect(first: np.ndarray, second: np.ndarray, out: np.ndarray) -> None:
    for w in range(len(out)):
        out[w] = first[w] & second[w]


@inline
def _tally(
    view: View,
    left: np.ndarray,
    everywhere: np.ndarray,
    last: Planes,
    start: int,
    stop: int,
    first: np.ndarray,
    second: np.ndarray,
    totals: np.ndarray,
) -> None:
    tally_into(left, last.bits[0, start:stop], view.weights, first)
    tally_into(left, last.bits[1, start:stop], view.weights, second)
    tally_into(everywhere, left, view.weights, totals)


@inline
def _last_scores(
    last: Planes,
    start: int,
    stop: int,
    total: int,
    first: np.ndarray,
    second: np.ndarray,
    sums: np.ndarray,
    offset: int,
) -> None:
    """A bitset's sums against the last members' scores, from its weight and that in each level."""
    for score in range(2):
        a, b, c = (
            last.scores[score, 0, start:],
            last.scores[score, 1, start:],
            last.scores[score, 2, start:],
        )
        out = sums[score, offset:]
        for i in range(stop - start):
            out[i] = (
                a[i] * np.float32(total)
                + b[i] * np.float32(first[i])
                + c[i] * np.float32(second[i])
            )


@inline
def _quick_statistics(
    view: View,
    criterion: Criterion,
    leading: Planes,
    j: int,
    last: Planes,
    start: int,
    begin: int,
    stop: int,
    mixes: np.ndarray,
    kurtosis: np.ndarray,
    sums: np.ndarray,
    work: np.ndarray,
) -> int:
    """Write the linear and the whole chi-squares to `work[1:]`, and count those above the floor."""
    size, product, linear, whole = stop - begin, work[0], work[1], work[2]
    variance, offset = np.float32(criterion.variance * len(view.rows)), begin - start
    for k in range(4 * len(mixes)):
        m, ours, theirs = k >> 2, k >> 1 & 1, k & 1
        own = leading.scores[ours, :, j]
        for i in range(size):
            product[i] = 0
        for cell in range(mixes.shape[1]):
            a, b, c = mixes[m, cell] * own[0], mixes[m, cell] * own[1], mixes[m, cell] * own[2]
            x, y, z = (
                sums[0, cell, theirs, offset:],
                sums[1, cell, theirs, offset:],
                sums[2, cell, theirs, offset:],
            )
            for i in range(size):
                product[i] += a * x[i] + b * y[i] + c * z[i]
        tail = (
            TAIL * criterion.variance * criterion.kurtosis * kurtosis[m] * leading.kurtosis[ours, j]
        )
        tails, before = last.kurtosis[theirs, begin:], np.float32(k > 0)
        for i in range(size):
            square = product[i] * product[i] / (variance + np.float32(tail) * tails[i])
            whole[i] = whole[i] + square if before else square
        for i in range(0 if k else size):
            linear[i] = whole[i]
    passed, floor = np.int32(0), np.float32(criterion.floor)
    linear_floor = np.float32(criterion.floor - criterion.bonus)
    for i in range(size):
        passed = np.int32(passed + ((linear[i] >= linear_floor) | (whole[i] >= floor)))
    return int(passed)


@kernel
def _consider(
    view: View,
    criterion: Criterion,
    leading: Planes,
    last: Planes,
    places: np.ndarray,
    linear: float,
    whole: float,
    best: np.ndarray,
    sets: np.ndarray,
) -> None:
    """Make the set each member's best, if it is that by both of its statistics."""
    slots = places.copy()
    slots[-1] += len(leading.variables)
    needed = np.inf
    for slot in slots:
        needed = min(needed, best[slot])
    if max(linear + criterion.bonus, whole) <= needed:
        return
    other_linear, other_whole = table_statistics(view, leading, last, places)
    linear = min(linear, other_linear / criterion.variance)
    statistic = max(linear + criterion.bonus, min(whole, other_whole / criterion.variance))
    for slot in slots:
        if statistic > max(best[slot], criterion.floor):
            best[slot] = statistic
            for k in range(len(places)):
                sets[slot, k] = (last if k == len(places) - 1 else leading).variables[places[k]]


@kernel
def table_statistics(
    view: View, leading: Planes, last: Planes, places: np.ndarray
) -> tuple[float, float]:
    """The linear and the whole chi-square given all lower orders, times the weights' variance."""
    size = 3 ** len(places)
    cells, tables = aligned_bitsets(size, len(view.weights)), np.ones((2, size))
    _intersect(view.all_rows, view.all_rows, cells[0])
    for k in range(len(places)):
        planes, step, place = last if k == len(places) - 1 else leading, 3**k, places[k]
        first, second = planes.bits[0, place], planes.bits[1, place]
        for c in range(step):
            rest = cells[c]
            _intersect(rest, first, cells[c + step])
            _intersect(rest, second, cells[c + 2 * step])
            for w in range(len(rest)):
                rest[w] &= ~(first[w] | second[w])
            for level in range(2, -1, -1):
                score = planes.scores[0, 0, place] + (
                    planes.scores[0, level, place] if level else 0
                )
                tables[0, c + level * step] = tables[0, c] * score
    counts, sums, everywhere = (
        tally_space(1, size),
        tally_space(1, size),
        view.all_rows.reshape(1, -1),
    )
    tally_into(everywhere, cells, view.ones, counts)
    tally_into(everywhere, cells, view.weights, sums)
    for c in range(size):
        tables[1, c] = sums[0, c] / max(counts[0, c], 1)
    _remove_margins(tables, counts[0], len(places))
    total, norm, whole = 0.0, 1e-6, 0.0
    for c in range(size):
        total += tables[0, c] * sums[0, c]
        norm += tables[0, c] ** 2 * counts[0, c]
        whole += tables[1, c] ** 2 * counts[0, c]
    return total**2 / norm, whole


@routine
def _remove_margins(tables: np.ndarray, counts: np.ndarray, order: int) -> None:
    """By backfitting: subtract the mean along each axis in turn."""
    for sweep in range(SWEEPS * order):
        step = 3 ** (sweep % order)
        for start in range(0, tables.shape[1], 3 * step):
            for c in range(start, start + step):
                share = 1 / max(counts[c] + counts[c + step] + counts[c + 2 * step], 1)
                for table in tables:
                    mean = 0.0
                    for cell in range(c, c + 3 * step, step):
                        mean += table[cell] * counts[cell] * share
                    for cell in range(c, c + 3 * step, step):
                        table[cell] -= mean


@kernel
def linear_pair_statistics(view: View, planes: Planes) -> np.ndarray:
    """The first of `table_statistics`, for all pairs."""
    count, places = len(planes.variables), np.zeros(2, np.int64)
    statistics = np.empty(count * (count - 1) // 2)
    for i in range(count):
        for j in range(i):
            places[0], places[1] = j, i
            statistics[i * (i - 1) // 2 + j] = table_statistics(view, planes, planes, places)[0]
    return statistics
