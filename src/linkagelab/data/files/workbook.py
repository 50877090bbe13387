"""Reads one sheet of a workbook."""

import io
import re
from collections.abc import Collection
from datetime import date
from typing import Any
from zipfile import ZipFile

from python_calamine import CalamineSheet, CalamineWorkbook, SheetVisibleEnum

from linkagelab.data.files.cells import Grid, to_cells
from linkagelab.data.files.header import TITLE_ROWS
from linkagelab.data.limits import check_file_size
from linkagelab.data.wording import name_key

MAX_SPARSE_CELLS = 10_000_000  # a sheet that spans more must have a tenth of them filled


def read_workbook(data: bytes, expected: Collection[str], has_merges: bool) -> Grid:
    if data.startswith(b"PK"):
        _check_extents(ZipFile(io.BytesIO(data)))
    book = CalamineWorkbook.from_filelike(io.BytesIO(data))
    names = [s.name for s in book.sheets_metadata if s.visible == SheetVisibleEnum.Visible]
    sheets = [book.get_sheet_by_name(name, load_merged_cells=has_merges) for name in names]
    if not (sheets := [sheet for sheet in sheets if sheet.height]):
        raise ValueError("the workbook is empty.")
    sheet = _main_sheet(sheets, expected)
    check_file_size(sheet.total_height, sheet.total_width)
    rows = sheet.to_python(skip_empty_area=False)
    for (top, left), (bottom, _) in sheet.merged_cell_ranges if has_merges else ():
        for row in rows[top + 1 : bottom + 1]:  # a merged cell speaks for every row it spans
            row[left : left + 1] = rows[top][left : left + 1]
    grid = Grid(to_cells(list(map(_spell, column)) for column in zip(*rows, strict=True)))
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


def _check_extents(archive: ZipFile) -> None:
    """Loading a sheet takes memory for each empty cell up to its farthest filled one."""
    check_file_size(n_bytes=sum(part.file_size for part in archive.infolist()))
    for part in filter(re.compile(r"xl/worksheets/[^/]+\.xml$").match, archive.namelist()):
        filled = re.findall(rb' r="([A-Z]+\d+)"[^>/]*>\s*<(?!/)', archive.read(part))
        letters = {cell.rstrip(b"0123456789") for cell in filled}
        last = max(letters, key=lambda column: (len(column), column), default=b"")
        width = sum(26**power * (letter - 64) for power, letter in enumerate(reversed(last)))
        height = int(re.sub(rb"\D", b"", filled[-1])) if filled else 0
        if width * height > max(MAX_SPARSE_CELLS, 10 * len(filled)):
            raise ValueError(
                f"a sheet reaches {last.decode()}{height}, but is nearly empty; the limit for that "
                f"is {MAX_SPARSE_CELLS:,} cells. Delete what strayed into that column or row."
            )


def _spell(value: Any) -> str:
    if isinstance(value, float):
        return repr(value).removesuffix(".0") if abs(value) < 1e15 else repr(value)
    return str(value).removesuffix(" 00:00:00") if isinstance(value, date) else str(value)
