"""Tests what the search chose, with p-values corrected for all that it could have chosen."""

import math
from collections.abc import Iterable, Iterator
from itertools import combinations
from typing import NamedTuple

import numpy as np

from linkagelab.surrogates.counting import joint_counts
from linkagelab.surrogates.evidence import association, interaction
from linkagelab.surrogates.features import Features, Rule, as_rule, without
from linkagelab.surrogates.schemata import Group

RULES_SHARE = 0.8  # of alpha; whole tables of pairs get the rest


class Finding(NamedTuple):
    """Evidence is minus the logarithm of a corrected p-value."""

    group: Group
    evidence: float
    interaction: float  # infinite for a main effect
    rule: Rule = ()


class Judge:
    def __init__(
        self, features: Features, class_bits: np.ndarray, log_counts: np.ndarray, alpha: float
    ) -> None:
        """`log_counts` holds the logarithm of the number of features of each order."""
        self.features, self.class_bits, self.log_counts = features, class_bits, log_counts
        self.threshold = -math.log(alpha)
        self._judged: set[Rule] = set()

    def findings(self, rules: list[Rule]) -> list[Finding]:
        """Rules that pass. One whose parts merely add up is judged as those parts."""
        # A link is tested given the rest of its rule, so chance had this many conditions to try.
        links = math.log(len(self.features.conditions) * max(sum(map(len, rules)), 1))
        return [finding for rule in rules for finding in self._judge(rule, links)]

    def _judge(self, rule: Rule, correction: float) -> Iterator[Finding]:
        if rule in self._judged:
            return
        self._judged.add(rule)
        needed = self.threshold + correction
        scales = 1 if self._defines_class(rule) else 2
        parts, weakest = self._linked_parts(rule, scales, needed)
        for factor in rule if len(parts) == 1 else ():
            link, halves = self._weakest_split(rule, factor, scales)
            weakest = min(weakest, link)
            if link < needed:
                parts = [as_rule((*without(rule, factor), 2 * half)) for half in halves]
                break
        if parts != [rule]:
            for part in parts:
                yield from self._judge(part, correction)
            return
        splits = (self._counts(without(rule, factor), [factor >> 1]) for factor in rule)
        evidence = max(map(association, splits)) - self._log_family(rule)
        if evidence > self.threshold:
            group = self.features.attributes(rule)
            link = weakest - correction if len(group) > 1 else math.inf
            yield Finding(group, evidence, link, rule)

    def _linked_parts(self, rule: Rule, scales: int, needed: float) -> tuple[list[Rule], float]:
        """Join factors that interact where the others hold; also the weakest link used."""
        links = []
        for pair in combinations(rule, 2):
            counts = self._counts(without(rule, *pair), [factor >> 1 for factor in pair])
            links.append((interaction(counts, scales), pair))
        part_of: dict[int, Rule] = {factor: (factor,) for factor in rule}
        weakest = math.inf
        for link, (first, second) in sorted(links, reverse=True):
            if link >= needed and part_of[first] != part_of[second]:
                joined, weakest = as_rule(part_of[first] + part_of[second]), link
                part_of.update(dict.fromkeys(joined, joined))
        return sorted(set(part_of.values())), weakest

    def _weakest_split(self, rule: Rule, factor: int, scales: int) -> tuple[float, list[int]]:
        """The two halves of a contrast that interact least, where the other factors hold."""
        first, *others = self.features.members(factor >> 1)
        weakest: tuple[float, list[int]] = (math.inf, [])
        for size in range(len(others)):
            for some in combinations(others, size):
                sides = (first, *some), set(others) - set(some)
                halves = [self.features.contrast(side) for side in sides]
                link = interaction(self._counts(without(rule, factor), halves), scales)
                weakest = min(weakest, (link, halves))
        return weakest

    def _defines_class(self, rule: Rule) -> bool:
        """Whether the rule holds exactly on one class. No finite log-odds can add up to that."""
        bits = self.features.rule_bits([rule])
        return bool((self.class_bits == bits).all(1).any()) or bool(
            (self.class_bits == bits ^ self.features.all_rows).all(1).any()
        )

    def _counts(self, context: Rule, features: list[int]) -> np.ndarray:
        """Within a context, the rows of each class by the truth of each feature."""
        cells = self.features.all_rows[None]
        for factor in context:
            bits = self.features.bits([factor >> 1])
            cells = cells & (~bits if factor & 1 else bits)
        for bits in self.features.bits(features):
            cells = np.concatenate([cells & ~bits, cells & bits])
        return joint_counts(cells, self.class_bits, 1).reshape([2] * len(features) + [-1])

    def _log_family(self, rule: Rule) -> float:
        """Bonferroni's divisor: a split is a feature within a context, of any shape.

        A context of m factors has weight 1 / ((m + 1)(m + 2)) and a feature of order k has
        1 / (k (k + 1)). Both series sum to one.
        """
        orders = [len(self.features.members(factor >> 1)) for factor in rule]
        m = len(rule) - 1
        shapes = m * math.log(2) - math.lgamma(m + 1) + math.log((m + 1) * (m + 2) / RULES_SHARE)
        return shapes + sum(self.log_counts[k] + math.log(k * (k + 1)) for k in orders)


def strongest_by_group(findings: Iterable[Finding]) -> list[Finding]:
    best: dict[Group, Finding] = {}
    for finding in sorted(findings, key=lambda f: (-f.evidence, f.group)):
        best.setdefault(finding.group, finding)
    return list(best.values())
