"""Turns the config, as Snakemake read it, into checked experiments with their sweeps expanded."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

from pydantic import NonNegativeInt, TypeAdapter

from linkagelab.pipeline.config import schema
from linkagelab.pipeline.config.learner_types import LEARNER_TYPES, learner_type
from linkagelab.pipeline.config.mistakes import ConfigError, mapping, parse, require, unknown
from linkagelab.pipeline.config.schema import FileSpec, FunctionSpec, LearnerEntry, ProblemEntry
from linkagelab.pipeline.config.sweeps import variants, with_numbers
from linkagelab.problems.spec import ProblemSpec

PROTOCOLS: dict[str, Any] = {
    "learning-curve": schema.LearningCurve,
    "cross-validation": schema.CrossValidation,
    "exhibit": schema.Exhibit,
}
FILE_NAME = re.compile(r"\w(-?[\w.+])*")  # two hyphens set off an experiment's further files
IMPORT_PATH = re.compile(r"\w+(\.\w+)*[.:]\w+")
Entry = TypeVar("Entry", ProblemEntry, LearnerEntry)


class ConfigFile(schema.Strict):
    results_dir: Path = Path("results")
    reports_dir: Path = Path("reports")
    seed: NonNegativeInt = 0
    problems: dict[str, Any] = {}
    learners: dict[str, Any] = {}
    experiments: dict[str, Any] = {}
    run: list[str] | str | None = None


@dataclass(frozen=True)
class Setup:
    """An experiment, with the problems and learners that it names."""

    name: str
    experiment: schema.Experiment
    problems: dict[str, ProblemEntry]
    learners: dict[str, LearnerEntry]

    def as_data(self) -> dict[str, Any]:
        return _SETUP.dump_python(self, mode="json")


_SETUP = TypeAdapter(Setup)


@dataclass(frozen=True)
class Config:
    results_dir: Path
    reports_dir: Path
    seed: int
    designs: list[Setup]  # the experiments to run
    resting: list[str]  # the others
    learners: dict[str, LearnerEntry]  # all that are declared


def load_config(raw: dict[str, Any]) -> Config:
    """Raises a ConfigError at the first mistake."""
    document = parse(ConfigFile, raw, "")
    if Path.cwd().is_relative_to(document.reports_dir.resolve()):
        raise ConfigError("reports_dir", "needs a folder of its own, as it gets a README.md")
    problems = _families("problems", document.problems, _problems)
    learners = _families("learners", document.learners, _learners)
    designs = {
        name: _setup(name, entry, problems, learners)
        for name, entry in document.experiments.items()
    }
    run = [document.run] if isinstance(document.run, str) else document.run
    chosen = list(dict.fromkeys(designs if run is None else run))
    if not chosen:
        raise ConfigError("run", "names no experiment")
    for name in chosen:
        if name not in designs:
            raise unknown("run", "experiment", name, designs)
        _check_data(designs[name])
    return Config(
        document.results_dir,
        document.reports_dir,
        document.seed,
        [designs[name] for name in chosen],
        [name for name in designs if name not in chosen],
        _members("learners", "learner", list(learners), learners),
    )


def _families(
    section: str,
    entries: dict[str, Any],
    expand: Callable[[str, dict[str, Any], str], Iterator[tuple[str, Entry]]],
) -> dict[str, dict[str, Entry]]:
    families = {}
    for name, entry in entries.items():
        where = f"{section}.{name}"
        try:
            families[name] = dict(expand(name, mapping(entry, where), where))
        except ConfigError:
            raise
        except ValueError as error:
            raise ConfigError(where, str(error)) from None
    return families


def _problems(family: str, entry: dict[str, Any], where: str) -> Iterator[tuple[str, ProblemEntry]]:
    depths = {"drop": 1, "true_blocks": 2}
    for key in ("low", "block_size"):  # one entry a block means mixed blocks, not a sweep
        if isinstance(entry.get(key), list) and str(len(entry[key])) == str(entry.get("blocks")):
            depths[key] = 1
    for name, settings, swept in variants(family, entry, depths):
        spec: ProblemSpec | FileSpec | FunctionSpec
        if "function" in settings:
            own = {key: settings.pop(key) for key in ("function", "true_blocks") if key in settings}
            spec = parse(FunctionSpec, {**own, "arguments": settings}, where)
            if not IMPORT_PATH.fullmatch(spec.function):
                raise ConfigError(f"{where}.function", "must read module:name")
        elif settings.keys() & FileSpec.model_fields.keys():
            spec = parse(FileSpec, settings, where)
        else:
            for key in settings.keys() - ProblemSpec.model_fields.keys():
                raise unknown(where, "key", key, [*ProblemSpec.model_fields, "file", "function"])
            spec = parse(ProblemSpec, settings, where)
        yield name, ProblemEntry(family=family, swept=swept, spec=spec)


def _learners(family: str, entry: dict[str, Any], where: str) -> Iterator[tuple[str, LearnerEntry]]:
    require("type", entry, where)
    types = entry["type"] if isinstance(entry["type"], list) else [entry["type"]]
    lists: dict[str, int] = {}
    for kind in map(str, types):
        if kind not in LEARNER_TYPES and not IMPORT_PATH.fullmatch(kind):
            raise unknown(f"{where}.type", "learner type", kind, LEARNER_TYPES)
        lists |= learner_type(kind).traits.lists
    for name, settings, swept in variants(family, entry, lists):
        kind = str(settings.pop("type"))
        parameters = learner_type(kind).traits(settings).completed()
        spec = schema.LearnerSpec(type=kind, parameters=parameters)
        yield name, LearnerEntry(family=family, swept=swept, spec=spec)


def _setup(
    name: str,
    entry: Any,
    problems: dict[str, dict[str, ProblemEntry]],
    learners: dict[str, dict[str, LearnerEntry]],
) -> Setup:
    where = f"experiments.{name}"
    if not FILE_NAME.fullmatch(name):
        raise ConfigError(
            where, "this names files, so use letters, digits, . _ + and single hyphens"
        )
    require("protocol", mapping(entry, where), where)
    if str(entry["protocol"]) not in PROTOCOLS:
        raise unknown(f"{where}.protocol", "protocol", entry["protocol"], PROTOCOLS)
    experiment = parse(PROTOCOLS[entry["protocol"]], with_numbers(entry), where)
    if isinstance(experiment, schema.Exhibit):
        if name not in schema.EXHIBITS:
            raise unknown(where, "exhibit", name, schema.EXHIBITS)
        return Setup(name, experiment, {}, {})
    return Setup(
        name,
        experiment,
        _members(f"{where}.problems", "problem", experiment.problems, problems),
        _members(f"{where}.learners", "learner", experiment.learners, learners),
    )


def _members(
    where: str, kind: str, names: list[str], families: dict[str, dict[str, Entry]]
) -> dict[str, Entry]:
    for name in names:
        if name not in families:
            raise unknown(where, kind, name, families)
    return {member: entry for name in names for member, entry in families[name].items()}


def _check_data(setup: Setup) -> None:
    """Files must exist, and a learner that is told the true blocks needs a problem with some."""
    informed = [e.family for e in setup.learners.values() if e.spec.traits.needs_true_blocks]
    for entry in setup.problems.values():
        spec = entry.spec
        if isinstance(spec, FileSpec):
            for key, path in (("file", spec.file), ("test", spec.test)):
                if path is not None and not Path(path).is_file():
                    neighbours = [str(other) for other in Path(path).parent.glob("*.*")]
                    raise unknown(f"problems.{entry.family}.{key}", "file", path, neighbours)
        has_blocks = isinstance(spec, ProblemSpec) or getattr(spec, "true_blocks", None)
        if informed and not has_blocks:
            raise ConfigError(
                f"experiments.{setup.name}",
                f"{informed[0]} needs true blocks, which {entry.family} lacks; "
                "give the learner `blocks`, as lists of column indices",
            )
