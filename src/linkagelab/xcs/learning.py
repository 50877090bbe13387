"""The two halves of a step, for all variants and all tasks: deciding, and learning."""

from typing import NamedTuple

import numpy as np

from linkagelab.kernels.jit import inline, routine
from linkagelab.kernels.random import below
from linkagelab.xcs.batches import InputBatch
from linkagelab.xcs.conditions import Layout
from linkagelab.xcs.deletion import delete_excess
from linkagelab.xcs.evolution import Breeder, cover, evolve
from linkagelab.xcs.matching import Sets, form_action_set, is_advocated, match_row
from linkagelab.xcs.population import Population
from linkagelab.xcs.selection import select_parents
from linkagelab.xcs.settings import Settings
from linkagelab.xcs.subsumption import subsume_action_set
from linkagelab.xcs.update import update


class SystemState(NamedTuple):
    """All that a step reads and changes."""

    population: Population
    layout: Layout
    sets: Sets
    breeder: Breeder
    settings: Settings
    rng: np.ndarray


@inline
def decide(state: SystemState, codes: np.ndarray) -> int:
    """Cover each action that the match set, that of `codes`, lacks, and choose an action to try."""
    population, layout, sets, breeder, settings, rng = state
    actions = layout.marker[-1] - layout.start[-1]
    for action in range(actions):
        if not is_advocated(population, layout, action, sets):
            cover(population, layout, sets, breeder, codes, action, settings, rng)
    return below(rng, actions)


@inline
def learn(state: SystemState, codes: np.ndarray, action: int, payoff: np.float32) -> None:
    """Update and evolve the rules of the match set, that of `codes`, that advocate the action."""
    population, layout, sets, breeder, settings, rng = state
    size = form_action_set(population, layout, action, sets)
    if size:
        numerosity, age = update(population, sets, size, payoff, settings)
        if settings.action_set_subsumption:
            size = subsume_action_set(population, sets.members[:size], settings)
        if age > settings.ga_threshold:
            winners, custom = breeder.winners, breeder.custom
            select_parents(population, sets, size, numerosity, winners, custom, settings, rng)
            evolve(population, layout, breeder, codes, settings, rng)
    delete_excess(population, settings, rng)


@routine
def learn_rows(
    state: SystemState,
    rows: np.ndarray,
    batch: InputBatch,
    rewards: np.ndarray,
    actions: np.ndarray,
) -> None:
    """Single-step problems. Of each row's rewards, the system sees only that of its action."""
    for row in range(len(rows)):
        state.population.totals[0].steps += 1
        match_row(state.population, state.layout, rows, batch, row, state.sets)
        actions[row] = action = decide(state, rows[row])
        learn(state, rows[row], action, rewards[row, action])
