"""Class probabilities: each table of the model adds to the log-odds."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import product
from typing import Self

import numpy as np

from linkagelab.interactions.features import Spelled, spelled_bits
from linkagelab.interactions.group_tables import GroupTable
from linkagelab.interactions.groups import Linkage
from linkagelab.interactions.rules import (
    alone,
    without,
)
from linkagelab.interactions.search import Search, weaker_rules
from linkagelab.interactions.whole_tables import SMALL_TABLE
from linkagelab.kernels.counting import first_distinct, joint_counts
from linkagelab.stats import logistic
from linkagelab.stats.evidence import surprise

RULE_PENALTY = 0.1
DETAIL_PENALTY = 2.0
MAIN_PENALTIES = (300.0, 50.0, 10.0, 2.5, 0.6, 0.15, 0.04)
LOOSE_COST = 0.7
MAX_MAIN_EFFECTS = 500  # attributes
MAX_ENTRIES = 1.5e7  # rows on which main effects hold, summed
HELD_OUT_ROWS = 2_000
FOLDS = 5
BATCH = 65_536


@dataclass(frozen=True)
class Predictor:
    rules: list[Spelled]  # the first holds everywhere
    weights: np.ndarray  # rules by classes

    @classmethod
    def learn(
        cls, linkage: Linkage, tables: list[GroupTable], codes: np.ndarray, rng: np.random.Generator
    ) -> Self:
        """Fit three tiers of rules, ever more shrunk: the surrogate's, details, main effects."""
        search = linkage.search
        tiers = [[(), *map(search.features.spell, search.surrogate.rules)], [], []]
        if not search.surrogate.exact and len(search.features.conditions):
            tiers[2] = _main_effects(search)
            tiers[1] = list(_details(search, tables))
        rules = [rule for tier in tiers for rule in tier]
        bits = spelled_bits(rules, codes)
        distinct = first_distinct(bits)
        distinct = distinct[bits[distinct].any(1)]
        tier_of = np.repeat(range(3), list(map(len, tiers)))[distinct]
        weights = _fit(bits[distinct], search.labels, tier_of, rng)
        return cls([rules[i] for i in distinct[: len(weights)]], weights)

    def probabilities(self, codes: np.ndarray) -> np.ndarray:
        batches = np.split(codes, range(BATCH, len(codes), BATCH))
        return np.concatenate(
            [
                logistic.probabilities(spelled_bits(self.rules, rows), self.weights, len(rows))
                for rows in batches
            ]
        )


def _details(search: Search, tables: list[GroupTable]) -> Iterator[Spelled]:
    """What completes the surrogate: its rules' parts, weaker rules, and small groups' cells."""
    rules = [without(rule, factor) for rule in search.surrogate.rules for factor in rule]
    rules += [(factor,) for rule in search.surrogate.rules for factor in rule]
    yield from map(search.features.spell, rules + weaker_rules(search, LOOSE_COST))
    for table in tables:
        if (
            math.prod(map(len, table.levels)) <= len(search.labels) / 4
            and len(table.levels) <= SMALL_TABLE
        ):
            yield from product(*table.levels)


def _main_effects(search: Search) -> list[Spelled]:
    """All attributes' conditions or, if too many, those at a false discovery rate of a fifth."""
    features = search.features
    chosen = features.main_effects
    counts = joint_counts(features.condition_bits[chosen], search.classes.bits, 1)[0]
    if features.conditions[-1, 0] >= MAX_MAIN_EFFECTS or counts.sum() > MAX_ENTRIES:
        room = min(2 * MAX_MAIN_EFFECTS, len(chosen), int(2 * MAX_ENTRIES / features.n_rows))
        totals, share = np.bincount(search.labels), counts.sum(1)[:, None] / features.n_rows
        pearson = ((counts - share * totals) ** 2 / (share * (1 - share) * totals)).sum(1)
        order = np.argsort(-pearson, kind="stable")[:room]
        needed = np.log(5 * len(chosen) / np.arange(1, room + 1))
        passed = np.flatnonzero(surprise(pearson[order], search.classes.freedom) > needed)
        chosen = np.sort(chosen[order[: passed.max(initial=-1) + 1]])
    return [features.spell(alone(condition)) for condition in chosen.tolist()]


def _fit(
    bits: np.ndarray, labels: np.ndarray, tiers: np.ndarray, rng: np.random.Generator
) -> np.ndarray:
    """Cross-validate the main effects' penalty. If they do not help, they get no weights."""

    def penalties(main: float) -> np.ndarray:
        by_tier = np.array([RULE_PENALTY, min(DETAIL_PENALTY, main), main])
        values = by_tier[tiers if main < np.inf else tiers[tiers < 2]]
        values[0] = logistic.CONSTANT_PENALTY
        return values

    design = logistic.Design.of(bits, labels)
    n_folds = min(FOLDS, math.ceil(HELD_OUT_ROWS * FOLDS / len(labels)))
    folds = rng.permutation(len(labels)) % FOLDS
    weights = np.zeros((n_folds, len(tiers), logistic.n_targets(labels)))
    best, best_loss, start = np.inf, np.inf, weights[0].copy()
    for main in (np.inf, *MAIN_PENALTIES) if tiers[-1] > 0 and labels.any() else ():
        loss = 0.0
        for fold in range(n_folds):
            training = (folds != fold).astype(float)
            losses = logistic.fit(design, training, penalties(main), weights[fold], slack=10)
            loss += losses[folds == fold].sum()
        if loss < best_loss - 1:
            best, best_loss, start = main, loss, weights.mean(0)
        elif loss > best_loss + 1:
            break
    logistic.fit(design, np.ones(len(labels)), penalties(best), start)
    return logistic.by_class(start[: len(penalties(best))], labels)
