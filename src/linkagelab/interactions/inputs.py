"""From what a user passes to `fit`, to a sample and the scope of its search."""

from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager
from functools import cache
from typing import Any

import numpy as np
import pandas as pd
from threadpoolctl import ThreadpoolController

from linkagelab.data.encoding import Encoder
from linkagelab.data.rows import check_subjects, check_weights
from linkagelab.data.table import Name, Table, as_table
from linkagelab.interactions.sample import Sample

MAX_BINS, WIDE_BINS = 128, 32
WIDE = 500  # columns


def bins_for(table: Table) -> int:
    return WIDE_BINS if table.shape[1] > WIDE else MAX_BINS


def weighted_rows(
    X: Any, y: Any, sample_weight: Any, subjects: Any
) -> tuple[Table, Any, np.ndarray | None, np.ndarray | None]:
    """The checked arguments, less the rows that weigh nothing."""
    table = as_table(X)
    weights, ids = (
        check_weights(sample_weight, len(table)),
        check_subjects(None if subjects is False else subjects, len(table)),
    )
    if weights is None or weights.all() or np.shape(y)[:1] != weights.shape:
        return table, y, weights, ids
    kept = weights > 0
    y = y[kept] if isinstance(y, pd.Series) else np.asarray(y)[kept]
    return as_table(table.given[kept]), y, weights[kept], None if ids is None else ids[kept]


def indices_of(names: Iterable[Name] | Name | None, table: Table, role: str) -> list[int]:
    """The places of the columns with these names, which for an array are its indices."""
    places = {name: j for j, name in enumerate(table.names)}
    wanted = [names] if isinstance(names, str | int) else [] if names is None else list(names)
    for name in wanted:
        if name not in places:
            raise ValueError(f"{role} names {name!r}, which is not a column of X.")
    return list(dict.fromkeys(places[name] for name in wanted))


def sample_of(
    encoder: Encoder,
    table: Table,
    targets: np.ndarray,
    weights: np.ndarray | None,
    subjects: np.ndarray | None,
    ignored: Collection[int] = (),
) -> Sample:
    """The ignored columns become constants."""
    codes = encoder.codes(table)
    codes[:, list(ignored)] = 0
    binned = [
        j for j, column in enumerate(encoder.columns) if column.is_binned and j not in ignored
    ]
    numbers = {j: encoder.columns[j].numbers(table.entries(j)) for j in binned}
    return Sample.of(encoder.columns, codes, numbers, targets, weights, subjects)


@contextmanager
def one_thread() -> Iterator[None]:
    """For linear algebra, whose rounding would otherwise depend on the number of cores."""
    with _controller().limit(limits=1, user_api="blas"):
        yield


_controller = cache(ThreadpoolController)
