"""C4.5's choice of a test: the best gain ratio among those with at least average gain."""

import math
from typing import NamedTuple

import numpy as np

from linkagelab.baselines.tree import LEAF, MISSING, NOMINAL, TOLERANCE, TrainingRows, total
from linkagelab.kernels.jit import inline, routine

NO_GAIN = -1.0  # the attribute offers no admissible test
_RADIX_BITS = 8
_CODE_SHIFT = 32  # a sort key is a code above a position
_POSITION = 2**_CODE_SHIFT - 1


class Scratch(NamedTuple):
    whole_xlogx: np.ndarray
    table: np.ndarray  # slots by classes: each nominal attribute's missing value, then its codes
    slots: np.ndarray  # rows by nominal attributes
    sides: np.ndarray  # each class's weight below and above a cut, and their x log x
    labels: np.ndarray  # of the node's rows
    keys: np.ndarray
    buckets: np.ndarray
    gains: np.ndarray
    ratios: np.ndarray
    cuts: np.ndarray
    stop: np.ndarray  # set by Ctrl-C

    @classmethod
    def allocate(cls, sample: TrainingRows, stop: np.ndarray) -> "Scratch":
        attributes, rows = sample.codes.shape
        nominal = np.flatnonzero(~sample.numeric)
        whole_xlogx, slots = np.zeros(rows + 1), np.empty((rows, len(nominal)), np.uint32)
        n_slots = _tabulate(sample.codes, sample.sizes, nominal, whole_xlogx, slots)
        return cls(
            whole_xlogx=whole_xlogx,
            table=np.zeros((n_slots, sample.n_classes)),
            slots=slots,
            sides=np.zeros((4, sample.n_classes)),
            labels=np.zeros(rows, np.int32),
            keys=np.zeros((2, rows), np.int64),
            buckets=np.zeros(2**_RADIX_BITS + 1, np.int64),
            gains=np.zeros(attributes),
            ratios=np.zeros(attributes),
            cuts=np.zeros(attributes, np.int64),
            stop=stop,
        )


@routine
def _tabulate(
    codes: np.ndarray, sizes: np.ndarray, nominal: np.ndarray, xlogx: np.ndarray, slots: np.ndarray
) -> int:
    """Fills `xlogx` and `slots`, and returns the count of slots."""
    for i in range(1, len(xlogx)):
        xlogx[i] = i * math.log2(i)
    n_slots = 0
    for j in range(len(nominal)):
        column = codes[nominal[j]]
        for i in range(len(column)):
            slots[i, j] = n_slots + column[i] - MISSING
        n_slots += sizes[nominal[j]] + 1
    return n_slots


@inline
def _xlogx(x: float, whole_xlogx: np.ndarray) -> float:
    if x < TOLERANCE:
        return 0.0
    return whole_xlogx[int(x)] if x == int(x) else x * math.log2(x)


@routine
def best_test(
    sample: TrainingRows, rows: np.ndarray, weights: np.ndarray, min_leaf: float, scratch: Scratch
) -> int:
    """The attribute to test, or LEAF. Its cut is left in `scratch.cuts`."""
    for i in range(len(rows)):
        scratch.labels[i] = sample.labels[rows[i]]
    _count_values(rows, weights, scratch)
    weight, slot = total(weights), 0
    for a in range(len(sample.sizes)):
        if scratch.stop[0]:
            return LEAF
        if sample.numeric[a]:
            scores = _score_cuts(sample, a, rows, weights, weight, min_leaf, scratch)
        else:
            table = scratch.table[slot : slot + sample.sizes[a] + 1]
            scores = _score_values(table, weight, min_leaf, scratch.sides[0], scratch.whole_xlogx)
            slot += len(table)
        scratch.gains[a], scratch.ratios[a], scratch.cuts[a] = scores
    least_gain = _average_gain(sample, scratch.gains) - 1e-3
    best, best_ratio = LEAF, 0.0
    for a in range(len(sample.sizes)):
        if scratch.gains[a] >= least_gain and scratch.ratios[a] > best_ratio + TOLERANCE:
            best, best_ratio = a, scratch.ratios[a]
    return best


