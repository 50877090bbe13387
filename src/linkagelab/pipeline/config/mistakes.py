"""One short message for a mistake in the config: where it is, and the nearest valid name."""

import difflib
import re
from collections.abc import Iterable
from typing import Any, TypeVar

from pydantic import BaseModel, ValidationError

Schema = TypeVar("Schema", bound=BaseModel)


class ConfigError(ValueError):
    def __init__(self, where: str, what: str) -> None:
        super().__init__(f"config: {where}: {what}")


def unknown(where: str, kind: str, name: Any, valid: Iterable[str]) -> ConfigError:
    by_lower_case = {choice.lower(): choice for choice in valid}
    near = difflib.get_close_matches(str(name).lower(), by_lower_case, n=1, cutoff=0.5)
    choices = list(by_lower_case.values())
    if near:
        hint = f"did you mean {by_lower_case[near[0]]!r}?"
    elif choices:
        hint = f"choose from {', '.join(choices[:12])}{'...' if choices[12:] else ''}"
    else:
        hint = "there is none to choose from"
    return ConfigError(where, f"unknown {kind} {name!r}; {hint}")


def parse(schema: type[Schema], entry: Any, where: str) -> Schema:
    for key in mapping(entry, where):
        if key not in schema.model_fields:
            raise unknown(where or "top level", "key", key, schema.model_fields)
    try:
        return schema.model_validate(entry)
    except ValidationError as error:
        raise _explained(error, where) from None


def require(key: str, entry: dict[Any, Any], where: str) -> None:
    if key not in entry:
        for near in difflib.get_close_matches(key, map(str, entry), n=1):
            raise unknown(where, "key", near, [key])
        raise ConfigError(f"{where}.{key}", "is required")


def mapping(entry: Any, where: str) -> dict[Any, Any]:
    if not isinstance(entry, dict):
        raise ConfigError(where, f"expected keys and values, not {entry!r}")
    return entry


def _explained(error: ValidationError, where: str) -> ConfigError:
    """The first of pydantic's complaints; of a union's, the one that looks deepest."""
    first = error.errors()[0]
    same_key = (other for other in error.errors() if other["loc"][:1] == first["loc"][:1])
    mistake = max(same_key, key=lambda other: len(other["loc"]))
    where = ".".join(map(str, (where, *mistake["loc"][:1]))).lstrip(".")
    if mistake["type"] == "missing":
        return ConfigError(where, "is required")
    if mistake["msg"].startswith("Input should be '"):
        choices = re.findall(r"'([^']*)'", mistake["msg"])
        return unknown(where, "value", mistake["input"], choices)
    if mistake["type"] == "value_error":
        return ConfigError(where, str(mistake["ctx"]["error"]))
    return ConfigError(where, f"{mistake['msg'].removeprefix('Input ')}, not {mistake['input']!r}")
