"""Recodes a table's columns as variables of up to three levels, which two bitsets can hold.

A genotype is such a variable already. A number is cut at its tertiles. A column of 4 to 12 values
gives one variable for its order, and one for every two of its values against the rest. A missing
value takes the commonest level. Only the scan sees these variables; tests use the true values.
"""

from collections.abc import Collection
from functools import partial
from typing import NamedTuple, Self

import numpy as np
import pandas as pd

from linkagelab.data.columns import Column
from linkagelab.data.genotypes import NO_CALL
from linkagelab.data.table import Categories, Table
from linkagelab.interactions.inputs import Source
from linkagelab.interactions.scan import Mapper
from linkagelab.interactions.view import View
from linkagelab.kernels.counting import table_hashes
from linkagelab.kernels.jit import kernel, routine
from linkagelab.kernels.tallies import aligned_bitsets, tallies

CODES = 12  # a column's codes are below this one, which marks a value that is no code
CHUNK_CELLS = 2**21


class Planes(NamedTuple):
    """Some variables over a view's rows. Their reference level has no bitset."""

    variables: np.ndarray
    bits: np.ndarray  # the other two levels by variables by words
    scores: (
        np.ndarray
    )  # (linear, quadratic) by (at the reference, what each level adds) by variables
    kurtosis: np.ndarray  # of each score

    def take(self, places: np.ndarray) -> Self:
        bits = aligned_bitsets(2 * len(places), self.bits.shape[2]).reshape(2, len(places), -1)
        bits[:] = self.bits[:, places]
        parts = (part.take(places, -1) for part in (self.scores, self.kurtosis))
        return type(self)(self.variables[places], bits, *parts)

    def statistics(self, view: View) -> np.ndarray:
        """The sum of each score against the weights, scores by variables."""
        sums = [tallies(view.all_rows[None], level, view.weights)[0] for level in self.bits]
        total = view.mean * len(view.rows)
        return self.scores[:, 0] * total + (self.scores[:, 1:] * np.array(sums, float)).sum(1)

    def correlations(self, other: "Planes", view: View) -> np.ndarray:
        """Of the linear scores."""
        ours, theirs = self.scores[0], other.scores[0]
        products = sum(
            tallies(self.bits[p], other.bits[q], view.ones) * np.outer(ours[p + 1], theirs[q + 1])
            for p in range(2)
            for q in range(2)
        )
        return products / len(view.rows) - np.outer(ours[0], theirs[0])


