"""Finds contrasts: sets of conditions that matter together though no part of them does alone."""

import math
from collections import Counter
from collections.abc import Callable, Iterator, Sequence

import numpy as np

from linkagelab.data.table import Group
from linkagelab.interactions.features import Features, Vocabulary
from linkagelab.interactions.rules import (
    Rule,
    alone,
    cells_of,
    factor_of,
    feature_of,
    without,
)
from linkagelab.interactions.scan import MAX_ORDER, OVERHEAD_WORDS, Mapper, contrast_counts, scan
from linkagelab.interactions.selection import RuleModel
from linkagelab.interactions.view import View
from linkagelab.kernels.counting import padded_words

MAX_ROWS = 65_536  # of a longer table, scans and beams see a sample
FEWEST_ROWS = 2_048  # an order too costly for all rows is still scanned on so many
MAX_TARGETS = 4
NEW_CONTRASTS = 12  # a scan and order
CONDITIONAL_SCANS = 6  # a pass
COLLINEAR = 0.6  # the correlation from which a weaker contrast only repeats a stronger one
COMPARABLE = 1 / 6  # of a set's chi-square: a subset with so much is taken out of it

Hit = tuple[float, frozenset[int]]  # a statistic's excess over chance, and the conditions


class Scanner:
    """Its scans return rules to try. The budget counts words of 64 rows."""

    def __init__(
        self,
        features: Features,
        vocabulary: Vocabulary,
        budget: float,
        rng: np.random.Generator,
        run: Mapper,
    ) -> None:
        self.features, self.vocabulary = features, vocabulary
        self.budget, self.rng, self.run = budget, rng, run
        self.rows = np.arange(features.n_rows)
        if features.n_rows > MAX_ROWS:
            self.rows = np.sort(rng.choice(features.n_rows, MAX_ROWS, replace=False))
        self.contrasts: list[int] = []  # those that contain no other, the strongest first
        self.composites: list[Rule] = []  # the rest, which conjunctions usually say better
        self.exhaustive_order = self.sampled_order = 1
        self._hits: list[Hit] = []
        self._conditioned: set[tuple[Rule, int]] = set()

    def scan_main_effects(self, model: RuleModel, conditions: np.ndarray) -> None:
        self._scan(self._targets(model), self.rows, conditions, [])

    def scan_all(
        self, model: RuleModel, suggested: Sequence[Group], report: Callable[[str], object]
    ) -> list[Rule]:
        """All pairs; each order that the budget allows; and the contrasts of suggested groups."""
        coarse, targets = self.vocabulary.coarse, self._targets(model)
        report("order 2")
        found = self._scan(targets, self.rows, coarse, [2])
        few = self.rng.permutation(self.rows)[:FEWEST_ROWS]
        self.exhaustive_order = self._affordable(coarse, len(self.rows), len(targets), 1)
        self.sampled_order = self._affordable(coarse, len(few), len(targets), 1)
        for order in range(3, self.sampled_order + 1):
            report(f"order {order}")
            rows = self.rows if order <= self.exhaustive_order else few
            found += self._scan(targets, rows, coarse, [order])
        for group in suggested:
            if len(group) > self.exhaustive_order:
                own = np.intersect1d(coarse, self.features.of_attributes(group))
                found += self._scan(targets, self.rows, own, [len(group)])
        return found

    def scan_again(self, model: RuleModel, conditions: np.ndarray) -> list[Rule]:
        """Weak contrasts stand out once the strong ones have left the residual."""
        targets = self._targets(model)
        order = self._affordable(conditions, len(self.rows), len(targets), 1 / 4)
        return self._scan(targets, self.rows, conditions, range(2, order + 1))

    def scan_conditionally(self, model: RuleModel, conditions: np.ndarray) -> list[Rule]:
        """Scan for what switches a known feature's effect on or off, within a known context."""
        features = self.features
        settled = [factor for factor in model.factors if feature_of(factor) in self.contrasts]
        found: list[Rule] = []
        done = failures = 0
        for context, feature in self._conditioning(model):
            if (context, feature) in self._conditioned:
                continue
            self._conditioned.add((context, feature))
            inside, holds = features.flags(features.rule_bits([context, alone(feature)]))
            if len(rows := self.rows[inside[self.rows]]) < 32:
                continue
            targets = self._targets(model)[:2]
            targets = (targets - targets[:, rows].mean(1)[:, None]) * (holds - holds[rows].mean())
            fixed = features.attributes([*context, factor_of(feature), *settled])
            free = np.setdiff1d(conditions, features.of_attributes(fixed))
            order = self._affordable(free, len(rows), len(targets), 1 / 16)
            order = max(order, min(len(features.members(feature)), self.exhaustive_order))
            known = self.contrasts
            found += self._scan(2 * targets, rows, free, range(2, order + 1))
            done, failures = done + 1, failures + (self.contrasts == known)
            if done == CONDITIONAL_SCANS or failures == CONDITIONAL_SCANS // 2:
                break
        return found

    def _conditioning(self, model: RuleModel) -> Iterator[tuple[Rule, int]]:
        """Contexts and features, the contrasts first."""
        known = [(without(rule, f), feature_of(f)) for rule in model.rules for f in rule]
        yield from (pair for pair in known if len(self.features.members(pair[1])) > 1)
        yield from (((), feature) for feature in self.contrasts)
        yield from known

    def _scan(
        self, targets: np.ndarray, rows: np.ndarray, conditions: np.ndarray, orders: Sequence[int]
    ) -> list[Rule]:
        """Scan single conditions and these orders, and adopt what beats chance."""
        attributes = self.features.conditions[conditions, 0]
        counts, hits = contrast_counts(attributes).clip(1), []
        for target in targets:
            view = View.of(target, rows)
            bits = view.arrange(self.features.condition_bits[conditions])
            for order in [1, *orders]:
                floor = 2 * math.log(counts[order] * len(targets)) + 2
                best = scan(view, bits, attributes, order, floor, self.run)
                hits += [(s - floor, frozenset(conditions[list(m)].tolist())) for s, m in best]
        return self._adopt(self._without_collinear(hits))

    def _without_collinear(self, hits: list[Hit]) -> list[Hit]:
        hits = sorted(hits, key=lambda hit: -hit[0])
        bits = self.features.bits([self.features.contrast(members) for _, members in hits])
        kept: list[int] = []
        taken: Counter[int] = Counter()
        for i, (_, members) in enumerate(hits):
            full = len(members) > 1 and taken[len(members)] == NEW_CONTRASTS
            if (
                full
                or (np.abs(self.features.correlations(bits[[i]], bits[kept])) > COLLINEAR).any()
            ):
                continue
            kept.append(i)
            taken[len(members)] += 1
        return [hits[i] for i in kept]

    def _adopt(self, hits: list[Hit]) -> list[Rule]:
        """Update the contrasts. Returns the new ones, and for each pair its four cells."""
        self._hits += hits
        minimal = _reduced(self._hits)
        self.contrasts = [self.features.contrast(subset) for subset in minimal if len(subset) > 1]
        found: list[Rule] = []
        for _, members in hits:
            rule = alone(self.features.contrast(members))
            (found if members in minimal else self.composites).append(rule)
            if len(members) == 2:
                found += cells_of(members)
        return found

    def _affordable(self, conditions: np.ndarray, rows: int, targets: int, share: float) -> int:
        """The highest order to which a scan fits this share of the budget; at least 2."""
        counts = contrast_counts(self.features.conditions[conditions, 0])
        work = np.cumsum(counts) * targets * (padded_words(rows) + OVERHEAD_WORDS)
        return int(np.clip((work <= share * self.budget).sum() - 1, 2, MAX_ORDER))

    def _targets(self, model: RuleModel) -> np.ndarray:
        """The residuals, targets by rows. Many classes are pooled, with random signs."""
        residuals = model.residuals
        if residuals.shape[1] <= MAX_TARGETS:
            return residuals.T
        signs = self.rng.choice([-1, 1], (MAX_TARGETS, residuals.shape[1]))
        return np.array([(residuals * some).sum(1) for some in signs])


def _reduced(hits: list[Hit]) -> list[frozenset[int]]:
    """Take each set out of those that contain it, unless it is much weaker. Strongest first."""
    minimal: dict[frozenset[int], float] = {}
    queue = sorted(hits, key=lambda hit: len(hit[1]))
    while queue:
        statistic, new = queue.pop(0)
        for subset, other in minimal.items():
            if subset <= new and other >= COMPARABLE * statistic:
                new -= subset
        if new:
            wholes = [
                a for a, other in minimal.items() if new < a and statistic >= COMPARABLE * other
            ]
            queue += [(minimal.pop(whole), whole - new) for whole in wholes]
            minimal[new] = statistic
    return sorted(minimal, key=lambda subset: -minimal[subset])
