"""Roulette-wheel deletion that is exact, yet never scans the population.

A vote grows with the population's mean fitness, which changes at every step. So votes are kept
as whole numbers under an upper bound of that mean, in two levels of sums, and a rule that the
wheel picks is accepted with the ratio of its true vote to its kept one.
"""

from typing import Any

import numpy as np

from linkagelab.kernels.jit import inline, routine
from linkagelab.kernels.random import uniform
from linkagelab.xcs.population import Population, release_slot
from linkagelab.xcs.settings import Settings

SLACK = 1.06  # the bound's headroom over the mean fitness
RESOLUTION = np.float32(16)  # whole numbers per unit of vote
MAX_VOTE = np.float32(2.0**38)  # keeps the sums of up to 2**24 slots within 64 bits


@inline
def vote(rule: Any, mean_fitness: np.float32, settings: Settings) -> np.float32:
    numerosity = np.float32(rule.numerosity)
    expected = mean_fitness * numerosity
    is_poor = (rule.experience > settings.deletion_threshold) & (
        rule.fitness < settings.deletion_fraction * expected
    )
    penalty = expected / rule.fitness
    factor = penalty if is_poor else np.float32(1)
    return min(RESOLUTION * rule.set_size * numerosity * factor, MAX_VOTE)


@inline
def keep_vote(population: Population, slot: Any, bound: np.float32, settings: Settings) -> int:
    """Renew a rule's kept vote and its run's sum. Returns the change, for the total."""
    rule = population.rules[slot]
    kept = np.int64(vote(rule, bound, settings)) + np.int64(rule.numerosity > 0)
    change = kept - population.votes[slot]
    population.votes[slot] = kept
    population.vote_sums[np.uint64(slot) >> np.uint64(population.run_shift)] += change
    return int(change)


@inline
def add_copies(population: Population, slot: int, copies: int, settings: Settings) -> None:
    """Change a rule's numerosity."""
    totals = population.totals[0]
    population.rules[slot].numerosity += copies
    totals.numerosity += copies
    totals.votes += keep_vote(population, slot, np.float32(totals.fitness_bound), settings)


@inline
def remove_copies(population: Population, slot: int, copies: int, settings: Settings) -> None:
    add_copies(population, slot, -copies, settings)
    if population.rules[slot].numerosity == 0:
        population.totals[0].fitness -= population.rules[slot].fitness
        release_slot(population, slot)


@routine
def _recount(population: Population, bound: np.float32, settings: Settings) -> None:
    totals = population.totals[0]
    totals.fitness_bound = bound
    for slot in range(totals.slots):
        totals.votes += keep_vote(population, slot, bound, settings)


@inline
def choose_for_deletion(population: Population, settings: Settings, rng: np.ndarray) -> int:
    totals = population.totals[0]
    mean_fitness = np.float32(totals.fitness / totals.numerosity)
    if not totals.fitness_bound / SLACK**2 <= mean_fitness <= totals.fitness_bound:
        _recount(population, np.float32(mean_fitness * SLACK), settings)
    while True:
        point = min(np.int64(uniform(rng) * totals.votes), totals.votes - 1)
        run = 0
        while point >= population.vote_sums[run]:
            point -= population.vote_sums[run]
            run += 1
        slot = run << population.run_shift
        while point >= population.votes[slot]:
            point -= population.votes[slot]
            slot += 1
        if point + uniform(rng) < vote(population.rules[slot], mean_fitness, settings):
            return slot


@inline
def delete_excess(population: Population, settings: Settings, rng: np.ndarray) -> None:
    totals = population.totals[0]
    while totals.numerosity > settings.population_size:
        remove_copies(population, choose_for_deletion(population, settings, rng), 1, settings)
