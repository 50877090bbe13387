"""Rows of a two-level benchmark problem."""

from bisect import bisect_left, bisect_right
from functools import cache, partial
from itertools import pairwise
from typing import Any

import numpy as np
import pandas as pd

from linkagelab.pipeline.origins.shapes import (
    DEFAULT_ROWS,
    LabelledRows,
    Stream,
    StreamRows,
    default_names,
)
from linkagelab.pipeline.protocols.observations import Observations
from linkagelab.pipeline.records import DataInfo
from linkagelab.problems.drift import DriftedProblem
from linkagelab.problems.hierarchical import Problem
from linkagelab.problems.optimal import optimal_rules
from linkagelab.problems.rewards import expected_rewards
from linkagelab.problems.spec import ProblemSpec

MAX_LISTED_BITS = 16  # up to here a table holds every row once


def table(
    spec: dict[str, Any], seed: int, n_rows: int | None, distinct: bool = False
) -> LabelledRows:
    problem, rng = Problem(ProblemSpec(**spec)), np.random.default_rng(seed)
    uniform_bits = not problem.spec.real_valued and problem.spec.imbalance == 1
    if n_rows is None and uniform_bits and problem.n_bits <= MAX_LISTED_BITS:
        rows, labels = problem.enumerate(rng)
    else:
        sample = problem.sample_distinct if distinct else problem.sample
        rows, labels = sample(n_rows or DEFAULT_ROWS, rng)
    info = _info(problem, len(labels))
    numbers = pd.Categorical(labels, ordered=True)  # gESMC then fits one surrogate, as its study
    frame = pd.DataFrame(rows, columns=info.columns)
    return LabelledRows(info, Observations(frame, pd.Series(numbers), independent=True))


def stream(spec: dict[str, Any], seed: int, test_size: int) -> Stream:
    """Test rows are free of noise and imbalance, so that every problem can be solved."""
    problem = Problem(ProblemSpec(**spec))
    training, testing, rewarding = np.random.default_rng(seed).spawn(3)
    test_rows, drifts = problem.uniform(test_size, testing), problem.spec.drift_steps
    drawn = 0

    def concept(changes: int) -> Problem:
        return DriftedProblem(problem, changes) if changes else problem

    def examples(current: Problem, rows: np.ndarray, labels: np.ndarray) -> StreamRows:
        shaped = problem.spec.shapes_rewards
        return StreamRows(rows, labels, expected_rewards(current, rows, labels) if shaped else None)

    def draw(n_rows: int) -> StreamRows:
        nonlocal drawn
        first, drawn = drawn, drawn + n_rows
        pieces = []
        for start, stop in pairwise([first, *(s for s in drifts if first < s < drawn), drawn]):
            current = concept(bisect_right(drifts, start))
            pieces.append(examples(current, *current.sample(stop - start, training)))
        rows, labels, rewards, _ = (
            None if parts[0] is None else np.concatenate(parts)
            for parts in zip(*pieces, strict=True)
        )
        if rewards is not None and problem.spec.reward_noise:
            rewards += rewarding.normal(0, problem.spec.reward_noise, rewards.shape)
        return StreamRows(rows, np.asarray(labels), rewards)

    @cache
    def test_after(changes: int) -> StreamRows:
        current = concept(changes)
        return examples(current, test_rows, current.label(test_rows))

    return Stream(
        _info(problem, None),
        problem.classes,
        draw,
        lambda step: test_after(bisect_left(drifts, step)),
        cache(partial(optimal_rules, problem)),
    )


def _info(problem: Problem, n_rows: int | None) -> DataInfo:
    columns, classes = default_names(problem.n_bits), [str(label) for label in problem.classes]
    return DataInfo(columns, classes, n_rows, problem.blocks, [], drift_at=problem.spec.drift_steps)
