"""LinkageClassifier and LinkageRegressor: they find which attributes act together."""

from collections.abc import Iterable, Sequence
from importlib import import_module
from numbers import Integral
from typing import TYPE_CHECKING, Annotated, Any, Self, TypeAlias

import numpy as np
import pandas as pd
from annotated_types import Ge, Gt, Interval
from sklearn.utils import check_consistent_length, column_or_1d
from sklearn.utils.validation import check_is_fitted, validate_data

from linkagelab.data.classifier import TableClassifier, encode_labels
from linkagelab.data.columns import Column
from linkagelab.data.estimator import TableEstimator
from linkagelab.data.genotypes import VARIANT_COLUMNS, Genotypes
from linkagelab.data.limits import check_limit
from linkagelab.data.parameters import check_parameters
from linkagelab.data.regressor import TableRegressor
from linkagelab.data.rows import finite_numbers
from linkagelab.data.table import Name, Table, as_table
from linkagelab.interactions import description, storage
from linkagelab.interactions.frames import effects_frame, profile_frame
from linkagelab.interactions.groups import search
from linkagelab.interactions.inputs import (
    Source,
    TrainingData,
    bins_for,
    columns_of,
    indices_of,
    weighted_rows,
)
from linkagelab.interactions.planning import SearchPlan, plan_search
from linkagelab.interactions.results import Learned, Reported, learn
from linkagelab.interactions.scan import MAX_ORDER
from linkagelab.interactions.scope import ALPHA, Scope
from linkagelab.interactions.whole import WholeTable
from linkagelab.interactions.wide.shortlist import as_array
from linkagelab.interactions.workers import Workers, one_thread, workers_for
from linkagelab.kernels.random import RandomState, generator

if TYPE_CHECKING:
    from matplotlib.figure import Figure

MAX_CLASSES, MAX_COLUMNS = 200, 2_000_000
Columns: TypeAlias = list[Any] | tuple[Any, ...] | pd.Index | str | None

