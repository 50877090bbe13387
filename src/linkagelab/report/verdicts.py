"""The scorecard that opens the report, and each experiment's share of it."""

from collections import Counter
from collections.abc import Iterable

import pandas as pd

from linkagelab.experiments import wording
from linkagelab.experiments.claims.scorecard import VERDICTS, Judged, Scorecard
from linkagelab.report.document import Document

TABULATED = ("exact.estimates", "exact.encoding", "slides.error")  # in their sections' own tables


def add_scorecard(document: Document, scorecard: Scorecard) -> None:
    document.heading("Scorecard")
    judged = scorecard.judged
    totals = Counter(claim.verdict for claim in judged)
    document.paragraph(
        "Printed numbers and stated claims that this run can judge: **{}**. Reproduced: **{}**. "
        "Misprints: **{}**. Not reproduced: **{}**. Every verdict is computed by a fixed rule, "
        "and `claims.csv` holds them all.",
        len(judged),
        *(totals[verdict] for verdict in ("reproduced", "misprint", "differs")),
    )
    counts = Counter((claim.source, claim.verdict) for claim in judged)
    sources = dict.fromkeys(claim.source for claim in judged)
    rows = [(source, *(counts[source, verdict] for verdict in VERDICTS)) for source in sources]
    document.table(pd.DataFrame(rows, columns=["Source", *map(str.capitalize, VERDICTS)]))
    if totals["differs"]:
        document.heading("What did not reproduce", 3)
        different = [claim for claim in judged if claim.verdict == "differs"]
        document.table(_table(different).drop(columns="Verdict"))
        document.bullets(dict.fromkeys(claim.note for claim in different if claim.note))
    if totals["misprint"]:
        document.heading("Misprints", 3)
        document.paragraph("These fail as printed, and match our result once corrected.")
        misprints = [claim for claim in judged if claim.verdict == "misprint"]
        document.bullets(f"{claim.source}. {claim.claim}. {claim.note}" for claim in misprints)
    with document.folded(f"All {len(judged)} verdicts, and their rules"):
        document.table(_table(judged))
        rules = {claim.rule.split(".")[1].replace("_", " "): claim.criterion for claim in judged}
        document.table(pd.DataFrame(rules.items(), columns=["Rule", "Reproduced if"]))
    if scorecard.unjudged:
        summary = f"{wording.counted(len(scorecard.unjudged), 'claim')} without a verdict"
        with document.folded(f"{summary}: this config does not run the study's set-up for them"):
            missing = Counter(claim.source for claim in scorecard.unjudged)
            document.table(pd.DataFrame(missing.items(), columns=["Source", "Claims"]))


def add_verdicts(document: Document, experiment: str, scorecard: Scorecard) -> None:
    """The experiment's claims beside our results, and the notes on those that fail."""
    claims = scorecard.about(experiment)
    if listed := [claim for claim in claims if claim.rule not in TABULATED]:
        document.table(_table(listed), "Beside the study.")
    document.bullets(
        f"{claim.claim}: {'misprinted' if claim.verdict == 'misprint' else 'not reproduced'}. "
        f"{claim.note}"
        for claim in claims
        if claim.verdict != "reproduced" and (claim.note or claim.rule in TABULATED)
    )


def _table(claims: Iterable[Judged]) -> pd.DataFrame:
    rows = [(claim.claim, claim.published, claim.measured, claim.verdict) for claim in claims]
    return pd.DataFrame(rows, columns=["Claim", "Published", "Ours", "Verdict"])
