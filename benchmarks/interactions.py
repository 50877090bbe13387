"""LinkageClassifier on known answers: the ReBATE files, hidden parities and shuffled labels."""

import time
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.model_selection import train_test_split

from benchmarks.datasets import rebate
from benchmarks.interactions_truth import lookup_accuracy, true_groups
from benchmarks.timing import Row, cpu_seconds
from linkagelab.interactions.estimator import LinkageClassifier
from linkagelab.problems.hierarchical import Problem
from linkagelab.problems.spec import ProblemSpec

PARITIES = [  # block size, blocks, irrelevant bits, label noise, rows
    (3, 6, 82, 0.0, 5_000),
    (3, 6, 82, 0.1, 5_000),
    (3, 11, 0, 0.0, 10_000),
    (5, 6, 0, 0.0, 5_000),
]
SHUFFLES = 200


def run(data: Path | None) -> list[Row]:
    rng = np.random.default_rng(0)
    warm_up = rng.integers(3, size=(300, 4))
    LinkageClassifier().fit(warm_up, (warm_up[:, 0] == warm_up[:, 1]) & (rng.random(300) < 0.9))
    files = [_file(*named) for named in rebate(data)] if data else []
    return [*files, *_parities(), _shuffled_labels(rng)]


def held_out(X: pd.DataFrame, y: pd.Series, seed: int) -> tuple[LinkageClassifier, float, float]:
    """A model of 70% of the rows; its accuracy on the rest, and the lookup table's."""
    X, X_test, y, y_test = train_test_split(X, y, test_size=0.3, stratify=y, random_state=seed)
    model = LinkageClassifier(random_state=seed).fit(X, y)
    return model, model.score(X_test, y_test), lookup_accuracy(X, y, X_test, y_test)


def _file(name: str, X: pd.DataFrame, y: pd.Series) -> Row:
    X = X.sample(frac=1, axis=1, random_state=0)
    model = LinkageClassifier(random_state=0)
    seconds = cpu_seconds(lambda: model.fit(X, y))
    verdict = "true" if set(map(frozenset, model.groups_)) == true_groups(X) else "WRONG"
    _, accuracy, ideal = held_out(X, y, 0)
    note = f"{verdict} groups; held-out accuracy {accuracy:.3f}, lookup table {ideal:.3f}"
    return Row(name, seconds, "s", note=note)


def _parities() -> Iterator[Row]:
    for size, blocks, irrelevant, noise, rows in PARITIES:
        shape = {"block_size": size, "blocks": blocks, "irrelevant": irrelevant, "noise": noise}
        problem = Problem(ProblemSpec(low="parity", high="multiplexer", coding="shuffled", **shape))
        rng = np.random.default_rng(0)
        X, y = problem.sample(rows, rng)
        start = time.process_time()
        model = LinkageClassifier(random_state=0).fit(X, y)
        seconds = time.process_time() - start
        right = set(map(frozenset, model.blocks_)) == set(map(frozenset, problem.blocks))
        accuracy = model.score(*problem.sample(10_000, rng, noisy=False))
        case = f"{size}-parity/{blocks}-multiplexer, {rows:,} x {X.shape[1]}, {noise:.0%} noise"
        note = f"{'true' if right else 'WRONG'} blocks; accuracy on clean labels {accuracy:.4f}"
        yield Row(case, seconds, "s", note=note)


def _shuffled_labels(rng: np.random.Generator) -> Row:
    X = rng.binomial(2, rng.uniform(0.05, 0.5, 20), size=(1_600, 20))
    y = np.arange(len(X)) % 2
    fits = (LinkageClassifier(random_state=s).fit(X, rng.permutation(y)) for s in range(SHUFFLES))
    share = np.mean([bool(model.groups_) for model in fits])
    return Row(f"shuffled labels: fits of {SHUFFLES} that report a group", 100 * share, "%")
