"""C4.5 (Quinlan, 1993), with the details and defaults of Weka's J48."""

from collections.abc import Iterator
from typing import Annotated, Any, Self

import numpy as np
from annotated_types import Interval
from sklearn.utils.validation import check_is_fitted

from linkagelab.baselines.building import build_tree
from linkagelab.baselines.tree import (
    ATTRIBUTE,
    CUT,
    LEAF,
    MISSING,
    NOMINAL,
    TOLERANCE,
    TrainingRows,
    probabilities,
)
from linkagelab.data.classifier import TableClassifier
from linkagelab.data.encoding import Encoder
from linkagelab.data.table import as_table
from linkagelab.kernels.jit import routine

_RANKED_VALUES = 32  # up to here the encoder ranks numbers; its bins for more go unused


class C45Classifier(TableClassifier):
    """The C4.5 decision tree (Quinlan, 1993), with the details and defaults of Weka's J48.

    Each node tests the attribute with the best gain ratio, among those with at least the average
    information gain. A nominal attribute gets a branch for each value, and a numeric one is cut in
    two. A row with a missing value goes down every branch, weighted by the branch's size. The grown
    tree is pruned by pessimistic error estimates, with subtree raising.

    Parameters
    ----------
    confidence : float in (0, 0.5], default=0.25
        Pruning estimates a leaf's error rate by the upper confidence limit that is exceeded with
        this probability. Lower values prune more. It is J48's `-C`.
    min_leaf : int, default=2
        A test is made only if at least two of its branches get so many training rows. Higher
        values give smaller trees. It is J48's `-M`.

    Attributes
    ----------
    classes_ : the class labels, sorted.
    n_nodes_, n_leaves_ : the tree's size. `describe()` prints the tree.
    attributes_used_ : the attributes that it tests.

    References
    ----------
    Quinlan, J. R. (1993). C4.5: Programs for Machine Learning. Morgan Kaufmann.
    """

    def __init__(
        self,
        confidence: Annotated[float, Interval(gt=0, le=0.5)] = 0.25,
        min_leaf: Annotated[int, Interval(ge=1)] = 2,
    ) -> None:
        self.confidence = confidence
        self.min_leaf = min_leaf

    def fit(self, X: Any, y: Any) -> Self:
        table, labels = self._start_fit(X, y, max_bins=_RANKED_VALUES)
        sample = training_sample(self.encoder_, table, labels)
        self.tree_ = build_tree(sample, float(self.min_leaf), float(self.confidence))
        attributes, cuts = self.tree_.nodes[:, ATTRIBUTE], self.tree_.nodes[:, CUT]
        is_cut = (attributes != LEAF) & (cuts != NOMINAL)
        self.thresholds_ = np.full(len(cuts), np.nan)
        self.thresholds_[is_cut] = sample.numbers[sample.starts[attributes[is_cut]] + cuts[is_cut]]
        self.n_nodes_ = self.model_size_ = len(attributes)
        self.n_leaves_ = int((attributes == LEAF).sum())
        self.attributes_used_ = [table.names[j] for j in sorted(set(attributes.tolist()) - {LEAF})]
        return self

    def predict_proba(self, X: Any) -> np.ndarray:
        """The class shares of each row's leaf; of several, where a tested value is missing."""
        table = self._checked(X)
        values = np.ascontiguousarray(self.encoder_.values(table))
        shares = probabilities(self.tree_, self.thresholds_, values)
        return shares.round(12)  # so that a tie goes to the first class, not to rounding error

    def describe(self) -> str:
        """The tree, a branch a line. A leaf shows its class and (training rows/errors)."""
        check_is_fitted(self)
        return "\n".join(self._lines()) or self._leaf(0, 0)

    def _lines(self) -> Iterator[str]:
        pending = self._branches(0, depth=0)
        while pending:
            depth, test, parent, node = pending.pop()
            branches = self._branches(node, depth + 1)
            yield "|   " * depth + test + ("" if branches else f": {self._leaf(node, parent)}")
            pending += branches

    def _branches(self, node: int, depth: int) -> list[tuple[int, str, int, int]]:
        """The node's branches, last first."""
        attribute, cut, first, branches = self.tree_.nodes[node].tolist()
        if attribute == LEAF:
            return []
        column = self.encoder_.columns[attribute]
        name = column.title
        if cut == NOMINAL:
            tests = [f"{name} = {column.label(code)}" for code in range(branches)]
        else:
            tests = [f"{name} {sign} {self.thresholds_[node]:.15g}" for sign in ("<=", ">")]
        return [(depth, test, node, first + i) for i, test in enumerate(tests)][::-1]

    def _leaf(self, node: int, parent: int) -> str:
        counts = self.tree_.counts[node]
        label = self.classes_[
            self.tree_.counts[node if counts.sum() > TOLERANCE else parent].argmax()
        ]
        errors = counts.sum() - counts.max()
        shown = [counts.sum(), errors] if errors > TOLERANCE else [counts.sum()]
        return f"{label} ({'/'.join(f'{round(weight, 2):.12g}' for weight in shown)})"


def training_sample(encoder: Encoder, X: Any, labels: np.ndarray) -> TrainingRows:
    table, sizes = as_table(X), encoder.sizes.copy()
    codes = encoder.codes_by_column(table, np.int32)
    if any(column.has_missing for column in encoder.columns):
        _mark_missing(codes, sizes)
    numeric = np.array([column.numeric for column in encoder.columns])
    numbers = [np.empty(0)]
    for j in np.flatnonzero(numeric).tolist():
        if levels := encoder.columns[j].levels:
            numbers.append(np.array(levels, float))
            continue
        values = encoder.columns[j].numbers(table.entries(j))
        known = ~np.isnan(values)
        distinct, codes[j, known] = np.unique(values[known], return_inverse=True)
        numbers.append(distinct)
        sizes[j] = len(distinct)
    starts = np.cumsum(sizes * numeric) - sizes * numeric
    labels = labels.astype(np.int32)
    return TrainingRows(
        codes, labels, int(labels.max()) + 1, sizes, numeric, np.hstack(numbers), starts
    )


@routine
def _mark_missing(codes: np.ndarray, sizes: np.ndarray) -> None:
    for j in range(len(codes)):
        size = sizes[j]
        for i in range(codes.shape[1]):
            codes[j, i] = MISSING if codes[j, i] == size else codes[j, i]
