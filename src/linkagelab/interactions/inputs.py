"""From what a user passes to `fit`, to the sample of any of its columns."""

from collections.abc import Collection, Iterable
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from linkagelab.data.encoding import Encoder
from linkagelab.data.genotypes import Genotypes
from linkagelab.data.rows import check_subjects, check_weights
from linkagelab.data.table import Name, Table, as_table
from linkagelab.interactions.sample import Sample

MAX_BINS, FEWER_BINS = 128, 32
MANY_COLUMNS = 500

Source = Table | Genotypes


class TrainingData(NamedTuple):
    source: Source
    targets: np.ndarray
    weights: np.ndarray | None
    subjects: np.ndarray | None
    ignored: Collection[int] = ()  # columns, which become constants
    fingerprints: np.ndarray | None = None  # of whole rows, if samples take only some columns

    def sample(self, columns: np.ndarray) -> Sample:
        table = columns_of(self.source, columns)
        return self.encoded(columns, table, Encoder.learn(table, bins_for(self.source)))

    def encoded(self, columns: np.ndarray, table: Table, encoder: Encoder) -> Sample:
        """`table` holds these columns."""
        codes, ignored = encoder.codes(table), np.isin(columns, list(self.ignored))
        codes[:, ignored] = 0
        numbers = {
            j: column.numbers(table.entries(j))
            for j, column in enumerate(encoder.columns)
            if column.is_binned and not ignored[j]
        }
        return Sample.of(
            encoder.columns,
            codes,
            numbers,
            self.targets,
            self.weights,
            self.subjects,
            self.fingerprints,
        )


def bins_for(source: Source) -> int:
    return FEWER_BINS if source.shape[1] > MANY_COLUMNS else MAX_BINS


def columns_of(source: Source, columns: np.ndarray) -> Table:
    """These sorted columns, under their own names."""
    if isinstance(source, Genotypes):
        return Table(source.frame(columns))
    if len(columns) == source.shape[1]:
        return source
    if isinstance(source.given, pd.DataFrame):
        return Table(source.given.iloc[:, columns])
    return Table(pd.DataFrame(source.given.take(columns, axis=1), columns=columns))


def weighted_rows(
    X: Any, y: Any, sample_weight: Any, subjects: Any
) -> tuple[Source, Any, np.ndarray | None, np.ndarray | None]:
    """The checked arguments, less the rows that weigh nothing."""
    source: Source = X if isinstance(X, Genotypes) else as_table(X)
    weights, ids = (
        check_weights(sample_weight, len(source)),
        check_subjects(None if subjects is False else subjects, len(source)),
    )
    if weights is None or weights.all() or np.shape(y)[:1] != weights.shape:
        return source, y, weights, ids
    kept = weights > 0
    y = y[kept] if isinstance(y, pd.Series) else np.asarray(y)[kept]
    if isinstance(source, Genotypes):
        source = source.take(np.flatnonzero(kept))
    else:
        source = as_table(source.given[kept])
    return source, y, weights[kept], None if ids is None else ids[kept]


def indices_of(names: Iterable[Name] | Name | None, source: Source, role: str) -> list[int]:
    """The places of the columns with these names, which for an array are its indices."""
    wanted = [names] if isinstance(names, str | int) else [] if names is None else list(names)
    places = {name: j for j, name in enumerate(source.names)} if wanted else {}
    for name in wanted:
        if name not in places:
            raise ValueError(f"{role} names {name!r}, which is not a column of X.")
    return list(dict.fromkeys(places[name] for name in wanted))
