import re

import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import load_wine
from sklearn.preprocessing import minmax_scale
from sklearn.svm import SVC
from sklearn.utils.estimator_checks import check_estimator

from linkagelab.baselines.svm import PairwiseSVMClassifier
from linkagelab.problems.hierarchical import Problem
from linkagelab.problems.spec import ProblemSpec


def position(size, high, irrelevant):
    spec = ProblemSpec(
        low="position", block_size=size, high=high, blocks=6 // size, irrelevant=irrelevant
    )
    return Problem(spec).enumerate()


def test_one_machine_for_each_pair_of_classes():
    X, y = position(2, "decoder", irrelevant=4)
    model = PairwiseSVMClassifier().fit(X, y)
    assert (model.n_machines_, model.n_weights_, model.score(X, y)) == (27 * 26 // 2, 11, 1)


def test_it_agrees_with_libsvm():
    X, y = load_wine(return_X_y=True)
    expected = SVC(kernel="linear").fit(minmax_scale(X), y).predict(minmax_scale(X))
    assert (PairwiseSVMClassifier().fit(X, y).predict(X) == expected).mean() > 0.98


def test_on_a_fold_of_parity_it_reaches_libsvms_optimum_far_from_zero():
    spec = ProblemSpec(low="parity", block_size=3, high="parity", blocks=1, irrelevant=7)
    X, y = Problem(spec).enumerate()
    rows = np.random.default_rng(0).permutation(len(y))[:900]
    X, signs = X[rows], 2 * y[rows].astype(int) - 1

    def objective(slopes, margins):
        return slopes @ slopes / 2 + (1 - signs * margins).clip(0).sum()

    peer = SVC(kernel="linear").fit(X, signs)
    model = PairwiseSVMClassifier().fit(X, signs)
    *slopes, bias = model.weights_[0]
    ours = objective(np.array(slopes), (X - model.means_) @ slopes + bias)
    assert ours == pytest.approx(objective(peer.coef_[0], peer.decision_function(X)), abs=1)
    assert ours < len(X) - 10  # what weights of zero would give
    assert np.abs(slopes).max() > 0.5


def test_rounding_does_not_decide_rows_on_a_boundary():
    X, y = position(3, "count-ones", irrelevant=7)
    model = PairwiseSVMClassifier().fit(X, y)
    before = model.predict(X)
    assert (before != y).mean() == pytest.approx((2 + 15 / 2) / 64, abs=0.01)  # see the docs
    model.weights_ += 1e-12
    np.testing.assert_array_equal(model.predict(X[::-1])[::-1], before)


def test_categories_missing_values_and_the_description():
    X = pd.DataFrame({"colour": ["red", "green", "blue"] * 20, "size": [5, np.nan, 5, 5] * 15})
    model = PairwiseSVMClassifier().fit(X, np.where(X["colour"] == "green", "go", "stop"))
    assert model.predict(X.head(3)).tolist() == ["stop", "go", "stop"]
    assert model.describe().startswith("stop over go if ")
    assert re.search(r"- 1\.3\d \[colour = green]", model.describe())


def test_too_many_classes_are_refused():
    with pytest.raises(ValueError, match="at most 200 classes"):
        PairwiseSVMClassifier().fit(np.arange(900.0)[:, None], np.arange(900) // 3)


def test_scikit_learns_checks():
    check_estimator(PairwiseSVMClassifier(), on_skip=None)
