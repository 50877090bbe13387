"""Tells copies of a row from rows that are identical by chance.

A copy in the training rows gives a test row away. But in a table of few discrete columns every
row has its like, as will every future row, and holding out whole cells would wreck the scores.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import pandas as pd

FALSE_DISCOVERY_RATE = 0.2  # generous: a few chance duplicates in one fold do no harm
MIN_TESTS = 100  # so that a table of a few cells needs strong evidence
MANY_NUMBERS = 20  # distinct values, above which a column is a measurement
LARGE_CELL = 10  # rows
MAX_SHARE = 0.05  # of the table, that the copies of one row can be


def cells_of(rows: pd.DataFrame) -> np.ndarray:
    """A code for each row, the same for identical rows, in the order of first appearance."""
    cells = np.zeros(len(rows), np.int64)
    for _, column in rows.items():
        cells = combined(cells, _codes(column))
        if cells[-1] == len(rows) - 1:
            break
    return cells


def combined(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """A code for each pair of codes."""
    return pd.factorize(first * (second.max() + 1) + second)[0]


def copied_cells(
    rows: pd.DataFrame, cells: np.ndarray, target: np.ndarray, continuous: bool, counts: np.ndarray
) -> np.ndarray:
    """For each cell, whether its rows are copies. A row stands for `counts` rows.

    A cell's size is tested against a geometric law with the mean that independent columns give.
    That law's long tail leaves room for columns that depend on one another.
    """
    sizes = np.bincount(cells, counts).round()
    if sizes.max() < 2:
        return sizes > 1
    from scipy.stats import false_discovery_control  # slow to import, and seldom needed

    first_rows = np.unique(cells, return_index=True)[1]
    expected = _expected_sizes(rows.iloc[first_rows], sizes)
    p_values = (expected / (1 + expected)) ** (sizes - 1)
    padded = np.pad(p_values, (0, max(MIN_TESTS - len(sizes), 0)), constant_values=1)
    copied = false_discovery_control(padded)[: len(sizes)] <= FALSE_DISCOVERY_RATE
    if copied.mean() > 0.5:  # then the likelier cause of any repeat is copying
        copied = sizes > 1
    large = copied & (sizes > LARGE_CELL)
    if large.any():
        within = _spread(cells, target, continuous, counts)
        overall = _spread(np.zeros_like(cells), target, continuous, counts)[0]
        if np.average(within[large], weights=sizes[large]) > overall / 2:  # copies would agree
            return copied & ~large
    return copied & ~(large & (sizes > MAX_SHARE * sizes.sum()))


def _codes(column: pd.Series) -> np.ndarray:
    return pd.factorize(column, use_na_sentinel=False)[0]


class Variable(NamedTuple):
    codes: np.ndarray
    measured: bool


def _variables(rows: pd.DataFrame) -> Iterator[Variable]:
    """The columns. Neighbouring indicators that exclude each other are one-hot codes of one."""
    hot = np.zeros(len(rows), np.int64)
    for _, column in rows.items():
        codes, numeric = _codes(column), column.dtype.kind in "fiub"
        if numeric and codes.max() == 1 and column.isin((0, 1)).all():
            on = column.to_numpy(bool)
            if hot[on].any():
                yield Variable(hot, False)
                hot = np.zeros_like(hot)
            hot[on] = hot.max() + 1
        else:
            yield Variable(codes, numeric and codes.max() >= MANY_NUMBERS)
    yield Variable(hot, False)


def _expected_sizes(distinct: pd.DataFrame, sizes: np.ndarray) -> np.ndarray:
    """A discrete column that the earlier ones determine does not count."""
    variables = sorted(_variables(distinct), key=lambda v: (v.measured, -v.codes.max()))
    total = sizes.sum()
    expected, known = np.full(len(sizes), total), np.zeros(len(sizes), np.int64)
    for codes, measured in variables:
        finer = combined(known, codes)
        if measured or finer.max() > known.max():
            expected *= np.bincount(codes, sizes)[codes] / total
        known = finer
    return expected


def _spread(
    cells: np.ndarray, target: np.ndarray, continuous: bool, counts: np.ndarray
) -> np.ndarray:
    """Each cell's variance of the target, or its Gini impurity."""
    sizes = np.bincount(cells, counts)
    if continuous:
        means = np.bincount(cells, counts * target) / sizes
        return np.bincount(cells, counts * (target - means[cells]) ** 2) / sizes
    pairs = combined(cells, target)
    shares = np.bincount(pairs, counts)[pairs] / sizes[cells]
    return 1 - np.bincount(cells, counts * shares) / sizes
