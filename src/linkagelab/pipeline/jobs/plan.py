"""From a checked config to the DAG: data sets, batches of runs, scans and summaries."""

from collections.abc import Mapping
from dataclasses import dataclass
from itertools import chain

from linkagelab.pipeline.cache.fingerprints import Needs, key_of
from linkagelab.pipeline.config.loading import Config
from linkagelab.pipeline.config.schema import Exhibit, Scan, Setup
from linkagelab.pipeline.jobs.batches import cover, stored_batches
from linkagelab.pipeline.jobs.scans import CutScan
from linkagelab.pipeline.jobs.tasks import Job, Task, Training
from linkagelab.traits import TableShape

BATCH_SECONDS = (4, 90)  # small studies get small batches, so that every core has work
BATCHES_A_STUDY = 16
MAX_BATCH = 1_000  # runs; their seeds go on a command line


@dataclass
class Runs:
    """All runs of one learner on one problem under one protocol, whichever experiments ask."""

    label: str
    training: Training
    dataset: str | None
    count: int = 0

    @property
    def protocol(self) -> str:
        """The module of `pipeline.protocols` that makes them."""
        return self.training.task.needs.modules[0].rpartition(".")[2]


class Plan:
    """Jobs by the key in their outputs' names. Only finished work is read from the disk.

    `tables` holds the shape of each table to scan, by the names of its experiment and problem.
    """

    def __init__(
        self, config: Config, tables: Mapping[tuple[str, str], TableShape] | None = None
    ) -> None:
        self.config = config
        self.root = config.results_dir
        self.datasets: dict[str, Job] = {}
        self.runs: dict[str, Runs] = {}
        self.scans: dict[str, CutScan] = {}
        self.scans_by_hits: dict[str, CutScan] = {}
        series = {
            setup.name: self._add_runs(setup) | self._add_scans(setup, tables or {})
            for setup in config.designs
        }
        self.batches = self._split_runs()
        self.summaries = dict(self._summary(d, series[d.name]) for d in config.designs)

    @property
    def summary_files(self) -> list[list[str]]:
        """Each experiment's results and timings."""
        return [
            [str(self.root / folder / f"{name}.json") for folder in ("summaries", "timings")]
            for name in self.summaries
        ]

    @property
    def stored_files(self) -> list[str]:
        """All that lies behind the report, which a fresh clone must build too."""
        runs = (
            self._batch("runs", key, b) for key, batches in self.batches.items() for b in batches
        )
        return [*runs, *(scan.records for scan in self.scans.values()), *chain(*self.summary_files)]

    def training(self, key: str, first: int, last: int) -> Job:
        runs = self.runs[key]
        seeds = runs.training.seeds(first, last)
        first, last = seeds[0][0], seeds[-1][0]
        table = {"dataset": runs.dataset} if runs.dataset else {}
        return Job(
            f"{runs.label}, " + (f"runs {first}-{last}" if last > first else f"run {first}"),
            runs.training.task.text(seeds=seeds, **table),
            list(table.values()),
            runs.training.cost.times(len(seeds)),
        )

    def _add_runs(self, setup: Setup) -> dict[tuple[str, str], str]:
        """Returns the key of each problem and learner's runs."""
        experiment = setup.experiment
        if isinstance(experiment, Exhibit | Scan):
            return {}
        keys = {}
        for problem, problem_entry in setup.problems.items():
            for learner, learner_entry in setup.learners.items():
                training = Training(
                    problem_entry.spec, learner_entry.spec, experiment, self.config.seed
                )
                key = keys[problem, learner] = training.key
                runs = Runs(
                    f"{learner} on {problem}", training, self._add_dataset(problem, training)
                )
                runs = self.runs.setdefault(key, runs)
                runs.count = max(runs.count, experiment.runs)
        return keys

    def _add_scans(
        self, setup: Setup, tables: Mapping[tuple[str, str], TableShape]
    ) -> dict[tuple[str, str], str]:
        """Returns the key of each problem and learner's scan."""
        if not isinstance(setup.experiment, Scan):
            return {}
        keys = {}
        for problem in setup.problems:
            for learner in setup.learners:
                scan = CutScan(self.config, setup, problem, learner, tables[setup.name, problem])
                keys[problem, learner] = scan.key
                self.scans.setdefault(scan.key, scan)
                self.scans_by_hits.setdefault(scan.hits_key, scan)
        return keys

    def _add_dataset(self, name: str, training: Training) -> str | None:
        """Returns the path of the table, if the runs need one."""
        if (task := training.dataset) is None:
            return None
        self.datasets.setdefault(task.key, Job(name, task.text(), cost=training.dataset_cost))
        return str(self.root / "datasets" / f"{task.key}.pickle")

    def _split_runs(self) -> dict[str, list[range]]:
        stored = {key: stored_batches(self.root / "runs" / key) for key in self.runs}
        missing = sum(
            runs.training.cost.seconds * max(runs.count - sum(map(len, stored[key])), 0)
            for key, runs in self.runs.items()
        )
        least, most = BATCH_SECONDS
        seconds = min(max(missing / BATCHES_A_STUDY, least), most)
        batches = {}
        for key, runs in self.runs.items():
            size = min(max(round(seconds / runs.training.cost.seconds), 1), MAX_BATCH)
            batches[key] = cover(runs.count, stored[key], size)
        return batches

    def _batch(self, folder: str, key: str, batch: range) -> str:
        return str(self.root / folder / key / f"{batch.start}-{batch.stop - 1}.json")

    def _summary(self, setup: Setup, keys: dict[tuple[str, str], str]) -> tuple[str, Job]:
        count = getattr(setup.experiment, "runs", 0)
        series, inputs = [], []
        for (problem, learner), key in keys.items():
            if scan := self.scans.get(key):
                records, timings = [scan.records], [scan.timings]
            else:
                batches = [batch for batch in self.batches[key] if batch.start < count]
                records = [self._batch("runs", key, batch) for batch in batches]
                timings = [self._batch("timings", key, batch) for batch in batches]
            series.append(
                {"problem": problem, "learner": learner, "records": records, "timings": timings}
            )
            inputs += records + timings
        task = Task(Needs(("linkagelab.pipeline.jobs.gather",)), {"design": setup.as_data()})
        name = f"{setup.name}.{key_of(task.key, list(keys.values()))}"
        return name, Job(setup.name, task.text(series=series), inputs)
