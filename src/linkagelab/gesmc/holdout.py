"""The slides' own test of a merge: the rows that it misclassifies in one held-out fold."""

import numpy as np
from scipy.sparse import csr_array

from linkagelab.data.table import Group
from linkagelab.gesmc.schemata import Structure
from linkagelab.kernels.counting import joint_cells


class HoldOut:
    """The first fold of a structure's rows, with the schemata that each row matches."""

    def __init__(self, parent: Structure) -> None:
        self._parent = parent
        self._sample = sample = parent.sample
        rows = np.flatnonzero(sample.folds == 0)
        self._columns, self._labels = sample.columns.take(rows, axis=1), sample.labels[rows]
        starts = parent.n_cells.cumsum() - parent.n_cells
        matched = np.transpose([self._cells(group) for group in parent.groups]) + starts
        self._design = csr_array(
            (np.ones(matched.size), matched.ravel(), np.arange(len(rows) + 1) * len(starts)),
            shape=(len(rows), parent.n_schemata),
        )

    def best_merge(self, candidates: list[Group]) -> Group | None:
        """The merge that misclassifies fewest rows, if they are fewer than without it."""
        return min([(), *candidates], key=self._misclassified) or None

    def _misclassified(self, merged: Group) -> int:
        score = self._parent.score_with(merged, n_folds=1)
        fitted = score.coefficients[0]
        kept = np.zeros((self._parent.n_schemata, fitted.shape[1]))
        kept[score.kept] = fitted[len(fitted) - len(score.kept) :]
        values = self._design @ kept
        if merged:
            values += fitted.take(self._cells(merged), axis=0)
        return int(np.count_nonzero(self._sample.nearest(values) != self._labels))

    def _cells(self, group: Group) -> np.ndarray:
        sizes = self._sample.sizes
        return joint_cells([self._columns[j] for j in group], [sizes[j] for j in group])
