"""A rule's condition and action as a genome: the set of values that the rule rejects.

Each attribute owns a field of bits: one for each code seen in training, then a marker that is
set whenever the attribute is specified. An unseen value falls on the marker, so only "don't
care", the empty field, accepts it. The action is one more field, always specified. One rule is
more general than another when its genome is a subset of the other's.
"""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from linkagelab.data.columns import Column
from linkagelab.kernels.bits import ONE, ZERO, bit, lowest_bit, pack
from linkagelab.kernels.jit import inline, routine


class Layout(NamedTuple):
    """Where the fields lie. The first three arrays have one entry a field, the action last."""

    start: np.ndarray  # the bit of code 0
    marker: np.ndarray
    ordered: np.ndarray  # how many codes intervals range over; 0 for a nominal attribute
    field_of: np.ndarray  # for each bit of a genome
    markers: np.ndarray  # the genome of the attributes' markers


def make_layout(columns: Sequence[Column], n_actions: int) -> Layout:
    widths = [max(column.size + column.has_missing, 1) for column in columns] + [n_actions]
    starts, free = [], 0
    for width in widths:
        free += (free + width) % 64 == 0  # the two-bit encoding shifts a marker within its word
        starts.append(free)
        free += width + 1
    start = np.array(starts, np.int64)
    bits = np.arange(-(-free // 64) * 64)
    return Layout(
        start=start,
        marker=start + widths,
        ordered=np.array([column.size * column.numeric for column in columns] + [0], np.int64),
        field_of=(np.searchsorted(start, bits, side="right") - 1).clip(0).astype(np.uint32),
        markers=pack(np.isin(bits, (start + widths)[:-1], kind="table")),
    )


def genome_of(layout: Layout, bits: Iterable[int]) -> np.ndarray:
    """The genome in which just these bits are set."""
    flags = np.zeros(len(layout.field_of), bool)
    flags[list(bits)] = True
    return pack(flags)


@inline
def has_bit(genome: np.ndarray, position: int) -> bool:
    return bool(genome[np.uint64(position >> 6)] & bit(position))


@inline
def _fill(genome: np.ndarray, first: int, last: int, on: bool) -> None:
    for word in range(first >> 6, (last >> 6) + 1):
        low = bit(max(first - 64 * word, 0))
        high = bit(min(last - 64 * word, 63))
        span = (high - low) | high
        genome[word] = genome[word] | span if on else genome[word] & ~span


@inline
def is_specified(layout: Layout, genome: np.ndarray, field: int) -> bool:
    return has_bit(genome, layout.marker[field])


@inline
def generalise(layout: Layout, genome: np.ndarray, field: int) -> None:
    _fill(genome, layout.start[field], layout.marker[field], False)


@inline
def specify(layout: Layout, genome: np.ndarray, field: int, low: int, high: int) -> None:
    """Accept only the codes from `low` to `high`."""
    start = layout.start[field]
    _fill(genome, start, layout.marker[field], True)
    _fill(genome, start + low, start + high, False)


@inline
def set_range(layout: Layout, genome: np.ndarray, field: int, low: int, high: int) -> None:
    """A field that accepts all known codes, or that is asked to accept an unseen one, is empty."""
    codes = layout.marker[field] - layout.start[field]
    if high >= codes or high - low + 1 == codes:
        generalise(layout, genome, field)
    else:
        specify(layout, genome, field, low, high)


@inline
def accepted(layout: Layout, genome: np.ndarray, field: int) -> tuple[int, int]:
    """The lowest and highest code that a specified field accepts."""
    start = layout.start[field]
    first = _next_bit(genome, start, ~ZERO)
    return first - start, _next_bit(genome, first, ZERO) - 1 - start


@inline
def _next_bit(genome: np.ndarray, position: int, flip: np.uint64) -> int:
    """The first set bit from here on, once all words are XORed with `flip`. There must be one."""
    word = position >> 6
    bits = (genome[word] ^ flip) & ~(bit(position) - ONE)
    while not bits:
        word += 1
        bits = genome[word] ^ flip
    return 64 * word + lowest_bit(bits)


@inline
def copy_genome(source: np.ndarray, target: np.ndarray) -> None:
    for word in range(len(source)):
        target[word] = source[word]


@inline
def is_subset(general: np.ndarray, specific: np.ndarray) -> bool:
    extra = ZERO
    for word in range(len(general)):
        extra |= general[word] & ~specific[word]
    return bool(extra < ONE)


@routine
def read_genes(layout: Layout, genomes: np.ndarray, genes: np.ndarray) -> None:
    """Fill `genes[rule, field]` with the lowest and highest accepted code, or -1: don't care."""
    for rule in range(len(genomes)):
        for field in range(len(layout.start)):
            low = high = -1
            if is_specified(layout, genomes[rule], field):
                low, high = accepted(layout, genomes[rule], field)
            genes[rule, field, 0], genes[rule, field, 1] = low, high


@routine
def write_genes(layout: Layout, genes: np.ndarray, genomes: np.ndarray) -> None:
    """The inverse of `read_genes`, into empty genomes."""
    for rule in range(len(genomes)):
        for field in range(len(layout.start)):
            if genes[rule, field, 0] >= 0:
                specify(layout, genomes[rule], field, genes[rule, field, 0], genes[rule, field, 1])
