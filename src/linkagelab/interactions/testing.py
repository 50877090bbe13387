"""The one test of an interaction: terms against a null model, on the scale that suits each best."""

import math
from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from linkagelab.data.table import Group
from linkagelab.interactions.model import WorkingModel
from linkagelab.interactions.terms import Term, merged, places_in
from linkagelab.stats.evidence import chi2_evidence
from linkagelab.stats.responses import Response
from linkagelab.stats.scores import EfficientScore, Statistic

ROWS_PER_CELL = 4  # with fewer, cells of one class are no sign of certainty

Shapes = list[tuple[np.ndarray, float]]  # subsets of some terms, each with its share of alpha


class Verdict(NamedTuple):
    """Evidence is minus the logarithm of a p-value."""

    evidence: float
    on_working_scale: float
    shape: int = 0


def compare_terms(
    response: Response,
    null: np.ndarray,
    terms: np.ndarray,
    shapes: Shapes,
    needed: float = -math.inf,
    any_scale: bool = True,
    certain: bool = False,
) -> Verdict:
    """The best evidence among the shapes.

    A shape's statistic is the smaller of its efficient score and its likelihood ratio. The ratio
    is left out where the score already falls short of the `needed` evidence. Where the classes
    are `certain`, no finite log-odds fit them, and only least squares on their indicators counts.
    """
    if not null.shape[1] or not np.ptp(response.values):
        return Verdict(0.0, 0.0)
    if certain:
        score = response.score(response.fit(null[:1]).linear, null, terms)
    else:
        comparison = response.compare(null, terms)
        score = comparison.score
        ratio = comparison.across_scales if any_scale else comparison.likelihood_ratio
    statistics, bounds = shape_evidence(score, shapes)
    best = Verdict(-math.inf, float(bounds.max()))
    for shape in np.argsort(-bounds).tolist():
        (value, freedom), evidence = statistics[shape], bounds[shape]
        if evidence > max(needed, best.evidence) and freedom and not certain:
            evidence = chi2_evidence(ratio(shapes[shape][0], value), freedom) + math.log(
                shapes[shape][1]
            )
        if evidence > best.evidence:
            best = best._replace(evidence=float(evidence), shape=shape)
    return best


def shape_evidence(score: EfficientScore, shapes: Shapes) -> tuple[list[Statistic], np.ndarray]:
    statistics = [score.statistic(places) for places, _ in shapes]
    return statistics, chi2_evidence(*np.transpose(statistics)) + np.log(
        [share for _, share in shapes]
    )


def judge_product(
    model: WorkingModel, shapes: Mapping[Term, float], needed: float = -math.inf
) -> tuple[Term, Verdict]:
    """A group's best shape given all its margins, on the rows where its members are known."""
    evaluator, (whole,) = model.evaluator, merged(shapes)
    group, rows = whole.group, model.known_rows(whole.group)
    null = model.null(group, [*map(evaluator.main_effect, group), *whole.margins()], rows)
    verdict = compare_terms(
        model.response.take(rows),
        null,
        evaluator.values(whole, rows),
        [(places_in(term, whole), share) for term, share in shapes.items()],
        needed,
        certain=len(group) == 2 and decides(model, group, rows),
    )
    return list(shapes)[verdict.shape], verdict


def decides(model: WorkingModel, pair: Group, rows: np.ndarray) -> bool:
    """Whether each cell of the pair holds one class."""
    sample, response = model.evaluator.sample, model.response
    if not response.discrete or not sample.numbers.keys().isdisjoint(pair):
        return False
    cells = sample.codes[rows, pair[0]].astype(np.int64) << 16 | sample.codes[rows, pair[1]]
    count, with_classes = (
        len(np.unique(keys)) for keys in (cells, cells << 16 | response.values[rows])
    )
    return count == with_classes and ROWS_PER_CELL * count <= response.weights[rows].sum()
