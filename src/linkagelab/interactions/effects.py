"""A group's effects with 95% intervals, from an unpenalised fit beside the model's other terms."""

import heapq
import math
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from linkagelab.interactions.association import stand_ins
from linkagelab.interactions.group_tables import TableAxis, cell_numbers
from linkagelab.interactions.members import (
    Member,
    cells_along,
    design_at,
    given_text,
    member_of,
    rows_in,
    shows_gaps,
    with_level,
)
from linkagelab.interactions.model import WorkingModel
from linkagelab.interactions.outcome_model import OutcomeModel
from linkagelab.interactions.terms import Term
from linkagelab.stats.responses import Response

MAX_CELLS = 64
MAX_OUTCOMES = 4
NEAR_COPY = 0.9


class Effect(NamedTuple):
    outcome: int  # the class, or 0
    attribute: str
    contrast: str
    given: str
    rows: float | None
    estimate: float
    low: float
    high: float
    change: float | None
    change_low: float | None
    change_high: float | None


class Point(NamedTuple):
    outcome: int
    x: float | str
    given: str
    estimate: float
    low: float
    high: float
    additive: float | None


class Estimates(NamedTuple):
    effects: Sequence[Effect] = ()
    profile: Sequence[Point] = ()
    x: str = ""  # the attribute along which the profile runs
    share: float | None = None  # of the target's variance, that the interaction or main effect adds


def estimate_effects(
    model: WorkingModel,
    term: Term,
    axes: list[TableAxis],
    focus: frozenset[int],
    adjusted: frozenset[int],
) -> Estimates:
    """The effect of the member in focus, or else of the one with the fewest levels.

    It is averaged over the members' other interactions. Near copies of a member would take its
    effect away, and are left out unless they must be `adjusted` for.
    """
    group, sample = term.group, model.evaluator.sample
    if math.prod(min(len(axis.labels), 2) for axis in axes) > MAX_CELLS:
        return Estimates()
    rows = model.known_rows(group, members=not shows_gaps(model, term))
    members = [member_of(model, term, axis, rows) for axis in axes]
    if not 1 < math.prod(len(m.labels) for m in members) <= MAX_CELLS or any(
        len(m.labels) < 2 for m in members
    ):
        return Estimates()
    ranks = [
        (focus.isdisjoint(a.group), bool(m.curve), len(m.labels))
        for a, m in zip(axes, members, strict=True)
    ]
    varied = ranks.index(min(ranks))
    along = max(range(len(members))[::-1], key=lambda i: (ranks[i][1:], i != varied))
    copies = set().union(*stand_ins(model.evaluator, group, NEAR_COPY).values()) - adjusted
    rest = model.null(group, [], rows, lambda other: (copies | set(group)).isdisjoint(other.group))
    weights = sample.fitting_weights[rows]
    rest[1:] -= np.average(rest[1:], axis=1, weights=weights)[:, None]
    design = np.concatenate([rest, design_at(members, [np.arange(len(rows))] * len(members))])
    additive = len(rest) + sum(len(member.main) for member in members) * (len(members) > 1)
    effects, profile, sums = list[Effect](), list[Point](), np.zeros(3)
    for outcome, response in _outcomes(model.response.weighted(sample.weights), axes):
        fitted = OutcomeModel(
            response.subset(rows).weighted(weights), model, rows, design, len(rest), additive
        )
        effects += _effects(fitted, outcome, members, varied, sample.weights[rows])
        profile += _profile(fitted, outcome, members, along, sample.weights[rows])
        sums += fitted.gained, fitted.unexplained, fitted.total
    gained, unexplained, total = sums
    separated = unexplained <= 1e-3 * total  # as by `a and b`, which infinite log-odds add up to
    share = None if separated else float(np.clip(gained / total, 0, 1))
    return Estimates(effects, profile, members[along].name, share)


def _effects(
    fitted: OutcomeModel,
    outcome: int,
    members: list[Member],
    varied: int,
    weights: np.ndarray,
) -> Iterator[Effect]:
    member = members[varied]
    for level in member.compared:
        cells = [
            cell
            for cell in cells_along(members, varied, [level])
            if all(rows_in(members, with_level(cell, varied, k), weights) != 0 for k in (0, level))
        ]
        if not cells:
            continue
        ends = [
            design_at(
                members, len(weights) + np.transpose([with_level(c, varied, k) for c in cells])
            )
            for k in (0, level)
        ]
        steps = ends[1] - ends[0]
        changes = fitted.contrasts(steps - steps[:, :1]).T.tolist()
        changes[0] = [None] * 3
        for cell, estimate, change in zip(
            cells, fitted.contrasts(steps).T.tolist(), changes, strict=True
        ):
            counts = [rows_in(members, with_level(cell, varied, k), weights) for k in (0, level)]
            rows = None if None in counts else sum(counts)  # type: ignore[arg-type]
            contrast = f"{member.labels[level]} vs {member.labels[0]}"
            yield Effect(
                outcome,
                member.name,
                contrast,
                given_text(members, cell, varied),
                rows,
                *estimate,
                *change,
            )


def _profile(
    fitted: OutcomeModel, outcome: int, members: list[Member], along: int, weights: np.ndarray
) -> Iterator[Point]:
    member = members[along]
    places: dict[int, Any] = dict(
        enumerate(member.curve, len(member.labels)) if member.curve else enumerate(member.labels)
    )
    cells = [
        cell
        for cell in cells_along(members, along, list(places))
        if rows_in(members, cell, weights) != 0
    ]
    if not cells:
        return
    means = fitted.means(design_at(members, len(weights) + np.transpose(cells))).T.tolist()
    for cell, (estimate, low, high, additive) in zip(cells, means, strict=True):
        yield Point(
            outcome,
            places[cell[along]],
            given_text(members, cell, along),
            estimate,
            low,
            high,
            additive if len(members) > 1 else None,
        )


def _outcomes(response: Response, axes: list[TableAxis]) -> list[tuple[int, Response]]:
    """Of many classes, those whose shares differ most between the group's cells."""
    cells = cell_numbers(axes)
    rows = np.bincount(cells, response.weights)

    def explained(outcome: tuple[int, Response]) -> float:
        sums = np.bincount(cells, response.weights * outcome[1].values)
        return float((sums**2 / rows).sum() - sums.sum() ** 2 / rows.sum())

    most = heapq.nlargest(MAX_OUTCOMES, response.outcomes(), key=explained)
    return sorted(most, key=lambda outcome: outcome[0])
