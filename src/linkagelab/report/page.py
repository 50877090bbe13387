"""The whole report: its pages as Markdown and HTML, claims.csv, figures/ and tables/."""

from pathlib import Path

import pandas as pd

from linkagelab.pipeline.results import Provenance, Results, Timings
from linkagelab.report import diagrams, outline, style, text
from linkagelab.report.document import Document, html_name
from linkagelab.report.experiments import write_up
from linkagelab.report.front import add_front
from linkagelab.report.names import NamedResults, for_readers
from linkagelab.report.sections import Written, add_sections
from linkagelab.report.verdicts import add_scorecard
from linkagelab.report.writeup import fragment
from linkagelab.studies.scorecard import Scorecard

TITLE = "Linkage Lab: which attributes act together"
FRONT, METHODS = "README", "How this report was made"


def build_page(
    experiments: list[Results],
    timings: dict[str, Timings],
    provenance: Provenance,
    published: Path,
    folder: Path,
) -> None:
    """Write the report into `folder`. Only the HTML and *--timings.* hold seconds."""
    scorecard = Scorecard(published, experiments)
    named = [for_readers(results, timings.get(results.name, {})) for results in experiments]
    looks = _looks(named)
    written = [(results, write_up(results, scorecard, looks)) for results in named]
    if all(results.experiment.part == "own" for results in named) and not scorecard.judged:
        pages = {FRONT: _single_page(written, scorecard, provenance)}
    else:
        pages = _linked_pages(written, scorecard, provenance)
    files = {"claims.csv": text.csv(scorecard.table()).encode()}
    for name, page in pages.items():
        files |= page.files
        files |= {f"{name}.md": page.markdown().encode(), html_name(name): page.html().encode()}
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content)


def _looks(experiments: list[NamedResults]) -> style.Looks:
    methods = {
        name: (learner.spec.type, learner.spec.traits.variant)
        for results in experiments
        for name, learner in results.learners.items()
    }
    drawn = (results for results in experiments if results.name not in outline.SUPPORTING)
    return style.looks([list(results.learners) for results in drawn], methods)


def _single_page(written: list[Written], scorecard: Scorecard, provenance: Provenance) -> Document:
    """For a report of nothing but the user's own experiments."""
    page = Document(TITLE, export=True)
    add_sections(page, written, scorecard)
    page.heading(METHODS)
    _add_provenance(page, provenance)
    return page


def _linked_pages(
    written: list[Written], scorecard: Scorecard, provenance: Provenance
) -> dict[str, Document]:
    bodies: dict[tuple[str, str], Document] = {}

    def body(name: str, title: str) -> Document:
        return bodies.setdefault((name, title), fragment())

    add_front(body(FRONT, "Overview"), written, scorecard)
    if scorecard.judged:
        add_scorecard(body("scorecard", "Scorecard"), scorecard)
    for key, part in outline.PARTS.items():
        if members := [member for member in written if member[0].experiment.part == key]:
            body(part.page, part.title).paragraph(part.introduction)
            add_sections(body(part.page, part.title), members, scorecard)
    _add_provenance(body("methods", METHODS), provenance)
    pages = {}
    for (name, title), content in bodies.items():
        page = pages[name] = Document(TITLE if name == FRONT else title, export=True)
        links = (f"**{t}**" if n == name else f"[{t}]({n}.md)" for n, t in bodies)
        page.paragraph(" · ".join(links))
        page.include(content)
    return pages


def _add_provenance(document: Document, provenance: Provenance) -> None:
    document.paragraph(
        "Each run's seed follows from the config's seed, {}, and from what the run is; "
        "`tables/*--runs.csv` and `tables/*--folds.csv` list them. `tables/*--intervals.csv` give "
        "a 95% interval for every score. Seconds vary, so only the HTML and the files "
        "`*--timings.*` hold any.",
        provenance.seed,
    )
    with document.html_only():
        document.paragraph("The source digest is {}.", provenance.source_digest)
    document.figure(
        "pipeline--dag",
        diagrams.dag(provenance.jobs, provenance.edges),
        "The workflow's DAG, with the jobs of each rule drawn as one box. An arrow that a longer "
        "path implies is left out.",
    )
    with document.folded("Package versions"):
        document.table(pd.DataFrame(provenance.versions.items(), columns=["Package", "Version"]))
    with document.folded("The config"):
        document.code(provenance.config, whole=True)
