"""What all benchmarks share: a timer and a row of the result table."""

import os
import time
from collections.abc import Callable
from typing import NamedTuple


class Row(NamedTuple):
    """One measurement. For a time, `peer_value / ours` says how many times faster we are."""

    case: str
    ours: float
    unit: str
    peer: str = ""
    peer_value: float | None = None
    note: str = ""


def cpu_seconds(work: Callable[[], object], repeats: int = 1) -> float:
    """The least CPU time of `repeats` calls, child processes included."""
    best = float("inf")
    for _ in range(repeats):
        start = _clock()
        work()
        best = min(best, _clock() - start)
    return best


def _clock() -> float:
    times = os.times()
    return time.process_time() + times.children_user + times.children_system
