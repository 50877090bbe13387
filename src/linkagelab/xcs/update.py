"""Reinforcement: the action set's rules learn from a payoff."""

import numpy as np

from linkagelab.kernels.jit import inline
from linkagelab.xcs.deletion import keep_vote
from linkagelab.xcs.matching import Sets
from linkagelab.xcs.population import Population
from linkagelab.xcs.settings import Settings

UNIT = np.float32(1)
FLOOR = np.float32(1e-20)  # decaying numbers stop here, as subnormal floats are very slow
MAX_EXPERIENCE = 2**30


@inline
def update(
    population: Population, sets: Sets, size: int, payoff: np.float32, settings: Settings
) -> tuple[int, float]:
    """Update the action set. Returns its numerosity and the mean steps since its last GA."""
    numerosity = stamps = np.int64(0)
    for i in range(size):
        rule = population.rules[sets.members[i]]
        numerosity += rule.numerosity
        stamps += rule.numerosity * rule.last_ga
    if settings.gradient:
        fitness = np.float32(0)
        for i in range(size):
            fitness += population.rules[sets.members[i]].fitness
        _update_estimates(population, sets, size, payoff, np.float32(numerosity), fitness, settings)
    else:
        _update_estimates(population, sets, size, payoff, np.float32(numerosity), None, settings)
    _update_fitness(population, sets, size, settings)
    return int(numerosity), float(population.totals[0].steps - stamps / numerosity)


@inline
def _update_estimates(
    population: Population,
    sets: Sets,
    size: int,
    payoff: np.float32,
    set_size: np.float32,
    set_fitness: np.float32 | None,
    settings: Settings,
) -> None:
    """The error learns first, from the old prediction. Young rules take plain averages.

    Given the set's fitness, an older rule's prediction moves only by its share of that: the
    gradient form of Butz, Goldberg and Lanzi (2005).
    """
    for i in range(size):
        rule = population.rules[sets.members[i]]
        experience = min(rule.experience + 1, MAX_EXPERIENCE)
        rate = max(UNIT / np.float32(experience), settings.learning_rate)
        difference = payoff - rule.prediction
        error = max(rule.error + rate * (abs(difference) - rule.error), FLOOR)
        step = rate
        if set_fitness is not None:
            step = rate if rate > settings.learning_rate else rate * rule.fitness / set_fitness
        prediction = rule.prediction + step * difference
        rule.prediction = prediction if abs(prediction) > FLOOR else FLOOR
        rule.set_size += rate * (set_size - rule.set_size)
        rule.error, rule.experience = error, experience
        sets.accuracy[i] = accuracy(error, settings) * np.float32(rule.numerosity)


@inline
def accuracy(error: np.float32, settings: Settings) -> np.float32:
    ratio = min(settings.error_threshold / error, UNIT)
    falling = settings.accuracy_falloff
    for _ in range(settings.accuracy_power):
        falling *= ratio
    return UNIT if error < settings.error_threshold else max(falling, FLOOR)


@inline
def _update_fitness(population: Population, sets: Sets, size: int, settings: Settings) -> None:
    """Fitness moves towards each rule's share of the set's accuracy."""
    total_accuracy = np.float32(0)
    for i in range(size):
        total_accuracy += sets.accuracy[i]
    share = UNIT / total_accuracy
    totals = population.totals[0]
    bound = np.float32(totals.fitness_bound)
    fitness_change, vote_change = 0.0, 0
    for i in range(size):
        slot = sets.members[i]
        rule = population.rules[slot]
        old = rule.fitness
        rule.fitness = max(old + settings.learning_rate * (sets.accuracy[i] * share - old), FLOOR)
        fitness_change += np.float64(rule.fitness) - np.float64(old)
        vote_change += keep_vote(population, slot, bound, settings)
    totals.fitness += fitness_change
    totals.votes += vote_change
