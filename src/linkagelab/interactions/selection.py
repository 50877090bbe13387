"""Selects rules by minimum description length (Rissanen, 1978)."""

from collections import Counter
from collections.abc import Collection, Sequence
from typing import NamedTuple

import numpy as np
from scipy.special import gammaln

from linkagelab.interactions.beam import Proposal
from linkagelab.interactions.features import Features
from linkagelab.interactions.rules import (
    Rule,
    alone,
    as_matrix,
    as_rule,
    feature_of,
    negation,
    without,
)
from linkagelab.interactions.stepwise import Classes, Stepwise
from linkagelab.kernels.counting import add_over_rows, first_distinct

MARGIN = 1.0  # nats by which a rule's evidence must exceed its code length
CONCENTRATION = 8  # factors' worth of prior belief that the next feature is a new one


class RuleModel(NamedTuple):
    rules: list[Rule]  # the strongest first
    evidence: list[float]  # for each rule, given the others
    residuals: np.ndarray  # rows by targets
    noise: float  # their variance
    error: float  # their sum of squares
    objective: float  # that error plus the rules' penalties

    @property
    def factors(self) -> list[int]:
        return sorted({factor for rule in self.rules for factor in rule})

    @property
    def exact(self) -> bool:
        return bool(self.error < 1 and np.abs(self.residuals).max() < 1e-6)


class Selector:
    def __init__(self, features: Features, classes: Classes) -> None:
        self.features, self.classes, self.labels = features, classes, classes.labels

    def empty(self) -> RuleModel:
        residuals = self.classes.targets[self.labels]
        return RuleModel([], [], residuals, 1.0, self.classes.total_error, np.inf)

    def select(
        self,
        present: list[Rule],
        candidates: Sequence[Rule] = (),
        proposals: Sequence[Proposal] = (),
        *,
        banned: Collection[Rule] = (),
    ) -> RuleModel:
        """Start from the present rules, and choose among them, their parts and the newcomers."""
        proposed = [rule for p in proposals for rule in (p.rule, p.sibling)]
        rules = list(dict.fromkeys([(), *present, *self._parts(present), *candidates, *proposed]))
        code_lengths = self._code_lengths(rules, len(present))
        places = {rule: place for place, rule in enumerate(rules)}
        for p in {p.rule: p for p in proposals}.values():
            if p.split > max(2 * (length := code_lengths[places[p.rule]]), 1.5 * p.gain):
                # The two sides of one split share its code.
                code_lengths[[places[p.rule], places[p.sibling]]] = length / 2
        bits = self.features.rule_bits(rules)
        by_length = np.argsort(code_lengths[1:], kind="stable") + 1
        kept = np.union1d(by_length[first_distinct(bits[by_length])], np.arange(len(present) + 1))
        kept = np.setdiff1d(kept, [places.get(rule, -1) for rule in banned])
        model = Stepwise(bits[kept], self.classes)
        for place in range(1, len(present) + 1):
            model.add(place)
        objective = model.optimise(code_lengths[kept])
        chosen, evidence = kept[model.chosen], model.evidence()
        residuals = self.classes.targets[self.labels]
        add_over_rows(bits[chosen], -model.coefficients, residuals)
        order = np.argsort(-evidence[1:].round(6), kind="stable") + 1
        ranked = [rules[place] for place in chosen[order]]
        return RuleModel(
            ranked, evidence[order].tolist(), residuals, model.noise, model.error, objective
        )

    def _parts(self, rules: list[Rule]) -> list[Rule]:
        """Each rule less a factor, features and conditions alone, and each split's other side."""
        features = sorted({feature_of(factor) for rule in rules for factor in rule})
        features += [member for feature in features for member in self.features.members(feature)]
        shorter = [without(rule, factor) for rule in rules for factor in rule]
        present = set(rules)
        siblings = [
            as_rule((*parent, negation(factor)))
            for rule in rules
            for factor in rule
            if (parent := without(rule, factor)) in present
        ]
        return shorter + siblings + [alone(feature) for feature in features]

    def _code_lengths(self, rules: list[Rule], n_present: int) -> np.ndarray:
        """In nats. Features that other present rules use have shorter codes.

        The present rules come first, after the constant.
        """
        matrix = as_matrix(rules)
        features, places = np.unique(feature_of(np.maximum(matrix, 0)), return_inverse=True)
        orders = np.array([len(self.features.members(f)) for f in features.tolist()])
        chance = np.exp(-self.features.log_counts[orders]) / orders
        lengths = (matrix >= 0).sum(1)
        uses = Counter(feature_of(factor) for rule in rules[: n_present + 1] for factor in rule)
        own = np.arange(len(rules)) <= n_present
        used = np.array([uses[f] for f in features.tolist()])[places] - own[:, None]
        total = (uses.total() - own * lengths)[:, None]
        shares = (used.clip(0) + chance[places] * (total + CONCENTRATION)) / (
            2 * total + CONCENTRATION
        )
        by_factor = orders[places] - 1 - np.log(shares / 2)
        unordered = (by_factor * (matrix >= 0)).sum(1) - gammaln(lengths + 1)
        return np.maximum(unordered, lengths) + np.log(lengths.clip(1)) + MARGIN
