"""LinkageClassifier and LinkageRegressor: they find which attributes act together."""

from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from importlib import import_module
from numbers import Integral
from typing import TYPE_CHECKING, Annotated, Any, Self, TypeAlias

import numpy as np
import pandas as pd
from annotated_types import Ge, Gt, Interval
from joblib import effective_n_jobs
from sklearn.utils.validation import check_is_fitted
from tqdm import tqdm

from linkagelab.data.classifier import TableClassifier
from linkagelab.data.estimator import TableEstimator
from linkagelab.data.limits import MAX_COLUMNS, check_limit
from linkagelab.data.regressor import TableRegressor
from linkagelab.data.subjects import find_subject, subject_codes
from linkagelab.data.table import Name, Table
from linkagelab.interactions import description, storage
from linkagelab.interactions.frames import effects_frame, profile_frame
from linkagelab.interactions.groups import search
from linkagelab.interactions.inputs import (
    bins_for,
    indices_of,
    one_thread,
    sample_of,
    weighted_rows,
)
from linkagelab.interactions.results import Learned, Reported, learn
from linkagelab.interactions.scope import ALPHA, Scope
from linkagelab.kernels.random import RandomState, generator

if TYPE_CHECKING:
    from matplotlib.figure import Figure

MAX_CLASSES = 200
Columns: TypeAlias = list[Any] | tuple[Any, ...] | pd.Index | str | None

SHARED_DOCUMENTATION = """

    Parameters
    ----------
    alpha : bounds the chance of reporting any false group, over the whole search.
    effort : scales the search's budget, which counts work and not seconds.
    n_jobs : threads for the scans; -1 is one a core. The result does not depend on it.
    verbose : whether to show progress.
    random_state : decides which rows a scan samples, if it must.
    covariates : columns that every test adjusts for. They are not searched, and not reported.
    focus : columns of interest, such as a treatment. Only groups that hold one of them are
        reported, which makes the correction for the search smaller.
    max_order : the most attributes in a group. With 1, the model is additive.

    Attributes
    ----------
    groups_ : the maximal groups that passed the tests, strongest first. A main effect is a
        group of one.
    blocks_ : the groups' attributes, split into sets that only ever act together.
    exhaustive_order_ : all sets of up to so many attributes were scanned.
    attributes_used_ : the attributes that predictions read, which include weak effects.
    model_size_ : the number of the predictor's coefficients, for each class.
    notes_ : sentences on what the fit decided by itself, such as discounting repeated rows.
    target_name_ : the name of `y`, or "y".
"""


