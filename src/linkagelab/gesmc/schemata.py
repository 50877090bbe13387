"""gESMC's surrogate layer: least squares over schemata, from per-fold counts alone.

The rows-by-schemata matrix is never built. Its Gram matrix holds joint counts, and a training
fold's is the total less the test fold's.
"""

import math
from functools import cached_property
from typing import NamedTuple

import numpy as np

from linkagelab.data.table import Group
from linkagelab.kernels.bits import cardinality
from linkagelab.kernels.counting import cell_bits, joint_cells, joint_counts, padded_words
from linkagelab.kernels.jit import kernel, routine

FOLDS = 10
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
        self.class_bits = cell_bits(labels, len(targets), self._slots, self._n_words)
        counts = cardinality(self.class_bits.reshape(len(targets), self.n_folds, -1))
        self.fold_rows = counts.sum(0).astype(float)
        self.mean = (counts.sum(1)[:, None] * targets).sum(0) / self.n_rows
        self.targets = targets - self.mean
        self.fold_squares = (counts * (self.targets**2).sum(1)[:, None]).sum(0)
        self.variance = self.fold_squares.sum() / self.n_rows

    def n_cells(self, group: Group) -> int:
        return math.prod(self.sizes[j] for j in group)

    def cells(self, group: Group) -> np.ndarray:
        return joint_cells([self.columns[j] for j in group], [self.sizes[j] for j in group])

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


class Structure:
    """A structural model and its counts, from which its neighbours are scored."""

    def __init__(self, sample: FoldedRows, groups: list[Group]) -> None:
        self.sample = sample
        self.groups = sorted(groups, key=lambda group: (-sample.n_cells(group), group))
        self.n_cells = np.array([sample.n_cells(group) for group in self.groups], np.int64)
        self.n_schemata = int(self.n_cells.sum())
        self._bits = np.concatenate([*map(sample.bits, self.groups), sample.class_bits])
        self._counts = joint_counts(self._bits[: self.n_schemata], self._bits, sample.n_folds)

    @cached_property
    def score(self) -> Score:
        return self._cross_validate(*self._neighbour((), ()))

    def errors_with(self, merged: Group) -> np.ndarray:
        """Each fold's error once `merged` has replaced the groups within it."""
        return self._cross_validate(*self._neighbour(merged, merged)).errors

    def merging(self, merged: Group) -> "Structure":
        kept = [group for group in self.groups if not set(group) <= set(merged)]
        return Structure(self.sample, [*kept, merged])

    def held_out(self) -> np.ndarray:
        """Each row's centred value by the surrogate of its fold, rows by targets."""
        sample = self.sample
        values = np.zeros((sample.n_rows, sample.targets.shape[1]))
        for group, table in zip(self.groups, self._tables(self.score.coefficients), strict=True):
            flat = table.reshape(-1, values.shape[1])
            values += flat.take(sample.folds * table.shape[1] + sample.cells(group), axis=0)
        return values

    def fit(self, without: Group = ()) -> tuple[list[np.ndarray], float]:
        """Each group's coefficients on all rows, and their squared error.

        If `without` is one of the groups, it is left out and only the error is of use.
        """
        kept = np.repeat([group != without for group in self.groups], self.n_cells).nonzero()[0]
        counts = self._counts.sum(0)[kept]
        sums = (counts[:, self.n_schemata :, None] * self.sample.targets).sum(1)
        solution = sums.copy()
        _solve(np.ascontiguousarray(counts[:, kept]), solution, RIDGE * self.sample.n_rows)
        error = self.sample.fold_squares.sum() - (solution * sums).sum()
        return [table[0] for table in self._tables(solution[None])], max(float(error), 0.0)

    def _tables(self, coefficients: np.ndarray) -> list[np.ndarray]:
        return np.split(coefficients, self.n_cells.cumsum(), axis=1)[:-1]

    def _neighbour(self, added: Group, dropped: Group) -> tuple[np.ndarray, ...]:
        inside = set(dropped).issuperset
        kept = np.repeat([not inside(group) for group in self.groups], self.n_cells).nonzero()[0]
        bits = self.sample.bits(added) if added else self._bits[:0]
        return kept, joint_counts(bits, self._bits, self.sample.n_folds)

    def _cross_validate(self, kept: np.ndarray, added: np.ndarray) -> Score:
        sample = self.sample
        explained, coefficients = _cross_validate(
            self._counts, kept, added, sample.targets, RIDGE * sample.n_rows
        )
        return Score((sample.fold_squares - explained) / sample.fold_rows, coefficients)


