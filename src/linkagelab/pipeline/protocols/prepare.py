"""The job that makes a problem's table, once for all learners."""

import pickle
from dataclasses import replace
from importlib import import_module
from pathlib import Path
from typing import Any

from linkagelab.pipeline.cache.files import atomic


def run(
    output: Path, origin: str, problem: dict[str, Any], seed: int, rows: int | None, distinct: bool
) -> None:
    table = import_module(origin).table(problem, seed, rows, distinct)
    table = replace(table, info=table.split_info)
    print(
        f"{len(table.data):,} rows of {len(table.info.columns):,} columns",
        *table.info.notes,
        sep="\n",
    )
    with atomic(output) as temporary:
        temporary.write_bytes(pickle.dumps(table))
