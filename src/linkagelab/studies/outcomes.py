"""What a rule finds, and the logic of findings that may be undecided (None)."""

from collections.abc import Callable
from typing import NamedTuple

from linkagelab.stats.intervals import Interval
from linkagelab.studies.details import Detail


class Outcome(NamedTuple):
    """`interval` words the uncertainty that the rule allowed for, if any."""

    published: str
    measured: str
    holds: bool | None
    detail: Detail | None = None
    interval: str = ""


def throughout(interval: Interval, limit: Callable[[float], bool]) -> bool | None:
    """Whether a one-sided limit is met, if both ends of the interval agree on that."""
    low, high = map(limit, interval)
    return bool(low) if low == high else None


def all_of(*conditions: bool | None) -> bool | None:
    """One failure decides, even if other conditions are undecided."""
    if False in conditions:
        return False
    return None if None in conditions else True
