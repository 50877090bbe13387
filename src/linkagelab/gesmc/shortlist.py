"""The attributes with which gESMC starts: all of them, unless their schemata are too many."""

import math

import numpy as np

from linkagelab.interactions.blocks import find_linkage
from linkagelab.stats.evidence import association

MAX_STARTING_SCHEMATA = 400
EFFORT = 0.1


def shortlist(
    columns: np.ndarray, sizes: np.ndarray, labels: np.ndarray, rng: np.random.Generator
) -> list[int]:
    """`columns` is attributes by rows. There must be two rows for each free coefficient.

    A wide table keeps the attributes that the interaction search finds, and then those with a
    main effect. A short one keeps those with the strongest main effects.
    """
    varying = np.flatnonzero(sizes > 1).tolist()
    wide = sizes[varying].sum() > MAX_STARTING_SCHEMATA
    if not wide and (sizes - 1).sum() <= len(labels) / 2:
        return varying
    n_classes = labels.max() + 1
    effects = {}
    for j in varying:
        counts = np.bincount(labels + n_classes * columns[j], minlength=sizes[j] * n_classes)
        effects[j] = association(counts.reshape(-1, n_classes))
    ranked = sorted(varying, key=lambda j: -effects[j])
    if wide:
        linkage = find_linkage(np.ascontiguousarray(columns.T), sizes, labels, rng, effort=EFFORT)
        found = [j for group in linkage.groups for j in group]
        ranked = found + [j for j in ranked if effects[j] > math.log(len(varying))]
    kept: list[int] = []
    for j in dict.fromkeys(ranked):
        schemata = sizes[[*kept, j]].sum()
        fits = schemata <= MAX_STARTING_SCHEMATA and schemata - len(kept) - 1 <= len(labels) / 2
        if fits or not kept:
            kept.append(j)
    return sorted(kept)
