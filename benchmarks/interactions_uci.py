"""LinkageClassifier beside LightGBM and EBM, on one stratified 70/30 split of each UCI set."""

import warnings
from functools import partial
from pathlib import Path

import numpy as np
from interpret.glassbox import ExplainableBoostingClassifier
from lightgbm import LGBMClassifier
from sklearn.model_selection import train_test_split

from benchmarks.datasets import uci
from benchmarks.timing import Row, cpu_seconds
from linkagelab.interactions.estimator import LinkageClassifier

BAGS = 4  # EBM's default of 14 takes 3.5 times as long
EBM = f"EBM, {BAGS} bags"


def run(data: Path | None) -> list[Row]:
    if data is None:
        return []
    rows, accuracies, times = [], [], []
    for name, X, y in uci(data):
        X = X.astype(dict.fromkeys(X.select_dtypes(exclude="number"), "category"))
        X, X_test, y, y_test = train_test_split(X, y, test_size=0.3, stratify=y, random_state=0)
        models = [
            LinkageClassifier(random_state=0).fit(X, y),  # loads its kernels
            LGBMClassifier(n_jobs=1, verbose=-1),
            ExplainableBoostingClassifier(outer_bags=BAGS, n_jobs=1),
        ]
        with warnings.catch_warnings(action="ignore"):
            times.append([cpu_seconds(partial(model.fit, X, y)) for model in models])
        accuracies.append([model.score(X_test, y_test) for model in models])
        rows.append(_row(name, times[-1], accuracies[-1]))
    return [*rows, _row("mean", np.mean(times, 0).tolist(), np.mean(accuracies, 0).tolist())]


def _row(case: str, times: list[float], accuracies: list[float]) -> Row:
    note = "accuracy {:.3f}; LightGBM {:.3f}; EBM {:.3f}".format(*accuracies)
    return Row(case, times[0], "s", EBM, times[2], note)
