"""C4.5 beside Weka's J48 on the same folds: accuracy, tree size and time to fit."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.datasets import Named, uci
from benchmarks.timing import Row, cpu_seconds
from benchmarks.weka import WEKA, Fold, j48
from linkagelab.baselines.c45 import C45Classifier
from linkagelab.experiments.validation import stratified_splits

REPEATS = 3  # the quickest fit counts, so that neither side pays for compiling


def run(data: Path | None) -> list[Row]:
    if not WEKA.exists():
        return []
    rows = [_compare(*case, folds=2)[0] for case in _generated()]
    if data is not None:
        times, ours, theirs = zip(*(_compare(*case, folds=10) for case in uci(data)), strict=True)
        worst = f"largest difference on one file: {np.abs(np.subtract(ours, theirs)).max():.2f}"
        total, peer = sum(row.ours for row in times), sum(row.peer_value for row in times)
        rows += [*times, Row("uci, all files", total, "ms", "J48", peer)]
        rows.append(Row("uci, mean accuracy", np.mean(ours), "%", "J48", np.mean(theirs), worst))
    return rows


def _generated() -> Iterator[Named]:
    rng = np.random.default_rng(0)
    bits = rng.integers(0, 2, (32_768, 15))
    yield "parities, 32,768 x 15 bits", pd.DataFrame(bits), pd.Series(bits[:, :6].sum(axis=1) % 3)
    numbers = rng.normal(size=(20_000, 20)).round(4)
    y = pd.Series(numbers[:, 0] * numbers[:, 1] + numbers[:, 2] > rng.normal(size=len(numbers)))
    yield "noisy, 20,000 x 20 numbers", pd.DataFrame(numbers), y
    yield "the same, 10% missing", pd.DataFrame(numbers).mask(rng.random(numbers.shape) < 0.1), y


def _compare(name: str, X: pd.DataFrame, y: pd.Series, folds: int) -> tuple[Row, float, float]:
    """The row of times, our accuracy and J48's."""
    labels = y.to_numpy()
    splits = stratified_splits(labels, folds, seed=0)
    cases = [Fold(X.iloc[a], labels[a], X.iloc[b], labels[b]) for a, b in splits]
    peers = j48(cases, REPEATS)
    seconds = ours = theirs = same_size = 0.0
    for fold, peer in zip(cases, peers, strict=True):
        model = C45Classifier()
        seconds += cpu_seconds(partial(model.fit, fold.X, fold.y), REPEATS)
        ours += (model.predict(fold.X_test) == fold.y_test).sum() * 100 / len(y)
        theirs += (model.classes_[peer.probabilities.argmax(1)] == fold.y_test).sum() * 100 / len(y)
        same_size += model.n_nodes_ == peer.nodes
    note = f"accuracy {ours:.2f}% and {theirs:.2f}%; same size in {same_size:.0f} of {folds} folds"
    peer_seconds = sum(peer.seconds for peer in peers)
    return (
        Row(name, 1e3 * seconds / folds, "ms", "J48", 1e3 * peer_seconds / folds, note),
        ours,
        theirs,
    )
