"""The learners that an analysis cross-validates, and what their scores say."""

from statistics import fmean
from typing import Any

import pandas as pd
from sklearn.base import clone
from sklearn.dummy import DummyClassifier, DummyRegressor

from linkagelab import notation
from linkagelab.baselines.c45 import C45Classifier
from linkagelab.baselines.plain import linear_regressor, regression_tree
from linkagelab.baselines.svm import MAX_CLASSES, PairwiseSVMClassifier
from linkagelab.data.dataset import Dataset
from linkagelab.data.genotypes import Genotypes
from linkagelab.pipeline.protocols.learners import for_rows
from linkagelab.pipeline.records import Fold
from linkagelab.pipeline.saved import Estimator
from linkagelab.report.measures import measure
from linkagelab.stats.comparisons import corrected_t_test

OURS, ADDITIVE = "Linkage model", "Additive model"
MAJORITY, MEAN, SVM = "Most frequent class", "Mean", "Linear SVMs"
MAX_WORK = 5_000_000  # rows times features times machines a row; more can take minutes
_SHOWN = ("log_loss", "auc", "accuracy", "balanced_accuracy", "rmse", "mae", "r2")

Scores = dict[str, list[Fold]]  # by learner


def choose_learners(search: Estimator, data: Dataset) -> tuple[dict[str, Any], list[str]]:
    """The search, its additive model and the baselines; and notes on those that are left out."""
    learners = {
        OURS: clone(search),
        ADDITIVE: clone(search).set_params(max_order=1, scan_order=None),
    }
    if isinstance(data.X, Genotypes):  # the other baselines would unpack every call
        guess = {MEAN: DummyRegressor()} if data.continuous else {MAJORITY: DummyClassifier()}
        return learners | guess, []
    work = len(data.X) * sum(len(data.schema.levels[name] or [0]) for name in data.X)
    if data.continuous:
        learners[MEAN] = DummyRegressor()
        tree = regression_tree(random_state=search.random_state)
        costly = {
            "Linear regression": (for_rows(linear_regressor(), data.X), work <= MAX_WORK),
            "Regression tree": (for_rows(tree, data.X), work <= MAX_WORK),
        }
    else:
        learners[MAJORITY], classes = DummyClassifier(), data.y.nunique()
        machines_fit = work * (classes - 1) <= MAX_WORK and classes <= MAX_CLASSES
        costly = {
            "C4.5": (C45Classifier(), data.X.size <= MAX_WORK),
            SVM: (PairwiseSVMClassifier(), machines_fit),
        }
    learners |= {name: learner for name, (learner, fits) in costly.items() if fits}
    skipped = ", ".join(name for name in costly if name not in learners)
    return learners, [f"The table is too large for these baselines: {skipped}."] * bool(skipped)


def verdict(scores: Scores) -> str:
    def mean(learner: str, score: str) -> str:
        return measure(score).summarise(_values(scores, learner, score)).in_prose

    if MEAN in scores:
        loss, skill, guess, guessing = "rmse", "r2", MEAN, "the mean"
    else:
        loss, skill, guess, guessing = "log_loss", "auc", MAJORITY, "the classes' shares"
    sentence = (
        f"Held-out {measure(loss).words} is {mean(OURS, loss)}, against {mean(ADDITIVE, loss)} "
        f"for the additive model and {mean(guess, loss)} from {guessing} alone."
    )
    if mean(OURS, skill):
        sentence += (
            f" {measure(skill).words} is {mean(OURS, skill)}, against {mean(ADDITIVE, skill)}."
        )
    return sentence


def gain(scores: Scores) -> str:
    """What the interactions add, fold by fold."""
    loss, folds = "rmse" if MEAN in scores else "log_loss", scores[OURS]
    if not any(len(group) > 1 for fold in folds for group in fold.model.groups or ()):
        return (
            "No fold found an interaction. The model can still differ from the additive one, by "
            "terms that help to predict but are not significant, or that depend on the scale."
        )
    pairs = zip(_values(scores, OURS, loss), _values(scores, ADDITIVE, loss), strict=True)
    gains = [additive - ours for ours, additive in pairs]
    p_value = corrected_t_test(gains, fmean(fold.n_test / fold.n_train for fold in folds))
    return (
        f"The interactions {'lower' if fmean(gains) >= 0 else 'raise'} the held-out "
        f"{measure(loss).words} by {notation.number(abs(fmean(gains)))} on average, and help in "
        f"{sum(gain > 0 for gain in gains)} of {len(gains)} folds "
        f"({notation.p_phrase(p_value)}, by the corrected resampled t-test)."
    )


def score_table(scores: Scores) -> pd.DataFrame:
    columns = {
        measure(score).heading: [
            measure(score).summarise(_values(scores, learner, score)).spread for learner in scores
        ]
        for score in _SHOWN
        if _values(scores, OURS, score)
    }
    return pd.DataFrame({"Learner": list(scores)} | columns)


def _values(scores: Scores, learner: str, score: str) -> list[float]:
    if score == "accuracy":
        return [1 - error for error in _values(scores, learner, "error")]
    if (learner, score) == (SVM, "log_loss"):  # their votes are no probabilities
        return []
    return [fold.scores[score] for fold in scores[learner] if score in fold.scores]
