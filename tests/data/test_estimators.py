import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from scipy import sparse
from sklearn.preprocessing import OneHotEncoder
from sklearn.utils.estimator_checks import check_estimator

from linkagelab.baselines.c45 import C45Classifier
from linkagelab.data.regressor import TableRegressor
from linkagelab.data.rows import check_subjects, check_weights


class LeastSquares(TableRegressor):
    def fit(self, X, y, sample_weight=None):
        table, y = self._start_fit(X, y, max_bins=2)
        weights = check_weights(sample_weight, len(y))
        roots = np.ones(len(y)) if weights is None else np.sqrt(weights)
        self.coef_ = np.linalg.lstsq(self._design(table) * roots[:, None], y * roots)[0]
        return self

    def predict(self, X):
        return self._design(self._checked(X)) @ self.coef_

    def _design(self, table):
        return np.c_[np.ones(len(table)), np.nan_to_num(self.encoder_.values(table))]


@pytest.mark.filterwarnings("ignore")
def test_a_regressor_on_the_base_passes_scikit_learns_checks():
    check_estimator(LeastSquares())


@pytest.mark.parametrize(
    ("y", "message"),
    [
        ([1.0, None], "1 rows have no value"),
        (pd.array([1, None], "Int64"), "1 rows have no value"),
        (["a", "b"], "must hold numbers"),
        ([1, np.inf], "infinity"),
        ([1, 2, 3], "X has 2 rows, and y has 3"),
    ],
)
def test_unfit_continuous_targets(y, message):
    with pytest.raises(ValueError, match=message):
        LeastSquares().fit([[1], [2]], y)


@pytest.mark.parametrize(
    ("weights", "message"),
    [([1, -2], "Negative"), ([0, 0], "zero"), ([1, np.nan], "NaN"), ([1], "each of the 2 rows")],
)
def test_unfit_weights(weights, message):
    with pytest.raises(ValueError, match=message):
        check_weights(weights, 2)


def test_subjects_are_numbered_in_order_and_unknown_ones_stand_alone():
    assert check_subjects(["b", None, "a", "b", None], 5).tolist() == [1, 2, 0, 1, 3]
    assert len(set(check_subjects([1, "1", 1], 3))) == 2


@pytest.mark.parametrize("library", ["arrow", "polars"])
def test_other_tables_keep_their_names_and_types(library):
    make = pa.table if library == "arrow" else pytest.importorskip("polars").DataFrame
    columns = {"dose": [0.5, 1.5, None, 3.5] * 5, "site": ["n", "s", "n", "s"] * 5}
    model = C45Classifier().fit(make(columns), columns["site"])
    assert [(c.name, c.numeric) for c in model.encoder_.columns] == [("dose", 1), ("site", 0)]
    assert model.predict(pd.DataFrame(columns)).tolist() == columns["site"]
    with pytest.raises(ValueError, match="same order"):
        model.predict(make(dict(reversed(columns.items()))))


def test_sparse_rows_from_a_one_hot_encoder():
    words = np.random.default_rng(0).choice(list("abc"), (60, 2))
    X, y = OneHotEncoder().fit_transform(words), words[:, 0] == "b"
    model = C45Classifier().fit(X, y)
    assert model.describe() == C45Classifier().fit(X.toarray(), y).describe()
    assert model.predict(X).tolist() == y.tolist()
    with pytest.raises(ValueError, match="limit"):
        model.predict(sparse.csr_array((10**5, 10**5)))
