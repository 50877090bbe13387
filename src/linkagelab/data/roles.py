"""Tells a file's attributes from its identifiers, its subjects and its weights."""

import math
import re
from collections.abc import Collection

import numpy as np
import pandas as pd

from linkagelab.data.columns import MAX_CATEGORIES
from linkagelab.data.files.layout import Sheet
from linkagelab.data.files.values import FEW_VALUES, as_numbers, decimal_mark
from linkagelab.data.subjects import MAX_VISITS, find_subject
from linkagelab.data.table import as_table
from linkagelab.data.targets import NINES
from linkagelab.data.wording import ID_NAME, SUBJECT_NAME, listed, name_key

_FORMS = {  # text that is of no use as categories, once it has many distinct values
    "dates": re.compile(
        r"(\d{1,4}([-/.])\d\d?\2\d{1,4}|\d\d?\.?[ -][A-Za-z]{3,9}\.?[ -]\d{2,4}"
        r"|[A-Za-z]{3,9}\.? \d\d?,? \d{4})(,?[ T]\d\d?:.*)?"
    ),
    "numbers with units": re.compile(r"-?\d+([.,]\d+ ?| )[^\d\s]{1,8}|-?\d+(kg|mg|g|cm|mm|ml)"),
}
_IN_STEPS = re.compile(r"(?i)rank|place|pos|year|month|week|day|hour|time|age|dose|score|level")
_ID_OR_MEASURE = re.compile(r"(?i)(^|[\W_])(index|number)$")  # as in copy_number
_COUNTS = {"freq", "frequency", "count", "counts", "n", "_freq", "_freq_"}


def varied_columns(sheet: Sheet, X: pd.DataFrame) -> list[str]:
    """All but those of a few whole numbers, which fill wide tables and can only be attributes."""
    few = min(4, len(X) / 2)
    return [
        name
        for name, dtype in zip(map(str, X), X.dtypes, strict=True)
        if dtype.kind not in "if" or not 0 < np.count_nonzero(sheet.columns[name].counts) <= few
    ]


def why_left_out(name: str, column: pd.Series) -> str | None:
    known = column.dropna()
    if len(known) < 5:
        return "empty" if known.empty else None
    levels = known.unique()
    if known.dtype.kind in "if":
        if (levels != np.rint(levels)).any() or np.isinf(levels).any():
            return None
        steps = np.diff(known.to_numpy(float))  # rows left out make gaps
        counts_rows = (steps * steps[0] > 0).all() and (abs(steps) == 1).mean() >= 0.75
        is_id = counts_rows and not _IN_STEPS.search(name)
        if _ID_OR_MEASURE.search(name):
            is_id |= len(known) == len(levels) >= 0.8 * np.ptp(levels)
    else:
        for reason, form in _FORMS.items():
            if len(levels) > FEW_VALUES and all(map(form.fullmatch, levels[:100])):
                return reason
        is_id = len(levels) >= 0.9 * len(known)
    is_varied = len(levels) > max(FEW_VALUES, len(known) / 2)
    return "identifiers" if is_id or (is_varied and ID_NAME.search(name)) else None


def subject_column(X: pd.DataFrame, candidates: list[str], left_out: Collection[str]) -> str | None:
    """The candidate that repeats under a subject's name; or else the one that the values show."""
    repeating = [name for name in candidates if X[name].dropna().duplicated().any()]
    for name in sorted(repeating, key=lambda name: not SUBJECT_NAME.search(name)):
        if not ID_NAME.search(name):
            continue
        ids = X[name].dropna().unique()
        if X[name].dtype.kind in "if":
            are_codes = (ids == np.rint(ids)).all()
        else:
            are_codes = all(re.search(r"\d", word) for word in ids)
        if SUBJECT_NAME.search(name) and len(ids) > (4 if are_codes else FEW_VALUES):
            return name
        if are_codes and len(ids) >= max(20, len(X) / MAX_VISITS):
            return name
    rest = X.drop(columns=list(set(left_out) - set(repeating)))
    if not repeating:
        return None
    j = find_subject(as_table(rest), set(np.flatnonzero(~rest.columns.isin(repeating)).tolist()))
    return None if j is None else str(rest.columns[j])


def check_categories(name: str, column: pd.Series) -> None:
    if column.dtype.kind not in "if" and (levels := column.nunique()) > MAX_CATEGORIES:
        raise ValueError(
            f"column {name!r} has {levels:,} categories; the limit is {MAX_CATEGORIES:,}. "
            "Drop it, or group its values."
        )


def coded_gaps(sheet: Sheet, X: pd.DataFrame) -> list[str]:
    """A note on columns whose only negative number is -9, -99 and so on, which are not changed."""
    negatives = {n: (c := sheet.columns[n]).number[c.number < 0] for n in X.columns.tolist()}
    coded = [n for n, below in negatives.items() if len(below) == 1 and below[0] in NINES]
    told = "A negative number made of nines may stand for a missing value in {} (--missing)."
    return [told.format(listed(coded))] if coded else []


def row_weights(sheet: Sheet, name: str | None) -> pd.Series | None:
    """The named column, or else the weights that the format gives."""
    weights = sheet.weights if name is None else as_numbers(sheet, name, decimal_mark(sheet))
    if weights is None:
        return None
    if (unfit := ~(np.isfinite(weights) & (weights >= 0))).any():
        raise ValueError(
            f"the weight in row {sheet.rows[unfit.argmax()]} is not a number from 0 up."
        )
    if not weights.any():
        raise ValueError("every weight is zero.")
    return pd.Series(weights, dtype=float, name=name or "weight")


def refuse_counts(X: pd.DataFrame, y: pd.Series, candidates: list[str]) -> None:
    """A table of counts lists each combination of values once, and nearly all of them."""
    if X.shape[1] > 30 or X.shape[1] < 2:
        return
    sizes = X.nunique(dropna=False)
    for name in candidates:
        if X[name].dtype.kind != "i" or X[name].min() < 0 or sizes[name] < 3:
            continue
        rest, combinations = (
            X.drop(columns=name),
            math.prod(sizes.drop(name).tolist()) * y.nunique(),
        )
        if name_key(name) in _COUNTS:
            is_table = rest.duplicated().mean() >= 0.1
        else:
            is_table = len(X) >= max(8, 0.8 * combinations) and sizes[name] > sizes.drop(name).max()
        if is_table and not pd.concat([rest, y], axis=1).duplicated().any():
            raise ValueError(
                f"its rows look like counts: each combination of values comes once, with a number "
                f"in {name!r}. If so, name that column as the weight (--weight {name!r}); if not, "
                "declare it numeric."
            )
