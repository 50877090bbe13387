"""One linear support vector machine for each pair of classes, as the gESMC study's SMO."""

from itertools import combinations
from typing import Annotated, Any, Self

import numpy as np
import pandas as pd
from annotated_types import Interval
from sklearn.utils.validation import check_is_fitted

from linkagelab.baselines.hinge import fit_machine
from linkagelab.data.classifier import TableClassifier
from linkagelab.data.columns import Column

MAX_CLASSES = 200
MAX_FEATURE_CELLS = 100_000_000
_ON_THE_BOUNDARY = 1e-6
_BATCH_CELLS = 2**22
_SHOWN_MACHINES = 30


class PairwiseSVMClassifier(TableClassifier):
    """Linear support vector machines, one for each pair of classes, which vote (one-vs-one).

    Each minimises the hinge loss with an L2 penalty, by dual coordinate descent (Hsieh et al.,
    2008). Numeric columns are scaled to a unit range, nominal ones are one-hot encoded, and a
    missing value is replaced by the training mean.

    Parameters
    ----------
    C : float, default=1
        The weight of the summed hinge loss against half the squared norm of a machine's weights.
        Lower values regularise more.

    Attributes
    ----------
    classes_ : the class labels, sorted.
    n_machines_ : the number of pairs of classes.
    n_weights_ : the number of weights in one machine, its bias included.

    References
    ----------
    Hsieh, C.-J., Chang, K.-W., Lin, C.-J., Keerthi, S. S. and Sundararajan, S. (2008). A dual
    coordinate descent method for large-scale linear SVM. ICML 2008, 408-415.
    """

    def __init__(self, C: Annotated[float, Interval(gt=0)] = 1.0) -> None:
        self.C = C

    def fit(self, X: Any, y: Any) -> Self:
        table, labels = self._start_fit(X, y, max_bins=2)
        self.n_weights_ = 1 + sum(len(_feature_names(column)) for column in self.encoder_.columns)
        if len(self.classes_) > MAX_CLASSES or len(labels) * self.n_weights_ > MAX_FEATURE_CELLS:
            raise ValueError(
                f"Pairwise SVMs take at most {MAX_CLASSES} classes and {MAX_FEATURE_CELLS:,} rows "
                f"times features; here are {len(self.classes_):,} classes, {len(labels):,} rows "
                f"and {self.n_weights_ - 1:,} features."
            )
        raw = pd.DataFrame(self._raw_features(self.encoder_.values(table)))
        spans = (raw.max() - raw.min()).to_numpy()
        self.means_, self.spans_ = raw.mean().fillna(0).to_numpy(), np.where(spans > 0, spans, 1)
        features = self._scaled(raw.to_numpy())
        members = [np.flatnonzero(labels == label) for label in range(len(self.classes_))]
        self.pairs_ = np.array(list(combinations(range(len(members)), 2)), np.int64).reshape(-1, 2)
        self.weights_ = np.zeros((len(self.pairs_), self.n_weights_))
        for weights, (first, second) in zip(self.weights_, self.pairs_, strict=True):
            rows = np.concatenate([members[first], members[second]])
            signs = np.where(labels[rows] == second, 1.0, -1.0)
            weights[:] = fit_machine(features, rows, signs, float(self.C))
        self.n_machines_ = self.model_size_ = len(self.pairs_)
        return self

    def _raw_features(self, values: np.ndarray) -> np.ndarray:
        blocks = []
        for column, cells in zip(self.encoder_.columns, values.T[:, :, None], strict=True):
            if column.numeric or column.size <= 2:
                blocks.append(np.where(np.isinf(cells), np.nan, cells))
            else:
                blocks.append(np.where(np.isnan(cells), np.nan, cells == np.arange(column.size)))
        return np.hstack(blocks)

    def _scaled(self, raw: np.ndarray) -> np.ndarray:
        """Centred, since the solver penalises the bias, which is the weight of a last feature, 1.

        A missing value is the training mean.
        """
        features = np.ones((len(raw), self.n_weights_))
        np.divide(raw - self.means_, self.spans_, out=features[:, :-1])
        features[np.isnan(features)] = 0
        return features

    def predict_proba(self, X: Any) -> np.ndarray:
        """Each class's share of the votes. They rank classes but are not calibrated."""
        table = self._checked(X)
        values = self.encoder_.values(table)
        if not self.n_machines_:
            return np.ones((len(values), 1))
        step = _BATCH_CELLS // max(self.weights_.shape) + 1
        votes = [self._votes(values[start : start + step]) for start in range(0, len(values), step)]
        return np.vstack(votes) / self.n_machines_

    def _votes(self, values: np.ndarray) -> np.ndarray:
        margins = self._scaled(self._raw_features(values)) @ self.weights_.T
        # On discrete data whole patterns lie on a boundary, and rounding would pick their side.
        coins = pd.util.hash_pandas_object(pd.DataFrame(values), index=False).to_numpy() >> 63
        second = np.where(np.abs(margins) < _ON_THE_BOUNDARY, coins[:, None] == 1, margins > 0)
        winners = np.where(second, self.pairs_[:, 1], self.pairs_[:, 0])
        cells = winners + len(self.classes_) * np.arange(len(values))[:, None]
        votes = np.bincount(cells.ravel(), minlength=len(values) * len(self.classes_))
        return votes.reshape(len(values), -1)

    def describe(self) -> str:
        """Each machine as an inequality, without the terms that round to zero."""
        check_is_fitted(self)
        names = [name for column in self.encoder_.columns for name in _feature_names(column)]
        lines = []
        for (first, second), weights in zip(
            self.pairs_[:_SHOWN_MACHINES], self.weights_, strict=False
        ):
            slopes = weights[:-1] / self.spans_
            terms = [f"{weights[-1] - (slopes * self.means_).sum():.2f}"] + [
                f"{'-' if slopes[j] < 0 else '+'} {abs(slopes[j]):.3g} {names[j]}"
                for j in np.flatnonzero(np.abs(weights[:-1]) >= 0.005)
            ]
            lines.append(
                f"{self.classes_[second]} over {self.classes_[first]} if {' '.join(terms)} > 0"
            )
        if self.n_machines_ > _SHOWN_MACHINES:
            lines.append(f"and {self.n_machines_ - _SHOWN_MACHINES:,} more machines")
        return "\n".join(lines) or f"always {self.classes_[0]}"


def _feature_names(column: Column) -> list[str]:
    name = column.title
    if column.numeric or column.size < 2 or column.levels == (0, 1):
        return [name]
    return [f"[{name} = {level}]" for level in column.levels[1 if column.size == 2 else 0 :]]
