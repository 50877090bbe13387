"""A file's columns before they have types: their distinct words, and the number each could be."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from linkagelab.data.words import split_vocabulary

_SHEET_ERRORS = ["#N/A", "#DIV/0!", "#VALUE!", "#REF!", "#NUM!", "#NAME?", "#NULL!"]
MISSING = ["", "?", "NA", "N/A", "n/a", "<NA>", "NaN", "nan", "NULL", *_SHEET_ERRORS]
_SPACES = " \t\r\n\0\xa0\u200b\u3000\ufeff"
_MISSING_NUMBER = (  # as people type it; as Stata and SAS write it; and REDCap's HL7 codes
    r"(?i)^([-\x{2013}\x{2014}]+|n[/.]?a\.?|nan|null|\\N|missing|\.[a-z_]?|unk|nask|asku|navu?|msk)$"
)
_CODE = r"^(0\d+|\d{16,})$"  # a number would lose its leading zeros or its last digits
_PLAIN_NUMBER = r"(?i)^[+-]?((\d+\.?\d*|\.\d+)(e[+-]?\d+)?|inf|infinity)$"
CURRENCY = "[$€£¥]"
_PLAINER = [  # currency and percent signs, then three ways to write a minus
    (f" ?{CURRENCY} ?| ?%$", ""),
    ("\u2212", "-"),
    (r"^\((.+)\)$", r"-\1"),
    (r"^([\d.,]+[.,]\d+)-$", r"-\1"),
]
_GROUPED_NUMBER = r"^[+-]?([1-9]\d{{0,2}}([{thousands} ']\d{{3}})+|\d*)([{decimal}]\d+)?$"


@dataclass
class Cells:
    """Row i holds `words[codes[i]]`. The other arrays have one entry for each word."""

    codes: np.ndarray
    words: pa.Array
    blank: np.ndarray
    missing: np.ndarray
    no_number: np.ndarray  # missing if the column is numeric, such as "-"
    is_code: np.ndarray  # digits that are no quantity, such as 007
    is_money: np.ndarray  # a number with a currency sign
    point: np.ndarray  # the number if "." is the decimal mark, else NaN
    comma: np.ndarray  # the number if "," is

    def take(self, rows: np.ndarray | slice) -> Self:
        facts = self.blank, self.missing, self.no_number, self.is_code, self.is_money
        return type(self)(self.codes[rows], self.words, *facts, self.point, self.comma)

    def text(self, row: int) -> str:
        return self.words[self.codes[row]].as_py()

    def is_alone(self, row: int) -> bool:
        return self.counts[self.codes[row]] == 1

    def spelled(self, words: np.ndarray) -> list[str]:
        """Those of the flagged words that some row holds."""
        return self.words.filter(words & (self.counts > 0)).to_pylist()

    def spelling(self, words: Collection[str]) -> np.ndarray:
        """For each word, whether it is one of these, in any letter case."""
        lower = pa.array([word.lower() for word in words], pa.large_string())
        return _flags(pc.is_in(pc.utf8_lower(self.words), lower))

    def without(self, words: np.ndarray) -> Self:
        """With the flagged words missing."""
        point, comma = np.where(words, np.nan, [self.point, self.comma])
        missing, no_number = self.missing | words, self.no_number | words
        return replace(self, missing=missing, no_number=no_number, point=point, comma=comma)

    @cached_property
    def counts(self) -> np.ndarray:
        """How many rows hold each word."""
        return np.bincount(self.codes, minlength=len(self.words))

    @cached_property
    def number(self) -> np.ndarray:
        return np.where(np.isnan(self.point), self.comma, self.point)

    @cached_property
    def is_number(self) -> np.ndarray:
        return ~np.isnan(self.number)


@dataclass
class Grid:
    """Every row of a file, titles and empty rows included, unless the format gives `names`."""

    columns: list[Cells]
    names: list[str] | None = None
    types: dict[int, str] = field(default_factory=dict)  # as the format declares them
    ragged: dict[int, list[str]] = field(default_factory=dict)  # rows of another length
    separator: str = ""
    weights: np.ndarray | None = None
    notes: list[str] = field(default_factory=list)
    _spelled: dict[int, list[str]] = field(default_factory=dict)

    def words(self, row: int) -> list[str]:
        if row not in self._spelled:
            self._spelled[row] = [cells.text(row) for cells in self.columns]
        return self._spelled[row]


def to_cells(texts: Iterable[Any], missing: list[str] = MISSING) -> list[Cells]:
    """From columns of one length, as lists or as chunked Arrow dictionaries."""
    columns = [
        text.combine_chunks()
        if isinstance(text, pa.ChunkedArray)
        else pa.array(text, pa.large_string()).dictionary_encode()
        for text in texts
    ]
    codes = np.array([column.indices.to_numpy() for column in columns], np.uint32)
    codes[1:] += np.cumsum([len(c.dictionary) for c in columns], dtype=np.uint32)[:-1, None]
    words = pa.concat_arrays([column.dictionary for column in columns])
    return coded_cells(words, codes, codes.shape[1], missing)


def coded_cells(
    words: pa.Array, codes: np.ndarray, height: int, missing: list[str] = MISSING
) -> list[Cells]:
    """From `words[codes[column, row]]`. Each distinct word is read once, so width costs little."""
    distinct = pc.utf8_trim(words, _SPACES).dictionary_encode()
    words, word_of = distinct.dictionary, distinct.indices.to_numpy().copy()
    held, spans = split_vocabulary(codes, height, word_of)
    blank = _flags(pc.equal(words, ""))
    absent = _flags(pc.is_in(words, pa.array(missing)))
    point, comma = _numbers(words)
    no_number = absent | _matches(words, _MISSING_NUMBER, np.isnan(point))
    is_code, is_money = _matches(words, _CODE, point == comma), _matches(words, CURRENCY)
    facts = (blank, absent, no_number, is_code, is_money, point, comma)
    parts = (map(fact.take(held).__getitem__, spans) for fact in (words, *facts))
    return list(map(Cells, codes[:, :height], *parts))


def _numbers(words: pa.Array) -> tuple[np.ndarray, np.ndarray]:
    point, comma = np.full(len(words), np.nan), np.full(len(words), np.nan)
    plain = _matches(words, _PLAIN_NUMBER)
    point[plain] = words.filter(plain).cast(pa.float64()).to_numpy()
    dotted = _flags(pc.match_substring(words, "."))
    comma[~dotted] = point[~dotted]
    short = pc.binary_length(words).to_numpy() <= 8
    dressed = ~plain | _matches(words, r"^[+-]?[1-9]\d?\d?\.\d{3}$", dotted & short)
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
    fits = _matches(words, r"\d", fits)
    digits = pc.replace_substring_regex(words.filter(fits), f"[{thousands} ']", "")
    numbers = np.full(len(words), np.nan)
    numbers[fits] = pc.replace_substring(digits, decimal, ".").cast(pa.float64()).to_numpy()
    return numbers


def _matches(words: pa.Array, pattern: str, among: np.ndarray | None = None) -> np.ndarray:
    found = np.ones(len(words), bool) if among is None else among.copy()
    found[found] = _flags(pc.match_substring_regex(words.filter(found), pattern))
    return found


def _flags(flags: pa.Array) -> np.ndarray:
    return flags.to_numpy(zero_copy_only=False, writable=True)
