"""gESMC's surrogate layer: least squares over schemata, from per-fold counts alone.

The rows-by-schemata matrix is never built. Its Gram matrix holds joint counts, and a training
fold's is the total less the test fold's.
"""

import math
from functools import cached_property
from itertools import chain
from typing import NamedTuple

import numpy as np

from linkagelab.data.table import Group
from linkagelab.gesmc.least_squares import cross_validate, equations, solve
from linkagelab.kernels.counting import cell_bits, joint_cells, joint_counts, padded_words
from linkagelab.kernels.jit import routine

FOLDS = 10
ALL = slice(None)
WORK_A_CALL = 1e9  # operations of one kernel call, which Ctrl-C must wait for
VALUES_AT_ONCE = 2**17  # of surrogates on rows, which with many classes outgrow the table
BITS_PER_INCREMENT = 256  # intersecting so many bits takes as long as adding to one count
RIDGE = 1e-10  # a row; it picks the least-norm solution of a system that is always singular


class FoldedRows:
    """Training rows in ten folds. Each class has a row of `targets`, centred on the mean."""

    def __init__(
        self,
        columns: np.ndarray,
        sizes: np.ndarray,
        labels: np.ndarray,
        targets: np.ndarray,
        order: np.ndarray,
    ) -> None:
        """`columns` is attributes by rows. Row i falls in fold `order[i] % folds`."""
        self.columns, self.sizes, self.labels = columns, sizes.tolist(), labels
        self.n_rows = len(labels)
        self.n_folds = min(FOLDS, self.n_rows)
        self.folds = order % self.n_folds
        width = padded_words(-(-self.n_rows // self.n_folds))
        self._slots = self.folds * width * 64 + order // self.n_folds
        self._n_words = width * self.n_folds
        self._value_bits: dict[int, np.ndarray] = {}
        counts = np.bincount(
            labels * self.n_folds + self.folds, minlength=len(targets) * self.n_folds
        )
        counts = counts.reshape(len(targets), self.n_folds)
        self.fold_rows = counts.sum(0).astype(float)
        self.mean = (counts.sum(1)[:, None] * targets).sum(0) / self.n_rows
        self._uncentred, self.targets = targets, targets - self.mean
        self.fold_squares = (counts * (self.targets**2).sum(1)[:, None]).sum(0)
        self.variance = self.fold_squares.sum() / self.n_rows

    @cached_property
    def class_bits(self) -> np.ndarray:
        return cell_bits(self.labels, len(self.targets), self._slots, self._n_words)

    def refolded(self, rng: np.random.Generator) -> "FoldedRows":
        order = rng.permutation(self.n_rows)
        return FoldedRows(self.columns, np.array(self.sizes), self.labels, self._uncentred, order)

    def nearest(self, values: np.ndarray) -> np.ndarray:
        """The class that each row of centred surrogate values predicts."""
        if values.shape[1] > 1:
            return (values + self.mean).argmax(1)
        order = self.targets[:, 0].argsort()
        ranked = self.targets[order, 0]
        return order[np.searchsorted((ranked[1:] + ranked[:-1]) / 2, values[:, 0])]

    def n_cells(self, group: Group) -> int:
        return math.prod(self.sizes[j] for j in group)

    def cells(self, group: Group, rows: slice = ALL) -> np.ndarray:
        return joint_cells([self.columns[j, rows] for j in group], [self.sizes[j] for j in group])

    def bits(self, group: Group) -> np.ndarray:
        """The rows that each schema of a group holds."""
        last = group[-1]
        if last not in self._value_bits:
            self._value_bits[last] = cell_bits(
                self.cells((last,)), self.sizes[last], self._slots, self._n_words
            )
        if len(group) == 1:
            return self._value_bits[last]
        return (self.bits(group[:-1])[:, None] & self._value_bits[last]).reshape(-1, self._n_words)


class Score(NamedTuple):
    errors: np.ndarray  # each fold's held-out mean squared error
    coefficients: np.ndarray  # folds by schemata by targets
    kept: np.ndarray  # the parent's schemata that remain, which come last in `coefficients`


class Structure:
    """A structural model and its counts, from which its neighbours are scored."""

    def __init__(self, sample: FoldedRows, groups: list[Group]) -> None:
        self.sample = sample
        self.groups = sorted(groups, key=lambda group: (-sample.n_cells(group), group))
        self.n_cells = np.array([sample.n_cells(group) for group in self.groups], np.int64)
        self.n_schemata = int(self.n_cells.sum())
        self._counts = self._joint_counts(self.groups)
        self._totals = self._counts.sum(0)

    @cached_property
    def score(self) -> Score:
        return self.score_with(())

    def score_with(self, merged: Group, n_folds: int = FOLDS) -> Score:
        """On the first folds, once `merged` has replaced the groups within it."""
        sample, inside = self.sample, set(merged).issuperset
        kept = self._schemata([not inside(group) for group in self.groups])
        added = self._joint_counts([merged] if merged else [])
        size, (classes, width) = added.shape[1] + len(kept), sample.targets.shape
        total = equations(self._totals, kept, added.sum(0), sample.targets)
        n_folds = min(n_folds, sample.n_folds)
        explained, coefficients = np.zeros(n_folds), np.zeros((n_folds, size, width))
        for some in calls(n_folds, size * (size**2 / 6 + (2 * size + classes) * width)):
            folds = (self._counts[some], kept, added[some], sample.targets)
            explained[some] = cross_validate(
                *folds, *total, RIDGE * sample.n_rows, coefficients[some]
            )
        errors = (sample.fold_squares[:n_folds] - explained) / sample.fold_rows[:n_folds]
        return Score(errors, coefficients, kept)

    def merging(self, merged: Group) -> "Structure":
        kept = [group for group in self.groups if not set(group) <= set(merged)]
        return Structure(self.sample, [*kept, merged])

    def held_out(self, rows: slice) -> np.ndarray:
        """These rows' centred values by the surrogates of their folds, rows by targets."""
        sample, folds = self.sample, self.sample.folds[rows]
        values = np.zeros((len(folds), sample.targets.shape[1]))
        for group, table in zip(self.groups, self._tables(self.score.coefficients), strict=True):
            flat = table.reshape(-1, values.shape[1])
            values += flat.take(folds * table.shape[1] + sample.cells(group, rows), axis=0)
        return values

    def fit(self, without: Group = ()) -> tuple[list[np.ndarray], float]:
        """Each group's coefficients on all rows, and their squared error.

        If `without` is one of the groups, it is left out and only the error is of use.
        """
        kept = self._schemata([group != without for group in self.groups])
        gram, sums = equations(self._totals, kept, self._totals[:0], self.sample.targets)
        solution = sums.copy()
        solve(gram, solution, RIDGE * self.sample.n_rows)
        error = self.sample.fold_squares.sum() - (solution * sums).sum()
        return [table[0] for table in self._tables(solution[None])], max(float(error), 0.0)

    def _tables(self, coefficients: np.ndarray) -> list[np.ndarray]:
        return np.split(coefficients, self.n_cells.cumsum(), axis=1)[:-1]

    def _schemata(self, of_groups: list[bool]) -> np.ndarray:
        return np.repeat(of_groups, self.n_cells).nonzero()[0]

    def _joint_counts(self, groups: list[Group]) -> np.ndarray:
        """Folds by these groups' schemata by the present schemata and then the classes.

        Bitsets cost time and memory for each schema, and counting row by row for each group.
        """
        sample = self.sample
        sizes = [sample.n_cells(group) for group in groups]
        shape = sample.n_folds, sum(sizes), self.n_schemata + len(sample.targets)
        if shape[1] * shape[2] < BITS_PER_INCREMENT * len(groups) * (len(self.groups) + 1):
            bits = np.concatenate([*map(sample.bits, groups)])
            parts = calls(len(bits), self._bits.size)
            return np.hstack([joint_counts(bits[some], self._bits, shape[0]) for some in parts])
        counts, start = np.zeros(shape), 0
        for group, size in zip(groups, sizes, strict=True):
            places = sample.folds * shape[1] + start + sample.cells(group)
            for schemata in self._matched:
                _count_pairs(places, schemata, counts.reshape(-1, shape[2]))
            start += size
        return counts

    @cached_property
    def _bits(self) -> np.ndarray:
        """The rows of each schema, and then of each class."""
        return np.concatenate([*map(self.sample.bits, self.groups), self.sample.class_bits])

    @cached_property
    def _matched(self) -> list[np.ndarray]:
        """Each row's schema in each group, and then its class, numbered in one sequence."""
        cells = chain(map(self.sample.cells, self.groups), [self.sample.labels])
        starts = [0, *self.n_cells.cumsum().tolist()]
        return [(own + start).astype(np.uint16) for own, start in zip(cells, starts, strict=True)]


@routine
def _count_pairs(first: np.ndarray, second: np.ndarray, counts: np.ndarray) -> None:
    for row in range(len(first)):
        counts[np.uint64(first[row]), second[row]] += 1


def calls(items: int, work: float, limit: float = WORK_A_CALL) -> list[slice]:
    """Divides items of so much work each into runs within the limit."""
    step = max(int(limit / max(work, 1)), 1)
    return [slice(start, min(start + step, items)) for start in range(0, items, step)]
