import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from linkagelab.data.classifier import encode_labels
from linkagelab.data.columns import MAX_CATEGORIES
from linkagelab.data.encoding import Encoder, as_table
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


@given(arrays(np.int64, (12, 3), elements=st.integers(0, 255)), st.integers(2, 16))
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
