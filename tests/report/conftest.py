"""Made-up results, so that claims and pages are tested without training anything."""

from dataclasses import replace
from itertools import combinations, cycle, islice
from pathlib import Path

import numpy as np
import pytest
import yaml
from pydantic import TypeAdapter

from linkagelab.pipeline.config.loading import load_config
from linkagelab.pipeline.config.schema import Experiment, LearnerEntry, LearnerSpec, ProblemEntry
from linkagelab.pipeline.records import (
    Checkpoint,
    Curve,
    DataInfo,
    Fold,
    Goal,
    ModelSummary,
    Timing,
    Validation,
)
from linkagelab.pipeline.results import Provenance, Results, Series
from linkagelab.problems.hierarchical import Problem
from linkagelab.problems.spec import ProblemSpec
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
            balanced_accuracy=1.0 if step >= solved_at else 0.5 + 0.45 * step / solved_at,
        )
        for step in range(steps // 30, steps + 1, steps // 30)
    ]
    return Curve(run, run, points, MODEL if run == 0 else None, measures={"n_compact_rules_": 512})


def through_maze(run):
    """The same run in a maze whose optimum is 3.5 steps."""
    points = [
        replace(p, measures={"steps_to_goal": 3.5 / p.accuracy**4, "efficiency": p.accuracy**4})
        for p in run.checkpoints
    ]
    return replace(run, checkpoints=points, goal=Goal("efficiency", 1 / 1.03), measures={})


def invent(raw, outcomes):
    """`outcomes` gives, by learner, each run's steps to solve or each fold's error in percent.

    They repeat as often as needed.
    """
    experiments = []
    for design in load_config(raw).designs:
        protocol, data, series = design.experiment, {}, []
        for name, entry in design.problems.items():
            in_maze = protocol.protocol == "multi-step"
            problem = Problem(ProblemSpec(high="parity", blocks=6) if in_maze else entry.spec)
            columns = [f"x{j}" for j in range(problem.n_bits)]
            data[name] = DataInfo(
                columns, ["0", "1"], None, problem.blocks, [], optimum=3.5 if in_maze else None
            )
            for learner in design.learners:
                curves, validations = [], []
                if protocol.protocol != "cross-validation":
                    ends = enumerate(cycle(outcomes.get(learner, [400_000])))
                    curves = [
                        curve(run, end, protocol.steps, problem.blocks)
                        for run, end in islice(
                            ends, protocol.first_run, protocol.first_run + protocol.runs
                        )
                    ]
                    curves = list(map(through_maze, curves)) if in_maze else curves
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


@pytest.fixture(scope="session")
def own_experiments():
    """A user's experiment of each kind, in which three learners do as their names say."""
    rng = np.random.default_rng(0)
    spec = LearnerSpec(type="xcs")
    learners = {
        name: LearnerEntry(family=name, spec=spec, label="Good one" if name == "good" else None)
        for name in ("good", "fair", "poor")
    }

    def experiment(name, protocol, problems, runs, **data):
        protocol = TypeAdapter(Experiment).validate_python(
            protocol | {"problems": list(problems), "learners": list(learners)}
        )
        entries = {
            problem: ProblemEntry(family=problem, spec=ProblemSpec(high="parity", blocks=6))
            for problem in problems
        }
        info = DataInfo(list("abcdef"), [], None, None, [], **data)
        series = [
            Series(problem, learner, *runs(problem, rank))
            for problem in problems
            for rank, learner in enumerate(learners)
        ]
        return Results(name, protocol, entries, learners, dict.fromkeys(problems, info), series)

    def classes(problem, rank):
        folds = [
            Fold(
                90,
                10,
                {"error": e, "balanced_accuracy": 1 - e, "log_loss": 2 * e, "auc": 1 - e},
                MODEL,
            )
            for e in rng.normal(0.1 + 0.1 * rank, 0.015, 10)
        ]
        return [], [Validation(0, 0, folds, MODEL)]

    def numbers(problem, rank):
        unit, folds = {"tiny": 1e-5, "huge": 5e4}[problem], []
        for j, e in enumerate(rng.normal(1 + rank, 0.1, 10)):
            scores = {"rmse": unit * e, "mae": 0.8 * unit * e, "r2": 1 - e**2 / 8}
            chosen = {"max_depth": 2 + j % 2} if rank == 1 else None
            folds.append(Fold(90, 10, scores, MODEL, chosen))
        return [], [Validation(0, 0, folds, MODEL, folds[0].chosen)]

    def curves(rank):
        ends = ((10_000, 11_000, 90_000)[rank] + 1000 * run for run in range(10))
        return [curve(run, end, 30_000, []) for run, end in enumerate(ends)]

    def stream(problem, rank):
        def measured(point):
            measures = {"system_error": 1 - point.accuracy, "generality": point.accuracy / 2}
            optimal = {"optimal_share": point.accuracy**4} if rank < 2 else {}
            return replace(point, measures=measures | optimal)

        return [
            replace(
                run, checkpoints=list(map(measured, run.checkpoints)), measures={"n_splits_": 7}
            )
            for run in curves(rank)
        ], []

    def maze(problem, rank):
        return list(map(through_maze, curves(rank))), []

    folds = {"protocol": "cross-validation"}
    return [
        experiment("classes", folds, ["p1", "p2", "p3", "μ ≤ 4", "Возраст"], classes),
        experiment("numbers", folds, ["tiny", "huge"], numbers, continuous=True),
        experiment(
            "stream",
            {"protocol": "learning-curve", "steps": 30_000, "measures": ["typo_"]},
            ["p1"],
            stream,
            drift_at=[5000],
        ),
        experiment(
            "maze", {"protocol": "multi-step", "episodes": 30_000}, ["Maze4"], maze, optimum=3.5
        ),
    ]


@pytest.fixture(scope="session")
def write_report(tmp_path_factory):
    def write(experiments, seconds=1.0):
        timings = {results.name: {} for results in experiments}
        for results in experiments:
            for series in results.series:
                runs = [Timing(0, seconds, seconds / 2)] * len(series.curves or series.validations)
                timings[results.name].setdefault(series.problem, {})[series.learner] = runs
        jobs, edges = {"train": 2, "report": 1}, [("train", "report")]
        provenance = Provenance("seed: 0", 0, {"numpy": "2.4"}, "0123abcd", jobs, edges)
        folder = tmp_path_factory.mktemp("report")
        build_page(experiments, timings, provenance, PUBLISHED, folder)
        return folder

    return write


@pytest.fixture(scope="session")
def whole_report(all_made_up, own_experiments, write_report):
    """Of the default config, with a user's experiments beside it."""
    return write_report([*all_made_up, *own_experiments])
