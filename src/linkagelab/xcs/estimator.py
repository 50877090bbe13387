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
    """The accuracy-based learning classifier system XCS (Wilson, 1995).

    XCS evolves a population of rules. A rule has a condition, an action (a class) and a prediction
    of that action's reward. Each step takes one row and tries a random class, for a reward of 1000
    if it is right and 0 if not. The rules that match the row and advocate that class, the *action
    set*, update their predictions and errors, and from time to time breed by a genetic algorithm
    (GA) that favours the accurate ones. Where no rule matches, *covering* creates one.

    Columns may be nominal or numeric, with missing values. Symbols below are the literature's.

    Parameters
    ----------
    population_size : int, default=20000
        N, the most rules, counting each copy (micro-classifiers).
    steps : int, default=None
        How many rows `fit` draws, with replacement. None means 100 for each row and class, kept
        within 10,000 and 500,000, but at least 2 for each; and more if guided variation has just
        restarted the population.
    dont_care_rate : float, default=None
        P#, the probability that covering leaves an attribute unspecified. None chooses it so
        that a full population of such rules has about 64 in an action set.
    mutation_rate : float, default=None
        mu, the probability of mutating each attribute, and the action. None means 0.6 divided by
        the number of columns, and at most 0.1; ECGA and BOA take a lower rate.
    mutation : {"free", "niche"} or function, default="free"
        Niche mutation only switches between "don't care" and the current row's value; free
        mutation may choose any value. A function takes (condition, codes, sizes, rng).
    crossover : str or function, default="guided"
        "none", "uniform", "one-point" and "two-point" are the usual operators. "informed" is
        uniform crossover of the given `blocks`. "ecga" and "boa" sample offspring from a
        marginal product model or a Bayesian network of the population (Butz, Pelikan, Llora and
        Goldberg, 2005). "guided" searches recent examples for blocks of interacting attributes,
        and varies rules block by block. A function takes (first, second, rng).
    selection : {"tournament", "roulette"} or function, default="tournament"
        How parents are chosen in the action set. A function takes (rules, rng). Numba compiles
        all three kinds of function, and each may be named as "module:function".
    blocks : list of lists of int, default=None
        Disjoint groups of column indices. "informed" needs them; with "guided" they replace the
        search.
    blockwise : sequence of str, default=("covering", "crossover", "mutation")
        With "guided", the operators that treat a block as a whole.
    local_sample : int, default=10
        With "ecga" or "boa", how many rules of the action set give the model its probabilities.
        0 keeps those of the whole population.
    mcmc_steps : int, default=0
        With "ecga" or "boa", how many bit flips Markov chain Monte Carlo tries on a parent. 0
        samples each offspring afresh from the model.
    model_interval : int, default=10000
        theta_bs, the steps between two builds of that model.
    model_experience : int, default=20
        theta_be, the least experience (count of updates) of the rules that it is built from.
    model_error : float, default=400
        The largest prediction error of those rules.
    crossover_rate : float, default=1
        chi, the probability that a GA recombines its offspring.
    tournament_share : float, default=0.4
        tau, the probability that each micro-classifier of the action set enters a tournament.
    ga_threshold : float, default=None
        theta_GA. A GA runs when the action set's rules last took part in one more than so many
        steps ago, on average. None means 25.
    learning_rate : float, default=0.2
        beta, the step size of the updates of prediction, error, fitness and action set size.
    gradient : bool, default=False
        Whether a prediction's update is scaled by the rule's share of the action set's fitness
        (Butz, Goldberg and Lanzi, 2005).
    mixing : {"fitness", "inverse-variance"}, default="fitness"
        A matching rule's weight in a class's predicted reward: its fitness, or its fitness
        divided by its squared error.
    error_threshold : float, default=10
        epsilon_0, the prediction error below which a rule counts as fully accurate.
    accuracy_falloff : float, default=1
        alpha. Above epsilon_0, a rule's accuracy is alpha * (error / epsilon_0) ** -nu.
    accuracy_power : int, default=5
        nu in that formula. A higher power favours accurate rules more strongly.
    deletion_threshold : int, default=20
        theta_del, the experience above which low fitness makes a rule's deletion more likely.
    deletion_fraction : float, default=0.1
        delta. Fitness is low if it is under this share of the population's mean.
    subsumption_threshold : int, default=20
        theta_sub, the experience above which an accurate rule may absorb more specific ones.
    action_set_subsumption : bool, default=False
        Whether that also happens within each action set, and not only to a parent's offspring.
    max_bins : int, default=32
        The most bins of a numeric column, which start with equal frequencies.
    adaptive_bins : bool, default=True
        Whether the cuts between bins move during learning, where that corrects predictions.
    verbose : bool, default=False
        Whether to show a progress bar.
    random_state : int, RandomState or None, default=None
        The seed of all random choices.

    Attributes
    ----------
    classes_ : the class labels, sorted.
    n_rules_, n_compact_rules_ : the number of distinct rules, and of those in `rules()`.
    n_steps_ : the steps taken.
    specificity_, generality_ : the mean share of attributes specified, and left unspecified.
    blocks_, links_ : the blocks in use; the pairs of columns that they or the model link.
    discovery_seconds_ : the CPU time of guided variation's searches and checks, or None.

    References
    ----------
    Wilson, S. W. (1995). Classifier fitness based on accuracy. Evolutionary Computation 3, 149-175.

    Butz, M. V., Pelikan, M., Llora, X. and Goldberg, D. E. (2005). Extracted global structure
    makes local building block processing effective in XCS. GECCO 2005.

    Butz, M. V., Goldberg, D. E. and Lanzi, P. L. (2005). Gradient descent methods in learning
    classifier systems: improving XCS performance in multistep problems. IEEE Transactions on
    Evolutionary Computation 9(5), 452-473.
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
        self.class_counts_ += np.bincount(labels)
        guide = self._schedule.guide
        while steps > 0:
            self._learn(table, self.encoder_.codes(table), labels, rewards, steps, draw=True)
            steps = guide.recovered - self.n_steps_ if guide and self.steps is None else 0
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
        self.class_counts_ += np.bincount(labels, minlength=len(self.classes_))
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
        schedule, done = self._schedule, 0
        numbers = {
            j: np.ascontiguousarray(column.numbers(table.entries(j)))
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
