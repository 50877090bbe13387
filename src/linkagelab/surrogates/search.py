"""The interaction search: scans and beams propose rules, and least squares chooses among them."""

import math
from collections import Counter
from collections.abc import Callable, Iterator
from itertools import product

import numpy as np
from scipy.special import gammaln

from linkagelab.surrogates.beam import Beam, Proposal
from linkagelab.surrogates.counting import add_over_rows, fingerprints, padded_words
from linkagelab.surrogates.features import (
    Features,
    Rule,
    Vocabulary,
    as_matrix,
    as_rule,
    without,
)
from linkagelab.surrogates.scan import MAX_ORDER, OVERHEAD_WORDS, Mapper, contrast_counts, scan
from linkagelab.surrogates.stepwise import NOISE_FLOOR, Classes, Stepwise
from linkagelab.surrogates.view import View

MAX_VIEW_ROWS = 65_536
FEWEST_ROWS = 2_048  # an order too costly for all rows is still scanned on so many
ACTIVE_CONDITIONS = 1_024  # of a wider table, only the first scan sees every condition
SCAN_VIEWS = 4
BEAM_VIEWS = 24
NEW_CONTRASTS = 12  # a scan and order
CONDITIONAL_SCANS = 6  # a pass
PASSES = 3
ROUNDS = 25
MARGIN = 1.0  # nats that a rule must gain beyond the cost of naming it


