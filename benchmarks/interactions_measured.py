"""The linkage model beside default EBM on tables of measurements, on the same folds."""

import time
import warnings
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from interpret.glassbox import ExplainableBoostingClassifier, ExplainableBoostingRegressor

from benchmarks.timing import Row
from linkagelab.interactions.estimator import LinkageClassifier, LinkageRegressor
from linkagelab.pipeline.protocols.observations import Observations
from linkagelab.pipeline.protocols.splits import FoldRows, make_splits
from linkagelab.pipeline.protocols.validation import score_splits

FOLDS, LONG = 3, 3_000  # of a table with so many rows, one fold: EBM takes minutes for each
CLASSES = ("australian", "bupa", "churn", "heart_c", "phoneme", "pima", "saheart", "titanic")
NUMBERS = ("537_houses", "wine_quality_white")
TARGETS = {"titanic": "survived", "bikeshare": "bikers"}


def run(data: Path | None) -> list[Row]:
    if data is None:
        return []
    rows, losses, times = [], [], []
    for name in (*CLASSES, *NUMBERS):
        table = load(data, name)
        (ours, seconds), (theirs, their_seconds) = compare(table)
        unit = "squared error" if table.continuous else "log loss"
        note = f"{ours / theirs - 1:+.1%}; {seconds:.2f} s against {their_seconds:.1f} s"
        rows.append(Row(name, ours, unit, "EBM", theirs, note))
        if not table.continuous:
            losses.append((ours, theirs))
            times.append((seconds, their_seconds))
    (ours, theirs), (seconds, their_seconds) = np.mean(losses, 0), np.mean(times, 0)
    return [
        *rows,
        Row(
            "mean of the classifications",
            ours,
            "log loss",
            "EBM",
            theirs,
            f"{ours / theirs - 1:+.1%}",
        ),
        Row("a fold of one, on average", seconds, "s", "EBM", their_seconds),
        known_pair(data, "bikeshare", {"hr", "workingday"}),
        known_pair(data, "titanic", {"sex", "passengerClass"}),
    ]


def load(data: Path, name: str) -> Observations:
    (path,) = (data / "measured").glob(f"{name}.*")
    rows = pd.read_csv(path, sep="\t" if ".tsv" in path.suffixes else ",")
    rows = rows.drop(columns="phone number", errors="ignore")
    rows = rows.astype(dict.fromkeys(rows.select_dtypes(exclude="number"), "category"))
    target = rows.pop(TARGETS.get(name, "target"))
    return Observations(rows, target, continuous=name not in CLASSES)


def compare(table: Observations) -> list[tuple[float, float]]:
    """Our mean loss and seconds a fold, and then EBM's."""
    ours = (LinkageRegressor if table.continuous else LinkageClassifier)(random_state=0)
    peer = ExplainableBoostingRegressor if table.continuous else ExplainableBoostingClassifier
    splits = make_splits(table, FOLDS, 0)[: 1 if len(table) > LONG else FOLDS]
    _loss(ours, table, splits[:1])  # loads its kernels
    return [_loss(learner, table, splits) for learner in (ours, peer(n_jobs=1))]


def known_pair(data: Path, name: str, pair: set[str]) -> Row:
    table = load(data, name)
    learner = LinkageRegressor if table.continuous else LinkageClassifier
    groups = learner(random_state=0).fit(table.rows, table.target).groups_
    holding = [" x ".join(group) for group in groups if pair.issubset(group)]
    case = f"{name}, {' x '.join(sorted(pair))}"
    return Row(case, len(holding), "groups hold it", note="; ".join(holding))


def _loss(learner: Any, table: Observations, splits: list[FoldRows]) -> tuple[float, float]:
    start = time.process_time()
    with warnings.catch_warnings(action="ignore"):
        scores = [fold.scores for fold in score_splits(learner, table, splits)]
    losses = [fold["rmse"] ** 2 if table.continuous else fold["log_loss"] for fold in scores]
    return float(np.mean(losses)), (time.process_time() - start) / len(splits)
