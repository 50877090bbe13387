"""The pipeline's own share of a cross-validation: making folds, and scoring them."""

from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import check_scoring
from sklearn.model_selection import StratifiedGroupKFold

from benchmarks.timing import Row, cpu_seconds
from linkagelab.pipeline.protocols.observations import Observations
from linkagelab.pipeline.protocols.scores import score
from linkagelab.pipeline.protocols.splits import make_splits

SCORES = ["accuracy", "balanced_accuracy", "neg_log_loss", "roc_auc_ovr"]


def run(data: Path | None) -> list[Row]:
    rng, rows = np.random.default_rng(0), []
    for count in (1_000, 40_000):
        source = rng.integers(count // 4, size=count)
        X = pd.DataFrame(rng.normal(size=(count // 4, 20))[source])
        y = pd.Series(rng.integers(3, size=count // 4)[source])
        table = Observations(X, y)
        ours = cpu_seconds(partial(make_splits, table, 10, 0), 2)
        peer = cpu_seconds(partial(list, StratifiedGroupKFold(10).split(X, y, source)))
        case = f"{count:,} x 20"
        rows.append(Row(f"folds, {case}", ours, "s", "StratifiedGroupKFold, told the copies", peer))
        model = LogisticRegression().fit(X, y)
        ours = cpu_seconds(partial(score, model, table), 3)
        peer = cpu_seconds(partial(check_scoring(model, SCORES), model, X, y), 3)
        rows.append(Row(f"four scores, {case}", ours, "s", "scikit-learn's scorers", peer))
    return rows
