"""The jobs of the DAG. A job's key hashes all that decides its result, and names its files."""

import json
import os
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from linkagelab.pipeline.cache.fingerprints import Needs, fingerprint, key_of
from linkagelab.pipeline.config.schema import (
    AnyProblem,
    CrossValidation,
    FileSpec,
    FunctionSpec,
    LearnerSpec,
    LearningCurve,
)
from linkagelab.pipeline.jobs import costs

TEST_EVERY = 10_000
MIN_CHECKPOINTS = 10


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
            return Needs(
                (f"{package}.file",), tuple(filter(None, (self.spec.file, self.spec.test)))
            )
        if isinstance(self.spec, FunctionSpec):
            texts = (value for value in self.spec.arguments.values() if isinstance(value, str))
            modules = (f"{package}.function", module_of(self.spec.function))
            return Needs(modules, tuple(filter(os.path.isfile, texts)))
        return Needs((f"{package}.generated",))

    def seed(self, base: int, purpose: int | str) -> int:
        """The seed of a run. No name enters it, nor the learner: all meet the same rows."""
        identity = None if isinstance(self.spec, FileSpec) else self.settings
        return int(key_of(base, identity, purpose)[:8], 16)


def module_of(import_path: str) -> str:
    return import_path.replace(":", ".").rpartition(".")[0]


def learner_settings(spec: LearnerSpec) -> dict[str, Any]:
    """What `protocols.learners.make_learner` reads."""
    return {
        "class": spec.import_path,
        "parameters": spec.parameters,
        "true_blocks": spec.traits.true_blocks_parameter,
    }


def learner_modules(spec: LearnerSpec) -> tuple[str, ...]:
    return (module_of(spec.import_path), *spec.traits.code)


def dataset_task(origin: Origin, rows: int | None, seed: int) -> Task:
    arguments = {
        "origin": origin.needs.modules[0],
        "problem": origin.settings,
        "seed": origin.seed(seed, "table"),
        "rows": None if isinstance(origin.spec, FileSpec) else rows,
    }
    modules = ("linkagelab.pipeline.protocols.prepare", *origin.needs.modules)
    return Task(Needs(modules, origin.needs.files), arguments)


def curve_task(origin: Origin, learner: LearnerSpec, experiment: LearningCurve) -> Task:
    usual = min(TEST_EVERY, max(experiment.steps // MIN_CHECKPOINTS, 1))
    arguments = {
        "origin": origin.needs.modules[0],
        "problem": origin.settings,
        "learner": learner_settings(learner),
        "steps": experiment.steps,
        "test_every": experiment.test_every or usual,
        "test_size": experiment.test_size,
        "stop_when_solved": experiment.stop_when_solved,
    }
    modules = ("linkagelab.pipeline.protocols.curves", *learner_modules(learner))
    return Task(Needs((*modules, *origin.needs.modules), origin.needs.files), arguments)


def validation_task(dataset: Task, learner: LearnerSpec, experiment: CrossValidation) -> Task:
    arguments = {
        "dataset": dataset.key,  # a job gets the table's path in its place
        "learner": learner_settings(learner),
        "folds": experiment.folds,
    }
    modules = ("linkagelab.pipeline.protocols.folds", *learner_modules(learner))
    return Task(Needs(modules), arguments)
