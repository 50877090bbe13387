"""Tests rules. A rule is an interaction if conditional tests connect all its factors.

A conditional test asks whether two factors interact on the rows where the rule's others hold.
"""

import math
from collections.abc import Iterable, Iterator
from itertools import combinations, product
from typing import NamedTuple

import numpy as np

from linkagelab.data.table import Group
from linkagelab.interactions.association import RELATED
from linkagelab.interactions.features import Factor, Spelled
from linkagelab.interactions.model import WorkingModel
from linkagelab.interactions.rule_sets import RuleSet
from linkagelab.interactions.scope import Scope
from linkagelab.interactions.terms import Term, attributes_of, rule_term
from linkagelab.interactions.testing import compare_terms, decides
from linkagelab.stats.evidence import association

LEAST_EXPECTED = 10  # rows of each level in a rule, for its least-squares evidence to count
SMALL_RULE = 3  # conditions


class Confirmed(NamedTuple):
    """Evidence is minus the logarithm of a corrected p-value."""

    term: Term
    evidence: float  # against the group having no effect
    interaction: float  # against its parts' effects adding up; infinite for a main effect

    @property
    def group(self) -> Group:
        return self.term.group


class TestedRules(NamedTuple):
    confirmed: list[Confirmed]
    steps: list[Term]  # parts of rules that act on one attribute


def confirm_rules(
    model: WorkingModel, scope: Scope, rules: RuleSet, terms: Iterable[Term]
) -> TestedRules:
    """A rule whose parts merely add up is judged as those."""
    tester, result = _RuleTester(model, scope, rules), TestedRules([], [])
    pending = [term.rule for term in terms]
    for rule in pending:
        term = rule_term(rule)
        if len(term.group) == 1:
            result.steps.append(term)
            continue
        joint, parts = tester.weakest_test(rule)
        if parts and rules.exact and 2 < len(rule) <= SMALL_RULE:
            parts += [_without(rule, factor) for factor in rule]
        pending += [part for part in dict.fromkeys(parts) if part not in pending]
        if (
            not parts
            and scope.reports(term.group)
            and (effect := tester.effect(rule)) > scope.threshold
        ):
            result.confirmed.append(Confirmed(term, effect, joint))
    return result


