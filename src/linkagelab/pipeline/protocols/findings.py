"""Reads off a fitted interaction search what it found, and how often its folds agree."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import groupby
from typing import Any

import pandas as pd

from linkagelab.pipeline.findings import Agreement, CellCounts, Findings, FoldOnlyGroup, FoundGroup
from linkagelab.pipeline.records import Fold

MAX_DRAWN = 32  # the strongest groups keep their tables, for heat maps


def collect_findings(model: Any, columns: Sequence[Any], folds: Sequence[Fold]) -> Findings | None:
    """`model` was fitted on all rows. None, unless it is an interaction search."""
    if not hasattr(model, "search_statement"):
        return None
    names = [str(name) for name in columns]
    found = [
        [frozenset(names[j] for j in group) for group in fold.model.groups or ()] for fold in folds
    ]
    groups = [
        FoundGroup(
            attributes=[str(name) for name in row.group],
            effect=float(row.effect),
            p_value=float(row.p_value),
            interaction_p=None if pd.isna(row.interaction_p) else float(row.interaction_p),
            exhaustive=bool(row.exhaustive),
            stand_ins=[str(name) for name in row.stand_ins],
            folds=[_agreement(frozenset(map(str, row.group)), fold) for fold in found],
            table=_table(model.group_table(row.group)) if rank < MAX_DRAWN else None,
        )
        for rank, row in enumerate(model.summary().itertuples())
    ]
    final = {frozenset(group.attributes) for group in groups}
    others = Counter(group for fold in found for group in fold if group not in final)
    place = {name: j for j, name in enumerate(names)}
    return Findings(
        classes=[str(label) for label in model.classes_],
        search=model.search_statement(),
        groups=groups,
        blocks=[[str(name) for name in block] for block in model.blocks_],
        folds=len(folds),
        only_in_folds=[
            FoldOnlyGroup(sorted(group, key=place.__getitem__), count)
            for group, count in others.most_common()
        ],
    )


def _agreement(group: frozenset[str], fold: list[frozenset[str]]) -> Agreement:
    if group in fold:
        return "same"
    if any(group < other for other in fold):
        return "larger"
    return "part" if any(group & other for other in fold) else "absent"


def _table(counts: pd.DataFrame) -> CellCounts:
    cells = list(counts.index)
    levels = [_levels(cells, axis) for axis in range(counts.index.nlevels)]
    return CellCounts(
        axes=[str(name) for name in counts.index.names],
        levels=levels,
        cells=[[known.index(k) for known, k in zip(levels, cell, strict=True)] for cell in cells],
        counts=counts.to_numpy(int).tolist(),
    )


def _levels(cells: list[tuple[str, ...]], axis: int) -> list[str]:
    """In the order of the cells, which are sorted by value and not as text."""
    places = defaultdict(list)
    for _, run in groupby(cells, key=lambda cell: cell[:axis]):
        for place, level in enumerate(dict.fromkeys(cell[axis] for cell in run)):
            places[level].append(place)
    return sorted(places, key=lambda level: max(places[level]))
