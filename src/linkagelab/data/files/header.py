"""Tells a grid's header from titles above it, units below it and rows of data."""

import math
from collections.abc import Collection
from itertools import chain
from typing import NamedTuple

import numpy as np

from linkagelab.data.files.formats import HEAD_ROWS, TITLE_ROWS, Grid
from linkagelab.data.wording import name_key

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
    if len(rows) > at + 3 and _votes(grid, rows[at + 1 :]).surely_no_data:
        pair = rows[at : at + (2 if named is None else 1)].tolist()  # groups, names or units
        return max(pair, key=lambda row: len(set(_words(grid, row)) - {""})), at + 2
    return int(rows[at]), at + 1


def _below_details(grid: Grid, rows: np.ndarray, complete: np.ndarray) -> int:
    """The first complete row, unless an empty row and a sure header follow soon after it."""
    at = int(complete.argmax())
    for position in range(at + 1, min(TITLE_ROWS, len(rows) // 2)):
        if complete[position] and rows[position] > rows[position - 1] + 1:
            shared = set(_words(grid, rows[at])) & set(_words(grid, rows[position])) - {""}
            if not shared and _votes(grid, rows[position:]).surely_no_data:
                return position
    return at


def _naming(grid: Grid, rows: np.ndarray, at: int, keys: set[str], width: int) -> int | None:
    """The position of the row that holds most of the expected names, if any does.

    A single name proves less: it could also be a title, or a value.
    """
    near = range(min(at + 2, len(rows)) if len(keys) > 1 else 0)
    for position in chain(near, range(at, min(TITLE_ROWS, len(rows)) if keys else 0)):
        found = keys.intersection(map(name_key, _words(grid, rows[position])))
        if 2 * len(found) > min(len(keys), width) and (
            position in near or _is_heading(grid, rows[position:], found)
        ):
            return position
    return None


def _is_heading(grid: Grid, rows: np.ndarray, keys: set[str]) -> bool:
    """Whether the first row looks like a header, and the names in it are no values."""
    words = _words(grid, rows[0])
    named = [c for c, word in zip(grid.columns, words, strict=True) if name_key(word) in keys]
    recurs = any(cells.counts[cells.codes[rows[0]]] > 1 for cells in named)
    return not recurs and _votes(grid, rows).for_header


def _words(grid: Grid, row: int) -> list[str]:
    return [cells.text(row) for cells in grid.columns]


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
    again = _same_as(grid, first, below)
    if again.sum() < max(2, 0.2 * len(below)):  # joined files repeat their header, but seldom
        below = below[~again]
    votes = dict.fromkeys(_Votes._fields[:-1], 0)
    voters = grid.columns
    for cells in voters[:_VOTERS] + voters[max(_VOTERS, len(voters) - 5) :]:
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
    enough = min(3, max(2, len(voters))) if len(below) >= TITLE_ROWS else math.inf
    return _Votes(**votes, enough=enough)


def repeats_of(grid: Grid, header: int, rows: np.ndarray) -> np.ndarray:
    """Which rows give the header again, as joined files do. A new order of columns is an error."""
    if len(grid.columns) == 1:  # one word is too little to go by
        return np.zeros(len(rows), bool)
    again, names = _same_as(grid, header, rows), _words(grid, header)
    keys = list(map(name_key, names))
    spellings = list({form for n in names for form in (n, n.lower(), n.upper(), n.title())})
    suspects = np.flatnonzero(~again)
    for cells in grid.columns:
        if not len(suspects):
            break
        is_name = (
            cells.spelling(spellings) & ~cells.is_number & (cells.counts <= len(rows) / 10 + 1)
        )
        suspects = suspects[is_name[cells.codes[rows[suspects]]]]
    for position in suspects:
        found = list(map(name_key, _words(grid, rows[position])))
        again[position] = found == keys
        if found != keys and sorted(found) == sorted(keys):
            raise ValueError(
                f"row {rows[position] + 1} repeats the header in another order. Give all rows "
                "one order of columns."
            )
    return again


def _same_as(grid: Grid, row: int, rows: np.ndarray) -> np.ndarray:
    same = np.ones(len(rows), bool)
    for cells in grid.columns:
        if not same.any():
            break
        same &= cells.codes[rows] == cells.codes[row]
    return same
