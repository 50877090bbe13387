"""The public data sets, as (name, X, y), for all benchmarks."""

from collections.abc import Iterator
from pathlib import Path

import pandas as pd

from linkagelab.data.dataset import load_dataset

Named = tuple[str, pd.DataFrame, pd.Series]

TARGET_FIRST = {"house-votes-84.csv", "mushroom.csv", "monks-1.train"}


def uci(data: Path) -> Iterator[Named]:
    """Every data set in `data/uci`. Of monks-1, the training file: its test file overlaps it."""
    for path in sorted((data / "uci").iterdir()):
        if path.suffix != ".test":
            yield _load(path, "first" if path.name in TARGET_FIRST else "last")


def rebate(data: Path) -> Iterator[Named]:
    """Every data set in `data/rebate`, with its columns in the file's order."""
    for path in sorted((data / "rebate").iterdir()):
        yield _load(path, "Class")


def _load(path: Path, target: str) -> Named:
    dataset = load_dataset(path, target)
    return Path(path.name.removesuffix(".gz")).stem, dataset.X, dataset.y
