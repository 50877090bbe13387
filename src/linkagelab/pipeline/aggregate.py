"""What one learner's runs on one problem amount to. Claims and reports both build on this."""

import math
from collections.abc import Iterable
from itertools import combinations
from statistics import fmean, median, stdev

import numpy as np
import pandas as pd

from linkagelab.pipeline.records import Checkpoint, Curve, Fold, Groups, ModelSummary
from linkagelab.pipeline.results import Series


def median_steps(series: Series) -> float:
    """The median steps to solve. An unsolved run counts as infinite."""
    return float(median(map(steps_to_solve, series.curves)))


def steps_to_solve(curve: Curve) -> float:
    steps = curve.steps_to_solve
    return math.inf if steps is None else steps


def solved(series: Series) -> int:
    return sum(curve.steps_to_solve is not None for curve in series.curves)


def measured(point: Checkpoint, name: str) -> float | None:
    """One of the checkpoint's fields or measures."""
    return vars(point).get(name, point.measures.get(name))


def finals(series: Series, name: str) -> list[float | None]:
    """Each run's last value of a field or measure."""
    return [c.measures.get(name, measured(c.checkpoints[-1], name)) for c in series.curves]


def final(series: Series, name: str) -> float:
    return mean(finals(series, name))


def folds(series: Series) -> list[Fold]:
    return [fold for validation in series.validations for fold in validation.folds]


def shown_model(series: Series) -> ModelSummary:
    """The model of all rows, or that at the end of the first learning curve."""
    return (series.curves or series.validations or series.scans)[0].model or ModelSummary()


def percent_error(series: Series) -> tuple[float, float]:
    """The mean and the sample standard deviation over all folds."""
    errors = [100 * fold.error for fold in folds(series)]
    return fmean(errors), stdev(errors) if len(errors) > 1 else math.nan


def mean(values: Iterable[float | None]) -> float:
    """The mean of the values that exist, or NaN."""
    known = [value for value in values if value is not None]
    return fmean(known) if known else math.nan


def trajectories(series: Series, name: str) -> pd.DataFrame:
    """Steps by runs. A run that stopped early keeps its last value."""
    runs = {
        curve.run: {point.step: measured(point, name) for point in curve.checkpoints}
        for curve in series.curves
    }
    return pd.DataFrame(runs, dtype=float).sort_index().ffill()


def link_shares(series: Series, true_blocks: Groups, n_columns: int) -> pd.DataFrame:
    """By step, the mean share linked of the pairs `within` a true block, and of the `other`."""
    within = {pair for block in true_blocks for pair in combinations(sorted(block), 2)}
    n_other = math.comb(n_columns, 2) - len(within)
    rows = []
    for curve in series.curves:
        for point in curve.checkpoints:
            links = point.links or []
            right = len(within.intersection(links))
            wrong = len(links) - right
            rows.append((point.step, right / max(len(within), 1), wrong / max(n_other, 1)))
    return pd.DataFrame(rows, columns=["step", "within", "other"]).groupby("step").mean()


def link_matrix(series: Series, step: int, n_columns: int) -> np.ndarray:
    """For each pair of columns, the share of runs that link it at this step or when they stop."""
    counts = np.zeros((n_columns, n_columns))
    for curve in series.curves:
        point = [point for point in curve.checkpoints if point.step <= step][-1]
        for pair in point.links or []:
            counts[pair] += 1
    return (counts + counts.T) / len(series.curves)
