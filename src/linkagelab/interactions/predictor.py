"""Predictions: a sum of rules, curves and surfaces, averaged over the values that are missing."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy.special import softmax

from linkagelab.data.columns import Column
from linkagelab.data.table import Categories, Group, Table
from linkagelab.interactions.features import Spelled, spelled_bits
from linkagelab.interactions.terms import attributes_of
from linkagelab.kernels.counting import add_over_rows
from linkagelab.stats.bases import locate

DRAWS = 64  # values that stand for an attribute's distribution
BATCH, BATCH_VALUES = 16_384, 2**18  # rows, and rows times outputs


class Basis(NamedTuple):
    knots: np.ndarray
    table: np.ndarray  # functions by knots


class Surface(NamedTuple):
    """A sum of products, each of one function of every member. A curve has one member."""

    group: Group
    functions: np.ndarray  # products by members
    weights: np.ndarray  # products by outputs


@dataclass(frozen=True)
class Predictor:
    """Outputs are log-odds, one a class, or else a single number."""

    columns: tuple[Column, ...]
    rules: list[Spelled]  # the first holds everywhere
    weights: np.ndarray  # rules by outputs
    surfaces: list[Surface]
    bases: Mapping[int, Basis]
    draws: Mapping[int, np.ndarray]  # for each attribute that is read
    gaps: frozenset[int]  # attributes whose being missing was learned from
    limits: tuple[float, float] | None  # of a predicted number

    @property
    def classifies(self) -> bool:
        return self.limits is None

    @cached_property
    def attributes(self) -> list[int]:
        read = attributes_of(factor for rule in self.rules for factor in rule)
        return sorted({*read, *(j for surface in self.surfaces for j in surface.group)})

    @property
    def size(self) -> int:
        return len(self.rules) + sum(len(surface.weights) for surface in self.surfaces)

    def predict(self, table: Table) -> np.ndarray:
        """Rows by outputs: probabilities, or the expected number."""
        result = np.empty((len(table), self.weights.shape[1]))
        for rows, expected in self._batches(table):
            result[rows] = expected
        return result

    def most_probable(self, table: Table) -> np.ndarray:
        """Each row's class, without holding all rows' probabilities."""
        result = np.empty(len(table), np.intp)
        for rows, expected in self._batches(table):
            result[rows] = expected.argmax(1)
        return result

    def _batches(self, table: Table) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        """Some rows at a time, and their predictions."""
        values = np.empty((len(self.attributes), len(table)))
        unknown = np.empty(values.shape, bool)
        for place, j in enumerate(self.attributes):
            values[place], blank = _read(self.columns[j], table, j)
            unknown[place] = np.isnan(values[place]) & ~(blank & (j in self.gaps))
        incomplete, size = unknown.sum(0) > 0, min(BATCH, BATCH_VALUES // self.weights.shape[1])
        for rows in _split(~incomplete, size):
            yield rows, self._expected(values[:, rows])
        for rows in _split(incomplete, size // DRAWS):
            filled = np.where(
                unknown[:, rows, None], self.hypercube[:, None], values[:, rows, None]
            )
            expected = self._expected(filled.reshape(len(filled), -1))
            yield rows, expected.reshape(len(rows), DRAWS, -1).mean(1)

    def surface_values(self, surface: Surface, values: Mapping[int, np.ndarray]) -> np.ndarray:
        """Outputs by rows."""
        products = np.ones((1, 1))
        for j, functions in zip(surface.group, surface.functions.T, strict=True):
            knots, table = self.bases[j]
            positions = locate(knots, values[j])
            if len(surface.group) == 1 and surface.weights.shape[1] <= len(functions):
                return positions.evaluate(surface.weights.T @ table[functions])
            products = products * positions.evaluate(table[: functions.max() + 1])[functions]
        return (products.T @ surface.weights).T

    def _expected(self, values: np.ndarray) -> np.ndarray:
        by_attribute = dict(zip(self.attributes, values, strict=True))
        codes = np.zeros((values.shape[1], len(self.attributes)), np.uint16)
        for place, j in enumerate(self.attributes):
            column, known = self.columns[j], np.nan_to_num(values[place])
            codes[:, place] = np.searchsorted(column.cuts, known) if column.numeric else known
            codes[np.isnan(values[place]), place] = column.size
        linear = np.zeros((len(codes), self.weights.shape[1]))
        add_over_rows(spelled_bits(self.rules, codes, self.attributes), self.weights, linear)
        for surface in self.surfaces:
            linear += self.surface_values(surface, by_attribute).T
        return softmax(linear, axis=1) if self.limits is None else linear.clip(*self.limits)

    @cached_property
    def hypercube(self) -> np.ndarray:
        """A Latin hypercube, so that attributes which are missing together vary independently."""
        draws = np.array([self.draws[j] for j in self.attributes]).reshape(-1, DRAWS)
        return np.random.default_rng(0).permuted(draws, axis=1)


def draws_of(values: np.ndarray, shares: np.ndarray) -> np.ndarray:
    """Evenly spaced quantiles of these values."""
    ends = shares.cumsum()[:-1] / shares.sum()
    return values[np.searchsorted(ends, (np.arange(DRAWS) + 0.5) / DRAWS)]


def _read(column: Column, table: Table, j: int) -> tuple[np.ndarray, np.ndarray]:
    """Numbers or nominal codes, NaN where missing or unseen; and where they are missing."""
    entries = table.entries(j)
    if column.numeric:
        return (numbers := column.numbers(entries)), np.isnan(numbers)
    entries = entries if isinstance(entries, Categories) else Categories.of(entries)
    blank = np.array([value is None for value in entries.values])[entries.positions]
    codes = column.encode(entries)
    return np.where(codes == column.size, np.nan, codes), blank


def _split(flags: np.ndarray, size: int) -> Iterator[np.ndarray]:
    rows = np.flatnonzero(flags)
    return (rows[start : start + size] for start in range(0, len(rows), size))
