"""Subsumption: an experienced, accurate rule absorbs the rules that it is more general than."""

from typing import Any

import numpy as np

from linkagelab.kernels.bits import count_common
from linkagelab.kernels.jit import inline, routine
from linkagelab.xcs.conditions import is_subset
from linkagelab.xcs.deletion import add_copies, remove_copies
from linkagelab.xcs.population import NO_SLOT, Population
from linkagelab.xcs.settings import Settings


@inline
def _may_subsume(rule: Any, settings: Settings) -> bool:
    experienced = rule.experience > settings.subsumption_threshold
    return bool(experienced & (rule.error < settings.error_threshold))


@inline
def subsuming_parent(
    population: Population, parents: np.ndarray, genome: np.ndarray, settings: Settings
) -> int:
    """The slot of a parent that subsumes this offspring, or NO_SLOT."""
    for i in range(2):
        slot = parents[i]
        if _may_subsume(population.rules[slot], settings) & is_subset(
            population.genomes[slot], genome
        ):
            return int(slot)
    return NO_SLOT


@routine
def subsume_action_set(population: Population, members: np.ndarray, settings: Settings) -> int:
    """Let the most general subsumer absorb others. Returns how many members stay, in front."""
    general, fewest = NO_SLOT, 1 << 62
    for i in range(len(members)):
        if _may_subsume(population.rules[members[i]], settings):
            genome = population.genomes[members[i]]
            rejected = count_common(genome, genome)
            if rejected < fewest:
                general, fewest = int(np.int64(members[i])), rejected
    if general == NO_SLOT:
        return len(members)
    size = 0
    for i in range(len(members)):
        slot = int(np.int64(members[i]))
        if slot != general and is_subset(population.genomes[general], population.genomes[slot]):
            copies = int(np.int64(population.rules[slot].numerosity))
            remove_copies(population, slot, copies, settings)
            add_copies(population, general, copies, settings)
        else:
            members[size] = slot
            size += 1
    return size
