"""The base of learners that predict a number."""

from typing import Any

import numpy as np
from sklearn.base import RegressorMixin
from sklearn.utils import column_or_1d

from linkagelab.data.estimator import TableEstimator
from linkagelab.data.rows import finite_numbers
from linkagelab.data.table import Table


class TableRegressor(RegressorMixin, TableEstimator):
    """Subclasses write `fit` and `predict`, and for reports `describe` and `model_size_`."""

    def _start_fit(self, X: Any, y: Any, max_bins: int) -> tuple[Table, np.ndarray]:
        """Set `encoder_`. Returns the table, and the targets as finite floats."""
        targets = finite_numbers(column_or_1d(y, warn=True), "y")
        return self._learn_encoding(X, len(targets), max_bins), targets
