"""Finds the table in a grid: its header, and its rows without titles, gaps and totals."""

import re
import unicodedata
from collections import Counter
from collections.abc import Collection, Iterable
from dataclasses import dataclass, replace
from difflib import get_close_matches
from typing import NamedTuple, Self

import numpy as np

from linkagelab.data.cells import Cells
from linkagelab.data.formats import HEAD_ROWS, Grid

_VOTERS = 300  # columns that vote on whether a row is a header
_TOTAL = re.compile(r"(?i)(grand )?(totals?|sum|summe|gesamt|mean|average):?")


@dataclass(frozen=True)
class Sheet:
    """A table's named columns, still as text."""

    columns: dict[str, Cells]
    rows: np.ndarray  # each row's number in the file, from 1
    headed: bool
    nominal: set[str]
    separator: str
    notes: list[str]

    def take(self, rows: np.ndarray) -> Self:
        columns = {name: cells.take(rows) for name, cells in self.columns.items()}
        return replace(self, columns=columns, rows=self.rows[rows])

    def find(self, name: object) -> str:
        """The column of that name; letter case and spacing matter only where they must."""
        if str(name) in self.columns:
            return str(name)
        alike = [other for other in self.columns if name_key(other) == name_key(str(name))]
        if len(alike) == 1:
            return alike[0]
        spelling = {name_key(other): other for other in self.columns}
        near = alike or [spelling[k] for k in get_close_matches(name_key(str(name)), spelling)]
        hint = f"Did you mean {listed(near, 'or')}?" if near else f"It has {listed(self.columns)}."
        if not self.headed:
            hint += " No header row was found, so the columns are numbered."
        raise ValueError(f"there is no column {name!r}. {hint}")


