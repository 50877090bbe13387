"""XCS as a scikit-learn classifier."""

import math
from collections.abc import Sequence
from itertools import combinations
from typing import Annotated, Any, Literal, Self

import numpy as np
import pandas as pd
from annotated_types import Ge, Interval, MinLen
from sklearn.utils import check_consistent_length
from sklearn.utils.validation import check_is_fitted
from tqdm import tqdm

from linkagelab.data.classifier import TableClassifier, encode_labels
from linkagelab.data.encoding import Encoder
from linkagelab.kernels.random import generator, geometric_scale
from linkagelab.xcs import settings as kinds
from linkagelab.xcs.conditions import make_layout
from linkagelab.xcs.guidance import Guide
from linkagelab.xcs.memory import distinct, latest
from linkagelab.xcs.rules import compact, rule_lines, rule_table
from linkagelab.xcs.settings import Settings
from linkagelab.xcs.system import ClassifierSystem
from linkagelab.xcs.variation import make_operators

Crossover = Literal[
    "none", "uniform", "one-point", "two-point", "informed", "ecga", "boa", "guided"
]
Operator = Literal["covering", "crossover", "mutation"]
Probability = Annotated[float, Interval(ge=0, le=1)]
Share = Annotated[float, Interval(gt=0, le=1)]
Count = Annotated[int, Ge(0)]
Positive = Annotated[int, Ge(1)]

MAX_RUN = 10_000  # steps between chances for Ctrl-C
RECOMBINATION = {"none": kinds.NONE, "one-point": kinds.ONE_POINT, "two-point": kinds.TWO_POINT}