@kernel
def _cross_validate(
    counts: np.ndarray, kept: np.ndarray, added: np.ndarray, targets: np.ndarray, ridge: float
) -> tuple[np.ndarray, np.ndarray]:
    """The squared error removed from each test fold, and the coefficients that did it.

    The model is one added group, then the kept schemata. `counts` and `added` count their rows
    in each fold, jointly with each present schema and then with each class.
    """
    folds, size, width = len(counts), added.shape[1] + len(kept), targets.shape[1]
    gram, sums = np.zeros((size, size)), np.zeros((size, width))
    for fold in range(folds):
        _add_fold(counts[fold], kept, added[fold], targets, gram, sums)
    explained, coefficients = np.zeros(folds), np.zeros((folds, size, width))
    for fold in range(folds):
        test_gram, test_sums = np.zeros((size, size)), np.zeros((size, width))
        _add_fold(counts[fold], kept, added[fold], targets, test_gram, test_sums)
        train_gram, solution = np.zeros((size, size)), coefficients[fold]
        _subtract(gram, test_gram, train_gram)
        _subtract(sums, test_sums, solution)
        _solve(train_gram, solution, ridge)
        explained[fold] = _explained(test_gram, test_sums, solution)
    return explained, coefficients


@routine
def _add_fold(
    counts: np.ndarray,
    kept: np.ndarray,
    added: np.ndarray,
    targets: np.ndarray,
    gram: np.ndarray,
    sums: np.ndarray,
) -> None:
    """Add one fold to the Gram matrix's upper triangle and to the targets' sums."""
    n_added, first_class = len(added), len(counts)
    for i in range(len(gram)):
        row = added[i] if i < n_added else counts[kept[i - n_added]]
        for j in range(max(i, n_added), len(gram)):
            gram[i, j] += row[kept[j - n_added]]
        for label in range(len(targets)):
            rows = row[first_class + label]
            if i < n_added:
                gram[i, i] += rows
            if rows > 0:
                for t in range(targets.shape[1]):
                    sums[i, t] += rows * targets[label, t]


@routine
def _subtract(whole: np.ndarray, part: np.ndarray, rest: np.ndarray) -> None:
    for i in range(whole.shape[0]):
        for j in range(whole.shape[1]):
            rest[i, j] = whole[i, j] - part[i, j]


@routine
def _solve(gram: np.ndarray, sums: np.ndarray, ridge: float) -> None:
    """Replace `sums` by the coefficients, eliminating within the upper triangle of `gram`.

    A group's schemata share no row, so the first group's own block costs nothing.
    """
    size = len(gram)
    for i in range(size):
        gram[i, i] += ridge
        for j in range(i + 1, size):
            if gram[i, j] != 0:
                factor = gram[i, j] / gram[i, i]
                pivot_row, row = gram[i, j:], gram[j, j:]
                for k in range(len(row)):
                    row[k] -= factor * pivot_row[k]
                for t in range(sums.shape[1]):
                    sums[j, t] -= factor * sums[i, t]
    for i in range(size - 1, -1, -1):
        for t in range(sums.shape[1]):
            rest = sums[i, t]
            for j in range(i + 1, size):
                rest -= gram[i, j] * sums[j, t]
            sums[i, t] = rest / gram[i, i]


@routine
def _explained(gram: np.ndarray, sums: np.ndarray, solution: np.ndarray) -> float:
    total = 0.0
    for t in range(sums.shape[1]):
        for i in range(len(gram)):
            fitted = gram[i, i] * solution[i, t] / 2
            for j in range(i + 1, len(gram)):
                fitted += gram[i, j] * solution[j, t]
            total += 2 * solution[i, t] * (sums[i, t] - fitted)
    return total