class Search:
    """After `run`, `rules` holds the surrogate. Work is counted in words of 64 rows."""

    def __init__(
        self,
        features: Features,
        vocabulary: Vocabulary,
        labels: np.ndarray,
        budget: float,
        rng: np.random.Generator,
        run: Mapper = map,
    ) -> None:
        """`labels` run from 0, and each occurs. `run` maps the scans' tasks."""
        self.features, self.vocabulary, self.labels = features, vocabulary, labels
        self.budget, self.rng, self.map = budget, rng, run
        flags = (labels == label for label in range(labels.max() + 1))
        self.classes = Classes.of(np.array([features.packed(some) for some in flags]))
        self.rows = np.arange(len(labels))
        if len(labels) > MAX_VIEW_ROWS:
            self.rows = np.sort(rng.choice(len(labels), MAX_VIEW_ROWS, replace=False))
        self.log_counts = np.log(contrast_counts(features.conditions[:, 0]).clip(1))
        self.rules: list[Rule] = []
        self.contrasts: list[int] = []
        self.exhaustive_order = self.sampled_order = 1
        self.residuals = self.classes.targets[labels]
        self.noise = 1.0
        self._active = vocabulary.coarse
        self._atoms: list[frozenset[int]] = []
        self._hits: list[tuple[float, frozenset[int]]] = []
        self._deferred: list[Rule] = []
        self._probed: set[tuple[Rule, int]] = set()

    def run(self, report: Callable[[str], object]) -> None:
        """`report` hears of each stage as it starts."""
        mains: list[Rule] = [(2 * c,) for c in self._choose_active()]
        self._scan(self._scan_targets(), self.rows, self._active, [])
        self._select(mains, {})
        for attempt in range(PASSES):
            before = self.rules
            found = self._scan_all(report) if attempt == 0 else self._scan_again()
            found += self._scan_conditionally()
            if attempt > 0:
                found, self._deferred = found + self._deferred, []
                if not found:
                    break
            report("growing rules")
            self._grow(found)
            if self.explained or (self.rules == before and not self._deferred):
                break

    def loosen(self, share: float) -> list[Rule]:
        """Further rules on the surrogate's attributes that gain this share of their cost."""
        self._active = self._active[:0]
        strict, noise, residuals = self.rules, self.noise, self.residuals
        for _ in range(3):
            proposals = self._propose(self.rules)
            self._select([p.rule for p in proposals], {}, share * noise)
        loose, self.rules, self.noise, self.residuals = self.rules, strict, noise, residuals
        return loose

    @property
    def explained(self) -> bool:
        return bool(np.abs(self.residuals).max() < 1e-6)

    def _choose_active(self) -> list[int]:
        """Keep the coarse conditions with the strongest main effects."""
        coarse = self.vocabulary.coarse
        if len(coarse) > ACTIVE_CONDITIONS:
            bits = self.features.condition_bits[coarse]
            strength = (self.features.correlations(bits, self.classes.bits) ** 2).sum(1)
            self._active = np.sort(coarse[np.argsort(-strength, kind="stable")[:ACTIVE_CONDITIONS]])
        return self._active.tolist()

    def _scan_all(self, report: Callable[[str], object]) -> list[Rule]:
        """All pairs, whatever they cost; then each order that the budget allows."""
        coarse, targets = self.vocabulary.coarse, self._scan_targets()
        report("order 2")
        wide = len(coarse) > ACTIVE_CONDITIONS
        found = self._scan(targets, self.rows, self.vocabulary.basis if wide else coarse, [2])
        self.exhaustive_order = self._affordable(coarse, len(self.rows), len(targets), self.budget)
        few = self.rng.permutation(self.rows)[:FEWEST_ROWS]
        self.sampled_order = self._affordable(coarse, len(few), len(targets), self.budget)
        for order in range(3, self.sampled_order + 1):
            report(f"order {order}")
            rows = self.rows if order <= self.exhaustive_order else few
            found += self._scan(targets, rows, coarse, [order])
        return found

    def _scan_again(self) -> list[Rule]:
        """Weak contrasts stand out once the strong ones have left the residual."""
        targets, conditions = self._scan_targets(), self._with_used(self.vocabulary.coarse)
        order = self._affordable(conditions, len(self.rows), len(targets), self.budget / 4)
        return self._scan(targets, self.rows, conditions, list(range(2, order + 1)))

    def _scan_conditionally(self) -> list[Rule]:
        """Scan for what switches a known feature's effect on or off, within a known context."""
        conditions = self._with_used(self.vocabulary.coarse)
        found: list[Rule] = []
        done = fruitless = 0
        for context, feature in self._probes():
            inside, sign = self.features.flags(self.features.rule_bits([context, (2 * feature,)]))
            rows = self.rows[inside[self.rows]]
            if (context, feature) in self._probed or len(rows) < 32:
                continue
            self._probed.add((context, feature))
            targets = self._scan_targets()[:2]
            targets = (targets - targets[:, rows].mean(1)[:, None]) * (sign - sign[rows].mean())
            order = self._affordable(conditions, len(rows), len(targets), self.budget / 16)
            order = max(order, min(len(self.features.members(feature)), self.exhaustive_order))
            fixed = self.features.attributes([*context, 2 * feature])
            free = np.setdiff1d(conditions, self.features.of_attributes(fixed))
            known = self.contrasts
            found += self._scan(2 * targets, rows, free, list(range(2, order + 1)))
            done, fruitless = done + 1, fruitless + (self.contrasts == known)
            if done == CONDITIONAL_SCANS or fruitless == CONDITIONAL_SCANS // 2:
                break
        return found

    def _probes(self) -> Iterator[tuple[Rule, int]]:
        """Contexts and features, the contrasts first."""
        known = [(without(rule, factor), factor >> 1) for rule in self.rules for factor in rule]
        first = len(self.features.conditions)
        yield from (probe for probe in known if probe[1] >= first)
        yield from (((), feature) for feature in self.contrasts)
        yield from known

    def _scan(
        self, targets: np.ndarray, rows: np.ndarray, conditions: np.ndarray, orders: list[int]
    ) -> list[Rule]:
        """Adopt the contrasts that beat chance, but not their echoes. Returns rules to try."""
        features = self.features
        attributes = features.conditions[conditions, 0]
        counts, hits = contrast_counts(attributes).clip(1), []
        for target in targets:
            view = self._view(target, rows)
            bits = view.arrange(features.condition_bits[conditions])
            for order in [1, *orders]:
                floor = 2 * math.log(counts[order] * len(targets)) + 2
                best = scan(view, bits, attributes, order, floor, self.map)
                hits += [(score - floor, tuple(conditions[list(m)].tolist())) for score, m in best]
        hits.sort(reverse=True)
        contrasts = [features.contrast(members) for _, members in hits]
        bits = features.bits(contrasts)
        alike = np.abs(features.correlations(bits, bits)) > 0.6
        kept: list[int] = []
        for i in range(len(contrasts)):
            if not alike[i, kept].any():
                kept.append(i)
        taken: Counter[int] = Counter()
        sets = []
        for excess, members in (hits[i] for i in kept):
            taken[len(members)] += 1
            if len(members) == 1 or taken[len(members)] <= NEW_CONTRASTS:
                sets.append(members)
                self._hits.append((excess, frozenset(members)))
        self._atoms = _reduced(self._hits)
        self.contrasts = [features.contrast(atom) for atom in self._atoms if len(atom) > 1]
        self._deferred += [(2 * features.contrast(members),) for members in sets]
        cells = [product(*((2 * m, 2 * m + 1) for m in pair)) for pair in sets if len(pair) == 2]
        return [(2 * features.contrast(m),) for m in sets if frozenset(m) in self._atoms] + [
            cell for some in cells for cell in some
        ]

    def _affordable(self, conditions: np.ndarray, rows: int, views: int, budget: float) -> int:
        """The highest order to which a scan of these conditions fits the budget; at least 2."""
        counts = contrast_counts(self.features.conditions[conditions, 0])
        work = np.cumsum(counts) * views * (padded_words(rows) + OVERHEAD_WORDS)
        return int(np.clip((work <= budget).sum() - 1, 2, MAX_ORDER))

    def _scan_targets(self) -> np.ndarray:
        """The residuals, targets by rows. Many classes are pooled, with random signs."""
        if self.residuals.shape[1] <= SCAN_VIEWS:
            return self.residuals.T
        signs = self.rng.choice([-1, 1], (SCAN_VIEWS, self.residuals.shape[1]))
        return np.array([(self.residuals * some).sum(1) for some in signs])

    def _view(self, target: np.ndarray, rows: np.ndarray) -> View:
        return View.of(target, rows, NOISE_FLOOR)

    def _with_used(self, conditions: np.ndarray) -> np.ndarray:
        """The active conditions, and those of `conditions` whose attribute the surrogate uses."""
        used = self.features.attributes(factor for rule in self.rules for factor in rule)
        own = np.intersect1d(self.features.of_attributes(used), conditions)
        return np.union1d(self._active, own)

    def _grow(self, candidates: list[Rule]) -> None:
        """Propose and choose, until the surrogate stays as it is."""
        completed: set[Rule] = set()
        seen = {frozenset(self.rules)}
        for _ in range(ROUNDS):
            fresh = [rule for rule in self.rules if rule not in completed]
            completed.update(fresh)
            proposals = self._propose(fresh, hubs=len(seen) == 1)
            candidates += [rule for p in proposals for rule in (p.rule, p.sibling)]
            self._select(candidates, {p.rule: p for p in proposals})
            if frozenset(self.rules) in seen:
                break
            seen.add(frozenset(self.rules))
            candidates = []

    def _propose(self, seeds: list[Rule], hubs: bool = False) -> list[Proposal]:
        """Beams from scratch, and the seeds' neighbours: a factor added, replaced or negated."""
        features = self.features
        used = {factor >> 1 for rule in self.rules for factor in rule}
        conditions = self._with_used(np.arange(len(features.conditions))).tolist()
        pool = list(dict.fromkeys([*conditions, *self.contrasts, *sorted(used)]))
        if not pool or self.explained:
            return []
        handicaps = np.array([len(features.members(feature)) - 1.0 for feature in pool])
        handicaps[len(conditions) + len(self.contrasts) :] = np.inf
        worst = np.argsort(-(self.residuals**2).sum(0), kind="stable")[:BEAM_VIEWS]
        level_work = len(worst) * len(pool) * (padded_words(len(self.rows)) + OVERHEAD_WORDS)
        width = int(np.clip(self.budget / 64 / level_work, 4, 1_000 / len(worst)))
        contexts = _neighbours(seeds)[: 16 * width]
        bits, proposals = features.bits(pool), []
        for target in worst:
            beam = Beam(self._view(self.residuals[:, target], self.rows), pool, bits, handicaps)
            proposals += beam.grow(width, max(32 // len(worst), 2))
            if hubs:
                proposals += beam.complete(beam.hub_cells(), max(256 // len(worst), 8))
            if contexts:
                proposals += beam.complete(contexts, max(128 // len(worst), 8))
        return [
            p._replace(rule=features.simplest(p.rule), sibling=features.simplest(p.sibling))
            for p in proposals
        ]

    def _select(
        self, candidates: list[Rule], proposals: dict[Rule, Proposal], share: float = 1.0
    ) -> None:
        """Choose the surrogate anew from its rules, their parts and the candidates."""
        factors = sorted({factor for rule in self.rules for factor in rule})
        parts = [without(rule, factor) for rule in self.rules for factor in rule]
        parts += [(factor & ~1,) for factor in factors]
        parts += [(2 * m,) for factor in factors for m in self.features.members(factor >> 1)]
        parts += [(2 * contrast,) for contrast in self.contrasts]
        rules = list(dict.fromkeys([(), *self.rules, *parts, *candidates]))
        costs = self._costs(rules)
        places = {rule: place for place, rule in enumerate(rules)}
        for place in [places[rule] for rule in proposals]:
            proposal = proposals[rules[place]]
            if proposal.split > max(2 * costs[place], 1.5 * proposal.gain):  # one name serves both
                costs[[place, places[proposal.sibling]]] = costs[place] / 2
        bits = self.features.rule_bits(rules)
        by_cost = np.argsort(costs[1:], kind="stable") + 1
        cheapest = by_cost[np.unique(fingerprints(bits)[by_cost], return_index=True)[1]]
        kept = np.union1d(cheapest, np.arange(len(self.rules) + 1))
        model = Stepwise(bits[kept], self.classes)
        for place in range(1, len(self.rules) + 1):
            model.add(place)
        model.optimise(costs[kept], share)
        chosen = kept[model.chosen]
        strongest = np.argsort(-model.losses()[1:], kind="stable") + 1
        self.rules = [rules[place] for place in chosen[strongest]]
        self.residuals = self.classes.targets[self.labels]
        self.noise = model.noise
        add_over_rows(bits[chosen], -model.coefficients, self.residuals)

    def _costs(self, rules: list[Rule]) -> np.ndarray:
        """The nats it takes to name each rule. Features that other rules use are cheaper."""
        matrix = as_matrix(rules)
        present = matrix >= 0
        features, places = np.unique(np.maximum(matrix, 0) >> 1, return_inverse=True)
        uses = Counter(factor >> 1 for rule in self.rules for factor in rule)
        orders = np.array([len(self.features.members(f)) for f in features.tolist()])
        chance = np.exp(-self.log_counts[orders]) / orders
        lengths = present.sum(1)
        own = np.zeros(len(rules))
        own[1 : len(self.rules) + 1] = 1
        used = np.array([uses[f] for f in features.tolist()])[places] - own[:, None]
        total = (uses.total() - own * lengths)[:, None]
        shares = (used.clip(0) + chance[places] * (total + 8)) / (2 * total + 8)
        naming = ((orders[places] - 1 - np.log(shares / 2)) * present).sum(1) - gammaln(lengths + 1)
        return np.maximum(naming, lengths) + np.log(lengths.clip(1)) + MARGIN


def _neighbours(rules: list[Rule]) -> list[Rule]:
    """Contexts one factor short of the rules' neighbours, the nearest first."""
    shorter = [without(rule, factor) for rule in rules for factor in rule]
    flipped = [
        as_rule((*without(rule, negated, dropped), negated ^ 1))
        for rule in rules
        for negated in rule
        for dropped in without(rule, negated)
    ]
    return list(dict.fromkeys([*rules, *shorter, *flipped]))


def _reduced(hits: list[tuple[float, frozenset[int]]]) -> list[frozenset[int]]:
    """Take each set out of those that contain it, unless it is much weaker. Strongest first."""
    atoms: dict[frozenset[int], float] = {}
    queue = sorted(hits, key=lambda hit: len(hit[1]))
    while queue:
        strength, new = queue.pop(0)
        for atom, other in atoms.items():
            if atom <= new and 6 * other >= strength:
                new -= atom
        if new:
            for atom in [a for a, other in atoms.items() if new < a and 6 * strength >= other]:
                queue.append((atoms.pop(atom), atom - new))
            atoms[new] = strength
    return sorted(atoms, key=lambda atom: -atoms[atom])
