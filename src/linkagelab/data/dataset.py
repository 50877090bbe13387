"""Turns a user's file into rows and labels that are fit to learn from."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd

from linkagelab.data.columns import MAX_CATEGORIES
from linkagelab.data.files.layout import Sheet
from linkagelab.data.files.reading import FilePath, declare, naming, read_sheet, typed
from linkagelab.data.files.schema import Schema
from linkagelab.data.files.values import FEW_VALUES, as_categories, holds_numbers, na_among_words
from linkagelab.data.wording import listed, rows_named
from linkagelab.wording import counted

MAX_CLASSES = 1_000
_PLACES = {"first": 0, "last": -1}
_SUBJECT = "patient|subject|sample|participant|respondent|customer|user|record|case|row|person"
_ID_NAME = re.compile(
    rf"(?i:(^|[\W_])(id|uuid)\.?$|^id[\W_]|^(({_SUBJECT})[\W_]?(id|no|nr|number)?|mrn|[if]id)\.?$)"
    r"|[a-z]I[dD]$|^Unnamed: 0$"
)
_ID_OR_MEASURE = re.compile(r"(?i)(^|[\W_])(index|no|nr|number|key)\.?$")  # as in copy_number
_FORMS = {  # text that is of no use as categories, once it has many distinct values
    "dates": re.compile(
        r"(\d{1,4}([-/.])\d\d?\2\d{1,4}|\d\d?\.?[ -][A-Za-z]{3,9}\.?[ -]\d{2,4}"
        r"|[A-Za-z]{3,9}\.? \d\d?,? \d{4})(,?[ T]\d\d?:.*)?"
    ),
    "numbers with units": re.compile(r"-?\d+([.,]\d+ ?| )[^\d\s]{1,8}|-?\d+(kg|mg|g|cm|mm|ml)"),
}


@dataclass(frozen=True)
class Dataset:
    X: pd.DataFrame
    y: pd.Series
    X_test: pd.DataFrame | None
    y_test: pd.Series | None
    notes: list[str]  # what was left out or respelled, as sentences
    identifiers: list[str]
    schema: Schema


def load_dataset(
    path: FilePath,
    target: str,
    drop: Iterable[str] = (),
    types: Mapping[str, str] | None = None,
    test: FilePath | None = None,
) -> Dataset:
    """`target` is a column's name, or "first" or "last". A column in `types` is always kept."""
    with naming(path):
        sheet, declared = declare(read_sheet(path, {str(target)} - _PLACES.keys()), types)
        target = _find_target(sheet, target)
        dropped = {sheet.find(name) for name in ([drop] if isinstance(drop, str) else drop)}
        if target in dropped:
            raise ValueError(f"the target {target!r} is among the columns to drop.")
        sheet = _labelled(sheet, target)
        y = _labels(sheet, target, declared)
        X = typed(sheet, [n for n in sheet.columns if n != target and n not in dropped], declared)
        X, identifiers = _attributes(X, declared, sheet)
        schema = Schema.learn(sheet, X, y, declared)
    X_test = y_test = None
    if test is not None:
        with naming(test):
            held_out = _labelled(schema.open(test, schema.levels), target)
            X_test = schema.convert(held_out, schema.levels)
            y_test = X_test.pop(target)
            if not y_test.isin(y).any():
                raise ValueError(f"none of its labels occurs in training: {listed(set(y_test))}.")
        sheet.notes.extend(f"Test file: {note}" for note in held_out.notes)
    return Dataset(X, y, X_test, y_test, sheet.notes, identifiers, schema)


def _find_target(sheet: Sheet, target: str) -> str:
    try:
        name = sheet.find(target)
    except ValueError:
        if target not in _PLACES:
            raise
        name = list(sheet.columns)[_PLACES[target]]
    if f"{name} (2)" in sheet.columns:
        raise ValueError(f"several columns are named {name!r}. Rename all but the target.")
    return name


def _labelled(sheet: Sheet, target: str) -> Sheet:
    cells = sheet.columns[target]
    is_numeric = (cells.is_number | cells.no_number)[cells.codes].all()
    is_numeric &= cells.is_number[cells.codes].any()
    unlabelled = (cells.no_number if is_numeric else cells.missing)[cells.codes]
    if unlabelled.all():
        raise ValueError(f"the target {target!r} has no values.")
    if not unlabelled.any():
        return sheet
    sheet.notes.append(
        f"Left out {counted(unlabelled.sum(), 'row')} without a label: "
        f"{rows_named(sheet.rows[unlabelled].tolist())}."
    )
    if na_among_words(sheet, target):
        sheet.notes.append(f"If NA is a class, declare {target!r} nominal.")
    return sheet.take(~unlabelled)


