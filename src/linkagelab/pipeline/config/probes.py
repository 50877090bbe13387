"""Tries out the config's learners and data, read from standard input. Exits with any mistake."""

import inspect
import json
import sys
import warnings
from collections.abc import Iterable
from importlib import import_module
from typing import Any

from linkagelab.data.parameters import check_parameters, parameter_schema
from linkagelab.pipeline.config.mistakes import ConfigError, parse, unknown

PROBE_ROWS = 100


def probe_learner(where: str, learner: dict[str, Any]) -> None:
    from sklearn.base import is_classifier

    make = _imported(f"{where}.type", learner["class"])
    parameters = dict(learner["parameters"])
    if parameter := learner.get("true_blocks"):
        parameters[parameter] = [[0]]
    _check_keys(where, make, parameters)
    ours = make.__module__.startswith("linkagelab.")  # only our hints are known to be checkable
    if ours:
        parse(parameter_schema(make), parameters, where)
    model = make(**parameters)
    if not (hasattr(model, "__sklearn_tags__") and is_classifier(model)):
        raise ConfigError(f"{where}.type", f"{learner['class']} is no scikit-learn classifier")
    if hasattr(model, "_parameter_constraints"):
        model._validate_params()
    elif ours:
        check_parameters(model)


def probe_problem(where: str, origin: str, problem: dict[str, Any]) -> None:
    if "function" in problem:
        function = _imported(f"{where}.function", problem["function"])
        _check_keys(where, function, problem.get("arguments", {}), "true_blocks")
    import_module(origin).table(problem, 0, PROBE_ROWS)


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
    for entry in json.load(sys.stdin):
        try:
            (probe_learner if "learner" in entry else probe_problem)(**entry)
        except ConfigError as error:
            sys.exit(str(error))
        except Exception as error:
            kind = "" if isinstance(error, ValueError | OSError) else f"{type(error).__name__}: "
            sys.exit(str(ConfigError(entry["where"], f"{kind}{error}")))


if __name__ == "__main__":
    main()
