"""One attribute, as learned from training rows: its values, and the code of each."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

import numpy as np
import pandas as pd

from linkagelab.data.table import Categories, Entries, Name, entries_of, in_order

MAX_CATEGORIES = 20_000
_LARGEST = np.finfo(float).max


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
    def learn(cls, name: Name, entries: Entries, max_bins: int) -> Self:
        if isinstance(entries, Categories):
            levels = [value for value in entries.values if value is not None]
            return cls.from_levels(name, levels, len(levels) < len(entries.values))
        known = entries[~np.isnan(entries)]
        values, counts = np.unique(known, return_counts=True)
        return cls.from_counts(name, values, counts, max_bins, len(known) < len(entries))

    @classmethod
    def from_levels(cls, name: Name, levels: list[Any], has_missing: bool) -> Self:
        if len(levels) > MAX_CATEGORIES:
            raise ValueError(
                f"Column {name!r} has {len(levels):,} categories; the limit is "
                f"{MAX_CATEGORIES:,}. Drop it if it identifies rows, or group its values."
            )
        ordered = in_order(levels, key=lambda level: (type(level).__name__, level))
        return cls(name, False, tuple(ordered), has_missing=has_missing)

    @classmethod
    def from_counts(
        cls, name: Name, values: np.ndarray, counts: np.ndarray, max_bins: int, has_missing: bool
    ) -> Self:
        """From sorted distinct numbers. Zeros and ones alone are a flag, which is nominal."""
        levels = tuple(map(_plain, values.tolist())) if len(values) <= max_bins else ()
        if levels and set(levels) <= {0, 1}:
            return cls(name, False, (0, 1), has_missing=has_missing)
        finite = np.minimum(np.maximum(values, -_LARGEST), _LARGEST)
        low, high = finite[:-1], finite[1:]
        if len(values) > max_bins:
            quantiles = counts.sum() * np.arange(1, max_bins) / max_bins
            last = np.unique(np.searchsorted(np.cumsum(counts), quantiles).clip(max=len(low) - 1))
            low, high = low[last], high[last]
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
    def _codes_by_meaning(self) -> dict[tuple[bool, float | str], int]:
        """Keyed by whether a level is text, and by what it spells. The shortest spelling wins."""
        levels = sorted(enumerate(self.levels), key=lambda pair: -len(str(pair[1])))
        return {(isinstance(level, str), _meaning(level)): code for code, level in levels}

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

    def widened(self, entries: Entries, max_bins: int) -> Self:
        """The column once a stream has shown these entries too. Bins stay when they are full."""
        if self.numeric and self.levels:
            entries = self.numbers(entries)
        seen = entries if isinstance(entries, Categories) else Categories.of(entries)
        new = [value for value in seen.values if value is not None]
        if not self.numeric:
            new = [value for value in new if self._code(value) == self.size]
        wider = self
        if not self.is_binned and not set(self.levels).issuperset(new):
            both = pd.Series([*self.levels, *new], dtype=object)
            learned = Categories.of(both) if seen is entries else entries_of(both)
            wider = self.learn(self.name, learned, max_bins)
        return replace(wider, has_missing=self.has_missing or None in seen.values)

    def codes_in(self, wider: "Column") -> np.ndarray:
        """For each of this column's codes, the widened column's."""
        if self.levels:
            return wider.encode(Categories([*self.levels, None], np.arange(self.size + 1)))
        return np.append(np.arange(self.size), wider.size)

    def numbers(self, entries: Entries) -> np.ndarray:
        """A numeric column's entries as floats, NaN where missing. Text may spell numbers."""
        if not isinstance(entries, Categories):
            return entries
        if not self.levels and not self.cuts:  # training saw no value, and so no type
            return np.full(len(entries.positions), np.nan)
        try:
            return np.array(entries.values, float)[entries.positions]
        except (TypeError, ValueError) as error:
            raise ValueError(f"Column {self.name!r} held numbers in training: {error}") from None

    def encode(self, entries: Entries) -> np.ndarray:
        if self.numeric:
            numbers = self.numbers(entries)
            return np.where(np.isnan(numbers), self.size, np.searchsorted(self.cuts, numbers))
        values, positions = entries if isinstance(entries, Categories) else Categories.of(entries)
        codes = list(map(self._codes.get, values))
        if None in codes:
            codes = list(map(self._code, values))
        return np.array(codes, np.uint16).take(positions)

    def byte_codes(self) -> np.ndarray:
        """The code of each number from 0 to 255."""
        if self.numeric:
            return self.encode(np.arange(256.0))
        codes = np.full(256, self.size)
        for number in {*self.levels, *map(_meaning, self.levels)}.intersection(range(256)):
            codes[int(number)] = self._code(float(number))
        return codes

    @cached_property
    def _codes(self) -> dict[Any, int]:
        return {level: code for code, level in enumerate((*self.levels, None))}

    def _code(self, value: Any) -> int:
        """Text also finds the level that it spells, and the reverse: "1" finds 1."""
        if (code := self._codes.get(value)) is not None:
            return code
        return self._codes_by_meaning.get((not isinstance(value, str), _meaning(value)), self.size)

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


def _meaning(value: Any) -> float | str:
    text = str(value)
    try:
        return float({"true": "1", "false": "0"}.get(text.lower(), text))
    except ValueError:
        return text


def relation(name: str, label: str) -> str:
    """An attribute with one of its values, bins or ranges."""
    verb = "" if label.startswith(("<= ", "> ")) else "in " if label.endswith("]") else "= "
    return f"{name} {verb}{label}"
