"""The learning-curve protocol: learn from a stream, and test at regular steps."""

import time
from collections.abc import Callable, Iterator
from importlib import import_module
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from linkagelab.pipeline.cache.files import write_json
from linkagelab.pipeline.origins.shapes import Stream
from linkagelab.pipeline.protocols.learners import make_learner
from linkagelab.pipeline.protocols.models import count, describe, indexed
from linkagelab.pipeline.records import SOLVED, Batch, Checkpoint, Curve, Timing

MAX_DRAW = 10_000  # rows held at once


def run(
    records: Path,
    timings: Path,
    origin: str,
    problem: dict[str, Any],
    learner: dict[str, Any],
    seeds: list[tuple[int, int]],
    steps: int,
    test_every: int,
    test_size: int,
    stop_when_solved: bool,
) -> None:
    def start(seed: int) -> tuple[Any, Stream]:
        stream = import_module(origin).stream(problem, seed, test_size)
        return make_learner(learner, seed, stream.info.true_blocks, stream.test[0]), stream

    rehearsal = min(steps, test_every, MAX_DRAW)  # keeps loading the kernels out of the timings
    next(follow(*start(seeds[0][1]), rehearsal, rehearsal))
    curves, times = [], []
    for index, seed in seeds:
        model, stream = start(seed)
        checkpoints, seconds, seconds_to_solve = [], 0.0, None
        for point, seconds in follow(model, stream, steps, test_every):
            checkpoints.append(point)
            if point.accuracy >= SOLVED and seconds_to_solve is None:
                seconds_to_solve = seconds
                if stop_when_solved:
                    break
        print(f"run {index}: accuracy {point.accuracy:.3f} after {point.step:,} steps", flush=True)
        shown = describe(model, stream.info.columns) if index == 0 else None
        curves.append(Curve(index, seed, checkpoints, shown))
        discovery = getattr(model, "discovery_seconds_", None)
        times.append(Timing(index, seconds, seconds_to_solve, discovery))
    write_json(timings, times)
    write_json(records, Batch(stream.info, curves, []))


def follow(
    model: Any, stream: Stream, steps: int, test_every: int
) -> Iterator[tuple[Checkpoint, float]]:
    """Each checkpoint, with the CPU seconds of training so far."""
    learn = _in_steps(model, stream) if hasattr(model, "partial_fit") else _afresh(model, stream)
    rows, labels = stream.test
    seconds = 0.0
    for done in range(0, steps, test_every):
        step = min(done + test_every, steps)
        start = time.process_time()
        learn(step - done)
        seconds += time.process_time() - start
        point = Checkpoint(
            step,
            accuracy=float(np.mean(model.predict(rows) == labels)),
            rules=count(model, "n_rules_"),
            specificity=getattr(model, "specificity_", None),
            links=getattr(model, "links_", None),
            blocks=indexed(getattr(model, "blocks_", None), stream.info.columns),
        )
        yield point, seconds


def _in_steps(model: Any, stream: Stream) -> Callable[[int], None]:
    def learn(n_rows: int) -> None:
        for done in range(0, n_rows, MAX_DRAW):
            model.partial_fit(*stream.draw(min(MAX_DRAW, n_rows - done)), classes=stream.classes)

    return learn


def _afresh(model: Any, stream: Stream) -> Callable[[int], None]:
    """A learner without `partial_fit` is fitted anew on all rows so far."""
    seen = []

    def learn(n_rows: int) -> None:
        seen.append(stream.draw(n_rows))
        rows, labels = zip(*seen, strict=True)
        joined = pd.concat(rows) if isinstance(rows[0], pd.DataFrame) else np.concatenate(rows)
        model.fit(joined, np.concatenate(labels))

    return learn
