"""Tests what the search chose, with p-values corrected for all that it could have chosen."""

import math
from collections.abc import Iterable, Iterator
from itertools import combinations, pairwise
from typing import NamedTuple

import numpy as np
from scipy.special import gammaln, logsumexp

from linkagelab.data.table import Group
from linkagelab.interactions.rules import (
    Rule,
    alone,
    as_rule,
    cells_of,
    factor_of,
    feature_of,
    is_negated,
    without,
)
from linkagelab.interactions.search import Search
from linkagelab.kernels.bits import cardinality
from linkagelab.kernels.counting import joint_counts, members
from linkagelab.stats import logistic
from linkagelab.stats.evidence import association, interaction

RULES_SHARE, TABLES_SHARE, EXACT_SHARE = 0.7, 0.2, 0.1  # of alpha
LEAST_EXPECTED = 10  # rows of each class in a rule, for its least-squares evidence to count
SMALL_RULE = 3  # conditions
PENALTY = 0.1


class Confirmed(NamedTuple):
    """Evidence is minus the logarithm of a corrected p-value."""

    group: Group
    evidence: float
    interaction: float  # infinite for a main effect
    correction: float  # what the search took off the evidence
    rule: Rule = ()


class Judge:
    def __init__(self, search: Search, alpha: float) -> None:
        self.search, self.features, self.class_bits = search, search.features, search.classes.bits
        self.threshold = -math.log(alpha)
        rules = search.surrogate.rules
        # A link is tested given the rest of its rule, so chance had so many conditions to try.
        self._links = math.log(len(self.features.conditions) * max(sum(map(len, rules)), 1))
        self._whole = _exact_evidence(search)
        self._orders = [len(self.features.attributes(rule)) for rule in rules]
        self._rivals: dict[int, np.ndarray] = {}
        self._judged: set[Rule] = set()

    def findings(self) -> list[Confirmed]:
        """The surrogate's rules that pass. One whose parts merely add up is judged as those."""
        surrogate = self.search.surrogate
        pairs = zip(surrogate.rules, surrogate.strengths, strict=True)
        return [finding for rule, strength in pairs for finding in self._judge(rule, strength)]

    def rival(self, order: int) -> np.ndarray:
        """Each row's class probabilities by main effects and the rules of lower order alone."""
        features, surrogate = self.features, self.search.surrogate
        lower = [r for r, k in zip(surrogate.rules, self._orders, strict=True) if 1 < k < order]
        if len(lower) not in self._rivals:
            own = features.of_attributes(features.attributes(surrogate.factors))
            mains = np.intersect1d(own, features.main_effects).tolist()
            bits = features.rule_bits([(), *lower, *(alone(c) for c in mains)])
            weights = logistic.fit_once(bits, self.search.labels, PENALTY)
            self._rivals[len(lower)] = logistic.probabilities(bits, weights, features.n_rows)
        return self._rivals[len(lower)]

    def _judge(self, rule: Rule, strength: float = 0.0) -> Iterator[Confirmed]:
        if rule in self._judged and not strength:
            return
        self._judged.add(rule)
        group = self.features.attributes(rule)
        link, parts = self._weakest_link(rule, len(group))
        if parts:
            if self.search.surrogate.exact and 2 < len(rule) <= SMALL_RULE:
                parts += [without(rule, factor) for factor in rule]
            for part in parts:
                yield from self._judge(part)
            return
        splits = [self._counts(self._cells(without(rule, f), [feature_of(f)])) for f in rule]
        rarest = cardinality(self.class_bits).min() / self.features.n_rows
        if splits[0].sum(1).min() * rarest < LEAST_EXPECTED:
            strength = 0.0
        correction = math.log(2) + self._log_family(rule)
        evidence = self._corrected(max(strength, *map(association, splits)), correction)
        if evidence > self.threshold:
            yield Confirmed(group, evidence, link if len(group) > 1 else math.inf, correction, rule)

    def _corrected(self, evidence: float, correction: float) -> float:
        """A part of an exact surrogate needs no correction, but is no surer than the whole."""
        return max(evidence - correction, min(evidence, self._whole))

    def _weakest_link(self, rule: Rule, order: int) -> tuple[float, list[Rule]]:
        """The corrected evidence that holds a rule together, or the parts it falls into.

        Factors are joined if they interact where the others hold. So must be any two halves of
        a contrast.
        """
        rival = (
            None if len(self._conditions(rule)) == 1 or self._is_class(rule) else self.rival(order)
        )
        links = [
            (self._link(without(rule, *pair), [feature_of(f) for f in pair], rival), pair)
            for pair in combinations(rule, 2)
        ]
        part_of: dict[int, Rule] = {factor: (factor,) for factor in rule}
        weakest = math.inf
        for link, (first, second) in sorted(links, reverse=True):
            if link > self.threshold and part_of[first] != part_of[second]:
                joined, weakest = as_rule(part_of[first] + part_of[second]), link
                part_of.update(dict.fromkeys(joined, joined))
        if part_of[rule[0]] != rule:
            return weakest, sorted(set(part_of.values()))
        for factor in rule:
            context = without(rule, factor)
            splits = [(self._link(context, h, rival), h) for h in self._halves(feature_of(factor))]
            link, halves = min(splits, default=(math.inf, []))
            if link <= self.threshold:
                return link, [as_rule((*context, factor_of(half))) for half in halves]
            weakest = min(weakest, link)
        return weakest, []

    def _halves(self, feature: int) -> Iterator[list[int]]:
        first, *others = self.features.members(feature)
        for size in range(len(others)):
            for some in combinations(others, size):
                sides = (first, *some), set(others) - set(some)
                yield [self.features.contrast(side) for side in sides]

    def _link(self, context: Rule, pair: list[int], rival: np.ndarray | None) -> float:
        cells = self._cells(context, pair)
        expected = None
        if rival is not None:
            starts, rows = members(cells)
            sums = [rival[rows[start:stop]].sum(0) for start, stop in pairwise(starts)]
            expected = np.reshape(sums, (2, 2, -1))
        evidence = interaction(self._counts(cells).reshape(2, 2, -1), expected)
        return self._corrected(evidence, self._links)

    def _is_class(self, rule: Rule) -> bool:
        """Whether a class is exactly the rule's rows. No finite log-odds can add up to that.

        Of two classes, any cell of a small rule's conditions will do.
        """
        rules, conditions = [rule], self._conditions(rule)
        if len(self.class_bits) == 2 and len(conditions) <= SMALL_RULE:
            rules += cells_of(conditions)
        bits = self.features.rule_bits(rules)
        sides = np.concatenate([bits, bits ^ self.features.all_rows])
        return bool((sides[:, None] == self.class_bits).all(2).any())

    def _conditions(self, rule: Rule) -> list[int]:
        return sorted({member for f in rule for member in self.features.members(feature_of(f))})

    def _cells(self, context: Rule, features: list[int]) -> np.ndarray:
        """Within a context, the rows for each combination of the features' truth values."""
        cells = self.features.all_rows[None]
        for factor, bits in zip(
            context, self.features.bits([feature_of(f) for f in context]), strict=True
        ):
            cells = cells & (~bits if is_negated(factor) else bits)
        for bits in self.features.bits(features):
            cells = np.concatenate([cells & ~bits, cells & bits])
        return cells

    def _counts(self, cells: np.ndarray) -> np.ndarray:
        return joint_counts(cells, self.class_bits, 1)[0]

    def _log_family(self, rule: Rule) -> float:
        """Bonferroni's divisor: a split is a feature within a context, of any shape.

        A context of m factors has weight 1 / ((m + 1)(m + 2)) and a feature of order k has
        1 / (k (k + 1)). Both series sum to one.
        """
        orders = [len(self.features.members(feature_of(factor))) for factor in rule]
        m, log_counts = len(rule) - 1, self.search.features.log_counts
        shapes = m * math.log(2) - math.lgamma(m + 1) + math.log((m + 1) * (m + 2) / RULES_SHARE)
        return shapes + sum(log_counts[k] + math.log(k * (k + 1)) for k in orders)


