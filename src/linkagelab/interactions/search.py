"""The interaction search: scans and beams propose rules, and least squares chooses among them."""

from collections.abc import Callable

import numpy as np

from linkagelab.interactions.beam import HUBS, Beam, Proposal
from linkagelab.interactions.contrasts import WIDE, Scanner
from linkagelab.interactions.features import Features, Rule, Vocabulary, as_rule, without
from linkagelab.interactions.scan import OVERHEAD_WORDS, Mapper
from linkagelab.interactions.selection import Selector, Surrogate
from linkagelab.interactions.view import View
from linkagelab.kernels.counting import padded_words

PASSES = 3
ROUNDS = 25
RETRIALS = 6
MAX_WIDTH = 256
MAX_TARGETS = 24


class Search:
    """After `run`, `surrogate` holds the result."""

    def __init__(
        self,
        features: Features,
        vocabulary: Vocabulary,
        labels: np.ndarray,
        budget: float,
        rng: np.random.Generator,
        run: Mapper,
    ) -> None:
        self.features, self.labels, self.budget = features, labels, budget
        self.selector = Selector(features, labels)
        self.scanner = Scanner(features, vocabulary, budget, rng, run)
        self.classes = self.selector.classes
        self.surrogate = self.selector.empty()
        self._coarse = vocabulary.coarse
        self._active = self._strongest(vocabulary.coarse)

    def run(self, report: Callable[[str], object]) -> None:
        """`report` hears of each stage as it starts."""
        scanner = self.scanner
        scanner.note_main_effects(self.surrogate, self._active)
        best = self.selector.select([], [(2 * c,) for c in self._active.tolist()])
        found = scanner.scan_all(best, report) + scanner.probe(best, self._scanned(best))
        report("growing rules")
        best = self._grow(best, found)
        for _ in range(PASSES - 1):
            if best.exact:
                break
            report("scanning the residual")
            before, conditions = best, self._scanned(best)
            found = scanner.scan_again(best, conditions) + scanner.probe(best, conditions)
            found, scanner.composites = found + scanner.composites, []
            if found:
                best = self._grow(best, found)
            if set(best.rules) == set(before.rules):
                break
        self.surrogate = self._reconsider(best)

    def loosen(self, share: float) -> list[Rule]:
        """Further rules on the surrogate's attributes, which gain this share of their price."""
        best = self.surrogate
        for afresh in (True, False):
            proposals = self._propose(best, best.rules, [], afresh)
            rules = [p.rule for p in proposals]
            best = self.selector.select(best.rules, rules, share=share * self.surrogate.noise)
        return best.rules

    def _grow(self, best: Surrogate, found: list[Rule]) -> Surrogate:
        """Try the rules' neighbours while that helps, and start afresh whenever it does not."""
        contrasts = self.scanner.contrasts
        found = found + [(2 * contrast,) for contrast in contrasts]
        completed: set[Rule] = set()
        seen = {frozenset(best.rules)}
        afresh = True
        for _ in range(ROUNDS):
            seeds = [rule for rule in best.rules if afresh or rule not in completed]
            completed.update(seeds)
            proposals = self._propose(best, seeds, [*self._active.tolist(), *contrasts], afresh)
            best = self.selector.select(best.rules, found, proposals)
            stalled = frozenset(best.rules) in seen
            if stalled and afresh:
                break
            seen.add(frozenset(best.rules))
            afresh = stalled
        return best

    def _reconsider(self, best: Surrogate) -> Surrogate:
        """Do without the strongest conjunction, for as long as that ends in a better surrogate.

        A rule taken too early is too broad, and others then serve only to correct it.
        """
        tried: set[Rule] = set()
        failures = 0
        while failures < 2 and len(tried) < RETRIALS:
            banned = [rule for rule in best.rules if len(rule) > 1 and rule not in tried][:1]
            if not banned or len(best.rules) < 3:
                break
            tried.update(banned)
            trial = self.selector.select([r for r in best.rules if r != banned[0]], banned=banned)
            used = [factor >> 1 for factor in best.factors]
            for _ in range(2):
                proposals = self._propose(trial, banned + trial.rules[::-1][:4], used, False)
                trial = self.selector.select(trial.rules, (), proposals, banned=banned)
            trial = self.selector.select(trial.rules)
            if trial.objective < best.objective - 1e-6:
                best = trial
            else:
                failures += 1
        return best

    def _propose(
        self, surrogate: Surrogate, seeds: list[Rule], others: list[int], afresh: bool
    ) -> list[Proposal]:
        """The seeds' neighbours, with a factor added, replaced or negated; and beams, if afresh.

        New factors are conditions on the surrogate's attributes, or the `others`.
        """
        features, rows = self.features, self.scanner.rows
        own = features.of_attributes(features.attributes(surrogate.factors))
        if afresh:  # thresholds are refined afterwards
            own = np.intersect1d(own, features.main_effects)
        usable = sorted({*own.tolist(), *others})
        pool = list(dict.fromkeys(usable + [factor >> 1 for rule in seeds for factor in rule]))
        if not usable or surrogate.exact:
            return []
        handicaps = np.array([len(features.members(feature)) - 1.0 for feature in pool])
        handicaps[len(usable) :] = np.inf
        worst = np.argsort(-(surrogate.residuals**2).sum(0), kind="stable")[:MAX_TARGETS]
        level_work = len(worst) * len(pool) * (padded_words(len(rows)) + OVERHEAD_WORDS)
        width = int(np.clip(self.budget / 64 / level_work, 4, MAX_WIDTH / len(worst)))
        contexts = _neighbours(seeds)[: 32 * width]
        bits, proposals = features.bits(pool), []
        for target in worst:
            beam = Beam(View.of(surrogate.residuals[:, target], rows), pool, bits, handicaps)
            if afresh:
                proposals += beam.grow(width, max(32 // len(worst), 2))
            if afresh and target == worst[0] and len(pool) * level_work <= self.budget / 4:
                proposals += beam.complete(beam.hub_cells(), 2**HUBS)
            if contexts:
                proposals += beam.complete(contexts, max(128 // len(worst), 8))
        return [
            Proposal(gain, features.simplest(rule), split, features.simplest(sibling))
            for gain, rule, split, sibling in proposals
        ]

    def _strongest(self, conditions: np.ndarray) -> np.ndarray:
        """Of a wide table's conditions, those with the strongest main effects."""
        if len(conditions) <= WIDE:
            return conditions
        bits = self.features.condition_bits[conditions]
        strength = (self.features.correlations(bits, self.classes.bits) ** 2).sum(1)
        return np.sort(conditions[np.argsort(-strength, kind="stable")[:WIDE]])

    def _scanned(self, surrogate: Surrogate) -> np.ndarray:
        """The conditions that later scans combine."""
        own = self.features.of_attributes(self.features.attributes(surrogate.factors))
        return np.union1d(self._active, np.intersect1d(own, self._coarse))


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
