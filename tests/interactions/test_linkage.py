import numpy as np
import pandas as pd
import pytest
from scipy.special import expit
from sklearn.utils.estimator_checks import check_estimator

from linkagelab.interactions.blocks import find_linkage
from linkagelab.interactions.estimator import LinkageClassifier, LinkageRegressor
from linkagelab.problems.hierarchical import Problem
from linkagelab.problems.spec import ProblemSpec


@pytest.fixture
def rng():
    return np.random.default_rng(0)


def fit(X, y, **settings):
    return LinkageClassifier(random_state=0, **settings).fit(X, y)


def draw(rng, chances):
    return (rng.random(len(chances)) < chances).astype(int)


@pytest.mark.parametrize(
    ("shape", "rows"),
    [
        ({"block_size": 3, "blocks": 6, "irrelevant": 82}, 5000),
        ({"block_size": 3, "blocks": 6, "irrelevant": 30, "noise": 0.1}, 5000),
        ({"block_size": 3, "blocks": 11}, 10_000),
        ({"block_size": 5, "blocks": 6}, 5000),
        ({"block_size": [2, 4, 3, 1, 4, 2], "blocks": 6}, 3000),
        ({"block_size": 3, "blocks": 4, "high": "count-ones"}, 2000),
    ],
)
def test_hidden_parities_give_their_blocks(shape, rows, rng):
    spec = {"low": "parity", "high": "multiplexer", "coding": "shuffled", **shape}
    problem = Problem(ProblemSpec(**spec))
    model = fit(*problem.sample(rows, rng))
    assert model.blocks_ == sorted(tuple(sorted(block)) for block in problem.blocks)
    assert model.score(*problem.sample(2000, rng, noisy=False)) >= 0.995


@pytest.mark.parametrize(("address", "rows"), [(2, 500), (3, 300), (4, 900), (6, 10_000)])
def test_a_multiplexers_groups_overlap(address, rows, rng):
    width = address + 2**address
    model = fit(*Problem(ProblemSpec(high="multiplexer", blocks=width)).sample(rows, rng))
    assert sorted(model.groups_) == [(*range(address), j) for j in range(address, width)]
    assert model.blocks_ == [(j,) for j in range(width)]


def test_an_exact_fit_is_significant_as_a_whole():
    model = fit(*Problem(ProblemSpec(high="multiplexer", blocks=6)).enumerate())
    assert sorted(model.groups_) == [(0, 1, j) for j in range(2, 6)]


def test_a_search_is_exact_only_if_its_blocks_hold_all_that_matters(rng):
    X = rng.integers(2, size=(40, 6)).astype(np.uint16)
    y, sizes = X[:, 0] ^ X[:, 1], np.full(6, 2)
    assert find_linkage(X, sizes, y, rng).exact
    doubted = find_linkage(X, sizes, y, rng, alpha=1e-30)
    assert (doubted.blocks, doubted.exact) == ([], False)


def test_five_genotypes_without_any_lower_effect(rng):
    X = rng.binomial(2, 0.5, (1600, 20))
    assert fit(X, X[:, 3:8].sum(1) % 2).groups_ == [(3, 4, 5, 6, 7)]


def test_an_effect_spread_over_a_hundred_cells(rng):
    X, table = rng.integers(10, size=(2000, 8)), rng.normal(size=(10, 10))
    table -= table.mean(0) + table.mean(1)[:, None] - table.mean()
    assert fit(X, draw(rng, expit(table[X[:, 2], X[:, 5]]))).groups_ == [(2, 5)]


@pytest.mark.parametrize("seed", range(3))
def test_a_weak_triple_spread_over_all_its_cells(seed):
    rng = np.random.default_rng(seed)
    X = rng.integers(3, size=(2000, 20))
    assert fit(X, draw(rng, 0.425 + 0.225 * (X[:, :3].sum(1) % 3 == 0))).groups_ == [(0, 1, 2)]


@pytest.mark.parametrize("seed", [0, 1])
def test_two_pairs_that_share_a_member_are_no_triple(seed):
    rng = np.random.default_rng(seed)
    X = rng.binomial(2, 0.4, (1000, 12))
    y = draw(rng, 0.1 + 0.4 * (X[:, :2].sum(1) % 2) + 0.4 * (X[:, 1:3].sum(1) % 2))
    assert sorted(fit(X, y).groups_) == [(0, 1), (1, 2)]


def test_numbers_text_and_missing_values(rng):
    X = pd.DataFrame(rng.normal(size=(2000, 3)), columns=["dose", "age", "noise"])
    X["ward"] = rng.choice(["east", "west", None], 2000, p=[0.45, 0.45, 0.1])
    y = np.where((X["dose"] > 0.5) ^ (X["ward"] == "east"), "ill", "well")
    model = fit(X[:1500], y[:1500])
    assert model.groups_ == model.blocks_ == [("dose", "ward")]
    assert model.score(X[1500:], y[1500:]) > 0.98
    table = model.group_table(["ward", "dose"])
    assert table.index.names == ["dose", "ward"]
    assert table.sum().to_dict() == pd.Series(y[:1500]).value_counts().to_dict()
    assert "(missing)" in table.index.levels[1]


