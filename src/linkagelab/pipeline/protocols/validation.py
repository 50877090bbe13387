"""Stratified cross-validation of any classifier, on folds that depend only on labels and seed."""

from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import clone

from linkagelab.pipeline.protocols.models import summarise
from linkagelab.pipeline.records import Fold

Split = tuple[np.ndarray, np.ndarray]  # the indices of training and of test rows


def stratified_splits(labels: Any, folds: int, seed: int) -> list[Split]:
    """Deal each class's shuffled rows to the folds in turn, so a rare class needs no exception."""
    classes = pd.factorize(np.asarray(labels))[0]
    if len(classes) < folds:
        raise ValueError(f"{folds} folds need at least as many rows, but there are {len(classes)}")
    shuffled = np.random.default_rng(seed).permutation(len(classes))
    fold_of = np.empty(len(classes), np.int64)
    fold_of[shuffled[np.argsort(classes[shuffled], kind="stable")]] = (
        np.arange(len(classes)) % folds
    )
    return [(np.flatnonzero(fold_of != k), np.flatnonzero(fold_of == k)) for k in range(folds)]


def cross_validate(
    learner: Any, rows: pd.DataFrame, labels: Any, splits: Iterable[Split]
) -> Iterator[Fold]:
    """Fit a copy of the learner on each split, and score it on the rows held out."""
    labels = pd.Series(labels)  # keeps the order of an ordered categorical
    for train, test in splits:
        model = clone(learner).fit(rows.iloc[train], labels.iloc[train])
        truth = np.asarray(labels.iloc[test])
        right = np.asarray(model.predict(rows.iloc[test])) == truth
        classes = pd.factorize(truth)[0]
        yield Fold(
            n_train=len(train),
            n_test=len(test),
            error=float(np.mean(~right)),
            balanced_accuracy=float(np.mean(np.bincount(classes, right) / np.bincount(classes))),
            model=summarise(model, list(rows.columns)),
        )
