"""Opens each kind of file as a grid of text cells, and enforces the limits on size."""

import csv
import gzip
import io
import re
import zlib
from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field
from datetime import date, datetime
from itertools import islice, zip_longest
from pathlib import Path
from typing import Any

import arff
import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv
import pyarrow.parquet
from bs4 import UnicodeDammit
from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook, SheetVisibleEnum

from linkagelab.data.files.cells import MISSING, Cells, to_cells
from linkagelab.data.wording import name_key

MAX_ROWS = 10_000_000
MAX_COLUMNS = 100_000
MAX_CELLS = 200_000_000
MAX_BYTES = 1_000_000_000
HEAD_ROWS = 200  # the rows that decide the separator and the header
TITLE_ROWS = 30  # how far down a header is sought, below rows that could pass for one

_SEPARATORS = "\t;,|"  # of two that fit equally well, the first wins
_WORDS = pa.dictionary(pa.int32(), pa.string())
_WORKBOOKS = {".xlsx", ".xlsm", ".xlsb", ".xls", ".ods"}


@dataclass
class Grid:
    """Every row of a file, titles and empty rows included, unless the format gives `names`."""

    columns: list[Cells]
    names: list[str] | None = None
    nominal: set[int] = field(default_factory=set)  # columns that the format declares nominal
    ragged: dict[int, list[str]] = field(default_factory=dict)  # rows of another length
    separator: str = ""
    notes: list[str] = field(default_factory=list)


def read_grid(path: Path, expected: Collection[str]) -> Grid:
    """`expected` are names of columns, which help to choose a sheet or a separator."""
    suffix = Path(path.name.lower().removesuffix(".gz")).suffix
    data = _read_bytes(path)
    try:
        if suffix in _WORKBOOKS:
            return _workbook(data, expected, has_merges=suffix != ".ods")
        if suffix in {".parquet", ".pq"}:
            return _parquet(data)
        text = _decode(data)
        del data
        return _arff(text) if suffix == ".arff" else _delimited(text, expected)
    except (CalamineError, pa.ArrowException, csv.Error) as error:
        raise ValueError(f"it cannot be read as a {suffix or 'text'} file: {error}") from None


def _read_bytes(path: Path) -> bytes:
    data = b""
    if path.stat().st_size <= MAX_BYTES:
        try:
            with gzip.open(path) if path.suffix.lower() == ".gz" else path.open("rb") as file:
                data = file.read(MAX_BYTES + 1)
        except (gzip.BadGzipFile, EOFError, zlib.error) as error:
            raise ValueError(f"it cannot be unpacked: {error}") from None
    if max(len(data), path.stat().st_size) > MAX_BYTES:
        raise ValueError(f"it holds over {MAX_BYTES:,} bytes, which is the limit. Take a sample.")
    if not data.strip():
        raise ValueError("the file is empty.")
    return data


def _decode(data: bytes) -> str:
    decoded = UnicodeDammit(data, user_encodings=["utf-8", "windows-1252"])
    text = decoded.unicode_markup or ""
    if not text.strip():
        raise ValueError("the file is empty.")
    if len(re.findall(r"[\0-\x08\x0e-\x1f]", text[:1000])) > 5:
        raise ValueError("it is not text. Give it its format's extension, or save it as CSV.")
    if decoded.contains_replacement_characters:  # distinct values would become one
        raise ValueError("some of its letters cannot be decoded. Save it as UTF-8.")
    return text.replace("\r\n", "\n").replace("\r", "\n")


def _check_size(rows: int, columns: int) -> None:
    sizes = [(rows, MAX_ROWS, "rows"), (columns, MAX_COLUMNS, "columns")]
    for size, limit, what in [*sizes, (rows * columns, MAX_CELLS, "cells")]:
        if size > limit:
            raise ValueError(f"it has {size:,} {what}; the limit is {limit:,}. Take a sample.")


