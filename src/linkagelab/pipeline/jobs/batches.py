"""Runs share a job, to spread the cost of starting Python, and a stored batch is never split up."""

import re
from pathlib import Path

BATCH_NAME = re.compile(r"(\d+)-(\d+)\.json")


def stored_batches(folder: Path) -> list[range]:
    names = (BATCH_NAME.fullmatch(path.name) for path in folder.glob("*.json"))
    return [range(int(name[1]), int(name[2]) + 1) for name in names if name]


def cover(runs: int, stored: list[range], size: int) -> list[range]:
    """Batches that hold runs 0 to `runs` - 1: stored ones, and new ones of up to `size`."""
    batches: list[range] = []
    start = 0
    while start < runs:
        if holding := [batch for batch in stored if start in batch]:
            batches.append(max(holding, key=lambda batch: (batch.stop, batch.start)))
        else:
            gap = min([runs, *(batch.start for batch in stored if batch.start > start)]) - start
            pieces = -(-gap // size)
            batches.append(range(start, start + -(-gap // pieces)))
        start = batches[-1].stop
    return batches
