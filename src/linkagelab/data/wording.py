"""How names are compared and what they suggest, and how messages list things."""

import re
import unicodedata
from collections.abc import Iterable

_WHO = "patient|subject|subj|participant|respondent|person|individual|animal|customer|user|record"
_SUFFIX = r"[\W_]?(id|no|nr|num|number|code)?\.?"
SUBJECT_NAME = re.compile(rf"(?i)^(({_WHO}){_SUFFIX}|(u?sub?j|pat|[ip])?id|mrn)$")
ID_NAME = re.compile(
    rf"(?i:(^|[\W_])(id|uuid|key|no|nr)\.?$|^id[\W_]|^({_WHO}|sample|case|row){_SUFFIX}$"
    r"|^((u?sub?j|pat|[fip])id|mrn)$)|[a-z]I[dD]$|^Unnamed: 0$"
)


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
