"""Joint counts of sets of rows, from which both searches build their least-squares systems."""

from itertools import chain, combinations

import numpy as np

from linkagelab.kernels.bits import ONE, bit, count_common, lowest_bit
from linkagelab.kernels.jit import kernel
from linkagelab.kernels.random import scramble

VECTOR_WORDS = 32  # loops over a multiple of this many words have no scalar remainder


def padded_words(rows: int) -> int:
    """The words of a bitset over so many rows."""
    return -(-rows // (64 * VECTOR_WORDS)) * VECTOR_WORDS


def subsets(count: int, size: int) -> np.ndarray:
    """All subsets of range(count) with so many members, one a row."""
    members = chain.from_iterable(combinations(range(count), size))
    return np.fromiter(members, np.int64).reshape(-1, size)


def joint_cells(columns: list[np.ndarray], sizes: list[int]) -> np.ndarray:
    """Each row's cell in the table of these columns, the first being the most significant."""
    cells = columns[0].astype(np.int64)
    for column, size in zip(columns[1:], sizes[1:], strict=True):
        cells = cells * size + column
    return cells


@kernel
def cell_bits(cells: np.ndarray, n_cells: int, slots: np.ndarray, n_words: int) -> np.ndarray:
    """One bitset a cell, in which row i is bit `slots[i]`."""
    bits = np.zeros((n_cells, n_words), np.uint64)
    for i in range(len(cells)):
        bits[cells[i], slots[i] >> 6] |= bit(slots[i])
    return bits


@kernel
def joint_counts(left: np.ndarray, right: np.ndarray, parts: int) -> np.ndarray:
    """The rows that each left bitset shares with each right one, in each equal part of them."""
    width = left.shape[1] // parts
    counts = np.zeros((parts, len(left), len(right)))
    for part in range(parts):
        for i in range(len(left)):
            first = left[i, part * width : (part + 1) * width]
            for j in range(len(right)):
                second = right[j, part * width : (part + 1) * width]
                counts[part, i, j] = count_common(first, second)
    return counts


@kernel
def table_gains(
    columns: np.ndarray, sizes: np.ndarray, tables: np.ndarray, residuals: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """For each set of columns, the squared error that its cell means remove, and its used cells.

    `columns` is columns by rows, `tables` holds one set a row, `residuals` is targets by rows.
    """
    gains = np.zeros(len(tables))
    used = np.zeros(len(tables))
    cells = np.zeros(columns.shape[1], np.uint32)
    for t in range(len(tables)):
        n_cells = 1
        for i in range(len(cells)):
            cells[i] = 0
        for j in tables[t]:
            n_cells *= sizes[j]
            size, column = np.uint32(sizes[j]), columns[j]
            for i in range(len(cells)):
                cells[i] = cells[i] * size + column[i]
        counts = np.zeros(n_cells)
        sums = np.zeros((len(residuals), n_cells))
        for i in range(len(cells)):
            counts[cells[i]] += 1
        for target in range(len(residuals)):
            for i in range(len(cells)):
                sums[target, cells[i]] += residuals[target, i]
        for cell in range(n_cells):
            if counts[cell] > 0:
                used[t] += 1
                for target in range(len(residuals)):
                    gains[t] += sums[target, cell] ** 2 / counts[cell]
    return gains, used


def first_distinct(bits: np.ndarray) -> np.ndarray:
    """The indices of the bitsets that differ from all before them."""
    return np.sort(np.unique(_fingerprints(bits), return_index=True)[1])


@kernel
def _fingerprints(bits: np.ndarray) -> np.ndarray:
    """A hash of each bitset."""
    hashes = np.zeros(len(bits), np.uint64)
    for i in range(len(bits)):
        total = np.uint64(0)
        for w in range(bits.shape[1]):
            total += scramble(bits[i, w] + np.uint64(w) * np.uint64(0x9E3779B97F4A7C15))
        hashes[i] = total
    return hashes


@kernel
def add_over_rows(bits: np.ndarray, values: np.ndarray, totals: np.ndarray) -> None:
    """Add each bitset's row of `values` to the row of `totals` of each of its members."""
    for b in range(len(bits)):
        for w in range(bits.shape[1]):
            word = bits[b, w]
            while word:
                row = 64 * w + lowest_bit(word)
                word &= word - ONE
                for t in range(values.shape[1]):
                    totals[row, t] += values[b, t]


@kernel
def sums_by_code(codes: np.ndarray, starts: np.ndarray, values: np.ndarray) -> np.ndarray:
    """The values' sums over the rows with each code. Column j's codes begin at `starts[j]`."""
    sums = np.zeros((starts[-1], values.shape[1]))
    if values.shape[1] >= 8:  # enough to fill a vector
        for i in range(len(codes)):
            for j in range(codes.shape[1]):
                place = starts[j] + codes[i, j]
                for t in range(values.shape[1]):
                    sums[place, t] += values[i, t]
        return sums
    for i in range(len(codes)):
        for t in range(values.shape[1]):
            value = values[i, t]
            for j in range(codes.shape[1]):
                sums[np.uint64(starts[j] + codes[i, j]), t] += value
    return sums


@kernel
def table_hashes(codes: np.ndarray, salts: np.ndarray) -> np.ndarray:
    """A hash of each row, in which each column is known by its salt and not by its place."""
    keys, hashes = np.zeros(len(salts), np.uint64), np.zeros(len(codes), np.uint64)
    for j in range(len(salts)):
        keys[j] = scramble(salts[j] + ONE)
    for i in range(len(codes)):
        total = np.uint64(0)
        for j in range(codes.shape[1]):
            total += keys[j] * codes[i, j]
        hashes[i] = scramble(total)
    return hashes


@kernel
def column_hashes(codes: np.ndarray, salts: np.ndarray, counts: np.ndarray) -> np.ndarray:
    """A hash of each column, whatever the order of the rows and columns.

    Each row has a salt, and stands for so many copies.
    """
    hashes = np.zeros(codes.shape[1], np.uint64)
    for i in range(len(codes)):
        total = np.uint64(0)
        for j in range(codes.shape[1]):
            total += np.uint64(codes[i, j]) * (np.uint64(codes[i, j]) + np.uint64(0x9E3779B9))
        key = scramble(scramble(salts[i] + ONE) + total) * counts[i]
        for j in range(codes.shape[1]):
            hashes[j] += key * codes[i, j]
    return hashes
