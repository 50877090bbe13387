"""LinkageClassifier on ten fresh samples of each ReBATE kind, learning from 70% of each."""

from pathlib import Path

import numpy as np

from benchmarks.datasets import rebate
from benchmarks.interactions import held_out
from benchmarks.interactions_truth import fresh_sample, true_groups
from benchmarks.timing import Row

SAMPLES = 10


def run(data: Path | None) -> list[Row]:
    rows = []
    for name, *table in rebate(data) if data else []:
        right = accurate = 0
        for seed in range(SAMPLES):
            X, y = fresh_sample(name, *table, np.random.default_rng(seed))
            model, accuracy, ideal = held_out(X.sample(frac=1, axis=1, random_state=seed), y, seed)
            right += set(map(frozenset, model.groups_)) == true_groups(X)
            accurate += accuracy >= ideal - (0.01 if name.startswith("mux") else 0.02)
        note = f"{accurate} as accurate as required"
        rows.append(Row(name, right, f"of {SAMPLES} with the true groups", note=note))
    return rows
