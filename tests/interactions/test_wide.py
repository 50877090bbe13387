"""The first stage of wide tables: its scan beside brute force, and whole fits."""

import json
from itertools import combinations, product

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from linkagelab import LinkageClassifier, LinkageRegressor
from linkagelab.data.table import Table
from linkagelab.interactions.blocks import find_linkage
from linkagelab.interactions.forecast import forecast
from linkagelab.interactions.results import PHANTOM
from linkagelab.interactions.view import View
from linkagelab.interactions.wide.products import TAIL, Criterion, scan_box, table_statistics
from linkagelab.interactions.wide.recoding import Recoding
from linkagelab.kernels.tallies import tallies


def genotypes(rng, rows, columns, common=(3, 200, 350)):
    frequencies = rng.uniform(0.05, 0.5, columns)
    frequencies[[j for j in common if j < columns]] = 0.5
    return rng.binomial(2, frequencies, (rows, columns))


def parity(rng, X, members, strength=0.3):
    return (rng.random(len(X)) < 0.35 + strength * (X[:, members].sum(1) % 2)).astype(int)


@settings(deadline=None)
@given(left=st.integers(1, 9), right=st.integers(1, 9), vectors=st.integers(1, 3))
def test_tallies_are_weighted_popcounts(left, right, vectors):
    rng = np.random.default_rng(left * right)
    a, b = (rng.integers(2**64, size=(n, 8 * vectors), dtype=np.uint64) for n in (left, right))
    weights = rng.integers(-(2**15), 2**15, 8 * vectors).astype(np.int16)
    expected = np.bitwise_count(a[:, None] & b) @ weights.astype(int)
    assert np.array_equal(tallies(a, b, weights), expected)


def scanned(rows, columns):
    """Planes, and for a reference each column's orthonormal scores and each row's weight."""
    rng = np.random.default_rng(0)
    X = rng.binomial(2, rng.uniform(0.3, 0.7, columns), (rows, columns))
    view = View.of(rng.normal(size=rows), np.arange(rows))
    weights = np.empty(rows)
    weights[view.rows] = np.repeat(view.weights, np.bitwise_count(view.all_rows))
    scores = [np.linalg.qr(np.vander(x, 3, True))[0].T[1:] * rows**0.5 for x in X.T]
    return X, Recoding(Table(X), map).planes(np.arange(columns), view), view, scores, weights


@pytest.mark.parametrize(("order", "columns"), [(2, 41), (3, 11), (4, 6)])
def test_each_column_gets_the_best_of_all_its_sets(order, columns):
    _, planes, view, scores, weights = scanned(1_500, columns)
    criterion = Criterion(0.0, 5.0, weights.var(), 3.0)
    expected = np.zeros(columns)
    for members in map(list, combinations(range(columns), order)):
        parts = []
        for own in product(*(scores[j] for j in members)):
            tail = TAIL * criterion.kurtosis * np.mean(np.power(own, 4), axis=1).prod()
            parts.append((np.prod(own, axis=0) @ weights) ** 2 / (len(weights) + tail))
        linear, whole = table_statistics(view, planes, planes, np.array(members))
        linear, whole = (
            min(pair) / weights.var() for pair in ((linear, parts[0]), (whole, sum(parts)))
        )
        expected[members] = np.maximum(expected[members], max(linear + criterion.bonus, whole))
    ranges = np.array([[0, columns]] * (order - 1))
    best, _ = scan_box(view, criterion, planes, planes, np.arange(columns) + 1, ranges)
    assert best.reshape(2, columns).max(0) == pytest.approx(expected, rel=1e-3)


def test_a_pairs_table_gives_the_least_squares_statistics():
    X, planes, view, scores, weights = scanned(1_500, 2)
    additive = np.vstack([np.ones(len(X)), *scores])

    def squares(*terms):
        design = np.vstack([additive, *terms]).T
        return ((weights - design @ np.linalg.lstsq(design, weights)[0]) ** 2).sum()

    products = [a * b for a, b in product(*scores)]
    expected = squares() - squares(products[0]), squares() - squares(*products)
    assert table_statistics(view, planes, planes, np.arange(2)) == pytest.approx(expected, 1e-3)


