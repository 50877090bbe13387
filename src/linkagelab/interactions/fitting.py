"""Fits the predictor: every effect that the search met, shrunk as far as the data ask."""

import math
from collections.abc import Callable, Iterator
from functools import cache
from itertools import combinations, product
from typing import NamedTuple

import numpy as np

from linkagelab.data.table import Group
from linkagelab.interactions.features import Factor, Spelled
from linkagelab.interactions.groups import Linkage
from linkagelab.interactions.predictor import Basis, Predictor, Surface, draws_of
from linkagelab.interactions.scope import Scope
from linkagelab.interactions.terms import attributes_of, rule_term
from linkagelab.stats.censoring import censored_sides
from linkagelab.stats.continuous import Continuous, moments
from linkagelab.stats.responses import Response
from linkagelab.stats.shrinkage import Prior, shrunk_fit

LEAST_WIDTH, USUAL_WIDTH = 100, 800  # functions; long tables get one for every ten rows
MAX_LEVELS = 250
MAX_VALUES = 6e7  # rows times functions
WORK = 4e9  # rows times squared functions, for each class; least squares affords 15 times that
MAX_CURVES, MAX_SURFACE = 48, 600
DECAY, SURFACE_DECAY = 2.25, 1.25  # a function's prior variance falls with this power of its rank
DETAIL = 3.0  # a surface's functions for each nat of evidence, roughly
MAX_CELLS = 36
MAX_PARTS = 4_000  # parts of rules, times classes
LEAST_DIFFUSE, MOST_DIFFUSE = 5, 30  # functions of a group without evidence
LEARNED_GAPS = 10  # rows
LOOSE = 0.3  # pooling of the interactions' variances, which differ more than the main effects'
RULE_VARIANCE, EXACT_VARIANCE = 4.0, 100.0


class Block(NamedTuple):
    """Terms with one prior: some rules, or products of the members' functions."""

    prior: Prior
    rules: tuple[Spelled, ...] = ()
    group: Group = ()
    functions: np.ndarray = np.zeros((0, 0), int)


def fit_predictor(linkage: Linkage, scope: Scope, tables: list[list[list[Factor]]]) -> Predictor:
    """`tables` holds the levels of each axis of each finding's table."""
    evaluator = linkage.selected.model.evaluator
    sample = evaluator.sample
    weights = sample.fitting_weights
    response: Response = sample.response.weighted(weights)
    response = response if response.discrete else Continuous.of(response.values, weights)
    count = int(np.clip(2 * response.effective_rows ** (1 / 3), 3, MAX_CURVES))

    @cache
    def basis(j: int) -> Basis:
        grid = evaluator.attribute(j).grid
        return Basis(
            grid.knots,
            grid.curves(count, straight=not (response.discrete or grid.has_outliers)).round(6),
        )

    blocks = _affordable(linkage, scope, lambda j: len(basis(j).table))
    blocks += [] if linkage.rules.exact else _cells(linkage, tables)
    design = np.empty((sum(len(block.prior.shape) for block in blocks), len(sample)))
    ends = np.cumsum([len(block.prior.shape) for block in blocks])[:-1]
    for block, part in zip(blocks, np.split(design, ends), strict=True):
        part[:] = 1
        for row, rule in zip(part, block.rules, strict=False):
            row *= evaluator.values(rule_term(rule))[0] if rule else 1
        for j, functions in zip(block.group, block.functions.T, strict=True):
            table = basis(j).table[: functions.max() + 1]
            part *= evaluator.attribute(j).positions.evaluate(table)[functions]
    coefficients = shrunk_fit(response, design, [block.prior for block in blocks]).coefficients.T
    if not response.discrete:
        centre, spread = moments(response.values, weights)
        coefficients = spread * coefficients + centre * (np.arange(len(design)) == 0)[:, None]
    elif coefficients.shape[1] == 1:  # the first class has the log-odds 0
        coefficients = np.hstack([0 * coefficients, coefficients])[:, : response.values.max() + 1]
    parts = list(zip(blocks, np.split(coefficients, ends), strict=True))
    rules: dict[Spelled, np.ndarray] = {}
    for block, part in parts:
        for rule, row in zip(block.rules, part, strict=False):
            rules[rule] = rules.get(rule, 0) + row
    surfaces = [Surface(block.group, block.functions, part) for block, part in parts if block.group]
    used: dict[int, int] = {}
    for surface in surfaces:
        for j, last in zip(surface.group, surface.functions.max(0).tolist(), strict=True):
            used[j] = max(used.get(j, 0), last + 1)
    read = {j: evaluator.attribute(j) for j in {*used, *attributes_of(f for r in rules for f in r)}}
    return Predictor(
        sample.columns,
        list(rules),
        np.array(list(rules.values())),
        surfaces,
        {j: Basis(basis(j).knots, basis(j).table[:size]) for j, size in sorted(used.items())},
        {j: draws_of(read[j].grid.knots, read[j].grid.shares) for j in sorted(read)},
        frozenset(j for j, a in read.items() if weights[~a.known].sum() >= LEARNED_GAPS),
        None if response.discrete else _limits(response.values, weights),
    )


