"""Estimates of a job's time and memory, fitted to the benchmark files of real runs."""

import math
from dataclasses import dataclass, replace
from pathlib import Path

from linkagelab.pipeline.config.schema import (
    CrossValidation,
    FileSpec,
    FunctionSpec,
    LearnerSpec,
    LearningCurve,
)
from linkagelab.problems.spec import ProblemSpec

BASE_MB = 400  # Python with Numba, pandas and scikit-learn, compiling included
BYTES_A_CELL = 40  # a table, a fold's copy of it, and the learner's codes
BYTES_A_RULE = 3_000  # at the peak, which is compacting the rules for the report
STEP_SECONDS = 3e-6  # XCS with 20,000 rules on 20 bits
CELL_SECONDS = 5e-7  # one fit
REFITS = 50  # of a learner without partial_fit, along a learning curve
SHORT_SECONDS = 10
ASSUMED_COLUMNS = 50
ASSUMED_ROWS = 2**15


@dataclass(frozen=True)
class Cost:
    seconds: float
    megabytes: float
    threads: int = 1

    def times(self, runs: int) -> "Cost":
        return replace(self, seconds=self.seconds * runs)

    @property
    def short(self) -> bool:
        return self.seconds < SHORT_SECONDS

    def runtime(self, attempt: int) -> int:
        """Minutes to ask for: room for a slow node and for compiling, doubled on each retry."""
        return math.ceil(3 + 5 * self.seconds / 60) * 2 ** (attempt - 1)

    def mem_mb(self, attempt: int) -> int:
        return math.ceil(1.5 * self.megabytes) * 2 ** (attempt - 1)


TRIVIAL = Cost(1, 100)


def table_cost(problem: ProblemSpec | FileSpec | FunctionSpec, rows: int | None) -> Cost:
    """Of one pass of a learner over the problem's table."""
    if isinstance(problem, FileSpec):
        files = [Path(name) for name in (problem.file, problem.test) if name]
        packed = {".gz", ".parquet", ".xlsx"}
        cells = sum(file.stat().st_size * (3 if file.suffix in packed else 0.5) for file in files)
    else:
        cells = (rows or ASSUMED_ROWS) * getattr(problem, "n_bits", ASSUMED_COLUMNS)
    return Cost(cells * CELL_SECONDS, BASE_MB + cells * BYTES_A_CELL / 1e6)


def run_cost(
    problem: ProblemSpec | FileSpec | FunctionSpec,
    learner: LearnerSpec,
    experiment: LearningCurve | CrossValidation,
) -> Cost:
    if isinstance(experiment, LearningCurve):
        steps, fits = experiment.steps, 1 if learner.type == "xcs" else REFITS
        table = table_cost(problem, 10_000 if learner.type == "xcs" else steps)
    else:
        steps, fits = int(_number(learner, "steps", 200_000)), experiment.folds + 1
        table = table_cost(problem, experiment.rows)
    if learner.type != "xcs":
        return replace(table.times(fits), threads=max(int(_number(learner, "n_jobs", 1)), 1))
    rules = _number(learner, "population_size", 20_000)
    columns = getattr(problem, "n_bits", ASSUMED_COLUMNS)
    step = STEP_SECONDS * max(rules / 20_000, 0.3) * max(columns / 20, 1)
    step *= 1 + _number(learner, "mcmc_steps", 0) / 50
    return Cost(steps * step * fits, table.megabytes + rules * (BYTES_A_RULE + 20 * columns) / 1e6)


def report_cost(checkpoints: int, experiments: int) -> Cost:
    return Cost(5 + 2 * experiments, BASE_MB + 10 * experiments + checkpoints * 0.004)


def _number(learner: LearnerSpec, parameter: str, usual: float) -> float:
    value = learner.parameters.get(parameter)
    return value if isinstance(value, int | float) else usual
