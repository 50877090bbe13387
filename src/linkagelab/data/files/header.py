"""Tells a grid's header from titles above it, units below it and rows of data."""

from collections.abc import Collection
from itertools import chain

import numpy as np

from linkagelab.data.files.cells import Grid
from linkagelab.data.wording import name_key

HEAD_ROWS = 200  # the rows that decide the separator and the header
TITLE_ROWS = 30  # how far down a header is sought, below rows that could pass for one
_SURE = 2
_VOTERS = 300  # columns that vote on whether a row is a header


def find_header(
    grid: Grid, filled: np.ndarray, rows: np.ndarray, expected: Collection[str]
) -> tuple[int | None, int]:
    """The header's row, if any, and the position in `rows` at which the data start."""
    head = filled[:, rows[:HEAD_ROWS]]
    solid = np.flatnonzero(2 * head.sum(axis=1) > head.shape[1])
    required = solid[1:] if len(solid) > 2 else solid  # an index column has no name
    complete = np.asarray(head[required].all(axis=0))
    named = _naming(grid, rows, int(complete.argmax()), set(map(name_key, expected)), len(solid))
    at = _below_details(grid, rows, complete) if named is None else named
    while named is None and not _looks(grid, rows[at:]):
        if at == 0 or 2 * head[:, at - 1].sum() < max(len(solid), 4):
            return None, at
        at -= 1
    start = at + 1
    while len(rows) > start + 2:  # the next two rows may be header too, in the same words
        rest = np.delete(rows[start:], [1, 2] if len(rows) - start > TITLE_ROWS else [])
        if _looks(grid, rest) < _SURE:
            break
        start += 1
    candidates = rows[at : start if named is None else at + 1].tolist()  # groups, names or units
    return max(candidates, key=lambda row: len(set(grid.words(row)) - {""})), start


def _below_details(grid: Grid, rows: np.ndarray, complete: np.ndarray) -> int:
    """The first complete row, unless an empty row and a sure header follow soon after it."""
    at = int(complete.argmax())
    for position in range(at + 1, min(TITLE_ROWS, len(rows) // 2)):
        if complete[position] and rows[position] > rows[position - 1] + 1:
            shared = set(grid.words(rows[at])) & set(grid.words(rows[position])) - {""}
            if not shared and _looks(grid, rows[position:]) == _SURE:
                return position
    return at


def _naming(grid: Grid, rows: np.ndarray, at: int, keys: set[str], width: int) -> int | None:
    """The position of the row that holds most of the expected names, if any does.

    A single name proves less: it could also be a title, or a value.
    """
    near = range(min(at + 2, len(rows)) if len(keys) > 1 else 0)
    for position in chain(near, range(at, min(TITLE_ROWS, len(rows)) if keys else 0)):
        row = rows[position]
        words = map(name_key, grid.words(row))
        found = {word: c for c, word in zip(grid.columns, words, strict=True) if word in keys}
        if 2 * len(found) > min(len(keys), width):
            is_new = all(cells.is_alone(row) for cells in found.values())
            if position in near or (is_new and _looks(grid, rows[position:])):
                return position
    return None


def _looks(grid: Grid, rows: np.ndarray) -> int:
    """How much the first row looks like a header, by the votes of its cells: 0, 1 or `_SURE`."""
    first, below = rows[0], rows[1 : 25 * HEAD_ROWS]
    voters = grid.columns[:_VOTERS] + grid.columns[_VOTERS:][-5:]
    again = np.all([cells.codes[below] == cells.codes[first] for cells in voters], axis=0)
    if again.sum() < max(2, 0.2 * len(below)):  # joined files repeat their header, but seldom
        below = below[~again]
    numbers = seen = over_numbers = new = 0
    chance = 1.0  # that a row of data has new words and gaps where this one has
    for cells in voters:
        word, counts = cells.codes[first], cells.take(below).counts
        if cells.no_number[word]:
            chance *= max(0.01, (counts[cells.no_number].sum() + 1) / (len(below) + 1))
            continue
        counts, is_number = counts * ~cells.no_number, cells.is_number
        numbers += is_number[word]
        is_over = not is_number[word] and counts[is_number].sum() > 0.7 * counts.sum()
        if counts[word]:
            seen += 1
        elif is_over or (counts == 1).sum() < 0.2 * counts.sum():  # text, or words that repeat
            over_numbers, new = over_numbers + is_over, new + 1
            chance *= max(0.01, ((counts[~is_number] == 1).sum() + 1) / (counts.sum() + 1))
    if seen == numbers == 0:
        return 1 + (over_numbers >= 2 or (new > 0 and chance < 0.002))
    return int(2 * new > seen or (over_numbers > 0 and seen <= min(numbers, 2)))  # 0, 1, Class


def repeats_of(grid: Grid, header: int, rows: np.ndarray) -> np.ndarray:
    """Which rows give the header again, as joined files do. A new order of columns is an error."""
    if len(grid.columns) == 1:  # one word is too little to go by
        return np.zeros(len(rows), bool)
    names, suspects = grid.words(header), rows
    for cells in grid.columns[:20]:
        is_name = (cells.counts <= len(rows) / 10 + 2) & ~cells.is_number
        if is_name[cells.codes[suspects]].any():
            is_name &= cells.spelling(names)
        is_name[cells.codes[header]] = True
        suspects = suspects[is_name[cells.codes[suspects]]]
    keys, again = list(map(name_key, names)), []
    for row in suspects.tolist():
        if (found := list(map(name_key, grid.words(row)))) == keys:
            again.append(row)
        elif sorted(found) == sorted(keys):
            raise ValueError(
                f"row {row + 1} repeats the header in another order. Give all rows one order of "
                "columns."
            )
    return np.isin(rows, again)
