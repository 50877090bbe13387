"""How names are compared, and how messages list things."""

import unicodedata
from collections.abc import Iterable


def name_key(name: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", name).casefold().split())


def listed(items: Iterable[object], conjunction: str = "and", most: int = 8) -> str:
    """For messages: 'a', 'b' and 3 more."""
    words = [repr(item) for item in items]
    if len(words) > most:
        words[most - 1 :] = [f"{len(words) - most + 1:,} more"]
    return f"{', '.join(words[:-1])} {conjunction} {words[-1]}" if len(words) > 1 else words[0]


def rows_named(numbers: list[int]) -> str:
    return f"row{'s' * (len(numbers) > 1)} {listed(numbers)}"
