"""Rows sorted by their residual, so that one weight a word stands for its rows' residuals.

The sum of the residuals over any set of rows is then one weighted popcount. That is an
approximation, good enough to propose terms; all proposals are tested exactly afterwards.
"""

from typing import NamedTuple, Self

import numpy as np

from linkagelab.kernels.bits import ONE, ZERO
from linkagelab.kernels.jit import inline, kernel
from linkagelab.kernels.tallies import LANES, MAX_WEIGHT, aligned_bitsets

NOISE_FLOOR = 0.15  # of the classes' variance; below it, a few wrong labels would look like a rule
UNIT = 256.0  # the weight of a residual of one standard deviation
SMALL_SET = 4.0  # rows added to a set's variance, so that tiny sets do not win by luck
LEAST_WORDS = 32


class View(NamedTuple):
    rows: np.ndarray
    weights: np.ndarray  # of each word
    ones: np.ndarray  # the weights that count rows
    all_rows: np.ndarray
    mean: float  # of the rounded weights; nearly zero

    @classmethod
    def of(cls, residuals: np.ndarray, rows: np.ndarray) -> Self:
        """Rows with equal residuals keep their order."""
        values = residuals[rows] - residuals[rows].mean()
        order = values.argsort(kind="stable")
        n_words = max(-(-len(rows) // (64 * LANES)) * LANES, LEAST_WORDS)
        words = np.arange(len(rows)) // -(-len(rows) // n_words)
        counts = np.bincount(words, minlength=n_words)
        means = np.bincount(words, values[order], n_words) / np.maximum(counts, 1)
        deviation = np.sqrt(max(values.var(), NOISE_FLOOR))
        weights = np.rint(means * (UNIT / deviation)).clip(-MAX_WEIGHT, MAX_WEIGHT).astype(np.int16)
        all_rows = np.array([(1 << count) - 1 for count in counts.tolist()], np.uint64)
        mean = float((weights * counts).sum() / len(rows))
        return cls(rows[order].astype(np.uint64), weights, np.ones_like(weights), all_rows, mean)

    def arrange(self, bits: np.ndarray) -> np.ndarray:
        """Bitsets over the table's rows, as bitsets over the view's."""
        return _arrange(bits, self.rows, len(self.weights))


@inline
def sum_of(tally: float, count: float, mean: float) -> float:
    """Of the residuals of so many rows with this weight, in standard deviations."""
    return (tally - mean * count) * (1 / UNIT)


@inline
def spread(count: float, n_rows: float) -> float:
    """The variance of `sum_of` over a random set of so many rows."""
    return count * (n_rows - count) * (1 / n_rows) + SMALL_SET


@kernel
def _arrange(bits: np.ndarray, rows: np.ndarray, n_words: int) -> np.ndarray:
    """A row at a time, for all bitsets at once."""
    arranged, by_word = aligned_bitsets(len(bits), n_words), np.ascontiguousarray(bits.T)
    per_word, words = -(-len(rows) // n_words), np.empty(len(bits), np.uint64)
    for w in range(n_words):
        words[:] = ZERO
        for i, row in enumerate(rows[w * per_word : (w + 1) * per_word]):
            source, shift = by_word[row >> np.uint64(6)], row & np.uint64(63)
            for f in range(len(words)):
                words[f] |= (source[f] >> shift & ONE) << np.uint64(i)
        for f in range(len(words)):
            arranged[f, w] = words[f]
    return arranged
