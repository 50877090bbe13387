"""Rows from a user's function: a generator if it takes `n_rows`, and otherwise a fixed table."""

import dataclasses
import inspect
import pkgutil
from typing import Any

import numpy as np
import pandas as pd

from linkagelab.pipeline.origins.shapes import (
    DEFAULT_ROWS,
    LabelledRows,
    Stream,
    class_names,
    default_names,
)
from linkagelab.pipeline.records import DataInfo


def table(spec: dict[str, Any], seed: int, n_rows: int | None) -> LabelledRows:
    return _call(spec, n_rows or DEFAULT_ROWS, np.random.default_rng(seed))


def stream(spec: dict[str, Any], seed: int, test_size: int) -> Stream:
    if "n_rows" not in _parameters(spec) or "n_rows" in spec.get("arguments", {}):
        return table(spec, seed, None).stream(seed)
    training, testing, probing = np.random.default_rng(seed).spawn(3)
    probe = _call(spec, DEFAULT_ROWS, probing)  # enough rows to meet every class
    test = _call(spec, test_size, testing)

    def draw(n_rows: int) -> tuple[pd.DataFrame, np.ndarray]:
        drawn = _call(spec, n_rows, training)
        return drawn.rows, drawn.labels

    info = dataclasses.replace(probe.info, n_rows=None)
    return Stream(info, pd.unique(probe.labels), draw, (test.rows, test.labels))


def _parameters(spec: dict[str, Any]) -> list[str]:
    return list(inspect.signature(pkgutil.resolve_name(spec["function"])).parameters)


def _call(spec: dict[str, Any], n_rows: int, rng: np.random.Generator) -> LabelledRows:
    offered = {"n_rows": n_rows, "rng": rng, "random_state": int(rng.integers(2**32))}
    arguments = {name: offered[name] for name in _parameters(spec) if name in offered}
    result = pkgutil.resolve_name(spec["function"])(**arguments | spec.get("arguments", {}))
    if not (isinstance(result, tuple | list) and len(result) == 2):
        raise ValueError(f"{spec['function']} must return a pair: rows and labels")
    rows, labels = pd.DataFrame(result[0]), np.asarray(result[1])
    if labels.shape != (len(rows),):
        raise ValueError(f"{spec['function']} gave {len(rows)} rows but labels of {labels.shape}")
    named = not isinstance(rows.columns, pd.RangeIndex)
    columns = [str(name) for name in rows.columns] if named else default_names(rows.shape[1])
    info = DataInfo(columns, class_names(labels), len(rows), spec.get("true_blocks"), [])
    return LabelledRows(info, rows.set_axis(columns, axis=1), labels)