@inline
def _average_gain(sample: TrainingRows, gains: np.ndarray) -> float:
    """Attributes with very many values would inflate it: they count only if all are like that."""
    many = 0.3 * len(sample.labels) - TOLERANCE
    all_many = True
    for a in range(len(gains)):
        all_many &= not sample.numeric[a] and sample.sizes[a] >= many
    summed, count = 0.0, 0
    for a in range(len(gains)):
        if gains[a] != NO_GAIN and (all_many or sample.numeric[a] or sample.sizes[a] < many):
            summed += gains[a]
            count += 1
    return summed / count if count else math.inf


@inline
def _gain(bits_saved: float, weight: float) -> float:
    """Bits per row. Rows without a value save none, but count in `weight`."""
    return bits_saved / weight if bits_saved > TOLERANCE else 0.0


@inline
def _ratio(
    gain: float, branch_xlogx: float, known: float, weight: float, logs: np.ndarray
) -> float:
    """Rows without a value count as one more branch."""
    bits = _xlogx(weight, logs) - branch_xlogx - _xlogx(weight - known, logs)
    return gain * weight / bits if bits > TOLERANCE else 0.0


@routine
def _count_values(rows: np.ndarray, weights: np.ndarray, scratch: Scratch) -> None:
    """Row by row: consecutive additions then go to different cells, and need not wait."""
    table, slots = scratch.table, scratch.slots
    for i in range(len(rows)):
        row, label, weight = np.uint32(rows[i]), np.uint32(scratch.labels[i]), weights[i]
        for j in range(slots.shape[1]):
            table[slots[row, j], label] += weight


@inline
def _score_values(
    table: np.ndarray, weight: float, min_leaf: float, classes: np.ndarray, logs: np.ndarray
) -> tuple[float, float, int]:
    """The gain and gain ratio of one branch for each value. Clears the attribute's table."""
    for label in range(len(classes)):
        classes[label] = table[0, label] = 0.0
    cell_xlogx, branch_xlogx, large_branches = 0.0, 0.0, 0
    for value in range(1, len(table)):
        branch = 0.0
        for label in range(len(classes)):
            cell = table[value, label]
            if cell > 0:
                table[value, label] = 0.0
                cell_xlogx += _xlogx(cell, logs)
                classes[label] += cell
                branch += cell
        branch_xlogx += _xlogx(branch, logs)
        large_branches += branch > min_leaf - TOLERANCE
    if large_branches < 2:
        return NO_GAIN, 0.0, NOMINAL
    gain = _gain(_entropy(classes, logs) - (branch_xlogx - cell_xlogx), weight)
    return gain, _ratio(gain, branch_xlogx, total(classes), weight, logs), NOMINAL


@inline
def _entropy(classes: np.ndarray, logs: np.ndarray) -> float:
    """In bits, for all rows together."""
    bits = _xlogx(total(classes), logs)
    for count in classes:
        bits -= _xlogx(count, logs)
    return bits


