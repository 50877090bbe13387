"""Turns a user's file into rows and targets that are fit to learn from."""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, replace
from typing import Any, Literal, Unpack

import numpy as np
import pandas as pd

from linkagelab.data import roles, targets
from linkagelab.data.files.layout import Sheet
from linkagelab.data.files.plink import is_bed, open_bed, reveals_sex
from linkagelab.data.files.reading import FilePath, Options, declare, naming, read_sheet, typed
from linkagelab.data.files.schema import Schema
from linkagelab.data.files.values import as_categories
from linkagelab.data.genotypes import Genotypes
from linkagelab.data.samples import PHENOTYPE, fam_phenotype, people_sheet, without_plink_codes
from linkagelab.data.wording import listed
from linkagelab.wording import counted


@dataclass(frozen=True)
class Dataset:
    X: Any  # a DataFrame, or Genotypes for a .bed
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
    target: str | None = None,
    drop: Iterable[str] = (),
    types: Mapping[str, str] | None = None,
    test: FilePath | None = None,
    *,
    samples: FilePath | None = None,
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
    samples : for a .bed, a table of phenotypes and covariates, joined by sample ID. The types
        and options are for this table. Without a `target`, the phenotype is the .fam's.
    subject : the column that tells whose row each is. None looks for one, and False does not.
    weight : the column that tells how many rows each stands for.
    covariates, focus : columns that stay attributes whatever they look like, as those in `types`
        do. The data set lists them as `X` spells them.
    """
    if is_bed(path):
        if test is not None:
            raise ValueError(f"{path}: genotypes take no test file. Use folds, or `predict`.")
        named = [_names(names) for names in (drop, covariates, focus)]
        return _load_genotypes(path, samples, target, types, subject, weight, *named, **options)
    with naming(path):
        if samples is not None:
            raise ValueError("only a .bed takes a samples table.")
        if target is None:
            read_sheet(path, (), **options)  # a file that is no table has a better message
            raise ValueError("name its target column (--target).")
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


def _load_genotypes(
    path: FilePath,
    samples: FilePath | None,
    target: str | None,
    types: Mapping[str, str] | None,
    subject: str | Literal[False] | None,
    weight: str | None,
    drop: list[str],
    covariates: list[str],
    focus: list[str],
    **options: Unpack[Options],
) -> Dataset:
    """Of the samples table, only the covariates and the columns in focus are attributes."""
    genotypes, fam = open_bed(path)
    variants = genotypes.variants.index
    with naming(samples or path):
        expected = targets.expected_names(target) if target else set()
        table = read_sheet(samples, expected, **options) if samples else None
        sheet, people = people_sheet(fam, table, repeats=bool(subject))
        if target is None:
            sheet = replace(sheet, columns=sheet.columns | fam_phenotype(fam, people))
        sheet, declared = declare(sheet, types)
        target = targets.find_target(sheet, target or PHENOTYPE)
        subject, weight = subject and sheet.find(subject), weight and sheet.find(weight)
        drop, covariates, focus = (
            list(dict.fromkeys(_column_or_variant(sheet, variants, name) for name in names))
            for names in (drop, covariates, focus)
        )
        _one_role_each(target, drop, subject, weight, {*covariates, *focus})
        names = [name for name in sheet.columns if name in {*covariates, *focus}]
        coded = [name for name in (target, *names) if declared.get(name) != "nominal"]
        sheet = without_plink_codes(sheet, coded, None if target in declared else target)
        if target == PHENOTYPE and not sheet.columns[target].spelled(
            ~sheet.columns[target].missing
        ):
            raise ValueError(
                "the .fam has no phenotype. Give a table of them (--samples, --target)."
            )
        person = pd.Series(people, sheet.rows)
        kind = declared.get(target, sheet.types.get(target))
        sheet, weights = _weighed(targets.labelled(sheet, target, kind), weight)
        y = targets.targets(sheet, target, declared)
        others = typed(sheet, names, declared).reindex(y.index)
        for name in names:
            roles.check_categories(name, others[name])
        ids = pd.Series(as_categories(sheet, subject, True), name=subject) if subject else None
        schema = Schema.learn(sheet, others, y, declared)
    X = replace(genotypes, people=person[sheet.rows].to_numpy(), others=others)
    with naming(path):
        X = _searchable(X, fam["SEX"].iloc[X.people], drop, covariates, focus, sheet.notes)
    return Dataset(X, y, sheet.notes, ["FID", "IID"], schema, ids, weights, covariates, focus)


def _column_or_variant(sheet: Sheet, variants: pd.Index, name: str) -> str:
    if name not in variants:
        try:
            return sheet.find(name)
        except ValueError as error:
            raise ValueError(f"{error} No variant has that name either.") from None
    if name in sheet.columns:
        raise ValueError(f"{name!r} is both a column and a variant. Rename the column.")
    return name


def _searchable(
    X: Genotypes,
    sexes: pd.Series,
    drop: list[str],
    covariates: list[str],
    focus: list[str],
    notes: list[str],
) -> Genotypes:
    """Without the dropped variants, and those that differ by sex unless a covariate tells it."""
    wanted = ~X.variants.index.isin(drop)
    sexed = reveals_sex(X, sexes) & wanted & ~X.variants.index.isin([*covariates, *focus])
    adjusted = set(sexes) == {"1", "2"} and any(
        np.array_equal(pd.factorize(X.others[name])[0], pd.factorize(sexes)[0])
        for name in X.others.columns.intersection(covariates)
    )
    if sexed.any() and not adjusted:
        notes.append(
            f"Left out {counted(sexed.sum(), 'variant')} on the sex chromosomes, whose calls "
            "differ by sex. To search them, adjust for the .fam's sex (--covariate SEX)."
        )
        wanted &= ~sexed
    if not wanted.any():
        raise ValueError(" ".join(["no variant is left to learn from.", *notes[-1:]]))
    return X if wanted.all() else X.keeping(np.flatnonzero(wanted))


def _names(names: Iterable[str] | None) -> list[str]:
    return [names] if isinstance(names, str) else list(names or ())


def _found(sheet: Sheet, names: Iterable[str] | None) -> list[str]:
    return list(dict.fromkeys(map(sheet.find, _names(names))))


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
