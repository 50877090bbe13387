import pickle
import re
import tracemalloc

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.utils.estimator_checks import check_estimator

from linkagelab.gesmc.estimator import GESMCClassifier
from linkagelab.gesmc.schemata import FoldedRows, Structure
from linkagelab.problems.hierarchical import Problem
from linkagelab.problems.spec import ProblemSpec


def slides(low, high, size):
    spec = ProblemSpec(low=low, high=high, block_size=size, blocks=6 // size, irrelevant=9)
    return Problem(spec).enumerate()


def multiplexer(irrelevant):
    return Problem(ProblemSpec(high="multiplexer", blocks=6, irrelevant=irrelevant)).enumerate()


def merged(model):
    return [group for group in model.groups_ if len(group) > 1]


def evaluate(formula, X):
    code = re.sub(r"(?<=\d) (?=~?x)", " * ", formula)
    code = re.sub(r"~(x\d+)", r"(1 - \1)", code)
    return eval(code, {f"x{j}": column.astype(float) for j, column in enumerate(X.T)})


@given(seed=st.integers(0, 999), rows=st.integers(30, 200), nominal=st.booleans())
def test_the_scorer_equals_lstsq(seed, rows, nominal):
    rng = np.random.default_rng(seed)
    sizes = rng.integers(2, 5, 5)
    columns, labels = rng.integers(sizes, size=(rows, 5)).T, rng.integers(3, size=rows)
    targets = np.eye(3) if nominal else np.array([[0.0], [1.0], [5.0]])
    sample = FoldedRows(columns, sizes, labels, targets, rng.permutation(rows))
    groups = [(0, 2), (1, 2), (3, 4)]
    design = np.hstack([np.eye(sample.n_cells(group))[sample.cells(group)] for group in groups])
    centred = targets[labels] - targets[labels].mean(0)
    expected = []
    for test in (sample.folds == fold for fold in range(10)):
        solution = np.linalg.lstsq(design[~test], centred[~test])[0]
        expected.append(((design[test] @ solution - centred[test]) ** 2).sum(1).mean())
    assert Structure(sample, groups).score.errors == pytest.approx(expected, rel=1e-3)
    parent = Structure(sample, [(0, 2), (1, 2), (3,), (4,)])
    assert parent.score_with((3, 4)).errors == pytest.approx(expected, rel=1e-3)


def test_counting_row_by_row_equals_counting_by_bitsets(monkeypatch):
    rng = np.random.default_rng(0)
    sizes = np.array([2, 5, 3, 7])
    columns, labels = rng.integers(sizes, size=(3000, 4)).T, rng.integers(40, size=3000)
    sample = FoldedRows(columns, sizes, labels, np.eye(40), rng.permutation(3000))
    errors = []
    for bits in (0, 10**9):
        monkeypatch.setattr("linkagelab.gesmc.schemata.BITS_PER_INCREMENT", bits)
        errors.append(Structure(sample, [(0, 2), (1,), (3,)]).score_with((1, 3)).errors)
    np.testing.assert_array_equal(*errors)


@pytest.mark.parametrize(
    ("low", "high", "count"),
    [
        ("position", "decoder", 2),
        ("position", "count-ones", 2),
        ("parity", "decoder", 3),
        ("parity", "count-ones", 3),
    ],
)
def test_two_bit_problems_give_the_printed_groups(low, high, count):
    X, y = slides(low, high, 2)
    model = GESMCClassifier(random_state=0).fit(X, y)
    assert model.score(X, y) == 1
    assert len(merged(model)) == count
    assert set(merged(model)) <= {(0, 1), (2, 3), (4, 5)}
    assert sorted(j for group in model.groups_ for j in group) == list(range(15))
    assert model.attributes_used_ == list(range(6))
    assert evaluate(model.formula(), X) == pytest.approx(model.surrogate(X), abs=1e-3)
    assert len(model.formula()) < 120


@pytest.mark.parametrize("low", ["position", "parity"])
@pytest.mark.parametrize("high", ["decoder", "count-ones"])
def test_merging_three_solves_three_bit_problems(low, high):
    X, y = slides(low, high, 3)
    model = GESMCClassifier(max_merge=3, random_state=0).fit(X, y)
    assert model.score(X, y) == 1
    assert merged(model) == [(0, 1, 2), (3, 4, 5)]


def test_pairs_give_no_guidance_to_three_bit_parity():
    X, y = slides("parity", "count-ones", 3)
    alone = [(3,), (4,), (5,)]
    order = np.random.default_rng(0).permutation(len(y))
    sample = FoldedRows(X.T, np.full(15, 2), y, np.arange(3.0)[:, None], order)
    first, second, third = (
        Structure(sample, [*groups, *alone]).score.errors.mean()
        for groups in ([(0,), (1,), (2,)], [(0, 1), (2,)], [(0, 1, 2)])
    )
    assert [first, second, third] == pytest.approx([0.5, 0.5, 0.25], abs=0.002)
    assert GESMCClassifier(random_state=0).fit(X, y).score(X, y) == pytest.approx(0.5)


def test_annealing_escapes_where_greed_is_stuck():
    X = np.random.default_rng(0).integers(2, size=(2000, 6))
    y = X[:, :3].sum(1) % 2
    assert GESMCClassifier(random_state=0).fit(X, y).score(X, y) < 0.6
    model = GESMCClassifier(annealing_steps=40, random_state=0).fit(X, y)
    assert model.score(X, y) == 1
    assert model.attributes_used_ == [0, 1, 2]


def test_annealing_starts_anew_after_each_success():
    X = np.random.default_rng(0).integers(2, size=(2000, 12))
    y = X.reshape(-1, 4, 3).sum(2) % 2 @ [8, 4, 2, 1]
    models = [
        GESMCClassifier(annealing_steps=12, labels="ordinal", random_state=s) for s in range(12)
    ]
    blocks_found = [len(model.fit(X, y).attributes_used_) / 3 for model in models]
    assert np.mean(blocks_found) > 1.5


@pytest.mark.parametrize("irrelevant", [0, 5])
def test_overlap_gives_the_multiplexers_four_groups(irrelevant):
    X, y = multiplexer(irrelevant)
    model = GESMCClassifier(overlap=True, random_state=0).fit(X, y)
    assert merged(model) == [(0, 1, 2), (0, 1, 3), (0, 1, 4), (0, 1, 5)]
    assert evaluate(model.formula(), X) == pytest.approx(y)


def test_without_the_stop_the_multiplexer_is_one_group():
    model = GESMCClassifier(zero_error_stop=False, random_state=0).fit(*multiplexer(5))
    assert merged(model) == [(0, 1, 2, 3, 4, 5)]


@pytest.mark.parametrize("names", [["c", "a", "b"], [2, 0, 1], [7, 100, -3], ["y", "x"]])
def test_renaming_classes_changes_no_prediction(names):
    rng = np.random.default_rng(1)
    X, new = rng.integers(4, size=(2, 300, 5))
    y = (X[:, 0] + X[:, 1] * (rng.random(300) < 0.8)) % len(names)
    plain = GESMCClassifier(random_state=0).fit(X, y).predict(new)
    renamed = GESMCClassifier(random_state=0).fit(X, np.array(names)[y]).predict(new)
    assert renamed.tolist() == np.array(names)[plain].tolist()


@pytest.mark.parametrize("names", [[0, 1, 2], [1, 0, 2], [0, 2, 1]])
def test_one_error_free_table_proves_no_order(names):
    X = np.random.default_rng(0).choice(3, size=(300, 2), p=[0.6, 0.3, 0.1]).astype(float)
    model = GESMCClassifier(random_state=0).fit(X, np.array(names)[X[:, 0].astype(int)])
    assert not model.ordinal_
    assert model.predict([[np.nan, 0]]) == names[0]


def test_an_ordered_categorical_is_read_in_its_order():
    X = np.random.default_rng(0).integers(2, size=(200, 2))
    y = pd.Series(pd.Categorical.from_codes(X.sum(1), ["low", "mid", "high"], ordered=True))
    model = GESMCClassifier(random_state=0).fit(X, y)
    assert model.ordinal_
    assert model.surrogate(X) == pytest.approx(X.sum(1), abs=1e-4)
    assert model.predict(X).tolist() == y.tolist()


def test_mixed_columns_with_missing_and_unseen_values():
    rng = np.random.default_rng(0)
    X = pd.DataFrame({"colour": rng.choice(["red", "blue", None], 800), "size": rng.random(800)})
    y = np.where(X["colour"].isna() ^ (X["size"] > X["size"].median()), "yes", "no")
    model = pickle.loads(pickle.dumps(GESMCClassifier(random_state=0).fit(X, y)))
    assert model.groups_ == [("colour", "size")]
    assert model.score(X, y) == 1
    assert "[colour = (missing)]" in model.describe()
    odd = pd.DataFrame({"colour": ["green"], "size": [np.nan]})
    assert model.predict_proba(odd).sum() == pytest.approx(1)


def test_a_wide_table_keeps_its_pure_pair():
    X = np.random.default_rng(0).integers(2, size=(600, 500))
    model = GESMCClassifier(random_state=0).fit(X, X[:, 7] ^ X[:, 400])
    assert merged(model) == [(7, 400)]
    assert model.attributes_used_ == [7, 400]


def test_too_many_merges_are_refused():
    X = np.random.default_rng(0).integers(2, size=(400, 100))
    with pytest.raises(ValueError, match="max_merge=5 gives"):
        GESMCClassifier(max_merge=5).fit(X, np.arange(400) % 2)


@pytest.mark.filterwarnings("ignore")
def test_it_is_a_scikit_learn_estimator():
    check_estimator(GESMCClassifier())


@pytest.mark.parametrize("low", ["position", "parity"])
@pytest.mark.parametrize("high", ["decoder", "count-ones"])
def test_the_slides_search_makes_no_chance_merge_on_two_bit_problems(low, high):
    X, y = slides(low, high, 2)
    model = GESMCClassifier(search="slides", labels="ordinal", random_state=0).fit(X, y)
    assert model.score(X, y) == 1
    assert set(merged(model)) <= {(0, 1), (2, 3), (4, 5)}


def test_the_slides_search_merges_by_chance_only_where_rounding_is_on_edge():
    """HParDec's mean class is 1.5, so noise changes predictions. HParCount's is 1."""
    rows = np.random.default_rng(0).permutation(2**15)[:3000]

    def fits(high, search):
        X, y = slides("parity", high, 3)
        learners = [
            GESMCClassifier(labels="ordinal", random_state=s, search=search) for s in range(6)
        ]
        return [learner.fit(X[rows], y[rows]) for learner in learners]

    assert sum(bool(merged(model)) for model in fits("decoder", "slides")) >= 5
    assert sum(bool(merged(model)) for model in fits("decoder", "t-test")) <= 3
    assert sum(bool(merged(model)) for model in fits("count-ones", "slides")) <= 3


def test_a_tie_goes_to_the_smaller_merge():
    X = np.random.default_rng(0).integers(2, size=(500, 8))
    for seed in range(5):
        model = GESMCClassifier(max_merge=3, random_state=seed).fit(X, X[:, 2] ^ X[:, 5])
        assert merged(model) == [(2, 5)]


def test_memory_does_not_grow_with_rows_times_classes():
    X = np.random.default_rng(0).integers(15, size=(60_000, 2))
    y = (X @ [15, 1] * 7 % 200).astype(str)
    GESMCClassifier().fit(X[:500], y[:500])
    tracemalloc.start()
    predicted = GESMCClassifier(random_state=0).fit(X, y).predict(X)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert (predicted == y).all()
    assert peak < 8 * 200 * len(X) / 2


@pytest.mark.parametrize("rows", [2, 7, 200])
@pytest.mark.parametrize("more", [{}, {"overlap": True}, {"annealing_steps": 3}])
def test_the_slides_search_takes_small_tables_of_named_classes(rows, more):
    X = np.random.default_rng(1).integers(3, size=(rows, 3))
    y = np.array(["a", "b", "c"])[(X[:, 0] + X[:, 1]) % 3]
    model = GESMCClassifier(search="slides", random_state=0, **more).fit(X, y)
    assert model.score(X, y) >= (1 if rows == 200 else 1 / 3)
