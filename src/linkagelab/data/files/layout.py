"""Finds the table in a grid: its header, and its rows without titles, gaps and totals."""

import re
import unicodedata
from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field, replace
from difflib import get_close_matches
from typing import Self

import numpy as np

from linkagelab.data.files.cells import Cells, Grid
from linkagelab.data.files.header import find_header, repeats_of
from linkagelab.data.wording import ID_NAME, listed, name_key, rows_named
from linkagelab.wording import counted

_TOTAL = re.compile(r"(?i)(grand )?(totals?|sum|summe|gesamt):?")
_SUMMARY = re.compile(_TOTAL.pattern + "|(mean|average):?")


@dataclass(frozen=True)
class Sheet:
    """A table's named columns, still as text."""

    columns: dict[str, Cells]
    rows: np.ndarray  # each row's number in the file, from 1
    headed: bool
    types: dict[str, str]  # as the format declares them
    separator: str
    weights: np.ndarray | None
    notes: list[str]
    missing: list[str] = field(default_factory=list)  # the user's codes

    def take(self, rows: np.ndarray) -> Self:
        columns = {name: cells.take(rows) for name, cells in self.columns.items()}
        weights = None if self.weights is None else self.weights[rows]
        return replace(self, columns=columns, rows=self.rows[rows], weights=weights)

    def text(self, name: str) -> list[str]:
        return self.columns[name].words.take(self.columns[name].codes).to_pylist()

    def first(self, name: str, words: np.ndarray) -> str:
        """For messages: the first row that holds one of the column's flagged words."""
        row = int(words[self.columns[name].codes].argmax())
        return f"row {self.rows[row]} has {self.columns[name].text(row)!r}"

    def keeping_na(self, names: Iterable[str]) -> Self:
        """In these columns, `NA` is a category."""
        columns = dict(self.columns)
        for name in () if "NA" in self.missing else columns.keys() & set(names):
            cells = columns[name]
            columns[name] = replace(cells, missing=cells.missing & ~cells.spelling(["NA"]))
        return replace(self, columns=columns)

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


def find_table(grid: Grid, expected: Collection[str], header: Sequence[int] | None) -> Sheet:
    """`expected` are names that help to find the header, unless the user gives its rows."""
    notes = grid.notes
    names, rows = grid.names, np.arange(len(grid.columns[0].codes))
    if names is None:
        names, rows = _header_and_rows(grid, expected, header)
    span = slice(rows[0], rows[-1] + 1) if rows[-1] - rows[0] < len(rows) else rows
    columns = {j: cells.take(span) for j, cells in enumerate(grid.columns)}
    given = [unicodedata.normalize("NFC", " ".join(name.split())) for name in names]
    given += [""] * (len(columns) - len(given))
    used = [j for j, cells in columns.items() if given[j] or cells.counts[~cells.blank].any()]
    unique = _unique([given[j] or f"column_{i + 1}" for i, j in enumerate(used)], notes)
    kept = dict(zip(unique, used, strict=True))
    types = {name: grid.types[j] for name, j in kept.items() if j in grid.types}
    named = {name: columns[j] for name, j in kept.items()}
    return Sheet(named, rows + 1, bool(names), types, grid.separator, grid.weights, notes)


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
    grid: Grid, expected: Collection[str], given: Sequence[int] | None
) -> tuple[list[str], np.ndarray]:
    """The names, or none, and the indices of the data rows."""
    filled = np.ones((len(grid.columns), len(grid.columns[0].codes)), bool)
    for flags, cells in zip(filled, grid.columns, strict=True):
        if cells.blank[blank := cells.blank.argmax()]:
            np.not_equal(cells.codes, int(blank), out=flags)
    filled[:, [row for row, fields in grid.ragged.items() if "".join(fields)[:1] == "#"]] = False
    rows, notes = np.flatnonzero(filled.any(axis=0)), grid.notes
    if not len(rows):
        raise ValueError("the file is empty.")
    if given is None:
        header, start = find_header(grid, filled, rows, expected)
    else:
        header = given[0] - 1 if given else None
        start = int(rows.searchsorted(max(given, default=0)))
    if skipped := [int(row) + 1 for row in rows[:start] if row != header]:
        notes.append(f"Skipped above the data: {rows_named(skipped)}.")
    rows = _without_footer(grid, filled, rows[start:], is_new=len(expected) > 1)
    if header is not None and len(rows) and (again := repeats_of(grid, header, rows)).any():
        notes.append(f"Skipped {counted(again.sum(), 'row')} repeating the header.")
        rows = rows[~again]
    if not len(rows):
        raise ValueError("it has a header but no data rows.")
    width = len(grid.columns)
    needed = next(j + 1 for j in reversed(range(width)) if filled[j, rows].any())
    for row in rows[np.isin(rows, list(grid.ragged))].tolist():
        if len(fields := grid.ragged[row]) < needed or "".join(fields[width:]).strip():
            raise ValueError(
                f"row {row + 1} has {counted(len(fields), 'field')}, but most rows have "
                f"{width}. Look there for a missing value, a stray separator or an open quote."
            )
    if header is not None:
        return _names(grid, header, rows, needed), rows
    mark, *names = grid.ragged.get(rows[0] - 1) or [""]
    if mark == "#" and len(names) == width:  # as NumPy and many instruments write them
        return names, rows
    notes.append("No header row was found, so the columns are named column_1, column_2, ...")
    return [], rows


