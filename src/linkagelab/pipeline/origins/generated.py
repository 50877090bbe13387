"""Rows of a two-level benchmark problem."""

from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from linkagelab.pipeline.origins.shapes import DEFAULT_ROWS, LabelledRows, Stream, default_names
from linkagelab.pipeline.records import DataInfo
from linkagelab.problems.hierarchical import Problem
from linkagelab.problems.spec import ProblemSpec

MAX_LISTED_BITS = 16  # up to here a table holds every row once


def table(spec: dict[str, Any], seed: int, n_rows: int | None) -> LabelledRows:
    problem, rng = Problem(ProblemSpec(**spec)), np.random.default_rng(seed)
    if n_rows is None and problem.n_bits <= MAX_LISTED_BITS:
        rows, labels = problem.enumerate(rng)
    else:
        rows, labels = problem.sample(n_rows or DEFAULT_ROWS, rng)
    info = _info(problem, len(labels))
    numbers = pd.Categorical(labels, ordered=True)  # gESMC then fits one surrogate, as its study
    return LabelledRows(info, pd.DataFrame(rows, columns=info.columns), numbers)


def stream(spec: dict[str, Any], seed: int, test_size: int) -> Stream:
    """Test labels are free of noise, so that a noisy problem can be solved too."""
    problem = Problem(ProblemSpec(**spec))
    training, testing = np.random.default_rng(seed).spawn(2)
    test = problem.sample(test_size, testing, noisy=False)
    return Stream(
        _info(problem, None), problem.classes, partial(problem.sample, rng=training), test
    )


def _info(problem: Problem, n_rows: int | None) -> DataInfo:
    classes = [str(label) for label in problem.classes]
    return DataInfo(default_names(problem.n_bits), classes, n_rows, problem.blocks, [])
