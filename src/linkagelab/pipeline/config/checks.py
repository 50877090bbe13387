"""Checks that need the learners and the data themselves. They run once for each entry and code."""

import json
import subprocess
import sys
from collections.abc import Iterable, Iterator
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
    Scan,
    Setup,
)
from linkagelab.pipeline.jobs.tasks import Origin, Task, learner_modules, learner_settings
from linkagelab.traits import TableShape

PROBES = "linkagelab.pipeline.config.probes"


def check_entries(config: Config, memory: Path) -> None:
    """Raises a ValueError. `memory` holds what each passed check found, by the check's key."""
    _perform(_checks(config), memory)


def scanned_tables(config: Config, memory: Path) -> dict[tuple[str, str], TableShape]:
    """What the check found of each table to scan, by the names of its experiment and problem."""
    checks = {
        (setup.name, name): _problem_check(problem, setup)
        for setup in config.designs
        if isinstance(setup.experiment, Scan)
        for name, problem in setup.problems.items()
    }
    found = _perform(checks.values(), memory)
    return {names: TableShape(**found[task.key]) for names, task in checks.items()}


def _perform(checks: Iterable[Task], memory: Path) -> dict[str, Any]:
    """The work is done in another process, to keep Snakemake's own light."""
    found = _remembered(memory)
    if pending := {task.key: task.arguments for task in checks if task.key not in found}:
        request = json.dumps({"pending": pending, "found": found})
        command = [sys.executable, "-m", PROBES]
        result = subprocess.run(command, input=request, capture_output=True, text=True)
        if result.returncode:
            raise ValueError(result.stderr.strip())
        found = json.loads(result.stdout.splitlines()[-1])
        write_json(memory, found)
    return found


def _remembered(memory: Path) -> dict[str, Any]:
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
            users_own = isinstance(problem.spec, FileSpec | FunctionSpec)
            asked = isinstance(setup.experiment, Scan) or _wants_optimal_rules(setup)
            data = _problem_check(problem, setup) if users_own or asked else None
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


def _wants_optimal_rules(setup: Setup) -> bool:
    return "optimal_share" in getattr(setup.experiment, "all_measures", ())


def _problem_check(problem: ProblemEntry, setup: Setup) -> Task:
    origin = Origin(problem.spec)
    arguments = {
        "where": f"problems.{problem.family}",
        "origin": origin.needs.modules[0],
        "problem": origin.settings,
        "optimal": _wants_optimal_rules(setup),
    }
    if isinstance(setup.experiment, Scan):
        arguments["rows"] = origin.rows(setup.experiment.rows)
    return Task(Needs((PROBES, *origin.needs.modules), origin.needs.files), arguments)
