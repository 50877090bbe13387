"""The whole report: index.html, README.md, claims.csv, figures/ and tables/."""

import math
from pathlib import Path

import pandas as pd

from linkagelab import notation
from linkagelab.pipeline import aggregate
from linkagelab.pipeline.config.schema import CrossValidation, LearningCurve
from linkagelab.pipeline.results import Provenance, Results, Timings
from linkagelab.report import diagrams, outline, style, text
from linkagelab.report.curves import add_curves
from linkagelab.report.document import Document
from linkagelab.report.exhibits import EXHIBITS
from linkagelab.report.interactions import add_interactions, headline
from linkagelab.report.validations import add_validations
from linkagelab.report.verdicts import add_scorecard, add_verdicts
from linkagelab.studies.scorecard import Scorecard


def build_page(
    experiments: list[Results],
    timings: dict[str, Timings],
    provenance: Provenance,
    published: Path,
    folder: Path,
) -> None:
    """Write the report into `folder`. Only index.html and *--timings.* hold seconds."""
    document = Document("Linkage Lab: which attributes act together", export=True)
    scorecard = Scorecard(published, experiments)
    methods = {
        name: (learner.spec.type, learner.spec.traits.variant)
        for results in experiments
        for name, learner in results.learners.items()
    }
    looks = style.looks([list(results.learners) for results in experiments], methods)
    if scorecard.judged:
        add_scorecard(document, scorecard)
    for part, (heading, introduction) in outline.PARTS.items():
        members = [results for results in experiments if results.experiment.part == part]
        if members:
            document.heading(heading)
            document.paragraph(introduction)
        for results in members:
            _add_experiment(document, results, timings.get(results.name, {}), scorecard, looks)
    _add_provenance(document, provenance)
    pages = {
        "index.html": document.html(),
        "README.md": document.markdown(),
        "claims.csv": text.csv(scorecard.table()),
    }
    for name, content in (document.files | {k: v.encode() for k, v in pages.items()}).items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content)


def _add_experiment(
    document: Document, results: Results, timings: Timings, scorecard: Scorecard, looks: style.Looks
) -> None:
    document.heading(outline.title(results), 3)
    if results.experiment.description:
        document.paragraph("{}", results.experiment.description)
    document.bullets(f"{name}: {note}" for name, d in results.data.items() for note in d.notes)
    match results.experiment:
        case LearningCurve() as protocol:
            add_curves(document, results, protocol, timings, looks)
        case CrossValidation() as protocol:
            add_validations(document, results, protocol, scorecard, looks)
        case _:
            EXHIBITS[results.name](document, results.name, scorecard)
    add_verdicts(document, results.name, scorecard)
    if not results.series:
        return
    if results.experiment.part.endswith("-study") and not scorecard.about(results.name):
        document.paragraph("This set-up differs from the study's, so it gets no verdict.")
    _add_findings(document, results)
    _add_models(document, results)
    _add_timings(document, results, timings)


def _add_findings(document: Document, results: Results) -> None:
    """LinkageClassifier's view, as `linkagelab analyze` shows it. Several are folded."""
    views = [(s, found) for s in results.series if (found := aggregate.shown_model(s).findings)]
    for number, (series, findings) in enumerate(views, 1):
        summary = f"{series.learner} on {series.problem}. {headline(findings)}"
        with document.folded(summary, opened=len(views) == 1):
            add_interactions(document, findings, f"{results.name}--view-{number}", 4)


def _add_models(document: Document, results: Results) -> None:
    readable = [(s, listing) for s in results.series if (listing := aggregate.shown_model(s).text)]
    if readable:
        with document.folded("The learned models"):
            for series, listing in readable:
                source = "at the end of the first run" if series.curves else "from all rows"
                document.paragraph("**{}** on {}, {}:", series.learner, series.problem, source)
                document.code(listing)


def _add_timings(document: Document, results: Results, timings: Timings) -> None:
    table = aggregate.timing_table(results, timings)
    document.save_table(f"{results.name}--timings", table)
    header = {"seconds_to_solve": "Seconds to 99%", "discovery_percent": "Finding blocks (%)"}
    shown = table.replace(math.inf, notation.steps(math.inf))
    with document.html_only(), document.folded("Timings"):
        document.table(
            shown.rename(columns=lambda column: header.get(column, column.capitalize())),
            "Median CPU seconds of training in a run. They vary between machines and reruns.",
        )


def _add_provenance(document: Document, provenance: Provenance) -> None:
    document.heading("How this report was made")
    document.paragraph(
        "Each run's seed follows from the config's seed, {}, and from what the run is; "
        "`tables/*--runs.csv` and `tables/*--folds.csv` list them. Seconds vary, so only "
        "`index.html` and the files `*--timings.*` hold any.",
        provenance.seed,
    )
    with document.html_only():
        document.paragraph("The source digest is {}.", provenance.source_digest)
    document.figure(
        "pipeline--dag",
        diagrams.dag(provenance.jobs, provenance.edges),
        "The workflow's DAG, with the jobs of each rule drawn as one box.",
    )
    with document.folded("Package versions"):
        document.table(pd.DataFrame(provenance.versions.items(), columns=["Package", "Version"]))
    with document.folded("The config"):
        document.code(provenance.config, whole=True)
