"""Tries out the config's learners and data, read from standard input. Exits with any mistake."""

import inspect
import json
import sys
import warnings
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import asdict
from importlib import import_module
from typing import Any

from linkagelab.data.parameters import check_parameters, parameter_schema
from linkagelab.pipeline.config.mistakes import ConfigError, parse, unknown
from linkagelab.traits import TableShape

PROBE_ROWS = 100


def probe_learner(
    where: str,
    learner: dict[str, Any],
    protocol: str | None = None,
    problem: str = "the problem",
    continuous: bool = False,
) -> None:
    """Without a protocol, the settings may suit any form of the learner."""
    from sklearn.base import is_classifier, is_regressor

    if protocol == "learning-curve" and continuous:
        raise ConfigError(f"problems.{problem}", "has a continuous target: use cross-validation")
    if protocol is None and learner.get("agent"):
        with suppress(ValueError):
            return probe_learner(where, learner, "multi-step")
    form = "agent" if protocol == "multi-step" else "regressor" if continuous else "class"
    path = learner.get(form) or learner["class"]
    model = _constructed(where, path, learner)
    tagged = hasattr(model, "__sklearn_tags__")
    if form == "agent":
        if not (hasattr(model, "learn") and hasattr(model, "predict")):
            raise ConfigError(
                f"{where}.type", f"a maze needs learn and predict, which {path} lacks"
            )
    elif continuous:
        if not (tagged and is_regressor(model)):
            raise ConfigError(
                f"{where}.type",
                f"{path} is no scikit-learn regressor, and {problem} has a continuous target; "
                "the types linkage, linear, tree and baseline take one",
            )
    elif not (tagged and is_classifier(model)):
        raise ConfigError(f"{where}.type", f"{path} is no scikit-learn classifier")


def probe_problem(
    where: str,
    origin: str,
    problem: dict[str, Any],
    optimal: bool = False,
    rows: int | None = PROBE_ROWS,
) -> dict[str, int]:
    """The `TableShape` of its table, with so many `rows` if they are generated."""
    if "function" in problem:
        function = _imported(f"{where}.function", problem["function"])
        _check_keys(where, function, problem.get("arguments", {}), "true_blocks")
    if optimal:
        rules = import_module(origin).stream(problem, 0, PROBE_ROWS).optimal_rules
        if rules is None:
            raise ConfigError(where, "optimal_share is known only for generated problems")
        rules()
    info = import_module(origin).table(problem, 0, rows).info
    counted = (info.columns, info.classes, info.covariates, info.focus)
    return asdict(TableShape(info.n_rows, *map(len, counted)))


def _constructed(where: str, path: str, learner: dict[str, Any]) -> Any:
    make = _imported(f"{where}.type", path)
    parameters = dict(learner["parameters"])
    if parameter := learner.get("true_blocks"):
        parameters[parameter] = [[0]]
    _check_keys(where, make, parameters)
    ours = inspect.isclass(make) and make.__module__.startswith("linkagelab.")
    if ours:  # only our own hints are known to be checkable
        parse(parameter_schema(make), parameters, where)
    model = make(**parameters)
    if hasattr(model, "_parameter_constraints"):
        model._validate_params()
    elif ours:
        check_parameters(model)
    return model


def _imported(where: str, path: str) -> Any:
    module_name, _, name = path.replace(":", ".").rpartition(".")
    try:
        module = import_module(module_name)
    except ImportError as error:
        raise ConfigError(where, f"cannot import {module_name}: {error}") from None
    if not hasattr(module, name):
        raise unknown(where, "name", name, (name for name in dir(module) if name[0] != "_"))
    return getattr(module, name)


def _check_keys(where: str, function: Any, keys: Iterable[str], *others: str) -> None:
    accepted = inspect.signature(function).parameters
    if all(parameter.kind is not parameter.VAR_KEYWORD for parameter in accepted.values()):
        for key in keys:
            if key not in accepted:
                raise unknown(where, "key", key, [*accepted, *others])


def main() -> None:
    warnings.simplefilter("ignore")
    request = json.load(sys.stdin)
    found = request["found"]
    for key, entry in request["pending"].items():
        if data := entry.pop("data", None):
            entry |= {"problem": data[0], "continuous": not found[data[1]]["classes"]}
        try:
            found[key] = (probe_learner if "learner" in entry else probe_problem)(**entry)
        except ConfigError as error:
            sys.exit(str(error))
        except Exception as error:
            kind = "" if isinstance(error, ValueError | OSError) else f"{type(error).__name__}: "
            sys.exit(str(ConfigError(entry["where"], f"{kind}{error}")))
    print(f"\n{json.dumps(found)}")  # on a line of its own, after whatever users' code printed


if __name__ == "__main__":
    main()
