"""Match sets, action sets and the prediction array."""

from typing import NamedTuple

import numpy as np

from linkagelab.kernels.bits import ONE, bit, lowest_bit
from linkagelab.kernels.jit import inline, routine
from linkagelab.xcs.batches import InputBatch, match_in_batch
from linkagelab.xcs.conditions import Layout
from linkagelab.xcs.population import Population, aligned_zeros
from linkagelab.xcs.settings import REWARD, Settings

MAX_PRECISION = np.float32(1e12)  # keeps weights within single precision
PRIOR_WEIGHT = 1e-12  # the fitness of the prior: it decides only where no rule does


class Sets(NamedTuple):
    """Working memory for one step."""

    matched: np.ndarray  # the match set, as a bitset over slots
    members: np.ndarray  # the slots of the action set
    pending_bits: np.ndarray  # words of the action set that are still to be listed
    pending_slots: np.ndarray  # and the first slot of each
    accuracy: np.ndarray  # by member
    sort_keys: np.ndarray  # by member: fitness / numerosity in the high bits, the slot in the low
    ranking: np.ndarray  # the highest sort keys, in order


def make_sets(population: Population) -> Sets:
    slots, words = len(population.rules), len(population.occupied)
    return Sets(
        matched=aligned_zeros((words,), np.dtype(np.uint64)),
        members=np.zeros(slots, np.uint32),
        pending_bits=np.zeros(words + 1, np.uint64),
        pending_slots=np.zeros(words + 1, np.uint32),
        accuracy=np.zeros(slots, np.float32),
        sort_keys=np.zeros(slots, np.int64),
        ranking=np.zeros(slots, np.int64),
    )


@inline
def _words_in_use(population: Population) -> int:
    return int((population.totals[0].slots + 511) >> 9 << 3)


@inline
def _bit_of(layout: Layout, field: int, code: int) -> np.uint64:
    return np.uint64(layout.start[field] + code)


@inline
def match(population: Population, layout: Layout, codes: np.ndarray, sets: Sets) -> None:
    """Keep the rules that reject none of the input's values, four attributes a pass."""
    words, last = _words_in_use(population), len(codes) - 1
    matched = sets.matched
    for word in range(words):
        matched[word] = population.occupied[word]
    for first in range(0, last + 1, 4):
        second, third, fourth = min(first + 1, last), min(first + 2, last), min(first + 3, last)
        a = population.rejects[_bit_of(layout, first, codes[first])]
        b = population.rejects[_bit_of(layout, second, codes[second])]
        c = population.rejects[_bit_of(layout, third, codes[third])]
        d = population.rejects[_bit_of(layout, fourth, codes[fourth])]
        for word in range(words):
            matched[word] &= ~(a[word] | b[word] | c[word] | d[word])


@inline
def match_row(
    population: Population,
    layout: Layout,
    rows: np.ndarray,
    batch: InputBatch,
    row: int,
    sets: Sets,
) -> None:
    """By whichever is indexed: the batch of rows, or the population's conditions."""
    if population.first_indexed:
        match_in_batch(population, layout, batch, row, sets.matched)
    else:
        match(population, layout, rows[row], sets)


@inline
def _action_row(population: Population, layout: Layout, action: int) -> np.uint64:
    """Where `rejects` holds the rules that do not advocate the action."""
    return _bit_of(layout, -1, action - 64 * population.first_indexed)


@inline
def join(sets: Sets, slot: int) -> None:
    """Add a new rule to the match set. Words above those in use are always empty."""
    sets.matched[slot >> 6] |= bit(slot)


@inline
def is_advocated(population: Population, layout: Layout, action: int, sets: Sets) -> bool:
    others = population.rejects[_action_row(population, layout, action)]
    word, words = 0, _words_in_use(population)
    while word < words and not sets.matched[word] & ~others[word]:
        word += 1
    return word < words


@inline
def form_action_set(population: Population, layout: Layout, action: int, sets: Sets) -> int:
    """List the matching rules that advocate the action, and return their count.

    Each round takes one rule from every word that has any left, which needs no branch that
    depends on the data.
    """
    others = population.rejects[_action_row(population, layout, action)]
    pending = size = np.uint64(0)
    for word in range(_words_in_use(population)):
        bits = sets.matched[word] & ~others[word]
        sets.pending_bits[pending], sets.pending_slots[pending] = bits, 64 * word
        pending += np.uint64(bits != 0)
    while pending:
        kept = np.uint64(0)
        for i in range(pending):
            bits, first = sets.pending_bits[i], sets.pending_slots[i]
            sets.members[size] = first + lowest_bit(bits)
            size += ONE
            bits &= bits - ONE
            sets.pending_bits[kept], sets.pending_slots[kept] = bits, first
            kept += np.uint64(bits != 0)
        pending = kept
    return int(np.int64(size))


@inline
def fill_prediction_array(
    population: Population,
    layout: Layout,
    sets: Sets,
    settings: Settings,
    prior: np.ndarray,
    payoffs: np.ndarray,
) -> None:
    """By action, the fitness-weighted mean of the match set's predictions.

    Inverse-variance mixing also divides each weight by the rule's squared error, which for an
    untried rule is taken to be the whole reward.
    """
    for action in range(len(payoffs)):
        weight, weighted = PRIOR_WEIGHT, PRIOR_WEIGHT * prior[action]
        for i in range(form_action_set(population, layout, action, sets)):
            rule = population.rules[sets.members[i]]
            own = rule.fitness
            if settings.inverse_variance:
                error = max(rule.error, settings.error_threshold) if rule.experience else REWARD
                own *= min(REWARD / error, MAX_PRECISION) ** 2
            weight += np.float64(own)
            weighted += np.float64(own * rule.prediction)
        payoffs[action] = weighted / weight


@routine
def predict_payoffs(
    population: Population,
    layout: Layout,
    sets: Sets,
    settings: Settings,
    rows: np.ndarray,
    batch: InputBatch,
    prior: np.ndarray,
    payoffs: np.ndarray,
) -> None:
    """Each row's prediction array."""
    for row in range(len(rows)):
        match_row(population, layout, rows, batch, row, sets)
        fill_prediction_array(population, layout, sets, settings, prior, payoffs[row])