def _delimited(text: str, expected: Collection[str]) -> Grid:
    head = [line.group().strip(" ") for line in islice(re.finditer(".+", text), HEAD_ROWS)]
    separator, width = _find_separator([line for line in head if line and line[0] != "#"] or head)
    if _is_one_column(head, expected):
        separator, width = "\t", 1
    _check_size(text.count("\n"), width)
    if separator == " ":
        lines = pc.utf8_trim_whitespace(pa.array(text.split("\n")))
        text = "\n".join(pc.replace_substring_regex(lines, r"[ \t]{2,}|\t", " ").to_pylist())
    elif separator + ' "' in text:
        text = re.sub(re.escape(separator) + ' +"', separator + '"', text)
    ragged: dict[int, list[str]] = {}

    def set_aside(row: Any) -> str:
        ragged[row.number - 1] = _split([row.text], separator)[0]
        return "skip"

    names = list(map(str, range(width)))
    table = pyarrow.csv.read_csv(
        pa.py_buffer((text + "\n\n").encode()),
        pyarrow.csv.ReadOptions(column_names=names, use_threads=False, block_size=2**26),
        pyarrow.csv.ParseOptions(
            delimiter=separator,
            newlines_in_values=True,
            ignore_empty_lines=False,
            invalid_row_handler=set_aside,
        ),
        pyarrow.csv.ConvertOptions(column_types=dict.fromkeys(names, _WORDS)),
    )
    if ragged:
        fitted = [row[:width] + [""] * (width - len(row)) for row in ragged.values()]
        places = np.delete(np.arange(len(table) + len(ragged)), list(ragged))
        extra = pa.table(list(zip(*fitted, strict=True)), schema=table.schema)
        table = pa.concat_tables([table, extra]).combine_chunks()
        table = table.take(np.argsort(np.append(places, list(ragged))))
    columns = to_cells(table.columns, MISSING)
    if any(cells.text(-1) for cells in columns):  # the empty line added above was swallowed
        raise ValueError(f"row {len(table)} has an open quote that is never closed.")
    return Grid(columns, ragged=ragged, separator=separator)


def _is_one_column(lines: list[str], expected: Collection[str]) -> bool:
    """Whether the first line is one of several known names, and no header follows it."""
    keys = set(map(name_key, expected))
    if len(keys) < 2 or not lines or name_key(lines[0].strip('"')) not in keys:
        return False
    fields = (field for line in lines[1:TITLE_ROWS] for field in re.split(r'[\t;,|"]', line))
    return len(keys.intersection(map(name_key, fields))) < 2


def _find_separator(lines: list[str]) -> tuple[str, int]:
    """The separator that gives most rows one length, and that length."""
    best, best_share = (",", 1), 0.0
    for separator in _SEPARATORS + " ":
        if not any(separator in line for line in lines):
            continue
        spaced = [" ".join(line.split()) for line in lines] if separator == " " else lines
        widths = Counter(map(len, _split(spaced, separator)))
        width = max(widths, key=lambda width: (widths[width], width))
        share = widths[width] / widths.total()
        if separator == " " and share < min(1, max(0.75, best_share + 0.25)):
            continue  # values hold spaces more often than they hold separators
        if separator == " " and best == ("\t", width):
            continue  # the tabs again, and a title that happens to have as many words
        if width > 1 and share > best_share:
            best, best_share = (separator, width), share
    return best


def _split(lines: list[str], separator: str) -> list[list[str]]:
    try:
        return list(csv.reader(lines, delimiter=separator, skipinitialspace=True))
    except csv.Error:  # a field too long for the csv module: the wrong separator, or an open quote
        return [line.split(separator) for line in lines]


