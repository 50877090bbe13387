"""Made-up results, so that claims and pages are tested without training anything."""

from itertools import combinations, cycle, islice
from pathlib import Path

import pytest
import yaml

from linkagelab.pipeline.config.loading import load_config
from linkagelab.pipeline.records import (
    Checkpoint,
    Curve,
    DataInfo,
    Fold,
    ModelSummary,
    Timing,
    Validation,
)
from linkagelab.pipeline.results import Provenance, Results, Series
from linkagelab.problems.hierarchical import Problem
from linkagelab.report.page import build_page

CONFIG = Path(__file__).parents[2] / "config"
PUBLISHED = CONFIG / "published.yaml"
MODEL = ModelSummary(
    size=53,
    groups=[(0, 1), (2, 3), (4,), (5,)],
    nodes=53,
    leaves=27,
    attributes_used=[0, 1],
    machines=6,
    weights=16,
    text="a model",
    formula="1 - x0 ~x1",
)


def curve(run, solved_at, steps, blocks):
    """Accuracy rises to 100% at `solved_at`, and the true blocks are linked from halfway there."""
    pairs = [pair for block in blocks for pair in combinations(sorted(block), 2)]
    points = [
        Checkpoint(
            step,
            accuracy=1.0 if step >= solved_at else 0.5 + 0.45 * step / solved_at,
            rules=1000 + run,
            specificity=0.5,
            links=pairs if 2 * step >= solved_at else [],
            blocks=None,
        )
        for step in range(steps // 30, steps + 1, steps // 30)
    ]
    return Curve(run, run, points, MODEL if run == 0 else None, measures={"n_compact_rules_": 512})


def invent(raw, outcomes):
    """`outcomes` gives, by learner, each run's steps to solve or each fold's error in percent.

    They repeat as often as needed.
    """
    experiments = []
    for design in load_config(raw).designs:
        protocol, data, series = design.experiment, {}, []
        for name, entry in design.problems.items():
            problem = Problem(entry.spec)
            columns = [f"x{j}" for j in range(problem.n_bits)]
            data[name] = DataInfo(columns, ["0", "1"], None, problem.blocks, [])
            for learner in design.learners:
                curves, validations = [], []
                if protocol.protocol == "learning-curve":
                    ends = enumerate(cycle(outcomes.get(learner, [400_000])))
                    curves = [
                        curve(run, end, protocol.steps, problem.blocks)
                        for run, end in islice(
                            ends, protocol.first_run, protocol.first_run + protocol.runs
                        )
                    ]
                else:
                    folds = (
                        Fold(900, 100, {"error": e / 100, "balanced_accuracy": 1 - e / 100}, MODEL)
                        for e in cycle(outcomes.get(learner, [0]))
                    )
                    validations = [
                        Validation(run, 7 + run, list(islice(folds, protocol.folds)), MODEL)
                        for run in range(protocol.runs)
                    ]
                series.append(Series(name, learner, curves, validations))
        experiments.append(
            Results(design.name, protocol, design.problems, design.learners, data, series)
        )
    return experiments


@pytest.fixture(scope="session")
def published():
    return PUBLISHED


@pytest.fixture(scope="session")
def all_made_up():
    """Results for the whole default config."""
    return invent(yaml.safe_load((CONFIG / "config.yaml").read_bytes()), {})


@pytest.fixture
def default_config():
    return yaml.safe_load((CONFIG / "config.yaml").read_bytes())


@pytest.fixture
def made_up(default_config):
    """Results for the default config's experiments in `run`, or for all of them."""
    return lambda run=None, outcomes=None: invent(default_config | {"run": run}, outcomes or {})


@pytest.fixture
def write_report(tmp_path):
    def write(experiments, seconds=1.0):
        timings = {results.name: {} for results in experiments}
        for results in experiments:
            for series in results.series:
                runs = [Timing(0, seconds, seconds / 2)] * len(series.curves or series.validations)
                timings[results.name].setdefault(series.problem, {})[series.learner] = runs
        jobs, edges = {"train": 2, "report": 1}, [("train", "report")]
        provenance = Provenance("seed: 0", 0, {"numpy": "2.4"}, "0123abcd", jobs, edges)
        folder = tmp_path / f"report-{seconds}"
        build_page(experiments, timings, provenance, PUBLISHED, folder)
        return folder

    return write
