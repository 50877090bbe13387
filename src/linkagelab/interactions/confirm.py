"""Tests the working model's terms and the rules, each given the others."""

import math
from collections.abc import Iterator, Mapping
from typing import NamedTuple

import numpy as np

from linkagelab.data.table import Group
from linkagelab.interactions.association import STAND_IN
from linkagelab.interactions.forward import Selected
from linkagelab.interactions.loci import Loci
from linkagelab.interactions.model import WorkingModel
from linkagelab.interactions.rule_sets import RuleSet
from linkagelab.interactions.rule_tests import Confirmed, confirm_rules
from linkagelab.interactions.scope import Scope
from linkagelab.interactions.terms import Term
from linkagelab.interactions.testing import Verdict, compare_terms, judge_product

MAIN_SHAPES = ((1, 0.6), (3, 0.2), (math.inf, 0.2))  # functions of a curve, and shares of alpha


class Confirmation(NamedTuple):
    confirmed: list[Confirmed]
    refused: Mapping[Group, Verdict]  # products of the working model, with uncorrected evidence
    model: WorkingModel  # less the products that the others explain
    loci: Loci
    phantoms: Mapping[Group, float]  # with corrected evidence: passed, but one locus could explain


def confirm(selected: Selected, scope: Scope, rules: RuleSet) -> Confirmation:
    """Large groups come first and, of one order, weak ones: what fails leaves the null."""
    model, confirmed, refused = selected.model, list[Confirmed](), {}
    members = {j for term in [*model.terms, *selected.rules] for j in term.group}
    loci, phantoms = Loci(model.evaluator, scope, members), dict[Group, float]()

    def accept(finding: Confirmed) -> None:
        uncorrected = finding.interaction + scope.correction(len(finding.group))
        if loci.could_explain(finding.term, uncorrected):
            phantoms[finding.group] = max(finding.interaction, phantoms.get(finding.group, 0.0))
        else:
            confirmed.append(finding)

    def rank(term: Term) -> tuple[int, float]:
        trial = selected.trials.get(term.group)
        return len(term.group), -round(trial.evidence, 6) if trial else 0.0

    products = [term for term in model.terms if len(term.sizes) > 1 and scope.reports(term.group)]
    for term in sorted(products, key=rank, reverse=True):
        if _within(term.group, confirmed):
            continue
        correction = scope.correction(len(term.group))
        shapes = model.evaluator.shapes(term.group)
        shapes = {
            t: share for t, share in shapes.items() if max(np.subtract(t.sizes, term.sizes)) <= 0
        }
        best, verdict = judge_product(model, shapes or {term: 1.0})
        if (interaction := verdict.evidence - correction) > scope.threshold:
            whole = _whole_effect(model, best) - correction
            accept(Confirmed(best, max(whole, interaction), interaction))
            continue
        refused[term.group] = verdict
        if verdict.on_working_scale - correction <= scope.threshold:
            model = model.without([term])
    tested = confirm_rules(model, scope, rules, selected.rules)
    for finding in tested.confirmed:
        accept(finding)
    confirmed += list(_main_effects(model, scope, rules, tested.steps, confirmed))
    return Confirmation(confirmed, refused, model, loci, phantoms)


def _within(group: Group, confirmed: list[Confirmed]) -> bool:
    return any(set(group).issubset(other.group) for other in confirmed)


def _whole_effect(model: WorkingModel, product: Term) -> float:
    """The evidence for a product together with its margins."""
    evaluator, group = model.evaluator, product.group
    rows = model.known_rows(group)
    mains = [Term((j,), (size,)) for j, size in zip(group, product.sizes, strict=True)]
    terms = evaluator.design([*mains, *product.margins(), product], rows)[1:]
    null = model.null(group, [], rows, lambda term: set(group).isdisjoint(term.group))
    shapes = [(np.arange(len(terms)), 1.0)]
    return compare_terms(model.response.take(rows), null, terms, shapes, any_scale=False).evidence


def _main_effects(
    model: WorkingModel, scope: Scope, rules: RuleSet, steps: list[Term], groups: list[Confirmed]
) -> Iterator[Confirmed]:
    """One that fails stays in the others' nulls, unless it is a stand-in of theirs."""
    singles = [term for term in [*model.terms, *steps] if len(term.group) == 1]
    failed: set[int] = set()
    for (j,) in list(dict.fromkeys(term.group for term in singles))[::-1]:
        if not scope.reports((j,)) or _within((j,), groups):
            continue
        likeness = model.likeness((j,))
        absent = {j, *(k for k in failed if likeness[k] >= STAND_IN)}
        own = [term for term in dict.fromkeys(singles) if term.rule and term.group == (j,)]
        found = _main_effect(model, scope, rules, j, own, absent)
        if found.evidence > scope.threshold:
            yield found
        else:
            failed.add(j)


def _main_effect(
    model: WorkingModel, scope: Scope, rules: RuleSet, j: int, steps: list[Term], absent: set[int]
) -> Confirmed:
    """A line, a few bends, the whole curve with its gaps, or a step that the rules found."""
    evaluator, curve = model.evaluator, model.evaluator.main_effect(j)
    rows, width = model.known_rows((j,), members=False), evaluator.width(curve)
    least = max(evaluator.attribute(j).straight, 1)
    shares: dict[Term, float] = {}
    for size, share in MAIN_SHAPES:
        term = Term((j,), (int(min(max(size, least), width)),))
        shares[term] = shares.get(term, 0.0) + share
    shapes = [(np.arange(term.sizes[0]), share) for term, share in shares.items()]
    correction = scope.correction(1)
    for place, step in enumerate(steps):
        excess = 0.0 if rules.exact else rules.correction(step.rule) - correction
        shapes.append((np.array([width + place]), math.exp(-max(excess, 0))))
    verdict = compare_terms(
        model.response.take(rows),
        model.null((j,), [], rows, lambda term: absent.isdisjoint(term.group)),
        evaluator.design([curve, *steps], rows)[1:],
        shapes,
        needed=scope.threshold,
        any_scale=False,
    )
    best = [*shares, *steps][verdict.shape]
    return Confirmed(best, rules.corrected(verdict.evidence, correction), math.inf)
