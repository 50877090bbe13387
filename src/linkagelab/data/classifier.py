"""The base of all learners: checks rows and labels once, and learns their encoding."""

from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import Tags, column_or_1d
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from linkagelab.data.encoding import Encoder
from linkagelab.data.parameters import check_parameters
from linkagelab.data.table import Name, Table, as_table, in_order


class TableClassifier(ClassifierMixin, BaseEstimator):
    """Subclasses write `fit` and `predict_proba`, and for reports `describe` and `model_size_`."""

    _fitted_on_frame = False

    def predict(self, X: Any) -> np.ndarray:
        """The most probable class of each row, as one of the original labels."""
        best = self.predict_proba(X).argmax(axis=1)
        return self.classes_[best]

    def _start_fit(self, X: Any, y: Any, max_bins: int) -> tuple[Table, np.ndarray]:
        """Set `encoder_` and `classes_`. Returns the table and each row's index in `classes_`."""
        check_parameters(self)
        table = as_table(X)
        classes, labels = encode_labels(y)
        if len(labels) != len(table):
            raise ValueError(
                f"Found inconsistent numbers of samples: X has {len(table):,} rows, and y has "
                f"{len(labels):,} labels."
            )
        encoder = Encoder.learn(table, max_bins)
        validate_data(self, table.given, y, skip_check_array=True)  # the first change to self
        self.classes_, self.encoder_, self._fitted_on_frame = classes, encoder, table.is_frame
        return table, labels

    def _checked(self, X: Any) -> Table:
        """New rows, which must have the columns seen in training."""
        check_is_fitted(self)
        table = as_table(X)
        validate_data(self, table.given, reset=False, skip_check_array=True)
        names = self.encoder_.names  # scikit-learn compares only names that are text
        reordered = table.names != names and set(table.names) == set(names)
        if reordered and table.is_frame and self._fitted_on_frame:
            raise ValueError("The columns must be in the same order as they were in fit.")
        return table

    def _named(self, groups: Iterable[Iterable[int]]) -> list[tuple[Name, ...]]:
        """Groups of column indices as the user knows them: names, or indices for an array."""
        return [tuple(self.encoder_.names[j] for j in group) for group in groups]

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags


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
