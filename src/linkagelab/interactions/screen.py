"""Proposes smooth products: all pairs, and extensions of known terms, by matrix products."""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from linkagelab.data.table import Group
from linkagelab.interactions.model import WorkingModel
from linkagelab.interactions.scope import Scope
from linkagelab.interactions.terms import SHAPE_SHARES
from linkagelab.stats.evidence import chi2_evidence
from linkagelab.stats.glm import gram

WORK = 6e8  # multiplications for the pairs, and again for the triples
MAX_ROWS = 65_536
MAX_PRODUCT_ORDER = 6
KEPT_PAIRS, KEPT_LARGER = 48, 4  # hits of each matrix product


class Hit(NamedTuple):
    evidence: float  # rough, and corrected
    group: Group
    shape: int


class Scores(NamedTuple):
    """Some attributes' first scores, and which of them each shape of each attribute takes."""

    attributes: list[int]
    values: np.ndarray
    shapes: np.ndarray  # shapes by attributes by scores


def screen(model: WorkingModel, scope: Scope, triples: bool) -> list[Hit]:
    """The products that follow the model's residuals most closely, the best first."""
    residuals, variances = (
        part[:, :MAX_ROWS].astype(np.float32) for part in model.response.residuals(model.linear)
    )
    products = [term for term in model.terms if len(term.sizes) > 1]
    used = {j for term in model.terms for j in term.group}
    attributes = sorted(
        (
            j
            for j in model.active
            if scope.searches((j,)) and model.evaluator.attribute(j).counts[0]
        ),
        key=lambda j: (j not in scope.focus, j not in used),
    )
    if len(attributes) < 2:
        return []
    work, weights = scope.effort * WORK / residuals.size, variances.mean(0)
    scores = _scores(model, attributes, len(SHAPE_SHARES), math.sqrt(work), weights, narrow=True)
    hits = list(_pairs(scope, (), scores, residuals, variances))
    few = _scores(model, attributes, 2, work ** (1 / 3), weights, narrow=False)
    for first in range(len(few.attributes) - 2 if triples else 0):
        hits += _triples(scope, few, first, residuals, variances)
    for term in products:
        if len(term.group) < MAX_PRODUCT_ORDER:
            effect = model.effect([term])[:, :MAX_ROWS]
            parent = effect[effect.var(1).argmax()].astype(np.float32)
            sums = (residuals * parent) @ scores.values.T
            parts = (sums**2 / ((variances * parent**2) @ scores.values.T**2 + 1e-20)).sum(0)
            freedom = scores.shapes[:2].sum(2) * len(residuals)
            found = _best(scope, len(term.group) + 1, scores.shapes[:2] @ parts, freedom)
            for evidence, _, place in found:
                group = tuple(sorted({*term.group, scores.attributes[place]}))
                hits += [Hit(evidence, group, 1)] * (group != term.group)
    best: dict[Group, Hit] = {}
    for hit in sorted(hits, key=lambda hit: -round(hit.evidence, 3)):
        if scope.reports(hit.group):
            best.setdefault(hit.group, hit)
    return list(best.values())


def _scores(
    model: WorkingModel,
    attributes: list[int],
    shapes: int,
    width: float,
    weights: np.ndarray,
    narrow: bool,
) -> Scores:
    """Beyond this width, attributes keep one score if `narrow`, or else are left out."""
    counts = np.array([model.evaluator.attribute(j).counts[:shapes] for j in attributes])
    beyond = counts[:, -1].cumsum() > width
    beyond[:2] = False
    counts[beyond] = narrow
    attributes = [j for j, count in zip(attributes, counts[:, -1], strict=True) if count]
    counts = counts[: len(attributes)]
    parts = (
        model.evaluator.scores(j)[:count, :MAX_ROWS]
        for j, count in zip(attributes, counts[:, -1], strict=True)
    )
    values = np.concatenate(list(parts), dtype=np.float32)
    values -= values @ weights[:, None] / weights.sum()
    within = np.arange(len(values)) - (counts[:, -1].cumsum() - counts[:, -1])[:, None]
    return Scores(attributes, values, 1.0 * ((within >= 0) & (within < counts.T[:, :, None])))


def _squares(values: np.ndarray, residuals: np.ndarray, variances: np.ndarray) -> np.ndarray:
    """Chi-squared of each product of two scores, as if nothing else were fitted."""
    squares = values**2
    total = np.zeros((len(values), len(values)))
    for errors, spread in zip(residuals, variances, strict=True):
        total += ((values * errors) @ values.T) ** 2 / (gram(squares, spread) + 1e-20)
    return total


def _pairs(
    scope: Scope, parent: Group, scores: Scores, residuals: np.ndarray, variances: np.ndarray
) -> Iterator[Hit]:
    parts = _squares(scores.values, residuals, variances)
    yield from _hits(scope, parent, scores, [parts] * len(scores.shapes), [len(residuals)])


def _triples(
    scope: Scope, scores: Scores, first: int, residuals: np.ndarray, variances: np.ndarray
) -> Iterator[Hit]:
    """Those whose other members come later."""
    own = np.flatnonzero(scores.shapes[-1, first])
    later = Scores(
        scores.attributes[first + 1 :],
        scores.values[own[-1] + 1 :],
        scores.shapes[:, first + 1 :, own[-1] + 1 :],
    )
    parts = [_squares(later.values, residuals * s, variances * s**2) for s in scores.values[own]]
    counts = scores.shapes[:, first].sum(1).astype(int)
    by_shape = [np.sum(parts[:count], axis=0) for count in counts]
    yield from _hits(scope, (scores.attributes[first],), later, by_shape, counts * len(residuals))


def _hits(
    scope: Scope, parent: Group, scores: Scores, parts: list[np.ndarray], copies: object
) -> Iterator[Hit]:
    """From each shape's chi-squared by pair of scores, each summed over so many copies."""
    first, second = np.triu_indices(len(scores.attributes), 1)
    if scope.focus and scope.focus.isdisjoint(parent):
        wanted = first < len(scope.focus)
        first, second = first[wanted], second[wanted]
    statistics = (scores.shapes @ np.array(parts) @ scores.shapes.mT)[:, first, second]
    sizes = scores.shapes.sum(2)
    freedom = sizes[:, first] * sizes[:, second] * np.array(copies)[:, None]
    for evidence, shape, place in _best(scope, len(parent) + 2, statistics, freedom):
        pair = scores.attributes[first[place]], scores.attributes[second[place]]
        yield Hit(evidence, tuple(sorted(parent + pair)), shape)


def _best(
    scope: Scope, order: int, statistics: np.ndarray, freedom: np.ndarray
) -> Iterator[tuple[float, int, int]]:
    """Corrected evidence, shape and place, of the most extreme statistics, shapes by places."""
    extreme = np.sqrt(statistics) - np.sqrt(freedom)
    places = np.argsort(-extreme.max(0, initial=-np.inf), kind="stable")[
        : KEPT_PAIRS if order == 2 else KEPT_LARGER
    ]
    shares = np.log(SHAPE_SHARES[: len(statistics)])[:, None]
    evidence = (
        chi2_evidence(statistics[:, places], freedom[:, places]) + shares - scope.correction(order)
    )
    return zip(evidence.max(0).tolist(), evidence.argmax(0).tolist(), places.tolist(), strict=True)
