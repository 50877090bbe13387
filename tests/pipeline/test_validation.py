import numpy as np
import pandas as pd
import pytest
from sklearn import metrics
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.model_selection import GridSearchCV
from sklearn.svm import LinearSVC
from sklearn.tree import DecisionTreeClassifier

from linkagelab.pipeline.protocols.fitting import fit
from linkagelab.pipeline.protocols.learners import for_rows
from linkagelab.pipeline.protocols.observations import Observations
from linkagelab.pipeline.protocols.scores import score
from linkagelab.pipeline.protocols.splits import make_splits
from linkagelab.pipeline.protocols.validation import Tuner, score_splits


def sample(classes, weighted=False, seed=0):
    rng = np.random.default_rng(seed)
    rows = pd.DataFrame(rng.normal(size=(300, 3)), columns=list("abc"))
    signal = rows["a"] + rng.normal(size=300)
    target = (
        pd.qcut(signal, classes, labels=list("uvw")[:classes]).astype(str) if classes else signal
    )
    return Observations(rows, target, not classes, rng.uniform(0.1, 3, 300) if weighted else None)


@pytest.mark.parametrize("weighted", [False, True])
@pytest.mark.parametrize("classes", [2, 3])
@pytest.mark.parametrize("learner", [LogisticRegression(), DecisionTreeClassifier(max_depth=4)])
def test_class_scores_equal_scikit_learns(learner, classes, weighted):
    model, test = fit(learner, sample(classes)), sample(classes, weighted, seed=1)
    truth, named, given = test.target, model.predict(test.rows), {"sample_weight": test.weights}
    chances = model.predict_proba(test.rows)
    ranked = chances[:, 1] if classes == 2 else chances
    assert score(model, test) == pytest.approx(
        {
            "error": metrics.zero_one_loss(truth, named, **given),
            "balanced_accuracy": metrics.balanced_accuracy_score(truth, named, **given),
            "log_loss": metrics.log_loss(truth, chances, **given),
            "auc": metrics.roc_auc_score(truth, ranked, multi_class="ovr", **given),
        }
    )


@pytest.mark.parametrize("weighted", [False, True])
def test_regression_scores_equal_scikit_learns(weighted):
    model, test = fit(Ridge(), sample(0)), sample(0, weighted, seed=1)
    pair, given = (test.target, model.predict(test.rows)), {"sample_weight": test.weights}
    assert score(model, test) == pytest.approx(
        {
            "rmse": metrics.root_mean_squared_error(*pair, **given),
            "mae": metrics.mean_absolute_error(*pair, **given),
            "r2": metrics.r2_score(*pair, **given),
        }
    )


def test_undefined_scores_are_left_out():
    data = sample(2)
    assert set(score(fit(LinearSVC(), data), data)) == {"error", "balanced_accuracy", "auc"}
    one_class = data.take(np.flatnonzero(data.target == "u"))
    assert "auc" not in score(fit(LogisticRegression(), data), one_class)
    assert score(fit(DecisionTreeClassifier(), one_class), data)["log_loss"] > 10


class Unweighted(ClassifierMixin, BaseEstimator):
    def fit(self, X, y, subjects=None):
        self.seen_ = list(y), subjects.tolist()


def test_weights_become_repeats_for_a_learner_that_takes_none():
    rows, weights = pd.DataFrame({"x": [1, 2, 3]}), np.array([2.0, 1, 3])
    data = Observations(rows, pd.Series(list("abc")), False, weights, np.array([0, 0, 1]))
    assert fit(Unweighted(), data).seen_ == (list("aabccc"), [0, 0, 0, 1, 1, 1])


def test_weights_reach_a_learner_behind_the_encoder():
    rows = pd.DataFrame({"colour": ["red"] * 3})
    data = Observations(rows, pd.Series(list("aab")), weights=np.array([0.1, 0.1, 0.5]))
    assert fit(for_rows(DecisionTreeClassifier(), rows), data).predict(rows)[0] == "b"


@pytest.mark.parametrize(
    ("criterion", "scoring"), [(None, "accuracy"), ("auc", "roc_auc"), ("log_loss", "neg_log_loss")]
)
def test_tuning_chooses_as_a_grid_search_on_the_training_rows_does(criterion, scoring):
    data, depths = sample(2), [1, 2, 3, 12]
    trees = [
        ({"max_depth": d}, DecisionTreeClassifier(max_depth=d, random_state=0)) for d in depths
    ]
    splits = make_splits(data, 3, 0)
    folds = score_splits(Tuner(trees, criterion, folds=3, seed=5), data, splits)
    for fold, split in zip(folds, splits, strict=True):
        train, test = split.parts(data)
        inner = [rows[:2] for rows in make_splits(train, 3, 5)]
        search = GridSearchCV(trees[0][1], {"max_depth": depths}, scoring=scoring, cv=inner)
        assert fold.chosen == search.fit(train.rows, train.target).best_params_
        assert fold.error == pytest.approx(np.mean(search.predict(test.rows) != test.target))
