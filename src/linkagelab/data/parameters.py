"""Checks a learner's parameters against the type hints of its constructor."""

from functools import cache
from typing import Any, get_type_hints

import numpy as np
from pydantic import ConfigDict, TypeAdapter, ValidationError


def check_parameters(learner: Any) -> None:
    for name, adapter in _adapters(type(learner).__init__).items():
        value = getattr(learner, name)
        try:
            adapter.validate_python(_plain(value), strict=True)
        except ValidationError as error:
            problem = error.errors()[0]["msg"].removeprefix("Input ")
            where = f"The {name!r} parameter of {type(learner).__name__}"
            raise ValueError(f"{where} {problem}; got {value!r}.") from None


@cache
def _adapters(constructor: Any) -> dict[str, TypeAdapter[Any]]:
    hints = get_type_hints(constructor, include_extras=True)
    hints.pop("return", None)
    config = ConfigDict(arbitrary_types_allowed=True)
    return {name: TypeAdapter(hint, config=config) for name, hint in hints.items()}


def _plain(value: Any) -> Any:
    if isinstance(value, np.ndarray | np.generic):
        return value.tolist()
    return type(value)(map(_plain, value)) if type(value) in (list, tuple) else value
