"""The job that makes a problem's table, once for all learners."""

import pickle
from importlib import import_module
from pathlib import Path
from typing import Any

from linkagelab.pipeline.cache.files import atomic


def run(output: Path, origin: str, problem: dict[str, Any], seed: int, rows: int | None) -> None:
    table = import_module(origin).table(problem, seed, rows)
    print(
        f"{len(table.labels):,} rows of {table.rows.shape[1]:,} columns",
        *table.info.notes,
        sep="\n",
    )
    with atomic(output) as temporary:
        temporary.write_bytes(pickle.dumps(table))
