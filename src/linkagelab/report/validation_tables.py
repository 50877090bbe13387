"""Tables of cross-validation experiments, with their intervals and tests."""

from collections import Counter
from itertools import combinations
from statistics import fmean
from typing import Any, NamedTuple

import pandas as pd

from linkagelab import notation
from linkagelab.pipeline import aggregate
from linkagelab.pipeline.records import HIGHER_IS_BETTER, Fold, Groups
from linkagelab.pipeline.results import Series
from linkagelab.report.document import ResultTable
from linkagelab.report.measures import Estimate, measure
from linkagelab.report.names import NamedResults, setting
from linkagelab.report.writeup import interval_table, significant, tidy_table
from linkagelab.stats.comparisons import SIGNIFICANCE, corrected_t_test, holm
from linkagelab.studies.details import PrintedError
from linkagelab.studies.scorecard import Judged

# By whether the target is continuous. The first score is the one that learners are ranked by.
SCORES = {False: ("error", "balanced_accuracy", "log_loss", "auc"), True: ("rmse", "mae", "r2")}
_ANY_SCALE = ["log_loss", "auc", "rmse", "mae", "r2"]


class Beside(NamedTuple):
    """A study's printed error, and the verdict on it."""

    claim: Judged
    error: PrintedError


def scores(results: NamedResults, problem: str) -> tuple[str, ...]:
    return SCORES[results.data[problem].continuous]


def estimate(series: Series, name: str) -> Estimate:
    """Of a score or of the model's size, over all folds."""
    folds = aggregate.folds(series)
    return measure(name).summarise((_value(fold, name) for fold in folds), _overlap(folds))


def summary(results: NamedResults, printed: dict[tuple[str, str], Beside]) -> ResultTable:
    """A study's `printed` errors, by the config's names, take the place of the lesser scores."""
    data, shown = [], []
    for series in results.series:
        main, *others = scores(results, series.problem)
        first = estimate(series, main)
        data.append(
            {"problem": series.problem, "learner": series.learner}
            | {"folds": len(aggregate.folds(series))}
            | {f"{main}_mean": first.mean, f"{main}_std": first.deviation}
            | {name: estimate(series, name).mean for name in (*others, "model_size")}
        )
        row = {"Problem": series.problem, "Learner": series.learner}
        if beside := printed.get(results.keys_of(series)):
            series = beside.error.series
            row |= {"Printed": beside.claim.published, "Verdict": beside.claim.verdict}
        row["95% interval"] = beside.claim.interval if beside else estimate(series, main).bounds
        for name in (main,) if printed else (main, *others):
            row[measure(name).heading] = estimate(series, name).spread
        size = estimate(series, "model_size")
        written = notation.number(size.mean, 1 if size.mean < 100 and size.deviation > 0 else 0)
        shown.append(row | {"Model size": written})
    mains, lesser = (
        [measure(name).heading for names in SCORES.values() for name in names[part]]
        for part in (slice(1), slice(1, None))
    )
    order = ["Problem", "Learner", *mains, "95% interval", "Printed", "Verdict", *lesser]
    interval = "is the verdict's" if printed else "allows for shared training rows"
    caption = f"Mean ± standard deviation over folds. The interval {interval}."
    if any(
        len(b.error.series.validations) > len(results.series[0].validations)
        for b in printed.values()
    ):
        caption += " Where a verdict rests on further repeats, so does its row here."
    return tidy_table(
        results.name,
        _for_programs(results, pd.DataFrame(data)),
        pd.DataFrame(shown).reindex(columns=[*order, "Model size"]),
        caption,
        keys=2,
    )


def folds(results: NamedResults) -> ResultTable:
    data, shown = [], []
    for series in results.series:
        estimates = {name: estimate(series, name) for name in scores(results, series.problem)}
        for validation in series.validations:
            for number, fold in enumerate(validation.folds):
                where: dict[str, Any] = {"problem": series.problem, "learner": series.learner}
                where |= {"run": validation.run, "seed": str(validation.seed), "fold": number}
                values = {
                    n: measure(n).scale * fold.scores[n] for n in estimates if n in fold.scores
                }
                data.append(where | values | {"model_size": fold.model.size})
                shown.append(
                    {key.capitalize(): value for key, value in where.items() if key != "seed"}
                    | {measure(n).heading: estimates[n].write(x) for n, x in values.items()}
                    | {"Model size": "" if fold.model.size is None else f"{fold.model.size:,}"}
                )
    table = _for_programs(results, pd.DataFrame(data).astype({"model_size": "Int64"}))
    name = f"{results.name}--folds"
    return tidy_table(name, table, pd.DataFrame(shown), "The scores of each fold.", keys=4)


def intervals(results: NamedResults) -> ResultTable:
    rows = [
        estimate(series, name).row(series, name, in_percent=True)
        for series in results.series
        for name in scores(results, series.problem)
    ]
    caption = "Means over folds, with Nadeau and Bengio's correction for shared training rows."
    return interval_table(results, rows, caption)


