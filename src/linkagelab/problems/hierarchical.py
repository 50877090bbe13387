"""Rows and labels of the two-level problems."""

from functools import reduce
from itertools import accumulate, pairwise

import numpy as np

from linkagelab.problems.spec import MAX_ENUMERATED_BITS, Low, ProblemSpec

CHUNK_BYTES = 1 << 18  # rows are labelled in pieces that stay in the CPU's cache


class Problem:
    """A generator of labelled rows. `blocks` holds each true block's columns, in its bit order."""

    def __init__(self, spec: ProblemSpec) -> None:
        self.spec = spec
        self.n_bits = spec.n_bits
        self.classes = np.arange(spec.n_classes)
        self.blocks = _lay_out(spec)

    def sample(
        self, n_rows: int, rng: np.random.Generator, noisy: bool = True
    ) -> tuple[np.ndarray, np.ndarray]:
        """Random rows, and their labels: the true ones unless `noisy`."""
        rows = self.draw(n_rows, rng)
        labels = self.label(rows)
        return rows, self.with_noise(labels, rng) if noisy else labels

    def uniform(self, n_rows: int, rng: np.random.Generator) -> np.ndarray:
        """Uniform random rows: bits as uint8, or numbers from 0 to 1."""
        if self.spec.real_valued:
            return rng.random((n_rows, self.n_bits))
        n_cells = n_rows * self.n_bits
        words = rng.integers(2**64, size=-(-n_cells // 64), dtype=np.uint64)
        return np.unpackbits(words.view(np.uint8), count=n_cells).reshape(n_rows, self.n_bits)

    def draw(self, n_rows: int, rng: np.random.Generator) -> np.ndarray:
        """Uniform rows, but that only one in `imbalance` of the last class is kept."""
        if self.spec.imbalance == 1:
            return self.uniform(n_rows, rng)
        kept, size = [self.uniform(0, rng)], max(n_rows, 256)
        while sum(map(len, kept)) < n_rows:
            rows = self.uniform(size, rng)
            lucky = rng.random(size) * self.spec.imbalance < 1
            kept.append(rows[lucky | (self.label(rows) != self.classes[-1])])
        return np.concatenate(kept)[:n_rows]

    def sample_distinct(
        self, n_rows: int, rng: np.random.Generator
    ) -> tuple[np.ndarray, np.ndarray]:
        """As `sample`, without replacement. Among 2**62 rows or more, none repeats anyway."""
        if self.spec.real_valued or self.n_bits >= 62:
            return self.sample(n_rows, rng)
        rows = _bits_of(rng.choice(2**self.n_bits, n_rows, replace=False), self.n_bits)
        return rows, self.with_noise(self.label(rows), rng)

    def enumerate(self, rng: np.random.Generator | None = None) -> tuple[np.ndarray, np.ndarray]:
        """Every row once, in counting order. Labels get their noise if `rng` is given."""
        rows = all_patterns(self.n_bits)
        labels = self.label(rows)
        return rows, labels if rng is None else self.with_noise(labels, rng)

    def label(self, rows: np.ndarray) -> np.ndarray:
        """The true class of each row."""
        rows = self.bits(rows)
        labels = np.empty(len(rows), np.int64)
        step = max(CHUNK_BYTES // self.n_bits, 4096)
        for start in range(0, len(rows), step):
            chunk = slice(start, start + step)
            labels[chunk] = _combine(self.spec, self.block_values(rows[chunk]))
        return labels

    def bits(self, rows: np.ndarray) -> np.ndarray:
        """The bit that each attribute stands for."""
        if self.spec.high == "checkerboard":
            return ((np.asarray(rows) * self.spec.divisions).astype(np.int64) & 1).astype(np.uint8)
        if self.spec.real:
            return (np.asarray(rows) >= self.spec.threshold).astype(np.uint8)
        return np.asarray(rows, np.uint8)

    def block_values(self, rows: np.ndarray) -> np.ndarray:
        """The lower level's output on rows of bits, blocks by rows."""
        blocks = zip(self.spec.lows, self.blocks, strict=True)
        return np.stack([_block_value(low, rows.T[list(block)]) for low, block in blocks])

    def with_noise(self, labels: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        if self.spec.noise:
            wrong = np.flatnonzero(rng.random(len(labels)) < self.spec.noise)
            shift = rng.integers(1, len(self.classes), len(wrong))
            labels[wrong] = (labels[wrong] + shift) % len(self.classes)
        return labels


def all_patterns(n_bits: int) -> np.ndarray:
    """All rows of so many bits, the first column most significant."""
    if n_bits > MAX_ENUMERATED_BITS:
        raise ValueError(f"cannot list all rows of {n_bits} bits: at most {MAX_ENUMERATED_BITS}")
    return _bits_of(np.arange(2**n_bits), n_bits)


def address(spec: ProblemSpec, values: np.ndarray) -> np.ndarray:
    """Which of a multiplexer's data blocks is chosen."""
    return _number(values[: spec.address_blocks] & 1, [2] * spec.address_blocks)


def _bits_of(numbers: np.ndarray, n_bits: int) -> np.ndarray:
    octets = numbers.astype(">u8").view(np.uint8).reshape(-1, 8)
    return np.ascontiguousarray(np.unpackbits(octets, axis=1)[:, 64 - n_bits :])


def _lay_out(spec: ProblemSpec) -> list[tuple[int, ...]]:
    columns = np.arange(spec.n_bits)
    if spec.coding == "loose":  # every block's first bit, then every block's second, and so on
        place_in_block = np.concatenate([np.arange(size) for size in spec.sizes])
        columns = np.argsort(np.argsort(place_in_block, kind="stable"))
    elif spec.coding == "shuffled":
        columns = np.random.default_rng(spec.shuffle_seed).permutation(columns)
    ends = pairwise(accumulate(spec.sizes, initial=0))
    return [tuple(columns[start:stop].tolist()) for start, stop in ends]


def _block_value(low: Low, bits: np.ndarray) -> np.ndarray:
    if low == "position":
        return reduce(np.maximum, (bit * (len(bits) - i) for i, bit in enumerate(bits)))
    return reduce(np.bitwise_xor, bits)


def _combine(spec: ProblemSpec, values: np.ndarray) -> np.ndarray:
    match spec.high:
        case "multiplexer":
            chosen = address(spec, values)
            return values[spec.address_blocks :].take(chosen * len(chosen) + np.arange(len(chosen)))
        case "decoder":
            return _number(values, spec.bases)
        case "count-ones":
            return (values == 1).sum(axis=0, dtype=np.uint16)
        case "parity" | "checkerboard":
            return reduce(np.bitwise_xor, values) & 1
        case "majority-on":
            return 2 * values.sum(axis=0, dtype=np.int64) > len(values)
        case "carry":  # of the sum of the two halves, each with its most significant bit first
            first, second = np.split(values, 2)
            carry = np.zeros(values.shape[1], np.uint8)
            for digits in (first + second)[::-1]:
                carry = (carry + digits) >> 1
            return carry


def _number(digits: np.ndarray, bases: list[int]) -> np.ndarray:
    number = np.zeros(digits.shape[1], np.int64)
    for digit, base in zip(digits, bases, strict=True):
        number *= base
        number += digit
    return number