def _exact_evidence(search: Search) -> float:
    """Against shuffled labels being fitted exactly by any surrogate of this one's shape.

    So many rules fix their rows' classes once as many rows have theirs, which bounds the
    labellings that they fit. The shape's three numbers have weights 1 / (k (k + 1)).
    """
    features, rules = search.features, search.surrogate.rules
    if not search.surrogate.exact:
        return -math.inf
    order = max(len(features.members(feature_of(factor))) for factor in search.surrogate.factors)
    length, counts = max(map(len, rules)), np.bincount(search.labels)
    factors = math.log(2) + logsumexp(search.features.log_counts[1 : order + 1])
    choices = logsumexp([m * factors - math.lgamma(m + 1) for m in range(1, length + 1)])
    fitted = len(rules) * choices - math.lgamma(len(rules) + 1)
    fitted += (len(rules) + 1) * math.log(len(counts))
    shape = sum(math.log(k * (k + 1)) for k in (order, length, len(rules))) - math.log(EXACT_SHARE)
    return float(gammaln(counts.sum() + 1) - gammaln(counts + 1).sum() - fitted - shape)


def strongest_by_group(findings: Iterable[Confirmed]) -> list[Confirmed]:
    best: dict[Group, Confirmed] = {}
    for finding in sorted(findings, key=lambda f: (-round(f.evidence, 6), f.group)):
        best.setdefault(finding.group, finding)
    return list(best.values())
