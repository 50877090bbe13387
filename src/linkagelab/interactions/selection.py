"""The search's surrogate: the rules whose evidence outweighs the cost of naming them."""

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

MARGIN = 1.0  # nats that a rule must gain beyond the cost of naming it
NOVELTY = 8  # factors' worth of prior belief that the next feature is a new one


class Surrogate(NamedTuple):
    rules: list[Rule]  # the strongest first
    strengths: list[float]  # each rule's surprise, given the others
    residuals: np.ndarray  # rows by targets
    noise: float  # their variance
    error: float  # their sum of squares
    objective: float  # that error plus the rules' prices

    @property
    def factors(self) -> list[int]:
        return sorted({factor for rule in self.rules for factor in rule})

    @property
    def exact(self) -> bool:
        return bool(self.error < 1 and np.abs(self.residuals).max() < 1e-6)


class Selector:
    def __init__(self, features: Features, classes: Classes) -> None:
        self.features, self.classes, self.labels = features, classes, classes.labels

    def empty(self) -> Surrogate:
        residuals = self.classes.targets[self.labels]
        return Surrogate([], [], residuals, 1.0, self.classes.total_error, np.inf)

    def select(
        self,
        present: list[Rule],
        candidates: Sequence[Rule] = (),
        proposals: Sequence[Proposal] = (),
        *,
        share: float = 1.0,
        banned: Collection[Rule] = (),
    ) -> Surrogate:
        """Start from the present rules, and choose among them, their parts and the newcomers.

        A rule need only gain `share` of its price.
        """
        proposed = [rule for p in proposals for rule in (p.rule, p.sibling)]
        rules = list(dict.fromkeys([(), *present, *self._parts(present), *candidates, *proposed]))
        costs = self._costs(rules, len(present))
        places = {rule: place for place, rule in enumerate(rules)}
        for p in {p.rule: p for p in proposals}.values():
            if p.split > max(2 * (cost := costs[places[p.rule]]), 1.5 * p.gain):
                costs[[places[p.rule], places[p.sibling]]] = cost / 2  # one name serves both
        bits = self.features.rule_bits(rules)
        by_cost = np.argsort(costs[1:], kind="stable") + 1
        kept = np.union1d(by_cost[first_distinct(bits[by_cost])], np.arange(len(present) + 1))
        kept = np.setdiff1d(kept, [places.get(rule, -1) for rule in banned])
        model = Stepwise(bits[kept], self.classes)
        for place in range(1, len(present) + 1):
            model.add(place)
        objective = model.optimise(costs[kept], share)
        chosen, strengths = kept[model.chosen], model.surprises()
        residuals = self.classes.targets[self.labels]
        add_over_rows(bits[chosen], -model.coefficients, residuals)
        order = np.argsort(-strengths[1:].round(6), kind="stable") + 1
        ranked = [rules[place] for place in chosen[order]]
        return Surrogate(
            ranked, strengths[order].tolist(), residuals, model.noise, model.error, objective
        )

    def _parts(self, rules: list[Rule]) -> list[Rule]:
        """Each rule less a factor, each feature and condition alone, and corrections' siblings."""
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

    def _costs(self, rules: list[Rule], n_present: int) -> np.ndarray:
        """The nats it takes to name each rule. Features that other present rules use are cheaper.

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
        shares = (used.clip(0) + chance[places] * (total + NOVELTY)) / (2 * total + NOVELTY)
        by_factor = orders[places] - 1 - np.log(shares / 2)
        naming = (by_factor * (matrix >= 0)).sum(1) - gammaln(lengths + 1)
        return np.maximum(naming, lengths) + np.log(lengths.clip(1)) + MARGIN
