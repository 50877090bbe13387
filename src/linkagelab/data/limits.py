"""Refuses tables that would take too long."""

MAX_COLUMNS = 100_000
MAX_CELLS = 200_000_000


def check_limit(count: int, limit: int, what: str) -> None:
    if count > limit:
        raise ValueError(f"The table has {count:,} {what}; this learner's limit is {limit:,}.")
