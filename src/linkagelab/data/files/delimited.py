"""Splits text into cells, at a separator that it finds."""

import csv
import re
from collections import Counter
from collections.abc import Collection
from itertools import islice
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.csv

from linkagelab.data.files.cells import Grid, to_cells
from linkagelab.data.files.header import HEAD_ROWS, TITLE_ROWS
from linkagelab.data.limits import check_file_size
from linkagelab.data.wording import name_key

_SEPARATORS = "\t;,| "  # of two that fit equally well, the first wins
_QUOTED = r'("[^"]*(?:""[^"]*)*")'
_WORDS = pa.dictionary(pa.int32(), pa.string())


def read_delimited(text: str, expected: Collection[str], separator: str | None) -> Grid:
    separator = {"tab": "\t", "\\t": "\t", "space": " "}.get(separator or "", separator)
    if separator is not None and (len(separator.encode()) != 1 or separator in '"\r\n'):
        raise ValueError(f"the separator must be a character, 'tab' or 'space', not {separator!r}.")
    head = [line.group().strip(" ") for line in islice(re.finditer(".+", text), HEAD_ROWS)]
    lines = [line for line in head if line and line[0] != "#"] or head
    if separator is None and _is_one_column(head, expected):
        separator, width = "\t", 1
    else:
        separator, width = _find_separator(lines, separator or _SEPARATORS)
    check_file_size(text.count("\n"), width)
    text = _unpadded(text, separator)
    ragged: dict[int, list[str]] = {}

    def set_aside(row: Any) -> str:
        ragged[row.number - 1] = _split([row.text], separator)[0]
        return "skip"

    names = list(map(str, range(width)))
    table = pyarrow.csv.read_csv(
        pa.py_buffer((text + "\n\n").encode()),
        pyarrow.csv.ReadOptions(column_names=names, use_threads=False, block_size=2**25),
        pyarrow.csv.ParseOptions(
            delimiter=separator,
            newlines_in_values=True,
            ignore_empty_lines=False,
            invalid_row_handler=set_aside,
        ),
        pyarrow.csv.ConvertOptions(column_types=dict.fromkeys(names, _WORDS), check_utf8=False),
    )
    if ragged:
        fitted = [row[:width] + [""] * (width - len(row)) for row in ragged.values()]
        places = np.delete(np.arange(len(table) + len(ragged)), list(ragged))
        extra = pa.table(list(zip(*fitted, strict=True)), schema=table.schema)
        table = pa.concat_tables([table, extra]).combine_chunks()
        table = table.take(np.argsort(np.append(places, list(ragged))))
    columns = to_cells(table.columns)
    if any(cells.text(-1) for cells in columns):  # the empty line added above was swallowed
        raise ValueError(f"row {len(table)} has an open quote that is never closed.")
    return Grid(columns, ragged=ragged, separator=separator)


def _unpadded(text: str, separator: str) -> str:
    """Without the spaces that align columns. What stands within quotes stays as it is."""
    if separator == " " and any(gap in f"\n{text}\n" for gap in ("  ", "\t", " \n", "\n ")):
        gaps = rf"(?m)(?<!\S){_QUOTED}|^[ \t]+|[ \t]+$|([ \t]{{2,}}|\t)"
        return re.sub(gaps, lambda found: found[1] or (" " if found[2] else ""), text)
    if separator != " " and '"' in text and ' "' in text:
        return re.sub(rf"(?<![^\n{re.escape(separator)}]) *{_QUOTED}", r"\1", text)
    return text


def _is_one_column(lines: list[str], expected: Collection[str]) -> bool:
    """Whether the first line is one of several known names, and no header follows it."""
    keys = set(map(name_key, expected))
    if len(keys) < 2 or not lines or name_key(lines[0].strip('"')) not in keys:
        return False
    fields = (field for line in lines[1:TITLE_ROWS] for field in re.split(r'[\t;,|"]', line))
    return len(keys.intersection(map(name_key, fields))) < 2


def _find_separator(lines: list[str], candidates: str) -> tuple[str, int]:
    """The separator that gives most rows one length, and that length."""
    best, best_share = ("," if candidates[1:] else candidates, 1), 0.0
    for separator in candidates:
        if not any(separator in line for line in lines):
            continue
        spaced = [" ".join(line.split()) for line in lines] if separator == " " else lines
        widths = Counter(map(len, _split(spaced, separator)))
        width = max(widths, key=lambda width: (widths[width], width))
        share = widths[width] / widths.total()
        doubtful = share < min(1, max(0.75, best_share + 0.25)) or best == ("\t", width)
        if separator == " " and candidates[1:] and doubtful:
            continue  # values hold spaces more often than they hold separators
        if width > 1 and share > best_share:
            best, best_share = (separator, width), share
    return best


def _split(lines: list[str], separator: str) -> list[list[str]]:
    try:
        return list(csv.reader(lines, delimiter=separator, skipinitialspace=True))
    except csv.Error:  # a field too long for the csv module: the wrong separator, or an open quote
        return [line.split(separator) for line in lines]
