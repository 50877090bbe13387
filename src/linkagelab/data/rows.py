"""Checks what `fit` is given for each row, beside its attributes: numbers, weights, subjects."""

from typing import Any

import numpy as np
import pandas as pd

from linkagelab.data.table import in_order


def finite_numbers(values: np.ndarray, name: str) -> np.ndarray:
    """A float copy. `name` is what messages call the values."""
    if (gaps := np.count_nonzero(pd.isna(values))) > 0:
        raise ValueError(f"Input {name} contains NaN: {gaps:,} rows have no value. Drop them.")
    try:
        numbers = values.astype(float)
    except (TypeError, ValueError) as error:
        raise ValueError(f"Input {name} must hold numbers: {error}") from None
    if not np.isfinite(numbers).all():
        raise ValueError(f"Input {name} contains infinity or NaN. Drop those rows.")
    return numbers


def check_weights(sample_weight: Any, n_rows: int) -> np.ndarray | None:
    """Floats that are finite, not negative and not all zero. One number serves every row."""
    if sample_weight is None:
        return None
    given = np.full(n_rows, sample_weight) if np.isscalar(sample_weight) else sample_weight
    weights = finite_numbers(_one_a_row(given, n_rows, "sample_weight"), "sample_weight")
    if weights.min() < 0:
        raise ValueError(f"Negative values in sample_weight, such as {weights.min():g}.")
    if not weights.any():
        raise ValueError("Every weight in sample_weight is zero, so no row is left to learn from.")
    return weights


def check_subjects(subjects: Any, n_rows: int) -> np.ndarray | None:
    """Each row's subject, numbered in the order of the ids. A row without one stands alone."""
    if subjects is None:
        return None
    if isinstance(subjects, list | tuple):
        subjects = pd.Series(subjects)  # NumPy would turn [None, 1, "1"] into text
    return number_subjects(_one_a_row(subjects, n_rows, "subjects"))


def number_subjects(subjects: np.ndarray) -> np.ndarray:
    codes, ids = pd.factorize(subjects)
    order = in_order(enumerate(ids.tolist()), key=lambda pair: pair[1])
    known = codes >= 0
    codes[known] = np.argsort([code for code, _ in order])[codes[known]]
    codes[~known] = len(ids) + np.arange(len(codes) - known.sum())
    return codes.astype(np.int64)


def _one_a_row(values: Any, n_rows: int, name: str) -> np.ndarray:
    array = np.asarray(values)
    if array.shape != (n_rows,):
        raise ValueError(
            f"{name} must hold one value for each of the {n_rows:,} rows, but its shape is "
            f"{array.shape}."
        )
    return array
