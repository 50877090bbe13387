"""What a report is made from: each experiment's runs under their names in the config."""

from dataclasses import dataclass, field
from pathlib import Path

from pydantic import TypeAdapter

from linkagelab.pipeline.config.schema import Experiment, LearnerEntry, ProblemEntry
from linkagelab.pipeline.records import ConfirmedScan, Curve, DataInfo, Timing, Validation


@dataclass(frozen=True)
class Series:
    """One learner's runs on one problem, in the one list that suits the protocol."""

    problem: str
    learner: str
    curves: list[Curve]
    validations: list[Validation]
    scans: list[ConfirmedScan] = field(default_factory=list)


@dataclass(frozen=True)
class Results:
    """An experiment's results. Problems, learners and series keep the order of the config."""

    name: str
    experiment: Experiment
    problems: dict[str, ProblemEntry]
    learners: dict[str, LearnerEntry]
    data: dict[str, DataInfo]
    series: list[Series]


Timings = dict[str, dict[str, list[Timing]]]  # by problem, then learner


@dataclass(frozen=True)
class Provenance:
    """What lies behind a report. Each run's own seed is in its record."""

    config: str  # YAML, for the experiments that ran
    seed: int
    versions: dict[str, str]
    source_digest: str
    jobs: dict[str, int]  # the DAG: how many jobs each rule has,
    edges: list[tuple[str, str]]  # and which rule feeds which


def read_results(summary: str, timings: str) -> tuple[Results, Timings]:
    return (
        _RESULTS.validate_json(Path(summary).read_bytes()),
        _TIMINGS.validate_json(Path(timings).read_bytes()),
    )


_RESULTS = TypeAdapter(Results)
_TIMINGS = TypeAdapter(Timings)
