"""The pairwise SVMs beside Weka's SMO, on the same fold of each of the slides' parity problems.

SMO needs minutes for all rows, so the suite takes an eighth. `python -m benchmarks.svm` takes all.
"""

from functools import partial
from itertools import combinations, product
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.model_selection import StratifiedKFold

from benchmarks.timing import Row, cpu_seconds
from benchmarks.weka import WEKA, Fold, smo
from linkagelab.baselines.svm import PairwiseSVMClassifier
from linkagelab.problems.hierarchical import Problem
from linkagelab.problems.spec import ProblemSpec

SMO_TOLERANCE = 0.002  # Weka's bound on the violation


def run(data: Path | None, irrelevant: int = 6) -> list[Row]:
    if not WEKA.exists():
        return []
    rows = []
    for size, high in product((2, 3), ("decoder", "count-ones")):
        spec = ProblemSpec(
            low="parity", block_size=size, high=high, blocks=6 // size, irrelevant=irrelevant
        )
        X, y = Problem(spec).enumerate()
        train, test = next(StratifiedKFold(10, shuffle=True, random_state=0).split(X, y))
        fold = Fold(pd.DataFrame(X[train]), y[train], pd.DataFrame(X[test]), y[test])
        (peer,) = smo([fold])
        model = PairwiseSVMClassifier()
        seconds = cpu_seconds(partial(model.fit, fold.X, fold.y), 2)
        ours = model.weights_.copy()
        ours[:, -1] -= ours[:, :-1] @ model.means_
        note = (
            f"error {1 - model.score(fold.X_test, fold.y_test):.1%}, SMO "
            f"{np.mean(peer.predictions != fold.y_test):.1%}; objective "
            f"{objective(fold, ours):,.0f}, SMO {objective(fold, peer.weights):,.0f}; "
            "SMO ends short of its own tolerance in "
            f"{np.sum(peer.violations > SMO_TOLERANCE)} of {len(ours)} machines, by up to "
            f"{peer.violations.max():.3f}"
        )
        case = f"{size}-bit parity/{high}, {len(train):,} rows"
        rows.append(Row(case, seconds, "s", "SMO", peer.seconds, note))
    return rows


def objective(fold: Fold, machines: np.ndarray) -> float:
    """What both solvers minimise, summed over the machines."""
    total = 0.0
    for (first, second), weights in zip(combinations(np.unique(fold.y), 2), machines, strict=True):
        rows = np.isin(fold.y, [first, second])
        margins = fold.X.to_numpy()[rows] @ weights[:-1] + weights[-1]
        signs = np.where(fold.y[rows] == second, 1, -1)
        total += weights[:-1] @ weights[:-1] / 2 + (1 - signs * margins).clip(0).sum()
    return total


if __name__ == "__main__":
    print(*run(None, irrelevant=9), sep="\n")
