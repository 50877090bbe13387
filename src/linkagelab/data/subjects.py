"""Finds the column that tells whose rows these are, from its values alone."""

from collections.abc import Collection

import numpy as np

from linkagelab.data.rows import number_subjects
from linkagelab.data.table import Categories, Entries, Table

MIN_SUBJECTS = 20
MAX_VISITS = 10  # rows a value, on average; with more, most other columns must be traits
FEW_VISITS = 5
_SURE_CHANGES = 20  # that an unrelated column would show, so that none is no accident


def find_subject(table: Table, exclude: Collection[int] = ()) -> int | None:
    """The index of the column that identifies subjects with several rows, if one does.

    A candidate is text, or whole numbers that nearly fill their range, with at least 20 values
    that repeat. Its *traits* are the other columns that vary, but never within one of its
    values, as sex does within a patient. It is the subject if at least two of the other columns,
    and half of them, are traits. With up to ten rows a value, two of these signs are enough, of
    which numbers need a trait: each trait; a digit in every word; equally many rows for all
    values; at most five rows a value.
    """
    columns = [j for j in range(table.shape[1]) if j not in exclude]
    if 2 * len(columns) > table.shape[1] and table.as_bytes is not None:
        largest = table.as_bytes.max(axis=0)
        columns = [j for j in columns if largest[j] >= MIN_SUBJECTS - 1]
    columns = [j for j in columns if _could_be_ids(table.entries(j))]
    if not columns:
        return None
    values = table.as_bytes
    if values is None:
        values = np.array([_as_floats(table.entries(j)) for j in range(table.shape[1])]).T
    found = [(rank, j) for j in columns if (rank := _rank(table.entries(j), values, j))]
    return max(found)[1] if found else None


def subject_codes(table: Table, j: int) -> np.ndarray:
    """Column j as `check_subjects` numbers it."""
    entries = table.entries(j)
    if isinstance(entries, Categories):
        entries = np.array(entries.values, object)[entries.positions]
    return number_subjects(entries)


def _rank(entries: Entries, values: np.ndarray, j: int) -> tuple[int, int, bool] | None:
    """None unless column j passes for the subject. The one with most traits ranks highest."""
    ids = _as_floats(entries)
    rows = np.flatnonzero(~np.isnan(ids))
    rows = rows[np.argsort(ids[rows])]
    same = np.diff(ids[rows]) == 0
    visits = np.diff(np.flatnonzero(np.r_[True, ~same, True]))
    if len(visits) < MIN_SUBJECTS or not same.any():
        return None
    is_text = isinstance(entries, Categories)
    pairs = rows[:-1][same], rows[1:][same]
    first, second = (values[rows[:: -(-len(rows) // _SURE_CHANGES)]] for rows in pairs)
    steady = ~((first < second) | (first > second)).any(axis=0)  # a few pairs rule out most columns
    traits = sum(
        _is_trait(values[:, k].astype(float), pairs, None if is_text else ids)
        for k in np.flatnonzero(steady)
        if k != j
    )
    signs = traits + (visits.min() == visits.max()) + (visits.mean() <= FEW_VISITS)
    if isinstance(entries, Categories):
        signs += all(any(map(str.isdigit, str(v))) for v in entries.values if v is not None)
    has_signs = visits.mean() <= MAX_VISITS and signs >= 2 and (is_text or traits > 0)
    if has_signs or 2 * traits >= max(4, values.shape[1] - 1):
        return traits, -len(visits), is_text
    return None


def _could_be_ids(entries: Entries) -> bool:
    if isinstance(entries, Categories):
        return len(entries.values) >= MIN_SUBJECTS
    numbers = entries[np.isfinite(entries)]
    if len(numbers) <= MIN_SUBJECTS or (numbers != np.rint(numbers)).any():
        return False
    span = np.ptp(numbers) + 1
    if not MIN_SUBJECTS <= span <= 1.25 * len(numbers):
        return False
    distinct = np.count_nonzero(np.bincount((numbers - numbers.min()).astype(int)))
    return bool(span <= 1.25 * distinct)


def _as_floats(entries: Entries) -> np.ndarray:
    if not isinstance(entries, Categories):
        return entries
    codes = [np.nan if value is None else code for code, value in enumerate(entries.values)]
    return np.array(codes, float)[entries.positions]


def _is_trait(
    values: np.ndarray, pairs: tuple[np.ndarray, np.ndarray], numbers: np.ndarray | None
) -> bool:
    """Bands or transforms of a measured number follow its order; an id's order means nothing."""
    first, second = values[pairs[0]], values[pairs[1]]
    compared = ~(np.isnan(first) | np.isnan(second))
    if (first != second)[compared].any():
        return False
    known = ~np.isnan(values)
    shares = np.unique(values[known], return_counts=True)[1] / max(1, known.sum())
    if compared.sum() * (1 - shares @ shares) < _SURE_CHANGES:
        return False
    if numbers is None:
        return True
    known &= ~np.isnan(numbers)
    along = values[known][np.unique(numbers[known], return_index=True)[1]]
    steps = np.sign(np.diff(along))
    turns = np.count_nonzero(np.diff(steps[steps != 0]))
    return bool(turns >= len(along) / 10 and np.count_nonzero(steps) >= len(shares))
