"""Checks that an experiment's problems and learners suit its protocol, and one another."""

from pathlib import Path

from linkagelab.pipeline.config import limits
from linkagelab.pipeline.config.mistakes import ConfigError, unknown
from linkagelab.pipeline.config.schema import (
    CrossValidation,
    Exhibit,
    FileSpec,
    FunctionSpec,
    LearningCurve,
    MultiStep,
    ProblemEntry,
    Scan,
    Setup,
)
from linkagelab.problems.maze_spec import MazeSpec
from linkagelab.problems.spec import ProblemSpec


def check_size(setups: list[Setup]) -> None:
    runs = tests = 0
    for setup in setups:
        if isinstance(setup.experiment, Exhibit):
            continue
        series = len(setup.problems) * len(setup.learners)
        runs += series * setup.experiment.runs
        tests += series * setup.experiment.runs * setup.experiment.tests
        for count, limit, what in (
            (series, limits.MAX_SERIES, "pairs of a problem and a learner"),
            (runs, limits.MAX_ALL_RUNS, "runs in all"),
            (tests, limits.MAX_ALL_TESTS, "tests and folds in all"),
        ):
            if count > limit:
                raise ConfigError(
                    f"experiments.{setup.name}", f"makes {count:,} {what}; the limit is {limit:,}"
                )


def check_setup(setup: Setup) -> None:
    where, experiment = f"experiments.{setup.name}", setup.experiment
    for learner in setup.learners.values():
        if learner.spec.tune and not isinstance(experiment, CrossValidation):
            raise ConfigError(where, f"{learner.family} is tuned, which needs cross-validation")
        if isinstance(experiment, Scan) and not learner.spec.traits.scans:
            raise ConfigError(where, f"{learner.family} has no scan: use a learner of type linkage")
    informed = [
        learner.family
        for learner in setup.learners.values()
        if any(spec.traits.needs_true_blocks for _, spec in learner.spec.candidates)
    ]
    for entry in setup.problems.values():
        spec = entry.spec
        if isinstance(spec, FileSpec):
            _check_files(entry.family, spec)
        if mistake := _misfit(entry, setup):
            raise ConfigError(where, mistake)
        users_own = isinstance(spec, FileSpec | FunctionSpec)
        if informed and users_own and not getattr(spec, "true_blocks", None):
            raise ConfigError(
                where,
                f"{informed[0]} needs true blocks, which {entry.family} lacks; "
                "give the learner `blocks`, as lists of column indices",
            )


def _check_files(name: str, spec: FileSpec) -> None:
    for key, path in spec.files:
        if not Path(path).exists():
            neighbours = [str(other) for other in Path(path).parent.glob("*.*")]
            raise unknown(f"problems.{name}.{key}", "file", path, neighbours)


def _misfit(entry: ProblemEntry, setup: Setup) -> str | None:
    name, spec, experiment = entry.family, entry.spec, setup.experiment
    if isinstance(spec, MazeSpec) and not isinstance(experiment, MultiStep):
        return f"{name} is a maze, which needs protocol: multi-step"
    if isinstance(spec, FileSpec) and spec.genotypes and not isinstance(experiment, Scan):
        return (
            f"{name} holds genotypes, which need protocol: scan; "
            "`linkagelab analyze` can cross-validate them"
        )
    if isinstance(experiment, MultiStep):
        if not isinstance(spec, MazeSpec):
            return f"multi-step needs mazes, and {name} is none"
        if "optimal_share" in experiment.all_measures:
            return "optimal_share is not known for a maze"
    generated = not isinstance(spec, FileSpec)
    if generated and isinstance(experiment, LearningCurve | CrossValidation | Scan):
        rows = experiment.test_size if isinstance(experiment, LearningCurve) else experiment.rows
        cells = (rows or 0) * getattr(spec, "n_bits", 1)
        if cells > limits.MAX_CELLS:
            return f"needs {cells:,} cells of {name} at once; the limit is {limits.MAX_CELLS:,}"
    if not isinstance(spec, ProblemSpec):
        if isinstance(experiment, CrossValidation) and experiment.distinct:
            return f"distinct is for generated problems, which {name} is not"
        return None
    if isinstance(experiment, LearningCurve):
        if (last := max(spec.drift_steps, default=0)) >= experiment.steps:
            return f"{name} drifts after {last:,} steps, but a run ends at {experiment.steps:,}"
    elif spec.drift_steps or spec.shapes_rewards:
        return f"{name} has drift or rewards, which need protocol: learning-curve"
    elif isinstance(experiment, CrossValidation) and experiment.distinct and not spec.real_valued:
        if spec.imbalance > 1:
            return f"distinct rows cannot have the imbalance of {name}"
        if (experiment.rows or 0) > 2**spec.n_bits:
            return f"{name} has only {2**spec.n_bits:,} distinct rows"
    return None
