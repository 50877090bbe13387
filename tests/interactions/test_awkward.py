"""Any table, however small or odd, gives a model that predicts, describes itself and saves."""

import json

import numpy as np
import pandas as pd
import pytest

from linkagelab.interactions.estimator import LinkageClassifier, LinkageRegressor, from_dict

COLUMNS = [
    lambda rng, n: rng.normal(size=n),
    lambda rng, n: rng.integers(2, size=n),
    lambda rng, n: rng.integers(8, size=n),
    lambda rng, n: rng.choice(["a", "b", "c"], n, p=[0.6, 0.39, 0.01]),
    lambda rng, n: rng.standard_cauchy(n) ** 3 * 1e12,
    lambda rng, n: 1e9 + rng.random(n) / 1e3,
    lambda rng, n: np.where(rng.random(n) < 0.9, 0, rng.exponential(size=n)),
    lambda rng, n: rng.choice([-np.inf, 0.5, 2, np.inf], n),
    lambda rng, n: np.full(n, rng.choice([1, np.nan])),
]


def awkward(seed):
    rng = np.random.default_rng(seed)
    n = rng.choice([3, 12, 60, 400])
    X = pd.DataFrame({f"c{j}": COLUMNS[k](rng, n) for j, k in enumerate(rng.integers(9, size=4))})
    a, b = (X[name].rank(pct=True).fillna(0).to_numpy() for name in ("c0", "c1"))
    signal = 8 * (a - 0.5) * (b - 0.5) + a + rng.choice([0, 0.3]) * rng.normal(size=n)
    y = [signal, np.exp(3 * signal), signal > 0.5, (3 * signal).astype(int)][rng.integers(4)]
    X = X.mask(rng.random(X.shape) < rng.choice([0, 0.3]))
    weights = [None, None, rng.integers(1, 50, n), rng.exponential(size=n)][rng.integers(4)]
    subjects = rng.integers(n // 3, size=n) if rng.random() < 0.25 else None
    options = [{}, {}, {"covariates": ["c2"]}, {"focus": ["c0"]}, {"max_order": 1}]
    kind = LinkageRegressor if y.dtype == float else LinkageClassifier
    return kind(random_state=0, **options[rng.integers(5)]), X, y, weights, subjects


@pytest.mark.filterwarnings("error::RuntimeWarning")
@pytest.mark.parametrize("seed", range(40))
def test_an_awkward_table_gives_a_whole_model(seed):
    model, X, *arguments = awkward(seed)
    model.fit(X, *arguments)
    copy = from_dict(json.loads(json.dumps(model.to_dict(), allow_nan=False)))
    expected = getattr(copy, "predict_proba", copy.predict)(X)
    assert np.isfinite(expected).all()
    assert np.array_equal(copy.predict(X), model.predict(X))
    assert copy.describe() == model.describe()
    for group in model.groups_:
        effects = model.effects(group)
        assert ((effects.low <= effects.estimate) & (effects.estimate <= effects.high)).all()
