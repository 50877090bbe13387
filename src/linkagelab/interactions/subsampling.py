"""Draws a random subsample of a table that has too many rows for its number of classes.

A model holds each class's log-odds on each row, which can take far more memory than the table.
"""

from dataclasses import replace

import numpy as np

from linkagelab.interactions.sample import Sample

LEAST_VALUES = 2.5e6  # rows times classes that are always afforded
VALUES_PER_CELL = 0.25  # of a larger table
FEW_CLASSES = 3  # so many are never subsampled


def subsampled(sample: Sample, effort: float, rng: np.random.Generator) -> Sample:
    """Every observation has the same chance, whatever its class, so that all tests stay valid.

    A row that stands for several observations keeps a binomial share of them. A class that the
    draw would lose keeps one.
    """
    if not sample.response.discrete:
        return sample
    labels, counts = sample.response.values, sample.clusters.counts
    classes = int(labels.max()) + 1
    rows = max(effort, 1) * max(LEAST_VALUES, VALUES_PER_CELL * sample.codes.size) / classes
    if classes <= FEW_CLASSES or len(sample) <= rows:
        return sample
    drawn = rng.binomial(counts.astype(np.int64), rows / counts.sum())
    present, firsts = np.unique(labels, return_index=True)
    drawn[firsts[np.bincount(labels, drawn)[present] == 0]] = 1
    kept = np.flatnonzero(drawn)
    shares, response = drawn[kept] / counts[kept], sample.response.subset(kept)
    return replace(
        sample,
        codes=sample.codes[kept],
        numbers={j: values[kept] for j, values in sample.numbers.items()},
        response=response.weighted(response.weights * shares),
        weights=sample.weights[kept] * shares,
        clusters=sample.clusters.take(kept)._replace(counts=drawn[kept].astype(float)),
        of_given=np.empty(0, np.int32),  # most given rows have no place
        drawn_from=float(counts.sum()),
    )
