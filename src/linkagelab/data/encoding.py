"""Turns tables into arrays of codes, once for all learners."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np

from linkagelab.data.columns import Column
from linkagelab.data.table import Name, Table, as_table
from linkagelab.kernels.jit import routine


@dataclass(frozen=True)
class Encoder:
    columns: tuple[Column, ...]

    @classmethod
    def learn(cls, X: Any, max_bins: int) -> Self:
        """Numeric columns get at most `max_bins` bins of about equal frequency."""
        table = as_table(X)
        names, small = table.names, table.as_bytes
        if small is None:
            return cls(
                tuple(Column.learn(n, table.entries(j), max_bins) for j, n in enumerate(names))
            )
        if (largest := int(small.max())) <= 1:
            return cls(tuple(Column(name, False, (0, 1)) for name in names))
        counts = np.zeros((small.shape[1], largest + 1), np.int64)
        _count_bytes(small, counts)
        return cls(
            tuple(
                Column.from_counts(name, row.nonzero()[0], row[row > 0], max_bins, False)
                for name, row in zip(names, counts, strict=True)
            )
        )

    def widened(self, table: Table, codes: np.ndarray, max_bins: int) -> Self:
        """The encoder that also knows the new values of a stream's next table, given its codes."""
        if table.as_bytes is not None and table.as_bytes.max() < self._own_codes:
            return self
        learning = np.array([column.numeric and not column.is_binned for column in self.columns])
        if codes.max() >= self.sizes.min():
            learning |= codes.max(axis=0) == self.sizes
        columns = list(self.columns)
        for j in np.flatnonzero(learning).tolist():
            columns[j] = columns[j].widened(table.entries(j), max_bins)
        return self if tuple(columns) == self.columns else type(self)(tuple(columns))

    @cached_property
    def names(self) -> list[Name]:
        return [column.name for column in self.columns]

    @cached_property
    def sizes(self) -> np.ndarray:
        """Each column's number of values, which is also its code for a missing one."""
        return np.array([column.size for column in self.columns], np.int64)

    def codes(self, X: Any) -> np.ndarray:
        """A C-ordered uint16 array, rows by columns."""
        table = as_table(X)
        codes, small = np.empty(table.shape, np.uint16), table.as_bytes
        if small is None:
            self._encode_columns(table, codes.T)
        elif small.max() < self._own_codes:
            codes[:] = small
        else:
            _look_up_bytes(small, *self._byte_codes, codes)
        return codes

    def codes_by_column(self, X: Any, dtype: type) -> np.ndarray:
        """A C-ordered array, columns by rows."""
        table = as_table(X)
        if table.as_bytes is not None:
            return self.codes(table).T.astype(dtype, order="C")
        return self._encode_columns(table, np.empty(table.shape[::-1], dtype))

    def _encode_columns(self, table: Table, codes: np.ndarray) -> np.ndarray:
        for j, column in enumerate(self.columns):
            codes[j] = column.encode(table.entries(j))
        return codes

    def values(self, X: Any) -> np.ndarray:
        """Floats, rows by columns: numbers unbinned, nominal codes, and NaN where missing."""
        table = as_table(X)
        if table.as_bytes is not None:
            codes, numeric = self.codes(table), [column.numeric for column in self.columns]
            return np.where(numeric, table.as_bytes, np.where(codes == self.sizes, np.nan, codes))
        values = np.empty(table.shape)
        for j, column in enumerate(self.columns):
            if column.numeric:
                values[:, j] = column.numbers(table.entries(j))
            else:
                codes = column.encode(table.entries(j))
                values[:, j] = np.where(codes == column.size, np.nan, codes)
        return values

    @cached_property
    def _own_codes(self) -> int:
        """In every column, the numbers below this one are their own codes, as bits are."""
        levels = {column.levels for column in self.columns}
        return min(map(len, levels)) if all(v == tuple(range(len(v))) for v in levels) else 0

    @cached_property
    def _byte_codes(self) -> tuple[np.ndarray, np.ndarray]:
        """For each distinct kind of column, the code of every byte; and each column's kind."""
        kinds: dict[tuple[Any, ...], int] = {}
        tables: list[np.ndarray] = []
        kind_of = []
        for column in self.columns:
            kind = kinds.setdefault((column.numeric, column.levels, column.cuts), len(kinds))
            if kind == len(tables):
                tables.append(column.byte_codes())
            kind_of.append(kind)
        return np.array(tables, np.uint16), np.array(kind_of, np.uint32)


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
