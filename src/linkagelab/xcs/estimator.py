"""XCS as a scikit-learn classifier."""

from dataclasses import dataclass, field
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.utils import check_consistent_length
from sklearn.utils.validation import check_is_fitted
from tqdm import tqdm

from linkagelab.data.classifier import TableClassifier, encode_labels
from linkagelab.kernels.random import generator
from linkagelab.xcs.memory import distinct, latest, remember
from linkagelab.xcs.parameters import Positive, XCSParameters, default_steps
from linkagelab.xcs.rules import compact, rule_lines, rule_table
from linkagelab.xcs.schedule import Schedule
from linkagelab.xcs.settings import REWARD
from linkagelab.xcs.system import ClassifierSystem


@dataclass(eq=False, repr=False)
class XCSClassifier(XCSParameters, TableClassifier):
    """The accuracy-based classifier system XCS. docs/xcs.md explains the parameters.

    `fit` starts afresh and draws `steps` rows at random. `partial_fit` takes one step a row.
    """

    steps: Positive | None = field(default=None, kw_only=True)

    def fit(self, X: Any, y: Any) -> Self:
        table, labels = self._start_fit(X, y, self.max_bins)
        codes = self.encoder_.codes(table)
        self._start()
        steps = self.steps or default_steps(len(labels), len(self.classes_))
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
                self._schedule.widen(encoder)
                self.encoder_ = encoder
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
    def system_(self) -> ClassifierSystem:
        return self._schedule.system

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
        return self._named(self._schedule.blocks)

    @property
    def links_(self) -> list[tuple[int, int]]:
        """The pairs of column indices that the model or the blocks link."""
        return self._schedule.links

    @property
    def discovery_seconds_(self) -> float | None:
        return self._schedule.guide.seconds if self._schedule.guide else None

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "_schedule")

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
        self._source = generator(self.random_state)
        self._schedule = Schedule(self, self.encoder_, len(self.classes_), self._source)
        self.class_counts_ = np.zeros(len(self.classes_), np.int64)

    def _learn(self, codes: np.ndarray, labels: np.ndarray, steps: int, draw: bool) -> None:
        self.class_counts_ += np.bincount(labels, minlength=len(self.classes_))
        done = 0
        with tqdm(total=steps, unit="step", unit_scale=True, disable=not self.verbose) as progress:
            while done < steps:
                run = min(steps - done, self._schedule.next_run())
                rows = (
                    self._source.integers(len(codes), size=run)
                    if draw
                    else np.s_[done : done + run]
                )
                _classify(self.system_, codes[rows], labels[rows])
                progress.update(run)
                done += run


def _classify(system: ClassifierSystem, codes: np.ndarray, labels: np.ndarray) -> None:
    """Reward the right class. A reward names the class; with two classes, so does its absence."""
    rewards = np.zeros(len(labels) * system.n_actions, np.float32)
    rewards[np.arange(0, len(rewards), system.n_actions) + labels] = REWARD
    actions = system.learn(codes, rewards.reshape(len(labels), -1))
    revealed = np.s_[:] if system.n_actions == 2 else actions == labels
    remember(system.memory, codes[revealed], labels[revealed])
