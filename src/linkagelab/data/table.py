"""The rows that a learner is given, free of the many dtypes that can hold them."""

from collections.abc import Iterable
from functools import cached_property
from typing import Any, NamedTuple, Self

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from sklearn.utils import check_array

from linkagelab.data.limits import MAX_CELLS, check_limit
from linkagelab.data.words import split_vocabulary

Name = str | int

_NUMBERS = {"integer", "floating", "mixed-integer-float", "decimal"}
_WITH_NULL = pc.DictionaryEncodeOptions(null_encoding="encode")
_YEAR = 365.2425 * 86_400  # in seconds
Group = tuple[int, ...]  # attributes, by their columns' indices


class Categories(NamedTuple):
    """Row i holds `values[positions[i]]`. The value None stands for a missing one."""

    values: list[Any]
    positions: np.ndarray

    @classmethod
    def of(cls, cells: Any) -> Self:
        positions, distinct = pd.factorize(cells)  # a missing cell is at position -1
        return cls(distinct.tolist() + [None] * int(positions.min(initial=0) < 0), positions)


Entries = Categories | np.ndarray  # a column: categories, or floats with NaN where missing


class Table:
    """A DataFrame or a 2-D array. It is converted once, however often it is encoded."""

    def __init__(self, given: pd.DataFrame | np.ndarray) -> None:
        self.given = given
        self.shape = given.shape
        self.is_frame = isinstance(given, pd.DataFrame)

    def __len__(self) -> int:
        return self.shape[0]

    @cached_property
    def names(self) -> list[Name]:
        if isinstance(self.given, pd.DataFrame):
            return self.given.columns.tolist()
        return list(range(self.shape[1]))

    @cached_property
    def as_bytes(self) -> np.ndarray | None:
        """The table if it holds only whole numbers up to 255, as bits and genotypes do."""
        given = self.given
        if not all(map(_is_plain, self._columns if self.is_frame else [given])):
            return None
        array = given.to_numpy() if isinstance(given, pd.DataFrame) else given
        with np.errstate(invalid="ignore"):
            small = array.astype(np.uint8, copy=False)
        if array.dtype.kind == "f":
            fits = np.array_equal(small, array)
        else:
            fits = small is array or 0 <= np.bitwise_or.reduce(array, axis=None) <= 255
        return np.require(small, requirements=["C", "W"]) if fits else None

    def entries(self, j: int) -> Entries:
        if j not in self._entries:
            try:
                self._entries[j] = entries_of(self._columns[j])
            except TypeError as error:
                raise TypeError(
                    f"Column {self.names[j]!r}: each argument must be a string or a number "
                    f"({error})"
                ) from None
        return self._entries[j]

    @cached_property
    def _entries(self) -> dict[int, Entries]:
        """At first those of Arrow's text columns: one call for all is many times quicker."""
        text = {
            j: cells.__arrow_array__()
            for j, cells in enumerate(self._columns if self.is_frame else ())
            if isinstance(cells, pd.arrays.ArrowStringArray)
        }
        if not text:
            return {}
        cells = pa.concat_arrays([chunk for column in text.values() for chunk in column.chunks])
        coded = pc.call_function("dictionary_encode", [cells], _WITH_NULL)
        words = np.array(coded.dictionary.to_pylist(), object)
        codes = coded.indices.to_numpy().astype(np.uint32).reshape(len(text), -1)
        held, spans = split_vocabulary(codes, len(self), np.arange(len(words), dtype=np.int32))
        values = map(words[held].tolist().__getitem__, spans)
        return dict(zip(text, map(Categories, values, codes), strict=True))

    @cached_property
    def _columns(self) -> list[Any]:
        """Bare arrays where pandas offers them, since a Series costs more than a short column."""
        if not isinstance(self.given, pd.DataFrame):
            return list(self.given.T)
        if arrays := getattr(self.given, "_iter_column_arrays", None):
            return list(arrays())
        return [cells for _, cells in self.given.items()]


def _is_plain(cells: Any) -> bool:
    return isinstance(cells.dtype, np.dtype) and cells.dtype.kind in "iuf"


def as_table(X: Any) -> Table:
    """From anything that scikit-learn accepts, with each column's type kept."""
    if isinstance(X, Table):
        return X
    if hasattr(X, "__arrow_c_stream__") and hasattr(X, "to_pandas"):  # Polars and Arrow
        X = X.to_pandas()
    if isinstance(X, pd.DataFrame) and X.size:
        return Table(X)
    if isinstance(X, list | tuple):
        X = np.array(X, dtype=object)
    X = check_array(X, accept_sparse="csr", dtype=None, ensure_all_finite=False, input_name="X")
    return Table(X if isinstance(X, np.ndarray) else _dense(X))


def _dense(matrix: Any) -> np.ndarray:
    """A sparse matrix with its zeros written out; a byte a cell if it holds flags."""
    check_limit(matrix.shape[0] * matrix.shape[1], MAX_CELLS, "cells, its zeros included")
    return (matrix.astype(np.uint8) if (matrix.data == 1).all() else matrix).toarray()


def entries_of(cells: Any) -> Entries:
    """Numbers, dates (as years) and durations (as seconds) are numeric, unless in a `category`."""
    if _is_plain(cells):
        return np.asarray(cells, float)
    if not isinstance(cells.dtype, pd.StringDtype):
        cells = pd.Series(cells, copy=False)
    if isinstance(cells.dtype, pd.StringDtype | pd.CategoricalDtype):
        return Categories.of(cells)
    kind = pd.api.types.infer_dtype(cells.dropna() if cells.dtype.kind == "O" else cells)
    if kind in _NUMBERS:
        return cells.to_numpy(float, na_value=np.nan)
    if kind == "period":
        cells = cells.astype(object).map(lambda period: period.start_time, na_action="ignore")
    if kind in {"datetime64", "datetime", "date", "period"}:
        return 1970 + _seconds(pd.to_datetime(cells, utc=True) - pd.Timestamp(0, tz="UTC")) / _YEAR
    if kind in {"timedelta64", "timedelta"}:
        return _seconds(pd.to_timedelta(cells))
    return Categories.of(cells)


def _seconds(durations: pd.Series) -> np.ndarray:
    return durations.dt.total_seconds().to_numpy(float, na_value=np.nan)


def in_order(values: Iterable[Any], key: Any) -> list[Any]:
    """Sorted by `key`, or as text where the values have no order."""
    values = list(values)
    try:
        return sorted(values, key=key)
    except TypeError:
        return sorted(values, key=repr)
