"""Multi-step XCS, for Gymnasium environments."""

import math
from collections.abc import Callable
from dataclasses import KW_ONLY, dataclass
from typing import Annotated, Any, Self

import numpy as np
from annotated_types import Interval
from gymnasium import Env
from sklearn.base import BaseEstimator
from tqdm import tqdm

from linkagelab.data.parameters import check_parameters
from linkagelab.kernels.random import generator
from linkagelab.problems.mazes import FOOD_REWARD, Maze
from linkagelab.xcs.base import BaseXCS
from linkagelab.xcs.episodes import (
    EPISODES_LEFT,
    MOVES,
    NO_ACTION,
    Policy,
    Trail,
    advance,
    explore_maze,
)
from linkagelab.xcs.memory import PayoffMemory
from linkagelab.xcs.parameters import (
    Count,
    Crossover,
    Mixing,
    Positive,
    Probability,
    Size,
    Threshold,
)
from linkagelab.xcs.schedule import MAX_RUN, Schedule
from linkagelab.xcs.settings import REWARD
from linkagelab.xcs.spaces import ObservationCoder, list_actions

ERROR_WINDOW = 1_000


@dataclass(eq=False, repr=False)
class XCSAgent(BaseXCS, BaseEstimator):
    """Multi-step XCS (Wilson, 1995), for a Gymnasium environment with discrete actions.

    Rules predict an action's reward plus the discounted best prediction of the next step.

    Parameters
    ----------
    population_size : N, the most micro-classifiers.
    discount : gamma, the weight of the next step's payoff.
    exploration : how often `learn` takes a random action in place of the best.
    max_episode_steps : where `learn` ends an episode that the environment does not.
    error_threshold, model_error : as for `XCSClassifier`, on a scale where the largest reward
        so far, in absolute value, is 1000. The units of the rewards thus do not matter.
    ga_threshold : theta_GA; by default 25 for each action.
    max_bins : the number of bins, of equal width, for each number of a Box.

    All others are those of `XCSClassifier`. Several have other defaults here, since payoffs
    shrink with the distance to a reward, and move while the rules that they come from learn.
    """

    population_size: Size = 6_000
    _: KW_ONLY
    discount: Annotated[float, Interval(ge=0, le=1)] = 0.71
    exploration: Probability = 1.0
    gradient: bool = True
    mixing: Mixing = "inverse-variance"
    max_episode_steps: Positive = 10_000
    crossover: Crossover = "uniform"
    error_threshold: Threshold = 0.2
    deletion_threshold: Count = 200
    subsumption_threshold: Count = 200

    def learn(self, env: Env[Any, Any], episodes: int) -> Self:
        """Learn from so many further episodes. `random_state` also seeds the environment."""
        if not isinstance(episodes, int | np.integer) or episodes < 0:
            raise ValueError(f"episodes must be a whole number, at least 0; got {episodes!r}.")
        check_parameters(self)
        if not self.__sklearn_is_fitted__():
            self._start(env)
        elif (env.observation_space, env.action_space) != (self._coder.space, self._action_space):
            raise ValueError("This environment's spaces are not those that the agent learned in.")
        n_actions, n_attributes = len(self._choices), len(self._coder.encoder.columns)
        policy = Policy(float(self.discount), float(self.exploration), *np.zeros((2, n_actions)))
        trail = Trail(
            np.empty((MAX_RUN + 1, n_attributes), np.uint16),
            np.full(MAX_RUN + 1, NO_ACTION),
            np.empty(MAX_RUN + 1, np.float32),
            np.zeros(1, np.int64),
        )
        place = np.array([0, 0, episodes])
        explore: Callable[..., None] = self._in_maze if type(env) is Maze else self._in_environment
        with tqdm(total=episodes, unit="episode", disable=not self.verbose) as progress:
            while left := int(place[EPISODES_LEFT]):
                with self._schedule.run() as steps:
                    explore(env, policy, trail, place, steps)
                self._remember(trail)
                progress.update(left - int(place[EPISODES_LEFT]))
        return self

    def act(self, observation: Any) -> Any:
        """The action with the highest prediction. Changes nothing."""
        best = self.predict_payoff([observation])[0].argmax()
        return self._choices[best]

    def predict(self, observations: Any) -> np.ndarray:
        """`act` for many observations."""
        best = self.predict_payoff(observations).argmax(axis=1)
        return np.array(self._choices)[best]

    def predict_payoff(self, observations: Any) -> np.ndarray:
        """The prediction arrays, in reward units. An action without a rule gets the lowest."""
        system = self.system_
        return system.payoffs(self._coder.codes(observations), self._prior()) * self._unit

    @property
    def system_error_(self) -> float:
        """The mean absolute error of the predictions for the last 1,000 steps, in reward units."""
        error = self._learned.memory.recent_error(self.system_, ERROR_WINDOW)
        return error * float(REWARD) * self._unit

    @property
    def _unit(self) -> float:
        """The reward that a payoff of 1 stands for."""
        return self._largest_reward / float(REWARD) or 1.0

    def _prior(self) -> np.ndarray:
        lowest = float(self.system_.population.rules["prediction"].min())
        return np.full(self.system_.n_actions, min(lowest, 0.0))

    def _actions(self) -> tuple[str, np.ndarray]:
        n_actions = self.system_.n_actions
        values = self._choices if np.ndim(self._choices[0]) == 0 else map(str, self._choices)
        return "action", np.fromiter(values, object, n_actions)

    def _chosen(self, compacted: bool) -> tuple[np.ndarray, np.ndarray]:
        genes, rules = super()._chosen(compacted)
        rules["prediction"] *= self._unit
        rules["error"] *= self._unit
        return genes, rules

    def _start(self, env: Env[Any, Any]) -> None:
        self._source = generator(self.random_state)
        self._action_space, self._choices = env.action_space, list_actions(env.action_space)
        self._coder = ObservationCoder(env, self.max_bins, self._source)
        self._largest_reward = 0.0
        encoder = self._coder.encoder
        memory = PayoffMemory(len(encoder.columns))
        self._schedule = Schedule(
            self, encoder, len(self._choices), memory, self._source, multi_step=True
        )

    def _in_maze(
        self, maze: Maze, policy: Policy, trail: Trail, place: np.ndarray, steps: int
    ) -> None:
        tables = maze.tables._replace(
            max_steps=int(min(maze.tables.max_steps, self.max_episode_steps))
        )
        reward, codes = self._scaled(FOOD_REWARD, trail), np.empty_like(trail.codes[0])
        explore_maze(self.system_.state, policy, trail, tables, place, codes, reward, steps)

    def _in_environment(
        self, env: Env[Any, Any], policy: Policy, trail: Trail, place: np.ndarray, steps: int
    ) -> None:
        """What `explore_maze` does, through Gymnasium."""
        state = self.system_.state
        while trail.length[0] < steps and place[EPISODES_LEFT]:
            action = trail.actions[trail.length[0]]
            reward: Any = 0.0
            terminated = truncated = False
            if action == NO_ACTION:
                seed = int(self._source.integers(2**32))
                (observation, _), place[MOVES] = env.reset(seed=seed), 0
            else:
                observation, reward, terminated, truncated, _ = env.step(self._choices[action])
                place[MOVES] += 1
            codes = trail.codes[0] if terminated else self._coder.codes([observation])[0]
            reward = self._scaled(float(reward), trail)
            advance(state, policy, trail, codes, reward, bool(terminated))
            if terminated or truncated or place[MOVES] == self.max_episode_steps:
                trail.actions[trail.length[0]] = NO_ACTION
                place[EPISODES_LEFT] -= 1

    def _scaled(self, reward: float, trail: Trail) -> float:
        """On the rules' scale. A reward that is the largest so far shrinks all that is known."""
        if not math.isfinite(reward):
            raise ValueError(f"The environment gave the reward {reward}.")
        if abs(reward) > self._largest_reward:
            if self._largest_reward:
                factor = self._largest_reward / abs(reward)
                rules, recent = self.system_.population.rules, trail.payoffs[: trail.length[0]]
                for known in (rules["prediction"], rules["error"], self._schedule.memory.payoffs):
                    known *= factor
                recent *= factor
            self._largest_reward = abs(reward)
        return reward / self._unit

    def _remember(self, trail: Trail) -> None:
        """Move the finished steps to the memory, and the unfinished one to the front."""
        done = int(trail.length[0])
        steps = trail.codes[:done], trail.actions[:done], trail.payoffs[:done]
        self._schedule.memory.remember(*steps, {})
        trail.codes[0], trail.actions[0] = trail.codes[done], trail.actions[done]
        trail.length[0] = 0
