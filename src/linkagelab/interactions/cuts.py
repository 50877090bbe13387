"""Where to cut a numeric axis of a table, given its other axes."""

import math

import numpy as np
from scipy.special import gammaln

MAX_COUNTS = 4e6  # ranges of codes times cells times classes


def best_cuts(codes: np.ndarray, size: int, cells: np.ndarray, labels: np.ndarray) -> list[int]:
    """The codes after which to cut, by dynamic programming; none if the table is too large.

    They maximise the labels' likelihood under a uniform prior in each cell, less the nats that
    name each cut. `cells` holds each row's cell in the other axes.
    """
    shape = size + 1, int(cells.max()) + 1, int(labels.max()) + 1
    if math.prod(shape) * size / 2 > MAX_COUNTS:
        return []
    places = np.ravel_multi_index((codes, cells, labels), shape)
    counts = np.bincount(places, minlength=math.prod(shape)).reshape(shape)
    before = counts.cumsum(0) - counts
    log_factorials = gammaln(np.arange(len(labels) + shape[2]) + 1)
    scores, cuts = np.zeros(size + 1), [[-1]]
    for stop in range(1, size + 1):
        ranges = before[stop] - before[:stop]
        orders = log_factorials[ranges.sum(2) + shape[2] - 1] - log_factorials[shape[2] - 1]
        totals = scores[:stop] + (log_factorials[ranges].sum(2) - orders).sum(1)
        start = int(totals.round(6).argmax())
        scores[stop] = totals[start] - math.log(size)
        cuts.append([*cuts[start], stop - 1])
    return cuts[-1][1:-1]
