"""The search for rules: scans and beam searches propose them, and stepwise regression selects."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np

from linkagelab.data.table import Group
from linkagelab.interactions.contrasts import Scanner
from linkagelab.interactions.features import Features, Vocabulary
from linkagelab.interactions.proposals import propose
from linkagelab.interactions.rules import (
    Rule,
    alone,
    feature_of,
)
from linkagelab.interactions.scan import Mapper
from linkagelab.interactions.selection import RuleModel, Selector
from linkagelab.interactions.stepwise import Classes

PASSES = 3
ROUNDS = 25
BACKTRACKS = 6
PROGRESS = 0.01  # of the squared error that is explained or, if that is less, of what is left


class Search(NamedTuple):
    """The rules that were chosen, and how far the scans reached."""

    model: RuleModel
    scanned_rows: int
    exhaustive_order: int
    sampled_order: int


def search_rules(
    features: Features,
    vocabulary: Vocabulary,
    classes: Classes,
    budget: float,
    suggested: Sequence[Group],
    rng: np.random.Generator,
    run: Mapper,
    report: Callable[[str], object],
) -> Search:
    """`run` maps the scans' tasks, and `report` hears of each stage as it starts."""
    searcher = _Searcher(features, vocabulary, classes, budget, rng, run)
    best, scanner = searcher.run(suggested, report), searcher.scanner
    return Search(best, len(scanner.rows), scanner.exhaustive_order, scanner.sampled_order)


class _Searcher:
    def __init__(
        self,
        features: Features,
        vocabulary: Vocabulary,
        classes: Classes,
        budget: float,
        rng: np.random.Generator,
        run: Mapper,
    ) -> None:
        self.features = features
        self.selector = Selector(features, classes)
        self.scanner = Scanner(features, vocabulary, budget, rng, run)
        self._propose = partial(propose, features, self.scanner.rows, budget)
        self._coarse = vocabulary.coarse

    def run(self, suggested: Sequence[Group], report: Callable[[str], object]) -> RuleModel:
        scanner = self.scanner
        scanner.scan_main_effects(self.selector.empty(), self._coarse)
        best = self.selector.select([], [alone(c) for c in self._coarse.tolist()])
        found = scanner.scan_all(best, suggested, report) + scanner.scan_conditionally(
            best, self._coarse
        )
        report("growing rules")
        best = self._grow(best, found)
        for _ in range(PASSES - 1):
            if best.exact:
                break
            report("scanning the residual")
            before = best
            found = scanner.scan_again(best, self._coarse) + scanner.scan_conditionally(
                best, self._coarse
            )
            found, scanner.composites = found + scanner.composites, []
            if found:
                best = self._grow(best, found)
            if set(best.rules) == set(before.rules) or not self._advances(best, [before]):
                break
        return self._backtrack(best)

    def _grow(self, best: RuleModel, found: list[Rule]) -> RuleModel:
        """Try the rules' neighbours while that helps, and otherwise restart the beam search."""
        contrasts = self.scanner.contrasts
        found = found + [alone(contrast) for contrast in contrasts]
        completed: set[Rule] = set()
        earlier, restart, idle = [best._replace(residuals=np.empty(0))], True, 0
        for _ in range(ROUNDS):
            seeds = [rule for rule in best.rules if restart or rule not in completed]
            completed.update(seeds)
            proposals = self._propose(best, seeds, [*self._coarse.tolist(), *contrasts], restart)
            best = self.selector.select(best.rules, found, proposals)
            seen = any(set(best.rules) == set(other.rules) for other in earlier)
            idle = 0 if not seen and self._advances(best, earlier) else idle + 1
            if seen if restart else idle > 1:
                break
            earlier.append(best._replace(residuals=np.empty(0)))
            restart = idle > 0 and not restart
        return best

    def _advances(self, new: RuleModel, earlier: list[RuleModel]) -> bool:
        """Penalties depend on the rules present, so rules can replace one another without end."""
        step = self._least_progress(new)
        return new.error < min(other.error for other in earlier) - step or (
            new.objective < min(other.objective for other in earlier) - step
        )

    def _least_progress(self, model: RuleModel) -> float:
        return max(
            PROGRESS * min(model.error, self.selector.classes.total_error - model.error),
            1e-6,
        )

    def _backtrack(self, best: RuleModel) -> RuleModel:
        """Refit without the strongest conjunction, for as long as that ends in a better model.

        A rule taken too early is too broad, and others then serve only to correct it.
        """
        tried: set[Rule] = set()
        failures = 0
        while failures < 2 and len(tried) < BACKTRACKS:
            banned = [rule for rule in best.rules if len(rule) > 1 and rule not in tried][:1]
            if not banned or len(best.rules) < 3:
                break
            tried.update(banned)
            trial = self.selector.select([r for r in best.rules if r != banned[0]], banned=banned)
            used = [feature_of(factor) for factor in best.factors]
            for _ in range(2):
                proposals = self._propose(trial, banned + trial.rules[::-1][:4], used, False)
                trial = self.selector.select(trial.rules, (), proposals, banned=banned)
            trial = self.selector.select(trial.rules)
            failures += best.objective - trial.objective <= self._least_progress(best)
            if trial.objective < best.objective - 1e-6:
                best = trial
        return best