class _RuleTester:
    def __init__(self, model: WorkingModel, scope: Scope, rules: RuleSet) -> None:
        self.model, self.rules, self.threshold = model, rules, scope.threshold
        self.holds, self.weights = model.evaluator.holds, model.response.weights
        self.totals = np.bincount(rules.levels, self.weights)
        self.residuals = model.response.residuals(model.linear)[0]
        self.needed = self.threshold + (0 if rules.exact else rules.conditional_correction)

    def effect(self, rule: Spelled) -> float:
        """By the G-test of its best factor within the others, or by least squares."""
        evidence, size = self.rules.evidence.get(rule, 0.0), len(self.totals)
        for factor in rule:
            rows = np.flatnonzero(self._rows(_without(rule, factor)))
            cells = self.rules.levels[rows] + size * self.holds(factor)[rows]
            counts = np.bincount(cells, self.weights[rows], 2 * size).reshape(2, size)
            if (
                factor == rule[0]
                and counts.sum(1).min() * self.totals.min() < LEAST_EXPECTED * self.totals.sum()
            ):
                evidence = 0.0
            evidence = max(evidence, association(counts))
        return self.rules.corrected(evidence, self.rules.correction(rule))

    def weakest_test(self, rule: Spelled) -> tuple[float, list[Spelled]]:
        """The least corrected evidence among the tests that connect a rule, or else its parts.

        The two halves of every split of a contrast must pass the test too.
        """
        group, model = attributes_of(rule), self.model
        certain = self._is_class(rule) or (
            len(group) == 2 and decides(model, group, model.known_rows(group))
        )
        part_of: dict[Factor, Spelled] = {factor: (factor,) for factor in rule}
        weakest = math.inf
        for pair in self._likeliest_pairs(rule):
            first, second = (part_of[factor] for factor in pair)
            if first != second:
                joint = self._conditional_test(group, _without(rule, *pair), pair, certain)
                if joint > self.threshold:
                    joined = tuple(factor for factor in rule if factor in first + second)
                    part_of.update(dict.fromkeys(joined, joined))
                    weakest = min(weakest, joint)
        if part_of[rule[0]] != rule:
            return weakest, list(dict.fromkeys(part_of.values()))
        for factor in rule:
            context = _without(rule, factor)
            splits = [
                (self._conditional_test(group, context, h, certain), h) for h in _halves(factor)
            ]
            joint, halves = min(
                splits, key=lambda split: round(split[0], 6), default=(math.inf, ())
            )
            if joint <= self.threshold:
                return joint, [(*context, half) for half in halves]
            weakest = min(weakest, joint)
        return weakest, []

    def _conditional_test(
        self, group: Group, context: Spelled, pair: Spelled, certain: bool
    ) -> float:
        """If the model already joins the pair, they must interact otherwise within the context."""
        model, members, likeness = self.model, set(group), self.model.likeness(group)

        def admits(term: Term) -> bool:
            """Sibling rules of the same order would explain one side of the pair away."""
            sibling = (
                len(term.group) >= len(group) and min(likeness[j] for j in term.group) <= RELATED
            )
            return not members.issubset(term.group) and not (sibling and term.rule)

        inside, joined = self._rows(context), set(attributes_of(pair))
        known = any(joined.issubset(term.group) for term in filter(admits, model.coefficients))
        rows = model.known_rows(group, None if known else inside)
        first, second = (self.holds(factor)[rows] - 0.5 for factor in pair)
        cells = np.array([first, second, first * second])
        if known:
            cells = np.vstack([cells, inside[rows], inside[rows] * cells])
        alone = [feature[0][0] for _, feature in pair if len(feature) == 1]
        curves = [
            model.evaluator.main_effect(j) for j in alone if model.evaluator.sample.sizes[j] > 2
        ]
        verdict = compare_terms(
            model.response.take(rows),
            np.concatenate([model.null(group, curves, rows, admits), cells[:-1]]),
            cells[-1:],
            [(np.arange(1), 1.0)],
            self.needed,
            certain=certain,
        )
        return self.rules.corrected(verdict.evidence, self.rules.conditional_correction)

    def _likeliest_pairs(self, rule: Spelled) -> list[Spelled]:
        """By the residuals' rough contrast in each pair's four cells."""
        fails = ~np.array([self.holds(factor) for factor in rule])
        near = np.flatnonzero((count := fails.sum(0, dtype=np.uint8)) <= 2)
        fails, count, residuals = fails[:, near], count[near], self.residuals[:, near]
        pairs, scores = list(combinations(range(len(rule)), 2)), []
        for i, j in pairs:
            signs = (count - fails[i] - fails[j] == 0) * (1.0 - 2 * (fails[i] ^ fails[j]))
            scores.append(-round(((residuals @ signs) ** 2).sum() / (signs @ signs + 1), 9))
        return [(rule[pairs[k][0]], rule[pairs[k][1]]) for k in np.argsort(scores, kind="stable")]

    def _is_class(self, rule: Spelled) -> bool:
        """Whether a class is exactly the rule's rows. Of two, any cell of a small rule will do."""
        if not self.model.response.discrete:
            return False
        rules, conditions = [rule], list(dict.fromkeys(c for _, feature in rule for c in feature))
        if len(self.totals) == 2 and len(conditions) <= SMALL_RULE:
            rules += product(*([(False, (c,)), (True, (c,))] for c in conditions))
        for candidate in rules:
            inside = np.bincount(
                self.rules.levels, self.weights * self._rows(candidate), len(self.totals)
            )
            for side in (inside, self.totals - inside):
                if np.allclose(side, self.totals * (np.arange(len(side)) == side.argmax())):
                    return True
        return False

    def _rows(self, rule: Spelled) -> np.ndarray:
        rows = np.ones(len(self.weights), bool)
        for factor in rule:
            rows &= self.holds(factor)
        return rows


def _without(rule: Spelled, *factors: Factor) -> Spelled:
    return tuple(factor for factor in rule if factor not in factors)


def _halves(factor: Factor) -> Iterator[Spelled]:
    first, *others = factor[1]
    for size in range(len(others)):
        for some in combinations(others, size):
            yield (False, (first, *some)), (False, tuple(c for c in others if c not in some))
