"""Checks a learner's parameters against the type hints of its constructor."""

import inspect
from functools import cache
from typing import Any, get_type_hints

import numpy as np
from pydantic import BaseModel, ConfigDict, ValidationError, create_model


@cache
def parameter_schema(learner: type) -> type[BaseModel]:
    """An optional field for each parameter of the constructor that has a type hint."""
    hints = get_type_hints(inspect.getattr_static(learner, "__init__"), include_extras=True)
    fields: dict[str, Any] = {name: (hint, None) for name, hint in hints.items()}
    fields.pop("return", None)
    config = ConfigDict(arbitrary_types_allowed=True, protected_namespaces=())
    return create_model(learner.__name__, __config__=config, **fields)


def check_parameters(learner: Any) -> None:
    schema = parameter_schema(learner.__class__)
    given = {name: _plain(getattr(learner, name)) for name in schema.model_fields}
    try:
        schema.model_validate(given, strict=True)
    except ValidationError as error:
        mistake = error.errors()[0]
        name, problem = str(mistake["loc"][0]), mistake["msg"].removeprefix("Input ")
        where = f"The {name!r} parameter of {type(learner).__name__}"
        raise ValueError(f"{where} {problem}; got {getattr(learner, name)!r}.") from None


def _plain(value: Any) -> Any:
    if isinstance(value, np.ndarray | np.generic):
        return value.tolist()
    return type(value)(map(_plain, value)) if type(value) in (list, tuple) else value