@pytest.fixture(scope="module")
def study():
    rng = np.random.default_rng(0)
    X = genotypes(rng, 1_500, 420)
    y = parity(rng, X, [3, 200])
    return X, y, LinkageClassifier(random_state=0).fit(X, y)


def test_a_wide_model_names_saves_and_predicts_by_the_whole_table(study):
    X, y, model = study
    assert model.groups_ == [(3, 200)]
    assert model.n_features_in_ == 420 > len(model.encoder_.names)
    assert model.score(X, y) > 0.6
    assert model.calibration().attrs["inflation"][2] == pytest.approx(1, abs=0.15)
    copy = LinkageClassifier.from_dict(json.loads(json.dumps(model.to_dict())))
    assert np.array_equal(copy.predict_proba(X), model.predict_proba(X))
    assert copy.calibration().equals(model.calibration())
    with pytest.raises(ValueError, match="420 features"):
        copy.predict(X[:, 1:])


@pytest.mark.parametrize(("parts", "threads"), [(1, 2), (3, 1), (5, 2)])
def test_the_cut_and_the_threads_change_nothing(study, parts, threads):
    X, y, whole = study
    model = LinkageClassifier(random_state=0, n_jobs=threads)
    hits = [model.scan_part(X, y, part, parts) for part in range(parts)]
    model.fit(X, y, scanned=hits[::-1]).set_params(n_jobs=None)
    assert model.to_dict() == whole.to_dict()


def test_the_order_and_type_of_rows_and_columns_change_no_finding(study):
    X, y, model = study
    rng = np.random.default_rng(1)
    rows, columns = map(rng.permutation, X.shape)
    frame = pd.DataFrame(X, dtype=float).add_prefix("v").iloc[rows, columns]
    other = LinkageClassifier(random_state=0).fit(frame, y[rows])
    assert [set(group) for group in other.groups_] == [{"v3", "v200"}]
    assert np.log(other.summary().interaction_p[0]) == pytest.approx(
        np.log(model.summary().interaction_p[0]), rel=0.02
    )
    assert list(other.feature_names_in_) == list(frame.columns)


def test_gaps_covariates_focus_and_a_number_as_the_target():
    rng = np.random.default_rng(0)
    X = genotypes(rng, 1_500, 420)
    age, dose = rng.normal(size=(2, 1_500))
    y = 2 * age + 0.4 * dose * (X[:, 350] - 1) + 0.6 * (X[:, 3] - 1) * (X[:, 200] - 1)
    y += rng.normal(size=1_500)
    frame = pd.DataFrame(np.where(rng.random(X.shape) < 0.02, np.nan, X)).add_prefix("v")
    frame = frame.assign(age=age, dose=dose)
    model = LinkageRegressor(covariates=["age"], random_state=0)
    assert set(model.fit(frame, y).groups_) == {("v3", "v200"), ("v350", "dose")}
    assert model.set_params(focus=["dose"]).fit(frame, y).groups_ == [("v350", "dose")]


def test_categories_and_numbers_of_a_wide_table_are_scanned():
    rng = np.random.default_rng(0)
    letters = pd.DataFrame(rng.choice(list("acgt"), (1_500, 200))).add_prefix("s")
    X = letters.join(pd.DataFrame(rng.normal(size=(1_500, 200))).add_prefix("x"))
    signal = (X.s5.isin(["a", "t"]) ^ X.s9.isin(["c", "t"])) * 1.0 + 0.5 * X.x1 * X.x2
    model = LinkageRegressor(random_state=0).fit(X, signal + rng.normal(size=1_500))
    assert set(model.groups_) == {("s5", "s9"), ("x1", "x2")}


