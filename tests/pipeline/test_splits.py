import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.tree import DecisionTreeClassifier

from linkagelab.pipeline.protocols.observations import Observations
from linkagelab.pipeline.protocols.splits import make_splits, split_notes, stratified_splits
from linkagelab.pipeline.protocols.validation import score_splits


def observed(rows, target, **more):
    return Observations(pd.DataFrame(rows), pd.Series(target), **more)


def tree_error(data):
    folds = score_splits(DecisionTreeClassifier(random_state=0), data, make_splits(data, 5, 0))
    return np.mean([fold.error for fold in folds])


def kept_whole(groups, splits):
    return all(set(groups[s.train]).isdisjoint(groups[s.test]) for s in splits)


@given(st.lists(st.sampled_from("abcd"), min_size=5, max_size=60), st.integers(2, 5))
def test_folds_partition_the_rows_and_spread_every_class(labels, folds):
    labels = np.array(labels)
    splits = stratified_splits(labels, folds, seed=0)
    assert sorted(np.concatenate([test for _, test in splits])) == list(range(len(labels)))
    assert all(sorted([*train, *test]) == list(range(len(labels))) for train, test in splits)
    for label in set(labels):
        counts = [np.sum(labels[test] == label) for _, test in splits]
        assert max(counts) - min(counts) <= 1


def test_more_folds_than_rows_or_subjects_are_refused():
    with pytest.raises(ValueError, match="10 folds need"):
        stratified_splits(["a", "b"], 10, seed=0)
    data = observed(np.arange(12), [0, 1] * 6, subjects=np.arange(12) // 4)
    with pytest.raises(ValueError, match="as many subjects, but there are 3"):
        make_splits(data, 5, 0)


@given(st.lists(st.integers(1, 6), min_size=5, max_size=30), st.booleans())
def test_no_fold_splits_a_subject_or_is_empty(visits, continuous):
    rng = np.random.default_rng(0)
    subjects = rng.permutation(np.repeat(np.arange(len(visits)), visits))
    n = len(subjects)
    target = rng.normal(size=n) if continuous else rng.integers(3, size=n)
    data = observed(rng.normal(size=(n, 2)), target, continuous=continuous, subjects=subjects)
    splits = make_splits(data, 5, 1)
    assert kept_whole(subjects, splits)
    assert all(len(split.test) for split in splits)
    assert sorted(np.concatenate([split.test for split in splits])) == list(range(n))


ORIGINALS = {
    "numbers": lambda rng: rng.normal(size=(300, 4)),
    "a few rows of numbers": lambda rng: rng.normal(size=(25, 4)),
    "genotypes": lambda rng: rng.binomial(2, 0.3, (300, 20)),
    "twelve bits": lambda rng: rng.integers(2, size=(300, 12)),
    "a number and bits": lambda rng: np.c_[rng.normal(size=300), rng.integers(2, size=(300, 8))],
    "gaps": lambda rng: np.where(rng.random((300, 6)) < 0.2, np.nan, rng.normal(size=(300, 6))),
}


@pytest.mark.parametrize("copies", [2, 4, 15])
@pytest.mark.parametrize("kind", ORIGINALS)
def test_copies_stay_in_one_fold(kind, copies):
    rng = np.random.default_rng(0)
    rows = ORIGINALS[kind](rng)
    source = rng.permutation(np.repeat(np.arange(len(rows)), copies))
    data = observed(rows[source], rng.integers(2, size=len(rows))[source])
    assert kept_whole(source, make_splits(data, 5, 0))
    assert "copies stay in one fold" in split_notes(data)[0]


def test_oversampled_cases_cannot_be_learned_by_heart():
    rng = np.random.default_rng(0)
    source = np.r_[np.arange(600), rng.choice(30, 540)]
    assert tree_error(observed(rng.normal(size=(600, 8))[source], source < 30)) > 0.4


def test_copies_under_two_names_join_their_subjects():
    rows = np.tile(np.random.default_rng(0).normal(size=(100, 3)), (2, 1))
    data = observed(rows, np.arange(200) % 2, subjects=np.arange(200) // 2)
    assert kept_whole(np.arange(200) % 100 // 2, make_splits(data, 5, 0))


def one_hot(codes):
    return pd.get_dummies(pd.DataFrame(codes).astype(str)).astype(int)


CODINGS = {
    "plain": lambda codes: codes,
    "one-hot": one_hot,
    "each column thrice": lambda codes: np.tile(codes, 3),
}


@pytest.mark.parametrize("shape", [(400, 2, 2), (2000, 6, 2), (1500, 3, 4), (3000, 2, 12)])
@pytest.mark.parametrize("coding", CODINGS)
def test_chance_duplicates_are_spread_over_the_folds(coding, shape):
    n_rows, n_columns, levels = shape
    codes = np.random.default_rng(0).integers(levels, size=(n_rows, n_columns))
    data = observed(CODINGS[coding](codes), codes.sum(axis=1) % 2)
    assert split_notes(data) == []
    assert tree_error(data) < 0.01


def test_large_cells_whose_targets_disagree_are_no_copies():
    rng = np.random.default_rng(0)
    age = rng.integers(20, 80, 2000)
    assert split_notes(observed(np.c_[age, age**2], rng.random(2000) < age / 100)) == []
    outcome = age / 30 + rng.normal(size=2000)
    assert split_notes(observed(np.c_[age, age**2], outcome, continuous=True)) == []


def test_a_table_of_counts_is_split_as_its_cases_would_be():
    counts = np.array([90.0, 10, 12, 88, 7, 93, 95, 5])
    rows = np.repeat([[0, 0], [0, 1], [1, 0], [1, 1]], 2, axis=0)
    data = observed(rows, [0, 1] * 4, weights=counts)
    splits = make_splits(data, 5, 0)
    assert [split.test_counts.sum() for split in splits] == [80] * 5
    for split in splits:
        both = np.r_[split.train, split.test], np.r_[split.train_counts, split.test_counts]
        assert np.bincount(*both).tolist() == counts.tolist()
    assert tree_error(data) == pytest.approx(34 / 400)


def test_a_weighted_row_of_measurements_is_never_on_both_sides():
    rng = np.random.default_rng(0)
    weights = rng.integers(1, 2000, 300).astype(float)
    data = observed(rng.normal(size=(300, 3)), rng.integers(2, size=300), weights=weights)
    assert kept_whole(np.arange(300), make_splits(data, 5, 0))
