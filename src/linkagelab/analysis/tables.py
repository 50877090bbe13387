"""An analysis's CSV files. Programs read them, so a new column goes last."""

from dataclasses import astuple, fields
from typing import Any

import pandas as pd

from linkagelab.pipeline.findings import EffectSize, Findings, FoundGroup
from linkagelab.report import text

TABLES = {
    "groups.csv": [
        *("group", "order", "effect", "p_value", "interaction_p", "exhaustive", "stability"),
        *("stand_ins", "interaction_effect"),
    ],
    "effects.csv": ["group", "measure", *(field.name for field in fields(EffectSize))],
    "candidates.csv": ["group", "order", "interaction_p", "uncorrected_p", "reason"],
}


def tables(findings: Findings) -> dict[str, str]:
    """Each file's text, by its name."""
    rows = {
        "groups.csv": [_group_row(group) for group in findings.groups],
        "effects.csv": [
            ("; ".join(group.attributes), findings.measure, *astuple(size))
            for group in findings.groups
            for size in group.sizes
        ],
        "candidates.csv": [
            ("; ".join(miss.attributes), len(miss.attributes), *astuple(miss)[1:])
            for miss in findings.candidates
        ],
    }
    return {name: text.csv(pd.DataFrame(rows[name], columns=TABLES[name])) for name in TABLES}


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
