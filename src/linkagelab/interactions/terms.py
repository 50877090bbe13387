"""The terms of a model, and their values on a sample's rows."""

import math
from collections.abc import Iterable, Iterator, Sequence
from copy import copy
from functools import cached_property, lru_cache, reduce
from itertools import combinations
from typing import NamedTuple, Self

import numpy as np

from linkagelab.data.table import Group
from linkagelab.interactions.features import Factor, Spelled
from linkagelab.interactions.sample import Sample
from linkagelab.stats.bases import FEW_VALUES, KnotGrid, Positions, locate

MAX_SCORES = 39
# The shapes of a product share alpha. Each takes so many scores of a number, and of a category.
SHAPE_SHARES = (0.65, 0.17, 0.09, 0.09)
NUMERIC_SCORES = (1, 2, 3, 6)
NOMINAL_SCORES = (5, 5, FEW_VALUES - 1, MAX_SCORES)
MAX_TERMS = 256  # of a product with all its margins
MAX_CURVED_ORDER = 3  # for classes; rules find the larger tables
CACHED_VALUES = 2e7


class Term(NamedTuple):
    """A main effect, a product of each member's first so many scores, or a rule."""

    group: Group
    sizes: tuple[int, ...] = ()
    rule: Spelled = ()

    @property
    def key(self) -> tuple[Group, Spelled]:
        """A model has one term for each."""
        return self.group, self.rule

    def margins(self) -> Iterator["Term"]:
        """The products of fewer members, down to pairs."""
        for order in range(2, len(self.sizes)):
            for places in combinations(range(len(self.sizes)), order):
                yield Term(
                    tuple(self.group[i] for i in places), tuple(self.sizes[i] for i in places)
                )


def merged(terms: Iterable[Term]) -> list[Term]:
    """One term a key, large enough to hold all that were given."""
    largest: dict[object, Term] = {}
    for term in terms:
        sizes = largest.get(term.key, term).sizes
        largest[term.key] = term._replace(sizes=tuple(map(max, sizes, term.sizes)))
    return list(largest.values())


def rule_term(rule: Spelled) -> Term:
    return Term(attributes_of(rule), rule=rule)


def attributes_of(factors: Iterable[Factor]) -> Group:
    return tuple(sorted({j for _, feature in factors for j, _, _ in feature}))


def row_products(parts: Sequence[np.ndarray]) -> np.ndarray:
    """All products of one function from each part; the last part's index runs fastest."""
    return reduce(lambda a, b: (a[:, None] * b).reshape(-1, a.shape[1]), parts)


class Attribute:
    """One column's grid and functions."""

    def __init__(self, sample: Sample, j: int, curves: int) -> None:
        values = sample.values(j)
        self.grid = KnotGrid.learn(values, sample.response.weights, sample.columns[j].numeric)
        self.positions: Positions = locate(self.grid.knots, values)
        self.known = self.positions.lower < len(self.grid.knots)
        self.has_gaps = not self.known.all()
        self.few_values = not self.grid.numeric or len(self.grid.knots) <= FEW_VALUES
        self._curves = curves

    @cached_property
    def counts(self) -> tuple[int, ...]:
        """Its scores in each shape. The last is the whole table, if the values are few."""
        counts = NUMERIC_SCORES if self.grid.numeric else NOMINAL_SCORES
        counts = (*counts[:-1], MAX_SCORES) if self.few_values else counts
        return tuple(min(count, len(self.score_table)) for count in counts)

    @cached_property
    def score_table(self) -> np.ndarray:
        return self.grid.scores(MAX_SCORES if self.few_values else NUMERIC_SCORES[-1])

    @cached_property
    def curve_table(self) -> np.ndarray:
        if self.grid.numeric and self.few_values:
            return self.score_table
        return self.grid.curves(self._curves)

    @property
    def straight(self) -> int:
        """The functions of its plainest main effect."""
        return min(1, len(self.curve_table)) if self.grid.numeric else len(self.curve_table)


