"""A table as cross-validation sees it: rows with their target, weights and subjects."""

from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
import pandas as pd

from linkagelab.data.rows import check_subjects


@dataclass(frozen=True)
class Observations:
    rows: Any  # a DataFrame or Genotypes
    target: pd.Series
    continuous: bool = False
    weights: np.ndarray | None = None
    subjects: np.ndarray | None = None  # a code a row
    independent: bool = False  # the rows were drawn so, and none is a copy of another
    seek_subject: bool = True  # without `subjects`, a learner may look for their column itself

    @classmethod
    def of(cls, dataset: Any) -> Self:
        """The training rows of a `data.dataset.Dataset`."""
        weights = None if dataset.weights is None else dataset.weights.to_numpy(float)
        subjects = check_subjects(dataset.subjects, len(dataset.y))
        return cls(dataset.X, dataset.y, dataset.continuous, weights, subjects)

    def __len__(self) -> int:
        return len(self.target)

    def take(self, indices: np.ndarray, weights: np.ndarray | None = None) -> Self:
        """These rows, with other `weights` if given."""
        if weights is None and self.weights is not None:
            weights = self.weights[indices]
        return replace(
            self,
            rows=self.rows.take(indices),
            target=self.target.iloc[indices],
            weights=weights,
            subjects=None if self.subjects is None else self.subjects[indices],
        )
