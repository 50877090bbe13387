"""Matching for wide tables: each rule against many inputs at once.

The population's index costs a pass over all rules for every attribute, though a rule on a wide
table specifies only a few. Where the inputs are known in advance, it is they that are indexed, and
a rule costs one pass over them for each attribute that it specifies. The match sets are the same.
"""

from typing import NamedTuple

import numpy as np

from linkagelab.kernels.bits import ONE, ZERO, bit, lowest_bit
from linkagelab.kernels.jit import routine
from linkagelab.xcs.conditions import Layout, accepted
from linkagelab.xcs.population import Population

BATCH_ROWS = 2048
WIDE_GENOME = 2048  # bits; above it, batches are quicker than the population's index


class InputBatch(NamedTuple):
    """Bitsets over some inputs. They have no words if the population indexes its conditions."""

    below: np.ndarray  # by genome bit, the inputs with a lower code in its field
    matches: np.ndarray  # word, slot: the inputs that each rule matches
    unmatched: np.ndarray  # a bitset of the slots for which that is not yet known
    remaining: np.ndarray  # working memory for one rule


def make_batch(
    population: Population, layout: Layout, rows: np.ndarray, learning: bool
) -> InputBatch:
    """While learning, the batch also hears of the rules that the population gains."""
    words = -(-len(rows) // 64) if population.first_indexed else 0
    below = np.zeros((words, len(layout.field_of)), np.uint64)
    if words:
        _index_inputs(layout, rows, below)
    slots = len(population.rules) + 8  # a further cache line spreads the words of one rule
    matches = np.zeros((words, slots), np.uint64)
    unmatched = population.added if learning else np.empty_like(population.added)
    unmatched[:] = population.occupied
    return InputBatch(below.T.copy(), matches, unmatched, np.zeros(words, np.uint64))


@routine
def _index_inputs(layout: Layout, rows: np.ndarray, below: np.ndarray) -> None:
    for row in range(len(rows)):
        for field in range(rows.shape[1]):
            below[row >> 6, np.uint64(layout.start[field] + rows[row, field])] |= bit(row)
    for word in range(len(below)):
        for field in range(rows.shape[1]):
            lower = ZERO
            for position in range(layout.start[field], layout.marker[field] + 1):
                below[word, position], lower = lower, lower | below[word, position]


@routine
def match_in_batch(
    population: Population, layout: Layout, batch: InputBatch, row: int, matched: np.ndarray
) -> None:
    """Fill in the match set of one of the batch's inputs."""
    matches, shift = batch.matches[row >> 6], np.uint64(row & 63)
    for word in range((population.totals[0].slots + 63) >> 6):
        added = batch.unmatched[word] & population.occupied[word]
        while added:
            _match_rule(population, layout, batch, 64 * word + lowest_bit(added))
            added &= added - ONE
        batch.unmatched[word] = bits = ZERO
        for i in range(64):
            bits |= (matches[np.uint64(64 * word + i)] >> shift & ONE) << np.uint64(i)
        matched[word] = bits & population.occupied[word]


@routine
def _match_rule(population: Population, layout: Layout, batch: InputBatch, slot: int) -> None:
    genome, remaining = population.genomes[slot], batch.remaining
    for i in range(len(remaining)):
        remaining[i] = ~ZERO
    for word in range(len(genome)):
        specified = genome[word] & layout.markers[word]
        while specified:
            field = int(layout.field_of[64 * word + lowest_bit(specified)])
            low, high = accepted(layout, genome, field)
            start = layout.start[field]
            too_low, low_enough = batch.below[start + low], batch.below[start + high + 1]
            for i in range(len(remaining)):
                remaining[i] &= low_enough[i] & ~too_low[i]
            specified &= specified - ONE
    for i in range(len(remaining)):
        batch.matches[i, slot] = remaining[i]
