"""C4.5 beside Weka's J48 on the same folds: accuracy, tree size and time to fit.

J48 is timed on rows that Weka has already encoded; we are timed both with and without encoding.
"""

from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd

from benchmarks.datasets import Named, uci
from benchmarks.timing import Row, cpu_seconds
from benchmarks.weka import WEKA, Fold, j48
from linkagelab.baselines.building import build_tree
from linkagelab.baselines.c45 import C45Classifier, training_sample
from linkagelab.pipeline.protocols.splits import stratified_splits

REPEATS = 3  # the quickest fit counts, so that neither side pays for compiling


class Result(NamedTuple):
    """Milliseconds a fold, and accuracies in percent."""

    fit: float
    tree: float
    peer: float
    accuracy: float
    peer_accuracy: float
    same_size: float


def run(data: Path | None) -> list[Row]:
    if not WEKA.exists():
        return []
    results = {name: _compare(X, y, folds=2) for name, X, y in _generated()}
    if data is not None:
        public = {name: _compare(X, y, folds=10) for name, X, y in uci(data)}
        results |= public | {"uci, mean": Result(*np.mean(list(public.values()), axis=0))}
    rows = []
    for name, result in results.items():
        note = (
            f"accuracy {result.accuracy:.2f}%, J48 {result.peer_accuracy:.2f}%; same size in "
            f"{result.same_size:.0%} of folds"
        )
        rows.append(Row(f"{name}: from encoded rows", result.tree, "ms", "J48", result.peer, note))
        rows.append(Row(f"{name}: from a DataFrame", result.fit, "ms", "J48", result.peer))
    return rows


def _generated() -> Iterator[Named]:
    rng = np.random.default_rng(0)
    bits = rng.integers(0, 2, (32_768, 15))
    yield "parities, 32,768 x 15 bits", pd.DataFrame(bits), pd.Series(bits[:, :6].sum(axis=1) % 3)
    numbers = rng.normal(size=(20_000, 20)).round(4)
    y = pd.Series(numbers[:, 0] * numbers[:, 1] + numbers[:, 2] > rng.normal(size=len(numbers)))
    yield "noisy, 20,000 x 20 numbers", pd.DataFrame(numbers), y
    yield "the same, 10% missing", pd.DataFrame(numbers).mask(rng.random(numbers.shape) < 0.1), y


def _compare(X: pd.DataFrame, y: pd.Series, folds: int) -> Result:
    labels = y.to_numpy()
    splits = stratified_splits(labels, folds, seed=0)
    cases = [Fold(X.iloc[a], labels[a], X.iloc[b], labels[b]) for a, b in splits]
    results = []
    for fold, peer in zip(cases, j48(cases, REPEATS), strict=True):
        model = C45Classifier()
        fit = cpu_seconds(partial(model.fit, fold.X, fold.y), REPEATS)
        sample = training_sample(model.encoder_, fold.X, np.unique(fold.y, return_inverse=True)[1])
        tree = cpu_seconds(partial(build_tree, sample, 2.0, 0.25), REPEATS)
        predictions = model.predict(fold.X_test), model.classes_[peer.probabilities.argmax(axis=1)]
        accuracies = [100 * np.mean(predicted == fold.y_test) for predicted in predictions]
        times = [1e3 * seconds for seconds in (fit, tree, peer.seconds)]
        results.append([*times, *accuracies, model.n_nodes_ == peer.nodes])
    return Result(*np.mean(results, axis=0))
