"""XCS as a scikit-learn classifier."""

from dataclasses import KW_ONLY, dataclass
from typing import Any, Self

import numpy as np
from sklearn.utils import check_array, check_consistent_length
from tqdm import tqdm

from linkagelab.data.classifier import TableClassifier, encode_labels
from linkagelab.data.table import Table
from linkagelab.kernels.random import generator
from linkagelab.xcs.base import BaseXCS
from linkagelab.xcs.memory import LabelMemory, PayoffMemory
from linkagelab.xcs.parameters import Positive, default_steps
from linkagelab.xcs.schedule import Schedule
from linkagelab.xcs.settings import REWARD
from linkagelab.xcs.update import FLOOR


@dataclass(eq=False, repr=False)
class XCSClassifier(BaseXCS, TableClassifier):
    """The accuracy-based classifier system XCS (Wilson, 1995).

    It evolves rules, each of which predicts the reward of one class on the rows that it matches.
    A step tries a random class on one row, for a reward of 1000 or 0.

    Parameters
    ----------
    population_size : N, the most micro-classifiers.
    steps : how many rows `fit` draws. By default 100 for each row and class, within bounds.
    dont_care_rate : P#, how often covering leaves an attribute open. By default, as often as
        leaves about 64 rules in an action set.
    mutation_rate : mu, for each attribute and for the action. By default it follows the number
        of columns.
    mutation : "free", "niche" (only between "don't care" and the input), or a function of
        (condition, codes, sizes, rng).
    crossover : "none", "uniform", "one-point" or "two-point"; "informed", which swaps `blocks`;
        "ecga" or "boa", which sample a model of the population (Butz, Pelikan, Llora and
        Goldberg, 2005); "guided", which finds blocks in the examples; or a function of
        (first, second, rng).
    selection : "tournament", "roulette", or a function of (rules, rng). Numba compiles the three
        kinds of function, and each may be named as "module:function".
    blocks : disjoint lists of column indices, for "informed". With "guided", they replace the
        search.
    blockwise : which of "covering", "crossover" and "mutation" follow the blocks, with "guided".
    local_sample : how many rules of the action set give a model its probabilities; 0 keeps
        those of the population.
    mcmc_steps : the bit flips tried on a parent; 0 samples the model afresh.
    model_interval : the steps between models.
    model_experience, model_error : the least experience and most error of the rules modelled.
    crossover_rate : chi, how often offspring are recombined.
    tournament_share : tau, the share of an action set that enters a tournament.
    ga_threshold : theta_GA, the mean steps between two GAs in an action set; by default 25.
    learning_rate : beta.
    gradient : scale each prediction's step by the rule's share of its action set's fitness
        (Butz, Goldberg and Lanzi, 2005).
    mixing : what weights a rule in the prediction array: its "fitness", or with
        "inverse-variance" its fitness over its squared error.
    error_threshold : epsilon_0, the error below which a rule is accurate.
    accuracy_falloff, accuracy_power : alpha and nu. Above epsilon_0, a rule's accuracy is
        alpha * (error / epsilon_0) ** -nu.
    deletion_threshold, deletion_fraction : theta_del and delta. A rule with more experience,
        and less than that share of the mean fitness, is deleted sooner.
    subsumption_threshold : theta_sub, the experience that a rule needs to subsume others.
    action_set_subsumption : whether rules subsume within action sets, and not only offspring.
    max_bins : the most bins of a numeric column.
    adaptive_bins : whether the cuts between bins move to the thresholds that the rules need.
    verbose : show progress.
    random_state : a seed, a `RandomState` or None.
    """

    _: KW_ONLY
    steps: Positive | None = None
    adaptive_bins: bool = True

    def fit(self, X: Any, y: Any, rewards: Any = None) -> Self:
        """Start afresh, and take `steps` steps on rows drawn with replacement.

        `rewards`, rows by classes, replaces the 1000 and 0. A step sees only its own class's.
        """
        table, labels = self._start_fit(X, y, self.max_bins)
        rewards = self._checked_rewards(rewards, len(labels))
        self._start(rewards is not None)
        steps = self.steps or default_steps(len(labels), len(self.classes_))
        self._learn(table, self.encoder_.codes(table), labels, rewards, steps, draw=True)
        return self

    def partial_fit(self, X: Any, y: Any, classes: Any = None, rewards: Any = None) -> Self:
        """One step for each row, in order. The first call's `classes` lists all labels to come."""
        if self.__sklearn_is_fitted__():
            table = self._checked(X)
            labels = self._places(*encode_labels(y))
            check_consistent_length(table, labels)
            if (rewards is None) != isinstance(self._schedule.memory, LabelMemory):
                raise ValueError("Pass `rewards` in every call to partial_fit, or in none.")
            rewards = self._checked_rewards(rewards, len(labels))
            codes = self.encoder_.codes(table)
            encoder = self.encoder_.widened(table, codes, self.max_bins)
            if encoder is not self.encoder_:
                self._schedule.widen(encoder)
        else:
            table, labels = self._start_fit(X, y, self.max_bins)
            if classes is not None:
                seen, self.classes_ = self.classes_, encode_labels(classes)[0]
                labels = self._places(seen, labels)
            rewards = self._checked_rewards(rewards, len(labels))
            codes = self.encoder_.codes(table)
            self._start(rewards is not None)
        self._learn(table, codes, labels, rewards, len(labels), draw=False)
        return self

    def predict_payoff(self, X: Any) -> np.ndarray:
        """The prediction arrays. A class that no matching rule advocates expects its frequency."""
        table = self._checked(X)
        prior = REWARD * (self.class_counts_ / self.class_counts_.sum())
        return self.system_.payoffs(self._schedule.encoder.codes(table), prior)

    def predict_proba(self, X: Any) -> np.ndarray:
        """The prediction arrays, scaled to sum to 1. They rank classes, and are not calibrated."""
        payoffs = self.predict_payoff(X)
        if (payoffs < 0).any():
            payoffs = payoffs - payoffs.min(axis=1, keepdims=True).clip(max=0) + FLOOR
        return payoffs / payoffs.sum(axis=1, keepdims=True)

    def _actions(self) -> tuple[str, np.ndarray]:
        return "class", self.classes_

    def _checked_rewards(self, rewards: Any, n_rows: int) -> np.ndarray | None:
        if rewards is None:
            return None
        checked: np.ndarray = check_array(
            rewards, dtype=np.float32, order="C", force_writeable=True, input_name="rewards"
        )
        if checked.shape != (wanted := (n_rows, len(self.classes_))):
            raise ValueError(f"rewards must be rows by classes, {wanted}; got {checked.shape}.")
        return checked

    def _places(self, seen: np.ndarray, labels: np.ndarray) -> np.ndarray:
        """Turn indices into the labels that one batch holds into indices into `classes_`."""
        place_of = {label: place for place, label in enumerate(self.classes_.tolist())}
        if unknown := [label for label in seen.tolist() if label not in place_of]:
            raise ValueError(
                f"The labels {unknown} are not among {list(place_of)}. "
                "List all labels as `classes` in the first call to partial_fit."
            )
        return np.array([place_of[label] for label in seen.tolist()])[labels]

    def _start(self, any_rewards: bool) -> None:
        self._source = generator(self.random_state)
        memory = (PayoffMemory if any_rewards else LabelMemory)(self.n_features_in_)
        self._schedule = Schedule(self, self.encoder_, len(self.classes_), memory, self._source)
        self.class_counts_ = np.zeros(len(self.classes_), np.int64)

    def _learn(
        self,
        table: Table,
        codes: np.ndarray,
        labels: np.ndarray,
        rewards: np.ndarray | None,
        steps: int,
        draw: bool,
    ) -> None:
        self.class_counts_ += np.bincount(labels, minlength=len(self.classes_))
        schedule, done = self._schedule, 0
        numbers = {
            j: column.numbers(table.entries(j))
            for j, column in enumerate(schedule.encoder.columns)
            if self.adaptive_bins and column.is_binned
        }
        with tqdm(total=steps, unit="step", unit_scale=True, disable=not self.verbose) as progress:
            while done < steps:
                with schedule.run() as allowed:
                    if schedule.encoder is not self.encoder_:
                        self.encoder_ = schedule.encoder
                        codes = self.encoder_.codes(table)
                    run = min(steps - done, allowed)
                    rows = (
                        self._source.integers(len(codes), size=run)
                        if draw
                        else np.s_[done : done + run]
                    )
                    values = {j: column[rows] for j, column in numbers.items()}
                    if rewards is None:
                        self._classify(codes[rows], labels[rows], values)
                    else:
                        self._earn(codes[rows], rewards[rows], values)
                progress.update(run)
                done += run

    def _classify(
        self, codes: np.ndarray, labels: np.ndarray, numbers: dict[int, np.ndarray]
    ) -> None:
        """A reward reveals the class. With two classes, so does its absence."""
        n_classes = len(self.classes_)
        rewards = np.zeros(len(labels) * n_classes, np.float32)
        rewards[np.arange(0, len(rewards), n_classes) + labels] = REWARD
        actions = self.system_.learn(codes, rewards.reshape(-1, n_classes))
        known = np.s_[:] if n_classes == 2 else actions == labels
        numbers = {j: column[known] for j, column in numbers.items()}
        payoffs = np.full(len(labels), REWARD)
        self._schedule.memory.remember(codes[known], labels[known], payoffs, numbers)

    def _earn(self, codes: np.ndarray, rewards: np.ndarray, numbers: dict[int, np.ndarray]) -> None:
        actions = self.system_.learn(codes, rewards)
        earned = rewards[np.arange(len(actions)), actions]
        self._schedule.memory.remember(codes, actions, earned, numbers)
