"""The search for other learners, which hand it codes and want only the groups."""

from typing import NamedTuple

import numpy as np

from linkagelab.data.columns import Column
from linkagelab.data.table import Group, Table
from linkagelab.interactions.groups import search
from linkagelab.interactions.inputs import TrainingData
from linkagelab.interactions.planning import plan_search
from linkagelab.interactions.sample import Sample
from linkagelab.interactions.scope import ALPHA, Scope
from linkagelab.interactions.workers import Workers


class FoundStructure(NamedTuple):
    groups: list[Group]
    blocks: list[Group]  # a partition of the groups' attributes
    exact: bool  # whether rules on those attributes account for every label


def find_linkage(
    codes: np.ndarray,
    sizes: np.ndarray,
    labels: np.ndarray,
    rng: np.random.Generator,
    *,
    numeric: np.ndarray | None = None,
    effort: float = 1.0,
    alpha: float = ALPHA,
) -> FoundStructure:
    """Search an encoder's codes. `numeric` marks the columns whose codes are ordered."""
    numeric = np.zeros(len(sizes), bool) if numeric is None else numeric
    targets = np.unique(labels, return_inverse=True)[1]
    training, nominal = TrainingData(Table(codes), targets, None, None), np.flatnonzero(~numeric)
    plan = plan_search(training, Scope(len(sizes), alpha, effort), Workers(), False, set(nominal))
    kept, scope, _, _ = plan.shortlist()
    columns = tuple(
        Column(j, True, tuple(range(size)), tuple(np.arange(size - 1) + 0.5))
        if numeric[j]
        else Column(j, False, tuple(range(size)))
        for j, size in zip(kept.tolist(), sizes[kept].tolist(), strict=True)
    )
    fingerprints = plan.training.fingerprints
    sample = Sample.of(columns, codes.take(kept, axis=1), {}, targets, fingerprints=fingerprints)
    linkage = search(sample, scope, rng)
    groups, blocks = (
        [tuple(kept[list(members)].tolist()) for members in sets]
        for sets in (linkage.groups, linkage.blocks)
    )
    return FoundStructure(groups, blocks, linkage.exact)
