"""Joins a table of phenotypes and covariates to the people of a .fam, by sample ID."""

import re
from collections.abc import Collection
from dataclasses import replace

import numpy as np
import pandas as pd

from linkagelab.data.files.cells import Cells, to_cells
from linkagelab.data.files.layout import Sheet
from linkagelab.data.wording import ID_NAME, listed, name_key, rows_named
from linkagelab.wording import counted

PHENOTYPE = "PHENOTYPE"


def people_sheet(
    fam: pd.DataFrame, table: Sheet | None, repeats: bool = False, sex: bool = True
) -> tuple[Sheet, np.ndarray]:
    """The rows of genotyped people in the .fam's order, and each one's place there.

    The .fam supplies FID, IID and, if `sex`, SEX where the table has no such column. A person may
    have several rows only if `repeats`.
    """
    if table is None:
        people = np.arange(len(fam))
        table = Sheet(fam_phenotype(fam, people), people + 1, True, {}, " ", None, [])
    else:
        table, people = _join(table, fam, repeats)
    fam = fam.assign(SEX=fam["SEX"].where(fam["SEX"].isin(["1", "2"]), ""))
    taken = set(map(name_key, table.columns))
    added = [name for name in ["FID", "IID"] + ["SEX"] * sex if name_key(name) not in taken]
    return replace(table, columns=fam_columns(fam[added], people) | table.columns), people


def fam_phenotype(fam: pd.DataFrame, people: np.ndarray) -> dict[str, Cells]:
    return fam_columns(fam[[PHENOTYPE]], people)


def fam_columns(fam: pd.DataFrame, people: np.ndarray) -> dict[str, Cells]:
    return {name: to_cells([fam[name].tolist()])[0].take(people) for name in fam.columns}


def _join(table: Sheet, fam: pd.DataFrame, repeats: bool) -> tuple[Sheet, np.ndarray]:
    columns = {name.removeprefix("#").strip() or name: c for name, c in table.columns.items()}
    table = replace(table, columns=columns if len(columns) == len(table.columns) else table.columns)
    keys = _id_columns(table, fam)
    ours = (fam["FID"] + "\t" + fam["IID"] if "FID" in keys else fam["IID"]).tolist()
    theirs = ["\t".join(ids) for ids in zip(*map(table.text, keys.values()), strict=True)]
    people = _places(ours, theirs, table.notes)
    if (people < 0).all():
        raise ValueError(
            f"none of its IDs is in the .fam. It has {_ids(theirs)}, and the .fam {_ids(ours)}."
        )
    if extra := [theirs[row] for row in np.flatnonzero(people < 0)]:
        table.notes.append(
            f"Left out {counted(len(extra), 'row')} of the samples table without genotypes: "
            f"{_ids(extra)}."
        )
    if absent := [ours[place] for place in np.setdiff1d(np.arange(len(ours)), people)]:
        table.notes.append(
            f"The samples table lacks {counted(len(absent), 'sample')} of the .fam: {_ids(absent)}."
        )
    rows = np.argsort(people, kind="stable")[len(extra) :]
    rows = rows if repeats else _one_row_each(table, rows, people, keys["IID"])
    return table.take(rows), people[rows]


def without_plink_codes(sheet: Sheet, names: Collection[str], trait: str | None = None) -> Sheet:
    """As in PLINK, -9 is missing, and so is 0 in a `trait` of 1 for controls and 2 for cases."""
    columns = dict(sheet.columns)
    for name in names:
        cells = columns[name]
        codes = cells.number == -9
        others = set(cells.number[(cells.counts > 0) & cells.is_number & ~codes].tolist())
        if name == trait and others in ({0, 1, 2}, {0}):
            codes |= cells.number == 0
        if spelled := cells.spelled(codes):
            sheet.notes.append(f"In {name!r}, read {listed(spelled)} as missing, as PLINK does.")
            columns[name] = cells.without(codes)
    return replace(sheet, columns=columns)


def _ids(ids: list[str]) -> str:
    return listed([key.replace("\t", " ") for key in ids], most=4)


