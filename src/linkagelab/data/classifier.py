"""The base of all learners: checks rows and labels once, and learns their encoding."""

from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import Tags, check_consistent_length, column_or_1d
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from linkagelab.data.columns import Name
from linkagelab.data.encoding import Encoder, Table, as_table
from linkagelab.data.parameters import check_parameters


class TableClassifier(ClassifierMixin, BaseEstimator):
    """Subclasses write `fit` and `predict_proba`, and for reports `describe` and `model_size_`."""

    def predict(self, X: Any) -> np.ndarray:
        """The most probable class of each row, as one of the original labels."""
        best = self.predict_proba(X).argmax(axis=1)
        return self.classes_[best]

    def _start_fit(self, X: Any, y: Any, max_bins: int) -> tuple[Table, np.ndarray]:
        """Set `encoder_` and `classes_`. Returns the table and each row's index in `classes_`."""
        check_parameters(self)
        table = as_table(X)
        validate_data(self, table, y, skip_check_array=True)
        self.classes_, labels = encode_labels(y)
        check_consistent_length(table, labels)
        self.encoder_ = Encoder.learn(table, max_bins)
        return table, labels

    def _checked(self, X: Any) -> Table:
        """New rows, which must have the columns seen in training."""
        check_is_fitted(self)
        table = as_table(X)
        validate_data(self, table, reset=False, skip_check_array=True)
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
    y = column_or_1d(y, warn=True)
    labels, distinct = pd.factorize(y)
    if (unlabelled := int((labels < 0).sum())) > 0:
        raise ValueError(f"Input y contains NaN: {unlabelled:,} rows have no label. Drop them.")
    values = distinct.tolist()
    if not any(isinstance(value, str) for value in values):
        numbers = np.array(values)
        if numbers.dtype.kind == "f":
            check_classification_targets(numbers[labels])
    order = sorted(range(len(values)), key=lambda i: (isinstance(values[i], str), values[i]))
    return distinct[order].astype(y.dtype), np.argsort(order)[labels]
