"""Rows of a user's file."""

from typing import Any

import pandas as pd

from linkagelab.data.dataset import load_dataset
from linkagelab.pipeline.origins.shapes import LabelledRows, Stream, class_names
from linkagelab.pipeline.records import DataInfo


def table(spec: dict[str, Any], seed: int, n_rows: int | None) -> LabelledRows:
    """The whole file, whatever the seed and the number of rows to generate."""
    options = {key: spec[key] for key in ("drop", "types", "test") if key in spec}
    dataset = load_dataset(spec["file"], spec["target"], **options)
    rows = pd.concat([dataset.X, dataset.X_test], ignore_index=True)
    labels = pd.concat([dataset.y, dataset.y_test]).to_numpy()
    columns = [str(name) for name in rows.columns]
    info = DataInfo(columns, class_names(labels), len(dataset.y), None, list(dataset.notes))
    return LabelledRows(info, rows, labels, n_test=len(labels) - len(dataset.y))


def stream(spec: dict[str, Any], seed: int, test_size: int) -> Stream:
    return table(spec, seed, None).stream(seed)
