"""Whether guidance does harm on real tables: its accuracy beside uniform crossover's."""

from pathlib import Path

import numpy as np
from sklearn.model_selection import StratifiedKFold, cross_val_score

from benchmarks.datasets import uci
from benchmarks.timing import Row
from linkagelab import XCSClassifier


def run(data: Path | None) -> list[Row]:
    if data is None:
        return []
    folds, scores = StratifiedKFold(5, shuffle=True, random_state=0), {}
    for name, X, y in uci(data):
        models = [XCSClassifier(crossover=c, random_state=0) for c in ("guided", "uniform")]
        scores[name] = [100 * cross_val_score(model, X, y, cv=folds).mean() for model in models]
    scores["mean"] = np.mean(list(scores.values()), axis=0).tolist()
    return [Row(name, ours, "%", "uniform", peer) for name, (ours, peer) in scores.items()]
