"""What training learned about a file's columns, so that later files are read the same way."""

from collections.abc import Collection
from dataclasses import dataclass, field, replace
from typing import Self, Unpack

import pandas as pd

from linkagelab.data.files.layout import Sheet
from linkagelab.data.files.reading import FilePath, Options, missing_codes, read_sheet
from linkagelab.data.files.values import as_known, as_numbers, decimal_mark
from linkagelab.data.wording import listed, name_key


@dataclass(frozen=True)
class Schema:
    """Plain data: `dataclasses.asdict` gives JSON, and `Schema(**data)` takes it back."""

    columns: list[str]  # all of the file's, in order
    target: str
    levels: dict[str, list[str] | None]  # for the attributes and the target; None if numeric
    decimal: str | None
    coerced: list[str]  # declared numeric, so text in them is missing
    missing: list[str] = field(default_factory=list)  # the user's codes
    keeps_case: bool = False  # version 1 models were trained with mW read as MW

    @classmethod
    def learn(cls, sheet: Sheet, X: pd.DataFrame, y: pd.Series, types: dict[str, str]) -> Self:
        text = X.select_dtypes(exclude="number")
        levels: dict[str, list[str] | None] = dict.fromkeys(map(str, [*X, y.name]))
        for name, cells in [*text.items(), (y.name, y)]:
            levels[str(name)] = (
                None if cells.dtype.kind in "if" else sorted(cells.dropna().unique())
            )
        coerced = [name for name, kind in types.items() if kind == "numeric"]
        decimal = decimal_mark(sheet)
        return cls(list(sheet.columns), str(y.name), levels, decimal, coerced, sheet.missing, True)

    @property
    def attributes(self) -> list[str]:
        return [name for name in self.levels if name != self.target]

    def open(self, path: FilePath, needed: Collection[str], **options: Unpack[Options]) -> Sheet:
        return self.renamed(self.read(path, **options), needed)

    def read(self, path: FilePath, **options: Unpack[Options]) -> Sheet:
        options["missing"] = [*self.missing, *missing_codes(options.get("missing"))]
        return read_sheet(path, self.columns, **options)

    def renamed(self, sheet: Sheet, needed: Collection[str]) -> Sheet:
        """The columns under their training names: by name, or by place without a header."""
        names = list(sheet.columns)
        if sheet.headed:
            trained = {name_key(name): name for name in self.columns if name not in sheet.columns}
            known = set(self.columns)
            names = [n if n in known else trained.pop(name_key(n), n) for n in names]
        else:
            names = [n for n in self.columns if len(names) == len(self.columns) or n != self.target]
            if len(names) != len(sheet.columns):
                raise ValueError(
                    f"it has no header, and {len(sheet.columns):,} columns where the training "
                    f"file had {len(self.columns):,}. Add a header row."
                )
            sheet.notes[:] = [note for note in sheet.notes if not note.startswith("No header")]
            sheet.notes.append("No header row was found, so the columns are taken in order.")
        columns = dict(zip(names, sheet.columns.values(), strict=True))
        if absent := [name for name in needed if name not in columns]:
            raise ValueError(f"it lacks {listed(absent)}. Its columns are {listed(columns)}.")
        copies = {f"{name} (2)": name for name in needed}
        if twice := [copies[n] for n in columns if n in copies and n not in self.columns]:
            raise ValueError(f"several columns are named {listed(twice)}. Keep one of each.")
        with_na = [name for name, levels in self.levels.items() if "NA" in (levels or ())]
        return replace(sheet, columns=columns, types={}).keeping_na(with_na)

    def convert(self, sheet: Sheet, names: Collection[str]) -> pd.DataFrame:
        decimal = decimal_mark(sheet) or self.decimal
        columns = {}
        for name in names:
            if (levels := self.levels[name]) is not None:
                columns[name] = as_known(sheet, name, levels, self.keeps_case)
                continue
            cells = sheet.columns[name]
            text = ~cells.no_number & ~cells.is_number
            if name not in self.coerced and cells.spelled(text):
                where = sheet.first(name, text)
                raise ValueError(f"column {name!r} held numbers in training, but {where}.")
            columns[name] = as_numbers(sheet, name, decimal)
        return pd.DataFrame(columns, index=range(len(sheet.rows)))
