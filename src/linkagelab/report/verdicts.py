"""The scorecard that opens the report, and each experiment's share of it."""

from collections import Counter
from collections.abc import Iterable

import pandas as pd

from linkagelab.report.document import Document
from linkagelab.studies.details import EncodingRow, PrintedError, RuleRow
from linkagelab.studies.scorecard import VERDICTS, Judged, Scorecard
from linkagelab.wording import counted

TABULATED = (RuleRow, EncodingRow, PrintedError)  # in their sections' own tables


def add_scorecard(document: Document, scorecard: Scorecard) -> None:
    document.heading("Scorecard")
    judged = scorecard.judged
    totals = Counter(claim.verdict for claim in judged)
    document.paragraph(
        "This report reruns published experiments on learning which attributes interact, and sets "
        "{} of their numbers and claims beside our results. **Reproduced: {}. Misprinted: {}. Not "
        "reproduced: {}.** Each verdict is computed by a fixed rule; `claims.csv` holds them all.",
        len(judged),
        *(totals[verdict] for verdict in ("reproduced", "misprint", "differs")),
    )
    counts = Counter((claim.source, claim.verdict) for claim in judged)
    sources = dict.fromkeys(claim.source for claim in judged)
    tally = [(source, *(counts[source, verdict] for verdict in VERDICTS)) for source in sources]
    document.table(pd.DataFrame(tally, columns=["Source", *map(str.capitalize, VERDICTS)]))
    if totals["differs"]:
        document.heading("What did not reproduce", 3)
        _add_differences(document, [claim for claim in judged if claim.verdict == "differs"])
    if totals["misprint"]:
        document.heading("Misprints", 3)
        document.paragraph("These fail as printed, and match our result once corrected.")
        misprints = [claim for claim in judged if claim.verdict == "misprint"]
        rows = [(claim.source, claim.claim, claim.note) for claim in misprints]
        document.table(pd.DataFrame(rows, columns=["Source", "Claim", "Correction"]))
    with document.folded(f"All {len(judged)} verdicts, and their rules"):
        document.table(_table(judged))
        rules = {claim.rule_name: claim.criterion for claim in judged}
        document.table(pd.DataFrame(rules.items(), columns=["Rule", "Reproduced if"]))
    if scorecard.unjudged:
        summary = f"{counted(len(scorecard.unjudged), 'claim')} without a verdict"
        with document.folded(f"{summary}: this config does not run the study's set-up for them"):
            missing = Counter(claim.source for claim in scorecard.unjudged)
            document.table(pd.DataFrame(missing.items(), columns=["Source", "Claims"]))


def add_verdicts(document: Document, experiment: str, scorecard: Scorecard) -> None:
    """The experiment's claims beside our results, and the notes on those that fail."""
    claims = scorecard.about(experiment)
    if listed := [claim for claim in claims if not isinstance(claim.detail, TABULATED)]:
        document.table(_table(listed), "Beside the study.")
    for verdict, opening in (("differs", "Not reproduced"), ("misprint", "Misprinted")):
        if failed := [claim for claim in claims if claim.verdict == verdict]:
            document.paragraph("{}:", opening)
            document.bullets(_explained(failed))


def _add_differences(document: Document, claims: list[Judged]) -> None:
    notes = dict.fromkeys(claim.note for claim in claims if claim.note)
    numbers = {note: str(number) for number, note in enumerate(notes, 1)}
    table = _table(claims).drop(columns="Verdict")
    table["Note"] = [numbers.get(claim.note) for claim in claims]
    document.table(table.dropna(axis=1, how="all"))
    document.paragraph("\n".join(f"{number}. {{}}" for number in numbers.values()), *notes)


def _explained(claims: list[Judged]) -> list[str]:
    """Claims with their notes, each note given once."""
    items: dict[str, list[Judged]] = {}
    for claim in claims:
        items.setdefault(claim.note or claim.id, []).append(claim)
    return [f"{'; '.join(c.claim for c in item)}. {item[0].note}" for item in items.values()]


def _table(claims: Iterable[Judged]) -> pd.DataFrame:
    rows = [(claim.claim, claim.published, claim.measured, claim.verdict) for claim in claims]
    return pd.DataFrame(rows, columns=["Claim", "Published", "Ours", "Verdict"])
