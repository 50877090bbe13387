"""C4.5 against the real J48, from Debian's `weka`."""

import numpy as np
import pandas as pd
import pytest

from benchmarks.weka import Fold, j48
from linkagelab.baselines.c45 import C45Classifier
from linkagelab.problems.hierarchical import Problem
from linkagelab.problems.spec import ProblemSpec

pytestmark = pytest.mark.system


def random_table(seed, nominal, numeric, missing):
    rng = np.random.default_rng(seed)
    rows = int(rng.choice([40, 300, 2000]))
    columns, signal = {}, rng.normal(size=rows)
    for j in range(nominal):
        codes = rng.integers(0, rng.choice([2, 3, 5, 20]), rows)
        columns[f"word{j}"] = codes.astype(str)
        signal += rng.normal(size=20)[codes]
    for j in range(numeric):
        columns[f"number{j}"] = rng.normal(size=rows).round(rng.choice([0, 1, 8]))
        signal += np.sin(2 * columns[f"number{j}"]) * rng.normal()
    X = pd.DataFrame(columns)
    y = pd.qcut(signal, rng.integers(2, 6), labels=False)
    return X.mask(rng.random(X.shape) < missing), y


def assert_same_trees(tables):
    folds = []
    for X, y in tables:
        held_out = np.random.default_rng(0).random(len(y)) < 0.2
        folds.append(Fold(X[~held_out], y[~held_out], X[held_out], y[held_out]))
    for fold, peer in zip(folds, j48(folds), strict=True):
        model = C45Classifier().fit(fold.X, fold.y)
        assert (model.n_nodes_, model.n_leaves_) == (peer.nodes, peer.leaves)
        np.testing.assert_allclose(model.predict_proba(fold.X_test), peer.probabilities, atol=1e-6)
        first_best = (peer.probabilities > peer.probabilities.max(1, keepdims=True) - 1e-6).argmax(
            1
        )
        np.testing.assert_array_equal(model.predict(fold.X_test), model.classes_[first_best])


@pytest.mark.parametrize("missing", [0, 0.15])
@pytest.mark.parametrize(("nominal", "numeric"), [(6, 0), (0, 5), (4, 3)])
def test_random_tables(nominal, numeric, missing):
    assert_same_trees(random_table(seed, nominal, numeric, missing) for seed in range(30))


def test_the_studys_problems():
    specs = [
        ProblemSpec(low=low, block_size=size, high=high, blocks=6 // size, irrelevant=9)
        for low in ("position", "parity")
        for high in ("decoder", "count-ones")
        for size in (2, 3)
    ]
    assert_same_trees((pd.DataFrame(X), y) for X, y in (Problem(s).enumerate() for s in specs))
