"""Lays out a part of the report: a section for each experiment, or for each topic of several."""

from contextlib import nullcontext
from itertools import groupby

import pandas as pd

from linkagelab.report import conjectures, outline
from linkagelab.report.curve_tables import SUMMARY
from linkagelab.report.document import Document
from linkagelab.report.names import NamedResults
from linkagelab.report.verdicts import add_verdicts
from linkagelab.report.writeup import Writeup
from linkagelab.studies.scorecard import Scorecard

Written = tuple[NamedResults, Writeup]
DETAILS = "Every pair of learners compared, and the learned models"


def add_sections(document: Document, written: list[Written], scorecard: Scorecard) -> None:
    """The topics come last, in the outline's order."""
    for results, writeup in written:
        if outline.topic(results) is None:
            _add_experiment(document, results, writeup, scorecard)
    for topic in outline.TOPICS:
        if members := [member for member in written if outline.topic(member[0]) == topic]:
            members.sort(key=lambda member: topic.experiments.index(member[0].name))
            _add_topic(document, topic, members)


def add_lead(document: Document, writeup: Writeup, outcomes: bool = True) -> None:
    """What comes out, its figures and its table."""
    document.bullets(writeup.outcomes if outcomes else ())
    document.include(writeup.figures)
    if writeup.summary:
        document.show(writeup.summary)


def _add_experiment(
    document: Document, results: NamedResults, writeup: Writeup, scorecard: Scorecard
) -> None:
    document.heading(outline.title(results))
    _add_remarks(document, results)
    if writeup.method:
        document.paragraph("{}", writeup.method)
    add_lead(document, writeup)
    add_verdicts(document, results.name, scorecard)
    judged = results.experiment.part.endswith("-study") and results.series
    expected = results.name not in (*outline.SUPPORTING, *outline.SENSITIVITY)
    if judged and expected and not scorecard.about(results.name):
        document.paragraph("This set-up differs from the study's, so it gets no verdict.")
    document.include(writeup.analysis)
    _add_details(document, [writeup])


def _add_topic(document: Document, topic: outline.Topic, members: list[Written]) -> None:
    writeups = [writeup for _, writeup in members]
    document.heading(topic.title)
    document.paragraph(topic.introduction)
    for results, _ in members:
        _add_remarks(document, results)
    document.bullets(
        outcome
        for results, writeup in members
        for outcome in conjectures.assess(results) or writeup.outcomes
    )
    _add_joint_tables(document, members)
    with document.folded("Learning curves") if topic.figures_folded else nullcontext():
        document.include(*(writeup.figures for writeup in writeups))
    document.include(*(writeup.analysis for writeup in writeups))
    _add_details(document, writeups)


def _add_joint_tables(document: Document, members: list[Written]) -> None:
    """One table for experiments that measure the same. Each keeps its own files."""
    summarised = [(r, w, w.summary) for r, w in members if w.summary]
    for _, alike in groupby(summarised, key=lambda member: member[0].experiment.protocol):
        group = list(alike)
        if len(group) == 1:
            document.paragraph("{}", group[0][1].method)
            document.show(group[0][2])
            continue
        shown = []
        for results, _, summary in group:
            document.save(summary)
            rows = summary.shown.drop(columns="Problem", errors="ignore")
            shown.append(rows.assign(Problem=[series.problem for series in results.series]))
        fullest = max(shown, key=lambda rows: rows.shape[1]).iloc[:0]  # gives the columns' order
        joint = pd.concat([fullest, *shown]).drop_duplicates()
        joint.insert(0, "Problem", joint.pop("Problem"))
        names = ", ".join(summary.name for *_, summary in group)
        document.table(joint, f"{SUMMARY} The files are under tables/: {names}.")


def _add_remarks(document: Document, results: NamedResults) -> None:
    if results.experiment.description:
        document.paragraph("{}", results.experiment.description)
    document.bullets(f"{name}: {note}" for name, d in results.data.items() for note in d.notes)


def _add_details(document: Document, writeups: list[Writeup]) -> None:
    details = [writeup.details for writeup in writeups]
    with document.folded(DETAILS) if any(details) else nullcontext():
        document.include(*details)
