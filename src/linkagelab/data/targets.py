"""A file's target: which rows have one, and whether it is classes or a quantity."""

import re
from collections.abc import Mapping

import numpy as np
import pandas as pd

from linkagelab.data.files.cells import Cells
from linkagelab.data.files.layout import Sheet
from linkagelab.data.files.reading import typed
from linkagelab.data.files.values import FEW_VALUES, na_among_words
from linkagelab.data.wording import listed, rows_named
from linkagelab.wording import counted

MAX_CLASSES = 1_000
NINES = 1 - 10 ** np.arange(1, 8)  # -9, -99 and so on
_PLACES = {"first": 0, "last": -1}
_NO_ANSWER = re.compile(
    r"(?i)unknown|refused|declined|dk|(don.?t|do not) know|prefer not to \w+|no (answer|data)"
    r"|not (answered|applicable|asked|available|known|recorded|reported)|-9+"
)
_CODE = re.compile(r"-?(9*[789]|7+|8+)")  # as surveys code "refused" and "don't know"


def expected_names(target: str) -> set[str]:
    return {str(target)} - _PLACES.keys()


def find_target(sheet: Sheet, target: str) -> str:
    try:
        name = sheet.find(target)
    except ValueError:
        if target not in _PLACES:
            raise
        name = list(sheet.columns)[_PLACES[target]]
    if f"{name} (2)" in sheet.columns:
        raise ValueError(f"several columns are named {name!r}. Rename all but the target.")
    return name


def labelled(sheet: Sheet, target: str, kind: str | None) -> Sheet:
    """The rows with a value of the target. `kind` is its declared type, which settles doubts."""
    cells = sheet.columns[target]
    held = cells.counts > 0
    words = held & ~cells.is_number & ~cells.no_number
    absent = cells.missing.copy()
    if kind == "numeric" or (not words.any() and (held & cells.is_number).any()):
        absent = ~cells.is_number | (kind != "nominal") & _sure_codes(sheet, target)
    if kind is None and (codes := _doubtful_codes(cells, held & ~absent)):
        raise ValueError(
            f"the target {target!r} holds {listed(codes)}, which may stand for a missing value. "
            f"If so, say so (--missing={codes[0]!r}); if not, declare the target's type."
        )
    unlabelled = absent[cells.codes]
    if unlabelled.all():
        raise ValueError(f"the target {target!r} has no values.")
    if not unlabelled.any():
        return sheet
    sheet.notes.append(
        f"Left out {counted(unlabelled.sum(), 'row')} without a label: "
        f"{rows_named(sheet.rows[unlabelled].tolist())}."
    )
    if codes := cells.spelled(absent & ~cells.missing):
        sheet.notes.append(f"In {target!r}, read {listed(codes)} as missing.")
    if na_among_words(sheet, target):
        sheet.notes.append(f"If NA is a class, declare {target!r} nominal.")
    return sheet.take(~unlabelled)


def _sure_codes(sheet: Sheet, target: str) -> np.ndarray:
    """-9, -99 and so on, beside classes that are not negative; and PLINK's -9 and 0."""
    cells = sheet.columns[target]
    nines = np.isin(cells.number, NINES)
    others = np.unique(cells.number[(cells.counts > 0) & cells.is_number & ~nines])
    if "IID" in sheet.columns and target.upper().startswith("PHENO"):
        return (cells.number == -9) | (cells.number == 0) & np.array_equal(others, [0, 1, 2])
    return nines & (len(others) <= FEW_VALUES and bool((others >= 0).all()))


def _doubtful_codes(cells: Cells, held: np.ndarray) -> list[str]:
    """Words for no answer; a few words among numbers; 9, 99 and the like, far from the rest."""
    words = cells.spelled(held & ~cells.is_number)
    numbers = np.unique(cells.number[held & cells.is_number])
    if (
        len(numbers) > 1
        and words
        and cells.counts[held & ~cells.is_number].sum() < len(cells.codes) / 4
    ):
        return [word for word in words if not any(map(str.isdigit, word))]
    if words:
        marks = set(cells.spelled(cells.no_number)) - ({"-"} if "+" in words else set())
        codes = [
            word for word in cells.spelled(held) if word in marks or _NO_ANSWER.fullmatch(word)
        ]
        return codes if held.sum() - len(codes) > 1 else []
    ends = {n for n in [*numbers[:3], *numbers[-3:]] if _CODE.fullmatch(f"{n:.12g}")}
    rest = np.setdiff1d(numbers, list(ends))
    if len(rest) < 2:
        return []
    far = 2 * np.diff(rest).max()
    low, high = 0 if rest[0] >= 0 else rest[0] - far, rest[-1]
    while any(high < n <= high + far for n in ends):  # 7, 8 and 9 may just go on from 6
        high = max(n for n in ends if n <= high + far)
    return [f"{n:.12g}" for n in sorted(ends) if not low <= n <= high]


def targets(sheet: Sheet, target: str, types: Mapping[str, str]) -> pd.Series:
    """Floats if continuous. Of classes, whole numbers stay numbers and any other is text."""
    y, kind = typed(sheet, [target], types)[target], types.get(target, sheet.types.get(target))
    distinct = y.nunique()
    if distinct == 1:
        raise ValueError(f"the target {target!r} has one class, {y.tolist()[0]!r}; it needs two.")
    if y.dtype.kind in "if":
        if np.isinf(y).any():
            where = sheet.first(target, np.isinf(sheet.columns[target].number))
            raise ValueError(f"the target {target!r} must be finite, but {where}.")
        continuous = kind == "numeric" or _is_continuous(y)
        if kind is None and distinct > 5 and (y.dtype.kind == "i" or not continuous):
            read, other = ("continuous", "nominal") if continuous else ("classes", "numeric")
            sheet.notes.append(
                f"The target's {distinct:,} values are read as {read}. If they are not, declare "
                f"{target!r} {other}."
            )
        if continuous:
            return y.astype(float)
        y = y if y.dtype.kind == "i" else y.astype(str)
    if distinct > MAX_CLASSES:
        raise ValueError(
            f"the target {target!r} has {distinct:,} classes; the limit is {MAX_CLASSES:,}."
        )
    if kind is None and distinct > max(FEW_VALUES, len(y) / 2):
        raise ValueError(
            f"the target {target!r} has {distinct:,} classes in {len(y):,} rows, so it looks like "
            "an identifier. Choose another column, or declare it nominal."
        )
    return y


def _is_continuous(y: pd.Series) -> bool:
    counts = y.value_counts()
    if y.dtype.kind == "f":
        return len(counts) > min(FEW_VALUES, len(y) / 2)
    are_labels = y.min() in (0, 1) and y.max() - y.min() < len(counts) <= min(100, len(y) / 10)
    are_labels &= 4 * counts.min() >= counts.mean()
    return len(counts) > min(20, max(FEW_VALUES, len(y) / 2)) and not are_labels


def check_test_labels(y: pd.Series, y_test: pd.Series) -> None:
    """A rare new class beside all the old ones is no mismatch."""
    new = ~y_test.isin(y)
    if new.any() and (new.mean() > 0.05 or not y.isin(y_test).all()):
        raise ValueError(
            f"its labels are {listed(sorted(set(y_test)))}, but those in training are "
            f"{listed(sorted(set(y)))}. Code both files alike."
        )
