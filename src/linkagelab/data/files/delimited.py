"""Splits text into cells, at a separator that it finds."""

import csv
import re
from collections import Counter
from collections.abc import Collection
from itertools import islice
from typing import Any

import numpy as np
import pyarrow as pa

from linkagelab.data.files.cells import Grid, coded_cells
from linkagelab.data.files.header import HEAD_ROWS, TITLE_ROWS
from linkagelab.data.limits import check_file_size
from linkagelab.data.wording import name_key
from linkagelab.kernels.jit import routine

_SEPARATORS = "\t;,| "  # of two that fit equally well, the first wins
_QUOTED = r'("[^"]*(?:""[^"]*)*")'
_NEWLINE, _SPACE, _QUOTE = b'\n "'
_RECENT_WORDS = 2**16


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
    data = np.frombuffer((_unpadded(text) if separator == " " else text).encode(), np.uint8)
    check_file_size(height := int(np.count_nonzero(data == _NEWLINE)), width)
    codes, rows = np.zeros((width, height + 1), np.uint32), np.zeros((height + 2, 2), np.int64)
    letters, ends = np.empty_like(data), np.zeros(codes.size + 2, np.int64)
    recent = np.zeros(_RECENT_WORDS, np.uint32)
    height, n_words, is_open = _tokenise(data, ord(separator), codes, rows, letters, ends, recent)
    if is_open:
        raise ValueError(f"row {height} has an open quote that is never closed.")
    starts, lengths = rows[: height + 1].T
    ragged = {
        row: _split([bytes(data[starts[row] : starts[row + 1] - 1]).decode()], separator)[0]
        for row in np.flatnonzero((lengths[:-1] != width) & (np.diff(starts) > 1)).tolist()
    }
    words = pa.LargeStringArray.from_buffers(n_words, pa.py_buffer(ends), pa.py_buffer(letters))
    return Grid(coded_cells(words, codes, height), ragged=ragged, separator=separator)


@routine
def _tokenise(
    data: np.ndarray,
    separator: int,
    codes: np.ndarray,
    rows: np.ndarray,
    letters: np.ndarray,
    ends: np.ndarray,
    recent: np.ndarray,
) -> tuple[int, int, bool]:
    """Fill `codes[column, row]`, and `rows` with each one's first byte and count of fields.

    Word w is `letters[ends[w] : ends[w + 1]]`, and word 0 is empty. `recent` holds the last word
    with each hash, so most words are stored once, though not all. Returns the counts of rows and
    words, and whether a quote is left open.
    """
    one = np.uint64(1)  # unsigned indices need no test for being negative
    at = row = column = start = np.uint64(0)
    n_words, size = one, np.uint64(len(data))
    quoted: Any = False
    while at < size or column or not row:
        end, key, first = start, np.uint64(0), at
        while first < size and data[first] == _SPACE != separator:
            first += one
        if quoted := first < size and data[first] == _QUOTE:
            at = first + one
        while at < size and (quoted or (data[at] != separator and data[at] != _NEWLINE)):
            byte, at = data[at], at + one
            if quoted and byte == _QUOTE:  # two stand for one
                if not (quoted := at < size and data[at] == _QUOTE):
                    continue
                at += one
            letters[end], end, key = byte, end + one, key * np.uint64(1_021) + byte
        if column < len(codes):
            slot = key & np.uint64(_RECENT_WORDS - 1)
            word = np.uint64(recent[slot])
            old, new = np.uint64(ends[word]), start
            if np.uint64(ends[word + one]) - old == end - start:
                while new < end and letters[old] == letters[new]:
                    old, new = old + one, new + one
            if new < end or old < np.uint64(ends[word + one]):
                recent[slot] = word = n_words
                n_words += one
                ends[n_words] = start = end
            codes[column, row] = word
        column += one
        if at == size or data[at] == _NEWLINE:
            rows[row, 1], rows[row + one, 0] = column, at + one
            row, column = row + one, np.uint64(0)
        at += one
    return int(row), int(n_words), quoted


def _unpadded(text: str) -> str:
    """Without the spaces that align columns. What stands within quotes stays as it is."""
    if not any(gap in f"\n{text}\n" for gap in ("  ", "\t", " \n", "\n ")):
        return text
    gaps = rf"(?m)(?<!\S){_QUOTED}|^[ \t]+|[ \t]+$|([ \t]{{2,}}|\t)"
    return re.sub(gaps, lambda found: found[1] or (" " if found[2] else ""), text)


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