def _names(grid: Grid, header: int, rows: np.ndarray, needed: int) -> list[str]:
    width = len(grid.columns)
    fields = grid.ragged.get(header) or grid.words(header)
    last = grid.columns[needed - 1]  # remarks in a few rows do not make the header short
    is_short = len(fields) == needed - 1 and last.blank[last.codes[rows]].mean() < 0.5
    if is_short and _has_row_names(grid, fields[0], rows):
        grid.notes.append("The header is one name short, so the first column names the rows.")
        return ["", *fields]
    if len(fields) < needed or "".join(fields[width:]).strip():
        raise ValueError(
            f"the header in row {header + 1} has {counted(len(fields), 'name')}, but most rows "
            f"have {width} fields. Name each column, and quote text that holds {grid.separator!r}."
        )
    return fields[:width]


def _has_row_names(grid: Grid, first_name: str, rows: np.ndarray) -> bool:
    """R writes a row's name or number first, with no heading. An id has its own heading."""
    first, second = (cells.take(rows) for cells in grid.columns[:2])
    numbers = first.point[first.codes]  # NaN for text, which fails no test
    if first.counts.max() > 1 or (numbers % 1 > 0).any():
        return False
    if numbers.max() > 2 * len(rows) and (numbers[0] > 1000 or (np.diff(numbers) < 0).any()):
        return False  # neither all rows, shuffled, nor some of them in order
    ids_follow = second.counts.max() == 1 and not (second.point % 1 > 0).any()
    return ids_follow or not (ID_NAME.search(first_name) or "name" in first_name.lower())


def _without_footer(grid: Grid, filled: np.ndarray, rows: np.ndarray, is_new: bool) -> np.ndarray:
    """Drops remarks set apart below the table, and totals. In new rows, "average" is a value."""
    end = lone = len(rows)
    while len(grid.columns) > 1 and lone > 1 and filled[:, rows[lone - 1]].sum() == 1:
        row = int(rows[lone := lone - 1])
        cells = grid.columns[filled[:, row].argmax()]
        apart = row > rows[lone - 1] + 1 or row in grid.ragged
        if apart and not cells.is_number[cells.codes[row]] and cells.is_alone(row):
            end = lone
    while len(grid.columns) > 1 and end > 2:
        row, titles = rows[end - 1], _TOTAL if is_new else _SUMMARY
        title = grid.columns[filled[:, row].argmax()].text(row)
        words = (c for c in grid.columns if not (c.is_number | c.no_number)[c.codes[row]])
        if not (titles.fullmatch(title) and all(c.is_alone(row) for c in words)):
            break
        end -= 1
    if end < len(rows):
        grid.notes.append(f"Skipped below the data: {rows_named((rows[end:] + 1).tolist())}.")
    return rows[:end]
