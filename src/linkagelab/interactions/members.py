"""A group's members as effects show them: at their levels, or along a curve."""

import math
from collections.abc import Sequence
from itertools import combinations, product
from typing import NamedTuple

import numpy as np

from linkagelab.data.columns import relation
from linkagelab.interactions.group_tables import TableAxis
from linkagelab.interactions.model import WorkingModel
from linkagelab.interactions.terms import Term, row_products
from linkagelab.stats.bases import locate

SHOWN_LEVELS = 5  # a number with more values is drawn as a curve
CURVE_POINTS, CURVE_ROWS = 25, 10
QUARTILES, AROUND_MEDIAN = (0.25, 0.5, 0.75), (0.5, 0.05, 0.25, 0.75, 0.95)


class Member(NamedTuple):
    """Its functions on the rows and then at each level; a number's also along a curve."""

    name: str
    labels: list[str]
    curve: list[float]
    main: np.ndarray
    scores: np.ndarray
    of_row: np.ndarray | None
    compared: Sequence[int]  # the levels whose effects against the first are reported


def cells_along(members: list[Member], last: int, places: Sequence[int]) -> list[tuple[int, ...]]:
    """All levels of the other members, and within each these places of one."""
    others = product(*(range(len(m.labels)) if i != last else [0] for i, m in enumerate(members)))
    return [with_level(cell, last, place) for cell in others for place in places]


def with_level(cell: tuple[int, ...], i: int, place: int) -> tuple[int, ...]:
    return (*cell[:i], place, *cell[i + 1 :])


def rows_in(members: list[Member], cell: tuple[int, ...], weights: np.ndarray) -> float | None:
    """The rows in a cell; None if a member is a point on a curve, and there are enough for one."""
    inside = np.ones(len(weights), bool)
    for member, level in zip(members, cell, strict=True):
        inside &= True if member.of_row is None else member.of_row == level
    count = float(weights @ inside)
    if not any(member.curve for member in members):
        return count
    return None if count >= CURVE_ROWS else 0.0


def given_text(members: list[Member], cell: tuple[int, ...], omitted: int) -> str:
    others = (
        (m, level) for i, (m, level) in enumerate(zip(members, cell, strict=True)) if i != omitted
    )
    return ", ".join(relation(member.name, member.labels[level]) for member, level in others)


def design_at(members: list[Member], places: Sequence[np.ndarray] | np.ndarray) -> np.ndarray:
    """The main effects, and then the products of every two or more members."""
    mains = [m.main[:, at] for m, at in zip(members, places, strict=True)]
    scores = [m.scores[:, at] for m, at in zip(members, places, strict=True)]
    parts = (some for order in range(2, len(members) + 1) for some in combinations(scores, order))
    return np.concatenate([*mains, *map(row_products, parts)])


def shows_gaps(model: WorkingModel, term: Term) -> bool:
    """Whether this is a main effect of which being missing may be a part."""
    attribute = model.evaluator.attribute(term.group[0])
    whole = not term.sizes or term.sizes[0] > len(attribute.curve_table)
    return len(term.group) == 1 and attribute.has_gaps and whole


def member_of(model: WorkingModel, term: Term, axis: TableAxis, rows: np.ndarray) -> Member:
    j = axis.group[0]
    attribute = model.evaluator.attribute(j)
    grid = attribute.grid
    if term.rule or shows_gaps(model, term) or not grid.numeric or len(grid.knots) <= SHOWN_LEVELS:
        seen, of_row = np.unique(axis.of_row[rows], return_inverse=True)
        indicators = 1.0 * (
            np.append(of_row, np.arange(len(seen))) == np.arange(1, len(seen))[:, None]
        )
        return Member(
            axis.name,
            [axis.labels[level] for level in seen],
            [],
            indicators,
            indicators,
            of_row,
            range(1, len(seen)),
        )
    low, high = grid.quantiles(np.array([0.02, 0.98]))
    low, high = (low, high) if low < high else grid.knots[[0, -1]]
    digits = 2 - math.floor(math.log10(high - low))
    size = term.sizes[term.group.index(j)]
    shares = AROUND_MEDIAN if len(term.group) == 1 < size else QUARTILES
    levels = np.array(list(dict.fromkeys(grid.quantiles(np.array(shares)).round(digits))))
    levels = levels if len(levels) > 1 else np.array([low, high]).round(digits)
    curve = grid.knots if len(grid.knots) <= CURVE_POINTS else np.linspace(low, high, CURVE_POINTS)
    positions = locate(
        grid.knots, np.concatenate([model.evaluator.sample.values(j)[rows], levels, curve])
    )
    bent = size > 1 or model.evaluator.main_effect(j) in model.coefficients
    main = attribute.curve_table if bent else attribute.curve_table[:1]
    main = main[:size] if len(term.group) == 1 else main
    labels = [np.format_float_positional(level + 0.0, trim="-") for level in levels]
    return Member(
        axis.name,
        labels,
        curve.tolist(),
        positions.evaluate(main),
        positions.evaluate(attribute.score_table[:size]),
        None,
        range(1 if shares == AROUND_MEDIAN else len(levels) - 1, len(levels)),
    )
