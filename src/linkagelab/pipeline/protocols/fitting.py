"""Fits any estimator on observations, whichever of weights and subjects it can take."""

import inspect
from typing import Any

import numpy as np

from linkagelab.pipeline.protocols.observations import Observations

MAX_REPEATED_ROWS = 200_000


def fit(model: Any, data: Observations) -> Any:
    """A learner without `sample_weight` gets each row as often as its weight says."""
    learner, prefix = model, ""
    if hasattr(model, "named_steps"):
        name, learner = model.steps[-1]
        prefix = f"{name}__"
    if data.weights is not None and not takes(learner.fit, "sample_weight"):
        data = data.take(_repeated(data.weights))
    extras = {
        prefix + name: value
        for name, value in row_arguments(data).items()
        if value is not None and takes(learner.fit, name)
    }
    model.fit(data.rows, data.target, **extras)
    return model


def row_arguments(data: Observations) -> dict[str, Any]:
    subjects = False if data.subjects is None and not data.seek_subject else data.subjects
    return {"sample_weight": data.weights, "subjects": subjects}


def takes(function: Any, parameter: str) -> bool:
    return parameter in inspect.signature(function).parameters


def _repeated(weights: np.ndarray) -> np.ndarray:
    """Systematic resampling. It repeats rows exactly, where weights are whole and not huge."""
    size = max(len(weights), min(round(weights.sum()), MAX_REPEATED_ROWS))
    return np.searchsorted(weights.cumsum(), (np.arange(size) + 0.5) * (weights.sum() / size))
