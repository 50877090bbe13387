"""Judges each claim of published.yaml that the experiments allow."""

from collections.abc import Callable
from dataclasses import dataclass
from operator import attrgetter
from pathlib import Path
from typing import Any

import pandas as pd
import yaml

from linkagelab.pipeline.results import Results
from linkagelab.studies import curves, exact, slides
from linkagelab.studies.details import Detail
from linkagelab.studies.evidence import Evidence, NotRun, Outcome

VERDICTS = ("reproduced", "differs", "misprint")
COLUMNS = ["id", "source", "claim", "published", "measured", "verdict", "criterion", "note"]
_RULES = {"exact": exact, "curves": curves, "slides": slides}


@dataclass(frozen=True)
class Claim:
    """`rule` is a function such as "curves.similar", and `arguments` what the study prints.

    If that fails but holds with the arguments `corrected`, the study has a misprint.
    """

    id: str
    source: str
    claim: str
    experiment: str
    rule: str
    arguments: dict[str, Any]
    corrected: dict[str, Any]
    note: str

    @property
    def check(self) -> Callable[..., Outcome]:
        module, function = self.rule.split(".")
        return getattr(_RULES[module], function)

    @property
    def rule_name(self) -> str:
        return self.check.__name__.replace("_", " ")

    @property
    def criterion(self) -> str:
        return self.check.__doc__ or ""


@dataclass(frozen=True)
class Judged(Claim):
    published: str
    measured: str
    verdict: str
    detail: Detail | None


class Scorecard:
    """`judged` holds the verdicts, and `unjudged` the claims whose set-up was not run."""

    def __init__(self, published: Path, experiments: list[Results]) -> None:
        content = yaml.safe_load(published.read_bytes())
        self.evidence = Evidence(content, experiments)
        self.judged: list[Judged] = []
        self.unjudged: list[Claim] = []
        exhibits = {r.name for r in experiments if r.experiment.protocol == "exhibit"}
        for claim in (claim for family in content["claims"] for claim in _expand(**family)):
            try:
                if claim.rule.startswith("exact.") and claim.experiment not in exhibits:
                    raise NotRun
                self.judged.append(_judge(claim, self.evidence))
            except NotRun:
                self.unjudged.append(claim)

    def about(self, experiment: str) -> list[Judged]:
        return [claim for claim in self.judged if claim.experiment == experiment]

    def table(self) -> pd.DataFrame:
        return pd.DataFrame(map(attrgetter(*COLUMNS), self.judged), columns=COLUMNS)


def _expand(
    cases: list[dict[str, Any]], shared: dict[str, Any] | None = None, **family: str
) -> list[Claim]:
    """A family's `id` and `claim` are templates, filled from each case's arguments and number."""
    claims = []
    for number, case in enumerate(cases, 1):
        arguments = (shared or {}) | case
        corrected, note = arguments.pop("corrected", {}), arguments.pop("note", "")
        filled = {key: text.format(n=number, **arguments) for key, text in family.items()}
        claims.append(Claim(**filled, arguments=arguments, corrected=corrected, note=note))
    return claims


def _judge(claim: Claim, evidence: Evidence) -> Judged:
    published, measured, holds, detail = claim.check(evidence, **claim.arguments)
    fields: dict[str, Any] = vars(claim) | {"published": published, "measured": measured}
    fields["detail"] = detail
    if holds:
        fields["note"] = ""
        return Judged(**fields, verdict="reproduced")
    if claim.corrected:
        mended = claim.check(evidence, **claim.arguments | claim.corrected)
        fields["detail"] = detail or mended.detail
        if mended.holds:
            if mended.measured != measured:
                fields["measured"] = f"{mended.measured}, once corrected"
            return Judged(**fields, verdict="misprint")
    return Judged(**fields, verdict="differs")
