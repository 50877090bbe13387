"""A surrogate as a short formula: a constant plus coefficients of schemata."""

from typing import NamedTuple

import numpy as np

from linkagelab.data.columns import relation

DIGITS = 4


class Axis(NamedTuple):
    """An attribute as a formula shows it."""

    name: str
    values: list[str]

    def schema(self, value: int) -> str:
        if self.values == ["0", "1"] and self.name.isidentifier():
            return self.name if value else f"~{self.name}"
        return f"[{relation(self.name, self.values[value])}]"


def level(table: np.ndarray, tolerance: float) -> np.ndarray:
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


def write(constant: float, tables: list[tuple[list[Axis], np.ndarray]]) -> str:
    """Each table's commonest coefficient moves to the constant, and equal neighbours join."""
    terms = []
    for axes, table in tables:
        steps = (table - table.flat[0]).round(DIGITS)
        values, counts = np.unique(steps, return_counts=True)
        commonest = values[counts.argmax()]
        constant += table.flat[0] + commonest
        terms += _terms(axes, (steps - commonest).reshape([len(axis.values) for axis in axes]))
    constant = round(constant, DIGITS)
    text = _number(constant) if constant or not terms else ""
    for coefficient, schemata in terms:
        size = [] if _number(abs(coefficient)) == "1" else [_number(abs(coefficient))]
        text += " ".join([" -" if coefficient < 0 else " +", *size, *filter(None, schemata)])
    return text.removeprefix(" + ").strip()


def _terms(axes: list[Axis], table: np.ndarray) -> list[tuple[float, list[str]]]:
    """Cover a table's nonzero cells, splitting first on the axis that explains most.

    A term holds one schema an axis, which is empty where any value will do.
    """
    if np.ptp(table) == 0:
        return [(float(table.flat[0]), [""] * len(axes))] if table.flat[0] else []
    slices = [np.moveaxis(table, i, 0) for i in range(table.ndim)]
    spreads = [(s.reshape(len(s), -1).mean(1).var(), np.ptp(s, axis=0).max()) for s in slices]
    first = spreads.index(max(spreads))
    rest = axes[:first] + axes[first + 1 :]
    return [
        (coefficient, [*schemata[:first], axes[first].schema(value), *schemata[first:]])
        for value, part in enumerate(slices[first])
        for coefficient, schemata in _terms(rest, np.asarray(part))
    ]


def _number(value: float) -> str:
    return np.format_float_positional(value + 0.0, DIGITS, trim="-")
