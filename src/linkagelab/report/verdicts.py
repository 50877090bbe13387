"""The scorecard's page, and each experiment's share of the verdicts."""

from collections import Counter
from collections.abc import Iterable

import pandas as pd

from linkagelab.report import outline
from linkagelab.report.document import Document, ResultTable
from linkagelab.studies.details import EncodingRow, PrintedError, RuleRow
from linkagelab.studies.scorecard import VERDICTS, Judged, Scorecard
from linkagelab.wording import counted

TABULATED = (RuleRow, EncodingRow, PrintedError)  # in their sections' own tables
KINDS = {"learned": "need a learner", "exact": "need only the definitions"}
OPEN = {"differs": "Not reproduced", "undecided": "Undecided", "misprint": "Misprints"}
MISPRINTS = (
    "A *misprint* fails as we have it, and matches our result once corrected. We worked from text "
    "extracted from the studies, so it may be damage in our copy and no error of the authors."
)


def tally(scorecard: Scorecard) -> ResultTable:
    counts: Counter[tuple[str, str, str]]
    counts = Counter((claim.study, claim.kind, claim.verdict) for claim in scorecard.judged)
    rows = [
        (study, kind, *(counts[study, kind, verdict] for verdict in VERDICTS))
        for study in outline.PARTS
        for kind in KINDS
        if any(counts[study, kind, verdict] for verdict in VERDICTS)
    ]
    data = pd.DataFrame(rows, columns=["study", "kind", *VERDICTS])
    titles = {study: part.title for study, part in outline.PARTS.items()}
    shown = data.assign(study=data["study"].map(titles), kind=data["kind"].map(KINDS))
    shown = shown.rename(columns={"kind": "claims that"}).rename(columns=str.capitalize)
    caption = (
        "The number of claims by verdict. One is undecided if its 95% interval lies on both sides "
        "of its rule's limit."
    )
    return ResultTable("claims--tally", data, shown, caption, keys=2)


def add_scorecard(document: Document, scorecard: Scorecard) -> None:
    judged = scorecard.judged
    document.paragraph(
        "Each verdict is computed by a fixed rule, and [claims.csv](claims.csv) holds them all. "
        "Claims that follow from the definitions check our reading of the problems. Only the "
        "others say whether the learners behave as published."
    )
    document.show(tally(scorecard))
    for verdict in ("differs", "undecided"):
        if claims := [claim for claim in judged if claim.verdict == verdict]:
            document.heading(OPEN[verdict])
            _add_annotated(document, claims, without="Verdict")
    if misprints := [claim for claim in judged if claim.verdict == "misprint"]:
        document.heading(OPEN["misprint"])
        document.paragraph(MISPRINTS)
        rows = [(claim.source, claim.claim, claim.note) for claim in misprints]
        document.table(pd.DataFrame(rows, columns=["Source", "Claim", "Correction"]))
    _add_readings(document, scorecard)
    document.heading("The rules")
    rules = {claim.rule_name.capitalize(): claim.criterion for claim in judged}
    document.table(pd.DataFrame(rules.items(), columns=["Rule", "Reproduced if"]))
    document.heading("All verdicts")
    for kind, words in KINDS.items():
        if claims := [claim for claim in judged if claim.kind == kind]:
            with document.folded(f"Claims that {words} ({len(claims)})"):
                _add_annotated(document, claims)
    if scorecard.unjudged:
        summary = f"{counted(len(scorecard.unjudged), 'claim')} without a verdict"
        with document.folded(f"{summary}: this config does not run the study's set-up for them"):
            missing = Counter(claim.source for claim in scorecard.unjudged)
            document.table(pd.DataFrame(missing.items(), columns=["Source", "Claims"]))


def add_verdicts(document: Document, experiment: str, scorecard: Scorecard) -> None:
    """The experiment's claims beside our results, but for those that its own table settles."""
    claims = scorecard.about(experiment)
    if listed := [
        claim for claim in claims if claim.note or not isinstance(claim.detail, TABULATED)
    ]:
        _add_annotated(document, listed, caption="Beside the study.")


def _add_readings(document: Document, scorecard: Scorecard) -> None:
    studies = {claim.study for claim in scorecard.judged}
    document.heading("How the studies were read")
    for fitted, caption in (
        (
            True,
            "Chosen because they reproduce a printed result, which is then no independent check.",
        ),
        (False, "Chosen on other grounds, where a study is silent."),
    ):
        if rows := [
            (outline.PARTS[reading.study].title, reading.reading, reading.reason)
            for reading in scorecard.readings
            if reading.fitted == fitted and reading.study in studies
        ]:
            document.table(pd.DataFrame(rows, columns=["Study", "Reading", "Reason"]), caption)


def _add_annotated(
    document: Document, claims: Iterable[Judged], caption: str = "", without: str = ""
) -> None:
    """A table of claims, and below it each of their notes once."""
    numbers: dict[str, int] = {}
    table = pd.DataFrame(
        {
            "Claim": claim.claim,
            "Published": claim.published,
            "Ours": claim.measured,
            "95% interval": claim.interval or None,
            "Verdict": claim.verdict,
            "Note": str(numbers.setdefault(claim.note, len(numbers) + 1)) if claim.note else None,
        }
        for claim in claims
    )
    document.table(table.drop(columns=without, errors="ignore").dropna(axis=1, how="all"), caption)
    if numbers:
        document.paragraph("\n".join(f"{number}. {{}}" for number in numbers.values()), *numbers)
