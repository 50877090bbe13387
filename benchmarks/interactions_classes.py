"""The search's time as the classes grow, and its memory with many classes and rows."""

import tracemalloc
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from benchmarks.scaling import table
from benchmarks.timing import Row, cpu_seconds
from linkagelab import LinkageClassifier

ROWS, COLUMNS, CLASSES = 10_000, 10, (5, 20, 50, 200)
MANY_ROWS = 1_000_000


def decided(rows: int, columns: int, classes: int) -> tuple[Any, np.ndarray]:
    """Three columns choose among up to 37 classes. The rest occur only in 5% of random labels."""
    X, rng = table(rows, columns, 2)[0], np.random.default_rng(1)
    y = (X["c0"].to_numpy(int) * 6 + X["c2"].to_numpy(int) + (X["c1"] > 0.4)) % classes
    return X, np.where(rng.random(rows) < 0.05, rng.integers(classes, size=rows), y)


def additive(rows: int, columns: int, classes: int) -> tuple[np.ndarray, np.ndarray]:
    """Each class's log-odds are a sum over four of the columns."""
    rng = np.random.default_rng(0)
    X, slopes = rng.normal(size=(rows, columns)), rng.normal(size=(4, classes))
    parts = np.array_split(X[:, :4], 1 + rows // 5000)
    labels = [(part @ slopes + rng.gumbel(size=(len(part), classes))).argmax(1) for part in parts]
    return X, np.concatenate(labels)


def unrelated(rows: int, columns: int, classes: int) -> tuple[np.ndarray, np.ndarray]:
    rng = np.random.default_rng(0)
    return rng.normal(size=(rows, columns)), rng.integers(classes, size=rows)


TABLES: dict[str, Callable[[int, int, int], tuple[Any, np.ndarray]]] = {
    "three columns decide": decided,
    "additive": additive,
    "random labels": unrelated,
}


def run(data: Path | None) -> list[Row]:
    LinkageClassifier().fit(*table(300, 6, 5))  # loads its kernels
    return [row for name in TABLES for row in times(name)] + memory(MANY_ROWS)


def times(name: str) -> list[Row]:
    rows: list[Row] = []
    for classes in CLASSES:
        model = LinkageClassifier(random_state=0)
        seconds = cpu_seconds(partial(model.fit, *TABLES[name](ROWS, COLUMNS, classes)))
        growth = seconds / rows[0].ours if rows else 1
        note = f"{growth:.1f} times as long as {CLASSES[0]} classes; groups: {model.groups_}"
        rows.append(Row(f"{name}, {classes} classes", seconds, "s", note=note))
    return rows


def memory(n_rows: int) -> list[Row]:
    """The most that is allocated at once, beside the table itself."""
    X, y = additive(n_rows, COLUMNS, CLASSES[-1])
    model, rows = LinkageClassifier(random_state=0), []
    for name, work in {
        "fit": partial(model.fit, X, y),
        "predict": partial(model.predict, X),
    }.items():
        tracemalloc.start()
        work()
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        case = f"{name}, {n_rows:,} rows, {CLASSES[-1]} classes"
        note = f"{peak / X.nbytes:.1f} times the table; groups: {model.groups_}"
        rows.append(Row(case, peak / 1e6, "MB", note=note))
    return rows
