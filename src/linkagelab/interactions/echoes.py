"""Drops findings that only echo others, through correlated columns."""

import math
from itertools import product

import numpy as np

from linkagelab.data.table import Group
from linkagelab.interactions.confirm import Confirmed, Judge, strongest_by_group
from linkagelab.interactions.rules import (
    Rule,
    factor_of,
)
from linkagelab.interactions.search import Search
from linkagelab.interactions.stepwise import MAX_RULES, Stepwise
from linkagelab.stats.evidence import surprise

OWN_SHARE = 0.5  # of a finding's effect: if the other groups leave so much, it is its own
CHANCE = 3.0  # standard errors of a correlation
MAX_TERMS = MAX_RULES // 2


def without_echoes(judge: Judge, confirmed: list[Confirmed]) -> list[Confirmed]:
    """Keep the maximal groups that the others cannot replace, trying the weakest first."""
    search = judge.search
    if search.surrogate.exact:
        return confirmed
    groups = [finding.group for finding in strongest_by_group(confirmed)]
    terms = {group: _terms(search, group, confirmed) for group in groups}
    for group in sorted(groups, key=len)[::-1]:
        if any(set(group) < set(other) for other in terms):
            continue
        rivals = [rule for other in terms if not set(other) <= set(group) for rule in terms[other]]
        own = (finding for finding in confirmed if finding.group == group)
        if rivals and all(_is_echo(judge, finding, rivals) for finding in own):
            del terms[group]
    return [finding for finding in confirmed if finding.group in terms]


def _terms(search: Search, group: Group, confirmed: list[Confirmed]) -> list[Rule]:
    """What a group can explain: its rules and, if it is small, its table."""
    rules = [finding.rule for finding in confirmed if finding.group == group and finding.rule]
    return rules + (_table(search, group) if len(group) <= 2 else [])


def _table(search: Search, group: Group) -> list[Rule]:
    features = search.features
    usable = features.main_effects if len(group) == 1 else search.vocabulary.basis
    axes = [factor_of(np.intersect1d(features.of_attributes([j]), usable)).tolist() for j in group]
    margins = [(factor,) for axis in axes for factor in axis]
    return list(dict.fromkeys([*margins, *product(*axes)]))[:MAX_TERMS]


def _is_echo(judge: Judge, finding: Confirmed, rivals: list[Rule]) -> bool:
    """Whether the rivals take most of its effect, and what is left is not significant."""
    search, features = judge.search, judge.features
    own = features.rule_bits([finding.rule] if finding.rule else _table(search, finding.group))
    others = features.rule_bits(rivals)
    likeness = np.abs(features.correlations(others, own)).max(1)
    if likeness.max() < CHANCE / math.sqrt(features.n_rows):
        return False
    closest = others[np.argsort(-likeness, kind="stable")[:MAX_TERMS]]
    (whole, _), (left, added) = (_gain(search, given, own) for given in (others[:0], closest))
    evidence = surprise(left, added * search.classes.freedom) - finding.correction
    return bool(left < OWN_SHARE * whole and evidence <= judge.threshold)


def _gain(search: Search, given: np.ndarray, own: np.ndarray) -> tuple[float, int]:
    """The squared error that some bitsets remove after others, and how many are independent."""
    bits = np.concatenate([search.features.all_rows[None], given, own])
    model = Stepwise(bits, search.classes)
    for place in range(1, len(given) + 1):
        model.add(place)
    error, size = model.error, len(model.chosen)
    for place in range(len(given) + 1, len(bits)):
        model.add(place)
    return error - model.error, len(model.chosen) - size
