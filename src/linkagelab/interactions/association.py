"""How attributes go with the residuals and with one another, from one pass over their codes."""

from collections.abc import Collection

import numpy as np

from linkagelab.interactions.terms import Evaluator
from linkagelab.kernels.counting import sums_by_code
from linkagelab.stats.evidence import chi2_evidence
from linkagelab.stats.glm import gram

STAND_IN = 0.7  # the correlation from which the data may not tell two attributes apart
RELATED = 0.25
ROWS = 4_096  # enough for a correlation


def marginal_evidence(
    evaluator: Evaluator, residuals: np.ndarray, variances: np.ndarray
) -> np.ndarray:
    """For each attribute, the greater of a test for trend and a test of its whole table."""
    sample, targets = evaluator.sample, len(residuals)
    starts = np.cumsum([0, *(sample.sizes + 1)])
    totals = sums_by_code(sample.codes, starts, np.vstack([residuals, variances]).T.copy())
    sums, spreads = totals[:, :targets], totals[:, targets:]
    owner = np.repeat(np.arange(len(sample.sizes)), sample.sizes + 1)

    def by_attribute(values: np.ndarray) -> np.ndarray:
        return np.add.reduceat(values, starts[:-1])

    sums = sums - spreads * (by_attribute(sums) / by_attribute(spreads))[owner]
    codes = (np.arange(len(owner)) - starts[owner])[:, None]
    codes = codes - (by_attribute(codes * spreads) / by_attribute(spreads))[owner]
    trends = by_attribute(codes * sums) ** 2 / (by_attribute(codes**2 * spreads) + 1e-12)
    tables = by_attribute(sums**2 / (spreads + 1e-12)).sum(1)
    freedom = (by_attribute(1.0 * (spreads[:, 0] > 0)) - 1) * targets
    return np.maximum(chi2_evidence(trends.sum(1), targets), chi2_evidence(tables, freedom))


def correlations(evaluator: Evaluator, attributes: Collection[int]) -> np.ndarray:
    """Between these attributes: the root of their scores' summed squared correlations, up to 1."""
    weights, shape = evaluator.sample.response.weights[:ROWS], 2 if len(attributes) <= 64 else 0
    parts = [evaluator.scores(j)[: evaluator.attribute(j).counts[shape], :ROWS] for j in attributes]
    squares = (
        gram(np.concatenate([np.empty((0, len(weights))), *parts]), weights / weights.sum()) ** 2
    )
    owners = np.repeat(np.eye(len(parts)), [len(part) for part in parts], axis=0)
    return np.sqrt((owners.T @ (squares - 1 / weights.sum()) @ owners).clip(0, 1))


def stand_ins(
    evaluator: Evaluator, members: Collection[int], least: float = STAND_IN
) -> dict[int, set[int]]:
    """For each member, the attributes that predict it with a correlation of `least` or more.

    That is the correlation ratio of its ranks, or of its commonest categories, on their codes.
    """
    sample = evaluator.sample
    codes, weights = sample.codes[:ROWS], sample.response.weights[:ROWS]
    parts = []
    for j in members:
        attribute = evaluator.attribute(j)
        known = attribute.known[:ROWS]
        part = evaluator.scores(j)[:3, :ROWS]
        if attribute.grid.numeric and known.any():
            part = known * (codes[None, :, j] - np.average(codes[known, j], weights=weights[known]))
        parts.append(part / np.sqrt((part**2 @ weights).sum() + 1e-12))
    values = np.vstack([np.ones(len(codes)), *parts]) * weights
    starts = np.cumsum([0, *(sample.sizes + 1)])
    totals = sums_by_code(codes, starts, values.T.copy())
    totals[starts[1:] - 1] = 0  # a gap predicts nothing
    rows, levels = (
        np.add.reduceat(v, starts[:-1]) for v in (totals[:, 0], 1.0 * (totals[:, 0] > 0))
    )
    between = np.add.reduceat(totals[:, 1:] ** 2 / (totals[:, :1] + 1e-12), starts[:-1])
    owners = np.repeat(np.eye(len(parts)), [len(part) for part in parts], axis=0)
    explained = (between @ owners).T * weights.sum() / rows.clip(weights.sum() / 2)
    adjusted = 1 - (1 - explained) * (rows - 1) / (rows - levels).clip(1e-9)
    close = (adjusted >= least**2) & (rows >= 2 * levels)
    return {
        j: set(np.flatnonzero(row).tolist()) - {j} for j, row in zip(members, close, strict=True)
    }
