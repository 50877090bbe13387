"""The learning-curve protocol: learn from a stream, and test at regular steps."""

from collections.abc import Callable
from functools import partial
from importlib import import_module
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from linkagelab.pipeline.origins.shapes import Stream
from linkagelab.pipeline.protocols.fitting import takes
from linkagelab.pipeline.protocols.learners import make_learner
from linkagelab.pipeline.protocols.measures import stream_measures
from linkagelab.pipeline.protocols.runs import RunSchedule, Trainee, run_batch
from linkagelab.pipeline.protocols.scores import balanced_accuracy

MAX_DRAW = 10_000  # rows held at once


def run(
    records: Path,
    timings: Path,
    origin: str,
    problem: dict[str, Any],
    learner: dict[str, Any],
    seeds: list[tuple[int, int]],
    test_size: int,
    **schedule: Any,
) -> None:
    def start(seed: int) -> Trainee:
        stream = import_module(origin).stream(problem, seed, test_size)
        return on_stream(make_learner(learner, seed, stream.info, stream.test(0).rows), stream)

    run_batch(records, timings, start, seeds, RunSchedule(**schedule))


def on_stream(model: Any, stream: Stream) -> Trainee:
    if len(pd.unique(stream.test(0).labels)) == 1 < len(stream.classes):
        raise ValueError(
            "the test rows are all of one class, so naming that class would count as solved; "
            "raise test_size, or give a test file"
        )

    def test(step: int) -> dict[str, float]:
        rows, labels, _, weights = stream.test(step)
        right = model.predict(rows) == labels
        return {
            "accuracy": float(np.average(right, weights=weights)),
            "balanced_accuracy": balanced_accuracy(labels, right, weights),
        }

    learn = _in_steps(model, stream) if hasattr(model, "partial_fit") else _afresh(model, stream)
    return Trainee(model, stream.info, learn, test, partial(stream_measures, stream))


def _in_steps(model: Any, stream: Stream) -> Callable[[int], None]:
    rewarded = stream.test(0).rewards is not None and takes(model.partial_fit, "rewards")

    def learn(n_rows: int) -> None:
        for done in range(0, n_rows, MAX_DRAW):
            rows, labels, rewards, _ = stream.draw(min(MAX_DRAW, n_rows - done))
            extras = {"rewards": rewards} if rewarded else {}
            model.partial_fit(rows, labels, classes=stream.classes, **extras)

    return learn


def _afresh(model: Any, stream: Stream) -> Callable[[int], None]:
    """A learner without `partial_fit` is fitted anew on all rows so far."""
    seen = []

    def learn(n_rows: int) -> None:
        seen.append(stream.draw(n_rows))
        rows, labels, *_ = zip(*seen, strict=True)
        joined = pd.concat(rows) if isinstance(rows[0], pd.DataFrame) else np.concatenate(rows)
        model.fit(joined, np.concatenate(labels))

    return learn
