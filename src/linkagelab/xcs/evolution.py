"""Where new rules come from: covering, and the genetic algorithm."""

from typing import NamedTuple

import numpy as np

from linkagelab.kernels.jit import inline
from linkagelab.kernels.random import uniform
from linkagelab.xcs.conditions import Layout, copy_genome
from linkagelab.xcs.custom import CustomOperators, vary
from linkagelab.xcs.deletion import add_copies
from linkagelab.xcs.matching import Sets, join
from linkagelab.xcs.model import PopulationModel, encode, expects_nothing
from linkagelab.xcs.population import NO_SLOT, Population, claim_slot, find
from linkagelab.xcs.sampling import Sampler, copy_groups, decode, sample_network
from linkagelab.xcs.settings import COPY_GROUPS, CUSTOM, NONE, Settings
from linkagelab.xcs.subsumption import subsuming_parent
from linkagelab.xcs.update import FLOOR
from linkagelab.xcs.variation import Operators, covering_genome, cross, mutate

COVER_PREDICTION, COVER_ERROR, COVER_FITNESS = 10.0, 0.0, 0.01
FITNESS_INHERITED = 0.1


class Breeder(NamedTuple):
    """How new rules are made."""

    recombination: int
    operators: Operators
    custom: CustomOperators
    model: PopulationModel
    sampler: Sampler
    winners: np.ndarray  # of a GA's selection: the two parents, then the local rules
    offspring: np.ndarray  # two genomes


@inline
def cover(
    population: Population,
    layout: Layout,
    sets: Sets,
    breeder: Breeder,
    codes: np.ndarray,
    action: int,
    settings: Settings,
    rng: np.ndarray,
) -> None:
    genome = breeder.offspring[0]
    covering_genome(layout, breeder.operators, codes, action, genome, rng)
    slot = _add_rule(population, genome, COVER_PREDICTION, COVER_ERROR, COVER_FITNESS, 1.0)
    add_copies(population, slot, 1, settings)
    join(sets, slot)


@inline
def evolve(
    population: Population,
    layout: Layout,
    breeder: Breeder,
    codes: np.ndarray,
    settings: Settings,
    rng: np.ndarray,
) -> None:
    parents, offspring = breeder.winners, breeder.offspring
    for child in range(2):
        copy_genome(population.genomes[parents[child]], offspring[child])
    if breeder.recombination != NONE and uniform(rng) < settings.crossover_rate:
        if breeder.recombination < CUSTOM:
            cross(layout, breeder.operators, breeder.recombination, offspring, rng)
        elif breeder.recombination == CUSTOM:
            vary(breeder.custom, layout, codes, offspring, True)
        else:
            _sample_model(population, layout, breeder, codes, settings, rng)
    first_field = 0
    if breeder.custom.mutation:
        vary(breeder.custom, layout, codes, offspring, False)
        first_field = len(codes)
    mutate(layout, breeder.operators, codes, offspring, first_field, settings, rng)
    mother, father = population.rules[parents[0]], population.rules[parents[1]]
    prediction = (np.float64(mother.prediction) + father.prediction) / 2
    error = (np.float64(mother.error) + father.error) / 2
    set_size = (np.float64(mother.set_size) + father.set_size) / 2
    fitness = (mother.fitness / mother.numerosity + father.fitness / father.numerosity) / 2
    for child in range(2):
        slot = subsuming_parent(population, parents, offspring[child], settings)
        if slot == NO_SLOT:
            slot = find(population, offspring[child])
        if slot == NO_SLOT:
            inherited = FITNESS_INHERITED * fitness
            slot = _add_rule(population, offspring[child], prediction, error, inherited, set_size)
        add_copies(population, slot, 1, settings)


@inline
def _sample_model(
    population: Population,
    layout: Layout,
    breeder: Breeder,
    codes: np.ndarray,
    settings: Settings,
    rng: np.ndarray,
) -> None:
    model, encoded = breeder.model, breeder.sampler.encoded
    for i in range(len(encoded)):
        encode(population, breeder.winners[i], model.encoding, encoded[i], rng)
    if breeder.recombination == COPY_GROUPS:
        donors = encoded[2:] if len(encoded) > 2 else model.sample
        for child in range(2):
            copy_groups(model.groups, donors, encoded[child], rng)
    else:
        position = model.encoding.position
        sample_network(model.network, position, breeder.sampler, settings.mcmc_steps, rng)
    for child in range(2):
        flip = expects_nothing(population, breeder.winners[child])
        decode(layout, model.encoding, encoded[child], flip, codes, breeder.offspring[child], rng)


@inline
def _add_rule(
    population: Population,
    genome: np.ndarray,
    prediction: float,
    error: float,
    fitness: float,
    set_size: float,
) -> int:
    """A new rule, as yet without copies."""
    slot = claim_slot(population, genome)
    rule, totals = population.rules[slot], population.totals[0]
    rule.prediction, rule.error, rule.set_size = prediction, error, set_size
    rule.fitness = max(np.float32(fitness), FLOOR)
    rule.experience, rule.last_ga = 0, totals.steps
    totals.fitness += rule.fitness
    return slot