SHARED_DOCUMENTATION = """

    Parameters
    ----------
    alpha : the family-wise error rate: a bound on the chance of reporting any false group.
    effort : scales the budget of the scans above order 2 and of the predictor. The budget counts
        operations and not seconds, so results do not depend on the machine.
    n_jobs : threads for the scans; -1 is one a core. The result does not depend on it.
    verbose : whether to show progress.
    random_state : decides which rows a scan samples, if it must.
    covariates : columns that every test adjusts for. They are not searched, and not reported.
    focus : columns of interest, such as a treatment. Only groups that hold one of them are
        reported, which makes the correction for the search smaller.
    max_order : the most attributes in a group. With 1, the model is additive.
    scan_order : scan all sets of up to so many columns, whatever that costs. By default all pairs
        are scanned, and larger sets as far as `effort` allows.

    Attributes
    ----------
    groups_ : the maximal groups that passed the tests, strongest first. A main effect is a
        group of one.
    blocks_ : the groups' attributes, split into sets that only ever act together.
    exhaustive_order_ : all sets of up to so many attributes were scanned.
    attributes_used_ : the attributes that predictions read, which include weak effects.
    model_size_ : the number of the predictor's coefficients, for each class.
    notes_ : sentences on what the fit decided by itself, such as discounting repeated rows.
    variants_ : after a fit on a genotype file, the chromosome, position and alleles of each
        variant that the model names; otherwise None.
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
        scan_order: Annotated[int, Interval(ge=2, le=MAX_ORDER)] | None = None,
    ) -> None:
        self.alpha = alpha
        self.effort = effort
        self.n_jobs = n_jobs
        self.verbose = verbose
        self.random_state = random_state
        self.covariates = covariates
        self.focus = focus
        self.max_order = max_order
        self.scan_order = scan_order

    def fit(
        self,
        X: Any,
        y: Any,
        sample_weight: Any = None,
        subjects: Any = None,
        scanned: Iterable[np.ndarray] | None = None,
    ) -> Self:
        """Search, test and fit.

        Parameters
        ----------
        X, y : the table, which may hold numbers, text and gaps or be `Genotypes`, and each row's
            target.
        sample_weight : whole numbers count copies of a row; others are sampling weights.
        subjects : each row's subject, if some have several rows. By default, a column of `X`
            that identifies subjects is taken; False says that there is none.
        scanned : what `scan_part` returned for every part, if the scan has been run that way.
        """
        check_parameters(self)
        source, given, weights, ids = weighted_rows(X, y, sample_weight, subjects)
        with workers_for(self.n_jobs, bool(self.verbose)) as workers:
            plan = self._plan(source, given, weights, ids, subjects is not False, workers)
            columns, scope, order, calibration = plan.shortlist(scanned)
            table = columns_of(source, columns)
            self._start_fit(table, given, bins_for(source))
            linkage = search(
                plan.training.encoded(columns, table, self.encoder_),  # freed if it is subsampled
                scope,
                generator(self.random_state),
                workers.map,
                workers.report,
            )
            workers.report("fitting the predictor")
            subject = [Column(source.names[j], False, ()).title for j in plan.training.ignored]
            model = learn(linkage, scope, [f"{s} was taken to identify subjects." for s in subject])
        reach = model.reach.after_first_stage(order, len(columns) < source.shape[1])
        model, name = model._replace(reach=reach, calibration=calibration), getattr(y, "name", None)
        whole = None if table is source else WholeTable.of(source, columns)
        return self._adopt(model, "y" if name is None else str(name), whole)

    def scan_part(
        self, X: Any, y: Any, part: int, parts: int, sample_weight: Any = None, subjects: Any = None
    ) -> np.ndarray:
        """The best hits of one of so many parts of the exhaustive scan, numbered from 0.

        The parts may run on different machines. Given all their results as `scanned`, and the
        same other arguments, `fit` finds what it would have found alone.
        """
        if not 0 <= part < parts:
            raise ValueError(f"part must lie between 0 and parts - 1, but is {part} of {parts}.")
        check_parameters(self)
        source, given, weights, ids = weighted_rows(X, y, sample_weight, subjects)
        with workers_for(self.n_jobs, bool(self.verbose)) as workers:
            plan = self._plan(source, given, weights, ids, subjects is not False, workers)
            return as_array(plan.first_stage.scan(part, parts) if plan.first_stage else [])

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

    def calibration(self) -> pd.DataFrame:
        """A wide scan's quantile plot: expected and observed -log10 p, by the order of the test.

        The tests are those of each common column's trend, and of the linear products of a sample
        of pairs. `attrs["inflation"]` holds each order's genomic inflation factor.
        """
        check_is_fitted(self)
        curves = self._model.calibration
        points = [(q.order, *p) for q in curves for p in zip(q.expected, q.observed, strict=True)]
        frame = pd.DataFrame(points, columns=["order", "expected", "observed"])
        frame.attrs["inflation"] = {quantiles.order: quantiles.inflation for quantiles in curves}
        return frame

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
        return description.search_statement(
            self._model.reach, self.encoder_.columns, self.n_features_in_
        )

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
            storage.Saved(
                settings, self.encoder_, named, self._whole, classes, self.target_name_, self._model
            )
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
        return self._adopt(saved.model, saved.target, saved.whole)

    def _plan(
        self, source: Source, y: Any, weights: Any, ids: Any, seek_subject: bool, workers: Workers
    ) -> SearchPlan:
        check_limit(source.shape[1], MAX_COLUMNS, "columns")
        covariates = frozenset(indices_of(self.covariates, source, "covariates"))
        focus = frozenset(indices_of(self.focus, source, "focus"))
        if both := covariates & focus:
            raise ValueError(
                f"{source.names[min(both)]!r} cannot be both a covariate and in focus."
            )
        targets = self._targets(y)
        check_consistent_length(range(len(source)), targets)
        orders = self.max_order, self.scan_order
        scope = Scope(source.shape[1], self.alpha, self.effort, covariates, focus, *orders)
        return plan_search(
            TrainingData(source, targets, weights, ids), scope, workers, seek_subject
        )

    def _targets(self, y: Any) -> np.ndarray:
        """Each row's class, from 0, or its number."""
        raise NotImplementedError

    def _start_fit(self, X: Any, y: Any, max_bins: int) -> tuple[Table, np.ndarray]:
        return super()._start_fit(X, y, max_bins)

    @property
    def _classes(self) -> list[Any] | None:
        return self.classes_.tolist() if hasattr(self, "classes_") else None

    def _expected(self, X: Any) -> np.ndarray:
        table = self._own_columns(X)
        with one_thread():
            return self._model.predictor.predict(table)

    def _own_columns(self, X: Any) -> Table:
        """Of new rows, the columns that the encoder knows. Variants go by their names."""
        check_is_fitted(self)
        names, used = self.encoder_.names, self.attributes_used_
        if isinstance(X, Genotypes):
            alleles = (
                pd.DataFrame(columns=VARIANT_COLUMNS) if self.variants_ is None else self.variants_
            )
            return Table(X.matched(list(map(str, used)), alleles).reindex(columns=names))
        if self._whole is None:
            return self._checked(X)
        table = as_table(X)
        if self.variants_ is None:
            validate_data(self, table.given, reset=False, skip_check_array=True)
            if not table.is_frame or not set(names).issubset(table.names):
                return columns_of(table, np.array(self._whole.kept))
        indices_of(used, table, "The model")
        return Table(pd.DataFrame(table.given).reindex(columns=names))

    def _reported(self, group: Sequence[Name]) -> Reported:
        check_is_fitted(self)
        wanted = {group} if isinstance(group, str | int) else set(group)
        for names, reported in zip(self.groups_, self._model.groups, strict=True):
            if set(names) == wanted:
                return reported
        raise ValueError(f"{group} is not one of groups_; measure_interaction takes any group.")

    def _adopt(self, model: Learned, target: str, whole: WholeTable | None) -> Self:
        self._whole, self.variants_ = whole, whole.variant_table() if whole else None
        if whole:
            self.n_features_in_ = whole.width
            self.__dict__.pop("feature_names_in_", None)
        if whole and whole.names:
            self.feature_names_in_ = np.array(whole.names, object)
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
        table = self._own_columns(X)
        with one_thread():
            return self.classes_[self._model.predictor.most_probable(table)]

    def _targets(self, y: Any) -> np.ndarray:
        classes, labels = encode_labels(y)
        check_limit(len(classes), MAX_CLASSES, "classes")
        return labels


class LinkageRegressor(LinkageEstimator, TableRegressor):
    __doc__ = (
        "Finds and tests interactions of any order, and predicts a number." + SHARED_DOCUMENTATION
    )

    def predict(self, X: Any) -> np.ndarray:
        """Each row's expected target."""
        return self._expected(X)[:, 0]

    def _targets(self, y: Any) -> np.ndarray:
        return finite_numbers(column_or_1d(y), "y")


from_dict = LinkageEstimator.from_dict
