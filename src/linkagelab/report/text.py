"""Users' names and values stay text, wherever they are written.

HTML is escaped by `report.document`; plot labels never parse mathematics (see `report.style`).
"""

import re
from typing import Any

import pandas as pd

_MARKDOWN = re.compile(r"[\\`*\[\]<>|#&~$@]|(?<![^\W_])_|_(?![^\W_])|:(?=//)|^[-+=]")
_LATEX = str.maketrans(
    {symbol: "\\" + symbol for symbol in "&%$#_{}"}
    | {symbol: "{" + symbol + "}" for symbol in "[]*"}  # else an argument of the last row's \\
    | {
        "\\": r"\textbackslash{}",
        "~": r"\textasciitilde{}",
        "^": r"\textasciicircum{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}",
        "±": r"$\pm$",
        "≤": r"$\le$",
        "≥": r"$\ge$",
    }
)
_FORMULA = re.compile(r"\s*[=@]|\s*[+-](?!((\d+\.?\d*|\.\d+)([eE][+-]?\d+)?)?\Z)|[\t\r]")


def one_line(value: Any) -> str:
    return " ".join(str(value).split())


def markdown(value: Any) -> str:
    """Text for a Markdown paragraph, heading or table cell."""
    return _MARKDOWN.sub(r"\\\g<0>", one_line(value))


def latex(value: Any) -> str:
    return one_line(value).translate(_LATEX)


def label(value: Any, width: int = 32) -> str:
    """A plot label of at most `width` characters, shortened in the middle."""
    text = one_line(value)
    if len(text) <= width:
        return text
    return f"{text[: width // 2]}…{text[len(text) - (width - 1) // 2 :]}"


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


def tabular(table: pd.DataFrame) -> str:
    """A table as a LaTeX tabular, for the booktabs package."""
    head, *body = (" & ".join(map(latex, row)) + r" \\" for row in [table.columns, *cells(table)])
    columns = "".join("r" if right else "l" for right in right_aligned(table))
    lines = [rf"\begin{{tabular}}{{{columns}}}", r"\toprule", head, r"\midrule", *body]
    return "\n".join([*lines, r"\bottomrule", r"\end{tabular}", ""])


def cells(table: pd.DataFrame) -> list[list[str]]:
    """The rows as text, with nothing for a missing value."""
    return [[_cell(value) for value in row] for row in table.itertuples(index=False)]


def right_aligned(table: pd.DataFrame) -> list[bool]:
    """Which columns hold numbers, as such or as text like "3.2 ± 0.1" or "350k"."""
    number = re.compile(r"(< ?)?-?\d[\d,.e-]*( ± [\d.]+)?[%kM]?|unsolved|inf|")
    columns = zip(*cells(table), strict=True) if len(table) else [["-"]] * table.shape[1]
    return [all(map(number.fullmatch, column)) for column in columns]


def _cell(value: Any) -> str:
    if pd.isna(value) is True:
        return ""
    return f"{value:.10g}" if isinstance(value, float) else str(value)
