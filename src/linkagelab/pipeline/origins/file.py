"""Rows of a user's file."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from linkagelab.data.dataset import Dataset, load_dataset
from linkagelab.pipeline.origins.shapes import LabelledRows, Stream, class_names
from linkagelab.pipeline.protocols.observations import Observations
from linkagelab.pipeline.records import DataInfo


def table(
    spec: dict[str, Any], seed: int, n_rows: int | None, distinct: bool = False
) -> LabelledRows:
    """The whole file, whatever the seed and the rows to generate."""
    options = dict(spec)
    dataset = load_dataset(options.pop("file"), **options)
    data = training = Observations.of(dataset)
    if dataset.y_test is not None:
        data = _with_test_rows(training, dataset)
    data = replace(data, seek_subject=spec.get("subject") is not False)
    info = DataInfo(
        columns=[str(name) for name in data.rows.columns],
        classes=class_names(data),
        n_rows=len(training),
        true_blocks=None,
        notes=list(dataset.notes),
        continuous=data.continuous,
        covariates=list(dataset.covariates),
        focus=list(dataset.focus),
    )
    return LabelledRows(info, data, len(data) - len(training), dataset.schema, dataset.identifiers)


def stream(spec: dict[str, Any], seed: int, test_size: int) -> Stream:
    return table(spec, seed, None).stream(seed)


def _with_test_rows(training: Observations, dataset: Dataset) -> Observations:
    rows = pd.concat([dataset.X, dataset.X_test], ignore_index=True)
    target = pd.concat([dataset.y, dataset.y_test], ignore_index=True)
    n_train, weights, subjects = len(training), None, None
    if training.weights is not None or dataset.weights_test is not None:
        weights = np.ones(len(target))
        if training.weights is not None:
            weights[:n_train] = training.weights
        if dataset.weights_test is not None:
            weights[n_train:] = dataset.weights_test
    if training.subjects is not None:
        subjects = np.concatenate([training.subjects, np.arange(n_train, len(target))])
    return Observations(rows, target, training.continuous, weights, subjects)
