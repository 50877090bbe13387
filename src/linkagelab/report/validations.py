"""What the report says of a cross-validation experiment."""

import math
from dataclasses import replace

import pandas as pd

from linkagelab import notation
from linkagelab.pipeline import aggregate
from linkagelab.pipeline.config.schema import CrossValidation
from linkagelab.report import outline, score_figures
from linkagelab.report import validation_tables as tables
from linkagelab.report.document import ResultTable
from linkagelab.report.measures import measure
from linkagelab.report.names import NamedResults
from linkagelab.report.ranks import add_ranks
from linkagelab.report.style import Looks
from linkagelab.report.writeup import Writeup
from linkagelab.studies.details import PrintedError
from linkagelab.studies.scorecard import Judged, Scorecard

POINTS_A_PANEL = 40


def write_validations(
    results: NamedResults, protocol: CrossValidation, scorecard: Scorecard, looks: Looks
) -> Writeup:
    claims = _printed_errors(scorecard.about(results.name))
    repeats = f", repeated {protocol.runs} times" if protocol.runs > 1 else ""
    writeup = Writeup(
        f"All learners are tested on the same rows: {protocol.folds} folds{repeats}, unless a "
        "problem has its own test file. Model size counts rules, tree nodes, machines, "
        "coefficients or cells.",
        [_outcome(results, problem, brief=bool(claims)) for problem in results.problems],
        summary=tables.summary(results, claims),
    )
    writeup.details.save(tables.folds(results))
    writeup.details.save(tables.intervals(results))
    if results.name in outline.SUPPORTING:
        return replace(writeup, outcomes=[])
    _add_figures(writeup, results, looks, claims)
    for table in filter(None, (tables.groups(results), tables.tuning(results))):
        writeup.analysis.show(table)
    if not claims:
        main = {problem: tables.scores(results, problem)[0] for problem in results.problems}
        add_ranks(
            writeup.analysis,
            results,
            lambda series: round(tables.estimate(series, main[series.problem]).mean, 12),
            " or ".join(measure(score).words for score in dict.fromkeys(main.values())),
        )
    if comparison := tables.comparison(results):
        writeup.details.show(comparison)
    return writeup


def write_sensitivity(
    results: NamedResults, protocol: CrossValidation, scorecard: Scorecard, looks: Looks
) -> Writeup:
    """A study's learner on a sample of the rows, beside what was printed and what was judged."""
    beside = _beside_judged(results, scorecard)
    if beside is None or protocol.rows is None:
        return write_validations(results, protocol, scorecard, looks)
    writeup = Writeup(summary=beside)
    writeup.figures.paragraph(
        "The slides name no sample size, and we judge them on all rows. This shows how far the "
        "error moves on a sample of {:,} rows. It is a sensitivity check, and gives no verdict.",
        protocol.rows,
    )
    for table in (tables.summary(results, {}), tables.folds(results), tables.intervals(results)):
        writeup.details.save(table)
    return writeup


def _beside_judged(results: NamedResults, scorecard: Scorecard) -> ResultTable | None:
    judged = _printed_errors(scorecard.judged)
    data, shown = [], []
    for series in (s for s in results.series if results.keys_of(s) in judged):
        _, printed = judged[results.keys_of(series)]
        here, there = (aggregate.percent_error(runs) for runs in (series, printed.series))
        errors = [(printed.mean, printed.std), there, here]
        data.append((series.problem, series.learner, *(x for error in errors for x in error)))
        shown.append((series.problem, series.learner, *(notation.spread(*e) for e in errors)))
    if not data:
        return None
    numbers = [f"{of}_{what}" for of in ("printed", "full", "sample") for what in ("mean", "std")]
    return ResultTable(
        f"{results.name}--sensitivity",
        results.keyed(pd.DataFrame(data, columns=["problem", "learner", *numbers]).round(2)),
        pd.DataFrame(shown, columns=["Problem", "Learner", "Printed", "All rows", "The sample"]),
        "Error (%) as mean ± standard deviation over folds.",
        keys=2,
    )


def _printed_errors(claims: list[Judged]) -> dict[tuple[str, str], tables.Beside]:
    return {
        (claim.detail.series.problem, claim.detail.series.learner): tables.Beside(
            claim, claim.detail
        )
        for claim in claims
        if isinstance(claim.detail, PrintedError)
    }


def _add_figures(
    writeup: Writeup,
    results: NamedResults,
    looks: Looks,
    printed: dict[tuple[str, str], tables.Beside],
) -> None:
    """Continuous targets have units of their own, so each gets a figure of its own."""
    continuous = [problem for problem, data in results.data.items() if data.continuous]
    classes = [problem for problem in results.problems if problem not in continuous]
    shares = outline.batches(classes, math.ceil(POINTS_A_PANEL / len(results.learners)))
    bar = "one standard deviation" if printed else "its 95% interval"
    for number, share in enumerate([*shares, *([problem] for problem in continuous)], 1):
        names = ("error",) if printed else tables.scores(results, share[0])
        part = replace(results, series=[s for s in results.series if s.problem in share])
        writeup.figures.figure(
            outline.numbered(results.name, number),
            score_figures.scores(part, (*names, "model_size"), looks, printed),
            f"Scores on the test rows. A point is the mean over folds, with {bar}. "
            "An empty model is drawn at size 1.",
        )


def _outcome(results: NamedResults, problem: str, brief: bool) -> str:
    """By the main score and, as a rare class can hide behind the error, by the log loss."""
    main = tables.scores(results, problem)[0]
    sentence = f"{problem}: {_best(results, problem, main)}"
    rated = sum(math.isfinite(tables.estimate(s, "log_loss").mean) for s in results.on(problem))
    if rated > 1 and not brief:
        second = _best(results, problem, "log_loss")
        sentence += f" {second[0].upper()}{second[1:]}"
    return sentence


def _best(results: NamedResults, problem: str, score: str) -> str:
    estimates = {series.learner: tables.estimate(series, score) for series in results.on(problem)}
    lowest = min((e for e in estimates.values() if math.isfinite(e.mean)), key=lambda e: e.mean)
    best = [learner for learner, estimate in estimates.items() if estimate.mean == lowest.mean]
    words = lowest.measure.words
    if len(estimates) == 1:
        return f"{best[0]} has an {words} of {lowest.in_prose}."
    sentence = f"the lowest {words} is {lowest.in_prose}, by {notation.joined(best)}."
    tests = tables.compare(results, problem, score)
    if not tests:
        return f"{sentence} A single test set allows no test across folds."
    beaten = [pair[pair[0] == best[0]] for pair, test in tests.items() if test["better"] == best[0]]
    if beaten:
        return f"{sentence} Significantly worse: {notation.joined(beaten)}."
    return f"{sentence} No learner is significantly worse."
