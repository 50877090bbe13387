"""Tables as LaTeX that fits an `article` page, and needs no package but booktabs."""

import math
import re
import unicodedata
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import NamedTuple

import matplotlib
import pandas as pd
from anyascii import anyascii
from matplotlib.ft2font import FT2Font

from linkagelab import drawing
from linkagelab.report import text

# Lengths are in em, so a table that fits at 10 pt does at 11 and 12 pt.
ROOM = {"": 32.5, r"\small": 35.0, r"\footnotesize": 38.0}
GAP = 0.9  # between two columns
NARROWEST = 8.0  # of a column whose text is wrapped
TYPEWRITER = 0.525  # any letter of the fixed-width font
LINES_A_PAGE = 35
TALLEST_ROW, TALLEST_HEADING = 20, 7  # in lines, so that both fit a page. The CSV has the rest

_GREEK = {  # the letters that differ from Latin ones
    letter: unicodedata.name(letter).split()[-1].lower().replace("lamda", "lambda")
    for letter in "αβγδεζηθικλμνξπρστυφχψω"
}
_GREEK |= {letter: _GREEK[letter.lower()].capitalize() for letter in "ΓΔΘΛΞΠΣΥΦΨΩ"}
_SIGNS = {
    "±": "pm", "·": "cdot", "≤": "le", "≥": "ge", "≠": "ne", "≈": "approx", "→": "to", "←": "gets",
    "∞": "infty", "µ": "mu", "ς": "varsigma", "\\": "backslash", "~": "sim", "{": "{", "}": "}",
    "\N{MULTIPLICATION SIGN}": "times",
}  # fmt: skip
_COMMANDS = (
    {symbol: rf"$\{name}$" for symbol, name in (_GREEK | _SIGNS).items()}
    | {symbol: f"${symbol}$" for symbol in "<>|"}
    | {symbol: "\\" + symbol for symbol in "&%$#_"}
    | {symbol: "{" + symbol + "}" for symbol in "[]*`"}  # else an argument of \\, or a ligature
    | {symbol: symbol for symbol in "ßæÆøØœŒłŁ–—‘’“”…"}  # noqa: RUF001
    | {"^": r"\^{}", '"': r"\texttt{\char34}", "°": r"$^\circ$", "²": "$^2$", "³": "$^3$"}
)
_ACCENTS = {  # those that pdflatex's default fonts can put on a letter
    "\u0300": "`", "\u0301": "'", "\u0302": "^", "\u0303": "~", "\u0304": "=", "\u0306": "u",
    "\u0307": ".", "\u0308": '"', "\u030a": "r", "\u030b": "H", "\u030c": "v", "\u0327": "c",
}  # fmt: skip


def escape(value: object) -> str:
    """Text that stays text. XeLaTeX and LuaLaTeX get other scripts as they are, and pdflatex,
    which has no font for them, in Latin letters.
    """
    pieces = (_piece(letter)[0] for letter in _normal(value))
    return re.sub(r"([-'])(?=\1)", r"\1{}", "".join(pieces))


def tabular(
    table: pd.DataFrame, caption: str = "", keys: int = 1, fixed: Collection[str] = ()
) -> str:
    """The first `keys` columns name a row, and those in `fixed` get a fixed-width font.

    To fit, headings are wrapped, the font shrinks, the first of several keys moves to a line of
    its own, and then text is wrapped. What is still too wide or too long continues in a further
    tabular.
    """
    rows = text.cells(table)
    alignment = text.right_aligned(table, fixed)
    columns = [
        _TypesetColumn(str(heading), [row[j] for row in rows], right, heading in fixed)
        for j, (heading, right) in enumerate(zip(table, alignment, strict=True))
    ]
    spanning = None
    if keys > 1 and not _fit(columns, wrap=False):
        spanning, keys = columns.pop(0), keys - 1
    parts = (part for share in _across(columns, keys) for part in _down(share, keys, spanning))
    comment = f"% {text.one_line(caption)}\n" if caption else ""
    return comment + "\\par\\medskip\n".join(parts) + "\n"


