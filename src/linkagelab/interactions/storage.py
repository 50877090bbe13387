"""A fitted estimator as plain data. Every release must go on reading every version."""

import math
from decimal import Decimal
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from pydantic import BaseModel, FiniteFloat, NonNegativeInt, ValidationError

from linkagelab.data.columns import Column
from linkagelab.data.encoding import Encoder
from linkagelab.interactions.migration import from_version_1
from linkagelab.interactions.predictor import DRAWS, Basis, Predictor, Surface
from linkagelab.interactions.results import Candidate, Learned, Reported
from linkagelab.interactions.rule_sets import Reach
from linkagelab.interactions.whole import WholeTable
from linkagelab.interactions.wide.calibration import Quantiles

CLASSIFIER, REGRESSOR = "linkagelab.LinkageClassifier", "linkagelab.LinkageRegressor"
VERSION = 2

_COLUMN_KEYS = ("name", "numeric", "levels", "cuts", "has_missing")
_SETTINGS = {
    "alpha",
    "effort",
    "n_jobs",
    "verbose",
    "random_state",
    "covariates",
    "focus",
    "max_order",
    "scan_order",
}
_Index = NonNegativeInt
_Numbers = list[FiniteFloat]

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


class Saved(NamedTuple):
    settings: dict[str, Any]
    encoder: Encoder
    named: bool  # whether the training columns had names
    whole: WholeTable | None
    classes: np.ndarray | None
    target: str
    model: Learned


class _Stored(BaseModel):
    """The keys whose values have fixed types."""

    named: bool
    target: str
    groups: list[Reported]
    blocks: list[tuple[_Index, ...]]
    rules: list[tuple[tuple[bool, tuple[tuple[_Index, _Index, _Index], ...]], ...]]
    weights: list[_Numbers]
    surfaces: list[tuple[tuple[_Index, ...], list[list[_Index]], list[_Numbers]]]
    bases: list[tuple[_Index, _Numbers, list[_Numbers]]]
    draws: list[tuple[_Index, _Numbers]]
    gaps: list[_Index]
    limits: tuple[FiniteFloat, FiniteFloat] | None
    search: Reach
    candidates: list[Candidate]
    notes: list[str]
    calibration: list[Quantiles]
    whole: WholeTable | None


def dump(saved: Saved) -> dict[str, Any]:
    model, predictor = saved.model, saved.model.predictor
    return _plain(
        {
            "format": REGRESSOR if saved.classes is None else CLASSIFIER,
            "version": VERSION,
            "settings": saved.settings,
            "columns": [
                {key: getattr(column, key) for key in _COLUMN_KEYS}
                for column in saved.encoder.columns
            ],
            "named": saved.named,
            "classes": saved.classes,
            "target": saved.target,
            "groups": [
                group._asdict() | {"estimates": group.estimates._asdict()} for group in model.groups
            ],
            "blocks": model.blocks,
            "rules": predictor.rules,
            "weights": predictor.weights,
            "surfaces": predictor.surfaces,
            "bases": [(j, *basis) for j, basis in predictor.bases.items()],
            "draws": list(predictor.draws.items()),
            "gaps": sorted(predictor.gaps),
            "limits": predictor.limits,
            "search": model.reach._asdict(),
            "candidates": [candidate._asdict() for candidate in model.candidates],
            "notes": model.notes,
            "calibration": [quantiles._asdict() for quantiles in model.calibration],
            "whole": saved.whole and saved.whole._asdict(),
        }
    )


def load(data: Any) -> Saved:
    if not isinstance(data, dict) or data.get("format") not in (CLASSIFIER, REGRESSOR):
        raise ValueError("This is not a saved LinkageClassifier or LinkageRegressor.")
    if data.get("version") not in (1, VERSION):
        raise ValueError(
            f"The model has format version {data.get('version')!r}, and this release reads up to "
            f"version {VERSION}. Upgrade linkagelab."
        )
    try:
        return _load(data)
    except ValidationError as error:
        first = error.errors()[0]
        problem = f"{'.'.join(map(str, first['loc']))}: {first['msg']}"
    except KeyError as error:
        problem = f"it lacks {error}"
    except (ArithmeticError, AttributeError, IndexError, TypeError, ValueError) as error:
        problem = str(error)
    raise ValueError(f"The saved model is damaged: {problem}")


