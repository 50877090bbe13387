"""Reads off a fitted interaction search what it found, and how often its folds agree."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import fields, replace
from typing import Any

import pandas as pd
from sklearn.base import is_regressor

from linkagelab.pipeline.findings import (
    Agreement,
    EffectSize,
    Findings,
    FoldOnlyGroup,
    FoundGroup,
    GroupPicture,
    Locus,
    NearMiss,
    ProfilePoint,
    QuantileCurve,
)
from linkagelab.pipeline.records import Fold

MAX_DRAWN = 32  # interactions first, then the strongest main effects
MAX_CANDIDATES = 20


def collect_findings(model: Any, columns: Sequence[Any], folds: Sequence[Fold]) -> Findings | None:
    """`model` was fitted on all rows. None, unless it is an interaction search."""
    return read_findings(model, columns, folds) if hasattr(model, "search_statement") else None


def read_findings(
    model: Any, columns: Sequence[Any], folds: Sequence[Fold], genome: pd.DataFrame | None = None
) -> Findings:
    """`genome` lists all variants, for the chromosomes' lengths; by default, the model's do."""
    names = _names(columns)
    found = [
        [frozenset(names[j] for j in group) for group in fold.model.groups or ()] for fold in folds
    ]
    drawn = sorted(model.groups_, key=lambda group: len(group) == 1)[:MAX_DRAWN]
    groups = [
        FoundGroup(
            attributes=_names(row.group),
            effect=row.effect,
            interaction_effect=row.interaction_effect,
            p_value=row.p_value,
            interaction_p=row.interaction_p,
            exhaustive=row.exhaustive,
            stand_ins=_names(row.stand_ins),
            folds=[_agreement(frozenset(_names(row.group)), fold) for fold in found],
            sizes=_records(EffectSize, model.effects(row.group)),
            picture=_picture(model, row.group) if row.group in drawn else None,
        )
        for row in _rows(model.summary())
    ]
    final = {frozenset(group.attributes) for group in groups}
    others = Counter(group for fold in found for group in fold if group not in final)
    place = {name: j for j, name in enumerate(names)}
    findings = Findings(
        target=model.target_name_,
        continuous=is_regressor(model),
        search=model.search_statement(),
        groups=groups,
        blocks=[_names(block) for block in model.blocks_],
        candidates=[
            NearMiss(_names(row.group), row.interaction_p, row.uncorrected_p, row.reason)
            for row in _rows(model.candidates(MAX_CANDIDATES))
        ],
        folds=len(folds),
        only_in_folds=[
            FoldOnlyGroup(sorted(group, key=place.__getitem__), count)
            for group, count in others.most_common()
        ],
        calibration=_calibration(model.calibration()),
    )
    if model.variants_ is None:
        return findings
    return _located(findings, model.variants_, model.variants_ if genome is None else genome)


def _calibration(points: pd.DataFrame) -> list[QuantileCurve]:
    return [
        QuantileCurve(order, inflation, own["expected"].tolist(), own["observed"].tolist())
        for order, inflation in points.attrs["inflation"].items()
        if len(own := points[points["order"] == order])
    ]


def _located(findings: Findings, variants: pd.DataFrame, genome: pd.DataFrame) -> Findings:
    named = [name for group in findings.groups for name in group.attributes + group.stand_ins]
    named += [name for miss in findings.candidates for name in miss.attributes]
    variants = variants[variants.index.isin(named)]
    lengths = genome.groupby("chromosome", sort=False)["position"].max()
    return replace(
        findings,
        loci=dict(zip(variants.index, _records(Locus, variants), strict=True)),
        chromosomes={str(name): int(length) for name, length in lengths.items()},
    )


def _names(names: Iterable[Any]) -> list[str]:
    return [str(name) for name in names]


def _rows(table: pd.DataFrame) -> Iterable[Any]:
    """With Python's own numbers, and None for a missing one."""
    return table.astype(object).where(table.notna(), None).itertuples(index=False)


def _records(kind: Any, table: pd.DataFrame) -> list[Any]:
    return [kind(*row) for row in _rows(table[[field.name for field in fields(kind)]])]


def _agreement(group: frozenset[str], fold: list[frozenset[str]]) -> Agreement:
    if group in fold:
        return "same"
    if any(group < other for other in fold):
        return "larger"
    return "part" if any(group & other for other in fold) else "absent"


def _picture(model: Any, group: Sequence[Any]) -> GroupPicture:
    profile, table = model.profile(group), model.group_table(group)
    return GroupPicture(
        x=str(profile.attrs.get("x", "")),
        continuous=bool(profile.attrs.get("continuous")),
        points=_records(ProfilePoint, profile),
        axes=_names(table.index.names),
        cells=[_names(cell) for cell in table.index],
        columns=_names(table.columns),
        values=table.to_numpy(float).tolist(),
    )
