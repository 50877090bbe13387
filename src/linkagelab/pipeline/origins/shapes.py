"""The two shapes of data: a table to cross-validate, and a stream for a learning curve."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from linkagelab.pipeline.protocols.observations import Observations
from linkagelab.pipeline.protocols.splits import FoldRows, make_splits, split_notes
from linkagelab.pipeline.records import DataInfo

DEFAULT_ROWS = 10_000
HELD_OUT_FOLDS = 5  # without a test file, a learning curve tests on a fifth of the table


class StreamRows(NamedTuple):
    rows: Any
    labels: np.ndarray
    rewards: np.ndarray | None = None  # rows by classes, where they are not just right or wrong
    weights: np.ndarray | None = None


@dataclass(frozen=True)
class Stream:
    info: DataInfo
    classes: np.ndarray
    draw: Callable[[int], StreamRows]  # so many further training rows
    test: Callable[[int], StreamRows]  # the test rows, as labelled at this step
    optimal_rules: Callable[[], set[tuple[str, int]]] | None = None


@dataclass(frozen=True)
class LabelledRows:
    """The last `n_test` rows come from a separate test file."""

    info: DataInfo
    data: Observations
    n_test: int = 0
    schema: Any = None  # of a file: the `Schema` by which further rows are read
    identifiers: Sequence[str] = ()

    @property
    def training(self) -> Observations:
        return self.data.take(np.arange(len(self.data) - self.n_test)) if self.n_test else self.data

    @property
    def split_info(self) -> DataInfo:
        """With notes on what the folds keep together."""
        notes = [] if self.n_test else split_notes(self.data)
        return replace(self.info, notes=self.info.notes + notes)

    def splits(self, folds: int, seed: int) -> list[FoldRows]:
        if self.n_test:
            return [FoldRows(*np.split(np.arange(len(self.data)), [-self.n_test]))]
        return make_splits(self.data, folds, seed)

    def stream(self, seed: int) -> Stream:
        """Training rows drawn with replacement and by weight, and the rows held out from them."""
        train, test = self.splits(HELD_OUT_FOLDS, seed)[0].parts(self.data)
        rng, labels = np.random.default_rng(seed), train.target.to_numpy()
        chances = None if train.weights is None else train.weights / train.weights.sum()
        held_out = StreamRows(test.rows, test.target.to_numpy(), weights=test.weights)

        def draw(n_rows: int) -> StreamRows:
            drawn = rng.choice(len(train), n_rows, p=chances)
            return StreamRows(train.rows.iloc[drawn], labels[drawn])

        return Stream(self.split_info, pd.unique(labels), draw, lambda step: held_out)


def class_names(data: Observations) -> list[str]:
    if data.continuous:
        return []
    return [str(label) for label in pd.factorize(data.target.to_numpy(), sort=True)[1]]


def default_names(n_columns: int) -> list[str]:
    return [f"x{j}" for j in range(n_columns)]
