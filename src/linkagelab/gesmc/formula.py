"""A surrogate as a short formula: a constant plus coefficients of schemata."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from linkagelab.data.columns import relation
from linkagelab.data.table import Group

DIGITS = 4

Term = tuple[float, list[tuple[int, int]]]  # a coefficient, and its (attribute, value) pairs


class SchemaAxis(NamedTuple):
    """An attribute as a formula shows it."""

    name: str
    values: list[str]

    def schema(self, value: int) -> str:
        if self.values == ["0", "1"] and self.name.isidentifier():
            return self.name if value else f"~{self.name}"
        return f"[{relation(self.name, self.values[value])}]"


def pool_coefficients(table: np.ndarray, tolerance: float) -> np.ndarray:
    """Give coefficients that differ by no more than noise their mean, which shortens formulas."""
    tolerance = min(tolerance, np.ptp(table) / 100)
    order = table.argsort(kind="stable")
    ranked, levelled = table[order], np.empty_like(table)
    start = 0
    while start < len(table):
        stop = int(np.searchsorted(ranked, ranked[start] + tolerance, side="right"))
        levelled[order[start:stop]] = ranked[start:stop].mean()
        start = stop
    return levelled


def expand(constant: float, tables: list[tuple[Group, np.ndarray]]) -> list[Term]:
    """The constant and then the other terms of tables that have an axis for each attribute.

    Each table's commonest coefficient moves to the constant, and equal neighbours join.
    """
    terms = []
    for group, table in tables:
        steps = (table - table.flat[0]).round(DIGITS)
        values, counts = np.unique(steps, return_counts=True)
        commonest = values[counts.argmax()]
        constant += table.flat[0] + commonest
        terms += _cover(group, steps - commonest)
    return [(float(round(constant, DIGITS)), []), *terms]


def write(terms: list[Term], axes: Sequence[SchemaAxis]) -> str:
    """`axes` holds every attribute."""
    (constant, _), *others = terms
    text = _number(constant) if constant or not others else ""
    for coefficient, schema in others:
        size = [] if _number(abs(coefficient)) == "1" else [_number(abs(coefficient))]
        factors = [axes[attribute].schema(value) for attribute, value in schema]
        text += " ".join([" -" if coefficient < 0 else " +", *size, *factors])
    return text.removeprefix(" + ").strip()


def _cover(group: Group, table: np.ndarray) -> list[Term]:
    """Cover a table's nonzero cells, splitting first on the axis that explains most."""
    if np.ptp(table) == 0:
        return [(float(table.flat[0]), [])] if table.flat[0] else []
    slices = [np.moveaxis(table, i, 0) for i in range(table.ndim)]
    spreads = [(s.reshape(len(s), -1).mean(1).var(), np.ptp(s, axis=0).max()) for s in slices]
    first = spreads.index(max(spreads))
    rest = group[:first] + group[first + 1 :]
    return [
        (coefficient, sorted([*schema, (group[first], value)]))
        for value, part in enumerate(slices[first])
        for coefficient, schema in _cover(rest, np.asarray(part))
    ]


def _number(value: float) -> str:
    return np.format_float_positional(value + 0.0, DIGITS, trim="-")