@dataclass(frozen=True)
class _TypesetColumn:
    heading: str
    cells: list[str]
    numeric: bool
    fixed: bool

    def width(self, cap: float = math.inf) -> float:
        """With its heading on two lines, and text that is wider than `cap` wrapped."""
        cells = max((_width(cell, self.fixed) for cell in self.cells), default=0)
        words = self.heading.split()
        halves = ((" ".join(words[:k]), " ".join(words[k:])) for k in range(len(words) + 1))
        heading = min(max(map(_width, pair)) for pair in halves)
        return max(cells if self.numeric else min(cells, cap), min(heading, NARROWEST))


def _fit(columns: Sequence[_TypesetColumn], wrap: bool = True) -> tuple[str, list[float]] | None:
    """The font's size and each column's width."""
    attempts = [(size, math.inf) for size in ROOM]
    attempts += [(r"\footnotesize", cap) for cap in range(32, int(NARROWEST) - 1, -1) if wrap]
    for size, cap in attempts:
        widths = [column.width(cap) for column in columns]
        spare = ROOM[size] - sum(widths) - GAP * (len(columns) - 1)
        if spare >= 0:
            wanted = [max(_width(c.heading) - w, 0) for c, w in zip(columns, widths, strict=True)]
            if sum(wanted) <= spare:
                widths = [width + more for width, more in zip(widths, wanted, strict=True)]
            return size, widths
    return None


def _across(columns: list[_TypesetColumn], keys: int) -> Iterator[list[_TypesetColumn]]:
    """Equal shares of the columns that fit the page, each led by the keys."""
    named, others = columns[:keys], columns[keys:]
    for count in range(1, len(others) + 1):
        each = math.ceil(len(others) / count)
        shares = [named + others[start : start + each] for start in range(0, len(others), each)]
        if all(map(_fit, shares)):
            yield from shares
            return
    yield columns


class _Cell(NamedTuple):
    source: str
    lines: int


def _down(
    columns: list[_TypesetColumn], keys: int, spanning: _TypesetColumn | None
) -> Iterator[str]:
    """Tabulars of at most a page. A key that repeats the row above is left out.

    The cells of `spanning` stand above their rows, across all columns.
    """
    size, widths = _fit(columns) or (r"\footnotesize", [NARROWEST] * len(columns))
    sized = list(zip(columns, widths, strict=True))
    head = [_cell(column.heading, column, width, heading=True) for column, width in sized]
    rows = list(zip(*([_cell(words, c, w) for words in c.cells] for c, w in sized), strict=True))
    above = [spanning] if spanning else []
    names = list(zip(*(column.cells for column in above + columns[:keys]), strict=True))
    depth = len(above) + keys
    grouped = bool(above) or (keys > 1 and len({name[0] for name in names}) < len(rows))
    pages: list[list[str]] = [[]]
    free = room = LINES_A_PAGE - float(max(cell.lines for cell in head))
    for i, row in enumerate(rows):
        height = max(cell.lines for cell in row)
        titles = [_cell(c.cells[i], c, ROOM[""] - 4, heading=True) for c in above]
        if height + sum(title.lines for title in titles) > free and pages[-1]:
            pages.append([])
            free = room
        lines = pages[-1]
        same = sum(names[i][:k] == names[i - 1][:k] for k in range(1, depth)) if lines else 0
        if grouped and lines and not same:
            lines.append(r"\addlinespace")
            free -= 0.5
        for title in titles if not same else ():
            lines.append(
                rf"\multicolumn{{{len(row)}}}{{@{{}}l@{{}}}}{{\textsl{{{title.source}}}}} \\"
            )
            free -= title.lines
        blank = max(same - len(above), 0)
        lines.append(_line([*[_Cell("", 0)] * blank, *row[blank:]]))
        free -= height
    alignment = "".join("r" if column.numeric else "l" for column in columns)
    opening = [
        rf"{{{size}\setlength{{\tabcolsep}}{{{GAP / 2}em}}\frenchspacing\noindent",
        rf"\begin{{tabular}}{{@{{}}{alignment}@{{}}}}",
        r"\toprule",
        _line(head),
        r"\midrule",
    ]
    for lines in pages:
        yield "\n".join([*opening, *lines, r"\bottomrule", r"\end{tabular}}"])


