"""Chooses the additive model: the covariates, and main effects by forward selection."""

import heapq
import math
from collections.abc import Collection

import numpy as np

from linkagelab.interactions.association import marginal_evidence
from linkagelab.interactions.model import WorkingModel
from linkagelab.interactions.scope import Scope
from linkagelab.interactions.terms import Evaluator, Term
from linkagelab.stats.evidence import chi2_evidence

MAX_ACTIVE = 256
ACTIVE_CELLS = 2e7
SHORTLIST, SHORTLIST_WIDTH = 32, 200  # main effects, and about their functions
ENTRY = 0.05  # the p-value at which an effect enters, or less so that half a one does by chance
ROUNDS = 6
MAX_VALUES = 4e7  # rows times functions, of a model
WORK = 3e10  # rows times squared functions, for all classes together
MAX_WIDTH = 900
ROWS_PER_FUNCTION = 6


def empty_model(
    evaluator: Evaluator, scope: Scope, known: Collection[int], only: bool = False
) -> WorkingModel:
    """The covariates alone. Active are the known attributes and, unless `only`, the likeliest."""
    sample, forced = evaluator.sample, sorted(scope.covariates)
    covariates = [evaluator.main_effect(j) for j in forced]
    residuals, variances = sample.response.residuals(
        WorkingModel.fitted(evaluator, (), covariates).linear
    )
    evidence = marginal_evidence(evaluator, residuals, variances)
    room = 0 if only else int(np.clip(ACTIVE_CELLS / len(sample), SHORTLIST, MAX_ACTIVE))
    for j in scope.focus if len(evidence) > room else ():
        for score in evaluator.scores(j)[: evaluator.attribute(j).counts[0]]:
            within = marginal_evidence(evaluator, residuals * score, variances * score**2)
            evidence = np.maximum(evidence, within)
    ranked = sample.order[np.argsort(-evidence[sample.order].round(6), kind="stable")].tolist()
    ranked = [j for j in ranked if j not in scope.neighbours]
    needed = {*forced, *scope.focus, *known}
    active = tuple(j for place, j in enumerate(ranked) if place < room or j in needed)
    return WorkingModel.fitted(evaluator, active, covariates)


def with_main_effects(model: WorkingModel, scope: Scope, curves_only: bool = False) -> WorkingModel:
    """Straight lines enter first, and then curves, each given all that entered before."""
    entry = -math.log(min(ENTRY, 0.5 / scope.attributes))
    for number in [1] if curves_only else range(ROUNDS):
        chosen = _forward(model, _shortlist(model, whole=number > 0), entry + (number > 0))
        if not chosen and number:
            break
        model = model.extended(chosen)
    return model


def room_left(model: WorkingModel) -> float:
    """The functions that a model can still afford."""
    affordable = min(MAX_VALUES / model.linear.shape[1], math.sqrt(WORK / model.linear.size))
    limit = np.clip(affordable, 64, MAX_WIDTH)
    return min(limit, model.response.effective_rows / ROWS_PER_FUNCTION + 8) - model.width


def _shortlist(model: WorkingModel, whole: bool) -> list[Term]:
    """The main effects outside the model that follow its residuals most, whatever else does."""
    evaluator = model.evaluator
    terms = [evaluator.main_effect(j, whole) for j in model.active]
    terms = [term for term in terms if term not in model.coefficients and evaluator.width(term)]
    width = max(np.median([1, *map(evaluator.width, terms)]), 1)
    affordable = min(MAX_VALUES / 64 / model.linear.shape[1], SHORTLIST_WIDTH / width)
    count = int(np.clip(affordable, 4, SHORTLIST))
    if len(terms) <= count:
        return terms
    residuals, variances = model.response.residuals(model.linear)
    statistics = []
    for term in terms:
        values = evaluator.values(term)
        parts = (values @ residuals.T) ** 2 / (values**2 @ variances.T + 1e-12)
        statistics.append((parts.sum(), parts.size))
    evidence = chi2_evidence(*np.transpose(statistics))
    return [terms[i] for i in np.argsort(-evidence.round(6), kind="stable")[:count]]


def _forward(model: WorkingModel, terms: list[Term], entry: float) -> list[Term]:
    """Take the best term while it is significant. Only the best is scored again after a step."""
    if not terms:
        return []
    evaluator, room = model.evaluator, room_left(model)
    values = evaluator.design(terms)[1:]
    additive = evaluator.design(term for term in model.terms if len(term.group) == 1)
    score = model.response.score(model.linear, additive, values)
    places = np.split(np.arange(len(values)), np.cumsum([evaluator.width(t) for t in terms])[:-1])

    def evidence(i: int) -> float:
        """A curve may show in its first bends alone."""
        sizes = {len(places[i]), 3 if evaluator.attribute(terms[i].group[0]).grid.numeric else 0}
        parts = [places[i][:size] for size in sizes if 0 < size <= len(places[i])]
        best = max(float(chi2_evidence(*score.statistic(part))) for part in parts)
        return round(best - math.log(len(parts)), 6)

    queue = sorted((-evidence(i), i) for i in range(len(terms)))
    chosen = []
    while queue and -queue[0][0] > entry:
        i = heapq.heappop(queue)[1]
        present = evidence(i)
        if queue and present < -queue[0][0]:
            heapq.heappush(queue, (-present, i))
        elif present > entry and len(places[i]) <= room:
            chosen.append(terms[i])
            score, room = score.given(places[i]), room - len(places[i])
    return chosen
