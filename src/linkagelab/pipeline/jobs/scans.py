"""A scan's jobs: its parts, and the one that confirms their hits. The cut enters no key."""

import math
from dataclasses import replace
from pathlib import Path

from linkagelab.pipeline.cache.fingerprints import Needs
from linkagelab.pipeline.config.limits import MAX_PARTS
from linkagelab.pipeline.config.loading import Config
from linkagelab.pipeline.config.mistakes import ConfigError
from linkagelab.pipeline.config.schema import Scan, Setup
from linkagelab.pipeline.jobs import costs
from linkagelab.pipeline.jobs.tasks import Job, Origin, Task, learner_modules, learner_settings
from linkagelab.traits import TableShape
from linkagelab.wording import counted

PART = "linkagelab.pipeline.protocols.scan"
CONFIRMATION = "linkagelab.pipeline.protocols.confirmation"
LONG_SECONDS = 60


class CutScan:
    """One learner's scan of one problem. Once it is confirmed, it keeps the cut that it had."""

    def __init__(
        self, config: Config, setup: Setup, problem: str, learner: str, table: TableShape
    ) -> None:
        assert isinstance(setup.experiment, Scan)
        spec, origin = setup.learners[learner].spec, Origin(setup.problems[problem].spec)
        self.label = f"{learner} on {problem}"
        self._root, self._problem, self._table = config.results_dir, origin.spec, table
        self._work, self._threads = spec.traits.scan(table), spec.traits.threads
        arguments = {
            "table": origin.table(config.seed, setup.experiment.rows),
            "learner": learner_settings(spec),
            "seed": origin.seed(config.seed, 0),
        }
        modules = (*learner_modules(spec, "scan"), *origin.needs.modules)
        self._part = Task(Needs((PART, *modules), origin.needs.files), arguments)
        self._confirmation = Task(Needs((CONFIRMATION, *modules), origin.needs.files), arguments)
        self.hits_key, self.key = self._part.key, self._confirmation.key
        stored = sorted((self._root / "scans" / self.key).glob("[0-9]*.json"))
        self.parts = int(stored[0].stem) if stored else self._cut(setup.name, setup.experiment)
        self.records = str(self._root / "scans" / self.key / f"{self.parts}.json")
        self.timings = str(self._root / "timings" / self.key / f"{self.parts}.json")

    def part(self, part: int, parts: int) -> Job:
        cost = costs.part_cost(self._problem, self._table, self._work, parts)
        return Job(
            f"{self.label}, part {part + 1} of {parts}",
            self._part.text(part=part, parts=parts),
            cost=replace(cost, threads=self._threads),
        )

    def confirmation(self, parts: int) -> Job:
        """It gets its inputs' folders, as thousands of paths would not fit on a command line."""
        folders = {name: str(self._root / name / self.hits_key) for name in ("hits", "timings")}
        cost = costs.confirmation_cost(self._problem, self._table, self._work)
        return Job(
            self.label,
            self._confirmation.text(parts=parts, folders=folders),
            [str(path) for part in range(parts) for path in self._outputs(part, parts)],
            replace(cost, threads=self._threads),
        )

    @property
    def needed_parts(self) -> list[str]:
        """Their files."""
        return self.confirmation(self.parts).inputs

    @property
    def notice(self) -> str | None:
        """The size and the expected time, if much is left to do."""
        left = sum(not self._outputs(part, self.parts)[0].exists() for part in range(self.parts))
        each = costs.part_cost(self._problem, self._table, self._work, self.parts).seconds
        if left * each < LONG_SECONDS or Path(self.records).exists():
            return None
        work = self._work
        sets = "pairs" if work.order == 2 else f"sets of up to {work.order} columns"
        return (
            f"Scan of {self.label}: {work.sets:,} {sets} in {self._table.rows:,} rows. "
            f"To do: {left:,} of {counted(self.parts, 'part')}, each about {each / 60:,.1f} "
            f"minutes of one core, {left * each / 60:,.0f} in all."
        )

    def _cut(self, name: str, experiment: Scan) -> int:
        parts = experiment.parts or self._work.seconds / (60 * experiment.minutes)
        if parts > MAX_PARTS:
            raise ConfigError(
                f"experiments.{name}",
                f"{self.label} takes about {self._work.seconds / 3600:.3g} hours of one core, in "
                f"more than the limit of {MAX_PARTS:,} parts; raise minutes, or scan less",
            )
        return max(math.ceil(parts), 1)

    def _outputs(self, part: int, parts: int) -> tuple[Path, Path]:
        stem = f"{self.hits_key}/{part}-of-{parts}"
        return self._root / "hits" / f"{stem}.npy", self._root / "timings" / f"{stem}.json"
