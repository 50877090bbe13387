"""How claims and reports write numbers, groups and lists."""

import math
from collections.abc import Callable, Iterable, Sequence

SMALLEST_P = 0.001


def steps(count: float) -> str:
    """Such as 350k or 1.2M."""
    if math.isinf(count):
        return "unsolved"
    if count >= 1e6:
        return f"{count / 1e6:.4g}M"
    return f"{count / 1e3:.4g}k" if count >= 1e3 else f"{count:g}"


def decimals(value: float, digits: int = 3) -> int:
    """How many decimals show so many significant digits."""
    if not value or not math.isfinite(value):
        return 0
    return max(digits - 1 - int(f"{value:.{digits - 1}e}".partition("e")[2]), 0)


def number(value: float, places: int | None = None) -> str:
    """With so many decimals, or else three significant digits. Nothing for NaN."""
    if not math.isfinite(value):
        return "" if math.isnan(value) else "∞" if value > 0 else "-∞"
    places = decimals(value) if places is None else places
    if value and (places > 5 or abs(value) >= 1e10):
        return f"{value:.2e}"
    return f"{value:z,.{places}f}"


def spread(mean: float, deviation: float, places: int = 2) -> str:
    if math.isnan(deviation):
        return number(mean, places)
    return f"{number(mean, places)} ± {number(deviation, places)}"


def interval(low: float, high: float, write: Callable[[float], str] = number) -> str:
    """Such as [0.8, 1.3], or nothing if it is unknown."""
    return "" if math.isnan(low) or math.isnan(high) else f"[{write(low)}, {write(high)}]"


def p_value(p: float) -> str:
    """Three decimals near the usual threshold, where two would mislead."""
    return f"< {SMALLEST_P}" if p < SMALLEST_P else number(p, 3 if p < 0.1 else 2)


def p_phrase(p: float) -> str:
    """Such as p = 0.031 or p < 0.001."""
    return f"p {p_value(p)}" if p < SMALLEST_P else f"p = {p_value(p)}"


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