def name_key(name: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", name).casefold().split())


def listed(items: Iterable[object], conjunction: str = "and", most: int = 8) -> str:
    """For messages: 'a', 'b' and 3 more."""
    words = [repr(item) for item in items]
    if len(words) > most:
        words[most - 1 :] = [f"{len(words) - most + 1:,} more"]
    return f"{', '.join(words[:-1])} {conjunction} {words[-1]}" if len(words) > 1 else words[0]


def rows_named(numbers: list[int]) -> str:
    return f"row{'s' * (len(numbers) > 1)} {listed(numbers)}"


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def find_table(grid: Grid, expected: Collection[str] = ()) -> Sheet:
    """`expected` are names known from an earlier file: they mark the header of a short one."""
    notes = list(grid.notes)
    names, rows = grid.names, np.arange(len(grid.columns[0].codes))
    if names is None:
        names, rows = _header_and_rows(grid, expected, notes)
    columns = {j: cells.take(rows) for j, cells in enumerate(grid.columns)}
    given = [unicodedata.normalize("NFC", " ".join(name.split())) for name in names]
    given += [""] * (len(columns) - len(given))
    used = [j for j, cells in columns.items() if given[j] or not cells.blank[cells.codes].all()]
    unique = _unique([given[j] or f"column_{i + 1}" for i, j in enumerate(used)], notes)
    return Sheet(
        columns={name: columns[j] for name, j in zip(unique, used, strict=True)},
        rows=rows + 1,
        headed=bool(names),
        nominal={name for name, j in zip(unique, used, strict=True) if j in grid.nominal},
        separator=grid.separator,
        notes=notes,
    )


def _unique(names: list[str], notes: list[str]) -> list[str]:
    if repeated := [name for name, count in Counter(names).items() if count > 1]:
        notes.append(f"Repeated column names were numbered: {listed(repeated)}.")
    taken: dict[str, None] = {}
    copies: Counter[str] = Counter()
    for name in names:
        unique = name
        while unique in taken:
            copies[name] += 1
            unique = f"{name} ({copies[name] + 1})"
        taken[unique] = None
    return list(taken)


def _header_and_rows(
    grid: Grid, expected: Collection[str], notes: list[str]
) -> tuple[list[str], np.ndarray]:
    """The names, or none, and the indices of the data rows."""
    filled = np.array([~cells.blank[cells.codes] for cells in grid.columns])
    comments = [row for row, fields in grid.ragged.items() if "".join(fields).startswith("#")]
    filled[:, comments] = False
    rows = np.flatnonzero(filled.any(axis=0))
    if not len(rows):
        raise ValueError("the file is empty.")
    header, start = _find_header(grid, filled, rows, expected)
    if skipped := [int(row) + 1 for row in rows[:start] if row != header]:
        notes.append(f"Skipped above the data: {rows_named(skipped)}.")
    rows = _without_footer(grid, filled, rows[start:], notes)
    names = []
    if header is None:
        notes.append("No header row was found, so the columns are named column_1, column_2, ...")
    else:
        names = _names(grid, header, filled[-1, rows].any())
        again = _same_as(grid, header, rows)
        if again.any():
            notes.append(f"Skipped {counted(again.sum(), 'row')} repeating the header.")
        rows = rows[~again]
    if not len(rows):
        raise ValueError("it has a header but no data rows.")
    width = len(grid.columns)
    needed = np.flatnonzero(filled[:, rows].any(axis=1))[-1] + 1
    for row in rows[np.isin(rows, list(grid.ragged))]:
        fields = grid.ragged[int(row)]
        if len(fields) < needed or "".join(fields[width:]).strip():
            raise ValueError(
                f"row {int(row) + 1} has {counted(len(fields), 'field')}, but most rows have "
                f"{width}. Look there for a missing value, a stray separator or an open quote."
            )
    return names, rows


def _names(grid: Grid, header: int, last_is_used: bool) -> list[str]:
    width = len(grid.columns)
    fields = grid.ragged.get(header) or [cells.text(header) for cells in grid.columns]
    if len(fields) == width - 1 and last_is_used and _are_row_names(grid.columns[0], header):
        return ["", *fields]
    if (len(fields) < width and last_is_used) or "".join(fields[width:]).strip():
        raise ValueError(
            f"the header in row {header + 1} has {counted(len(fields), 'name')}, but most rows "
            f"have {width} fields. Quote any name or value that holds {grid.separator!r}."
        )
    return fields[:width]


def _are_row_names(cells: Cells, header: int) -> bool:
    """R writes a row's name before its values, with no heading."""
    counts = cells.take(slice(header + 1, None)).counts()
    return bool((counts[~cells.blank] <= 1).all())


def _find_header(
    grid: Grid, filled: np.ndarray, rows: np.ndarray, expected: Collection[str]
) -> tuple[int | None, int]:
    """The header's row, if any, and the position in `rows` at which the data start."""
    head = filled[:, rows[:HEAD_ROWS]]
    solid = np.flatnonzero(2 * head.sum(axis=1) > head.shape[1])
    required = solid[1:] if len(solid) > 2 else solid  # an index column has no name
    at = int(head[required].all(axis=0).argmax())
    keys = set(map(name_key, expected))
    for position in range(min(at + 2, len(rows)) if keys else 0):
        found = keys & {name_key(cells.text(rows[position])) for cells in grid.columns}
        if 2 * len(found) > min(len(keys), len(solid)):
            at = position
            break
    else:
        while not _votes(grid, rows[at:]).for_header:
            if at == 0 or 2 * head[:, at - 1].sum() < max(len(solid), 4):
                return None, at
            at -= 1
    if len(rows) > at + 3 and _votes(grid, rows[at + 1 :]).for_second_header:
        pair = rows[at : at + 2].tolist()  # names under groups, or units under names
        return max(pair, key=lambda row: _distinct_words(grid, row)), at + 2
    return int(rows[at]), at + 1


def _distinct_words(grid: Grid, row: int) -> int:
    return len({cells.text(row) for cells in grid.columns} - {""})


class _Votes(NamedTuple):
    """Counts of columns, by how their first cell compares with the cells below it."""

    over_numbers: int  # text above numbers
    unseen: int  # a new word, where words repeat
    seen: int  # a word that comes again
    numbers: int

    @property
    def for_header(self) -> bool:
        if self.over_numbers + self.unseen + self.seen == 0:
            return self.numbers == 0
        return 2 * (self.over_numbers + self.unseen) > self.seen

    @property
    def for_second_header(self) -> bool:
        return self.over_numbers >= 2 and self.seen == self.numbers == 0


def _votes(grid: Grid, rows: np.ndarray) -> _Votes:
    first, below = rows[0], rows[1 : 25 * HEAD_ROWS]
    again = _same_as(grid, first, below)
    if again.sum() < max(2, 0.2 * len(below)):  # joined files repeat their header, but seldom
        below = below[~again]
    votes = dict.fromkeys(_Votes._fields, 0)
    voters = grid.columns
    for cells in voters[:_VOTERS] + voters[max(_VOTERS, len(voters) - 5) :]:
        word = cells.codes[first]
        if cells.no_number[word]:
            continue
        counts = cells.take(below).counts() * ~cells.no_number
        is_number = cells.is_number
        votes["numbers"] += is_number[word]
        if counts[word]:
            votes["seen"] += 1
        elif not is_number[word] and counts[is_number].sum() > 0.7 * counts.sum():
            votes["over_numbers"] += 1
        elif (counts == 1).sum() < 0.2 * counts.sum():
            votes["unseen"] += 1
    return _Votes(**votes)


def _same_as(grid: Grid, row: int, rows: np.ndarray) -> np.ndarray:
    same = np.ones(len(rows), bool)
    for cells in grid.columns:
        if not same.any():
            break
        same &= cells.codes[rows] == cells.codes[row]
    return same


def _without_footer(
    grid: Grid, filled: np.ndarray, rows: np.ndarray, notes: list[str]
) -> np.ndarray:
    """Drops remarks set apart below the table, and a row of totals."""
    end = len(rows)
    if len(grid.columns) > 1:
        lone = end
        while lone > 1 and filled[:, rows[lone - 1]].sum() == 1:
            lone -= 1
        for position in range(lone, end):
            row = int(rows[position])
            cells = grid.columns[filled[:, row].argmax()]
            apart = row > rows[position - 1] + 1 or row in grid.ragged
            if apart and not cells.is_number[cells.codes[row]] and _is_alone(cells, row):
                end = position
                break
        while end > 2 and _is_total(grid, filled, rows[end - 1]):
            end -= 1
    if end < len(rows):
        notes.append(f"Skipped below the data: {rows_named((rows[end:] + 1).tolist())}.")
    return rows[:end]


def _is_total(grid: Grid, filled: np.ndarray, row: int) -> bool:
    cells = grid.columns[filled[:, row].argmax()]
    return bool(_TOTAL.fullmatch(cells.text(row))) and _is_alone(cells, row)


def _is_alone(cells: Cells, row: int) -> bool:
    return np.count_nonzero(cells.codes == cells.codes[row]) == 1
