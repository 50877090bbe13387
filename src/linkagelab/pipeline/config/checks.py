"""Checks that need the learners and the data themselves. They run once for each entry and code."""

import json
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

from linkagelab.pipeline.cache.files import write_json
from linkagelab.pipeline.cache.fingerprints import Needs
from linkagelab.pipeline.config.learner_types import LEARNER_TYPES
from linkagelab.pipeline.config.loading import Config
from linkagelab.pipeline.jobs.tasks import Origin, Task, learner_modules, learner_settings
from linkagelab.problems.spec import ProblemSpec

PROBES = "linkagelab.pipeline.config.probes"


def check_entries(config: Config, memory: Path) -> None:
    """Raises a ValueError. The work is done in another process, to keep Snakemake's own light."""
    checks = {task.key: task.arguments for task in _checks(config)}
    passed = set(json.loads(memory.read_bytes())) if memory.exists() else set()
    if pending := [arguments for key, arguments in checks.items() if key not in passed]:
        command = [sys.executable, "-m", PROBES]
        result = subprocess.run(command, input=json.dumps(pending), capture_output=True, text=True)
        if result.returncode:
            raise ValueError(result.stderr.strip())
        write_json(memory, sorted(passed | checks.keys()))


def _checks(config: Config) -> Iterator[Task]:
    """All learners of our own types, and the other learners and data that a run will use."""
    used = {name for setup in config.designs for name in setup.learners}
    for name, learner in config.learners.items():
        if name in used or learner.spec.type in LEARNER_TYPES:
            needs = Needs((PROBES, *learner_modules(learner.spec)))
            where = f"learners.{learner.family}"
            yield Task(needs, {"where": where, "learner": learner_settings(learner.spec)})
    for setup in config.designs:
        for problem in setup.problems.values():
            if not isinstance(problem.spec, ProblemSpec):
                origin = Origin(problem.spec)
                arguments = {
                    "where": f"problems.{problem.family}",
                    "origin": origin.needs.modules[0],
                    "problem": origin.settings,
                }
                yield Task(origin.needs, arguments)
