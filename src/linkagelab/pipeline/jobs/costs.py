"""Estimates of a job's time and memory, fitted to the benchmark files of real runs."""

import math
from dataclasses import dataclass, replace
from pathlib import Path

from linkagelab.pipeline.config.schema import (
    AnyProblem,
    CrossValidation,
    FileSpec,
    LearnerSpec,
    MultiStep,
    TrainingExperiment,
)
from linkagelab.traits import CELL_SECONDS, ScanWork, TableShape, Workload

BASE_MB = 400  # Python with Numba, pandas and scikit-learn, compiling included
BYTES_A_CELL = 40  # a table, a fold's copy of it, and the learner's codes
BYTES_A_VARIANT = 400  # its name, place and alleles; the genotypes stay in their file
SECONDS_A_VARIANT = 5e-6
STREAM_ROWS = 10_000  # held at once for an incremental learner
STEPS_AN_EPISODE = 20
REFITS = 50  # of a learner without partial_fit, along a learning curve
CONFIRMING_PASSES = 10  # what confirming a scan's hits costs, in plain fits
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


def table_cost(problem: AnyProblem, rows: int | None) -> Cost:
    """Of one pass over the problem's table."""
    return _cells_cost(_workload(problem, rows).cells)


def run_cost(problem: AnyProblem, learner: LearnerSpec, experiment: TrainingExperiment) -> Cost:
    if isinstance(experiment, CrossValidation) and learner.tune:
        each = [run_cost(problem, candidate, experiment) for _, candidate in learner.candidates]
        seconds = [cost.seconds for cost in each]
        return Cost(
            experiment.inner_folds * sum(seconds) + max(seconds),
            max(cost.megabytes for cost in each),
            max(cost.threads for cost in each),
        )
    traits = learner.traits
    if isinstance(experiment, CrossValidation):
        rows, steps, fits = experiment.rows, None, experiment.folds + 1
    elif isinstance(experiment, MultiStep):
        rows, steps, fits = STREAM_ROWS, STEPS_AN_EPISODE * experiment.episodes, 1
    elif traits.incremental:
        rows, steps, fits = STREAM_ROWS, experiment.steps, 1
    else:
        rows, steps, fits = experiment.steps, None, REFITS
    work = _workload(problem, rows, steps)
    megabytes = table_cost(problem, rows).megabytes + traits.megabytes(work)
    return Cost(fits * traits.seconds(work), megabytes, traits.threads)


def part_cost(problem: AnyProblem, table: TableShape, work: ScanWork, parts: int) -> Cost:
    opening = _opening_cost(problem, table)
    return Cost(
        opening.seconds + work.part_seconds + work.seconds / parts,
        opening.megabytes + work.part_megabytes,
    )


def confirmation_cost(problem: AnyProblem, table: TableShape, work: ScanWork) -> Cost:
    opening, cells = _opening_cost(problem, table), work.confirmed_cells
    return Cost(
        opening.seconds + work.part_seconds + CONFIRMING_PASSES * cells * CELL_SECONDS,
        opening.megabytes + max(work.part_megabytes, cells * BYTES_A_CELL / 1e6),
    )


def report_cost(checkpoints: int, experiments: int) -> Cost:
    return Cost(5 + 2 * experiments, BASE_MB + 10 * experiments + checkpoints * 0.004)


def _opening_cost(problem: AnyProblem, table: TableShape) -> Cost:
    if isinstance(problem, FileSpec) and problem.genotypes:
        variants = table.columns
        return Cost(variants * SECONDS_A_VARIANT, BASE_MB + variants * BYTES_A_VARIANT / 1e6)
    return _cells_cost(table.rows * table.columns)


def _cells_cost(cells: float) -> Cost:
    return Cost(cells * CELL_SECONDS, BASE_MB + cells * BYTES_A_CELL / 1e6)


def _workload(problem: AnyProblem, rows: int | None, steps: int | None = None) -> Workload:
    columns = getattr(problem, "n_bits", ASSUMED_COLUMNS)
    if isinstance(problem, FileSpec):
        paths = [Path(name) for _, name in problem.files]
        files = [file for path in paths for file in (path, *path.rglob("*")) if file.is_file()]
        packed = {".gz", ".parquet", ".xlsx"}
        cells = sum(file.stat().st_size * (3 if file.suffix in packed else 0.5) for file in files)
    else:
        cells = (rows or ASSUMED_ROWS) * columns
    return Workload(columns, cells, steps)
