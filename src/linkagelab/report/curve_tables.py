"""Tables of learning-curve and multi-step experiments, with their intervals and tests."""

import math
from itertools import combinations
from statistics import fmean, median
from typing import Any

import pandas as pd

from linkagelab import notation
from linkagelab.pipeline import aggregate
from linkagelab.pipeline.results import Series
from linkagelab.report.course import Course
from linkagelab.report.document import ResultTable
from linkagelab.report.measures import measure
from linkagelab.report.names import NamedResults
from linkagelab.report.writeup import IntervalRow, interval_table, significant, tidy_table
from linkagelab.stats.comparisons import SIGNIFICANCE, holm, rank_test
from linkagelab.stats.intervals import UNKNOWN, median_interval, ratio_interval

LEAST_RESAMPLED = 6  # with fewer runs, the bootstrap's interval is much too narrow
COMPACTED = "n_compact_rules_"  # says more than the number of all rules, and takes its place
SUMMARY = (
    "The time to solve is the median over runs. The other measures are those of the last test, as "
    "mean ± standard deviation."
)


def steps(series: Series) -> list[float]:
    return [aggregate.steps_to_solve(curve) for curve in series.curves]


def summary(results: NamedResults, course: Course) -> ResultTable:
    further = _further_columns(results, course)
    others = course.further(results)
    displayed = [course.score, *([] if COMPACTED in others else ["rules"]), *others]
    data, shown = [], []
    for series in results.series:
        middle, solved = aggregate.median_steps(series), aggregate.solved(series)
        optimum = results.data[series.problem].optimum
        data.append(
            {
                "problem": series.problem,
                "learner": series.learner,
                "runs": len(series.curves),
                "solved": solved,
                f"median_{course.unit}": middle,
                "final_accuracy": aggregate.final(series, "accuracy"),
                "final_rules": aggregate.final(series, "rules"),
                "final_specificity": aggregate.final(series, "specificity"),
            }
            | {column: aggregate.final(series, name) for column, name in further.items()}
            | ({} if optimum is None else {"optimum": round(optimum, 4)})
        )
        finals = [measure(name).summarise(aggregate.finals(series, name)) for name in displayed]
        low, high = median_interval(steps(series))
        shown.append(
            {
                "Problem": series.problem,
                "Learner": series.learner,
                "Solved": f"{solved}/{len(series.curves)}",
                course.cost: course.write(middle),
                "95% interval": notation.interval(low, high, course.write) * math.isfinite(low),
                "Optimum": "" if optimum is None else f"{optimum:.2f}",
            }
            | {estimate.measure.heading: estimate.spread for estimate in finals}
        )
    rounded = pd.DataFrame(data).round(
        {"final_accuracy": 4, "final_rules": 1, "final_specificity": 4}
    )
    return tidy_table(
        results.name,
        results.keyed(significant(rounded, 5, list(further))),
        pd.DataFrame(shown),
        SUMMARY,
        keys=2,
    )


def runs(results: NamedResults, course: Course) -> ResultTable:
    further = _further_columns(results, course)
    score = measure(course.score)
    data, shown = [], []
    for series in results.series:
        finals = {
            name: aggregate.finals(series, name) for name in (course.score, *further.values())
        }
        for j, (curve, cost) in enumerate(zip(series.curves, steps(series), strict=True)):
            names = (series.problem, series.learner, curve.run)
            accuracy = round(curve.checkpoints[-1].accuracy, 4)
            others = (finals[name][j] for name in further.values())
            data.append((*names, str(curve.seed), float(cost), accuracy, *others))
            last = score.scale * (finals[course.score][j] or 0)
            shown.append((*names, course.write(cost), notation.number(last, score.places)))
    columns = ["problem", "learner", "run", "seed", f"{course.unit}_to_solve", "final_accuracy"]
    return tidy_table(
        f"{results.name}--runs",
        results.keyed(significant(pd.DataFrame(data, columns=[*columns, *further]), 5, [*further])),
        pd.DataFrame(shown, columns=["Problem", "Learner", "Run", course.cost, score.heading]),
        "Each run, and its last test.",
        keys=3,
    )


def intervals(results: NamedResults, course: Course) -> ResultTable:
    rows = []
    for series in results.series:
        middle, bounds = aggregate.median_steps(series), median_interval(steps(series))
        written = notation.interval(*bounds, course.write) * math.isfinite(bounds.low)
        shown = (course.cost, course.write(middle), written)
        rows.append(IntervalRow(series, f"median_{course.unit}", middle, bounds, *shown))
        for name in (course.score, "rules", "specificity", *course.further(results)):
            final = measure(name).summarise(aggregate.finals(series, name))
            rows.append(final.row(series, _final(name), in_percent=False))
    caption = "The median's interval comes from order statistics, and those of means are Student's."
    return interval_table(results, rows, caption)


