"""Wording that messages and reports share.

The readers of data files import this module, so a change here retrains every run on such a file.
"""


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"
