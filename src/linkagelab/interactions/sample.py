"""The training rows in a canonical form, so that no finding depends on their order."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from linkagelab.data.columns import Column
from linkagelab.kernels.counting import column_hashes, sums_by_code, table_hashes
from linkagelab.stats.categorical import Categorical
from linkagelab.stats.continuous import Continuous
from linkagelab.stats.repeats import Clusters
from linkagelab.stats.responses import Response

CHANCE_EXCESS = 4.0  # identical pairs of rows, against what independent columns would give
MAX_RESAMPLED = 2**18


@dataclass(frozen=True)
class Sample:
    """Distinct rows, in the order of a hash of their contents: any prefix is a random sample."""

    columns: tuple[Column, ...]
    codes: np.ndarray
    numbers: Mapping[int, np.ndarray]  # of the attributes whose codes are bins
    response: Response  # with the weights that tests use
    weights: np.ndarray  # as the user gave them, summed over equal rows
    clusters: Clusters
    order: np.ndarray  # of the attributes, by a hash of their contents
    of_given: np.ndarray  # the place of each row that was given
    correlation: float = 0.0  # within clusters, by which the response's weights are discounted
    drawn_from: float = 0.0  # the observations of the whole table, if these are a subsample

    @classmethod
    def of(
        cls,
        columns: tuple[Column, ...],
        codes: np.ndarray,
        numbers: Mapping[int, np.ndarray],
        targets: np.ndarray,
        weights: np.ndarray | None = None,
        subjects: np.ndarray | None = None,
        fingerprints: np.ndarray | None = None,
    ) -> Self:
        """Targets are classes if they are integers. Weights are counts if they are whole.

        If the columns are some of a table's, `fingerprints` tells which of its rows are identical.
        """
        weights = np.ones(len(codes)) if weights is None else weights
        counted = bool((weights == weights.round()).all())
        counts = weights if counted else np.ones(len(codes))
        typical = 1.0 if counted else weights @ (weights / weights.sum())
        order, hashes = _canonical(codes, numbers, targets, counts)
        keys = [key for key in (hashes, targets, fingerprints, subjects) if key is not None]
        rows = np.lexsort([weights, *keys[::-1]])
        changes = sum(np.diff(key[rows]) != 0 for key in keys)
        starts = np.flatnonzero(np.concatenate([[1], changes]))

        def summed(values: np.ndarray) -> np.ndarray:
            return np.add.reduceat(values[rows], starts)

        kept, counts = rows[starts], summed(counts)
        tested = counts if counted else summed(np.minimum(weights / typical, 1))
        kind = Categorical if targets.dtype.kind in "iu" else Continuous.of
        hashes = hashes if fingerprints is None else hashes + fingerprints
        of_row = np.unique((hashes if subjects is None else subjects)[kept], return_inverse=True)[1]
        codes, of_given = codes[kept], np.empty(len(rows), np.int32)
        of_given[rows] = np.repeat(np.arange(len(starts)), np.diff(starts, append=len(rows)))
        by_chance = subjects is None and _repeats_by_chance(columns, codes, of_row, counts)
        return cls(
            columns,
            codes,
            {j: values[kept] for j, values in numbers.items()},
            kind(targets[kept], tested),
            summed(weights),
            Clusters(of_row, counts, subjects is not None, by_chance),
            order,
            of_given,
        )

    def __len__(self) -> int:
        return len(self.codes)

    @cached_property
    def sizes(self) -> np.ndarray:
        return np.array([column.size for column in self.columns], np.int64)

    @cached_property
    def fitting_weights(self) -> np.ndarray:
        """The user's weights, scaled to sum to the effective number of rows (Kish, 1965)."""
        weights, clusters = self.weights / self.weights.sum(), self.clusters
        together = (np.bincount(clusters.of_row, weights) ** 2).sum()
        apart = (weights**2 / clusters.counts).sum()
        return weights / (self.correlation * together + (1 - self.correlation) * apart)

    def values(self, j: int) -> np.ndarray:
        """An attribute's numbers or nominal codes, and NaN where it is missing."""
        if j in self.numbers:
            return self.numbers[j]
        return np.append(code_values(self.columns[j]), np.nan)[self.codes[:, j]]

    def with_response(self, response: Response) -> Self:
        return replace(self, response=response)

    def discounted(self, correlation: float) -> Self:
        change = self.clusters.discounts(correlation) / self.clusters.discounts(self.correlation)
        response = self.response.weighted(self.response.weights * change)
        return replace(self, response=response, correlation=correlation)

    def resampled(self) -> np.ndarray:
        """Rows for counting without weights: each is listed about as often as it weighs."""
        weights = self.response.weights
        scale = min(1, max(MAX_RESAMPLED, len(self)) / weights.sum())
        ends = np.floor(weights.cumsum() * scale + 0.5001).astype(np.int64)
        return np.repeat(np.arange(len(self)), np.diff(ends, prepend=0))


def code_values(column: Column) -> np.ndarray:
    """For each code, a value that has it."""
    if not column.numeric:
        return np.arange(column.size, dtype=float)
    if column.levels:
        return np.array(column.levels, float)
    return np.append(column.cuts, np.nextafter(column.cuts[-1:] or [0.0], np.inf))


def _canonical(
    codes: np.ndarray, numbers: Mapping[int, np.ndarray], targets: np.ndarray, counts: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """An order of the attributes and a hash of each row's, whatever their given order."""
    salts = (targets.astype(float) + 0.0).view(np.uint64)
    order = np.argsort(column_hashes(codes, salts, counts.astype(np.uint64)), kind="stable")
    ranks = order.argsort().astype(np.uint64)
    hashes = table_hashes(codes, ranks)
    for j, values in numbers.items():
        bits = np.where(np.isnan(values), 0.0, values + 0.0).view(np.uint16).reshape(-1, 4)
        hashes += table_hashes(
            bits, np.arange(4, dtype=np.uint64) + np.uint64(4 * (int(ranks[j]) + len(ranks)))
        )
    return order, hashes


def _repeats_by_chance(
    columns: tuple[Column, ...], codes: np.ndarray, of_row: np.ndarray, counts: np.ndarray
) -> bool:
    """Whether the rows fill most possible cells, or collide about as independent ones would."""
    sizes, total = np.bincount(of_row, counts), counts.sum()
    if sizes.max() <= 1 or any(column.is_binned for column in columns):
        return False
    starts = np.cumsum([0, *(column.size + 1 for column in columns)])
    shares = sums_by_code(codes, starts, counts[:, None])[:, 0] / total
    cells = np.log(np.add.reduceat(shares > 0, starts[:-1], dtype=float)).sum()
    collision = np.exp(np.log(np.add.reduceat(shares**2, starts[:-1])).sum())
    expected = total * (total - 1) * collision
    return bool(np.log(2 * len(sizes)) >= cells or sizes @ (sizes - 1) <= CHANCE_EXCESS * expected)