def _id_columns(table: Sheet, fam: pd.DataFrame) -> dict[str, str]:
    """The table's column for the .fam's IID, after that for its FID if that is of use."""
    named = {name_key(name).upper(): name for name in table.columns}
    if not table.headed and len(table.columns) > 2 and _matches(table, "column_2", fam["IID"]):
        named = {"FID": "column_1", "IID": "column_2"}  # PLINK's own layout
        if not _matches(table, "column_1", fam["FID"]):
            named = {}
    family = named.get("FID")
    person = named.get("IID") or _holding_ids(table, fam["IID"], family)
    if family and _matches(table, family, fam["FID"]):
        return {"FID": family, "IID": person}
    if family:
        table.notes.append(f"No {family!r} is one of the .fam's, so people are matched by IID.")
    return {"IID": person}


def _matches(table: Sheet, name: str, ids: pd.Series) -> int:
    cells = table.columns[name]
    return len({*map(_plain, cells.spelled(~cells.blank))} & {*map(_plain, ids.tolist())})


def _holding_ids(table: Sheet, ids: pd.Series, family: str | None) -> str:
    """Of the columns named like an ID, or else of all, the one that holds most of these."""
    names = [name for name in table.columns if name != family]
    enough = min(len(table.rows), ids.nunique()) / 2  # ages, say, can match a few numbered people
    counts = {n: c for n in names if ID_NAME.search(n) and (c := _matches(table, n, ids))}
    counts = counts or {n: c for n in names if (c := _matches(table, n, ids)) > enough}
    if not counts:
        raise ValueError(
            f"no column holds the .fam's sample IDs, such as {_ids(ids.tolist()[:3])}. Name the "
            "one that does IID."
        )
    most = max(counts.values())
    best = [name for name, count in counts.items() if count > 0.9 * most]
    if any(table.text(name) != table.text(best[0]) for name in best[1:]):
        raise ValueError(f"{listed(best)} could each be the sample ID. Name the right one IID.")
    table.notes.append(f"People are matched by {best[0]!r}.")
    return best[0]


def _plain(ids: str) -> str:
    """The same for what a spreadsheet can make of an ID: 007, 7 and 7.0, or another case."""
    return re.sub(r"(?<![^\t])0*(\d+)(\.0)?(?![^\t])", r"\1", ids).casefold()


def _places(ours: list[str], theirs: list[str], notes: list[str]) -> np.ndarray:
    """For each of their IDs, its place among ours, or -1."""
    exact = pd.Index(theirs).isin(ours)
    if not exact.all():
        plain = [list(map(_plain, ids)) for ids in (ours, theirs)]
        if [len(set(ids)) for ids in plain] == [len(set(ours)), len(set(theirs))]:
            ours, theirs = plain
            if more := int(pd.Index(theirs).isin(ours).sum() - exact.sum()):
                notes.append(f"Matched {counted(more, 'ID')} despite leading zeros or letter case.")
    index = pd.Index(ours)
    if len(shared := index[index.duplicated()].intersection(theirs)):
        raise ValueError(
            f"several samples of the .fam have the ID {_ids(shared.tolist())}. Tell them apart by "
            "FID and IID, in both files."
        )
    place = {key: j for j, key in enumerate(ours)}
    return np.array([place.get(key, -1) for key in theirs])


def _one_row_each(table: Sheet, rows: np.ndarray, people: np.ndarray, key: str) -> np.ndarray:
    """`rows` are in the order of their people. Exact copies are dropped."""
    again = np.flatnonzero(np.diff(people[rows]) == 0) + 1
    for name, cells in table.columns.items():
        if (differs := cells.codes[rows[again]] != cells.codes[rows[again - 1]]).any():
            pair = rows[again[differs.argmax()] - np.array([1, 0])]
            raise ValueError(
                f"{rows_named(table.rows[pair].tolist())} are both of "
                f"{table.columns[key].text(pair[0])!r}, but differ in {name!r}. Keep one, or name "
                f"the subject for repeated visits (--subject {key})."
            )
    if len(again):
        table.notes.append(f"Left out {counted(len(again), 'repeated row')} of the samples table.")
    return np.delete(rows, again)
