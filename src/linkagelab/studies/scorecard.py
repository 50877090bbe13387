"""Judges each claim of published.yaml that the experiments allow."""

from collections.abc import Callable
from dataclasses import dataclass
from operator import attrgetter
from pathlib import Path
from typing import Any, Literal

import pandas as pd
import yaml

from linkagelab.pipeline.results import Results
from linkagelab.studies import curves, exact, slides
from linkagelab.studies.details import Detail
from linkagelab.studies.evidence import Evidence, NotRun
from linkagelab.studies.outcomes import Outcome

VERDICTS = ("reproduced", "undecided", "differs", "misprint")
COLUMNS = [
    *("id", "source", "claim", "published", "measured", "verdict", "criterion", "note"),
    *("kind", "interval"),
]
_RULES = {"exact": exact, "curves": curves, "slides": slides}
_VERDICT_OF = {True: "reproduced", None: "undecided", False: "differs"}

Study = Literal["xcs-study", "gesmc-study"]


@dataclass(frozen=True)
class Reading:
    """A choice where a study is silent. It is `fitted` if it was made because it reproduces."""

    study: Study
    reading: str
    reason: str
    fitted: bool


@dataclass(frozen=True)
class Claim:
    """`check` is the rule, and `arguments` what the study prints.

    If the rule fails but holds with the arguments `corrected`, the study has a misprint.
    """

    id: str
    study: Study
    source: str
    claim: str
    experiment: str
    kind: Literal["exact", "learned"]
    check: Callable[..., Outcome]
    arguments: dict[str, Any]
    corrected: dict[str, Any]
    note: str  # for when the claim does not hold as printed
    caveat: str  # for any verdict

    @property
    def rule_name(self) -> str:
        return self.check.__name__.replace("_", " ")

    @property
    def criterion(self) -> str:
        return self.check.__doc__ or ""


@dataclass(frozen=True)
class Judged(Claim):
    """`note` now holds all that applies to this verdict."""

    published: str
    measured: str
    interval: str
    verdict: str
    detail: Detail | None


class Scorecard:
    """`judged` holds the verdicts, and `unjudged` the claims whose set-up was not run."""

    def __init__(self, published: Path, experiments: list[Results]) -> None:
        content = yaml.safe_load(published.read_bytes())
        self.evidence = Evidence(content, experiments)
        self.readings = [
            Reading(study, **reading)
            for study, readings in content["readings"].items()
            for reading in readings
        ]
        self.judged: list[Judged] = []
        self.unjudged: list[Claim] = []
        exhibits = {r.name for r in experiments if r.experiment.protocol == "exhibit"}
        for study, families in content["claims"].items():
            for claim in (c for family in families for c in self._expand(study, **family)):
                try:
                    if claim.kind == "exact" and claim.experiment not in exhibits:
                        raise NotRun
                    self.judged.append(judge(claim, self.evidence))
                except NotRun:
                    self.unjudged.append(claim)

    def about(self, experiment: str) -> list[Judged]:
        return [claim for claim in self.judged if claim.experiment == experiment]

    def table(self) -> pd.DataFrame:
        return pd.DataFrame(map(attrgetter(*COLUMNS), self.judged), columns=COLUMNS)

    def _expand(
        self,
        study: Study,
        cases: list[dict[str, Any]],
        rule: str,
        shared: dict[str, Any] | None = None,
        **family: str,
    ) -> list[Claim]:
        """A family's `id` and `claim` are templates, filled from each case and its number."""
        module, function = rule.split(".")
        claims = []
        for number, case in enumerate(cases, 1):
            arguments = (shared or {}) | case
            corrected = arguments.pop("corrected", {})
            note, caveat = arguments.pop("note", ""), arguments.pop("caveat", "")
            labels = {key: self.evidence.label(str(value)) for key, value in arguments.items()}
            claim = Claim(
                id=family["id"].format(n=number, **arguments),
                study=study,
                source=family["source"],
                claim=family["claim"].format(**labels),
                experiment=family["experiment"],
                kind="exact" if module == "exact" else "learned",
                check=getattr(_RULES[module], function),
                arguments=arguments,
                corrected=corrected,
                note=note,
                caveat=caveat,
            )
            claims.append(claim)
        return claims


def judge(claim: Claim, evidence: Evidence) -> Judged:
    """Raises NotRun if the evidence lacks the claim's set-up."""
    published, measured, holds, detail, interval = claim.check(evidence, **claim.arguments)
    verdict = _VERDICT_OF[holds]
    if verdict == "differs" and claim.corrected:
        mended = claim.check(evidence, **claim.arguments | claim.corrected)
        detail = detail or mended.detail
        if mended.holds:
            verdict = "misprint"
            if mended.measured != measured:
                measured = f"{mended.measured}, once corrected"
    notes = [claim.caveat] if holds else [claim.note, claim.caveat]
    fields: dict[str, Any] = vars(claim) | {
        "note": " ".join(filter(None, notes)),
        "published": published,
        "measured": measured,
        "interval": interval,
        "verdict": verdict,
        "detail": detail,
    }
    return Judged(**fields)
