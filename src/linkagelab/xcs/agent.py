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
    Transitions,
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

    As in Q-learning, a rule learns to predict its action's *payoff*: the reward plus the
    discounted best prediction of the next step. `XCSClassifier` explains the terms used here.
    Errors are on a scale where the largest reward so far, in absolute value, is 1000, so the units
    of the rewards do not matter. Several defaults differ from the classifier's, because payoffs
    shrink with the distance to a reward and change while the rules that they rest on learn.

    Parameters
    ----------
    population_size : int, default=6000
        N, the most rules, counting each copy (micro-classifiers).
    discount : float, default=0.71
        gamma, the weight of the next step's payoff. Raise it where rewards lie more than about 18
        steps ahead.
    exploration : float, default=1
        The probability that `learn` takes a random action in place of the best.
    max_episode_steps : int, default=10000
        The step at which `learn` ends an episode that the environment has not ended.
    gradient : bool, default=True
        Whether a prediction's update is scaled by the rule's share of the action set's fitness,
        which keeps overgeneral rules from looking accurate (Butz, Goldberg and Lanzi, 2005).
    mixing : {"fitness", "inverse-variance"}, default="inverse-variance"
        A matching rule's weight in an action's predicted payoff: its fitness, or its fitness
        divided by its squared error.
    crossover : str or function, default="uniform"
        Any of the classifier's operators.
    error_threshold : float, default=0.2
        epsilon_0, the prediction error below which a rule counts as fully accurate.
    ga_threshold : float, default=None
        theta_GA, the mean steps between two GAs in an action set. None means 25 for each action.
    deletion_threshold, subsumption_threshold : int, default=200
        theta_del and theta_sub: the experience above which low fitness makes a rule's deletion
        more likely, and above which an accurate rule may absorb more specific ones.
    dont_care_rate : float, default=None
        P#, the probability that covering leaves an attribute unspecified. None means 0 if the
        population can hold a rule for each state and action, and else the classifier's choice.
    mutation_rate : float, default=None
        mu, the probability of mutating each attribute, and the action. None means 0.01, adjusted
        to give an offspring 0.18 to 0.6 mutations, and at most 0.1.
    max_bins : int, default=32
        The number of bins, of equal width, for each number of a Box observation.
    mutation, selection, crossover_rate, tournament_share, blocks, blockwise :
        The GA's operators and their settings, as for `XCSClassifier`.
    local_sample, mcmc_steps, model_interval, model_experience, model_error :
        The settings of ECGA's and BOA's models, as for `XCSClassifier`.
    learning_rate, accuracy_falloff, accuracy_power, deletion_fraction, action_set_subsumption :
        The settings of updates, deletion and subsumption, as for `XCSClassifier`.
    verbose : bool, default=False
        Whether to show a progress bar.
    random_state : int, RandomState or None, default=None
        The seed of all random choices, the environment's included.

    Attributes
    ----------
    system_error_ : the mean absolute error of the predictions for the last 1,000 steps.
    n_steps_, n_rules_, generality_, blocks_ : as for `XCSClassifier`.

    References
    ----------
    Wilson, S. W. (1995). Classifier fitness based on accuracy. Evolutionary Computation 3, 149-175.

    Butz, M. V., Goldberg, D. E. and Lanzi, P. L. (2005). Gradient descent methods in learning
    classifier systems: improving XCS performance in multistep problems. IEEE Transactions on
    Evolutionary Computation 9(5), 452-473.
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
        transitions = Transitions(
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
                    explore(env, policy, transitions, place, steps)
                self._remember(transitions)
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
        self, maze: Maze, policy: Policy, transitions: Transitions, place: np.ndarray, steps: int
    ) -> None:
        tables = maze.tables._replace(
            max_steps=int(min(maze.tables.max_steps, self.max_episode_steps))
        )
        reward, codes = self._scaled(FOOD_REWARD, transitions), np.empty_like(transitions.codes[0])
        explore_maze(self.system_.state, policy, transitions, tables, place, codes, reward, steps)

    def _in_environment(
        self,
        env: Env[Any, Any],
        policy: Policy,
        transitions: Transitions,
        place: np.ndarray,
        steps: int,
    ) -> None:
        """What `explore_maze` does, through Gymnasium."""
        state = self.system_.state
        while transitions.length[0] < steps and place[EPISODES_LEFT]:
            action = transitions.actions[transitions.length[0]]
            reward: Any = 0.0
            terminated = truncated = False
            if action == NO_ACTION:
                seed = int(self._source.integers(2**32))
                (observation, _), place[MOVES] = env.reset(seed=seed), 0
            else:
                observation, reward, terminated, truncated, _ = env.step(self._choices[action])
                place[MOVES] += 1
            codes = transitions.codes[0] if terminated else self._coder.codes([observation])[0]
            reward = self._scaled(float(reward), transitions)
            advance(state, policy, transitions, codes, reward, bool(terminated))
            if terminated or truncated or place[MOVES] == self.max_episode_steps:
                transitions.actions[transitions.length[0]] = NO_ACTION
                place[EPISODES_LEFT] -= 1

    def _scaled(self, reward: float, transitions: Transitions) -> float:
        """On the rules' scale. A reward that is the largest so far shrinks all that is known."""
        if not math.isfinite(reward):
            raise ValueError(f"The environment gave the reward {reward}.")
        if abs(reward) > self._largest_reward:
            if self._largest_reward:
                factor = self._largest_reward / abs(reward)
                rules, recent = (
                    self.system_.population.rules,
                    transitions.payoffs[: transitions.length[0]],
                )
                for known in (rules["prediction"], rules["error"], self._schedule.memory.payoffs):
                    known *= factor
                recent *= factor
            self._largest_reward = abs(reward)
        return reward / self._unit

    def _remember(self, transitions: Transitions) -> None:
        """Move the finished steps to the memory, and the unfinished one to the front."""
        done = int(transitions.length[0])
        steps = transitions.codes[:done], transitions.actions[:done], transitions.payoffs[:done]
        self._schedule.memory.remember(*steps, {})
        transitions.codes[0], transitions.actions[0] = (
            transitions.codes[done],
            transitions.actions[done],
        )
        transitions.length[0] = 0
