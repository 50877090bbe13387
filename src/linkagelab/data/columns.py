"""One attribute, as learned from training rows: its values, and the code of each."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

MAX_CATEGORIES = 20_000
_NUMBERS = {"integer", "floating", "mixed-integer-float", "decimal"}

Name = str | int


@dataclass(frozen=True)
class Column:
    """Codes run from 0 to `size - 1`; the code `size` stands for a missing or unseen value.

    A nominal column has one code for each of its `levels`. A numeric column has one for each
    bin: code i holds the numbers above `cuts[i - 1]`, up to and including `cuts[i]`. Where
    each distinct number got a bin of its own, `levels` lists those numbers.
    """

    name: Name
    numeric: bool
    levels: tuple[Any, ...]
    cuts: tuple[float, ...] = ()
    has_missing: bool = False

    @classmethod
    def learn(cls, name: Name, cells: pd.Series, max_bins: int) -> Self:
        """Numbers make a numeric column, unless their dtype is `category`; the rest is nominal."""
        if isinstance(cells.dtype, pd.StringDtype):  # Arrow is many times quicker with text
            texts = pa.array(cells.array).unique()
            return cls.from_levels(name, texts.drop_null().to_pylist(), texts.null_count > 0)
        known = cells.dropna()
        has_missing = len(known) < len(cells)
        if pd.api.types.infer_dtype(known) in _NUMBERS:
            values, counts = np.unique(known.to_numpy(float), return_counts=True)
            return cls.from_counts(name, values, counts, max_bins, has_missing)
        try:
            levels = known.drop_duplicates().tolist()
            frozenset(levels)
        except TypeError as error:
            raise TypeError(
                f"Column {name!r}: each argument must be a string or a number ({error})"
            ) from None
        return cls.from_levels(name, levels, has_missing)

    @classmethod
    def from_levels(cls, name: Name, levels: list[Any], has_missing: bool) -> Self:
        if len(levels) > MAX_CATEGORIES:
            raise ValueError(
                f"Column {name!r} has {len(levels):,} categories; the limit is "
                f"{MAX_CATEGORIES:,}. Drop it if it identifies rows, or group its values."
            )
        ordered = sorted(levels, key=lambda level: (type(level).__name__, level))
        return cls(name, False, tuple(ordered), has_missing=has_missing)

    @classmethod
    def from_counts(
        cls, name: Name, values: np.ndarray, counts: np.ndarray, max_bins: int, has_missing: bool
    ) -> Self:
        """From sorted distinct numbers. Zeros and ones alone are a flag, which is nominal."""
        levels = tuple(_plain(value) for value in values[: max_bins + 1].tolist())
        if len(values) and set(levels) <= {0, 1}:
            return cls(name, False, (0, 1), has_missing=has_missing)
        last = np.arange(len(values) - 1)
        if len(values) > max_bins:
            levels = ()
            quantiles = counts.sum() * np.arange(1, max_bins) / max_bins
            last = np.unique(np.searchsorted(np.cumsum(counts), quantiles).clip(max=last[-1]))
        finite = np.nan_to_num(values)
        low, high = finite[last], finite[last + 1]
        middle = low / 2 + high / 2
        cuts = np.where(middle < high, middle, low)
        return cls(name, True, levels, tuple(cuts.tolist()), has_missing)

    @property
    def size(self) -> int:
        return len(self.cuts) + 1 if self.numeric else len(self.levels)

    @property
    def is_binned(self) -> bool:
        """Whether a code can stand for more than one of the numbers seen."""
        return bool(self.cuts) and not self.levels

    @property
    def title(self) -> str:
        """The name as readers see it: an array's columns are x0, x1 and so on."""
        return f"x{self.name}" if isinstance(self.name, int) else str(self.name)

    @cached_property
    def _texts(self) -> pa.Array | None:
        all_text = all(isinstance(level, str) for level in self.levels)
        return pa.array(self.levels, pa.large_string()) if all_text else None

    @cached_property
    def _printed_cuts(self) -> list[str]:
        """With six digits, or as many more as keep each within a hundredth of the narrowest bin."""
        cuts = np.array(self.cuts)
        tolerance = np.diff(cuts).min() / 100 if len(cuts) > 1 else 0
        for digits in range(6, 18):
            printed = [f"{cut:.{digits}g}" for cut in cuts]
            if np.allclose(np.array(printed, float), cuts, rtol=1e-14, atol=tolerance):
                break
        return printed

    def widened(self, cells: pd.Series, max_bins: int) -> Self:
        """The column once a stream has shown these cells too. Bins stay when they are full."""
        if self.is_binned:
            wider = self
        else:
            both = pd.Series([*self.levels, *cells.dropna().unique()], dtype=object)
            is_category = isinstance(cells.dtype, pd.CategoricalDtype)
            wider = self.learn(
                self.name, both.astype("category") if is_category else both, max_bins
            )
            if self.levels and set(self.levels).issuperset(both):
                wider = self
        return replace(wider, has_missing=self.has_missing or bool(cells.isna().any()))

    def codes_in(self, wider: "Column") -> np.ndarray:
        """For each of this column's codes, the widened column's."""
        if self.levels:
            return np.append(wider.encode(np.array(self.levels, object)), wider.size)
        return np.append(np.arange(self.size), wider.size)

    def numbers(self, cells: pd.Series | np.ndarray) -> np.ndarray:
        """A numeric column's cells as floats, NaN where missing."""
        try:
            if isinstance(cells, pd.Series):
                return cells.to_numpy(float, na_value=np.nan)
            return cells.astype(float)
        except (TypeError, ValueError) as error:
            raise ValueError(f"Column {self.name!r} held numbers in training: {error}") from None

    def encode(self, cells: Any) -> np.ndarray:
        if self.numeric:
            numbers = self.numbers(cells)
            return np.where(np.isnan(numbers), self.size, np.searchsorted(self.cuts, numbers))
        if isinstance(cells.dtype, pd.StringDtype) and self._texts is not None:
            return pc.index_in(pa.array(cells.array), self._texts).fill_null(self.size).to_numpy()
        code_of = {level: code for code, level in enumerate(self.levels)}
        positions, distinct = pd.factorize(cells)  # a missing cell is at position -1
        codes = [code_of.get(value, self.size) for value in distinct.tolist()]
        return np.array([*codes, self.size])[positions]

    def label(self, first: int, last: int | None = None) -> str:
        """The user's words for a code, or for a range of a numeric column's codes."""
        last = first if last is None else last
        if first == self.size:
            return "(missing)"
        if self.levels:
            low, high = self.levels[first], self.levels[last]
            return str(low) if first == last else f"{low} to {high}"
        if first == 0:
            return f"<= {self._printed_cuts[last]}" if last < len(self.cuts) else "(present)"
        if last == len(self.cuts):
            return f"> {self._printed_cuts[first - 1]}"
        return f"({self._printed_cuts[first - 1]}, {self._printed_cuts[last]}]"


def _plain(number: float) -> float:
    return int(number) if abs(number) < 2**53 and number == int(number) else number
