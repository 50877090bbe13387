"""Turns tables into arrays of codes, once for all learners."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self, TypeAlias

import numpy as np
import pandas as pd
from sklearn.utils import check_array

from linkagelab.data.columns import Column, Name
from linkagelab.kernels.jit import routine

Table: TypeAlias = pd.DataFrame | np.ndarray


def as_table(X: Any) -> Table:
    """Anything that scikit-learn accepts, as a DataFrame or a 2-D array with its types kept."""
    if isinstance(X, pd.DataFrame) and X.size:
        return X
    if isinstance(X, list | tuple):
        X = np.array(X, dtype=object)
    return check_array(X, dtype=None, ensure_all_finite=False, input_name="X")


@dataclass(frozen=True)
class Encoder:
    columns: tuple[Column, ...]

    @classmethod
    def learn(cls, table: Table, max_bins: int) -> Self:
        """Numeric columns get at most `max_bins` bins of about equal frequency."""
        names = table.columns.tolist() if isinstance(table, pd.DataFrame) else range(table.shape[1])
        small = _as_bytes(table)
        if small is None:
            pairs = zip(names, _series(table), strict=True)
            return cls(tuple(Column.learn(name, cells, max_bins) for name, cells in pairs))
        counts = np.zeros((small.shape[1], int(small.max()) + 1), np.int64)
        _count_bytes(small, counts)
        return cls(
            tuple(
                Column.from_counts(name, row.nonzero()[0], row[row > 0], max_bins, False)
                for name, row in zip(names, counts, strict=True)
            )
        )

    def widened(self, table: Table, codes: np.ndarray, max_bins: int) -> Self:
        """The encoder that also knows the new values of a stream's next table, given its codes."""
        learning = np.array([column.numeric and not column.is_binned for column in self.columns])
        if codes.max() >= self.sizes.min():
            learning |= codes.max(axis=0) == self.sizes
        columns = list(self.columns)
        for j in np.flatnonzero(learning).tolist():
            columns[j] = columns[j].widened(_cells(table, j), max_bins)
        return self if tuple(columns) == self.columns else type(self)(tuple(columns))

    @cached_property
    def names(self) -> list[Name]:
        return [column.name for column in self.columns]

    @cached_property
    def sizes(self) -> np.ndarray:
        """Each column's number of values, which is also its code for a missing one."""
        return np.array([column.size for column in self.columns], np.int64)

    def codes(self, table: Table) -> np.ndarray:
        """A C-ordered uint16 array, rows by columns."""
        codes = np.empty(table.shape, np.uint16)
        small = _as_bytes(table)
        if small is None:
            for j, (column, cells) in enumerate(zip(self.columns, _series(table), strict=True)):
                codes[:, j] = column.encode(cells)
        else:
            _look_up_bytes(small, *self._byte_codes, codes)
        return codes

    def values(self, table: Table) -> np.ndarray:
        """Floats, rows by columns: numbers unbinned, nominal codes, and NaN where missing."""
        codes = self.codes(table)
        values = np.where(codes == self.sizes, np.nan, codes)
        for j, column in enumerate(self.columns):
            if column.numeric:
                values[:, j] = column.numbers(_cells(table, j))
        return values

    @cached_property
    def _byte_codes(self) -> tuple[np.ndarray, np.ndarray]:
        """For each distinct kind of column, the code of every byte; and each column's kind."""
        kinds: dict[tuple[Any, ...], int] = {}
        tables: list[np.ndarray] = []
        kind_of = []
        for column in self.columns:
            kind = kinds.setdefault((column.numeric, column.levels, column.cuts), len(kinds))
            if kind == len(tables):
                tables.append(column.encode(np.arange(256)))
            kind_of.append(kind)
        return np.array(tables, np.uint16), np.array(kind_of, np.uint32)


def _cells(table: Table, j: int) -> pd.Series:
    return table.iloc[:, j] if isinstance(table, pd.DataFrame) else pd.Series(table[:, j])


def _series(table: Table) -> list[pd.Series]:
    return [cells for _, cells in pd.DataFrame(table, copy=False).items()]


def _as_bytes(table: Table) -> np.ndarray | None:
    """The table as bytes if it holds only whole numbers up to 255, as bits and genotypes do."""
    dtypes = set(table.dtypes) if isinstance(table, pd.DataFrame) else {table.dtype}
    if not all(isinstance(dtype, np.dtype) and dtype.kind in "iuf" for dtype in dtypes):
        return None
    array = np.asarray(table)
    with np.errstate(invalid="ignore"):
        small = array.astype(np.uint8, copy=False)
    if small is not array and not np.array_equal(small, array):
        return None
    return np.require(small, requirements=["C", "W"])


@routine
def _count_bytes(small: np.ndarray, counts: np.ndarray) -> None:
    for i in range(small.shape[0]):
        for j in range(small.shape[1]):
            counts[j, small[i, j]] += 1


@routine
def _look_up_bytes(
    small: np.ndarray, tables: np.ndarray, kind_of: np.ndarray, codes: np.ndarray
) -> None:
    for i in range(small.shape[0]):
        for j in range(small.shape[1]):
            codes[i, j] = tables[kind_of[j], small[i, j]]
