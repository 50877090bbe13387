"""model.json: a fitted model, and how to read rows for it. Later releases must keep opening it."""

import json
import re
import textwrap
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any, Self

from pydantic import BaseModel, Field, PositiveInt, ValidationError
from sklearn.base import is_regressor

from linkagelab.data.files.schema import Schema
from linkagelab.interactions.estimator import LinkageClassifier, LinkageRegressor

FORMAT = "linkagelab-analysis"
VERSION = 2
_SIGNATURE = re.compile(rf'"format":\s*"{FORMAT}"'.encode())

Estimator = LinkageClassifier | LinkageRegressor


class _Header(BaseModel, strict=True):
    format: str
    version: PositiveInt


class _Content(_Header, extra="forbid"):
    reading: Schema = Field(alias="schema")
    identifiers: list[str]
    classifier: dict[str, Any] | None = None
    regressor: dict[str, Any] | None = None


@dataclass(frozen=True)
class SavedModel:
    estimator: Estimator
    schema: Schema
    identifiers: list[str]

    def to_json(self) -> str:
        content = {
            "format": FORMAT,
            "version": VERSION,
            "schema": asdict(self.schema),
            "identifiers": self.identifiers,
            "regressor" if is_regressor(self.estimator) else "classifier": self.estimator.to_dict(),
        }
        return json.dumps(content, allow_nan=False) + "\n"

    @classmethod
    def load(cls, path: Path) -> Self:
        text = path.read_bytes()
        if not is_model(text):
            raise ValueError(f"{path} is not a model.json that `linkagelab analyze` wrote.")
        try:
            if (version := _Header.model_validate_json(text).version) <= VERSION:
                return cls._of(_Content.model_validate_json(text))
        except ValueError as error:
            raise ValueError(
                f"{path} is damaged ({_cause(error)}). Run the analysis again."
            ) from None
        raise ValueError(
            f"{path} has format version {version}, and this release reads up to {VERSION}. "
            "Upgrade linkagelab."
        )

    @classmethod
    def _of(cls, content: _Content) -> Self:
        estimator: Estimator
        if content.classifier is not None:
            estimator = LinkageClassifier.from_dict(content.classifier)
        elif content.regressor is not None:
            estimator = LinkageRegressor.from_dict(content.regressor)
        else:
            raise ValueError("it holds neither a classifier nor a regressor")
        _check_schema(content.reading, estimator)
        return cls(estimator, content.reading, content.identifiers)


def is_model(text: bytes) -> bool:
    """Whether `analyze` wrote this, even if it has been damaged since."""
    return _SIGNATURE.search(text) is not None


def _check_schema(schema: Schema, estimator: Estimator) -> None:
    """Rows that are read by the schema must mean to the model what they did in training."""
    names = estimator.encoder_.names
    variants = () if estimator.variants_ is None else estimator.variants_.index
    if (
        set(schema.attributes) != _table_columns(estimator, schema)
        or schema.levels.keys() - schema.columns
    ):
        raise ValueError("its schema and its model name different columns")
    if schema.decimal not in (None, ".", ","):
        raise ValueError("its decimal mark is neither a point nor a comma")
    for name, column in zip(map(str, names), estimator.encoder_.columns, strict=True):
        if name in variants:
            continue
        categories = {level for level in column.levels if isinstance(level, str)}
        if categories != set(schema.levels[name] or ()):
            raise ValueError(f"its schema and its model differ on the values of {name!r}")


def _table_columns(estimator: Estimator, schema: Schema) -> set[str]:
    """Of a wide table, the encoder knows only the columns that the search kept."""
    names = set(getattr(estimator, "feature_names_in_", estimator.encoder_.names))
    if estimator.variants_ is None:
        return names
    return names.difference(estimator.variants_.index).union(schema.attributes)


def _cause(error: ValueError) -> str:
    cause = str(error)
    if isinstance(error, ValidationError):
        first = error.errors()[0]
        cause = ": ".join(filter(None, (".".join(map(str, first["loc"])), first["msg"])))
    return textwrap.shorten(cause, 200).rstrip(".")