def _workbook(data: bytes, expected: Collection[str], has_merges: bool) -> Grid:
    book = CalamineWorkbook.from_filelike(io.BytesIO(data))
    names = [s.name for s in book.sheets_metadata if s.visible == SheetVisibleEnum.Visible]
    sheets = [book.get_sheet_by_name(name, load_merged_cells=has_merges) for name in names]
    if not (sheets := [sheet for sheet in sheets if sheet.height]):
        raise ValueError("the workbook is empty.")
    sheet = _main_sheet(sheets, expected)
    _check_size(sheet.total_height, sheet.total_width)
    rows = sheet.to_python(skip_empty_area=False)
    for (top, left), (bottom, _) in sheet.merged_cell_ranges if has_merges else ():
        for row in rows[top + 1 : bottom + 1]:  # a merged cell speaks for every row it spans
            row[left : left + 1] = rows[top][left : left + 1]
    grid = Grid(_from_rows(rows, MISSING))
    if len(sheets) > 1:
        grid.notes.append(f"Of the workbook's sheets, only {sheet.name!r} was read.")
    return grid


def _main_sheet(sheets: list[CalamineSheet], expected: Collection[str]) -> CalamineSheet:
    """The first sheet at least half as large as the largest, of those with expected names."""
    if (keys := set(map(name_key, expected))) and len(sheets) > 1:
        found = [
            max(len(keys & {name_key(str(cell)) for cell in row}) for row in head)
            for head in (sheet.to_python(nrows=TITLE_ROWS) for sheet in sheets)
        ]
        sheets = [s for s, count in zip(sheets, found, strict=True) if 2 * count >= max(found)]
    largest = max(sheet.height * sheet.width for sheet in sheets)
    return next(sheet for sheet in sheets if 2 * sheet.height * sheet.width >= largest)


def _arff(text: str) -> Grid:
    _check_size(text.count("\n"), len(re.findall(r"(?im)^\s*@attribute", text)))
    as_text = re.sub(r"""(?im)^(\s*@attribute\s+('.*?'|".*?"|\S+)\s+)date\b.*""", r"\1string", text)
    try:
        content = arff.loads(re.sub(r"(?im)^(\s*@attribute\s.*\s)integer\s*$", r"\1real", as_text))
    except arff.ArffException as error:
        raise ValueError(f"it is not valid ARFF: {error}") from None
    if not content["data"]:
        raise ValueError("it has no data rows.")
    names, kinds = zip(*content["attributes"], strict=True)
    nominal = {j for j, kind in enumerate(kinds) if isinstance(kind, list)}
    return Grid(_from_rows(content["data"], ["", "?"]), list(names), nominal)


def _parquet(data: bytes) -> Grid:
    file = pyarrow.parquet.ParquetFile(pa.BufferReader(data))
    _check_size(file.metadata.num_rows, file.metadata.num_columns)
    table = file.read()
    table = table.drop_columns([n for n in table.column_names if n.startswith("__index_level_")])
    if not table.num_rows or not table.num_columns:
        raise ValueError("it has no data rows.")
    described = (table.schema.pandas_metadata or {}).get("columns", [])
    categorical = {c["field_name"] for c in described if c["pandas_type"] == "categorical"}
    columns = []
    for name, column in zip(table.column_names, table.columns, strict=True):
        if pa.types.is_nested(column.type):
            raise ValueError(f"column {name!r} holds {column.type}, not single values.")
        text = pc.if_else(column, "True", "False") if column.type == pa.bool_() else column
        columns.append(text.cast(pa.string()))
    nominal = {j for j, name in enumerate(table.column_names) if name in categorical}
    return Grid(to_cells(columns, ["", "?", "nan"]), table.column_names, nominal)


def _from_rows(rows: Iterable[Sequence[Any]], missing: list[str]) -> list[Cells]:
    texts = ([_spell(value) for value in column] for column in zip_longest(*rows))
    return to_cells((pa.array(text, pa.string()) for text in texts), missing)


def _spell(value: Any) -> str | None:
    if isinstance(value, float):
        return repr(value).removesuffix(".0") if abs(value) < 1e15 else repr(value)
    if isinstance(value, datetime | date):
        return str(value).removesuffix(" 00:00:00")
    return None if value is None else str(value)
