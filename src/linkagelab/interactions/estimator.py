"""LinkageClassifier: finds which attributes act together, and predicts from their tables."""

import math
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from numbers import Integral
from typing import Annotated, Any, Self

import numpy as np
import pandas as pd
from annotated_types import Gt, Interval
from joblib import effective_n_jobs
from sklearn.utils.validation import check_is_fitted
from tqdm import tqdm

from linkagelab.data.classifier import TableClassifier
from linkagelab.data.limits import MAX_COLUMNS, check_limit
from linkagelab.data.table import Name, as_table
from linkagelab.interactions import storage
from linkagelab.interactions.group_tables import group_tables, rule_text
from linkagelab.interactions.groups import ALPHA, find_linkage
from linkagelab.interactions.predictor import Predictor
from linkagelab.interactions.storage import Learned, Reported
from linkagelab.kernels.random import RandomState, generator

MAX_BINS, WIDE_BINS = 128, 32
WIDE = 500  # columns
MAX_CLASSES = 200


class LinkageClassifier(TableClassifier):
    """Searches for interactions of any order, tests them, and predicts by logistic regression.

    Parameters
    ----------
    alpha : the chance of reporting any group when the class depends on nothing.
    effort : scales the search's budget, which counts work and not seconds.
    n_jobs : threads for the scans; -1 is one a core. The result does not depend on it.
    verbose : whether to show progress.
    random_state : decides the inner folds, and which rows a scan samples if it must.

    Attributes
    ----------
    groups_ : the maximal groups that passed the tests, strongest first. A main effect is a
        group of one.
    blocks_ : the groups' attributes, split into sets that only ever act together.
    exhaustive_order_ : all sets of up to so many attributes were scanned.
    attributes_used_ : the attributes that predictions read, which include weak main effects.
    model_size_ : the number of table cells.
    """

    def __init__(
        self,
        alpha: Annotated[float, Interval(gt=0, lt=1)] = ALPHA,
        effort: Annotated[float, Gt(0)] = 1.0,
        n_jobs: int | None = None,
        verbose: bool | int = False,
        random_state: RandomState = None,
    ) -> None:
        self.alpha = alpha
        self.effort = effort
        self.n_jobs = n_jobs
        self.verbose = verbose
        self.random_state = random_state

    def fit(self, X: Any, y: Any) -> Self:
        table = as_table(X)
        width = table.shape[1]
        check_limit(width, MAX_COLUMNS, "columns")
        table, labels = self._start_fit(table, y, WIDE_BINS if width > WIDE else MAX_BINS)
        check_limit(len(self.classes_), MAX_CLASSES, "classes")
        columns, codes = self.encoder_.columns, self.encoder_.codes(table)
        rng = generator(self.random_state)
        threads = effective_n_jobs(self.n_jobs)
        progress = partial(tqdm, disable=not self.verbose, leave=False)
        with progress(bar_format="{desc} [{elapsed}]") as bar, ThreadPoolExecutor(threads) as pool:

            def run(task: Callable[[int], Any], tiles: range) -> Iterable[Any]:
                results = pool.map(task, tiles) if threads > 1 else map(task, tiles)
                return progress(results, total=len(tiles), delay=1) if self.verbose else results

            linkage = find_linkage(
                codes,
                self.encoder_.sizes,
                labels,
                rng,
                numeric=np.array([column.numeric for column in columns]),
                effort=self.effort,
                alpha=self.alpha,
                run=run,
                report=lambda stage: bar.set_description_str(f"Searching: {stage}"),
            )
            bar.set_description_str("Fitting probabilities")
            tables = group_tables(linkage, columns, codes)
            predictor = Predictor.learn(linkage, tables, codes, rng)
        reported = [
            Reported(
                finding.group,
                table.effect,
                math.exp(-finding.evidence),
                math.exp(-finding.interaction) if len(finding.group) > 1 else None,
                sorted(
                    {k for j in finding.group for k in linkage.stand_ins[j]} - set(finding.group)
                ),
                table.names,
                table.cells,
                table.counts.tolist(),
            )
            for finding, table in zip(linkage.findings, tables, strict=True)
        ]
        search = linkage.search
        reach = search.exhaustive_order, search.sampled_order, len(search.rows), len(labels)
        return self._adopt(Learned(reported, linkage.blocks, predictor, *reach))

    def predict_proba(self, X: Any) -> np.ndarray:
        """Each row's probability of each class, in the order of `classes_`."""
        table = self._checked(X)
        return self._model.predictor.probabilities(self.encoder_.codes(table))

    def summary(self) -> pd.DataFrame:
        """One row a group, with its effect size and its p-values, corrected for the search."""
        statement, groups = self.search_statement(), self._model.groups
        orders = np.array([len(group) for group in self.groups_], int)
        summary = pd.DataFrame(
            {
                "group": pd.Series(self.groups_, dtype=object),
                "order": orders,
                "effect": np.array([group.effect for group in groups], float),
                "p_value": np.array([group.p_value for group in groups], float),
                "interaction_p": np.array([group.interaction_p for group in groups], float),
                "exhaustive": orders <= self.exhaustive_order_,
                "stand_ins": pd.Series(self._named(g.stand_ins for g in groups), dtype=object),
            }
        )
        summary.attrs["search"] = statement
        return summary

    def search_statement(self) -> str:
        """Which orders were searched exhaustively, and which were not."""
        check_is_fitted(self)
        model, order = self._model, self.exhaustive_order_
        rows = "" if model.scanned_rows == model.n_rows else f" on {model.scanned_rows:,} rows"
        orders = f"Orders 1 to {order} were" if order > 1 else "Order 1 was"
        sentences = [f"{orders} searched exhaustively{rows}."]
        if (sampled := min(model.sampled_order, self.n_features_in_)) > order:
            sentences.append(
                f"Up to order {sampled}, all sets were scanned on a sample of the "
                "rows, which finds strong effects only."
            )
        if order < self.n_features_in_:
            sentences.append(
                f"Orders above {order} were not searched exhaustively: such a group can be "
                "missed if no smaller part of it has an effect."
            )
        return " ".join(sentences)

    def group_table(self, group: Sequence[Name]) -> pd.DataFrame:
        """The training rows of each class in each non-empty cell of one of `groups_`."""
        check_is_fitted(self)
        for names, reported in zip(self.groups_, self._model.groups, strict=True):
            if set(names) == set(group):
                index = pd.MultiIndex.from_tuples(map(tuple, reported.cells), names=reported.axes)
                return pd.DataFrame(reported.counts, index, self.classes_)
        raise ValueError(f"{tuple(group)} is not one of groups_")

    def describe(self) -> str:
        """The groups, then every table of the predictor with what its cells add to the log-odds."""
        lines = [self.search_statement(), "Groups:" if self.groups_ else "No group was found."]
        for group in self._model.groups:
            words = " ".join(self.encoder_.columns[j].title for j in group.attributes)
            lines.append(f"  [{words}] effect {group.effect:.3f}, p {group.p_value:.2g}")
        predictor, shown = self._model.predictor, slice(len(self.classes_) == 2, None)
        lines.append(f"Log-odds of {', '.join(map(str, self.classes_[shown]))}:")
        tables = defaultdict(list)
        for rule, weights in zip(predictor.rules, predictor.weights[:, shown], strict=True):
            numbers = " ".join(f"{weight:+.2f}" for weight in weights)
            attributes = frozenset(j for _, feature in rule for j, _, _ in feature)
            tables[attributes].append(f"  {numbers}  {rule_text(rule, self.encoder_.columns)}")
        return "\n".join(lines + [line for table in tables.values() for line in table])

    def to_dict(self) -> dict[str, Any]:
        """The fitted model as plain data for `json.dump`, in a versioned format."""
        check_is_fitted(self)
        settings = self.get_params()
        if not isinstance(self.random_state, Integral):
            settings["random_state"] = None
        named = hasattr(self, "feature_names_in_")
        return storage.dump(
            storage.Saved(settings, self.encoder_, named, self.classes_, self._model)
        )

    @classmethod
    def from_dict(cls, data: dict[str, Any]) -> Self:
        """The model that `to_dict` saved, in this or any earlier release."""
        saved = storage.load(data)
        self = cls(**saved.settings)
        self.encoder_, self.classes_ = saved.encoder, saved.classes
        self.n_features_in_ = len(saved.encoder.columns)
        if saved.named:
            self.feature_names_in_ = np.array(saved.encoder.names, object)
        return self._adopt(saved.model)

    def _adopt(self, model: Learned) -> Self:
        self._model = model
        self.groups_ = self._named(group.attributes for group in model.groups)
        self.blocks_ = self._named(model.blocks)
        self.exhaustive_order_ = min(model.exhaustive_order, self.n_features_in_)
        read = {j for rule in model.predictor.rules for _, feature in rule for j, _, _ in feature}
        self.attributes_used_ = [self.encoder_.names[j] for j in sorted(read)]
        self.model_size_ = len(model.predictor.rules)
        return self