class XCSClassifier(TableClassifier):
    """The accuracy-based classifier system XCS. docs/xcs.md explains the parameters.

    `fit` starts afresh and draws `steps` rows at random. `partial_fit` takes one step a row.
    """

    def __init__(
        self,
        population_size: Annotated[int, Interval(ge=1, le=10_000_000)] = 20_000,
        *,
        steps: Positive | None = None,
        dont_care_rate: Probability | None = None,
        mutation_rate: Probability | None = None,
        mutation: Literal["free", "niche"] = "free",
        crossover: Crossover = "guided",
        blocks: Sequence[Annotated[Sequence[Count], MinLen(1)]] | None = None,
        blockwise: Sequence[Operator] = ("covering", "crossover", "mutation"),
        local_sample: Annotated[int, Interval(ge=0, le=10_000)] = 10,
        mcmc_steps: Count = 0,
        model_interval: Positive = 10_000,
        model_experience: Count = 20,
        model_error: Annotated[float, Ge(0)] = 400.0,
        crossover_rate: Probability = 1.0,
        tournament_share: Share = 0.4,
        ga_threshold: Annotated[float, Ge(0)] = 25.0,
        learning_rate: Share = 0.2,
        accuracy_falloff: Share = 1.0,
        accuracy_power: Annotated[int, Interval(ge=0, le=100)] = 5,
        error_threshold: Annotated[float, Interval(gt=0, le=1000)] = 10.0,
        deletion_threshold: Count = 20,
        deletion_fraction: Probability = 0.1,
        subsumption_threshold: Count = 20,
        max_bins: Annotated[int, Interval(ge=2, le=1024)] = 32,
        verbose: bool = False,
        random_state: Any = None,
    ) -> None:
        self.population_size = population_size
        self.steps = steps
        self.dont_care_rate = dont_care_rate
        self.mutation_rate = mutation_rate
        self.mutation = mutation
        self.crossover = crossover
        self.blocks = blocks
        self.blockwise = blockwise
        self.local_sample = local_sample
        self.mcmc_steps = mcmc_steps
        self.model_interval = model_interval
        self.model_experience = model_experience
        self.model_error = model_error
        self.crossover_rate = crossover_rate
        self.tournament_share = tournament_share
        self.ga_threshold = ga_threshold
        self.learning_rate = learning_rate
        self.accuracy_falloff = accuracy_falloff
        self.accuracy_power = accuracy_power
        self.error_threshold = error_threshold
        self.deletion_threshold = deletion_threshold
        self.deletion_fraction = deletion_fraction
        self.subsumption_threshold = subsumption_threshold
        self.max_bins = max_bins
        self.verbose = verbose
        self.random_state = random_state

    def fit(self, X: Any, y: Any) -> Self:
        table, labels = self._start_fit(X, y, self.max_bins)
        codes = self.encoder_.codes(table)
        self._start()
        trials = len(labels) * len(self.classes_)
        steps = self.steps or max(10_000, min(100 * trials, 500_000), 2 * trials)
        self._learn(codes, labels, steps, draw=True)
        return self

    def partial_fit(self, X: Any, y: Any, classes: Any = None) -> Self:
        """One step for each row, in order. The first call's `classes` lists all labels to come."""
        if self.__sklearn_is_fitted__():
            table = self._checked(X)
            labels = self._places(*encode_labels(y))
            check_consistent_length(table, labels)
            codes = self.encoder_.codes(table)
            encoder = self.encoder_.widened(table, codes, self.max_bins)
            if encoder is not self.encoder_:
                self._widen(encoder)
                codes = encoder.codes(table)
        else:
            table, labels = self._start_fit(X, y, self.max_bins)
            if classes is not None:
                seen, self.classes_ = self.classes_, encode_labels(classes)[0]
                labels = self._places(seen, labels)
            codes = self.encoder_.codes(table)
            self._start()
        self._learn(codes, labels, len(labels), draw=False)
        return self

    def predict_proba(self, X: Any) -> np.ndarray:
        """The prediction array, normalised. Where no rule matches, the classes' frequencies."""
        table = self._checked(X)
        prior = self.class_counts_ / self.class_counts_.sum()
        payoffs = self.system_.payoffs(self.encoder_.codes(table), prior)
        return payoffs / payoffs.sum(axis=1, keepdims=True)

    def rules(self, compact: bool = True) -> pd.DataFrame:
        """The rules, with `#` for "don't care": a sufficient few, or all by fitness."""
        return rule_table(*self._chosen(compact), self.encoder_.columns, self.classes_)

    def describe(self) -> str:
        return "\n".join(rule_lines(*self._chosen(True), self.encoder_.columns, self.classes_))

    @property
    def n_rules_(self) -> int:
        """The number of distinct rules, or macro-classifiers."""
        return int(self.system_.population.totals[0].rules)

    model_size_ = n_rules_

    @property
    def specificity_(self) -> float:
        """The mean share of attributes that a micro-classifier specifies."""
        return self.system_.specificity()

    @property
    def blocks_(self) -> list[tuple[Any, ...]]:
        return self._named(self._blocks())

    @property
    def links_(self) -> list[tuple[int, int]]:
        """The pairs of column indices that the model or the blocks link."""
        within = (pair for block in self._blocks() for pair in combinations(sorted(block), 2))
        return self.system_.links() or sorted(within)

    @property
    def discovery_seconds_(self) -> float | None:
        return self._guide.seconds if self._guide else None

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "system_")

    def _blocks(self) -> Sequence[Sequence[int]]:
        return self._guide.blocks if self._guide else self._informed_blocks()

    def _informed_blocks(self) -> Sequence[Sequence[int]]:
        return self.blocks if self.crossover == "informed" and self.blocks is not None else []

    def _chosen(self, compacted: bool) -> tuple[np.ndarray, np.ndarray]:
        check_is_fitted(self)
        genes, rules = self.system_.genes()
        if compacted:
            order = compact(
                genes, rules, *distinct(*latest(self.system_.memory)), self.subsumption_threshold
            )
        else:
            order = np.argsort(-rules["fitness"], kind="stable")
        return genes[order], rules[order]

    def _places(self, seen: np.ndarray, labels: np.ndarray) -> np.ndarray:
        """Turn indices into the labels that one batch holds into indices into `classes_`."""
        place_of = {label: place for place, label in enumerate(self.classes_.tolist())}
        if unknown := [label for label in seen.tolist() if label not in place_of]:
            raise ValueError(
                f"The labels {unknown} are not among {list(place_of)}. "
                "List all labels as `classes` in the first call to partial_fit."
            )
        return np.array([place_of[label] for label in seen.tolist()])[labels]

    def _start(self) -> None:
        self._check_blocks()
        self._source = generator(self.random_state)
        self.class_counts_ = np.zeros(len(self.classes_), np.int64)
        self.system_ = self._make_system(self.encoder_)
        self._guide = None
        if self.crossover == "guided":
            rates = self._rates(self.encoder_)
            (source,) = self._source.spawn(1)
            self._guide = Guide(self.system_, self.blockwise, *rates, source, self.blocks)

    def _check_blocks(self) -> None:
        if self.blocks is None:
            if self.crossover == "informed":
                raise ValueError('crossover="informed" needs `blocks`: lists of column indices.')
            return
        named = [j for block in self.blocks for j in block]
        if len(set(named)) < len(named) or max(named, default=0) >= self.n_features_in_:
            raise ValueError(
                f"`blocks` must be disjoint lists of column indices below {self.n_features_in_}."
            )

    def _make_system(self, encoder: Encoder) -> ClassifierSystem:
        specify_rate, mutation_rate = self._rates(encoder)
        rates = np.full(len(encoder.columns), specify_rate)
        return ClassifierSystem(
            make_layout(encoder.columns, len(self.classes_)),
            self._settings(),
            RECOMBINATION.get(self.crossover, kinds.BLOCKWISE),
            make_operators(rates, mutation_rate, self._informed_blocks(), ["crossover"]),
            self._source,
        )

    def _rates(self, encoder: Encoder) -> tuple[float, float]:
        """How often covering specifies an attribute, and how often mutation changes one.

        By default, a full population of covering rules has 64 in an action set, and an
        offspring has 0.6 mutations. An interval halves a rule's inputs about 0.6 times.
        """
        room = max(math.log2(self.population_size / len(self.classes_) / 64), 1)
        halvings = sum(0.6 if c.numeric else math.log2(max(c.size, 2)) for c in encoder.columns)
        specify_rate = min(room / halvings, 0.7)
        mutation_rate = min(0.6 / len(encoder.columns), 0.1)
        return (
            specify_rate if self.dont_care_rate is None else 1 - self.dont_care_rate,
            mutation_rate if self.mutation_rate is None else self.mutation_rate,
        )

    def _widen(self, encoder: Encoder) -> None:
        pairs = zip(self.encoder_.columns, encoder.columns, strict=True)
        system = self._make_system(encoder)
        system.succeed(self.system_, [old.codes_in(new) for old, new in pairs])
        self.encoder_, self.system_ = encoder, system
        if self._guide:
            self._guide.specify_rate, _ = self._rates(encoder)
            self._guide.equip(system)

    def _settings(self) -> Settings:
        return Settings(
            population_size=int(self.population_size),
            learning_rate=np.float32(self.learning_rate),
            accuracy_falloff=np.float32(self.accuracy_falloff),
            error_threshold=np.float32(self.error_threshold),
            accuracy_power=int(self.accuracy_power),
            ga_threshold=float(self.ga_threshold),
            crossover_rate=float(self.crossover_rate),
            deletion_threshold=int(self.deletion_threshold),
            deletion_fraction=np.float32(self.deletion_fraction),
            subsumption_threshold=int(self.subsumption_threshold),
            rank_scale=geometric_scale(self.tournament_share),
            free_mutation=self.mutation == "free",
            mcmc_steps=int(self.mcmc_steps),
        )

    def _learn(self, codes: np.ndarray, labels: np.ndarray, steps: int, draw: bool) -> None:
        """Runs of steps end at fixed step counts, so the size of a batch changes nothing."""
        self.class_counts_ += np.bincount(labels, minlength=len(self.classes_))
        system, done = self.system_, 0
        with tqdm(total=steps, unit="step", unit_scale=True, disable=not self.verbose) as progress:
            while done < steps:
                self._do_chores()
                chores = self.model_interval - system.steps % self.model_interval
                review = self._guide.due - system.steps if self._guide else MAX_RUN
                run = min(steps - done, MAX_RUN, chores, review)
                rows = (
                    self._source.integers(len(codes), size=run)
                    if draw
                    else np.s_[done : done + run]
                )
                system.learn(codes[rows], labels[rows])
                progress.update(run)
                done += run

    def _do_chores(self) -> None:
        """What is due before the next step."""
        system = self.system_
        if self._guide and system.steps == self._guide.due:
            self._guide.review(system, self.encoder_)
        if system.steps and system.steps % self.model_interval == 0:
            system.tidy()
            if self.crossover in ("ecga", "boa"):
                filtered = system.filtered(self.model_experience, self.model_error)
                system.remodel(self.crossover, filtered, self.local_sample)
