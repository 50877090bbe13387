"""The base of all learners: checks the rows once, and learns their encoding."""

from collections.abc import Iterable
from typing import Any

import numpy as np
from sklearn.base import BaseEstimator
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted, validate_data

from linkagelab.data.encoding import Encoder
from linkagelab.data.parameters import check_parameters
from linkagelab.data.table import Name, Table, as_table


class TableEstimator(BaseEstimator):
    """What classifiers and regressors share. Learners derive from one of those two bases."""

    _fitted_on_frame = False

    def _learn_encoding(self, X: Any, n_targets: int, max_bins: int) -> Table:
        """Set `encoder_`. Input that is refused leaves the estimator as it was."""
        check_parameters(self)
        table = as_table(X)
        if n_targets != len(table):
            raise ValueError(
                f"Found inconsistent numbers of samples: X has {len(table):,} rows, and y has "
                f"{n_targets:,}."
            )
        encoder = Encoder.learn(table, max_bins)
        names = table.names
        if set(map(type, names)) == {str} and len(set(names)) == len(names):
            # As validate_data does, in a twentieth of the time: it shows on small tables.
            self.feature_names_in_, self.n_features_in_ = np.array(names, object), len(names)
        else:
            validate_data(self, table.given, skip_check_array=True)
        self.encoder_, self._fitted_on_frame = encoder, table.is_frame
        return table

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
        tags.input_tags.allow_nan = tags.input_tags.sparse = True
        return tags