def _labels(sheet: Sheet, target: str, types: Mapping[str, str]) -> pd.Series:
    """Whole numbers stay numbers; any other label is text."""
    declared = types.get(target) == "nominal" or target in sheet.nominal
    if declared or not holds_numbers(sheet, target):
        y = pd.Series(as_categories(sheet, target, declared), name=target)
        classes = y.nunique()
    else:
        y = typed(sheet, [target], {target: "numeric"})[target]
        classes, whole = y.nunique(), y.dtype.kind == "i"
        if classes > (min(100, max(20, len(y) / 10)) if whole else min(FEW_VALUES, len(y) / 2)):
            raise ValueError(
                f"the target {target!r} looks continuous, with {classes:,} distinct numbers in "
                f"{len(y):,} rows. Bin it into classes, or declare it nominal if these are classes."
            )
        y = y if whole else y.astype(str)
    if classes == 1:
        raise ValueError(f"the target {target!r} has one class, {y.tolist()[0]!r}; it needs two.")
    if classes > MAX_CLASSES:
        raise ValueError(
            f"the target {target!r} has {classes:,} classes; the limit is {MAX_CLASSES:,}."
        )
    if not declared and classes > max(FEW_VALUES, len(y) / 2):
        raise ValueError(
            f"the target {target!r} has {classes:,} classes in {len(y):,} rows, so it looks like "
            "an identifier. Choose another column, or declare it nominal."
        )
    return y


def _attributes(
    X: pd.DataFrame, declared: Mapping[str, str], sheet: Sheet
) -> tuple[pd.DataFrame, list[str]]:
    """The columns worth learning from, and those that identify rows."""
    left_out: dict[str, list[str]] = {why: [] for why in ("identifiers", *_FORMS, "empty")}
    missing = 0
    for name, dtype in zip(map(str, X), X.dtypes, strict=True):
        if dtype.kind == "i" and np.count_nonzero(sheet.columns[name].counts) <= len(X) / 2:
            continue  # whole numbers that repeat, and none missing: the usual wide table
        known = X[name].dropna()
        unnamed = sheet.headed and name == "column_1"  # the index that pandas or R wrote
        if name not in declared and (reason := _why_left_out("id" if unnamed else name, known)):
            left_out[reason].append(name)
            continue
        missing += len(X) - len(known)
        if dtype.kind not in "if" and (levels := known.nunique()) > MAX_CATEGORIES:
            raise ValueError(
                f"column {name!r} has {levels:,} categories; the limit is {MAX_CATEGORIES:,}. "
                "Drop it, or group its values."
            )
    told = [f"Left out as {why}: {listed(names)}." for why, names in left_out.items() if names]
    X = X.drop(columns=[name for names in left_out.values() for name in names])
    if X.columns.empty:
        raise ValueError(" ".join(["no column is left to learn from.", *told]))
    sheet.notes.extend(told)
    if missing:
        sheet.notes.append(f"Missing values (empty, ? or NA): {counted(missing, 'cell')}.")
    return X, left_out["identifiers"]


def _why_left_out(name: str, known: pd.Series) -> str | None:
    if known.empty:
        return "empty"
    if len(known) < 5:
        return None
    if known.dtype.kind in "if":
        numbers = known.to_numpy()
        span = float(numbers.max()) - float(numbers.min()) + 1
        if span < len(known) / 2 or (numbers != np.rint(numbers)).any():
            return None
        distinct = len(np.unique(numbers))
        is_counter = distinct == len(known) and span <= 1.25 * distinct
    else:
        levels = known.unique()
        distinct = len(levels)
        for reason, form in _FORMS.items():
            if distinct > FEW_VALUES and all(map(form.fullmatch, levels[:100])):
                return reason
        is_counter = distinct >= 0.9 * len(known)
    is_named = _ID_NAME.search(name) or (distinct == len(known) and _ID_OR_MEASURE.search(name))
    is_varied = distinct > max(FEW_VALUES, len(known) / 2)
    return "identifiers" if is_counter or (is_named and is_varied) else None
