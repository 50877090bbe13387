"""Covering, crossover and mutation, by attribute or by block."""

from collections.abc import Collection, Sequence
from typing import NamedTuple

import numpy as np

from linkagelab.kernels.bits import ONE, lowest_bit
from linkagelab.kernels.jit import inline
from linkagelab.kernels.random import (
    below,
    geometric,
    geometric_scale,
    random_word,
    scramble,
    uniform,
)
from linkagelab.xcs.conditions import Layout, accepted, generalise, is_specified, set_range, specify
from linkagelab.xcs.settings import BLOCKWISE, ONE_POINT, Settings

BLOCK_MUTATIONS = 0.6  # blocks toggled in an offspring, on average


class Operators(NamedTuple):
    """What each operator treats as a whole. A block goes by the index of its first attribute."""

    covering: np.ndarray  # by attribute, its block
    specify_rate: np.ndarray  # by attribute, how often covering specifies its block
    crossover: np.ndarray  # by attribute, its block
    mutation: np.ndarray  # the attributes of the blocks that mutate, block after block
    mutation_edges: np.ndarray  # where each of those blocks starts, and the last ends
    block_gap: float  # the geometric scale of the block mutation rate
    field_gap: float  # and that of mu
    drop_rate: np.ndarray  # by attribute, how often an offspring loses its block; or empty


def make_operators(
    specify_rate: np.ndarray,
    mutation_rate: float,
    blocks: Sequence[Sequence[int]],
    blockwise: Collection[str],
) -> Operators:
    """Blocks for the named operators. To the others, each attribute is a block of its own."""
    alone = np.arange(len(specify_rate), dtype=np.uint64)
    owner = alone.copy()
    for block in blocks:
        owner[list(block)] = min(block)
    mutating = blocks if "mutation" in blockwise else []
    return Operators(
        covering=owner if "covering" in blockwise else alone,
        specify_rate=specify_rate,
        crossover=owner if "crossover" in blockwise else alone,
        mutation=np.array([field for block in mutating for field in block], np.int64),
        mutation_edges=np.cumsum([0, *map(len, mutating)]),
        block_gap=geometric_scale(BLOCK_MUTATIONS / max(len(mutating), 6)),
        field_gap=geometric_scale(mutation_rate),
        drop_rate=np.zeros(0),
    )


@inline
def adopt_input(layout: Layout, genome: np.ndarray, field: int, code: int, rng: np.ndarray) -> None:
    """Accept the input's value: alone or, for a number, within a random interval."""
    low = high = code
    bins = layout.ordered[field]
    if code < bins:
        low, high = max(code - below(rng, bins), 0), min(code + below(rng, bins), bins - 1)
    set_range(layout, genome, field, low, high)


@inline
def covering_genome(
    layout: Layout,
    operators: Operators,
    codes: np.ndarray,
    action: int,
    genome: np.ndarray,
    rng: np.ndarray,
) -> None:
    seed = random_word(rng)
    for field in range(len(codes)):
        if _block_draw(seed, operators.covering[field]) < operators.specify_rate[field]:
            adopt_input(layout, genome, field, int(codes[field]), rng)
        else:
            generalise(layout, genome, field)
    specify(layout, genome, len(codes), action, action)


@inline
def _block_draw(seed: np.uint64, block: np.uint64) -> np.float64:
    """A number in [0, 1) that all attributes of a block share."""
    return np.int64(scramble(seed + block) >> np.uint64(11)) * np.float64(2.0**-53)


@inline
def cross(
    layout: Layout, operators: Operators, kind: int, offspring: np.ndarray, rng: np.ndarray
) -> None:
    """Swap whole blocks with probability 1/2, or all attributes between two cuts."""
    attributes = len(operators.crossover)
    seed = random_word(rng)
    first = last = attributes
    if kind != BLOCKWISE:
        first = below(rng, attributes + 1)
        if kind != ONE_POINT:
            last = below(rng, attributes + 1)
    for word in range(offspring.shape[1]):
        differing = offspring[0, word] ^ offspring[1, word]
        swapped = np.uint64(0)
        while differing:
            field = layout.field_of[64 * word + lowest_bit(differing)]
            later = differing & ~ONE << np.uint64(min(layout.marker[field] - 64 * word, 63))
            if kind == BLOCKWISE:
                swaps = _block_draw(seed, operators.crossover[field]) < 0.5
            else:
                swaps = (field < first) != (field < last)
            swapped |= np.uint64(swaps) * (differing ^ later)
            differing = later
        offspring[0, word] ^= swapped
        offspring[1, word] ^= swapped


