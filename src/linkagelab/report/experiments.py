"""From an experiment's results to its write-up, whatever its protocol."""

import math
from statistics import median

import pandas as pd

from linkagelab import notation
from linkagelab.pipeline import aggregate
from linkagelab.pipeline.config.schema import CrossValidation, LearningCurve, MultiStep, Scan
from linkagelab.report import outline
from linkagelab.report.course import Course
from linkagelab.report.curves import write_curves
from linkagelab.report.document import Document, ResultTable
from linkagelab.report.exhibits import EXHIBITS
from linkagelab.report.interactions import add_interactions, headline
from linkagelab.report.names import NamedResults
from linkagelab.report.scans import write_scans
from linkagelab.report.style import Looks
from linkagelab.report.validations import write_sensitivity, write_validations
from linkagelab.report.writeup import Writeup, tidy_table
from linkagelab.studies.scorecard import Scorecard


def write_up(results: NamedResults, scorecard: Scorecard, looks: Looks) -> Writeup:
    match results.experiment:
        case LearningCurve() | MultiStep() as protocol:
            writeup = write_curves(results, Course.of(protocol), looks)
        case CrossValidation() as protocol if results.name in outline.SENSITIVITY:
            writeup = write_sensitivity(results, protocol, scorecard, looks)
        case CrossValidation() as protocol:
            writeup = write_validations(results, protocol, scorecard, looks)
        case Scan():
            writeup = write_scans(results)
        case _:
            return EXHIBITS[results.name](results.name, scorecard)
    if results.name not in (*outline.SUPPORTING, *outline.SENSITIVITY):
        _add_findings(writeup.analysis, results)
        _add_models(writeup.details, results)
    with writeup.details.html_only():
        writeup.details.show(_timings(results))
    return writeup


def _add_findings(document: Document, results: NamedResults) -> None:
    """The search's view, as `linkagelab analyze` shows it. Several are folded."""
    views = [(s, found) for s in results.series if (found := aggregate.shown_model(s).findings)]
    for number, (series, findings) in enumerate(views, 1):
        summary = f"{series.learner} on {series.problem}. {headline(findings)}"
        with document.folded(summary, opened=len(views) == 1):
            add_interactions(document, findings, f"{results.name}--view-{number}", 4)


def _add_models(document: Document, results: NamedResults) -> None:
    for series in results.series:
        if listing := aggregate.shown_model(series).text:
            source = "at the end of the first run" if series.curves else "from all rows"
            document.paragraph("**{}** on {}, {}:", series.learner, series.problem, source)
            document.code(listing)


def _timings(results: NamedResults) -> ResultTable:
    rows = []
    for series in results.series:
        runs = results.timings[series.problem][series.learner]
        row = {"problem": series.problem, "learner": series.learner}
        seconds = {"seconds": median(run.seconds for run in runs)}
        if series.curves:
            seconds["seconds_to_solve"] = median(
                math.inf if run.seconds_to_solve is None else run.seconds_to_solve for run in runs
            )
            seconds["discovery_percent"] = aggregate.mean(
                100 * run.discovery_seconds / run.seconds for run in runs if run.discovery_seconds
            )
        rows.append(row | seconds)
    data = pd.DataFrame(rows).dropna(axis=1, how="all").round(2)
    shown = data.copy()
    for column in data.select_dtypes(float):
        shown[column] = [
            "unsolved" if math.isinf(x) else notation.number(x, 2) for x in data[column]
        ]
    header = {"seconds_to_solve": "Seconds to solve", "discovery_percent": "Finding blocks (%)"}
    return tidy_table(
        f"{results.name}--timings",
        results.keyed(data),
        shown.rename(columns=lambda column: header.get(column, column.capitalize())),
        "Median CPU seconds of training in a run. They vary between machines and reruns.",
        keys=2,
    )
