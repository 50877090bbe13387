import pickle

import numpy as np
import pandas as pd
import pytest
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.utils.estimator_checks import parametrize_with_checks

from linkagelab import XCSClassifier
from linkagelab.problems.hierarchical import Problem
from linkagelab.problems.spec import ProblemSpec

MUX11 = Problem(ProblemSpec(high="multiplexer", blocks=11))
VARIANTS = [
    {"crossover": "none", "mutation": "niche"},
    {"crossover": "uniform"},
    {"crossover": "one-point"},
    {"crossover": "two-point"},
    {"crossover": "informed", "blocks": [[0, 1, 2]]},
    {"crossover": "ecga"},
    {"crossover": "ecga", "local_sample": 0, "mcmc_steps": 4},
    {"crossover": "boa"},
    {"crossover": "boa", "mcmc_steps": 11},
    {"crossover": "guided"},
]


def name(settings):
    return "-".join(map(str, settings.values()))


def small(**settings):
    return XCSClassifier(**{"population_size": 2000, "random_state": 0, **settings})


def mixed_table(n, seed):
    rng = np.random.default_rng(seed)
    table = pd.DataFrame(
        {
            "colour": rng.choice(["red", "green", "blue"], n),
            "size": rng.normal(size=n),
            "noise": rng.random(n),
            "class": rng.choice(["a", "b"], n),
        }
    )
    table.loc[rng.random(n) < 0.15, "size"] = np.nan
    labels = np.where((table["colour"] == "red") == (table["size"] > 0), "keep", "sell")
    return table, np.where(table["size"].isna(), "ask", labels)


@parametrize_with_checks([XCSClassifier(population_size=500, steps=4000)])
def test_scikit_learn_conventions(estimator, check):
    check(estimator)


@pytest.mark.parametrize("variant", VARIANTS, ids=name)
def test_every_variant_solves_the_multiplexer(variant):
    X, y = MUX11.enumerate()
    assert small(steps=80_000, **variant).fit(X, y).score(X, y) >= 0.99


@pytest.mark.parametrize("crossover", ["uniform", "ecga", "boa", "guided"])
def test_learns_nominal_numeric_and_missing_values_and_three_classes(crossover):
    model = small(crossover=crossover, steps=60_000).fit(*mixed_table(1500, 0))
    assert model.score(*mixed_table(500, 1)) > 0.95


@pytest.mark.parametrize("crossover", ["uniform", "boa", "guided"])
def test_batches_pickling_and_predicting_change_nothing(crossover):
    X, y = MUX11.sample(25_000, np.random.default_rng(0))
    whole = small(crossover=crossover).partial_fit(X, y)
    pieces = small(crossover=crossover)
    for part in np.split(np.arange(len(y)), [1, 777, 12_345]):
        pieces.partial_fit(X[part], y[part], classes=[0, 1]).predict(X[:50])
        pieces = pickle.loads(pickle.dumps(pieces))
    pd.testing.assert_frame_equal(whole.rules(compact=False), pieces.rules(compact=False))


def test_seeds_differ():
    X, y = MUX11.enumerate()
    first, second = (small(steps=500, random_state=s).fit(X, y).predict_proba(X) for s in (0, 1))
    assert not np.array_equal(first, second)


def test_a_stream_may_show_its_values_late():
    X, y = mixed_table(40_000, 0)
    model = small(crossover="uniform")
    for part in np.split(np.arange(len(y)), [1, 2, 3, 10, 200]):
        model.partial_fit(X.iloc[part], y[part], classes=["ask", "keep", "sell"])
    assert model.score(*mixed_table(500, 1)) > 0.95


def test_the_solved_multiplexer_compacts_to_its_sixteen_rules():
    X, y = MUX11.enumerate()
    columns = ["a2", "a1", "a0", *(f"d{i}" for i in range(8))]
    rules = XCSClassifier(random_state=0).fit(pd.DataFrame(X, columns=columns), y).rules()
    found = {"".join(map(str, row)) for row in rules[[*columns, "class"]].to_numpy()}
    assert len(rules) == 16
    assert found == {
        f"{address:03b}{'#' * address}{value}{'#' * (7 - address)}{value}"
        for address in range(8)
        for value in (0, 1)
    }


def test_rules_speak_in_the_users_words():
    model = small(steps=60_000).fit(*mixed_table(1500, 0))
    rules = model.rules()
    assert set(rules["colour"]) <= {"#", "red", "green", "blue"}
    assert set(rules["class_"]) == {"ask", "keep", "sell"}
    assert "if size is (missing) then ask" in model.describe()


def test_a_row_that_no_rule_matches_gets_the_class_frequencies():
    X = pd.DataFrame({"shape": ["round"] * 30 + ["flat"] * 10})
    model = small(dont_care_rate=0, mutation_rate=0, crossover="none").fit(X, X["shape"])
    np.testing.assert_allclose(model.predict_proba(pd.DataFrame({"shape": ["?"]})), [[0.25, 0.75]])


def test_grid_search_with_roc_auc():
    X, y = MUX11.sample(600, np.random.default_rng(0))
    grid = {"xcsclassifier__steps": np.array([10, 30_000])}
    search = GridSearchCV(make_pipeline(small()), grid, scoring="roc_auc", cv=2)
    assert search.fit(X, np.array(["no", "yes"])[y]).best_index_ == 1


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"crossover": "baa"}, "'crossover' parameter .* 'boa'"),
        ({"mutation_rate": 2}, "'mutation_rate' parameter .* less than or equal to 1"),
        ({"crossover": "informed"}, "needs `blocks`"),
        ({"crossover": "informed", "blocks": [[0, 11]]}, "below 11"),
        ({"crossover": "informed", "blocks": [[0, 1], [1]]}, "disjoint"),
    ],
)
def test_bad_settings_are_named(settings, message):
    with pytest.raises(ValueError, match=message):
        small(**settings).fit(*MUX11.enumerate())


def test_an_undeclared_label_is_refused():
    model = small().partial_fit([[0], [1]], ["a", "b"])
    with pytest.raises(ValueError, match=r"\['c'\] are not among"):
        model.partial_fit([[0]], ["c"])


def test_verbose_shows_progress(capsys):
    small(steps=2000, verbose=True).fit(*MUX11.enumerate())
    assert "2.00k/2.00k" in capsys.readouterr().err