@routine
def _score_cuts(
    sample: TrainingRows,
    attribute: int,
    rows: np.ndarray,
    weights: np.ndarray,
    weight: float,
    min_leaf: float,
    scratch: Scratch,
) -> tuple[float, float, int]:
    """The gain, less the cost of naming a cut, and the gain ratio of the best cut."""
    start, size = sample.starts[attribute], sample.sizes[attribute]
    numbers, logs, sides = sample.numbers[start : start + size], scratch.whole_xlogx, scratch.sides
    keys = scratch.keys[0][: _sort_rows(sample.codes[attribute], size, rows, scratch)]
    for label in range(sample.n_classes):
        sides[0, label] = sides[1, label] = sides[2, label] = 0.0
    for key in keys:
        sides[1, scratch.labels[key & _POSITION]] += weights[key & _POSITION]
    known, before, cell_xlogx = total(sides[1]), _entropy(sides[1], logs), 0.0
    for label in range(sample.n_classes):
        sides[3, label] = _xlogx(sides[1, label], logs)
        cell_xlogx += sides[3, label]
    least = 0.1 * known / sample.n_classes
    least = max(min_leaf, min(least, 25.0))
    if len(keys) < 2 * least - TOLERANCE:
        return NO_GAIN, 0.0, 0
    gap = 1e-5 * min(1.0, numbers[size - 1] - numbers[0])
    below, candidates, best, best_gain, best_below = 0.0, 0, 0, 0.0, 0.0
    for i in range(len(keys) - 1):
        label, moved = scratch.labels[keys[i] & _POSITION], weights[keys[i] & _POSITION]
        below += moved
        sides[0, label] += moved
        sides[1, label] -= moved
        cell_xlogx -= sides[2, label] + sides[3, label]
        sides[2, label] = _xlogx(sides[0, label], logs)
        sides[3, label] = _xlogx(sides[1, label], logs)
        cell_xlogx += sides[2, label] + sides[3, label]
        apart = numbers[keys[i] >> _CODE_SHIFT] + gap < numbers[keys[i + 1] >> _CODE_SHIFT]
        if apart and min(below, known - below) > least - TOLERANCE:
            candidates += 1
            after = _xlogx(below, logs) + _xlogx(known - below, logs) - cell_xlogx
            gain = _gain(before - after, weight)
            if gain > best_gain + TOLERANCE:
                best, best_gain, best_below = i, gain, below
    gain = best_gain - math.log2(max(candidates, 1)) / weight
    if gain < TOLERANCE:
        return NO_GAIN, 0.0, 0
    branch_xlogx = _xlogx(best_below, logs) + _xlogx(known - best_below, logs)
    cut = _midway(numbers, keys[best] >> _CODE_SHIFT, keys[best + 1] >> _CODE_SHIFT, gap / 10)
    return gain, _ratio(gain, branch_xlogx, known, weight, logs), cut


@inline
def _midway(numbers: np.ndarray, low: int, high: int, slack: float) -> int:
    """The code of the largest training number that is not past the middle of two others."""
    middle = numbers[low] / 2 + numbers[high] / 2 + slack
    while high - low > 1:
        probe = (low + high) // 2
        if numbers[probe] <= middle:
            low = probe
        else:
            high = probe
    return low


@routine
def _sort_rows(column: np.ndarray, size: int, rows: np.ndarray, scratch: Scratch) -> int:
    """Leaves a sorted key for each row with a value in `scratch.keys[0]`. Returns their count."""
    keys, count = scratch.keys[0], 0
    for i in range(len(rows)):
        keys[count] = np.int64(column[rows[i]]) << _CODE_SHIFT | i
        count += column[rows[i]] != MISSING
    if count <= 40:
        _insertion_sort(keys[:count])
    else:
        _radix_sort(keys[:count], scratch.keys[1], size, scratch.buckets)
    return count


@inline
def _insertion_sort(keys: np.ndarray) -> None:
    for i in range(1, len(keys)):
        key, place = keys[i], i
        while place > 0 and keys[place - 1] > key:
            keys[place] = keys[place - 1]
            place -= 1
        keys[place] = key


@inline
def _radix_sort(keys: np.ndarray, spare: np.ndarray, size: int, buckets: np.ndarray) -> None:
    shift, mask = _CODE_SHIFT, 2**_RADIX_BITS - 1
    while (size - 1) >> (shift - _CODE_SHIFT):
        for digit in range(len(buckets)):
            buckets[digit] = 0
        for i in range(len(keys)):
            spare[i] = keys[i]
            buckets[(keys[i] >> shift & mask) + 1] += 1
        for digit in range(mask):
            buckets[digit + 1] += buckets[digit]
        for i in range(len(keys)):
            digit = spare[i] >> shift & mask
            keys[buckets[digit]] = spare[i]
            buckets[digit] += 1
        shift += _RADIX_BITS