class LinkageEstimator(TableEstimator):
    """What the classifier and the regressor share."""

    def __init__(
        self,
        alpha: Annotated[float, Interval(gt=0, lt=1)] = ALPHA,
        effort: Annotated[float, Gt(0)] = 1.0,
        n_jobs: int | None = None,
        verbose: bool | int = False,
        random_state: RandomState = None,
        covariates: Columns = None,
        focus: Columns = None,
        max_order: Annotated[int, Ge(1)] | None = None,
    ) -> None:
        self.alpha = alpha
        self.effort = effort
        self.n_jobs = n_jobs
        self.verbose = verbose
        self.random_state = random_state
        self.covariates = covariates
        self.focus = focus
        self.max_order = max_order

    def fit(self, X: Any, y: Any, sample_weight: Any = None, subjects: Any = None) -> Self:
        """Search, test and fit.

        Parameters
        ----------
        X, y : the table, which may hold numbers, text and gaps, and each row's target.
        sample_weight : whole numbers count copies of a row; others are sampling weights.
        subjects : each row's subject, if some have several rows. By default, a column of `X`
            that identifies subjects is taken; False says that there is none.
        """
        table, given, weights, ids = weighted_rows(X, y, sample_weight, subjects)
        check_limit(table.shape[1], MAX_COLUMNS, "columns")
        covariates = frozenset(indices_of(self.covariates, table, "covariates"))
        focus = frozenset(indices_of(self.focus, table, "focus"))
        if both := covariates & focus:
            raise ValueError(f"{table.names[min(both)]!r} cannot be both a covariate and in focus.")
        table, targets = self._start_fit(table, given, bins_for(table))
        check_limit(len(self._classes or ()), MAX_CLASSES, "classes")
        ignored, notes = [], []
        if (
            subjects is not False
            and (subject := find_subject(table, covariates | focus)) is not None
        ):
            ids, ignored = subject_codes(table, subject) if ids is None else ids, [subject]
            notes = [f"{self.encoder_.columns[subject].title} was taken to identify subjects."]
        sample = sample_of(self.encoder_, table, targets, weights, ids, ignored)
        scope = Scope(table.shape[1], self.alpha, self.effort, covariates, focus, self.max_order)
        threads = effective_n_jobs(self.n_jobs)
        progress = partial(tqdm, disable=not self.verbose, leave=False)
        with (
            one_thread(),
            progress(bar_format="{desc} [{elapsed}]") as bar,
            ThreadPoolExecutor(threads) as pool,
        ):

            def run(task: Callable[[int], Any], tiles: range) -> Iterable[Any]:
                results = pool.map(task, tiles) if threads > 1 else map(task, tiles)
                return progress(results, total=len(tiles), delay=1) if self.verbose else results

            def report(stage: str) -> None:
                bar.set_description_str(f"Searching: {stage}")

            linkage = search(sample, scope, generator(self.random_state), run, report)
            bar.set_description_str("Fitting the predictor")
            model = learn(linkage, scope, notes)
        name = getattr(y, "name", None)
        return self._adopt(model, "y" if name is None else str(name))

    def summary(self) -> pd.DataFrame:
        """One row a group, with its effect sizes and its p-values, corrected for the search."""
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
                "interaction_effect": np.where(
                    orders > 1, np.array([g.estimates.share for g in groups], float), np.nan
                ),
            }
        )
        summary.attrs["search"] = statement
        return summary

    def candidates(self, n: int = 20) -> pd.DataFrame:
        """The n interactions that came nearest to passing, each with the reason why it did not."""
        check_is_fitted(self)
        nearest = self._model.candidates[:n]
        frame = pd.DataFrame(nearest, columns=["group", "interaction_p", "uncorrected_p", "reason"])
        frame["group"] = pd.Series(self._named(c.attributes for c in nearest), dtype=object)
        return frame.astype({"interaction_p": float, "uncorrected_p": float})

    def effects(self, group: Sequence[Name]) -> pd.DataFrame:
        """One member's effect at each level of the others, with 95% intervals.

        Effects are odds ratios, or differences in the mean. The search chose the group for its
        large effect, so they are optimistic; `measure_interaction` on new rows is not.
        """
        return effects_frame(self._reported(group).estimates, self._classes)

    def profile(self, group: Sequence[Name]) -> pd.DataFrame:
        """The expected target over a group's levels, with 95% intervals, and if effects added."""
        return profile_frame(self._reported(group).estimates, self._classes)

    def plot(self, group: Sequence[Name]) -> "Figure":
        """The `profile` of one of `groups_` or, if it has too many cells for one, its table."""
        plotting = import_module("linkagelab.interactions.plotting")  # no result depends on it
        return plotting.plot_group(self.profile(group), self.group_table(group), self.target_name_)

    def group_table(self, group: Sequence[Name]) -> pd.DataFrame:
        """Each non-empty cell of one of `groups_`: its rows of each class, or rows and mean."""
        reported = self._reported(group)
        index = pd.MultiIndex.from_tuples(map(tuple, reported.cells), names=reported.axes)
        counts = np.array(reported.counts)
        if self._classes is None:
            rows = counts[:, 0] if (counts[:, 0] % 1).any() else counts[:, 0].astype(int)
            return pd.DataFrame({"rows": rows, "mean": counts[:, 1]}, index)
        return pd.DataFrame(
            counts if (counts % 1).any() else counts.astype(int), index, self.classes_
        )

    def search_statement(self) -> str:
        """Which orders were searched exhaustively, and which were not."""
        check_is_fitted(self)
        return description.search_statement(self._model.reach, self.encoder_.columns)

    def describe(self) -> str:
        """One page: the groups, and the largest terms of the predictor."""
        statement, classes = self.search_statement(), self._classes
        outputs = [self.target_name_] if classes is None else classes[len(classes) == 2 :]
        return "\n".join([statement, *description.describe(self._model, list(map(str, outputs)))])

    def to_dict(self) -> dict[str, Any]:
        """The fitted model as plain data for `json.dump`, in a versioned format."""
        check_is_fitted(self)
        settings = self.get_params()
        if not isinstance(self.random_state, Integral):
            settings["random_state"] = None
        named, classes = hasattr(self, "feature_names_in_"), getattr(self, "classes_", None)
        return storage.dump(
            storage.Saved(settings, self.encoder_, named, classes, self.target_name_, self._model)
        )

    @classmethod
    def from_dict(cls, data: dict[str, Any]) -> Self:
        """The model that `to_dict` saved, in this or any earlier release."""
        saved = storage.load(data)
        kind = LinkageRegressor if saved.classes is None else LinkageClassifier
        if not (issubclass(cls, kind) or cls is LinkageEstimator):
            raise ValueError(f"This is not a saved {cls.__name__}, but a {kind.__name__}.")
        self: Any = (kind if cls is LinkageEstimator else cls)(**saved.settings)
        self.encoder_, self.n_features_in_ = saved.encoder, len(saved.encoder.columns)
        if saved.classes is not None:
            self.classes_ = saved.classes
        if saved.named:
            self.feature_names_in_ = np.array(saved.encoder.names, object)
        return self._adopt(saved.model, saved.target)

    def _start_fit(self, X: Any, y: Any, max_bins: int) -> tuple[Table, np.ndarray]:
        return super()._start_fit(X, y, max_bins)

    @property
    def _classes(self) -> list[Any] | None:
        return self.classes_.tolist() if hasattr(self, "classes_") else None

    def _expected(self, X: Any) -> np.ndarray:
        table = self._checked(X)
        with one_thread():
            return self._model.predictor.predict(table)

    def _reported(self, group: Sequence[Name]) -> Reported:
        check_is_fitted(self)
        wanted = {group} if isinstance(group, str | int) else set(group)
        for names, reported in zip(self.groups_, self._model.groups, strict=True):
            if set(names) == wanted:
                return reported
        raise ValueError(f"{group} is not one of groups_; measure_interaction takes any group.")

    def _adopt(self, model: Learned, target: str) -> Self:
        self._model, self.target_name_, self.notes_ = model, target, list(model.notes)
        self.groups_ = self._named(group.attributes for group in model.groups)
        self.blocks_ = self._named(model.blocks)
        self.exhaustive_order_ = min(model.reach.exhaustive_order, self.n_features_in_)
        self.attributes_used_ = [self.encoder_.names[j] for j in model.predictor.attributes]
        self.model_size_ = model.predictor.size
        return self


class LinkageClassifier(LinkageEstimator, TableClassifier):
    __doc__ = (
        "Finds and tests interactions of any order, and predicts classes." + SHARED_DOCUMENTATION
    )

    def predict_proba(self, X: Any) -> np.ndarray:
        """Each row's probability of each class, in the order of `classes_`."""
        return self._expected(X)

    def predict(self, X: Any) -> np.ndarray:
        """The most probable class of each row, as one of the original labels."""
        table = self._checked(X)
        with one_thread():
            return self.classes_[self._model.predictor.most_probable(table)]


class LinkageRegressor(LinkageEstimator, TableRegressor):
    __doc__ = (
        "Finds and tests interactions of any order, and predicts a number." + SHARED_DOCUMENTATION
    )

    def predict(self, X: Any) -> np.ndarray:
        """Each row's expected target."""
        return self._expected(X)[:, 0]


from_dict = LinkageEstimator.from_dict
