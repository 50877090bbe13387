"""The population: rules in slots, found by their genome or through an inverted index."""

from typing import NamedTuple

import numpy as np

from linkagelab.kernels.bits import ONE, ZERO, bit, lowest_bit
from linkagelab.kernels.jit import inline, routine
from linkagelab.kernels.random import scramble
from linkagelab.xcs.conditions import copy_genome

MAX_BYTES = 4 << 30
NO_SLOT = -1
_WORD_SALT = np.uint64(0x9E3779B97F4A7C15)  # makes a hash depend on where each word lies

# All that a step updates, in half a cache line.
RULE = np.dtype(
    (
        np.record,
        [
            ("prediction", "f4"),
            ("error", "f4"),
            ("fitness", "f4"),
            ("set_size", "f4"),
            ("experience", "i4"),
            ("numerosity", "i4"),
            ("last_ga", "i8"),
        ],
    )
)
TOTALS = np.dtype(
    (
        np.record,
        [
            ("steps", "i8"),
            ("numerosity", "i8"),
            ("fitness", "f8"),
            ("rules", "i8"),
            ("slots", "i8"),  # no rule lies at or above this slot
            ("free", "i8"),  # the first of the chain of empty slots below it
            ("votes", "i8"),
            ("fitness_bound", "f8"),  # what `votes` assume of the mean fitness; 0 when stale
        ],
    )
)


class Population(NamedTuple):
    rules: np.ndarray  # by slot; an empty slot has numerosity 0
    genomes: np.ndarray  # slot, word
    rejects: np.ndarray  # the genomes transposed: for each genome bit, a bitset over slots
    first_indexed: int  # the genome word at which `rejects` starts
    occupied: np.ndarray  # a bitset over slots
    added: np.ndarray  # a bitset of the slots claimed since a batch of inputs last matched them
    buckets: np.ndarray  # by genome hash, the first slot of a chain
    chain: np.ndarray  # by slot, the next in its bucket, or the next empty slot
    votes: np.ndarray  # by slot, an upper bound of the deletion vote
    vote_sums: np.ndarray  # their sums over runs of 2**run_shift slots
    run_shift: int
    totals: np.ndarray  # one record


def make_population(capacity: int, genome_bits: int, first_indexed: int = 0) -> Population:
    slots = (-(-capacity // 512) | 1) * 512  # an odd count of cache lines spreads the bitsets
    indexed_bits = genome_bits - 64 * first_indexed
    if (needed := slots * ((genome_bits + indexed_bits) // 8 + 64)) > MAX_BYTES:
        raise ValueError(
            f"{capacity:,} rules over {genome_bits:,} attribute values need {needed / 2**30:.1f} "
            f"GB; the limit is {MAX_BYTES >> 30} GB. Lower population_size or drop columns."
        )
    run_shift = max(slots.bit_length() // 2 - 1, 4)
    totals = np.zeros(1, TOTALS)
    totals["free"] = NO_SLOT
    return Population(
        rules=aligned_zeros((slots,), RULE),
        genomes=np.zeros((slots, genome_bits // 64), np.uint64),
        rejects=aligned_zeros((indexed_bits, slots // 64), np.dtype(np.uint64)),
        first_indexed=first_indexed,
        added=np.zeros(slots // 64, np.uint64),
        occupied=aligned_zeros((slots // 64,), np.dtype(np.uint64)),
        buckets=np.full(2 << slots.bit_length(), NO_SLOT, np.int32),
        chain=np.full(slots, NO_SLOT, np.int32),
        votes=np.zeros(slots, np.int64),
        vote_sums=np.zeros((slots >> run_shift) + 1, np.int64),
        run_shift=run_shift,
        totals=totals,
    )


def aligned_zeros(shape: tuple[int, ...], dtype: np.dtype) -> np.ndarray:
    """Zeros that start on a cache line."""
    size = int(np.prod(shape)) * dtype.itemsize
    raw = np.zeros(size + 64, np.uint8)
    skip = -raw.ctypes.data % 64
    return raw[skip : skip + size].view(dtype).reshape(shape)


def living(population: Population) -> np.ndarray:
    """The slots that hold a rule."""
    return np.flatnonzero(population.rules["numerosity"])


@inline
def _bucket_of(population: Population, genome: np.ndarray) -> np.uint64:
    mixed = ZERO
    for word in range(len(genome)):
        mixed += scramble(genome[word] ^ np.uint64(word) * _WORD_SALT)
    return mixed & np.uint64(len(population.buckets) - 1)


@inline
def find(population: Population, genome: np.ndarray) -> int:
    """The slot of the rule with this genome, or NO_SLOT."""
    slot = population.buckets[_bucket_of(population, genome)]
    while slot != NO_SLOT:
        difference = ZERO
        for word in range(len(genome)):
            difference |= genome[word] ^ population.genomes[slot, word]
        if not difference:
            break
        slot = population.chain[slot]
    return int(slot)


@inline
def _toggle_index(population: Population, slot: int) -> None:
    column, mask = np.uint64(slot >> 6), bit(slot)
    population.occupied[column] ^= mask
    for word in range(len(population.rejects) >> 6):
        bits = population.genomes[slot, np.uint64(population.first_indexed + word)]
        while bits:
            population.rejects[np.uint64(64 * word + lowest_bit(bits)), column] ^= mask
            bits &= bits - ONE


@inline
def claim_slot(population: Population, genome: np.ndarray) -> int:
    """Store a new genome. The caller fills in the rule's numbers."""
    totals = population.totals[0]
    slot = totals.free
    if slot == NO_SLOT:
        slot = totals.slots
        totals.slots += 1
    else:
        totals.free = population.chain[slot]
    copy_genome(genome, population.genomes[slot])
    bucket = _bucket_of(population, genome)
    population.chain[slot] = population.buckets[bucket]
    population.buckets[bucket] = slot
    _toggle_index(population, slot)
    population.added[slot >> 6] |= bit(slot)
    totals.rules += 1
    return int(slot)


@inline
def release_slot(population: Population, slot: int) -> None:
    bucket = _bucket_of(population, population.genomes[slot])
    earlier = population.buckets[bucket]
    if earlier == slot:
        population.buckets[bucket] = population.chain[slot]
    else:
        while population.chain[earlier] != slot:
            earlier = population.chain[earlier]
        population.chain[earlier] = population.chain[slot]
    _toggle_index(population, slot)
    totals = population.totals[0]
    population.chain[slot] = totals.free
    totals.free = slot
    totals.rules -= 1


def refill(population: Population, genomes: np.ndarray, rules: np.ndarray, steps: int) -> None:
    """Make these rules the population's only ones, packed into the lowest slots."""
    emptied = population.rules, population.rejects, population.occupied
    for array in (*emptied, population.votes, population.vote_sums):
        array.view(np.uint8)[:] = 0
    population.buckets[:] = NO_SLOT
    fitness = np.cumsum(rules["fitness"], dtype=float)[-1:].sum()  # in one order on every CPU
    population.totals[0] = (steps, rules["numerosity"].sum(), fitness, 0, 0, NO_SLOT, 0, 0)
    population.rules[: len(rules)] = rules
    batch = 2**20 // genomes.shape[1]  # short calls let Ctrl-C through
    for first in range(0, len(genomes), batch):
        _claim_all(population, genomes[first : first + batch])


@routine
def _claim_all(population: Population, genomes: np.ndarray) -> None:
    for rule in range(len(genomes)):
        claim_slot(population, genomes[rule])
