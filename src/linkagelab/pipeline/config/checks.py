"""Checks that need the learners and the data themselves. They run once for each entry and code."""

import json
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from linkagelab.pipeline.cache.files import write_json
from linkagelab.pipeline.cache.fingerprints import Needs
from linkagelab.pipeline.config.learner_types import LEARNER_TYPES
from linkagelab.pipeline.config.loading import Config
from linkagelab.pipeline.config.schema import (
    FileSpec,
    FunctionSpec,
    LearnerEntry,
    ProblemEntry,
    Setup,
)
from linkagelab.pipeline.jobs.tasks import Origin, Task, learner_modules, learner_settings

PROBES = "linkagelab.pipeline.config.probes"


def check_entries(config: Config, memory: Path) -> None:
    """Raises a ValueError. The work is done in another process, to keep Snakemake's own light.

    `memory` holds what each passed check found, by the check's key.
    """
    found = _remembered(memory)
    if pending := {task.key: task.arguments for task in _checks(config) if task.key not in found}:
        request = json.dumps({"pending": pending, "found": found})
        command = [sys.executable, "-m", PROBES]
        result = subprocess.run(command, input=request, capture_output=True, text=True)
        if result.returncode:
            raise ValueError(result.stderr.strip())
        write_json(memory, json.loads(result.stdout.splitlines()[-1]))


def _remembered(memory: Path) -> dict[str, bool]:
    try:
        return dict(json.loads(memory.read_bytes()))
    except (OSError, ValueError, TypeError):
        return {}


def _checks(config: Config) -> Iterator[Task]:
    """All learners of our own types, and the other learners and data that a run will use."""
    used = {name for setup in config.designs for name in setup.learners}
    for name, learner in config.learners.items():
        if name not in used and learner.spec.type in LEARNER_TYPES:
            yield from _learner_checks(learner)
    for setup in config.designs:
        for problem in setup.problems.values():
            data = _problem_check(problem, setup)
            if data:
                yield data
            for learner in setup.learners.values():
                yield from _learner_checks(
                    learner,
                    protocol=setup.experiment.protocol,
                    data=(problem.family, data.key) if data else None,
                )


def _learner_checks(learner: LearnerEntry, **use: Any) -> Iterator[Task]:
    for _, spec in learner.spec.candidates:
        arguments = {"where": f"learners.{learner.family}", "learner": learner_settings(spec)}
        yield Task(Needs((PROBES, *learner_modules(spec, use.get("protocol")))), arguments | use)


def _problem_check(problem: ProblemEntry, setup: Setup) -> Task | None:
    optimal = "optimal_share" in getattr(setup.experiment, "all_measures", ())
    if not (optimal or isinstance(problem.spec, FileSpec | FunctionSpec)):
        return None
    origin = Origin(problem.spec)
    arguments = {
        "where": f"problems.{problem.family}",
        "origin": origin.needs.modules[0],
        "problem": origin.settings,
        "optimal": optimal,
    }
    return Task(origin.needs, arguments)
