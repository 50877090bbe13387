"""XCS and scikit-ExSTraCS with their defaults, on one stratified 70/30 split of each UCI table."""

from pathlib import Path

import numpy as np
from skExSTraCS import ExSTraCS
from sklearn.model_selection import train_test_split
from sklearn.preprocessing import OrdinalEncoder

from benchmarks.datasets import uci
from benchmarks.timing import Row, cpu_seconds
from linkagelab import XCSClassifier


def compare(name: str, X, y) -> tuple[Row, Row]:
    classes = np.unique(y, return_inverse=True)[1]
    train, test = train_test_split(np.arange(len(y)), test_size=0.3, stratify=y, random_state=0)
    ours = XCSClassifier(random_state=0).fit(X.iloc[train], classes[train])
    our_cost = cpu_seconds(lambda: ours.fit(X.iloc[train], classes[train])) / ours.system_.steps
    # ExSTraCS takes only numbers, and hangs on some tables with NaN.
    numbers = OrdinalEncoder(encoded_missing_value=-1).fit_transform(X)
    peer = ExSTraCS(random_state=0)
    peer_cost = cpu_seconds(lambda: peer.fit(numbers[train], classes[train]))
    peer_cost /= peer.learning_iterations
    our_score = ours.score(X.iloc[test], classes[test])
    peer_score = np.mean(peer.predict(numbers[test]) == classes[test])
    return (
        Row(name, 100 * our_score, "%", "ExSTraCS", 100 * peer_score),
        Row(name, 1e6 * our_cost, "µs/step", "ExSTraCS", 1e6 * peer_cost),
    )


def run(data: Path | None) -> list[Row]:
    if data is None:
        return []
    scores, costs = zip(*(compare(*table) for table in uci(data)), strict=True)
    means = [
        rows[0]._replace(
            case="mean",
            ours=np.mean([row.ours for row in rows]),
            peer_value=np.mean([row.peer_value for row in rows]),
        )
        for rows in (scores, costs)
    ]
    return [*scores, *costs, *means]