def compare(results: NamedResults, course: Course) -> pd.DataFrame:
    """Every pair of learners on a problem, by the steps to solve and by the area under the curve.

    For each of the two, Holm's correction covers the pairs of that problem.
    """
    rows: list[dict[str, Any]] = []
    for problem in results.problems if course.runs > 1 else ():
        costs = {series.learner: steps(series) for series in results.on(problem)}
        areas = {series.learner: course.areas(series) for series in results.on(problem)}
        pairs = list(combinations(costs, 2))
        by_steps = _tests(pairs, costs)
        by_area = _tests(pairs, {name: [-area for area in areas[name]] for name in areas})
        for (first, second), speed, area in zip(pairs, by_steps, by_area, strict=True):
            enough = course.runs >= LEAST_RESAMPLED
            low, high = ratio_interval(costs[first], costs[second]) if enough else UNKNOWN
            rows.append(
                {"problem": problem, "first": first, "second": second}
                | {"ratio": median(costs[first]) / median(costs[second])}
                | {"ratio_low": low, "ratio_high": high}
                | speed
                | {"area_difference": fmean(areas[first]) - fmean(areas[second])}
                | {f"area_{column}": value for column, value in area.items()}
            )
    table = pd.DataFrame(rows)
    return significant(table, 3, list(table.select_dtypes(float)))


def comparison(results: NamedResults, course: Course, pairs: pd.DataFrame) -> ResultTable:
    medians = {(s.problem, s.learner): aggregate.median_steps(s) for s in results.series}
    rows = [
        (
            pair.problem,
            pair.first,
            pair.second,
            ratio(medians[pair.problem, pair.first], medians[pair.problem, pair.second], course),
            _ratio_bounds(pair.ratio_low, pair.ratio_high) * (0 < pair.ratio < math.inf),
            notation.p_value(pair.p_holm),
            notation.number(100 * pair.area_difference, 1),
            notation.p_value(pair.area_p_holm),
        )
        for pair in pairs.itertuples()
    ]
    unit = course.unit
    header = ["Problem", "First", "Second", f"Ratio of {unit}", "95% interval", f"p ({unit})"]
    return tidy_table(
        f"{results.name}--comparison",
        results.keyed(pairs),
        pd.DataFrame(rows, columns=[*header, "Difference in area", "p (area)"]),
        f"The first learner against the second: the ratio of their median {unit}, with a bootstrap "
        f"interval, and the difference in {measure(course.quality).words} over the whole curve, in "
        "points. Each p is from a Mann-Whitney test, in which unsolved runs tie, with Holm's "
        "correction for the pairs of one problem.",
        keys=3,
    )


def ratio(first: float, second: float, course: Course) -> str:
    """Of two medians. An unsolved one gives a bound."""
    if math.isinf(first) and math.isinf(second):
        return ""
    sign = "> " if math.isinf(first) else "< " if math.isinf(second) else ""
    return f"{sign}{min(first, course.budget) / min(second, course.budget):.2f}"


def _ratio_bounds(low: float, high: float) -> str:
    """Resamples whose median is unsolved leave an end open."""
    if math.isinf(high):
        return f"≥ {low:.2f}" if low > 0 else ""
    return notation.interval(low, high, "{:.2f}".format) if low else f"≤ {high:.2f}"


def _tests(pairs: list[tuple[str, str]], losses: dict[str, list[float]]) -> list[dict[str, Any]]:
    tests = [rank_test(losses[first], losses[second]) for first, second in pairs]
    adjusted = holm([test.p_value for test in tests])
    return [
        {
            "p_value": test.p_value,
            "p_holm": p,
            "better": pair[test.first_larger > 0.5] if p < SIGNIFICANCE else None,
        }
        for pair, test, p in zip(pairs, tests, adjusted, strict=True)
    ]


def _further_columns(results: NamedResults, course: Course) -> dict[str, str]:
    """The measures that follow the usual columns of a CSV file, by their columns."""
    names = [course.score, *course.further(results)]
    usual = ("accuracy", "rules", "specificity")
    return {_final(name): name for name in names if name.strip("_") not in usual}


def _final(name: str) -> str:
    return f"final_{name.strip('_')}"