@pytest.mark.parametrize(("columns", "members"), [(380, [3, 200, 350]), (30, [3, 7, 8, 20])])
def test_scan_order_finds_what_no_smaller_set_shows(columns, members):
    rng = np.random.default_rng(0)
    X = genotypes(rng, 2_000, columns, members)
    model = LinkageClassifier(scan_order=len(members), effort=0.01, random_state=0)
    assert model.fit(X, parity(rng, X, members)).groups_ == [tuple(members)]
    assert model.exhaustive_order_ == len(members)


def test_a_hopeless_scan_is_refused_and_a_long_one_announced(study):
    with pytest.raises(ValueError, match="Lower scan_order"):
        LinkageClassifier(scan_order=8).fit(*study[:2])
    assert forecast(4_000, 1_000) is None
    assert "4,999,950,000 pairs" in forecast(5_000, 100_000)


def test_other_learners_get_a_wide_tables_own_column_numbers():
    rng = np.random.default_rng(0)
    X = rng.integers(2, size=(400, 1_100)).astype(np.uint16)
    found = find_linkage(X, np.full(1_100, 2), X[:, 17] ^ X[:, 1_050], rng)
    assert found == ([(17, 1_050)], [(17, 1_050)], True)


def test_rare_variants_and_rare_cases_make_no_finding():
    found = 0
    for seed in range(8):
        rng = np.random.default_rng(seed)
        X = rng.binomial(2, rng.uniform(0.002, 0.1, 600), (1_000, 600))
        found += bool(LinkageClassifier(random_state=0).fit(X, rng.random(1_000) < 0.05).groups_)
    assert found <= 1


def locus(rng, people):
    """Two markers and a neighbour of each, and an untyped variant on one of their haplotypes."""
    markers = rng.random((2, people, 2)) < 0.4
    neighbours = markers ^ (rng.random(markers.shape) < 0.05)
    untyped = markers.all(2)
    between = untyped ^ (rng.random(untyped.shape) < 0.1)
    return np.dstack([markers, neighbours, between]).sum(0), untyped.sum(0)


@pytest.mark.parametrize("columns", [20, 400])
def test_one_untyped_locus_is_one_finding_and_its_pair_a_candidate(columns):
    rng = np.random.default_rng(0)
    typed, untyped = locus(rng, 6_000)
    X = np.hstack([typed, genotypes(rng, 6_000, columns)])
    model = LinkageRegressor(random_state=0).fit(X, untyped + rng.normal(size=6_000))
    ((lead,),), (neighbours,) = model.groups_, model.summary().stand_ins
    assert {lead, *neighbours} <= set(range(5))
    assert neighbours
    assert model.candidates().reason[0] == PHANTOM


def test_rows_are_copies_only_if_the_whole_table_says_so(study):
    X, y, _ = study
    copied = LinkageClassifier(random_state=0).fit(
        np.repeat(X[:300], 4, 0), np.repeat(y[300:600], 4)
    )
    assert not copied.groups_
    assert "1,200 rows as 300" in copied.notes_[0]
    X = np.repeat(X[:, :8], 50, axis=1)
    model = LinkageClassifier(random_state=0).fit(X, (X[:, 0] + X[:, 150]) % 2)
    assert [[j // 50 for j in group] for group in model.groups_] == [[0, 3]]


def test_causes_that_sampling_by_the_target_correlates_are_two_loci():
    rng = np.random.default_rng(0)
    X = genotypes(rng, 60_000, 12, (0, 1))
    y = rng.random(len(X)) < 1 / (1 + np.exp(8 - 1.7 * (X[:, 0] + X[:, 1])))
    rows = np.concatenate([np.flatnonzero(y)[:1_500], np.flatnonzero(~y)[:1_500]])
    assert np.corrcoef(X[rows, :2].T)[0, 1] > 0.15
    assert sorted(LinkageClassifier(random_state=0).fit(X[rows], y[rows]).groups_) == [(0,), (1,)]