def _load(data: dict[str, Any]) -> Saved:
    columns = tuple(Column(**{k: _restored(c[k]) for k in _COLUMN_KEYS}) for c in data["columns"])
    for column in columns:
        _require(type(column.numeric) is type(column.has_missing) is bool, "a column has no type")
        _require(type(column.levels) is tuple and None not in column.levels, "a level is null")
        _require(_rises(np.array(column.cuts, float)), f"the cuts of {column.title} do not rise")
    stored = _Stored.model_validate(from_version_1(data, columns) if data["version"] == 1 else data)
    classes = None
    if data["format"] == CLASSIFIER:
        values = _restored(data["classes"])
        _require(type(values) is tuple and None not in values, "a class is null")
        text_or_mixed = len(set(map(type, values))) > 1 or isinstance(values[0], str)
        classes = np.array(values, object if text_or_mixed else None)
    predictor = Predictor(
        columns,
        stored.rules,
        np.array(stored.weights, float),
        [Surface(group, np.array(f, int), np.array(w, float)) for group, f, w in stored.surfaces],
        {j: Basis(np.array(knots), np.array(table)) for j, knots, table in stored.bases},
        {j: np.array(values) for j, values in stored.draws},
        frozenset(stored.gaps),
        stored.limits,
    )
    _require(predictor.classifies == (classes is not None), "its limits do not suit its target")
    model = Learned(
        stored.groups,
        stored.blocks,
        predictor,
        stored.search,
        stored.candidates,
        stored.notes,
        stored.calibration,
    )
    _check(model, 1 if classes is None else len(classes))
    settings = {key: _restored(value) for key, value in data["settings"].items()}
    _require(settings.keys() <= _SETTINGS, "it has an unknown setting")
    if whole := stored.whole:
        fits = len(whole.kept) == len(columns) and max(whole.kept) < whole.width
        fits &= whole.names is None or len(whole.names) == whole.width
        _require(fits, "its columns are not those of its table")
    return Saved(settings, Encoder(columns), stored.named, whole, classes, stored.target, model)


def _check(model: Learned, outputs: int) -> None:
    """That the parts fit together."""
    predictor, columns = model.predictor, model.predictor.columns
    named = [
        *model.blocks,
        *(g.attributes for g in model.groups),
        *(c.attributes for c in model.candidates),
    ]
    read = set(predictor.attributes).union(*named, *(g.stand_ins for g in model.groups))
    _require(read <= set(range(len(columns))), "it names a column that does not exist")
    features = [feature for rule in predictor.rules for _, feature in rule]
    ranges = (low <= high <= columns[j].size for feature in features for j, low, high in feature)
    _require(all(features) and all(ranges), "a rule names a value that does not exist")
    _require(
        predictor.weights.shape == (len(predictor.rules), outputs),
        "its weights do not match its rules",
    )
    _require(all(len(predictor.draws[j]) == DRAWS for j in predictor.attributes), "it lacks draws")
    for group, functions, weights in predictor.surfaces:
        shapes = functions.shape == (len(weights), len(group)) and weights.shape[1] == outputs
        _require(shapes, "a surface's weights do not match its functions")
        for j, last in zip(group, functions.max(0), strict=True):
            knots, table = predictor.bases[j]
            fits = last < len(table) and table.shape[1] == len(knots) and _rises(knots)
            _require(fits, f"the functions of {columns[j].title} do not match their knots")
    width = outputs if predictor.classifies else 2
    for found in model.groups:
        shapes = np.shape(found.cells) == (len(found.counts), len(found.axes))
        _require(shapes and np.shape(found.counts)[1] == width, "a group's table is ragged")
        outcomes = {row[0] for row in [*found.estimates.effects, *found.estimates.profile]}
        _require(outcomes <= set(range(outputs)), "an effect names a class that does not exist")


def _require(condition: object, problem: str) -> None:
    if not condition:
        raise ValueError(problem)


def _rises(numbers: np.ndarray) -> bool:
    return not np.isnan(numbers).any() and bool((numbers[1:] >= numbers[:-1]).all())


def _plain(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _plain(item) for key, item in value.items()}
    if isinstance(value, np.ndarray) and value.dtype.kind in "iuf":
        return value.tolist()
    if isinstance(value, list | tuple | np.ndarray | pd.Index):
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
