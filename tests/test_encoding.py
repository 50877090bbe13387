import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from linkagelab.baselines.c45 import C45Classifier
from linkagelab.data.classifier import encode_labels
from linkagelab.data.columns import MAX_CATEGORIES
from linkagelab.data.encoding import Encoder
from linkagelab.data.table import as_table
from linkagelab.kernels.bits import pack


def test_each_kind_of_column_gets_its_codes():
    table = pd.DataFrame(
        {
            "text": ["b", "a", None, "None"],
            "flag": [1, 1, 1, 1],
            "number": [0.5, np.nan, 2.5, 1.5],
            "category": pd.Categorical([30, 10, 20, 10]),
        }
    )
    encoder = Encoder.learn(table, max_bins=8)
    assert [column.numeric for column in encoder.columns] == [False, False, True, False]
    assert encoder.codes(table).T.tolist() == [[2, 1, 3, 0], [1] * 4, [0, 3, 2, 1], [2, 0, 1, 0]]
    new = pd.DataFrame({"text": ["z"], "flag": [0], "number": [99.0], "category": [40]})
    assert encoder.codes(new).tolist() == [[3, 0, 2, 3]]
    np.testing.assert_equal(encoder.values(new), [[np.nan, 0, 99, np.nan]])


def test_bins_hold_equal_shares():
    table = np.random.default_rng(0).exponential(size=(1000, 1))
    assert np.bincount(Encoder.learn(table, 4).codes(table)[:, 0]).tolist() == [250] * 4


@given(
    arrays(np.int64, (12, 3), elements=st.integers(0, 2) | st.integers(-2, 257)), st.integers(2, 16)
)
def test_small_integers_encode_as_any_other_numbers(table, max_bins):
    fast, general = (Encoder.learn(t, max_bins) for t in (table, table.astype(object)))
    assert fast == general
    np.testing.assert_equal(fast.codes(table), general.codes(table.astype(object)))


def test_a_list_of_rows_keeps_its_types():
    encoder = Encoder.learn(as_table([[1.5, "a"], [2.5, "b"]]), 8)
    assert [column.numeric for column in encoder.columns] == [True, False]


def test_too_many_categories_are_refused():
    with pytest.raises(ValueError, match="'id' has 20,001 categories"):
        Encoder.learn(pd.DataFrame({"id": map(str, range(MAX_CATEGORIES + 1))}), 8)


@pytest.mark.parametrize("y", [["b", "a", "b"], [True, False, True], [3, 1, 3], ["x", 1, "x"]])
def test_labels_come_back_unchanged(y):
    classes, labels = encode_labels(y)
    assert labels.tolist() == [1, 0, 1]
    assert classes[labels].tolist() == y


def test_pack_puts_item_i_at_bit_i():
    assert pack(np.isin(np.arange(70), [0, 3, 65])).tolist() == [9, 2]


def test_bins_of_large_numbers_get_distinct_labels():
    (column,) = Encoder.learn(1.7e9 + np.arange(100.0)[:, None], 4).columns
    assert column.label(1) == "(1700000024.5, 1700000049.5]"


@pytest.mark.parametrize("rows", [[[0, 1]], [[0, 1], [1, 1]], [[0, 0], [1, 1], [2, 1]]])
def test_bits_encode_as_any_other_numbers(rows):
    new = np.array([[0, 1], [1, 0], [2, 2], [3, 3]])
    encoder = Encoder.learn(np.array(rows), 8)
    assert encoder == Encoder.learn(np.array(rows, object), 8)
    for part in (new[:2], new[:3], new):
        np.testing.assert_equal(encoder.codes(part), encoder.codes(part.astype(object)))


DAYS = pd.Series(pd.to_datetime(["2020-01-01", "2021-07-01", None, "2024-03-01"]))


@pytest.mark.parametrize(
    "cells",
    [
        DAYS,
        DAYS.dt.tz_localize("UTC"),
        DAYS.dt.date,
        DAYS.dt.to_period("D"),
        DAYS.astype("timestamp[s][pyarrow]"),
    ],
)
def test_dates_are_years(cells):
    table = cells.to_frame()
    values = Encoder.learn(table, 8).values(table)[:, 0]
    np.testing.assert_allclose(values, [2020, 2021.5, np.nan, 2024.16], atol=0.01)


def test_durations_are_seconds():
    table = pd.DataFrame({"wait": pd.to_timedelta(["1min", None, "1h"])})
    np.testing.assert_equal(Encoder.learn(table, 8).values(table)[:, 0], [60, np.nan, 3600])


@pytest.mark.parametrize(
    "forms",
    [
        [[0, 1], ["0", "1"], [False, True], ["False", "TRUE"], [0.0, 1.0]],
        [pd.Categorical([3, 7]), ["3", "7"], [3.0, 7.0], pd.array([3, 7], "Int64")],
        [["003", "007"], [3, 7]],
    ],
)
def test_a_value_keeps_its_code_in_another_dtype(forms):
    tables = [pd.DataFrame({"a": form}) for form in forms]
    for table in tables[1:]:
        for trained, new in [(tables[0], table), (table, tables[0])]:
            encoder = Encoder.learn(trained, 8)
            codes = encoder.codes(new)
            assert codes.tolist() == [[0], [1]]
            assert encoder.widened(as_table(new), codes, 8) is encoder


def test_a_column_that_was_empty_in_training_takes_any_type():
    encoder = Encoder.learn(pd.DataFrame({"a": [np.nan]}), 8)
    assert encoder.codes(pd.DataFrame({"a": ["text"]})).tolist() == [encoder.sizes.tolist()]


@pytest.mark.parametrize(
    "y",
    [
        pd.Series([(1, "a"), ("a", 1), (1, "a")]),
        pd.Series([2**60 + 1, 2**60, 2**60 + 1], dtype="Int64"),
        pd.Series([True, False, True], dtype="boolean"),
        np.array([2, 0, 2], np.uint8),
    ],
)
def test_labels_of_awkward_types(y):
    classes, labels = encode_labels(y)
    assert list(map(repr, classes[labels].tolist())) == list(map(repr, y.tolist()))


def test_reordered_columns_with_integer_names_are_refused():
    table = pd.DataFrame({0: [0, 0, 1, 1], 1: [0, 1, 0, 1]})
    with pytest.raises(ValueError, match="same order"):
        C45Classifier().fit(table, table[0]).predict(table[[1, 0]])


def test_a_refused_fit_leaves_the_model_usable():
    X, y = np.eye(2).repeat(3, axis=0), list("aaabbb")
    model = C45Classifier().fit(X, y)
    with pytest.raises(ValueError, match="inconsistent"):
        model.fit(X[:, :1], [1, 2])
    assert model.predict(X).tolist() == y


@pytest.mark.parametrize(
    "levels", [["1", "01", "7", "x"], [False, True], ["TRUE", "2.0"], [3, 300]]
)
def test_bytes_find_the_categories_that_they_spell(levels):
    encoder = Encoder.learn(pd.DataFrame({"a": pd.Categorical(levels)}), 8)
    new = np.arange(10)[:, None]
    np.testing.assert_equal(encoder.codes(new), encoder.codes(new.astype(object)))