def _limits(values: np.ndarray, weights: np.ndarray) -> tuple[float, float]:
    """No prediction passes a floor or ceiling at which targets pile up, nor zero if none does."""
    sides, largest = censored_sides(values, weights), np.finfo(float).max
    low = values.min() if sides.min() < 0 else 0.0 if values.min() >= 0 else -largest
    return float(low), float(values.max() if sides.max() > 0 else largest)


def _affordable(linkage: Linkage, scope: Scope, size_of: Callable[[int], int]) -> list[Block]:
    """The blocks, the most important first, for as long as time and memory allow."""
    model = linkage.selected.model
    rows, outputs = model.linear.shape[1], len(model.linear)
    work = scope.effort * WORK * (1 if model.response.discrete else 15) / outputs
    room = min(math.sqrt(work / rows), MAX_VALUES / rows, max(rows / 10, USUAL_WIDTH))
    room = max(room, LEAST_WIDTH)
    blocks = [Block(Prior(np.ones(1), 1e4), ((),)), *_rules(linkage, scope)]
    if linkage.rules.exact:
        return blocks
    chosen = list(dict.fromkeys(j for term in model.terms for j in term.group))
    others = [j for j in model.active if j not in chosen] * (len(model.active) == scope.attributes)
    mains = [block for j in chosen for block in _main_effect(linkage, j, size_of(j))]
    weak = [block for j in others for block in _main_effect(linkage, j, min(size_of(j), 4))]
    left = room - sum(len(block.prior.shape) for block in mains)
    for block in [*mains, *_surfaces(linkage, scope, size_of, max(left, room / 3)), *weak]:
        if len(block.prior.shape) <= room or block.group in linkage.groups:
            blocks.append(block)
            room -= len(block.prior.shape)
    return [*blocks, *_diffuse(linkage, scope, size_of, {block.group for block in blocks}, room)]


