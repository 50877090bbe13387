"""The true groups of the ReBATE files, a lookup table on them, and fresh samples of each kind."""

import numpy as np
import pandas as pd

from linkagelab.problems.hierarchical import Problem
from linkagelab.problems.spec import ProblemSpec

GENOTYPE_WIDTH = 50  # a continuous column is a genotype times this, plus a uniform number


def true_groups(X: pd.DataFrame) -> set[frozenset[str]]:
    """From the columns' names, which no learner sees."""
    if address := [name for name in X if name.startswith("A_")]:
        return {frozenset([*address, name]) for name in X if name.startswith("R_")}
    groups = {frozenset(name for name in X if name.startswith(model)) for model in ("M0", "M1")}
    return groups - {frozenset()}


def lookup_accuracy(
    X: pd.DataFrame, y: pd.Series, X_test: pd.DataFrame, y_test: pd.Series
) -> float:
    """Of the commonest class in each cell of the true attributes; 1 for a multiplexer."""
    if "A_0" in X:
        return 1.0
    true = sorted(set().union(*true_groups(X)))
    cells, test_cells = (_cells(rows[true]) for rows in (X, X_test))
    commonest = pd.crosstab(cells, y).idxmax(axis=1)
    return float((test_cells.map(commonest).fillna(y.mode()[0]) == y_test).mean())


def fresh_sample(
    name: str, X: pd.DataFrame, y: pd.Series, rng: np.random.Generator
) -> tuple[pd.DataFrame, pd.Series]:
    """New rows like a file's. Each group is drawn from its table within the row's class."""
    if "A_0" in X:
        rows, labels = Problem(ProblemSpec(high="multiplexer", blocks=X.shape[1])).sample(
            len(X), rng
        )
        return pd.DataFrame(rows, columns=X.columns), pd.Series(labels)
    values = X.to_numpy(float)
    fresh = rng.permuted(values, axis=0)
    deciding = rng.integers(2, size=len(X))
    for number, group in enumerate(sorted(map(sorted, true_groups(X)))):
        places, cells = X.columns.get_indexer(group), pd.factorize(_cells(X[group]))[0]
        for label in y.unique():
            rows = np.flatnonzero(y == label)
            share = np.bincount(cells[rows], minlength=cells.max() + 1) / np.bincount(cells)
            if "heterogeneous" in name:  # the file shows half of the effect that a group has
                share = (2 * share - len(rows) / len(X)).clip(0)
            drawn = rng.choice(len(X), len(rows), p=share[cells] / share[cells].sum())
            if "heterogeneous" in name:
                drawn = np.where(deciding[rows] == number, drawn, rng.choice(len(X), len(rows)))
            fresh[np.ix_(rows, places)] = values[np.ix_(drawn, places)]
        for j in places[np.nanmax(values[:, places], axis=0) > GENOTYPE_WIDTH]:
            fresh[:, j] = (fresh[:, j] // GENOTYPE_WIDTH + rng.random(len(X))) * GENOTYPE_WIDTH
    return pd.DataFrame(fresh, columns=X.columns), y.reset_index(drop=True)


def _cells(rows: pd.DataFrame) -> pd.Series:
    genotypes = rows.apply(lambda c: c // GENOTYPE_WIDTH if c.max() > GENOTYPE_WIDTH else c)
    return (genotypes.fillna(3) * 4 ** np.arange(rows.shape[1])).sum(axis=1)