def _line(cells: Sequence[_Cell]) -> str:
    return " & ".join(cell.source for cell in cells) + r" \\"


def _cell(words: str, column: _TypesetColumn, width: float, heading: bool = False) -> _Cell:
    fixed, tallest = (False, TALLEST_HEADING) if heading else (column.fixed, TALLEST_ROW)
    font = r"\texttt{{{}}}".format if fixed and words else str
    if _width(words, fixed) <= width + 1e-6:
        source = escape(words)
        if column.numeric and not heading:
            source = re.sub(r"(?<!\w)-(?=\d)", "$-$", source)
        return _Cell(font(source), 1)
    # Lines end early, so allow for twice as many as the text would fill.
    while (lines := math.ceil(2 * _width(words, fixed) / width) - 1) > tallest:
        words = drawing.label(words, len(words) * tallest // lines)
    hanging = not (heading or column.numeric)
    source = " ".join(  # a word that is wider than its column may break anywhere
        r"\allowbreak{}".join(map(escape, word))
        if _width(word, fixed) > width - 0.5 * hanging
        else escape(word)
        for word in _normal(words).split()
    )
    ragged = r"\raggedleft" if column.numeric else r"\raggedright" + r"\hangindent=0.5em" * hanging
    box = rf"\parbox[{'b' if heading else 't'}]{{{width + 0.01:.2f}em}}"
    return _Cell(rf"{box}{{{ragged}\strut {font(source)}\strut}}", lines)


def _normal(value: object) -> str:
    return unicodedata.normalize("NFC", text.one_line(value))


@cache
def _width(words: str, fixed: bool = False) -> float:
    """Kerning can widen a word a little."""
    widths = [_piece(letter)[1] for letter in _normal(words)]
    return sum(max(width, TYPEWRITER) for width in widths) if fixed else 1.02 * sum(widths)


@cache
def _piece(letter: str) -> tuple[str, float]:
    """A letter's source, and its width in Computer Modern."""
    base, *marks = list(unicodedata.normalize("NFD", letter))
    if not letter.isprintable():
        return "", 0
    if letter in _COMMANDS:
        narrow = {"[": 0.28, "]": 0.28, "_": 0.36, "±": 0.78, "%": 0.84, "#": 0.84}
        return _COMMANDS[letter], narrow.get(letter, 1.2 if letter == "…" else 1.02)
    if letter.isascii():
        return letter, _roman().load_char(ord(letter)).linearHoriAdvance / 2**16 / 100
    if base.isascii() and base.isalpha() and len(marks) == 1 and marks[0] in _ACCENTS:
        dotless = rf"\{base}" if base in "ij" else base
        return rf"\{_ACCENTS[marks[0]]}{{{dotless}}}", _piece(base)[1]
    latin = [_piece(other) for other in anyascii(letter) or "?"]
    source = rf"\ifdefined\Umathchar{{{letter}}}\else{{{''.join(s for s, _ in latin)}}}\fi{{}}"
    return source, sum(width for _, width in latin)


@cache
def _roman() -> FT2Font:
    """LaTeX's default font, which comes with Matplotlib, at 100 pixels to the em."""
    font = FT2Font(str(Path(matplotlib.get_data_path(), "fonts/ttf/cmr10.ttf")))
    font.set_size(100, 72)
    return font