def compare(
    results: NamedResults, problem: str, score: str
) -> dict[tuple[str, str], dict[str, Any]]:
    """Every pair of learners that have the score in several folds, with Holm's correction."""
    by_learner = {series.learner: aggregate.folds(series) for series in results.on(problem)}
    tests: dict[tuple[str, str], dict[str, Any]] = {}
    for first, second in combinations(by_learner, 2):
        differences = [
            a.scores[score] - b.scores[score]
            for a, b in zip(by_learner[first], by_learner[second], strict=True)
            if score in a.scores and score in b.scores
        ]
        if len(differences) > 1:
            tests[first, second] = {
                "difference": measure(score).scale * fmean(differences),
                "p_value": corrected_t_test(differences, _overlap(by_learner[first])),
            }
    adjusted = holm([test["p_value"] for test in tests.values()])
    for (pair, test), p in zip(tests.items(), adjusted, strict=True):
        better = pair[(test["difference"] > 0) != (score in HIGHER_IS_BETTER)]
        test |= {"p_holm": p, "better": better if p < SIGNIFICANCE else None}
    return tests


def comparison(results: NamedResults) -> ResultTable | None:
    data, shown = [], []
    for problem in results.problems:
        main, *others = scores(results, problem)
        tests = {score: compare(results, problem, score) for score in (main, *others)}
        for pair, test in tests[main].items():
            row = dict(zip(("problem", "first", "second"), (problem, *pair), strict=True))
            row |= {f"{main}_difference": test["difference"]}
            row |= {column: test[column] for column in ("p_value", "p_holm", "better")}
            cells = dict(zip(("Problem", "First", "Second"), (problem, *pair), strict=True))
            for score in (score for score in tests if pair in tests[score]):
                difference, p = (tests[score][pair][key] for key in ("difference", "p_holm"))
                if score != main:
                    row |= {f"{score}_difference": difference, f"{score}_p_holm": p}
                unit = measure(score)
                written = notation.number(difference, unit.places)
                cells[unit.heading] = f"{written} ({notation.p_value(p)})"
            data.append(row)
            shown.append(cells)
    if not data:
        return None
    table = pd.DataFrame(data)
    table = significant(
        table, 3, [c for c in table.select_dtypes(float) if c != "error_difference"]
    )
    if "error_difference" in table:
        table["error_difference"] = table["error_difference"].round(2) + 0.0
    return tidy_table(
        f"{results.name}--comparison",
        results.keyed(table),
        pd.DataFrame(shown),
        "The first learner's score less the second's. In brackets is p by the corrected resampled "
        "t-test, with Holm's correction for the pairs of one problem and score.",
        keys=3,
    )


def groups(results: NamedResults) -> ResultTable | None:
    rows = []
    for series in results.series:
        if (found := aggregate.shown_model(series).groups) is not None:
            linked = _linked(found)
            listing = notation.groups(linked, results.data[series.problem].columns) or "none"
            same = [_linked(fold.model.groups or []) == linked for fold in aggregate.folds(series)]
            rows.append((series.problem, series.learner, listing, f"{sum(same)} of {len(same)}"))
    if not rows:
        return None
    return tidy_table(
        f"{results.name}--groups",
        results.keyed(
            pd.DataFrame(rows, columns=["problem", "learner", "groups", "folds_agreeing"])
        ),
        pd.DataFrame(rows, columns=["Problem", "Learner", "Linked attributes", "Same in folds"]),
        "The groups of two or more attributes in the model of all rows.",
        keys=2,
    )


def tuning(results: NamedResults) -> ResultTable | None:
    def written(chosen: dict[str, Any] | None) -> str:
        return ", ".join(f"{setting(key)} = {value}" for key, value in (chosen or {}).items())

    rows = []
    for series in results.series:
        choices = Counter(written(fold.chosen) for fold in aggregate.folds(series) if fold.chosen)
        if final := written(series.validations[0].chosen):
            choices[final] += 0
        for choice, count in choices.most_common():
            rows.append((series.problem, series.learner, choice, count, choice == final))
    if not rows:
        return None
    data = pd.DataFrame(rows, columns=["problem", "learner", "settings", "folds", "all_rows"])
    shown = data.assign(all_rows=data["all_rows"].map({True: "chosen", False: ""}))
    return tidy_table(
        f"{results.name}--tuning",
        results.keyed(data),
        shown.rename(columns=lambda column: setting(column).capitalize()),
        "The settings that inner cross-validation chose: in so many folds, and on all rows.",
        keys=2,
    )


def _for_programs(results: NamedResults, table: pd.DataFrame) -> pd.DataFrame:
    """Percentages have two decimals. The other scores come last, if any learner has them."""
    free = [c for c in table.columns if c.removesuffix("_mean").removesuffix("_std") in _ANY_SCALE]
    usual = table.drop(columns=free).round(2)
    usual["model_size"] = usual.pop("model_size")
    return results.keyed(usual.join(significant(table[free].dropna(axis=1, how="all"), 5, free)))


def _value(fold: Fold, name: str) -> float | None:
    return fold.model.size if name == "model_size" else fold.scores.get(name)


def _overlap(folds: list[Fold]) -> float:
    return sum(fold.n_test for fold in folds) / sum(fold.n_train for fold in folds)


def _linked(groups: Groups) -> Groups:
    return sorted(tuple(sorted(group)) for group in groups if len(group) > 1)
