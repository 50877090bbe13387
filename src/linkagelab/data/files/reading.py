"""Reads a table from a file as users save it."""

import os
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from itertools import filterfalse
from pathlib import Path
from typing import TypedDict, Unpack

import numpy as np
import pandas as pd

from linkagelab.data.files import values
from linkagelab.data.files.cells import to_cells
from linkagelab.data.files.formats import read_grid
from linkagelab.data.files.layout import Sheet, find_table
from linkagelab.data.wording import listed

FilePath = str | os.PathLike[str]
Codes = Iterable[str | float] | float | None
_COLUMN_NOTES = 20


class Options(TypedDict, total=False):
    missing: Codes
    encoding: str | None
    separator: str | None
    header: int | Sequence[int] | None


def read_table(
    path: FilePath, types: Mapping[str, str] | None = None, **options: Unpack[Options]
) -> pd.DataFrame:
    """Read delimited text, ARFF, a workbook or Parquet, as integers, floats and text.

    Whatever was skipped or respelled is told in `attrs["notes"]`. A file that is ambiguous
    raises a ValueError that names the cause. These overrule the reader:

    types : maps a column's name to "nominal" or "numeric".
    missing : more codes for a missing value, such as `[-9, "refused"]`.
    encoding : the name of a codec, such as "cp1250".
    separator : one character, "tab" or "space".
    header : its row's number, from 1; 0 for none; or a list of rows, the one with names first.
    """
    with naming(path):
        sheet, declared = declare(read_sheet(path, (), **options), types)
        table = typed(sheet, sheet.columns, declared)
    table.attrs["notes"] = sheet.notes
    return table


@contextmanager
def naming(path: FilePath) -> Iterator[None]:
    """Starts the message of a ValueError with the file that it is about."""
    try:
        yield
    except ValueError as error:
        raise ValueError(f"{os.fspath(path)}: {error}") from None


def read_sheet(path: FilePath, expected: Collection[str], **options: Unpack[Options]) -> Sheet:
    if unknown := options.keys() - Options.__annotations__:
        raise TypeError(f"There is no option {listed(unknown)}.")
    header = options.get("header")
    rows = None if header is None else np.ravel(header or []).tolist()
    if not all(isinstance(row, int) and row > 0 for row in rows or ()):
        raise ValueError(f"the header must be rows counted from 1, or 0 for none; got {header!r}.")
    file = Path(path).expanduser()
    grid = read_grid(file, expected, options.get("encoding"), options.get("separator"))
    sheet = find_table(grid, expected, rows)
    if not (codes := missing_codes(options.get("missing"))):
        return sheet
    numbers = to_cells([codes])[0].point
    for name, cells in sheet.columns.items():
        same_number = np.isin(cells.number, numbers) & ~cells.is_code
        sheet.columns[name] = cells.without(cells.spelling(codes) | same_number)
    return replace(sheet, missing=codes)


def missing_codes(given: Codes) -> list[str]:
    codes = [given] if isinstance(given, str | int | float) else () if given is None else given
    return [str(code).strip() for code in codes]


def declare(sheet: Sheet, types: Mapping[str, str] | None) -> tuple[Sheet, dict[str, str]]:
    """The sheet with `NA` kept among words declared nominal, and the types under its names."""
    for name, kind in (types or {}).items():
        if kind not in ("nominal", "numeric"):
            raise ValueError(f"the type of {name!r} must be 'nominal' or 'numeric', not {kind!r}.")
    declared = {sheet.find(name): kind for name, kind in (types or {}).items()}
    nominal = [name for name, kind in declared.items() if kind == "nominal"]
    return sheet.keeping_na(n for n in nominal if values.na_among_words(sheet, n)), declared


def typed(sheet: Sheet, names: Iterable[str], types: Mapping[str, str]) -> pd.DataFrame:
    decimal, types = values.decimal_mark(sheet), {**sheet.types, **types}
    columns, doubtful, earlier, names = {}, [], len(sheet.notes), list(names)
    whole = values.whole_numbers(sheet, (name for name in names if types.get(name) != "nominal"))
    done = {name for frame in whole for name in frame.columns.tolist()}
    for name in filterfalse(done.__contains__, names):
        kind = types.get(name)
        if kind == "numeric" or (kind is None and values.holds_numbers(sheet, name, decimal)):
            columns[name] = values.as_numbers(sheet, name, decimal)
        else:
            columns[name] = values.as_categories(sheet, name, exact=kind is not None)
            doubtful += [name] * values.na_among_words(sheet, name)
    if (surplus := len(sheet.notes) - earlier - _COLUMN_NOTES) > 1:
        sheet.notes[-surplus:] = [f"There are {surplus:,} more notes on single columns."]
    if doubtful:
        sheet.notes.append(
            f"NA is read as missing in {listed(doubtful)}. Where it is a category, declare the "
            "column nominal."
        )
    return pd.concat([*whole, pd.DataFrame(columns)], axis=1)[names]
