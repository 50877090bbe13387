"""The two shapes of data: a table to cross-validate, and a stream for a learning curve."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from linkagelab.pipeline.protocols.validation import Split, stratified_splits
from linkagelab.pipeline.records import DataInfo

DEFAULT_ROWS = 10_000
HELD_OUT_FOLDS = 5  # without a test file, a learning curve tests on a fifth of the table

Examples = tuple[Any, np.ndarray]


@dataclass(frozen=True)
class Stream:
    info: DataInfo
    classes: np.ndarray
    draw: Callable[[int], Examples]
    test: Examples


@dataclass(frozen=True)
class LabelledRows:
    """The last `n_test` rows come from a separate test file."""

    info: DataInfo
    rows: pd.DataFrame
    labels: np.ndarray | pd.Categorical
    n_test: int = 0

    @property
    def n_train(self) -> int:
        return len(self.labels) - self.n_test

    def splits(self, folds: int, seed: int) -> list[Split]:
        if self.n_test:
            return [(np.arange(self.n_train), np.arange(self.n_train, len(self.labels)))]
        return stratified_splits(self.labels, folds, seed)

    def take(self, indices: np.ndarray) -> Examples:
        return self.rows.iloc[indices], self.labels[indices]

    def stream(self, seed: int) -> Stream:
        """Training rows drawn with replacement, and the rows held out from them."""
        train, test = self.splits(HELD_OUT_FOLDS, seed)[0]
        rng = np.random.default_rng(seed)
        classes = pd.unique(self.labels[train])
        return Stream(
            self.info, classes, lambda n: self.take(rng.choice(train, n)), self.take(test)
        )


def class_names(labels: np.ndarray) -> list[str]:
    return [str(label) for label in pd.factorize(labels, sort=True)[1]]


def default_names(n_columns: int) -> list[str]:
    return [f"x{j}" for j in range(n_columns)]
