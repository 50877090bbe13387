"""What a search found, as tables. Programs read them, so a new column goes last."""

from dataclasses import astuple, fields
from typing import Any

import pandas as pd

from linkagelab.pipeline.findings import EffectSize, Findings, FoundGroup

_LOCUS = ("chromosome", "position", "allele")
TABLES = {
    "groups": [
        *("group", "order", "effect", "p_value", "interaction_p", "exhaustive", "stability"),
        *("stand_ins", "interaction_effect", *_LOCUS),
    ],
    "effects": ["group", "measure", *(field.name for field in fields(EffectSize))],
    "candidates": ["group", "order", "interaction_p", "uncorrected_p", "reason", *_LOCUS],
}


def tables(findings: Findings) -> dict[str, pd.DataFrame]:
    rows = {
        "groups": [
            (*_group_row(group), *_loci(group.attributes, findings)) for group in findings.groups
        ],
        "effects": [
            ("; ".join(group.attributes), findings.measure, *astuple(size))
            for group in findings.groups
            for size in group.sizes
        ],
        "candidates": [
            (
                "; ".join(miss.attributes),
                len(miss.attributes),
                *astuple(miss)[1:],
                *_loci(miss.attributes, findings),
            )
            for miss in findings.candidates
        ],
    }
    return {name: pd.DataFrame(rows[name], columns=TABLES[name]) for name in TABLES}


def _loci(names: list[str], findings: Findings) -> list[str]:
    """In the order of the names, with NA for one that is no variant."""
    loci = [findings.loci.get(name) for name in names]
    if not any(loci):
        return [""] * len(_LOCUS)
    return ["; ".join(str(getattr(locus, fact, "NA")) for locus in loci) for fact in _LOCUS]


def _group_row(group: FoundGroup) -> tuple[Any, ...]:
    return (
        "; ".join(group.attributes),
        len(group.attributes),
        group.effect,
        group.p_value,
        group.interaction_p,
        group.exhaustive,
        group.folds.count("same") / len(group.folds) if group.folds else None,
        "; ".join(group.stand_ins),
        group.interaction_effect,
    )
