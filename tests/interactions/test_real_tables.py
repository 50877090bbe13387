"""What real tables bring: order, gaps, repeated rows, weights, covariates and correlation."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit, ndtr
from sklearn.datasets import load_wine

from linkagelab.interactions.estimator import LinkageClassifier, LinkageRegressor, from_dict


@pytest.fixture
def rng():
    return np.random.default_rng(0)


def fit(X, y, sample_weight=None, subjects=None, **settings):
    kind = LinkageRegressor if np.asarray(y).dtype.kind == "f" else LinkageClassifier
    return kind(random_state=0, **settings).fit(X, y, sample_weight, subjects)


def draw(rng, chances):
    return (rng.random(len(chances)) < chances).astype(int)


def found(model):
    return set(map(frozenset, model.groups_))


def test_the_order_of_rows_and_columns_changes_nothing():
    X, y = load_wine(return_X_y=True, as_frame=True)
    shuffled = X.sample(frac=1, random_state=1).sample(frac=1, axis=1, random_state=1)
    first, second = fit(X, y), fit(shuffled, y[shuffled.index])
    assert found(first) == found(second) != set()
    assert first.summary().p_value.tolist() == pytest.approx(
        second.summary().p_value.tolist(), rel=1e-3
    )


def test_main_effects_are_judged_given_one_another(rng):
    X = 0.9**0.5 * rng.normal(size=(4000, 1)) + 0.1**0.5 * rng.normal(size=(4000, 3))
    X = np.column_stack([X, rng.normal(size=(4000, 2))])
    summary = fit(X, draw(rng, expit(1.5 * X[:, 0] + 0.4 * X[:, 3]))).summary()
    assert summary[["group", "stand_ins"]].to_numpy().tolist() == [[(0,), (1, 2)], [(3,), ()]]


def test_a_covariate_explains_its_proxy_and_is_not_reported(rng):
    age = rng.normal(size=1500)
    X = pd.DataFrame({"age": age, "grey": age + rng.normal(size=1500), "dose": rng.random(1500)})
    y = draw(rng, expit(age + 2 * X.dose - 1))
    assert fit(X, y, covariates=["age"]).groups_ == [("dose",)]
    assert ("grey",) in fit(X.drop(columns="age"), y).groups_
    with pytest.raises(ValueError, match="'weight', which is not a column"):
        fit(X, y, covariates=["weight"])


def test_focus_reports_only_its_groups_with_a_smaller_correction(rng):
    X = rng.normal(size=(1000, 12))
    y = 0.3 * X[:, 0] * X[:, 1] + 0.3 * X[:, 2] * X[:, 3] + rng.normal(size=1000)
    wide, narrow = fit(X, y), fit(X, y, focus=[0])
    assert (sorted(wide.groups_), narrow.groups_) == ([(0, 1), (2, 3)], [(0, 1)])
    assert fit(X, y, max_order=1).groups_ == []
    y = 0.3 * X[:, 0] * X[:, 1] + rng.normal(size=1000)
    wide, narrow = (fit(X, y, focus=focus).summary().interaction_p[0] for focus in (None, [0]))
    assert wide / narrow == pytest.approx(66 / 11, rel=0.2)


def test_counts_are_the_rows_that_they_count():
    X = pd.DataFrame({"smoker": [0, 0, 1, 1] * 2, "gene": [0, 1] * 4})
    y, counts = np.repeat([0, 1], 4), np.array([270, 260, 255, 120, 30, 40, 45, 180])
    weighted, repeated = fit(X, y, counts), fit(X.loc[X.index.repeat(counts)], y.repeat(counts))
    assert weighted.groups_ == [("smoker", "gene")]
    assert weighted.summary().equals(repeated.summary())
    assert weighted.effects(("smoker", "gene")).change[1] == pytest.approx(
        (180 / 120) / (45 / 255) / ((40 / 260) / (30 / 270)), rel=0.01
    )


def test_copying_every_row_adds_no_evidence(rng):
    X = rng.normal(size=(400, 4))
    y = draw(rng, expit(X[:, 0]))
    once, copied = fit(X, y), fit(np.tile(X, (5, 1)), np.tile(y, 5))
    assert copied.groups_ == once.groups_ == [(0,)]
    assert np.log(copied.summary().p_value[0]) == pytest.approx(np.log(once.summary().p_value[0]))
    assert "2,000 rows as 400" in copied.notes_[0]


def test_a_column_of_subjects_is_taken_as_such(rng):
    X = pd.DataFrame(np.repeat(rng.integers(3, size=(150, 6)), 4, axis=0)).add_prefix("trait")
    X["visit"], X["id"] = rng.normal(size=600), np.repeat([f"P{i}" for i in range(150)], 4)
    model = fit(X, np.repeat(rng.integers(2, size=150), 4))
    assert model.groups_ == []
    assert "id was taken to identify subjects" in model.notes_[0]
    assert "id" not in model.attributes_used_


def test_an_interaction_that_depends_on_the_scale_is_only_a_candidate(rng):
    X = rng.binomial(2, 0.3, (50_000, 4))
    risks = draw(rng, ndtr(X[:, 0] + X[:, 1] - 2.5))
    sizes = np.exp(X[:5000, :2].sum(1) + rng.normal(size=5000) / 2)
    for y in risks, sizes:
        model = fit(X[: len(y)], y)
        assert sorted(model.groups_) == [(0,), (1,)]
        nearest = model.candidates().set_index("group").reason
        assert nearest[[(0, 1)]].item() == "depends on the scale"


def test_a_floor_is_no_interaction(rng):
    X = rng.normal(size=(1500, 4))
    model = fit(X, np.maximum(X[:, 0] + X[:, 1] + rng.normal(size=1500), 0))
    assert sorted(model.groups_) == [(0,), (1,)]
    assert model.predict(X).min() == 0


def test_being_missing_is_a_main_effect_and_never_part_of_an_interaction(rng):
    X = rng.normal(size=(2000, 3))
    gone = rng.random(2000) < 0.3
    y = draw(rng, expit(2 * gone + gone * X[:, 1] - 1))
    X[gone, 0] = np.nan
    model = fit(X, y)
    assert (0,) in model.groups_
    assert max(map(len, model.groups_)) == 1
    assert "(missing)" in model.profile((0,)).x.tolist()
    assert model.predict_proba([[np.nan, 0, 0]])[0, 1] == pytest.approx(expit(1), abs=0.06)


def test_missing_and_unseen_values_are_averaged_over(rng):
    X = pd.DataFrame({"dose": rng.random(2000), "ward": rng.choice(["a", "b"], 2000, p=[0.8, 0.2])})
    model = fit(X, draw(rng, expit(12 * (X.dose - 0.7) + 3 * (X.ward == "b"))))
    for column, value in ("dose", np.nan), ("ward", "new"), ("ward", None):
        row = {"dose": 0.6, "ward": "a"}
        averaged = model.predict_proba(pd.DataFrame(row | {column: X[column]})).mean(0)
        unknown = model.predict_proba(pd.DataFrame([row | {column: value}]))[0]
        assert unknown == pytest.approx(averaged, abs=0.015)


def test_version_1_models_average_too():
    model = from_dict(json.loads(Path(__file__).with_name("model-version-1.json").read_text()))
    doses = model.group_table(("ward", "dose")).sum(axis=1).groupby("dose").sum()
    each = model.predict_proba(pd.DataFrame({"ward": "east", "dose": doses.index.astype(float)}))
    unknown = model.predict_proba(pd.DataFrame({"ward": ["east"], "dose": [np.nan]}))[0]
    assert unknown == pytest.approx(np.average(each, axis=0, weights=doses), abs=0.02)
    assert 0.2 < unknown[0] < 0.8


def test_a_regressors_effects_and_predictions_survive_saving(rng):
    X = pd.DataFrame(
        {"salt": rng.random(800) * 10, "ill": rng.integers(2, size=800), "z": rng.random(800)}
    )
    y = pd.Series(120 + X.salt * (1 + 2 * X.ill) + rng.normal(size=800), name="pressure")
    model = fit(X, y)
    copy = from_dict(json.loads(json.dumps(model.to_dict(), allow_nan=False)))
    assert isinstance(copy, LinkageRegressor)
    assert copy.groups_ == [("salt", "ill")]
    assert copy.predict(X).tolist() == model.predict(X).tolist()
    assert copy.describe() == model.describe()
    effects = copy.effects(("salt", "ill"))
    assert effects.equals(model.effects(("salt", "ill")))
    salt = effects.given.str.removeprefix("salt = ").astype(float)
    assert effects.estimate.tolist() == pytest.approx((2 * salt).tolist(), abs=0.3)
    with pytest.raises(ValueError, match="but a LinkageRegressor"):
        LinkageClassifier.from_dict(model.to_dict())
