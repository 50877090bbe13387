"""How many sets of columns a search covers. With columns in focus, only those that hold one."""

from math import comb


def sets_of(columns: int, size: int, focus: int = 0) -> int:
    return comb(columns, size) - (comb(max(columns - focus, 0), size) if focus else 0)


def scan_size(columns: int, order: int, focus: int = 0) -> int:
    """The sets of 2 to `order` columns."""
    return sum(sets_of(columns, size, focus) for size in range(2, order + 1))
