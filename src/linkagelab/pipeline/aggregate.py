"""From runs to summaries: one row a learner and problem."""

import math
from collections.abc import Iterable
from itertools import combinations
from statistics import fmean, median, stdev

import numpy as np
import pandas as pd
from scipy.special import stdtr

from linkagelab.pipeline.records import Curve, Fold, Groups, ModelSummary
from linkagelab.pipeline.results import Results, Series, Timings

SIGNIFICANCE = 0.05


def median_steps(series: Series) -> float:
    """The median steps to 99%. An unsolved run counts as infinite."""
    return float(median(map(steps_to_solve, series.curves)))


def steps_to_solve(curve: Curve) -> float:
    steps = curve.steps_to_solve
    return math.inf if steps is None else steps


def solved(series: Series) -> int:
    return sum(curve.steps_to_solve is not None for curve in series.curves)


def final(series: Series, field: str) -> float:
    """The mean over runs of a field of the last checkpoint."""
    return mean(getattr(curve.checkpoints[-1], field) for curve in series.curves)


def folds(series: Series) -> list[Fold]:
    return [fold for validation in series.validations for fold in validation.folds]


def shown_model(series: Series) -> ModelSummary:
    """The model of all rows, or that at the end of the first learning curve."""
    return (series.curves or series.validations)[0].model or ModelSummary()


def percent_error(series: Series) -> tuple[float, float]:
    """The mean and the sample standard deviation over all folds."""
    errors = [100 * fold.error for fold in folds(series)]
    return fmean(errors), stdev(errors) if len(errors) > 1 else math.nan


def mean(values: Iterable[float | None]) -> float:
    """The mean of the values that exist, or NaN."""
    known = [value for value in values if value is not None]
    return fmean(known) if known else math.nan


def curve_table(results: Results) -> pd.DataFrame:
    table = pd.DataFrame(
        {
            "problem": series.problem,
            "learner": series.learner,
            "runs": len(series.curves),
            "solved": solved(series),
            "median_steps": median_steps(series),
            "final_accuracy": final(series, "accuracy"),
            "final_rules": final(series, "rules"),
            "final_specificity": final(series, "specificity"),
        }
        for series in results.series
    )
    return table.round({"final_accuracy": 4, "final_rules": 1, "final_specificity": 4})


def run_table(results: Results) -> pd.DataFrame:
    """Each learning curve's seed and outcome."""
    return pd.DataFrame(
        {
            "problem": series.problem,
            "learner": series.learner,
            "run": curve.run,
            "seed": str(curve.seed),
            "steps_to_solve": float(steps_to_solve(curve)),
            "final_accuracy": round(curve.checkpoints[-1].accuracy, 4),
        }
        for series in results.series
        for curve in series.curves
    )


def trajectories(series: Series, field: str) -> pd.DataFrame:
    """Steps by runs. A run that stopped early keeps its last value."""
    runs = {
        curve.run: {point.step: getattr(point, field) for point in curve.checkpoints}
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


def validation_table(results: Results) -> pd.DataFrame:
    """Errors and balanced accuracies are in percent."""
    rows = []
    for series in results.series:
        error_mean, error_std = percent_error(series)
        rows.append(
            {
                "problem": series.problem,
                "learner": series.learner,
                "folds": len(folds(series)),
                "error_mean": error_mean,
                "error_std": error_std,
                "balanced_accuracy": 100 * fmean(fold.balanced_accuracy for fold in folds(series)),
                "model_size": mean(fold.model.size for fold in folds(series)),
            }
        )
    return pd.DataFrame(rows).round(2)


def fold_table(results: Results) -> pd.DataFrame:
    """Each fold's seed and outcome, in percent."""
    table = pd.DataFrame(
        {
            "problem": series.problem,
            "learner": series.learner,
            "run": validation.run,
            "seed": str(validation.seed),
            "fold": number,
            "error": 100 * fold.error,
            "balanced_accuracy": 100 * fold.balanced_accuracy,
            "model_size": fold.model.size,
        }
        for series in results.series
        for validation in series.validations
        for number, fold in enumerate(validation.folds)
    )
    return table.astype({"model_size": "Int64"}).round(2)


def comparison_table(results: Results) -> pd.DataFrame:
    """Every pair of learners on a problem. Holm's correction covers the pairs of that problem."""
    rows = []
    for problem in results.problems:
        tested = [s for s in results.series if s.problem == problem and len(folds(s)) > 1]
        pairs = list(combinations(tested, 2))
        p_values = [corrected_t_test(folds(first), folds(second)) for first, second in pairs]
        for (first, second), p, adjusted in zip(pairs, p_values, holm(p_values), strict=True):
            difference = percent_error(first)[0] - percent_error(second)[0]
            better = first.learner if difference < 0 else second.learner
            rows.append(
                {
                    "problem": problem,
                    "first": first.learner,
                    "second": second.learner,
                    "error_difference": round(difference, 2) + 0.0,
                    "p_value": float(f"{p:.3g}"),
                    "p_holm": float(f"{adjusted:.3g}"),
                    "better": better if adjusted < SIGNIFICANCE else None,
                }
            )
    return pd.DataFrame(rows)


def corrected_t_test(first: list[Fold], second: list[Fold]) -> float:
    """The two-sided p-value of Nadeau and Bengio's test, which allows for shared training rows."""
    differences = [a.error - b.error for a, b in zip(first, second, strict=True)]
    spread = stdev(differences)
    if spread == 0:
        return float(differences[0] == 0)
    overlap = sum(fold.n_test for fold in first) / sum(fold.n_train for fold in first)
    t = fmean(differences) / (spread * math.sqrt(1 / len(differences) + overlap))
    return float(2 * stdtr(len(differences) - 1, -abs(t)))


def holm(p_values: list[float]) -> list[float]:
    """Holm's step-down adjustment."""
    order = np.argsort(p_values)
    scaled = np.take(p_values, order) * np.arange(len(order), 0, -1)
    return np.minimum(np.maximum.accumulate(scaled), 1)[np.argsort(order)].tolist()


def timing_table(results: Results, timings: Timings) -> pd.DataFrame:
    """Median CPU seconds of a run, in all and until solved, and discovery's share in percent."""
    rows = []
    for series in results.series:
        runs = timings[series.problem][series.learner]
        row = {"problem": series.problem, "learner": series.learner}
        seconds = {"seconds": median(run.seconds for run in runs)}
        if series.curves:
            seconds["seconds_to_solve"] = median(
                math.inf if run.seconds_to_solve is None else run.seconds_to_solve for run in runs
            )
            seconds["discovery_percent"] = mean(
                100 * run.discovery_seconds / run.seconds for run in runs if run.discovery_seconds
            )
        rows.append(row | seconds)
    return pd.DataFrame(rows).dropna(axis=1, how="all").round(2)
