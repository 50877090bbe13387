"""Selection in the action set: by tournament, by roulette wheel, or by a user's function."""

import numpy as np

from linkagelab.kernels.jit import inline, routine
from linkagelab.kernels.random import geometric, uniform
from linkagelab.xcs.custom import CustomOperators, select
from linkagelab.xcs.matching import Sets
from linkagelab.xcs.population import Population
from linkagelab.xcs.settings import Settings

_SLOT = 2**32 - 1


@inline
def select_parents(
    population: Population,
    sets: Sets,
    size: int,
    numerosity: int,
    winners: np.ndarray,
    custom: CustomOperators,
    settings: Settings,
    rng: np.ndarray,
) -> None:
    """Fill `winners` with slots, and stamp the set with the time of this GA."""
    if custom.selection:
        select(custom, population.rules, sets.members[:size], winners)
    elif settings.roulette:
        spin_wheel(population.rules, sets.members[:size], winners, rng)
    else:
        hold_tournaments(population, sets, size, numerosity, winners, settings, rng)
    now = population.totals[0].steps
    for i in range(size):
        population.rules[sets.members[i]].last_ga = now


@routine
def spin_wheel(
    rules: np.ndarray, members: np.ndarray, winners: np.ndarray, rng: np.ndarray
) -> None:
    """Each winner is drawn in proportion to fitness."""
    total = 0.0
    for i in range(len(members)):
        total += np.float64(rules[members[i]].fitness)
    for winner in range(len(winners)):
        point = uniform(rng) * total
        for i in range(len(members)):
            winners[winner] = members[i]
            point -= np.float64(rules[members[i]].fitness)
            if point < 0:
                break


@inline
def hold_tournaments(
    population: Population,
    sets: Sets,
    size: int,
    numerosity: int,
    winners: np.ndarray,
    settings: Settings,
    rng: np.ndarray,
) -> None:
    """Each micro-classifier takes part with one probability; the best fitness / numerosity wins.

    So the winner's rank is geometric, and the set is sorted only that far.
    """
    for i in range(size):
        slot = sets.members[i]
        rule = population.rules[slot]
        # Positive floats sort as their bits do.
        order = np.float32(rule.fitness / np.float32(rule.numerosity)).view(np.int32)
        sets.sort_keys[i] = np.int64(order) << 32 | np.int64(slot)
    ranked = 0
    for tournament in range(len(winners)):
        rank = geometric(rng, settings.rank_scale)
        if rank >= numerosity:  # nobody took part, so the tournament starts over
            rank %= numerosity
        place = 0
        while rank >= 0:
            if place == ranked:
                _rank_next(sets, size, ranked)
                ranked += 1
            winners[tournament] = sets.ranking[place] & _SLOT
            rank -= population.rules[winners[tournament]].numerosity
            place += 1


@inline
def _rank_next(sets: Sets, size: int, ranked: int) -> None:
    ceiling = sets.ranking[ranked - 1] if ranked else 1 << 62
    best = 0
    for i in range(size):
        key = sets.sort_keys[i]
        best = max(best, key if key < ceiling else 0)
    sets.ranking[ranked] = best