def _rules(linkage: Linkage, scope: Scope) -> Iterator[Block]:
    """The rules that are confirmed or add to the smooth terms, with their parts."""
    model, rules = linkage.selected.model, linkage.rules
    terms = [term for term in map(rule_term, rules.evidence) if scope.searches(term.group)]
    if rules.exact:
        yield Block(Prior(np.ones(len(terms)), EXACT_VARIANCE), tuple(t.rule for t in terms))
        return
    terms = [
        *linkage.selected.rules,
        *model.terms,
        *(finding.term for finding in linkage.confirmed),
    ]
    kept = list(dict.fromkeys(term.rule for term in terms if term.rule))
    for rule in kept:
        yield Block(Prior(np.ones(1), RULE_VARIANCE, "rules"), (rule,))
    parts = [
        part
        for rule in kept
        for i in range(len(rule))
        for part in (rule[:i] + rule[i + 1 :], rule[i : i + 1])
    ]
    parts = [
        part for part in dict.fromkeys(parts) if part not in kept and len(attributes_of(part)) > 1
    ]
    if parts := parts[: min(2 * LEAST_WIDTH, MAX_PARTS // len(model.linear))]:
        yield Block(Prior(np.ones(len(parts)), 0.1, "parts"), tuple(parts))


def _cells(linkage: Linkage, tables: list[list[list[Factor]]]) -> Iterator[Block]:
    """Surfaces blur a sharp edge, which the cuts of a small table of classes follow."""
    model = linkage.selected.model
    for group, levels in zip(linkage.groups, tables, strict=True):
        cut = not all(model.evaluator.attribute(j).few_values for j in group)
        if (
            cut
            and model.response.discrete
            and len(group) > 1
            and math.prod(map(len, levels)) <= MAX_CELLS
        ):
            cells = tuple(product(*levels))
            yield Block(Prior(np.ones(len(cells)), 0.3, "cells", LOOSE), cells)


def _main_effect(linkage: Linkage, j: int, size: int) -> Iterator[Block]:
    evaluator = linkage.selected.model.evaluator
    attribute, missing = evaluator.attribute(j), evaluator.sample.columns[j].size
    if not attribute.grid.numeric and size > 1:
        commonest = np.argsort(-attribute.grid.shares, kind="stable")[:MAX_LEVELS]
        codes = sorted(attribute.grid.knots[commonest].astype(int).tolist())
        yield Block(
            Prior(np.ones(len(codes)), 0.3, "levels"),
            tuple(((False, ((j, c, c),)),) for c in codes),
        )
    elif size:
        yield Block(Prior(np.ones(1), 0.1, "lines"), (), (j,), np.zeros((1, 1), int))
        if len(ranks := np.arange(2, size + 1)):
            yield Block(Prior(ranks**-DECAY, 0.1, "curves"), (), (j,), ranks[:, None] - 1)
    if evaluator.sample.response.weights[~attribute.known].sum() >= LEARNED_GAPS:
        yield Block(Prior(np.ones(1), 0.3, "gaps"), (((False, ((j, missing, missing),)),),))


def _surfaces(
    linkage: Linkage, scope: Scope, size_of: Callable[[int], int], room: float
) -> Iterator[Block]:
    """The more evidence a group has, the more of its smoothest products it gets."""
    model, unscaled = linkage.selected.model, linkage.selected.unscaled or {}
    evidence = {group: trial.evidence for group, trial in linkage.selected.trials.items()}
    groups = [term.group for term in model.terms if len(term.group) > 1]
    for group, trial in unscaled.items():  # predictions are on the target's own scale
        if trial.evidence > scope.correction(len(group)):
            groups.append(group)
            evidence[group] = max(trial.evidence, evidence.get(group, 0))
    wanted = {
        g: np.clip(max(evidence.get(g, 0), 0) ** 0.9 * DETAIL, 12, MAX_SURFACE) for g in groups
    }
    scale = min(1, room / max(sum(wanted.values()), 1))
    for group in sorted(wanted, key=lambda group: -evidence.get(group, 0)):
        count = max(int(scale * wanted[group]), 4)
        yield from _surface(
            linkage, group, size_of, count, Prior(np.ones(0), 0.03, "surfaces", LOOSE)
        )


def _diffuse(
    linkage: Linkage, scope: Scope, size_of: Callable[[int], int], taken: set[Group], room: float
) -> Iterator[Block]:
    """Where several groups interact, all other pairs and triples, with one variance an order."""
    model = linkage.selected.model
    curved = [j for j in sorted(model.active) if not model.evaluator.attribute(j).few_values]
    several = sum(len(term.sizes) > 1 for term in model.terms) > 1
    room = min(room, model.response.effective_rows / 4) * several
    for order in (2, 3):
        if (
            not scope.searches((-1,) * order)
            or LEAST_DIFFUSE * math.comb(len(curved), order) > room
        ):
            return
        groups = [g for g in combinations(curved, order) if g not in taken and scope.searches(g)]
        count = int(min(room / max(len(groups), 1), MOST_DIFFUSE))
        for group in groups:
            yield from _surface(
                linkage, group, size_of, count, Prior(np.ones(0), 0.003, f"order {order}", 1e3)
            )
        room -= count * len(groups)


def _surface(
    linkage: Linkage, group: Group, size_of: Callable[[int], int], count: int, prior: Prior
) -> Iterator[Block]:
    """About so many of the smoothest products. Equally smooth ones stay or go together."""
    functions, shape = np.zeros((1, 0), int), np.ones(1)
    for j in group:
        ranks = np.arange(1, size_of(j) + 1)
        numeric = linkage.selected.model.evaluator.attribute(j).grid.numeric
        shapes = np.outer(shape, ranks ** -(SURFACE_DECAY if numeric else 0.01)).ravel()
        best = np.argsort(-shapes.round(12), kind="stable")
        best = best[shapes[best] > shapes[best[count:]].max(initial=0) * (1 + 1e-9)]
        functions = np.column_stack([functions[best // len(ranks)], best % len(ranks)])
        shape = shapes[best]
    if len(shape):
        yield Block(prior._replace(shape=shape), (), group, functions)
