"""A fitted LinkageClassifier as plain data. Every release must go on reading every version."""

import math
from collections.abc import Sequence
from decimal import Decimal
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from linkagelab.data.columns import Column
from linkagelab.data.encoding import Encoder
from linkagelab.interactions.predictor import Predictor

FORMAT = "linkagelab.LinkageClassifier"
VERSION = 1

_COLUMN_KEYS = ("name", "numeric", "levels", "cuts", "has_missing")
_SEARCH_KEYS = ("exhaustive_order", "sampled_order", "scanned_rows", "n_rows")
_SETTINGS = ("alpha", "effort", "n_jobs", "verbose", "random_state")

# Values that JSON lacks are saved as {type: text}.
_PARSERS: dict[str, Any] = {
    "float": float,
    "Decimal": Decimal,
    "Timestamp": pd.Timestamp,
    "Timedelta": pd.Timedelta,
    "datetime": lambda text: pd.Timestamp(text).to_pydatetime(),
    "date": lambda text: pd.Timestamp(text).date(),
    "time": lambda text: pd.Timestamp(text).time(),
}


class Reported(NamedTuple):
    """A group, with what `summary` and `group_table` show of it."""

    attributes: Sequence[int]
    effect: float
    p_value: float
    interaction_p: float | None
    stand_ins: list[int]
    axes: list[str]
    cells: list[list[str]]
    counts: list[list[int]]


class Learned(NamedTuple):
    groups: list[Reported]
    blocks: Sequence[Sequence[int]]
    predictor: Predictor
    exhaustive_order: int
    sampled_order: int
    scanned_rows: int
    n_rows: int


class Saved(NamedTuple):
    settings: dict[str, Any]
    encoder: Encoder
    named: bool  # whether the training columns had names
    classes: np.ndarray
    model: Learned


def dump(saved: Saved) -> dict[str, Any]:
    model = saved.model
    return _plain(
        {
            "format": FORMAT,
            "version": VERSION,
            "settings": saved.settings,
            "columns": [
                {key: getattr(column, key) for key in _COLUMN_KEYS}
                for column in saved.encoder.columns
            ],
            "named": saved.named,
            "classes": saved.classes.tolist(),
            "groups": [group._asdict() for group in model.groups],
            "blocks": model.blocks,
            "rules": model.predictor.rules,
            "weights": model.predictor.weights.tolist(),
            "search": {key: getattr(model, key) for key in _SEARCH_KEYS},
        }
    )


def load(data: Any) -> Saved:
    if not isinstance(data, dict) or data.get("format") != FORMAT:
        raise ValueError("This is not a saved LinkageClassifier.")
    if data.get("version") != VERSION:
        raise ValueError(
            f"The model has format version {data.get('version')!r}, and this release reads up to "
            f"version {VERSION}. Upgrade linkagelab."
        )
    try:
        return _load(data)
    except (KeyError, TypeError, ValueError, AttributeError) as error:
        raise ValueError(f"The saved model is damaged: {error!r}") from None


def _load(data: dict[str, Any]) -> Saved:
    columns = tuple(Column(**{k: _restored(c[k]) for k in _COLUMN_KEYS}) for c in data["columns"])
    values = _restored(data["classes"])
    text_or_mixed = len(set(map(type, values))) > 1 or isinstance(values[0], str)
    classes = np.array(values, object if text_or_mixed else None)
    predictor = Predictor(list(_restored(data["rules"])), np.array(data["weights"], float))
    read = {j for rule in predictor.rules for _, feature in rule for j, _, _ in feature}
    groups = [Reported(**group) for group in data["groups"]]
    read = read.union(
        *data["blocks"], *(g.attributes for g in groups), *(g.stand_ins for g in groups)
    )
    if not read <= set(range(len(columns))):
        raise ValueError("it names a column that does not exist")
    if predictor.weights.shape != (len(predictor.rules), len(classes)):
        raise ValueError("its weights do not match its rules and classes")
    model = Learned(groups, data["blocks"], predictor, *(data["search"][k] for k in _SEARCH_KEYS))
    settings = {key: data["settings"][key] for key in _SETTINGS}
    return Saved(settings, Encoder(columns), data["named"], classes, model)


def _plain(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_plain(item) for item in value]
    if isinstance(value, np.generic):
        value = value.item()
    if value is None or isinstance(value, str | int):
        return value
    if isinstance(value, pd.Interval):
        return str(value)  # which a column matches with the interval that it spells
    if isinstance(value, float) and math.isfinite(value):
        return value
    if (kind := type(value).__name__) not in _PARSERS:
        raise ValueError(f"Cannot save the value {value!r}: convert its column to text.")
    return {kind: str(value)}


def _restored(value: Any) -> Any:
    if isinstance(value, list):
        return tuple(map(_restored, value))
    if isinstance(value, dict):
        ((kind, text),) = value.items()
        return _PARSERS[kind](text)
    return value
