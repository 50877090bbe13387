"""Brings the stored models of earlier releases up to the present version."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from linkagelab.data.columns import Column
from linkagelab.interactions.predictor import draws_of
from linkagelab.interactions.sample import code_values


def from_version_1(data: dict[str, Any], columns: tuple[Column, ...]) -> dict[str, Any]:
    """Version 1 predicts by rules alone, and knows how values are spread only from its tables."""
    conditions = [c for rule in data["rules"] for _, feature in rule for c in feature]
    read = sorted({j for j, _, _ in conditions})
    draws = [draws_of(code_values(columns[j]), _shares(columns[j], data["groups"])) for j in read]
    return data | {
        "target": "y",
        "surfaces": [],
        "bases": [],
        "draws": [
            [j, values.clip(-1e300, 1e300).tolist()] for j, values in zip(read, draws, strict=True)
        ],
        "gaps": [j for j in read if columns[j].has_missing],
        "limits": None,
        "candidates": [],
        "notes": [],
        "calibration": [],
        "whole": None,
    }


def _shares(column: Column, groups: list[dict[str, Any]]) -> np.ndarray:
    """Of each code: even within each level of a table, as bins of equal frequency are."""
    shares = np.zeros(column.size)
    for group in [group for group in groups if column.title in group["axes"]][:1]:
        axis = group["axes"].index(column.title)
        labels = np.array([cell[axis] for cell in group["cells"]], object)
        rows = np.sum(group["counts"], axis=1)
        for low, high in _ranges(column, set(labels)):
            shares[low : high + 1] = rows[labels == column.label(low, high)].sum() / (
                high + 1 - low
            )
    return shares if shares.any() else np.ones(column.size)


def _ranges(column: Column, labels: set[str]) -> Iterator[tuple[int, int]]:
    low = 0
    while low < column.size:
        ends = range(low, column.size if column.numeric else low + 1)
        high = next((end for end in ends if column.label(low, end) in labels), low)
        yield low, high
        low = high + 1
