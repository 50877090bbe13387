"""Turns the config, as Snakemake read it, into checked experiments with their sweeps expanded."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any, TypeVar, get_args

from pydantic import NonNegativeInt

from linkagelab.pipeline.config import schema
from linkagelab.pipeline.config.experiments import check_setup, check_size
from linkagelab.pipeline.config.learner_types import LEARNER_TYPES, learner_type
from linkagelab.pipeline.config.mistakes import ConfigError, mapping, parse, require, unknown
from linkagelab.pipeline.config.schema import (
    FileSpec,
    FunctionSpec,
    LearnerEntry,
    ProblemEntry,
    Setup,
)
from linkagelab.pipeline.config.sweeps import choices_of, variants, with_numbers
from linkagelab.problems.maze_spec import MazeSpec
from linkagelab.problems.spec import ProblemSpec

PROTOCOLS: dict[str, Any] = {
    "learning-curve": schema.LearningCurve,
    "multi-step": schema.MultiStep,
    "cross-validation": schema.CrossValidation,
    "scan": schema.Scan,
    "exhibit": schema.Exhibit,
}
SCORES = get_args(schema.Score)
FILE_NAME = re.compile(r"\w(-?[\w.+])*")  # two hyphens set off an experiment's further files
IMPORT_PATH = re.compile(r"\w+(\.\w+)*[.:]\w+")
EXPERIMENT_TEXT = ("problems", "learners", "title", "description")  # never read as numbers
FILE_TEXT = FileSpec.model_fields.keys() - {"header"}
FUNCTION_TEXT = ("file", "target", "drop", "types", "test")
FILE_LISTS = dict.fromkeys(("drop", "covariates", "focus", "missing", "header"), 1)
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
    check_size([designs[name] for name in chosen])
    for name in chosen:
        check_setup(designs[name])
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
            settings = dict(mapping(entry, where))
            label = parse(
                schema.Entry, {"family": name, "label": settings.pop("label", None)}, where
            ).label
            families[name] = {
                member: made.model_copy(update={"label": label})
                for member, made in expand(name, settings, where)
            }
        except ConfigError:
            raise
        except ValueError as error:
            raise ConfigError(where, str(error)) from None
    return families


def _problems(family: str, entry: dict[str, Any], where: str) -> Iterator[tuple[str, ProblemEntry]]:
    read: Callable[[dict[str, Any], str], schema.AnyProblem]
    if "function" in entry:
        read, entry, lists = (
            _function,
            with_numbers(entry, FUNCTION_TEXT),
            {"drop": 1, "true_blocks": 2},
        )
    elif "maze" in entry:
        read, entry, lists = partial(parse, MazeSpec), with_numbers(entry), {}
    elif "file" in entry or ("high" not in entry and entry.keys() & FileSpec.model_fields.keys()):
        read, entry, lists = partial(parse, FileSpec), with_numbers(entry, FILE_TEXT), FILE_LISTS
    else:
        read, entry, lists = _generated, with_numbers(entry), {"drift_at": 1}
        for key in ("low", "block_size"):  # one entry a block means mixed blocks, not a sweep
            if isinstance(entry.get(key), list) and len(entry[key]) == entry.get("blocks"):
                lists[key] = 1
    for name, settings, swept in variants(family, choices_of(entry, lists)):
        yield name, ProblemEntry(family=family, swept=swept, spec=read(settings, where))


def _function(settings: dict[str, Any], where: str) -> FunctionSpec:
    own = {key: settings.pop(key) for key in ("function", "true_blocks") if key in settings}
    spec = parse(FunctionSpec, {**own, "arguments": settings}, where)
    if not IMPORT_PATH.fullmatch(spec.function):
        raise ConfigError(f"{where}.function", "must read module:name")
    return spec


def _generated(settings: dict[str, Any], where: str) -> ProblemSpec:
    for key in settings.keys() - ProblemSpec.model_fields.keys():
        raise unknown(
            where, "key", key, [*ProblemSpec.model_fields, "file", "function", "maze", "label"]
        )
    return parse(ProblemSpec, settings, where)


def _learners(family: str, entry: dict[str, Any], where: str) -> Iterator[tuple[str, LearnerEntry]]:
    require("type", entry, where)
    types = entry["type"] if isinstance(entry["type"], list) else [entry["type"]]
    lists: dict[str, int] = {}
    for kind in map(str, types):
        if kind not in LEARNER_TYPES and not IMPORT_PATH.fullmatch(kind):
            raise unknown(f"{where}.type", "learner type", kind, LEARNER_TYPES)
        lists |= learner_type(kind).traits.lists
    entry = with_numbers(entry)
    tune = entry.pop("tune", None) or None
    if tune not in (None, True, *SCORES):
        raise unknown(f"{where}.tune", "score", tune, SCORES)
    choices, grid = choices_of(entry, lists), {}
    if tune:
        grid = {
            key: choices.pop(key) for key in list(choices) if key != "type" and choices[key][1:]
        }
        if not grid:
            raise ConfigError(f"{where}.tune", "needs a list of values to choose from")
    for name, settings, swept in variants(family, choices):
        kind = str(settings.pop("type"))
        parameters = learner_type(kind).traits(settings).completed()
        spec = schema.LearnerSpec(type=kind, parameters=parameters, tune=tune, grid=grid)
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
    experiment = parse(PROTOCOLS[entry["protocol"]], with_numbers(entry, EXPERIMENT_TEXT), where)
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
