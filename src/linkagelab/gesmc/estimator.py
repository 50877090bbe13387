"""gESMC: greedy extraction of the structural model for classification."""

from collections.abc import Callable
from typing import Annotated, Any, Literal, NamedTuple, Self

import numpy as np
import pandas as pd
from annotated_types import Ge
from scipy.special import softmax
from sklearn.utils.validation import check_is_fitted

from linkagelab.data.classifier import TableClassifier
from linkagelab.data.columns import Column
from linkagelab.data.limits import MAX_COLUMNS, check_limit
from linkagelab.data.table import as_table
from linkagelab.gesmc.formula import SchemaAxis, Term, expand, pool_coefficients, write
from linkagelab.gesmc.merging import Merger, has_zero_error, prune
from linkagelab.gesmc.schemata import VALUES_AT_ONCE, FoldedRows, calls
from linkagelab.gesmc.shortlist import shortlist
from linkagelab.kernels.counting import joint_cells
from linkagelab.kernels.random import RandomState, generator

MAX_BINS = 32  # a numeric column with no more distinct numbers keeps them all
COARSE_BINS = 8
MAX_VALUES = 500
MAX_CLASSES = 1_024
LEAST_SCORE = 1e-3


class Values(NamedTuple):
    """An attribute's values in schemata, and the value of each of its codes (-1: none)."""

    of_code: np.ndarray
    labels: list[str]

    @classmethod
    def learn(cls, column: Column, codes: np.ndarray) -> Self:
        counts = np.bincount(codes, minlength=column.size + 1)
        step = -(-column.size // COARSE_BINS) if column.numeric and not column.levels else 1
        starts = np.arange(0, column.size, step)
        pooled = len(starts) > MAX_VALUES
        if pooled:
            starts = np.sort(np.argsort(-counts[:-1], kind="stable")[: MAX_VALUES - 1])
        of_code = np.full(column.size + 1, len(starts))
        labels = []
        for value, first in enumerate(starts.tolist()):
            last = min(first + step, column.size) - 1
            of_code[first : last + 1] = value
            labels.append(column.label(first, last))
        labels += ["(other)"] * pooled
        of_code[-1] = len(labels) if counts[-1] else -1
        return cls(of_code, labels + [column.label(column.size)] * bool(counts[-1]))


class GESMCClassifier(TableClassifier):
    """Greedy extraction of the structural model for classification (Orriols-Puig et al., 2007).

    The *structural model* divides the attributes into linkage groups. A *schema* is one
    combination of a group's values, and the *surrogate* is a least-squares regression of the class
    on the schemata that a row matches. Every attribute starts in a group of its own, and each step
    makes the merge that lowers the surrogate's ten-fold cross-validated squared error most.

    Parameters
    ----------
    max_merge : int, default=2
        The most groups that one step may merge. Merging k groups can find an interaction of k
        attributes whose subsets show nothing, but the candidates grow with the k-th power.
    overlap : bool, default=False
        Whether an attribute may belong to several groups, as a multiplexer's address bits must.
    annealing_steps : int, default=0
        How many random merges simulated annealing tries each time that no merge is accepted.
    zero_error_stop : bool, default=None
        Whether to stop once no held-out row is misclassified. None means yes, unless `overlap`.
    labels : {"auto", "ordinal", "nominal"}, default="auto"
        "ordinal" fits one surrogate to the classes' numbers and predicts the nearest class, as
        the study does. "nominal" fits one to each class's indicator and predicts the highest.
        "auto" is ordinal for an ordered categorical, and for numbers if a sum over several groups
        then misclassifies no held-out row; otherwise it is nominal.
    random_state : int, RandomState or None, default=None
        The seed of the cross-validation's folds and of the annealing.
    search : {"t-test", "slides"}, default="t-test"
        "t-test" accepts the best merge if a paired t-test over the folds gives p < 0.05. "slides"
        first accepts any merge that misclassifies fewer rows in a tenth that is held out afresh
        at each step. That reproduces the study, chance merges included, and is slower.

    Attributes
    ----------
    classes_ : the class labels, sorted.
    groups_ : the structural model. Every attribute is in it, alone if it was never merged.
    attributes_used_ : the attributes in the formula.
    ordinal_ : whether one surrogate stands for all classes.
    terms_ : the formula if `ordinal_`, else None. A term is a coefficient and a list of
        (column index, index of the column's value) pairs; the first is the constant.
    model_size_ : the number of coefficients.

    References
    ----------
    Orriols-Puig, A., Sastry, K., Goldberg, D. E. and Bernado-Mansilla, E. (2007). Substructural
    surrogates for learning decomposable classification problems: implementation and first results.
    Slides.
    """

    def __init__(
        self,
        max_merge: Annotated[int, Ge(2)] = 2,
        overlap: bool = False,
        annealing_steps: Annotated[int, Ge(0)] = 0,
        zero_error_stop: bool | None = None,
        labels: Literal["auto", "ordinal", "nominal"] = "auto",
        random_state: RandomState = None,
        search: Literal["t-test", "slides"] = "t-test",
    ) -> None:
        self.max_merge = max_merge
        self.overlap = overlap
        self.annealing_steps = annealing_steps
        self.zero_error_stop = zero_error_stop
        self.labels = labels
        self.random_state = random_state
        self.search = search

    def fit(self, X: Any, y: Any) -> Self:
        columns, sizes, labels = self._encode(X, y)
        rng = generator(self.random_state)
        order = rng.permutation(len(labels))
        stop = not self.overlap if self.zero_error_stop is None else self.zero_error_stop
        merger = Merger(
            self.max_merge, self.overlap, self.annealing_steps, stop, self.search == "slides"
        )
        attributes = shortlist(columns, sizes, labels, rng)
        seed = rng.integers(2**63)
        for targets in self._target_codings(y):
            sample = FoldedRows(columns, sizes, labels, targets, order)
            found = merger.run(sample, attributes, np.random.default_rng(seed))
            final = prune(found, self.overlap)
            # One table fits any numbering of the classes: only an exact sum proves their order.
            if len(final.groups) > 1 and has_zero_error(found):
                break
        tables, error = final.fit()
        self._targets, self._constant = targets, sample.mean
        self._noise = max(error / len(labels), 1e-6 * sample.variance, 1e-12)
        self._tables = {}
        for group, table in sorted(zip(final.groups, tables, strict=True), key=lambda g: g[0]):
            standard_error = np.sqrt(self._noise * len(table) / len(labels))
            self._tables[group] = np.apply_along_axis(
                pool_coefficients, 0, table, 4 * standard_error
            )
        groups = final.groups if self.overlap else found.groups
        alone = set(range(len(sizes))).difference(*groups)
        self.groups_ = self._named(sorted(groups + [(j,) for j in alone]))
        self.attributes_used_ = list(self._named([sorted(set().union(*final.groups))])[0])
        self.ordinal_ = targets.shape[1] == 1
        self.model_size_ = final.n_schemata * targets.shape[1]
        return self

    def surrogate(self, X: Any) -> np.ndarray:
        """The formula's value for each row: one number, or one a class if not `ordinal_`."""
        values = self._by_rows(X, lambda values: values)
        if not self.ordinal_:
            return values[:, self._rank]
        return 1 - values[:, 0] if self._flipped else values[:, 0]

    def predict(self, X: Any) -> np.ndarray:
        """The class nearest to the surrogate, or with the highest one."""
        best = self._by_rows(X, lambda values: self._scores(values).argmax(axis=1))
        return self.classes_[best]

    def predict_proba(self, X: Any) -> np.ndarray:
        """Class scores that sum to one. They rank classes well, but are not calibrated."""
        return self._by_rows(X, self._scores)

    def _scores(self, values: np.ndarray) -> np.ndarray:
        if self.ordinal_ and len(self.classes_) > 2:
            scores = softmax(-((values - self._targets.T) ** 2) / (2 * self._noise), axis=1)
        else:
            if self.ordinal_:
                values = np.hstack([1 - values, values])[:, : len(self.classes_)]
            scores = (values + np.hypot(values, LEAST_SCORE)) / 2  # positive, in the same order
        scores = scores * (1 - 1e-12 * np.arange(len(self.classes_)))  # ties: the commoner class
        return (scores / scores.sum(1, keepdims=True))[:, self._rank]

    def formula(self) -> str:
        """The surrogate in the user's names: one line, or one a class if not `ordinal_`."""
        check_is_fitted(self)
        axes = [
            SchemaAxis(column.title, values.labels)
            for column, values in zip(self.encoder_.columns, self._values, strict=True)
        ]
        if self.terms_ is not None:
            return write(self.terms_, axes)
        lines = (write(self._terms(rank, False), axes) for rank in self._rank)
        return "\n".join(f"{c}: {line}" for c, line in zip(self.classes_, lines, strict=True))

    @property
    def terms_(self) -> list[Term] | None:
        check_is_fitted(self)
        return self._terms(0, self._flipped) if self.ordinal_ else None

    def describe(self) -> str:
        text = self.formula()
        if not self.ordinal_:
            reading = "Predicts the class with the highest value of"
        else:
            numbers = [0, 1] if self._flipped else self._targets[self._rank, 0]
            key = ", ".join(f"{c} = {v:g}" for c, v in zip(self.classes_, numbers, strict=False))
            reading = f"Predicts the class ({key}) nearest to"
        merged = ["[" + " ".join(map(str, group)) + "]" for group in self.groups_ if len(group) > 1]
        return f"Merged groups: {' '.join(merged) or 'none'}\n{reading}\n{text}"

    @property
    def _flipped(self) -> bool:
        """Whether two classes were fitted as 1 and 0, to be shown as 0 and 1."""
        return self._rank.tolist() == [1, 0]

    def _encode(self, X: Any, y: Any) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Values, attributes by rows; their numbers; and labels that no renaming changes."""
        table = as_table(X)
        check_limit(table.shape[1], MAX_COLUMNS, "columns")
        table, labels = self._start_fit(table, y, MAX_BINS)
        check_limit(len(self.classes_), MAX_CLASSES, "classes")
        seen = pd.unique(labels)
        self._rank = seen[np.argsort(-np.bincount(labels)[seen], kind="stable")].argsort()
        columns = self.encoder_.codes_by_column(table, np.uint16)
        self._values = list(map(Values.learn, self.encoder_.columns, columns))
        for codes, values in zip(columns, self._values, strict=True):
            if (values.of_code[:-1] != np.arange(len(values.of_code) - 1)).any():
                codes[:] = values.of_code[codes]
        return columns, np.array([len(v.labels) for v in self._values]), self._rank[labels]

    def _target_codings(self, y: Any) -> list[np.ndarray]:
        """The classes' targets, in the order to try them."""
        n_classes = len(self.classes_)
        if n_classes <= 2:
            return [np.arange(n_classes, dtype=float)[:, None]]
        ordered = getattr(getattr(y, "dtype", None), "ordered", False)
        numbers = pd.api.types.infer_dtype(self.classes_) in {"integer", "floating"}
        if ordered:
            values = y.dtype.categories.get_indexer(self.classes_)
        else:
            values = self.classes_ if numbers else np.arange(n_classes)
        ordinal, nominal = values.astype(float)[self._rank.argsort(), None], np.eye(n_classes)
        if self.labels == "ordinal" or (self.labels == "auto" and ordered):
            return [ordinal]
        return [ordinal, nominal] if self.labels == "auto" and numbers else [nominal]

    def _by_rows(self, X: Any, read: Callable[[np.ndarray], np.ndarray]) -> np.ndarray:
        """Applies `read` to the surrogates' values, on a few rows at a time."""
        table = self._checked(X)
        codes, lookups = self.encoder_.codes(table), []
        for group, coefficients in self._tables.items():
            # An unseen value, -1, picks the mean over the attribute's values.
            shape = [len(self._values[j].labels) for j in group]
            means = [(0, 1)] * len(group) + [(0, 0)]
            padded = np.pad(coefficients.reshape(*shape, -1), means, mode="mean")
            values = [
                (self._values[j].of_code % (size + 1))[codes[:, j]]
                for j, size in zip(group, shape, strict=True)
            ]
            cells = joint_cells(values, [size + 1 for size in shape])
            lookups.append((padded.reshape(-1, len(self._constant)), cells))
        pieces = []
        for rows in calls(len(codes), len(self.classes_), VALUES_AT_ONCE):
            total = np.tile(self._constant, (rows.stop - rows.start, 1))
            for coefficients, cells in lookups:
                total += coefficients.take(cells[rows], axis=0)
            pieces.append(read(total))
        return np.concatenate(pieces)

    def _terms(self, target: int, flipped: bool) -> list[Term]:
        sign = -1 if flipped else 1
        tables = [
            (group, sign * table[:, target].reshape([len(self._values[j].labels) for j in group]))
            for group, table in self._tables.items()
        ]
        return expand(flipped + sign * self._constant[target], tables)
