"""Each learner with default settings on a tiny table, a usual one, and ten times the usual."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from lightgbm import LGBMClassifier

from benchmarks.datasets import Named
from benchmarks.timing import Row, cpu_seconds
from linkagelab import C45Classifier, GESMCClassifier, LinkageClassifier, XCSClassifier

SHAPES = [(100, 6, 2), (3000, 20, 3), (30_000, 20, 3), (3000, 200, 3), (3000, 20, 30)]


def table(rows: int, columns: int, classes: int) -> tuple[pd.DataFrame, np.ndarray]:
    """Categories and numbers by turns. Three of them decide the class, but for 5% of the rows."""
    rng = np.random.default_rng(0)
    X = pd.DataFrame(
        {
            f"c{j}": rng.random(rows) if j % 2 else pd.Categorical(rng.integers(6, size=rows))
            for j in range(columns)
        }
    )
    y = (X["c0"].cat.codes.astype(int) * 6 + X["c2"].cat.codes + (X["c1"] > 0.4)) % classes
    return X, np.where(rng.random(rows) < 0.05, rng.integers(classes, size=rows), y)


def run(data: Path | None) -> list[Row]:
    rows = []
    for shape in SHAPES:
        X, y = table(*shape)
        peer = cpu_seconds(partial(LGBMClassifier(n_jobs=1, verbose=-1).fit, X, y))
        for learner in (XCSClassifier, LinkageClassifier, GESMCClassifier, C45Classifier):
            model = learner().fit(X[:100], y[:100])  # loads its kernels
            fit = cpu_seconds(partial(model.fit, X, y))
            predict = cpu_seconds(partial(model.predict, X), 2)
            case = "{}: {:,} rows, {} columns, {} classes".format(learner.__name__, *shape)
            rows.append(Row(case, fit, "s", "LightGBM", peer, f"predict: {1e3 * predict:.1f} ms"))
    for case, X, y in _wide_tables():
        peer = cpu_seconds(partial(LGBMClassifier(n_jobs=1, verbose=-1).fit, X, y))
        fit = cpu_seconds(partial(XCSClassifier(random_state=0).fit, X, y))
        rows.append(Row(f"XCSClassifier: {case}", fit, "s", "LightGBM", peer))
    return rows


def _wide_tables() -> Iterator[Named]:
    rng = np.random.default_rng(0)
    X = pd.DataFrame(rng.integers(3, size=(2000, 5000)))
    yield "2,000 rows, 5,000 genotypes", X, (X[1] + X[7]) % 2
    X = pd.DataFrame(rng.integers(2, size=(40_000, 3)))
    X[3] = pd.Categorical(rng.permutation(len(X)) % 20_000)
    yield "40,000 rows of noise, 20,000 categories", X, pd.Series(rng.integers(2, size=len(X)))
