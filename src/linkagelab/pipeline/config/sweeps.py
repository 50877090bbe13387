"""A list of values in a problem or learner makes one variant a value."""

import itertools
import math
import re
from collections.abc import Collection, Iterator, Mapping
from typing import Any

from linkagelab.pipeline.config.limits import MAX_VARIANTS

NUMBER = re.compile(r"[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?")


def variants(
    name: str, choices: Mapping[str, list[Any]]
) -> Iterator[tuple[str, dict[str, Any], dict[str, Any]]]:
    """Each variant's name, settings and swept values."""
    for values in itertools.product(*choices.values()):
        settings = dict(zip(choices, values, strict=True))
        swept = {key: value for key, value in settings.items() if len(choices[key]) > 1}
        suffix = ", ".join(f"{key}={value}" for key, value in swept.items())
        yield f"{name} ({suffix})" if swept else name, settings, swept


def choices_of(entry: Mapping[str, Any], list_depths: Mapping[str, int]) -> dict[str, list[Any]]:
    """The values that each key takes.

    `list_depths` names the keys whose one value is a list (1) or a list of lists (2).
    """
    choices = {
        key: value if _depth(value) > list_depths.get(key, 0) else [value]
        for key, value in entry.items()
    }
    if empty := [key for key, values in choices.items() if not values]:
        raise ValueError(f"{empty[0]}: an empty list sweeps nothing")
    if (count := math.prod(map(len, choices.values()))) > MAX_VARIANTS:
        raise ValueError(f"its lists make {count:,} variants; the limit is {MAX_VARIANTS:,}")
    return choices


def with_numbers(entry: Mapping[str, Any], text: Collection[str] = ()) -> dict[str, Any]:
    """YAML leaves `1e-3` as text, and `--config` leaves every nested value as text."""
    return {key: value if key in text else _typed(value) for key, value in entry.items()}


def _depth(value: Any) -> int:
    return 1 + max(map(_depth, value), default=0) if isinstance(value, list) else 0


def _typed(value: Any) -> Any:
    if isinstance(value, list | tuple):
        return [_typed(item) for item in value]
    if isinstance(value, Mapping):
        return {key: _typed(item) for key, item in value.items()}
    if not isinstance(value, str):
        return value
    if NUMBER.fullmatch(value):
        if value.lstrip("+-").isdigit():
            return int(value)
        number = float(value)
        return int(number) if "e" in value.lower() and number > 1 and number % 1 == 0 else number
    return {"true": True, "false": False, "null": None}.get(value.lower(), value)
