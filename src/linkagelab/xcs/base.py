"""What the classifier and the agent both show of what they have learned."""

from abc import ABC, abstractmethod
from typing import Any

import numpy as np
import pandas as pd
from sklearn.exceptions import NotFittedError

from linkagelab.xcs.memory import LabelMemory
from linkagelab.xcs.parameters import XCSParameters
from linkagelab.xcs.rules import compact, rule_lines, rule_table
from linkagelab.xcs.schedule import Schedule
from linkagelab.xcs.settings import REWARD
from linkagelab.xcs.system import ClassifierSystem


class BaseXCS(XCSParameters, ABC):
    _schedule: Schedule

    def rules(self, compact: bool = True) -> pd.DataFrame:
        """The rules, with `#` for "don't care": a sufficient few, or all by fitness."""
        return rule_table(*self._chosen(compact), self._learned.encoder.columns, *self._actions())

    def describe(self) -> str:
        """The compacted rules in words."""
        columns = self._learned.encoder.columns
        return "\n".join(rule_lines(*self._chosen(True), columns, self._actions()[1]))

    @property
    def system_(self) -> ClassifierSystem:
        return self._learned.system

    @property
    def n_steps_(self) -> int:
        return self.system_.steps

    @property
    def n_rules_(self) -> int:
        """The number of distinct rules, or macro-classifiers."""
        return int(self.system_.population.totals[0].rules)

    model_size_ = n_rules_

    @property
    def n_compact_rules_(self) -> int:
        return len(self._chosen(True)[1])

    @property
    def specificity_(self) -> float:
        """The mean share of attributes that a micro-classifier specifies."""
        return self.system_.specificity()

    @property
    def generality_(self) -> float:
        """The mean share of attributes that a micro-classifier leaves open."""
        return 1 - self.specificity_

    @property
    def blocks_(self) -> list[tuple[Any, ...]]:
        names = self._learned.encoder.names
        return [tuple(names[j] for j in block) for block in self._learned.blocks]

    @property
    def links_(self) -> list[tuple[int, int]]:
        """The pairs of column indices that the model or the blocks link."""
        return self._learned.links

    @property
    def discovery_seconds_(self) -> float | None:
        guide = self._learned.guide
        return guide.seconds if guide else None

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "_schedule")

    @property
    def _learned(self) -> Schedule:
        if not self.__sklearn_is_fitted__():
            raise NotFittedError(f"This {type(self).__name__} has not learned anything yet.")
        return self._schedule

    @abstractmethod
    def _actions(self) -> tuple[str, np.ndarray]:
        """What the user calls an action, and each one's value."""

    def _chosen(self, compacted: bool) -> tuple[np.ndarray, np.ndarray]:
        system, memory = self.system_, self._learned.memory
        genes, rules = system.genes()
        if compacted:
            eligible = rules["experience"] > self.subsumption_threshold
            if isinstance(memory, LabelMemory):
                eligible &= rules["prediction"] > REWARD / 2
            codes, actions, _ = memory.best_actions(system)
            order = compact(genes, rules, eligible, codes, actions)
        else:
            order = np.argsort(-rules["fitness"], kind="stable")
        return genes[order], rules[order]
