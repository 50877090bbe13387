"""Stratified folds that never split a subject or a row's copies. They depend on no learner."""

from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from linkagelab.pipeline.protocols.copies import cells_of, combined, copied_cells
from linkagelab.pipeline.protocols.observations import Observations
from linkagelab.wording import counted

MAX_CASES = 10**9  # as many as NumPy draws from without replacement
QUANTILES = 10  # the strata of a continuous target


class FoldRows(NamedTuple):
    """Indices of rows. In a table of counts, also how many of each row's count a side gets."""

    train: np.ndarray
    test: np.ndarray
    train_counts: np.ndarray | None = None
    test_counts: np.ndarray | None = None

    def parts(self, data: Observations) -> tuple[Observations, Observations]:
        return data.take(self.train, self.train_counts), data.take(self.test, self.test_counts)


class Kinship(NamedTuple):
    units: np.ndarray  # a code a row: rows of one code stay in one fold
    copied: np.ndarray  # whether a row has copies
    counts: np.ndarray | None = None  # the weights, if they count the cases of each cell


def make_splits(data: Observations, folds: int, seed: int) -> list[FoldRows]:
    kinship, strata, rng = _kinship(data), _strata(data), np.random.default_rng(seed)
    if kinship.counts is not None and not kinship.copied.any():
        return _split_counts(kinship.counts, strata, folds, rng)
    what = "distinct rows" if kinship.copied.any() else "rows"
    _check_enough(kinship.units.max() + 1, folds, what if data.subjects is None else "subjects")
    fold_of = _deal(kinship.units, strata, folds, rng)
    return [
        FoldRows(np.flatnonzero(fold_of != k), np.flatnonzero(fold_of == k)) for k in range(folds)
    ]


def stratified_splits(labels: Any, folds: int, seed: int) -> list[tuple[np.ndarray, np.ndarray]]:
    """The folds of independent rows with these classes, as scikit-learn's `cv` takes them."""
    data = Observations(pd.DataFrame(), pd.Series(labels), independent=True)
    return [(split.train, split.test) for split in make_splits(data, folds, seed)]


def split_notes(data: Observations) -> list[str]:
    """What the folds keep together, as sentences."""
    kinship, notes = _kinship(data), []
    if data.subjects is not None:
        subjects = counted(len(np.unique(data.subjects)), "subject")
        notes.append(f"The rows are of {subjects}. No fold splits a subject.")
    if kinship.copied.any():
        notes.append(
            f"Repeated more often than chance explains: {counted(kinship.copied.sum(), 'row')}. "
            "A row and its copies stay in one fold."
        )
    elif kinship.counts is not None:
        notes.append("The weights count cases, and each row's cases are spread over the folds.")
    return notes


def _kinship(data: Observations) -> Kinship:
    n_rows = len(data)
    subjects = np.arange(n_rows) if data.subjects is None else pd.factorize(data.subjects)[0]
    if data.independent or not isinstance(data.rows, pd.DataFrame):  # genotypes stay packed
        return Kinship(subjects, np.zeros(n_rows, bool))
    cells, labels = cells_of(data.rows), pd.factorize(data.target)[0]
    counts = _counts(data, combined(cells, labels))
    visits = combined(cells, subjects)  # a subject's identical rows count as one
    worth = 1 / np.bincount(visits)[visits] if counts is None else counts.astype(float)
    target = data.target.to_numpy(float) if data.continuous else labels
    copied = copied_cells(data.rows, cells, target, data.continuous, worth)[cells]
    first_rows = np.unique(cells, return_index=True)[1]
    links = (subjects[copied], subjects[first_rows[cells[copied]]])
    graph = coo_array((np.ones(copied.sum()), links), shape=(subjects.max() + 1,) * 2)
    return Kinship(connected_components(graph, directed=False)[1][subjects], copied, counts)


def _counts(data: Observations, cases: np.ndarray) -> np.ndarray | None:
    """A table of counts has whole weights, and lists each cell and target once."""
    weights = data.weights
    if weights is None or data.subjects is not None or cases.max() + 1 < len(data):
        return None
    whole = (weights % 1 == 0).all() and weights.max() > 1 and weights.sum() < MAX_CASES
    return weights.astype(np.int64) if whole else None


def _strata(data: Observations) -> np.ndarray:
    if data.continuous:
        return (data.target.rank(method="min").to_numpy(np.int64) - 1) * QUANTILES // len(data)
    return pd.factorize(np.asarray(data.target))[0]


def _check_enough(available: int, folds: int, what: str) -> None:
    if available < folds:
        raise ValueError(f"{folds} folds need at least as many {what}, but there are {available}")


def _deal(
    units: np.ndarray, strata: np.ndarray, folds: int, rng: np.random.Generator
) -> np.ndarray:
    """Each row's fold. A stratum's units go to the folds in turn, the largest first.

    So a rare class needs no exception. A unit belongs to the rarest stratum of its rows.
    """
    sizes = np.bincount(units)
    by_rarity = np.argsort(np.bincount(strata)[strata], kind="stable")
    stratum = strata[by_rarity[np.unique(units[by_rarity], return_index=True)[1]]]
    shuffled = rng.permutation(len(sizes))
    order = shuffled[np.lexsort((-sizes[shuffled], stratum[shuffled]))]
    fold_of = np.empty(len(sizes), np.int64)
    fold_of[order] = np.arange(len(sizes)) % folds
    return fold_of[units]


def _split_counts(
    counts: np.ndarray, strata: np.ndarray, folds: int, rng: np.random.Generator
) -> list[FoldRows]:
    """Folds of the table with a row a case, without making that table."""
    _check_enough(counts.sum(), folds, "cases")
    held = np.zeros((folds, len(counts)), np.int64)
    dealt = 0
    for stratum in np.unique(strata):
        members = np.flatnonzero(strata == stratum)
        left = counts[members]
        total = left.sum()
        for turn in range(folds):
            share = total // folds + (turn < total % folds)
            drawn = rng.multivariate_hypergeometric(left, share)
            held[(dealt + turn) % folds, members] = drawn
            left = left - drawn
        dealt += total
    splits = []
    for tested in held:
        train, test = np.flatnonzero(counts - tested), np.flatnonzero(tested)
        splits.append(FoldRows(train, test, 1.0 * (counts - tested)[train], 1.0 * tested[test]))
    return splits