@inline
def mutate(
    layout: Layout,
    operators: Operators,
    codes: np.ndarray,
    offspring: np.ndarray,
    first_field: int,
    settings: Settings,
    rng: np.ndarray,
) -> None:
    """Mutate both offspring's blocks, then their fields from `first_field` on.

    The gap to the next change is drawn, so what stays costs nothing.
    """
    if len(operators.drop_rate):
        for child in range(2):
            _drop_blocks(layout, operators, offspring[child], rng)
    n_blocks = len(operators.mutation_edges) - 1
    place = geometric(rng, operators.block_gap) if n_blocks else 0
    while place < 2 * n_blocks:
        child = int(place >= n_blocks)
        _toggle_block(layout, operators, place - child * n_blocks, codes, offspring[child], rng)
        place += 1 + geometric(rng, operators.block_gap)
    fields = len(layout.start) - first_field
    place = geometric(rng, operators.field_gap)
    while place < 2 * fields:
        child = int(place >= fields)
        field = first_field + place - child * fields
        _mutate_field(layout, offspring[child], field, codes, settings.free_mutation, rng)
        place += 1 + geometric(rng, operators.field_gap)


@inline
def _drop_blocks(layout: Layout, operators: Operators, genome: np.ndarray, rng: np.ndarray) -> None:
    seed = random_word(rng)
    for word in range(len(genome)):
        specified = genome[word] & layout.markers[word]
        while specified:
            field = int(layout.field_of[64 * word + lowest_bit(specified)])
            if _block_draw(seed, operators.covering[field]) < operators.drop_rate[field]:
                generalise(layout, genome, field)
            specified &= specified - ONE


@inline
def _toggle_block(
    layout: Layout,
    operators: Operators,
    block: int,
    codes: np.ndarray,
    genome: np.ndarray,
    rng: np.ndarray,
) -> None:
    """Generalise a block that is wholly specified; complete any other from the input."""
    fields = operators.mutation[
        operators.mutation_edges[block] : operators.mutation_edges[block + 1]
    ]
    complete = True
    for i in range(len(fields)):
        complete &= is_specified(layout, genome, fields[i])
    for i in range(len(fields)):
        if complete:
            generalise(layout, genome, fields[i])
        elif not is_specified(layout, genome, fields[i]):
            adopt_input(layout, genome, fields[i], int(codes[fields[i]]), rng)


@inline
def _mutate_field(
    layout: Layout, genome: np.ndarray, field: int, codes: np.ndarray, free: bool, rng: np.ndarray
) -> None:
    """Niche mutation toggles between "don't care" and the input; free mutation ignores it."""
    values = layout.marker[field] - layout.start[field]
    is_action = field == len(codes)
    bins = layout.ordered[field]
    if not is_specified(layout, genome, field):
        code = below(rng, values) if free and not bins else int(codes[field])
        adopt_input(layout, genome, field, code, rng)
    elif not is_action and (not (free or bins) or uniform(rng) < 0.5):
        generalise(layout, genome, field)
    elif values > 1:
        low, high = accepted(layout, genome, field)
        if high < bins:
            low, high = _move_bound(low, high, bins, rng)
        else:
            other = below(rng, values - 1)
            low = high = other + (other >= low)
        set_range(layout, genome, field, low, high)


@inline
def _move_bound(low: int, high: int, bins: int, rng: np.ndarray) -> tuple[int, int]:
    """Move one end of an interval either way, by up to an eighth of the bins."""
    distance = (1 + below(rng, (bins + 7) // 8)) * (2 * below(rng, 2) - 1)
    if below(rng, 2):
        return min(max(low + distance, 0), high), high
    return low, max(min(high + distance, bins - 1), low)
