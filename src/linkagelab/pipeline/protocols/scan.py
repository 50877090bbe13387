"""The job that does one part of an exhaustive scan, and keeps its best hits."""

import time
from importlib import import_module
from pathlib import Path
from typing import Any

import numpy as np

from linkagelab.pipeline.cache.files import atomic, write_json
from linkagelab.pipeline.origins.shapes import LabelledRows
from linkagelab.pipeline.protocols.fitting import row_arguments
from linkagelab.pipeline.protocols.learners import make_learner


def run(
    hits: Path,
    timing: Path,
    table: dict[str, Any],
    learner: dict[str, Any],
    seed: int,
    part: int,
    parts: int,
) -> None:
    opened = open_table(**table)
    data = opened.training
    model = make_learner(learner, seed, opened.info, data.rows)
    start = time.process_time()
    found = model.scan_part(data.rows, data.target, part, parts, **row_arguments(data))
    write_json(timing, time.process_time() - start)
    print(f"kept {len(found):,} hits")
    with atomic(hits) as temporary:
        np.save(temporary, found)


def open_table(origin: str, problem: dict[str, Any], seed: int, rows: int | None) -> LabelledRows:
    """From its source, of which a scan stores no copy."""
    return import_module(origin).table(problem, seed, rows)
