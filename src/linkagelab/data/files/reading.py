"""Reads a table from a file as users save it."""

import os
from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

import pandas as pd

from linkagelab.data.files.formats import read_grid
from linkagelab.data.files.layout import Sheet, find_table
from linkagelab.data.files.values import (
    as_categories,
    as_numbers,
    decimal_mark,
    holds_numbers,
    na_among_words,
)
from linkagelab.data.wording import listed

FilePath = str | os.PathLike[str]
TYPES = ("nominal", "numeric")
_COLUMN_NOTES = 20


def read_table(path: FilePath, types: Mapping[str, str] | None = None) -> pd.DataFrame:
    """Read delimited text or ARFF (either may be gzipped), a workbook or Parquet.

    Columns come back as integers, floats or text, with NaN where a value is missing. `types`
    maps a column's name to "nominal" or "numeric". Whatever was skipped or respelled is told
    in `attrs["notes"]`. A file that is ambiguous raises a ValueError that names the cause.
    """
    with naming(path):
        sheet, declared = declare(read_sheet(path), types)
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


def read_sheet(path: FilePath, expected: Collection[str] = ()) -> Sheet:
    return find_table(read_grid(Path(path).expanduser(), expected), expected)


def declare(sheet: Sheet, types: Mapping[str, str] | None) -> tuple[Sheet, dict[str, str]]:
    """The sheet with `NA` kept among words declared nominal, and the types under its names."""
    for name, kind in (types or {}).items():
        if kind not in TYPES:
            raise ValueError(f"the type of {name!r} must be 'nominal' or 'numeric', not {kind!r}.")
    declared = {sheet.find(name): kind for name, kind in (types or {}).items()}
    nominal = [name for name, kind in declared.items() if kind == "nominal"]
    return sheet.keeping_na(name for name in nominal if na_among_words(sheet, name)), declared


def typed(sheet: Sheet, names: Iterable[str], types: Mapping[str, str]) -> pd.DataFrame:
    decimal = decimal_mark(sheet)
    columns, doubtful, earlier = {}, [], len(sheet.notes)
    for name in names:
        if types[name] == "numeric" if name in types else holds_numbers(sheet, name):
            columns[name] = as_numbers(sheet, name, decimal)
        else:
            columns[name] = as_categories(sheet, name, name in types or name in sheet.nominal)
            doubtful += [name] * na_among_words(sheet, name)
    if (surplus := len(sheet.notes) - earlier - _COLUMN_NOTES) > 1:
        sheet.notes[-surplus:] = [f"There are {surplus:,} more notes on single columns."]
    if doubtful:
        sheet.notes.append(
            f"NA is read as missing in {listed(doubtful)}. Where it is a category, declare the "
            "column nominal."
        )
    return pd.DataFrame(columns)
