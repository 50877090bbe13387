"""Tells a grid's header from titles above it, units below it and rows of data."""

import math
from collections.abc import Collection
from itertools import chain
from typing import NamedTuple

import numpy as np

from linkagelab.data.files.cells import Grid
from linkagelab.data.wording import name_key

HEAD_ROWS = 200  # the rows that decide the separator and the header
TITLE_ROWS = 30  # how far down a header is sought, below rows that could pass for one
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
    while named is None and not _votes(grid, rows[at:]).for_header:
        if at == 0 or 2 * head[:, at - 1].sum() < max(len(solid), 4):
            return None, at
        at -= 1
    start = at + 1
    while len(rows) > start + 2 and _describes_columns(grid, rows[start:]):
        start += 1
    candidates = rows[at : start if named is None else at + 1].tolist()  # groups, names or units
    return max(candidates, key=lambda row: len(set(grid.words(row)) - {""})), start


def _describes_columns(grid: Grid, rows: np.ndarray) -> bool:
    """Whether the first row is more of the header. So may the next two be, in the same words."""
    return _votes(grid, np.delete(rows, [1, 2]) if len(rows) > TITLE_ROWS else rows).surely_no_data


def _below_details(grid: Grid, rows: np.ndarray, complete: np.ndarray) -> int:
    """The first complete row, unless an empty row and a sure header follow soon after it."""
    at = int(complete.argmax())
    for position in range(at + 1, min(TITLE_ROWS, len(rows) // 2)):
        if complete[position] and rows[position] > rows[position - 1] + 1:
            shared = set(grid.words(rows[at])) & set(grid.words(rows[position])) - {""}
            if not shared and _votes(grid, rows[position:]).surely_no_data:
                return position
    return at


def _naming(grid: Grid, rows: np.ndarray, at: int, keys: set[str], width: int) -> int | None:
    """The position of the row that holds most of the expected names, if any does.

    A single name proves less: it could also be a title, or a value.
    """
    near = range(min(at + 2, len(rows)) if len(keys) > 1 else 0)
    for position in chain(near, range(at, min(TITLE_ROWS, len(rows)) if keys else 0)):
        found = keys.intersection(map(name_key, grid.words(rows[position])))
        if 2 * len(found) > min(len(keys), width) and (
            position in near or _is_heading(grid, rows[position:], found)
        ):
            return position
    return None


def _is_heading(grid: Grid, rows: np.ndarray, keys: set[str]) -> bool:
    """Whether the first row looks like a header, and the names in it are no values."""
    words = grid.words(rows[0])
    named = [c for c, word in zip(grid.columns, words, strict=True) if name_key(word) in keys]
    recurs = any(cells.counts[cells.codes[rows[0]]] > 1 for cells in named)
    return not recurs and _votes(grid, rows).for_header


class _Votes(NamedTuple):
    """Counts of columns, by how their first cell compares with the cells below it."""

    over_numbers: int  # text above numbers
    unseen: int  # a new word, where words repeat
    seen: int  # a word that comes again
    numbers: int
    enough: float  # the new words that cannot be chance

    @property
    def for_header(self) -> bool:
        if self.over_numbers + self.unseen + self.seen == 0:
            return self.numbers == 0
        if self.over_numbers and self.seen <= min(self.numbers, 2):  # as in 0, 1, Class
            return True
        return 2 * (self.over_numbers + self.unseen) > self.seen

    @property
    def surely_no_data(self) -> bool:
        all_new = self.over_numbers + self.unseen >= self.enough
        return (self.over_numbers >= 2 or all_new) and self.seen == self.numbers == 0


def _votes(grid: Grid, rows: np.ndarray) -> _Votes:
    first, below = rows[0], rows[1 : 25 * HEAD_ROWS]
    voters = grid.columns[:_VOTERS] + grid.columns[_VOTERS:][-5:]
    again = np.all([cells.codes[below] == cells.codes[first] for cells in voters], axis=0)
    if again.sum() < max(2, 0.2 * len(below)):  # joined files repeat their header, but seldom
        below = below[~again]
    votes = dict.fromkeys(_Votes._fields[:-1], 0)
    for cells in voters:
        word = cells.codes[first]
        if cells.no_number[word]:
            continue
        counts = cells.take(below).counts * ~cells.no_number
        is_number = cells.is_number
        votes["numbers"] += is_number[word]
        if counts[word]:
            votes["seen"] += 1
        elif not is_number[word] and counts[is_number].sum() > 0.7 * counts.sum():
            votes["over_numbers"] += 1
        elif (counts == 1).sum() < 0.2 * counts.sum():
            votes["unseen"] += 1
    filled = sum(not cells.blank[cells.codes[first]] for cells in voters)
    enough = min(3, filled if 2 * filled <= len(voters) > 2 else max(2, len(voters)))
    return _Votes(**votes, enough=max(1, enough) if len(below) >= TITLE_ROWS - 2 else math.inf)


def repeats_of(grid: Grid, header: int, rows: np.ndarray) -> np.ndarray:
    """Which rows give the header again, as joined files do. A new order of columns is an error."""
    if len(grid.columns) == 1:  # one word is too little to go by
        return np.zeros(len(rows), bool)
    names, suspects = grid.words(header), rows
    for cells in grid.columns[:20]:
        is_name = cells.spelling(names) & (cells.counts <= len(rows) / 10 + 2) & ~cells.is_number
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
