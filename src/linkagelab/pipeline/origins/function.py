"""Rows from a user's function: a generator if it takes `n_rows`, and otherwise a fixed table."""

import dataclasses
import inspect
import pkgutil
from typing import Any

import numpy as np
import pandas as pd

from linkagelab.data.subjects import find_subject, subject_codes
from linkagelab.data.table import as_table
from linkagelab.pipeline.origins.shapes import (
    DEFAULT_ROWS,
    LabelledRows,
    Stream,
    StreamRows,
    class_names,
    default_names,
)
from linkagelab.pipeline.protocols.observations import Observations
from linkagelab.pipeline.records import DataInfo

MANY_VALUES = 20  # a target of more distinct floating-point numbers is continuous


def table(
    spec: dict[str, Any], seed: int, n_rows: int | None, distinct: bool = False
) -> LabelledRows:
    made = _call(spec, n_rows or DEFAULT_ROWS, np.random.default_rng(seed))
    data, notes, cells = made.data, [], as_table(made.data.rows)
    if (j := find_subject(cells)) is not None:
        data = dataclasses.replace(data, subjects=subject_codes(cells, j))
        notes.append(f"{made.info.columns[j]!r} is taken as the subject.")
    return LabelledRows(dataclasses.replace(made.info, notes=notes), data)


def stream(spec: dict[str, Any], seed: int, test_size: int) -> Stream:
    if "n_rows" not in _parameters(spec) or "n_rows" in spec.get("arguments", {}):
        return table(spec, seed, None).stream(seed)
    training, testing, probing = np.random.default_rng(seed).spawn(3)
    probe = _call(spec, DEFAULT_ROWS, probing)  # enough rows to meet every class

    def draw(n_rows: int, rng: np.random.Generator = training) -> StreamRows:
        data = _call(spec, n_rows, rng).data
        return StreamRows(data.rows, data.target.to_numpy())

    test = draw(test_size, testing)
    info = dataclasses.replace(probe.info, n_rows=None)
    return Stream(info, pd.unique(probe.data.target.to_numpy()), draw, lambda step: test)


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
    continuous = labels.dtype.kind == "f" and len(np.unique(labels)) > MANY_VALUES
    data = Observations(rows.set_axis(columns, axis=1), pd.Series(labels), continuous)
    info = DataInfo(columns, class_names(data), len(rows), spec.get("true_blocks"), [], continuous)
    return LabelledRows(info, data)
