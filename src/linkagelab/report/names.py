"""Results under the names that a reader knows. Files for programs keep the config's."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, replace

import pandas as pd

from linkagelab.pipeline.config.schema import Entry, LearnerEntry
from linkagelab.pipeline.results import Results, Series, Timings

_LEARNER_COLUMNS = ("learner", "first", "second", "better", "area_better")


@dataclass(frozen=True)
class NamedResults(Results):
    """`problem_keys` and `learner_keys` lead from readers' names back to the config's."""

    timings: Timings
    problem_keys: dict[str, str]
    learner_keys: dict[str, str]

    def on(self, problem: str) -> list[Series]:
        return [series for series in self.series if series.problem == problem]

    def keys_of(self, series: Series) -> tuple[str, str]:
        return self.problem_keys[series.problem], self.learner_keys[series.learner]

    def keyed(self, table: pd.DataFrame) -> pd.DataFrame:
        """The table with the config's names."""
        keys = {"problem": self.problem_keys} | dict.fromkeys(_LEARNER_COLUMNS, self.learner_keys)
        return table.assign(**{c: table[c].map(keys[c]) for c in table.columns if c in keys})


def for_readers(results: Results, timings: Timings) -> NamedResults:
    problems = _distinct({key: _labelled(key, entry) for key, entry in results.problems.items()})
    own = results.experiment.part == "own"
    learners = _distinct({key: _learner(key, e, own) for key, e in results.learners.items()})
    return NamedResults(
        results.name,
        results.experiment,
        {problems[key]: entry for key, entry in results.problems.items()},
        {learners[key]: entry for key, entry in results.learners.items()},
        {problems[key]: data for key, data in results.data.items()},
        [
            replace(series, problem=problems[series.problem], learner=learners[series.learner])
            for series in results.series
        ],
        {
            problems[problem]: {learners[learner]: runs for learner, runs in by_learner.items()}
            for problem, by_learner in timings.items()
        },
        {name: key for key, name in problems.items()},
        {name: key for key, name in learners.items()},
    )


def setting(key: str) -> str:
    """A key of the config in words."""
    return key.replace("_", " ").strip()


def _learner(key: str, entry: LearnerEntry, own: bool) -> str:
    """A name that users chose for their own experiment stays, unless it is just the type."""
    chosen = own and entry.family != entry.spec.type
    return _labelled(key, entry, None if chosen else entry.spec.traits.title)


def _labelled(key: str, entry: Entry, title: str | None = None) -> str:
    if not (label := entry.label or title):
        return key
    swept = ", ".join(f"{setting(name)} = {value}" for name, value in entry.swept.items())
    return f"{label} ({swept})" if swept else label


def _distinct(names: Mapping[str, str]) -> dict[str, str]:
    """Entries that would share a name, as by inheriting a label, keep their keys."""
    uses = Counter([*names.values(), *(key for key, name in names.items() if key != name)])
    return {key: name if uses[name] == 1 else key for key, name in names.items()}
