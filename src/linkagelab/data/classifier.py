"""The base of learners that predict a class."""

from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import ClassifierMixin
from sklearn.utils import column_or_1d
from sklearn.utils.multiclass import check_classification_targets

from linkagelab.data.estimator import TableEstimator
from linkagelab.data.table import Table, in_order


class TableClassifier(ClassifierMixin, TableEstimator):
    """Subclasses write `fit` and `predict_proba`, and for reports `describe` and `model_size_`."""

    def predict(self, X: Any) -> np.ndarray:
        """The most probable class of each row, as one of the original labels."""
        best = self.predict_proba(X).argmax(axis=1)
        return self.classes_[best]

    def _start_fit(self, X: Any, y: Any, max_bins: int) -> tuple[Table, np.ndarray]:
        """Set `encoder_` and `classes_`. Returns the table and each row's index in `classes_`."""
        classes, labels = encode_labels(y)
        table = self._learn_encoding(X, len(labels), max_bins)
        self.classes_ = classes
        return table, labels


def encode_labels(y: Any) -> tuple[np.ndarray, np.ndarray]:
    """The sorted classes, and each label's index among them."""
    if isinstance(y, list) and len(set(map(type, y))) > 1:
        y = pd.Series(y)  # NumPy would turn [1, "a"] into text
    if type(y) not in (pd.Series, np.ndarray) or y.ndim != 1:
        y = column_or_1d(y, warn=True)
    if isinstance(y, np.ndarray) and y.dtype.kind in "iu" and _count_from_zero(y):
        return np.arange(y.max() + 1, dtype=y.dtype), y.astype(np.int64)
    labels, distinct = pd.factorize(y)
    if (unlabelled := np.count_nonzero(labels < 0)) > 0:
        raise ValueError(f"Input y contains NaN: {unlabelled:,} rows have no label. Drop them.")
    distinct = np.asarray(distinct, y.dtype if isinstance(y.dtype, np.dtype) else None)
    values = distinct.tolist()
    if all(isinstance(value, int | float) for value in values) and float in map(type, values):
        check_classification_targets(np.array(values)[labels])
    ordered = in_order(values, key=lambda value: (isinstance(value, str), value))
    rank_of = {value: rank for rank, value in enumerate(ordered)}
    ranks = np.array([rank_of[value] for value in values], np.int64)
    return distinct[ranks.argsort()], ranks[labels]


def _count_from_zero(y: np.ndarray) -> bool:
    """Whether the labels are 0, 1, 2 and so on, and so their own indices."""
    if not len(y) or y.min() != 0 or (largest := y.max()) >= len(y):
        return False
    return bool(largest <= 1 or np.bincount(y.astype(np.int64, copy=False)).all())
