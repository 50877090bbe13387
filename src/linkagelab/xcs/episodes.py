"""Multi-step problems: an action's payoff is its reward and the discounted best that follows."""

from typing import NamedTuple

import numpy as np

from linkagelab.kernels.jit import routine
from linkagelab.kernels.random import below, uniform
from linkagelab.problems.mazes import FOOD, MazeTables, sense
from linkagelab.xcs.deletion import delete_excess
from linkagelab.xcs.learning import SystemState, decide, learn
from linkagelab.xcs.matching import fill_prediction_array, match

NO_ACTION = -1
CELL, MOVES, EPISODES_LEFT = range(3)


class Transitions(NamedTuple):
    """A run of steps. The row after the last holds the input and action that await their payoff."""

    codes: np.ndarray
    actions: np.ndarray  # NO_ACTION before an episode starts
    payoffs: np.ndarray
    length: np.ndarray  # one number


class Policy(NamedTuple):
    discount: float
    exploration: float
    prior: np.ndarray  # by action, the payoff where no rule matches
    payoffs: np.ndarray  # working memory for the prediction array


@routine
def advance(
    state: SystemState,
    policy: Policy,
    transitions: Transitions,
    codes: np.ndarray,
    reward: float,
    ended: bool,
) -> int:
    """Decide on a new input, unless the task has ended, and learn from the step that led to it."""
    population, layout, sets, _, settings, rng = state
    action, payoff = NO_ACTION, reward
    if not ended:
        match(population, layout, codes, sets)
        action = decide(state, codes)
        fill_prediction_array(population, layout, sets, settings, policy.prior, policy.payoffs)
        best = 0
        for other in range(len(policy.payoffs)):
            best = other if policy.payoffs[other] > policy.payoffs[best] else best
        payoff += policy.discount * policy.payoffs[best]
        if uniform(rng) >= policy.exploration:
            action = best
    last = transitions.length[0]
    if transitions.actions[last] == NO_ACTION:
        delete_excess(population, settings, rng)
    else:
        # Matching again is cheap, and right whatever has been bred or deleted since.
        population.totals[0].steps += 1
        match(population, layout, transitions.codes[last], sets)
        transitions.payoffs[last] = payoff
        learn(state, transitions.codes[last], transitions.actions[last], transitions.payoffs[last])
        transitions.length[0] = last = last + 1
    for field in range(len(codes)):
        transitions.codes[last, field] = codes[field]
    transitions.actions[last] = action
    return action


@routine
def explore_maze(
    state: SystemState,
    policy: Policy,
    transitions: Transitions,
    maze: MazeTables,
    place: np.ndarray,
    codes: np.ndarray,
    food_reward: float,
    steps: int,
) -> None:
    """Take so many steps, or finish the episodes. `place` holds CELL, MOVES and EPISODES_LEFT."""
    while transitions.length[0] < steps and place[EPISODES_LEFT]:
        action = transitions.actions[transitions.length[0]]
        if action == NO_ACTION:
            place[CELL], place[MOVES] = below(state.rng, len(maze.moves)), 0
        else:
            place[CELL] = maze.moves[place[CELL], action]
            place[MOVES] += 1
        fed = place[CELL] == FOOD
        sense(maze, place[CELL], codes, state.rng)
        advance(state, policy, transitions, codes, food_reward if fed else 0.0, fed)
        if fed or place[MOVES] == maze.max_steps:
            transitions.actions[transitions.length[0]] = NO_ACTION
            place[EPISODES_LEFT] -= 1