class Recoding:
    """The variables of all columns that vary, in the columns' order."""

    def __init__(self, source: Source, run: Mapper, nominal: Collection[int] = ()) -> None:
        """Numbers in the `nominal` columns are read as categories."""
        self.source, self.run, self._nominal = source, run, nominal
        self._chunk = int(np.clip(CHUNK_CELLS // len(source), 64, 1024))
        self._table = source if isinstance(source, Table) else Table(source.others)
        self._codes = np.empty(self._table.shape, np.uint8)
        self.many_valued = np.zeros(source.shape[1], bool)
        self.fingerprints, parts = np.zeros(len(source), np.uint64), []  # equal for equal rows
        for part, hashes in run(self._count, range(0, source.shape[1], self._chunk)):
            parts.append(part)
            self.fingerprints += hashes
        counts = np.concatenate(parts)
        self.values = np.count_nonzero(counts, axis=1)
        self.columns, self._ranges, levels = _variables(counts)
        shares = levels[:, 0].T / len(source)
        shares[0] = 1 - shares[1:].sum(0)
        scores = _orthonormal_scores(shares, levels[:, 1].T)
        self.kurtosis = (shares * scores**4).sum(1).astype(np.float32)
        scores[:, 1:] -= scores[:, :1]
        self._scores = scores.astype(np.float32)

    @property
    def conditions(self) -> np.ndarray:
        """About as many as rules could ask of each column."""
        return np.where(self.values > 2, self.values, np.maximum(self.values - 1, 0))

    def planes(self, variables: np.ndarray, view: View) -> Planes:
        bits = aligned_bitsets(2 * len(variables), len(view.weights))
        bits = bits.reshape(2, len(variables), len(view.weights))
        list(
            self.run(
                partial(self._pack, variables, view, bits), range(0, len(variables), self._chunk)
            )
        )
        parts = (part.take(variables, -1) for part in (self._scores, self.kurtosis))
        return Planes(variables, bits, *parts)

    def _pack(self, variables: np.ndarray, view: View, bits: np.ndarray, start: int) -> None:
        some = variables[start : start + self._chunk]
        ranges = np.ascontiguousarray(self._ranges[some].transpose(1, 2, 0))
        _pack(self._codes_of(self.columns[some]), ranges, view.rows, bits, start)

    def _codes_of(self, columns: np.ndarray) -> np.ndarray:
        """Rows by these columns, which are sorted."""
        first = self._table.shape[1]
        own, variants = columns[columns < first], columns[columns >= first] - first
        if len(own) and (np.diff(own) == 1).all():
            codes = self._codes[:, own[0] : own[-1] + 1].copy()
        else:
            codes = self._codes.take(own, axis=1)
        if isinstance(self.source, Table) or not len(variants):
            return codes
        dosages = self.source.dosages(variants)
        return np.hstack([codes, dosages]) if len(own) else dosages

    def _count(self, start: int) -> tuple[np.ndarray, np.ndarray]:
        """Encode a chunk of columns, count each one's codes, and hash each row's."""
        stop = min(start + self._chunk, self.source.shape[1])
        if start < (last := min(stop, self._table.shape[1])):
            self._encode(start, last)
        codes = self._codes_of(np.arange(start, stop))
        return _count_codes(codes), table_hashes(codes, np.arange(start, stop, dtype=np.uint64))

    def _encode(self, start: int, stop: int) -> None:
        """Small whole numbers are their own codes."""
        given = self._table.given
        chunk = (
            given.iloc[:, start:stop] if isinstance(given, pd.DataFrame) else given[:, start:stop]
        )
        codes = np.full(chunk.shape, CODES, np.uint8)
        kinds = set(chunk.dtypes) if isinstance(chunk, pd.DataFrame) else {chunk.dtype}
        if all(isinstance(kind, np.dtype) and kind.char in "bBhHiIlLqQfd" for kind in kinds):
            values = np.asarray(chunk)
            axes = np.argsort(-np.abs(values.strides))  # read them in the order of memory
            lines = np.array(values.transpose(axes), order="C")
            codes = _small_numbers(lines.ravel()).reshape(lines.shape).transpose(axes)
        self._codes[:, start:stop] = codes
        for j in (start + np.flatnonzero((codes == CODES).any(0))).tolist():
            self._codes[:, j] = self._codes_for(j)

    def _codes_for(self, j: int) -> np.ndarray:
        """Numbers by their order, in tertiles if they are many; categories by their frequency."""
        entries = self._table.entries(j)
        if j in self._nominal and not isinstance(entries, Categories):
            entries = Categories.of(entries)
        column = Column.learn(self._table.names[j], entries, CODES)
        self.many_valued[j] = column.is_binned or column.size > CODES
        column = Column.learn(j, entries, 3) if column.is_binned else column
        codes, ranks = column.encode(entries), np.arange(column.size)
        if not column.numeric:
            counts = np.bincount(codes, minlength=column.size)[: column.size]
            ranks = np.argsort(-counts, kind="stable").argsort()
        return np.append(np.where(ranks < CODES, ranks, NO_CALL), NO_CALL)[codes]


def _orthonormal_scores(shares: np.ndarray, positions: np.ndarray) -> np.ndarray:
    """From levels by variables. A variable of two levels has no quadratic score."""
    linear = positions - (shares * positions).sum(0)
    bend = np.roll(positions, 1, axis=0) - np.roll(positions, 2, axis=0)
    quadratic = bend / shares.clip(1e-12) * (shares > 0).all(0)
    scores = np.array([linear, quadratic])
    return scores / np.sqrt((shares * scores**2).sum(1, keepdims=True)).clip(1e-12)


@kernel
def _small_numbers(values: np.ndarray) -> np.ndarray:
    codes = np.empty(len(values), np.uint8)
    for i in range(len(values)):
        value = values[i]
        code = np.uint8(value) if (value >= 0) & (value < CODES) else np.uint8(CODES)
        codes[i] = code if code == value else np.uint8(CODES if value == value else NO_CALL)
    return codes


@kernel
def _count_codes(codes: np.ndarray) -> np.ndarray:
    """Columns by codes."""
    counts, above = np.zeros((CODES, codes.shape[1]), np.int32), np.uint8(0)
    for code in codes.ravel():
        above = max(above, np.uint8(code + 1))  # which wraps NO_CALL around to 0
    for i in range(len(codes)):
        row = codes[i]
        for code in range(above):
            own, wanted = counts[code], np.uint8(code)
            for j in range(len(row)):
                own[j] += row[j] == wanted
    return counts.T


@kernel
def _variables(counts: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Each variable's column; two levels' first and last codes; three levels' rows and places."""
    room = 0
    for j in range(len(counts)):
        room += 1 + int(np.count_nonzero(counts[j])) // 2
    columns, ranges = np.zeros(room, np.int64), np.zeros((room, 2, 2), np.uint8)
    levels, size = np.zeros((room, 2, 3)), 0
    spans, left = np.zeros((3, 2), np.int64), np.zeros(CODES, np.int64)
    for j in range(len(counts)):
        values = np.count_nonzero(counts[j])
        if values < 2:
            continue
        _tertiles(counts[j], spans)
        for variable in range(1 + (values // 2 if values > 3 else 0)):
            if variable == 1:
                for code in range(CODES):
                    left[code] = counts[j, code]
                left[left.argmax()] = 0
            for level in range(1, 3) if variable else range(0):
                code = int(left.argmax())
                spans[level, 0], spans[level, 1] = (code, code) if left[code] else (1, 0)
                left[code] = 0
            rows = levels[size, 0]
            for level in range(3):
                rows[level] = counts[j, spans[level, 0] : spans[level, 1] + 1].sum()
            reference = 0 if variable else rows.argmax()
            rows[0], rows[1], rows[2] = 0, rows[(reference + 1) % 3], rows[(reference + 2) % 3]
            for level in range(3):
                place = levels[size, 1, level] = (reference + level) % 3
                if level:
                    ranges[size, level - 1, 0] = spans[place, 0]
                    ranges[size, level - 1, 1] = spans[place, 1]
            columns[size], size = j, size + 1
    return columns[:size], ranges[:size], levels[:size]


@routine
def _tertiles(counts: np.ndarray, spans: np.ndarray) -> None:
    """Three runs of codes that hold about equally many rows. The last may be empty."""
    best, total, low = np.inf, float(counts.sum()), 0.0
    for first in range(len(counts) - 1):
        low, middle = low + counts[first], 0.0
        for second in range(first + 1, len(counts) if counts[first] else 0):
            middle += counts[second]
            unevenness = low**2 + middle**2 + (total - low - middle) ** 2
            if middle and unevenness < best:
                best = unevenness
                spans[0, 1], spans[1, 0], spans[1, 1], spans[2, 0] = (
                    first,
                    first + 1,
                    second,
                    second + 1,
                )
    spans[0, 0], spans[2, 1] = 0, len(counts) - 1


@kernel
def _pack(
    codes: np.ndarray, ranges: np.ndarray, rows: np.ndarray, bits: np.ndarray, start: int
) -> None:
    """Set the bitsets from `start` on, a byte for all columns at a time."""
    width, n_words = codes.shape[1], bits.shape[2]
    per_word = -(-len(rows) // n_words)
    octet, words = np.empty(width, np.uint8), np.empty(width, np.uint64)
    for w in range(n_words):
        some = rows[w * per_word : (w + 1) * per_word]
        for level in range(2):
            low, high = ranges[level, 0], ranges[level, 1]
            words[:] = 0
            for first in range(0, len(some), 8):
                octet[:] = 0
                for i in range(first, min(first + 8, len(some))):
                    row, flag = codes[some[i]], np.uint8(1 << (i - first))
                    for j in range(width):
                        octet[j] |= (
                            flag if (low[j] <= row[j]) & (row[j] <= high[j]) else np.uint8(0)
                        )
                for j in range(width):
                    words[j] |= np.uint64(octet[j]) << np.uint64(first)
            for j in range(width):
                bits[level, start + j, w] = words[j]
