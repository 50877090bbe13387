"""Tries out the config's learners and data, read from standard input. Exits with any mistake."""

import functools
import inspect
import json
import sys
import typing
import warnings
from importlib import import_module
from typing import Any

from pydantic import BaseModel, ConfigDict, create_model

from linkagelab.data.parameters import check_parameters
from linkagelab.pipeline.config.mistakes import ConfigError, parse, unknown

PROBE_ROWS = 100


def probe_learner(where: str, learner: dict[str, Any]) -> None:
    from sklearn.base import is_classifier

    make = _imported(f"{where}.type", learner["class"])
    parameters = dict(learner["parameters"])
    if parameters.get("blocks") is True:
        parameters["blocks"] = [[0]]
    if not _takes_any_keyword(make):
        parse(_schema(make), parameters, where)
    model = make(**parameters)
    if not (hasattr(model, "__sklearn_tags__") and is_classifier(model)):
        raise ConfigError(f"{where}.type", f"{learner['class']} is no scikit-learn classifier")
    if hasattr(model, "_parameter_constraints"):
        model._validate_params()
    elif _is_ours(make):
        check_parameters(model)


def probe_problem(where: str, origin: str, problem: dict[str, Any]) -> None:
    if "function" in problem:
        function = _imported(f"{where}.function", problem["function"])
        accepted = inspect.signature(function).parameters
        for key in problem.get("arguments", {}):
            if key not in accepted and not _takes_any_keyword(function):
                raise unknown(where, "key", key, [*accepted, "true_blocks"])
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


def _takes_any_keyword(function: Any) -> bool:
    parameters = inspect.signature(function).parameters.values()
    return any(parameter.kind is parameter.VAR_KEYWORD for parameter in parameters)


def _is_ours(learner: type) -> bool:
    return learner.__module__.startswith("linkagelab.")


@functools.cache
def _schema(learner: type) -> type[BaseModel]:
    """The constructor's parameters. Only our own type hints are known to be checkable."""
    constructor = inspect.getattr_static(learner, "__init__")
    hints = typing.get_type_hints(constructor, include_extras=True) if _is_ours(learner) else {}
    fields: dict[str, Any] = {
        name: (hints.get(name, Any), None) for name in inspect.signature(learner).parameters
    }
    config = ConfigDict(arbitrary_types_allowed=True, protected_namespaces=())
    return create_model(learner.__name__, __config__=config, **fields)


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
