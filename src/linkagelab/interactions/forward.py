"""Adds interactions to the working model: the screen proposes, and the efficient score chooses."""

import math
from collections.abc import Iterable, Mapping, Sequence
from itertools import combinations
from typing import NamedTuple

import numpy as np

from linkagelab.data.table import Group
from linkagelab.interactions.additive import room_left, with_main_effects
from linkagelab.interactions.association import RELATED
from linkagelab.interactions.model import WorkingModel, as_functions
from linkagelab.interactions.rule_sets import RuleSet
from linkagelab.interactions.scope import Scope
from linkagelab.interactions.screen import MAX_PRODUCT_ORDER, Hit, screen
from linkagelab.interactions.terms import SHAPE_SHARES, Term, merged, places_in, rule_term
from linkagelab.interactions.testing import Shapes, Verdict, shape_evidence
from linkagelab.stats.categorical import MAX_COUPLED
from linkagelab.stats.evidence import chi2_evidence

ROUNDS = 5
ENTRY = 1.0  # corrected evidence with which a term enters; findings need more
PROMISING = -2.0  # rough evidence with which every hit is tested
MOST_TESTED, RUNNERS_UP, STRONG = 24, 5, 5


class Trial(NamedTuple):
    """A product, by its best shape."""

    term: Term
    evidence: float  # corrected for the shapes of its group, and for nothing else


class Selected(NamedTuple):
    model: WorkingModel
    trials: Mapping[Group, Trial]  # each group's best
    rules: Sequence[Term] = ()  # those that add to the smooth terms; the model holds the small ones
    screened: Sequence[Hit] = ()  # in the last round
    unscaled: Mapping[Group, Trial] | None = (
        None  # those for a target itself, if it was transformed
    )


def with_products(
    start: Selected, scope: Scope, suggested: Iterable[Group] = (), rounds: int = ROUNDS
) -> Selected:
    model, trials = start.model, dict(start.trials)
    if scope.max_order == 1:
        return start
    hits = [Hit(np.inf, g, 1) for g in suggested if 1 < len(g) <= MAX_PRODUCT_ORDER]
    screened: list[Hit] = []
    for number in range(rounds):
        screened = screen(model, scope, triples=number < 2 and scope.searches((-1,) * 3))
        promising = sum(hit.evidence > PROMISING for hit in screened)
        hits += screened[: min(promising + RUNNERS_UP, MOST_TESTED)]
        if not number:
            hits += [Hit(0, pair, 1) for pair in _strong_pairs(model, scope)]
        chosen: list[Term] = []
        room = room_left(model)
        wanted = {hit.group: hit for hit in hits if scope.reports(hit.group)}
        hits = []
        for hit in sorted(wanted.values(), key=lambda hit: len(hit.group)):
            # A score is taken at the present fit, which must be near one with the group's parts.
            if model.response.discrete and any(set(t.group) < set(hit.group) for t in chosen):
                hits.append(hit)
                continue
            if not (trial := _trial(model, scope, hit, chosen)):
                continue
            if trial.evidence > trials.get(hit.group, Trial(trial.term, -np.inf)).evidence:
                trials[hit.group] = trial
            width = math.prod(trial.term.sizes)
            if trial.evidence - scope.correction(len(hit.group)) > ENTRY and width <= room:
                chosen.append(trial.term)
                room -= width
        if not chosen:
            break
        model = with_main_effects(model.extended(chosen), scope, curves_only=True)
    return start._replace(model=model, trials=trials, screened=screened)


def useful_rules(model: WorkingModel, rules: RuleSet, terms: Sequence[Term]) -> list[Term]:
    """The rules whose evidence, given the model and their factors, exceeds their code length."""
    chosen: list[Term] = []
    for term in terms:
        factors = [rule_term((factor,)) for factor in term.rule] if len(term.rule) > 1 else []
        length = rules.code_length(term.rule)
        if _evidence(model, term, factors, chosen, [(np.arange(1), 1.0)], length).evidence > length:
            chosen.append(term)
    return chosen


def _trial(model: WorkingModel, scope: Scope, hit: Hit, chosen: list[Term]) -> Trial | None:
    """Pairs are tried in every shape, and larger groups up to the next after the screen's."""
    last = len(SHAPE_SHARES) if len(hit.group) == 2 else hit.shape + (len(hit.group) == 3)
    if not (shapes := model.evaluator.shapes(hit.group, last)):
        return None
    (whole,) = merged(shapes)
    subsets = [(places_in(term, whole), share) for term, share in shapes.items()]
    needed = scope.correction(len(hit.group)) + ENTRY
    verdict = _evidence(model, whole, whole.margins(), chosen, subsets, needed)
    return Trial(list(shapes)[verdict.shape], verdict.evidence)


def _evidence(
    model: WorkingModel,
    term: Term,
    margins: Iterable[Term],
    chosen: list[Term],
    shapes: Shapes,
    needed: float,
) -> Verdict:
    """Given the model, and those terms chosen since its fit that are correlated with the term.

    The score needs no new fit. That of a few classes overstates sparse cells, so one that reaches
    the `needed` evidence is followed by the likelihood ratio.
    """
    evaluator, group = model.evaluator, term.group
    likeness, rows = model.likeness(group), model.known_rows(group)

    def related(other: Term) -> bool:
        return min(likeness[j] for j in other.group) > RELATED

    required = [*map(evaluator.main_effect, group), *margins, *filter(related, chosen)]
    nuisance = model.null(group, required, rows, admits=related, pool=False)
    values, response = evaluator.values(term, rows), model.response.subset(rows)
    linear = model.linear if len(rows) == len(evaluator.sample) else model.linear[:, rows]
    score = response.score(linear, nuisance, values)
    statistics, bounds = shape_evidence(score, shapes)
    best, evidence = int(bounds.argmax()), float(bounds.max())
    if evidence > needed and response.discrete and len(linear) <= MAX_COUPLED:
        (places, share), (bound, freedom) = shapes[best], statistics[best]
        null = np.concatenate([nuisance, as_functions(linear)])
        comparison = response.compare(null, values[places], near=linear)
        ratio = comparison.likelihood_ratio(np.arange(len(places)), bound)
        evidence = float(chi2_evidence(ratio, freedom)) + math.log(share)
    return Verdict(evidence, float(bounds.max()), best)


def _strong_pairs(model: WorkingModel, scope: Scope) -> list[Group]:
    """Strong main effects mask their own products in the screen."""
    mains = [t for t in model.terms if len(t.sizes) == 1 and scope.searches(t.group)]
    mains.sort(key=lambda term: -round(float((model.coefficients[term] ** 2).sum()), 9))
    strong = [term.group[0] for term in mains[:STRONG]]
    pairs = [
        *combinations(strong, 2),
        *((j, k) for j in sorted(scope.focus)[:STRONG] for k in strong),
    ]
    return [tuple(sorted(pair)) for pair in pairs if pair[0] != pair[1]]
