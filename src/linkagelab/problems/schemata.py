"""The schema matrix of the gESMC slides, written out in full: for small, exact examples only."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from linkagelab.problems.hierarchical import Problem, all_patterns

Groups = Sequence[Sequence[int]]


def schema_matrix(rows: np.ndarray, groups: Groups) -> pd.DataFrame:
    """A column for each schema of each group, such as "0*1": 1 in the rows that it matches."""
    columns = {}
    for group in groups:
        for pattern in all_patterns(len(group)):
            symbols = np.full(rows.shape[1], "*")
            symbols[list(group)] = pattern
            columns["".join(symbols)] = (rows[:, group] == pattern).all(axis=1).astype(int)
    return pd.DataFrame(columns)


def surrogate_error(problem: Problem, groups: Groups) -> float:
    """The least mean squared error that a surrogate with these groups has on all rows."""
    rows, labels = problem.enumerate()
    matrix = schema_matrix(rows, groups).to_numpy(float)
    residuals = labels - matrix @ np.linalg.lstsq(matrix, labels)[0]
    return round(float(np.mean(residuals**2)), 9)
