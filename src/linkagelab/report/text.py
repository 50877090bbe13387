"""Users' names and values stay text, wherever they are written.

HTML is escaped by `report.document` and LaTeX by `report.latex`. Plot labels never parse
mathematics (see `report.style`).
"""

import re
from collections.abc import Collection
from typing import Any

import pandas as pd

_MARKDOWN = re.compile(r"[\\`*\[\]<>|#&~$@]|(?<![^\W_])_|_(?![^\W_])|:(?=//)|^[-+=]")
_NUMBERS = re.compile(
    r"(?!.*\d \d)(?:[-+/\d,.%±<>≤≥∞ ()\[\]]|(?<=\d)(?:[ekM]| of | to )|unsolved)*"
)
_FORMULA = re.compile(r"\s*[=@]|\s*[+-](?!((\d+\.?\d*|\.\d+)([eE][+-]?\d+)?)?\Z)|[\t\r]")


def one_line(value: Any) -> str:
    return " ".join(str(value).split())


def markdown(value: Any) -> str:
    """Text for a Markdown paragraph, heading or table cell."""
    return _MARKDOWN.sub(r"\\\g<0>", one_line(value))


def spreadsheet(value: Any) -> Any:
    """A cell that no spreadsheet runs as a formula."""
    return f"'{value}" if isinstance(value, str) and _FORMULA.match(value) else value


def csv(table: pd.DataFrame) -> str:
    """A table as CSV that is safe to open in a spreadsheet."""
    safe = table.rename(columns=spreadsheet)
    for j, dtype in enumerate(safe.dtypes):
        if not pd.api.types.is_numeric_dtype(dtype):
            safe.isetitem(j, safe.iloc[:, j].astype(object).map(spreadsheet))
    return safe.to_csv(index=False, lineterminator="\n")


def cells(table: pd.DataFrame) -> list[list[str]]:
    """The rows as text, with nothing for a missing value."""
    return [[_cell(value) for value in row] for row in table.itertuples(index=False)]


def right_aligned(table: pd.DataFrame, fixed: Collection[str] = ()) -> list[bool]:
    """Which columns hold numbers, as such or as text like "3.2 ± 0.1" or "[350k, > 1M]"."""
    columns = zip(*cells(table), strict=True) if len(table) else [["?"]] * table.shape[1]
    return [
        name not in fixed and all(map(_NUMBERS.fullmatch, column))
        for name, column in zip(table, columns, strict=True)
    ]


def _cell(value: Any) -> str:
    if pd.isna(value) is True:
        return ""
    return f"{value:.10g}" if isinstance(value, float) else str(value)
