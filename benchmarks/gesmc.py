"""gESMC on the study's problems, and on ever more rows."""

from functools import partial
from itertools import product
from pathlib import Path

import numpy as np

from benchmarks.timing import Row, cpu_seconds
from linkagelab.gesmc.estimator import GESMCClassifier
from linkagelab.gesmc.schemata import FOLDS
from linkagelab.problems.hierarchical import Problem
from linkagelab.problems.spec import ProblemSpec


def run(data: Path | None) -> list[Row]:
    rows, model = [], GESMCClassifier(random_state=0)
    for low, high in product(("position", "parity"), ("decoder", "count-ones")):
        problem = Problem(ProblemSpec(low=low, high=high, block_size=2, blocks=3, irrelevant=9))
        X, y = problem.enumerate()
        seconds = cpu_seconds(partial(model.fit, X, y), 3)
        note = f"error {1 - model.score(X, y):.0%}"
        rows.append(Row(f"{low}/{high}, 32,768 x 15", seconds, "s", note=note))
    design = np.hstack([X, 1 - X]).astype(float)
    one_model = FOLDS * cpu_seconds(lambda: np.linalg.lstsq(design, y), 3)
    rows[-1] = rows[-1]._replace(peer="lstsq, ten folds of one candidate", peer_value=one_model)
    for count in (100_000, 1_000_000):
        X, y = problem.sample(count, np.random.default_rng(0))
        rows.append(
            Row(f"{low}/{high}, {count:,} x 15", cpu_seconds(partial(model.fit, X, y)), "s")
        )
    return rows