@pytest.mark.parametrize("seed", range(3))
def test_numbers_that_matter_in_the_middle_of_their_range(seed):
    rng = np.random.default_rng(seed)
    X = rng.random((6000, 20))
    odd = ((X[:, :2] > 0.36) & (X[:, :2] < 0.84)).sum(1) % 2
    model = fit(X[:1100], draw(rng, 0.3 + 0.4 * odd)[:1100])
    assert model.groups_ == [(0, 1)]
    assert model.score(X[1100:], odd[1100:]) > 0.92


@pytest.mark.parametrize("shares", [[0.5, 0.5], [0.95, 0.05], [0.6, 0.3, 0.05, 0.03, 0.02]])
def test_shuffled_labels_rarely_give_a_group(shares, rng):
    X = rng.integers([2, 3, 3, 10, 10, 1000], size=(300, 6))
    fits = [fit(X, rng.choice(len(shares), 300, p=shares)) for _ in range(40)]
    assert sum(bool(model.groups_) for model in fits) <= 2


@pytest.mark.parametrize(
    "chance",
    [lambda a, b: 0.02 + 0.2 * a + 0.25 * b, lambda a, b: expit(-3 + 1.5 * a + 2 * b)],
    ids=["probabilities", "log-odds"],
)
def test_effects_that_add_up_are_no_interaction(chance, rng):
    X = rng.binomial(2, 0.3, (10_000, 6))
    summary = fit(X, draw(rng, chance(X[:, 0], X[:, 1]))).summary()
    assert sorted(summary["group"]) == [(0,), (1,)]
    assert summary["interaction_p"].isna().all()


def test_a_conjunction_is_an_interaction(rng):
    X = rng.integers(2, size=(500, 5))
    assert fit(X, X[:, 1] & X[:, 3]).groups_ == [(1, 3)]


@pytest.mark.parametrize("flipped", [0, 0.05])
def test_copies_do_not_multiply_findings(flipped, rng):
    X = rng.integers(2, size=(3000, 8))
    y = draw(rng, 0.2 + 0.6 * (X[:, 0] ^ X[:, 7]))
    X[:, :3] = X[:, [0]] ^ (rng.random((3000, 3)) < flipped)
    ((group, stand_ins),) = fit(X, y).summary()[["group", "stand_ins"]].to_numpy()
    assert len(group) == 2
    assert sorted(group + stand_ins) == [0, 1, 2, 7]


@pytest.mark.parametrize("seed", range(3))
def test_correlated_columns_do_not_echo_a_cause(seed):
    rng = np.random.default_rng(seed)
    hidden = 0.77 * rng.normal(size=(3000, 1)) + 0.63 * rng.normal(size=(3000, 8))
    X = np.floor(6 * np.exp(hidden)).clip(0, 40)
    y = draw(rng, 0.05 + (X[:, 0] + X[:, 1]) / 90)
    assert sorted(fit(pd.DataFrame(X).astype(str), y).groups_) == [(0,), (1,)]


def test_probabilities_and_effect_are_those_of_the_source(rng):
    X = rng.integers(2, size=(6000, 10))
    chances = 0.2 + 0.6 * (X[:, 0] ^ X[:, 1])
    model = fit(X, draw(rng, chances))
    assert model.predict_proba(X)[:, 1] == pytest.approx(chances, abs=0.04)
    row = model.summary().iloc[0]
    assert row["effect"] == pytest.approx(0.36, abs=0.03)
    assert max(row["p_value"], row["interaction_p"]) < 1e-50


def test_it_says_how_far_the_search_was_exhaustive(rng):
    X = rng.integers(2, size=(500, 40))
    y = X[:, :5].sum(1) % 2
    hasty, thorough = fit(X, y, effort=0.01), fit(X, y)
    assert (hasty.exhaustive_order_, hasty.groups_) == (3, [])
    assert "Orders above 3 were not" in hasty.summary().attrs["search"]
    assert thorough.groups_ == [(0, 1, 2, 3, 4)]
    assert thorough.summary()["exhaustive"].all()


def test_threads_change_nothing_on_a_wide_table(rng, capsys):
    X = rng.binomial(2, 0.4, (800, 600))
    y = draw(rng, 0.2 + 0.6 * ((X[:, 9] == 1) ^ (X[:, 555] == 1)))
    one, two = fit(X, y, effort=0.1), fit(X, y, effort=0.1, n_jobs=2, verbose=True)
    assert one.groups_ == [(9, 555)]
    assert one.describe() == two.describe()
    assert "Searching" in capsys.readouterr().err


def test_nothing_to_learn():
    constant = fit(np.ones((8, 2)), [0, 1, 1, 1] * 2)
    assert constant.summary().empty
    assert constant.predict_proba([[1, 1]])[0] == pytest.approx([0.25, 0.75], abs=0.01)
    assert fit(np.eye(3), ["only"] * 3).predict(np.eye(3)).tolist() == ["only"] * 3


def test_too_many_classes_are_refused():
    with pytest.raises(ValueError, match="300 classes"):
        fit(np.zeros((900, 1)), np.arange(900) % 300)


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("kind", [LinkageClassifier, LinkageRegressor])
def test_it_is_a_scikit_learn_estimator(kind):
    check_estimator(kind())


@pytest.mark.parametrize("seed", range(4))
def test_a_pair_whose_cells_are_the_classes_is_a_pair(seed):
    X = np.random.default_rng(seed).integers(3, size=(900, 6))
    assert LinkageClassifier(random_state=0).fit(X, 3 * X[:, 1] + X[:, 4]).groups_ == [(1, 4)]
