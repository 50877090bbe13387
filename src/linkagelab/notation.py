"""How claims and reports write numbers, groups and lists."""

import math
from collections.abc import Iterable, Sequence


def steps(count: float) -> str:
    """Such as 350k or 1.2M."""
    if math.isinf(count):
        return "unsolved"
    if count >= 1e6:
        return f"{count / 1e6:.4g}M"
    return f"{count / 1e3:.4g}k" if count >= 1e3 else f"{count:g}"


def spread(mean: float, deviation: float) -> str:
    return f"{mean:.2f}" if math.isnan(deviation) else f"{mean:.2f} ± {deviation:.2f}"


def groups(members: Iterable[Iterable[int]], names: Sequence[str] | None = None) -> str:
    """Such as [0 1] [2], or with the columns' names."""
    ordered = sorted(sorted(group) for group in members)
    if names is None:
        return " ".join(f"[{' '.join(map(str, group))}]" for group in ordered)
    return " ".join(f"[{', '.join(names[j] for j in group)}]" for group in ordered)


def joined(items: Iterable[str]) -> str:
    """Such as "a, b and c"."""
    *others, last = items
    return f"{', '.join(others)} and {last}" if others else last
