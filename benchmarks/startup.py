"""From starting Python to the end of a small fit: with an empty kernel cache, and after."""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from benchmarks.timing import Row

LEARNERS = ("XCSClassifier", "LinkageClassifier", "GESMCClassifier", "C45Classifier")
EXAMPLE = Path(__file__).parents[1] / "examples/greenhouse.csv"
SMALL_FIT = """
import numpy as np
from {module} import {learner}
X = np.random.default_rng(0).integers(2, size=(500, 10))
{learner}().fit(X, X[:, 0] ^ X[:, 1]).predict(X)
"""


def wall_seconds(command: list[str | Path], cache: str, repeats: int = 1) -> float:
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        environment = os.environ | {"NUMBA_CACHE_DIR": cache}
        subprocess.run(command, env=environment, check=True, capture_output=True)
        times.append(time.perf_counter() - start)
    return min(times)


def run(data: Path | None) -> list[Row]:
    rows = []
    with tempfile.TemporaryDirectory() as folder:
        tree = SMALL_FIT.format(module="sklearn.tree", learner="DecisionTreeClassifier")
        floor = wall_seconds([sys.executable, "-c", tree], folder, repeats=3)
        for learner in LEARNERS:
            command = [sys.executable, "-c", SMALL_FIT.format(module="linkagelab", learner=learner)]
            cache = f"{folder}/{learner}"
            note = f"{wall_seconds(command, cache):.1f} s the first time"
            later = wall_seconds(command, cache, repeats=3)
            rows.append(Row(learner, later, "s", "a scikit-learn tree", floor, note))
        tool, out = Path(sys.executable).with_name("linkagelab"), Path(folder, "analysis")
        for command in (
            [tool, "analyze", EXAMPLE, "--target", "outcome", "--out", out],
            [tool, "predict", out / "model.json", EXAMPLE],
        ):
            note = f"{wall_seconds(command, folder):.1f} s the first time"
            later = wall_seconds(command, folder, repeats=2)
            rows.append(Row(f"linkagelab {command[1]}, 600 rows", later, "s", note=note))
    return rows