class Evaluator:
    """Gives terms their values, one function a row, and remembers the latest."""

    def __init__(self, sample: Sample) -> None:
        self.sample = sample
        rows = sample.response.effective_rows
        curves = int(np.clip(min(2.2 * rows**0.2, rows / 12), 3, 16))
        room = int(np.clip(CACHED_VALUES / len(sample) / curves, 4, 2048))
        self.attribute = lru_cache(8 * room)(lambda j: Attribute(sample, j, curves))
        self.scores = lru_cache(room)(self._scores)
        self.curves = lru_cache(room)(self._curves)
        self.holds = lru_cache(64 * room)(self._holds)

    def on(self, sample: Sample) -> Self:
        """The same functions, for the same rows with another response."""
        other = copy(self)
        other.sample = sample
        return other

    def main_effect(self, j: int, whole: bool = True) -> Term:
        attribute = self.attribute(j)
        return Term((j,), (len(attribute.curve_table) if whole else attribute.straight,))

    def shapes(self, group: Group, last: int = len(SHAPE_SHARES) - 1) -> dict[Term, float]:
        """The distinct products of a group that the rows afford, each with its share of alpha."""
        shapes: dict[Term, float] = {}
        room = max(self.sample.response.effective_rows / 6, 1)
        if self.sample.response.discrete and len(group) > MAX_CURVED_ORDER:
            last = 0
        for shape, share in enumerate(SHAPE_SHARES):
            sizes = [self.attribute(j).counts[shape] for j in group]
            while max(sizes) > 1 and (
                math.prod(sizes) > room or math.prod(size + 1 for size in sizes) > MAX_TERMS
            ):
                sizes = [min(size, max(sizes) - 1) for size in sizes]
            term = Term(group, tuple(sizes))
            if min(sizes) and (shape <= last or term in shapes):
                shapes[term] = shapes.get(term, 0.0) + share
        return shapes

    def width(self, term: Term) -> int:
        gap = len(term.sizes) == 1 and self.attribute(term.group[0]).has_gaps
        return math.prod(term.sizes) + gap

    def values(self, term: Term, rows: np.ndarray | None = None) -> np.ndarray:
        """A main effect's last function is whether the attribute is missing, if it ever is."""
        if term.rule:
            parts = [np.logical_and.reduce([self.holds(f) for f in term.rule])[None].astype(float)]
        elif len(term.group) > 1:
            parts = [self.scores(j)[:size] for j, size in zip(term.group, term.sizes, strict=True)]
        else:
            attribute, curves = self.attribute(term.group[0]), self.curves(term.group[0])
            parts = [curves[: term.sizes[0]]]
            if attribute.has_gaps:
                parts = [np.vstack([parts[0], ~attribute.known])]
        return row_products(parts if rows is None else [part.take(rows, 1) for part in parts])

    def design(self, terms: Iterable[Term], rows: np.ndarray | None = None) -> np.ndarray:
        constant = np.ones((1, len(self.sample) if rows is None else len(rows)))
        return np.concatenate([constant, *(self.values(term, rows) for term in terms)])

    def _scores(self, j: int) -> np.ndarray:
        return self.attribute(j).positions.evaluate(self.attribute(j).score_table)

    def _curves(self, j: int) -> np.ndarray:
        return self.attribute(j).positions.evaluate(self.attribute(j).curve_table)

    def _holds(self, factor: Factor) -> np.ndarray:
        negated, feature = factor
        if negated:
            return ~self.holds((False, feature))
        if len(feature) > 1:
            return np.logical_xor.reduce([self.holds((False, (c,))) for c in feature])
        ((j, low, high),) = feature
        codes = self.sample.codes[:, j].copy()
        return (low <= codes) & (codes <= high)


def places_in(part: Term, whole: Term) -> np.ndarray:
    """Where the functions of a smaller product lie among those of a larger."""
    return np.arange(math.prod(whole.sizes)).reshape(whole.sizes)[*map(slice, part.sizes)].ravel()
