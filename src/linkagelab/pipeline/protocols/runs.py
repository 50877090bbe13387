"""What learning curves and mazes share: runs of tests, which may end once they are solved."""

import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from linkagelab.pipeline.cache.files import write_json
from linkagelab.pipeline.protocols.measures import Measure, measure
from linkagelab.pipeline.protocols.models import count, describe, indexed
from linkagelab.pipeline.records import Batch, Checkpoint, Curve, DataInfo, Goal, Timing

REHEARSAL = 1000  # steps


@dataclass(frozen=True)
class RunSchedule:
    steps: int
    test_every: int
    solved_by: str = "balanced_accuracy"
    solved_at: float = 1.0
    stop_when_solved: bool = False
    measures: tuple[str, ...] = ()
    final_measures: tuple[str, ...] = ()
    first_run: int = 0


@dataclass(frozen=True)
class Trainee:
    """A new learner, with its problem."""

    model: Any
    info: DataInfo
    learn: Callable[[int], object]  # for so many further steps
    test: Callable[[int], dict[str, float]]  # at this step: `accuracy`, and any other scores
    measures: Callable[[int], dict[str, Measure]] = lambda step: {}


def run_batch(
    records: Path,
    timings: Path,
    start: Callable[[int], Trainee],
    seeds: list[tuple[int, int]],
    schedule: RunSchedule,
) -> None:
    rehearsal = min(schedule.test_every, schedule.steps, REHEARSAL)
    next(
        follow(start(seeds[0][1]), RunSchedule(rehearsal, rehearsal))
    )  # loads the kernels, untimed
    curves, times = [], []
    for index, seed in seeds:
        trainee = start(seed)
        model, info = trainee.model, trainee.info
        goal = Goal(schedule.solved_by, schedule.solved_at, max(info.drift_at, default=0))
        checkpoints, seconds, seconds_to_solve = [], 0.0, None
        for point, seconds in follow(trainee, schedule):
            checkpoints.append(point)
            if goal.met(point) and seconds_to_solve is None:
                seconds_to_solve = seconds
                if schedule.stop_when_solved:
                    break
        print(f"run {index}: accuracy {point.accuracy:.3f} after {point.step:,} steps", flush=True)
        shown = describe(model, info.columns) if index == schedule.first_run else None
        final = measure(model, schedule.final_measures, trainee.measures(point.step))
        curves.append(Curve(index, seed, checkpoints, shown, goal, final))
        discovery = getattr(model, "discovery_seconds_", None)
        times.append(Timing(index, seconds, seconds_to_solve, discovery))
    write_json(timings, times)
    write_json(records, Batch(info, curves, []))


def follow(trainee: Trainee, schedule: RunSchedule) -> Iterator[tuple[Checkpoint, float]]:
    """Each checkpoint, with the CPU seconds of training so far."""
    model, seconds = trainee.model, 0.0
    for done in range(0, schedule.steps, schedule.test_every):
        step = min(done + schedule.test_every, schedule.steps)
        start = time.process_time()
        trainee.learn(step - done)
        seconds += time.process_time() - start
        scores = trainee.test(step)
        point = Checkpoint(
            step,
            accuracy=scores.pop("accuracy"),
            rules=count(model, "n_rules_"),
            specificity=getattr(model, "specificity_", None),
            links=getattr(model, "links_", None),
            blocks=indexed(getattr(model, "blocks_", None), trainee.info.columns),
            balanced_accuracy=scores.pop("balanced_accuracy", None),
            measures=measure(model, schedule.measures, trainee.measures(step)) | scores,
        )
        yield point, seconds
