"""The jobs of the DAG. A job's key hashes all that decides its result, and names its files."""

import json
import os
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from linkagelab.pipeline.cache.fingerprints import Needs, fingerprint, key_of
from linkagelab.pipeline.config.learner_types import learner_type
from linkagelab.pipeline.config.schema import (
    AnyProblem,
    CrossValidation,
    FileSpec,
    FunctionSpec,
    LearnerSpec,
    MultiStep,
    TrainingExperiment,
    Trials,
)
from linkagelab.pipeline.jobs import costs

PREPARE = "linkagelab.pipeline.protocols.prepare"
FOLDS = "linkagelab.pipeline.protocols.folds"
EPISODES = "linkagelab.pipeline.protocols.episodes"
CURVES = "linkagelab.pipeline.protocols.curves"


@dataclass(frozen=True)
class Task:
    """A call of `run(*outputs, **arguments)` in the first of the modules that it needs."""

    needs: Needs
    arguments: dict[str, Any]

    @cached_property
    def key(self) -> str:
        return key_of(fingerprint(self.needs), self.arguments)

    def text(self, **more: Any) -> str:
        """What `linkagelab.pipeline.jobs.job` reads."""
        task = {
            "modules": self.needs.modules,
            "files": self.needs.files,
            "fingerprint": fingerprint(self.needs),
            "arguments": self.arguments | more,
        }
        return json.dumps(task)


@dataclass(frozen=True)
class Job:
    label: str
    task: str
    inputs: list[str] = field(default_factory=list)
    cost: costs.Cost = costs.TRIVIAL


@dataclass(frozen=True)
class Origin:
    """A problem, with the code and files that its rows come from."""

    spec: AnyProblem

    @cached_property
    def settings(self) -> dict[str, Any]:
        return self.spec.model_dump(mode="json", exclude_defaults=True)

    @cached_property
    def needs(self) -> Needs:
        package = "linkagelab.pipeline.origins"
        if isinstance(self.spec, FileSpec):
            return Needs((f"{package}.file",), tuple(path for _, path in self.spec.files))
        if isinstance(self.spec, FunctionSpec):
            texts = (value for value in self.spec.arguments.values() if isinstance(value, str))
            modules = (f"{package}.function", module_of(self.spec.function))
            return Needs(modules, tuple(filter(os.path.isfile, texts)))
        return Needs((f"{package}.generated",))

    def rows(self, asked: int | None) -> int | None:
        """Those to generate. A file is used whole."""
        return None if isinstance(self.spec, FileSpec) else asked

    def table(self, seed: int, rows: int | None) -> dict[str, Any]:
        """The arguments of a job that makes or reads the table."""
        return {
            "origin": self.needs.modules[0],
            "problem": self.settings,
            "seed": self.seed(seed, "table"),
            "rows": self.rows(rows),
        }

    def seed(self, base: int, purpose: int | str) -> int:
        """The seed of a run. No name enters it, nor the learner: all meet the same rows."""
        identity = None if isinstance(self.spec, FileSpec) else self.settings
        return int(key_of(base, identity, purpose)[:8], 16)


def module_of(import_path: str) -> str:
    return import_path.replace(":", ".").rpartition(".")[0]


def learner_settings(spec: LearnerSpec) -> dict[str, Any]:
    """What `protocols.learners` reads."""
    if spec.tune:
        return {
            "candidates": [(swept, learner_settings(one)) for swept, one in spec.candidates],
            "criterion": None if spec.tune is True else spec.tune,
        }
    kind = learner_type(spec.type)
    return {
        "class": kind.import_path,
        "regressor": kind.regressor,
        "agent": kind.agent,
        "parameters": spec.parameters,
        "true_blocks": spec.traits.true_blocks_parameter,
    }


def learner_modules(spec: LearnerSpec, protocol: str | None) -> tuple[str, ...]:
    kind = learner_type(spec.type)
    paths = (
        (kind.agent,)
        if protocol == "multi-step" and kind.agent
        else (kind.import_path, kind.regressor)
    )
    own = (module_of(path) for path in paths if path)
    further = (module for _, one in spec.candidates for module in one.traits.code)
    return tuple(dict.fromkeys((*own, *further)))


@dataclass(frozen=True)
class Training:
    """The runs of one learner on one problem, as an experiment asks for them."""

    problem: AnyProblem
    learner: LearnerSpec
    experiment: TrainingExperiment
    seed: int

    @cached_property
    def origin(self) -> Origin:
        return Origin(self.problem)

    @cached_property
    def dataset(self) -> Task | None:
        """The task that makes the table, if the runs need one."""
        if not isinstance(self.experiment, CrossValidation):
            return None
        needs = self.origin.needs
        arguments = self.origin.table(self.seed, self.experiment.rows)
        arguments["distinct"] = self.experiment.distinct
        return Task(Needs((PREPARE, *needs.modules), needs.files), arguments)

    @property
    def dataset_cost(self) -> costs.Cost:
        return costs.table_cost(self.problem, getattr(self.experiment, "rows", None))

    @cached_property
    def task(self) -> Task:
        experiment, modules = (
            self.experiment,
            learner_modules(self.learner, self.experiment.protocol),
        )
        arguments: dict[str, Any] = {"learner": learner_settings(self.learner)}
        if isinstance(experiment, CrossValidation):
            arguments |= {
                "dataset": self.dataset and self.dataset.key,  # a job gets its path instead
                "folds": experiment.folds,
                "inner_folds": experiment.inner_folds if self.learner.tune else None,
            }
            return Task(Needs((FOLDS, *modules)), arguments)
        unused = {*Trials.model_fields, "protocol", "runs", "episodes", "tolerance"}
        arguments |= experiment.model_dump(exclude=unused) | {
            "problem": self.origin.settings,
            "steps": experiment.length,
            "test_every": experiment.interval,
        }
        if isinstance(experiment, MultiStep):
            arguments |= {"solved_by": "efficiency", "solved_at": 1 / (1 + experiment.tolerance)}
            return Task(Needs((EPISODES, *modules)), arguments)
        needs = self.origin.needs
        arguments["origin"] = needs.modules[0]
        return Task(Needs((CURVES, *modules, *needs.modules), needs.files), arguments)

    @property
    def key(self) -> str:
        return key_of(self.task.key, self.seeds(0, 0))

    @cached_property
    def cost(self) -> costs.Cost:
        """Of one run."""
        return costs.run_cost(self.problem, self.learner, self.experiment)

    def seeds(self, first: int, last: int) -> list[tuple[int, int]]:
        """The number and the seed of these runs, counted from the experiment's first."""
        start = getattr(self.experiment, "first_run", 0)
        runs = range(start + first, start + last + 1)
        return [(run, self.origin.seed(self.seed, run)) for run in runs]
