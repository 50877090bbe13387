"""Turns a user's file into rows and targets that are fit to learn from."""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, replace
from typing import Literal, Unpack

import numpy as np
import pandas as pd

from linkagelab.data import roles, targets
from linkagelab.data.files.layout import Sheet
from linkagelab.data.files.reading import FilePath, Options, declare, naming, read_sheet, typed
from linkagelab.data.files.schema import Schema
from linkagelab.data.files.values import as_categories
from linkagelab.data.wording import listed
from linkagelab.wording import counted


@dataclass(frozen=True)
class Dataset:
    X: pd.DataFrame
    y: pd.Series
    notes: list[str]  # what was left out or respelled, as sentences
    identifiers: list[str]  # the subject's column among them
    schema: Schema
    subjects: pd.Series | None
    weights: pd.Series | None
    covariates: list[str]
    focus: list[str]
    X_test: pd.DataFrame | None = None
    y_test: pd.Series | None = None
    weights_test: pd.Series | None = None

    @property
    def continuous(self) -> bool:
        """Whether `y` is a quantity, as floats, and not classes."""
        return self.y.dtype.kind == "f"


def load_dataset(
    path: FilePath,
    target: str,
    drop: Iterable[str] = (),
    types: Mapping[str, str] | None = None,
    test: FilePath | None = None,
    *,
    subject: str | Literal[False] | None = None,
    weight: str | None = None,
    covariates: Iterable[str] = (),
    focus: Iterable[str] = (),
    **options: Unpack[Options],
) -> Dataset:
    """Read a file as `read_table` does, with the same `types` and options, and assign its columns.

    target : a column's name, or "first" or "last". Declared numeric in `types`, it is
        continuous; declared nominal, it is classes.
    drop : columns to leave out.
    test : a file of held-out rows, which is read as the training file was.
    subject : the column that tells whose row each is. None looks for one, and False does not.
    weight : the column that tells how many rows each stands for.
    covariates, focus : columns that stay attributes whatever they look like, as those in `types`
        do. The data set lists them as `X` spells them.
    """
    with naming(path):
        sheet, declared = declare(
            read_sheet(path, targets.expected_names(target), **options), types
        )
        target = targets.find_target(sheet, target)
        subject, weight = subject and sheet.find(subject), weight and sheet.find(weight)
        drop, covariates, focus = (_found(sheet, names) for names in (drop, covariates, focus))
        special = _one_role_each(target, drop, subject, weight, {*covariates, *focus})
        kept, kind = {*declared, *covariates, *focus}, declared.get(target, sheet.types.get(target))
        sheet, weights = _weighed(targets.labelled(sheet, target, kind), weight)
        y = targets.targets(sheet, target, declared)
        X = typed(sheet, [name for name in sheet.columns if name not in special], declared)
        X, identifiers, subject = _attributes(sheet, X, kept, subject)
        if weights is None and y.dtype.kind != "f":
            roles.refuse_counts(X, y, [str(name) for name in X if name not in kept])
        ids = pd.Series(as_categories(sheet, subject, True), name=subject) if subject else None
        schema = Schema.learn(sheet, X, y, declared)
    data = Dataset(X, y, sheet.notes, identifiers, schema, ids, weights, covariates, focus)
    if test is None:
        return data
    with naming(test):
        return _with_test(data, schema.open(test, schema.levels, **options), kind, weight)


def _found(sheet: Sheet, names: Iterable[str] | None) -> list[str]:
    return list(dict.fromkeys(map(sheet.find, [names] if isinstance(names, str) else names or ())))


def _one_role_each(
    target: str, drop: list[str], subject: object, weight: str | None, attributes: set[str]
) -> set[object]:
    """The columns that are no attributes."""
    role_of: dict[object, str] = dict.fromkeys(drop, "among the columns to drop")
    given = [(target, "the target"), (subject, "the subject"), (weight, "the weight")]
    for name, role in [*given, *((name, "a covariate or in focus") for name in attributes)]:
        if name and role_of.setdefault(name, role) != role:
            raise ValueError(f"{name!r} is {role_of[name]}, so it cannot be {role}.")
    return role_of.keys() - attributes


def _weighed(sheet: Sheet, name: str | None) -> tuple[Sheet, pd.Series | None]:
    weights = roles.row_weights(sheet, name)
    if weights is not None and name is None:
        sheet.notes.append("The rows have the weights that the file gives them.")
    if weights is None or weights.all():
        return sheet, weights
    sheet.notes.append(f"Left out {counted((weights == 0).sum(), 'row')} of weight zero.")
    return sheet.take(weights.to_numpy() > 0), weights[weights > 0].reset_index(drop=True)


def _attributes(
    sheet: Sheet, X: pd.DataFrame, kept: Collection[str], subject: str | Literal[False] | None
) -> tuple[pd.DataFrame, list[str], str | None]:
    """The columns worth learning from, those that identify rows or subjects, and the subject."""
    varied = roles.varied_columns(sheet, X)
    unnamed = {"column_1": "id"} if sheet.headed else {}  # the index that pandas or R wrote
    why = {n: roles.why_left_out(unnamed.get(n, n), X[n]) for n in varied if n not in kept}
    if subject is None:
        candidates = [name for name, reason in why.items() if reason in (None, "identifiers")]
        if subject := roles.subject_column(X, candidates, list(filter(why.get, why))):
            why[subject] = "the subject"
            sheet.notes.append(
                f"{subject!r} is taken as the subject: {X[subject].nunique():,} values in "
                f"{len(X):,} rows. To learn from it instead, declare its type."
            )
    left_out: dict[str, list[str]] = {}
    for name in filter(why.get, why):
        left_out.setdefault(str(why[name]), []).append(name)
    X = X.drop(columns=list(filter(why.get, why)))
    left_out.pop("the subject", None)
    told = [f"Left out as {reason}: {listed(names)}." for reason, names in left_out.items()]
    if X.columns.empty:
        raise ValueError(" ".join(["no column is left to learn from.", *told]))
    varied = [name for name in varied if not why.get(name)]
    for name in varied:
        roles.check_categories(name, X[name])
    sheet.notes.extend([*told, *roles.coded_gaps(sheet, X)])
    if missing := int(np.count_nonzero(X.select_dtypes(exclude="integer").isna())):
        sheet.notes.append(f"Missing values (empty, ? or NA): {counted(missing, 'cell')}.")
    return X, ([subject] if subject else []) + left_out.get("identifiers", []), subject or None


def _with_test(data: Dataset, sheet: Sheet, kind: str | None, weight: str | None) -> Dataset:
    schema = data.schema
    sheet = targets.labelled(sheet, schema.target, kind)
    sheet, weights = _weighed(sheet, weight and sheet.find(weight))
    X = schema.convert(sheet, schema.levels)
    y = X.pop(schema.target)
    if data.continuous:
        y = y.astype(float)
    else:
        targets.check_test_labels(data.y, y)
    notes = [*data.notes, *(f"Test file: {note}" for note in sheet.notes)]
    return replace(data, notes=notes, X_test=X, y_test=y, weights_test=weights)
