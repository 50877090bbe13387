"""A file's column before it has a type: its distinct words, and the number each could be."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

_SHEET_ERRORS = ["#N/A", "#DIV/0!", "#VALUE!", "#REF!", "#NUM!", "#NAME?", "#NULL!"]
MISSING = ["", "?", "NA", "N/A", "n/a", "<NA>", "NaN", "nan", "NULL", *_SHEET_ERRORS]
_SPACES = " \t\r\n\0\xa0\u200b\u3000\ufeff"
_MISSING_NUMBER = r"(?i)^(\.|-+|–|—|na|n/a|n\.a\.|nan|null)$"  # noqa: RUF001
_PLAIN_NUMBER = r"(?i)^[+-]?((\d+\.?\d*|\.\d+)(e[+-]?\d+)?|inf|infinity)$"
_PLAINER = [  # currency and percent signs, then three ways to write a minus
    (r" ?[$€£¥] ?| ?%$", ""),
    ("\u2212", "-"),
    (r"^\((.+)\)$", r"-\1"),
    (r"^([\d.,]+[.,]\d+)-$", r"-\1"),
]
_GROUPED_NUMBER = r"^[+-]?([1-9]\d{{0,2}}([{thousands} ']\d{{3}})+|\d*)([{decimal}]\d+)?$"


@dataclass(frozen=True)
class Cells:
    """Row i holds `words[codes[i]]`. The other arrays have one entry for each word."""

    codes: np.ndarray
    words: pa.Array
    blank: np.ndarray
    missing: np.ndarray
    no_number: np.ndarray  # missing if the column is numeric, such as "-"
    point: np.ndarray  # the number if "." is the decimal mark, else NaN
    comma: np.ndarray  # the number if "," is

    def take(self, rows: np.ndarray | slice) -> Self:
        return replace(self, codes=self.codes[rows])

    def text(self, row: int) -> str:
        return self.words[self.codes[row]].as_py()

    def spelling(self, words: Collection[str]) -> np.ndarray:
        """For each word, whether it is one of these."""
        return _flags(pc.is_in(self.words, pa.array(words, pa.large_string())))

    @cached_property
    def counts(self) -> np.ndarray:
        """How many rows hold each word."""
        return np.bincount(self.codes, minlength=len(self.words))

    @cached_property
    def is_number(self) -> np.ndarray:
        return ~(np.isnan(self.point) & np.isnan(self.comma))


def to_cells(texts: Iterable[pa.Array | pa.ChunkedArray], missing: list[str]) -> list[Cells]:
    """The words of all columns are read in one pass, so width costs little."""
    columns = list(map(_as_words, texts))
    words = pa.concat_arrays([own_words for own_words, _ in columns])
    blank = _flags(pc.equal(words, ""))
    absent = _flags(pc.is_in(words, pa.array(missing)))
    point, comma = _numbers(words)
    no_number = absent.copy()
    text = np.isnan(point)
    no_number[text] |= _matches(words.filter(text), _MISSING_NUMBER)
    facts = (words, blank, absent, no_number, point, comma)
    cells, start = [], 0
    for own_words, codes in columns:
        own = slice(start, start + len(own_words))
        cells.append(Cells(codes, *(fact[own] for fact in facts)))
        start = own.stop
    return cells


def _as_words(text: pa.Array | pa.ChunkedArray) -> tuple[pa.Array, np.ndarray]:
    """The distinct words, without stray spaces, and each row's place among them."""
    text = (text.fill_null("") if text.null_count else text).dictionary_encode()
    if isinstance(text, pa.ChunkedArray):
        text = text.combine_chunks()
    trimmed = pc.utf8_trim(text.dictionary, _SPACES)
    if not trimmed.equals(text.dictionary):
        text = trimmed.dictionary_encode().take(text.indices)
    codes = text.indices.to_numpy().astype(np.min_scalar_type(len(text.dictionary)))
    return text.dictionary.cast(pa.large_string()), codes


def _numbers(words: pa.Array) -> tuple[np.ndarray, np.ndarray]:
    point, comma = np.full(len(words), np.nan), np.full(len(words), np.nan)
    plain = _matches(words, _PLAIN_NUMBER)
    point[plain] = words.filter(plain).cast(pa.float64()).to_numpy()
    dotted = _flags(pc.match_substring(words, "."))
    comma[~dotted] = point[~dotted]
    dressed = ~plain
    dressed[plain & dotted] = _matches(words.filter(plain & dotted), r"^[+-]?[1-9]\d?\d?\.\d{3}$")
    bare = pc.utf8_normalize(words.filter(dressed), "NFKC")
    percent = _flags(pc.ends_with(bare, "%"))
    for pattern, plainer in _PLAINER:
        bare = pc.replace_substring_regex(bare, pattern, plainer)
    point[dressed] = _grouped_numbers(bare, ".", ",") / np.where(percent, 100, 1)
    comma[dressed] = _grouped_numbers(bare, ",", ".") / np.where(percent, 100, 1)
    return point, comma


def _grouped_numbers(words: pa.Array, decimal: str, thousands: str) -> np.ndarray:
    pattern = _GROUPED_NUMBER.format(decimal=decimal, thousands=thousands)
    fits = _matches(pc.replace_substring_regex(words, r"(\d)[eE][+-]?\d+$", r"\1"), pattern)
    fits &= _matches(words, r"\d")
    digits = pc.replace_substring_regex(words.filter(fits), f"[{thousands} ']", "")
    numbers = np.full(len(words), np.nan)
    numbers[fits] = pc.replace_substring(digits, decimal, ".").cast(pa.float64()).to_numpy()
    return numbers


def _matches(words: pa.Array, pattern: str) -> np.ndarray:
    return _flags(pc.match_substring_regex(words, pattern))


def _flags(flags: pa.Array) -> np.ndarray:
    return flags.to_numpy(zero_copy_only=False, writable=True)
