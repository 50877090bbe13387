"""Tournament selection in the action set.

Each micro-classifier takes part with the same probability, and the participant with the highest
fitness / numerosity wins. So the winner's rank is geometric, and the set is sorted only that far.
"""

import numpy as np

from linkagelab.kernels.jit import inline
from linkagelab.kernels.random import geometric
from linkagelab.xcs.matching import Sets
from linkagelab.xcs.population import Population
from linkagelab.xcs.settings import Settings

_SLOT = 2**32 - 1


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
    """Fill `winners` with slots, and stamp the set with the time of this GA."""
    now = population.totals[0].steps
    for i in range(size):
        slot = sets.members[i]
        rule = population.rules[slot]
        rule.last_ga = now
        # Positive floats sort as their bits do.
        order = np.float32(rule.fitness / np.float32(rule.numerosity)).view(np.int32)
        sets.merit[i] = np.int64(order) << 32 | np.int64(slot)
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
        merit = sets.merit[i]
        best = max(best, merit if merit < ceiling else 0)
    sets.ranking[ranked] = best
