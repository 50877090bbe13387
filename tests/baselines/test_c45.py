import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.datasets import load_iris
from sklearn.utils.estimator_checks import check_estimator

from linkagelab.baselines.c45 import C45Classifier
from linkagelab.problems.hierarchical import Problem
from linkagelab.problems.spec import ProblemSpec

GOLF = pd.DataFrame(
    {
        "outlook": [{"s": "sunny", "o": "overcast", "r": "rainy"}[day] for day in "ssorrrossrsoor"],
        "temperature": [85, 80, 83, 70, 68, 65, 64, 72, 69, 75, 75, 72, 81, 71],
        "humidity": [85, 90, 86, 96, 80, 70, 65, 95, 70, 80, 70, 90, 75, 91],
        "windy": [flag == "1" for flag in "01000110001101"],
    }
)
PLAY = ["yes" if flag == "1" else "no" for flag in "00111010111110"]


def test_quinlans_golf_tree():
    model = C45Classifier().fit(GOLF, PLAY)
    assert model.describe().splitlines() == [
        "outlook = overcast: yes (4)",
        "outlook = rainy",
        "|   windy = False: yes (3)",
        "|   windy = True: no (2)",
        "outlook = sunny",
        "|   humidity <= 75: yes (2)",
        "|   humidity > 75: no (3)",
    ]
    assert (model.n_nodes_, model.n_leaves_) == (8, 5)
    assert model.attributes_used_ == ["outlook", "humidity", "windy"]


@pytest.mark.parametrize("outlook", [None, "foggy"])
def test_a_missing_or_unseen_value_takes_every_branch(outlook):
    day = GOLF.head(1).assign(outlook=outlook)  # humid and calm: only the 5 sunny days say no
    assert C45Classifier().fit(GOLF, PLAY).predict_proba(day)[0] == pytest.approx([5 / 14, 9 / 14])


@pytest.mark.parametrize("scale", [1, 1e-9, 1e300])
def test_the_unit_of_a_number_does_not_matter(scale):
    X, y = load_iris(return_X_y=True)
    model = C45Classifier().fit(X * scale, y)
    assert (model.n_nodes_, model.score(X * scale, y)) == (9, 0.98)


def test_the_position_tree_of_the_study():
    spec = ProblemSpec(low="position", block_size=2, high="decoder", blocks=3, irrelevant=4)
    model = C45Classifier().fit(*Problem(spec).enumerate())
    assert (model.n_nodes_, model.n_leaves_) == (53, 27)


def test_a_tree_may_be_a_single_leaf():
    model = C45Classifier().fit([[np.nan, 2]] * 5, list("aabbb"))
    assert model.describe() == "b (5/2)"


@given(st.integers(0, 2**32 - 1), st.integers(5, 300))
def test_leaves_share_out_all_training_rows(seed, rows):
    rng = np.random.default_rng(seed)
    X = pd.DataFrame({"a": rng.normal(size=rows), "b": rng.choice(list("pqrs"), rows)})
    y = (X["a"] > 0) + rng.integers(0, 2, rows) * (X["b"] > "p")
    X = X.mask(rng.random(X.shape) < 0.2)
    model = C45Classifier().fit(X, y)
    leaves = model.tree_.counts[model.tree_.nodes[:, 0] < 0]
    assert leaves.sum(axis=0) == pytest.approx(np.unique(y, return_counts=True)[1], abs=1e-3)
    assert model.predict_proba(X).sum(axis=1) == pytest.approx(1)


@pytest.mark.parametrize("setting", [{"confidence": 0.9}, {"min_leaf": 0}])
def test_settings_out_of_range(setting):
    with pytest.raises(ValueError, match=next(iter(setting))):
        C45Classifier(**setting).fit(GOLF, PLAY)


def test_scikit_learns_checks():
    check_estimator(C45Classifier(), on_skip=None)
