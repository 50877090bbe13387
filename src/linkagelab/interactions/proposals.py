"""Proposes rules near the selected ones, and new ones by beam search."""

import numpy as np

from linkagelab.interactions.beam import MODIFIERS, Beam, Proposal
from linkagelab.interactions.features import Features
from linkagelab.interactions.rules import (
    Rule,
    as_rule,
    feature_of,
    negation,
    without,
)
from linkagelab.interactions.scan import OVERHEAD_WORDS
from linkagelab.interactions.selection import RuleModel
from linkagelab.interactions.view import View
from linkagelab.kernels.counting import padded_words

MAX_WIDTH = 256
MAX_TARGETS = 24


def propose(
    features: Features,
    rows: np.ndarray,
    budget: float,
    model: RuleModel,
    seeds: list[Rule],
    others: list[int],
    restart: bool,
) -> list[Proposal]:
    """The seeds' neighbours, with a factor added, replaced or negated; and beams, on a restart.

    New factors are conditions on the model's attributes, or the `others`.
    """
    own = features.of_attributes(features.attributes(model.factors))
    if restart:  # thresholds are refined afterwards
        own = np.intersect1d(own, features.main_effects)
    usable = sorted({*own.tolist(), *others})
    pool = list(dict.fromkeys(usable + [feature_of(factor) for rule in seeds for factor in rule]))
    if not usable or model.exact:
        return []
    penalties = np.array([len(features.members(feature)) - 1.0 for feature in pool])
    penalties[len(usable) :] = np.inf
    worst = np.argsort(-(model.residuals**2).sum(0), kind="stable")[:MAX_TARGETS]
    level_work = len(worst) * len(pool) * (padded_words(len(rows)) + OVERHEAD_WORDS)
    width = int(np.clip(budget / 64 / level_work, 4, MAX_WIDTH / len(worst)))
    contexts = _neighbours(seeds)[: 32 * width]
    bits, proposals = features.bits(pool), []
    for target in worst:
        beam = Beam(View.of(model.residuals[:, target], rows), pool, bits, penalties)
        if restart:
            proposals += beam.grow(width, max(32 // len(worst), 2))
        if restart and target == worst[0] and len(pool) * level_work <= budget / 4:
            proposals += beam.complete(beam.modifier_cells(), 2**MODIFIERS)
        if contexts:
            proposals += beam.complete(contexts, max(128 // len(worst), 8))
    return [
        Proposal(gain, features.simplest(rule), split, features.simplest(sibling))
        for gain, rule, split, sibling in proposals
    ]


def _neighbours(rules: list[Rule]) -> list[Rule]:
    """Contexts one factor short of the rules' neighbours, the nearest first."""
    shorter = [without(rule, factor) for rule in rules for factor in rule]
    flipped = [
        as_rule((*without(rule, negated, dropped), negation(negated)))
        for rule in rules
        for negated in rule
        for dropped in without(rule, negated)
    ]
    return list(dict.fromkeys([*rules, *shorter, *flipped]))
