"""Refuses tables that would take too long, or too much memory."""

MAX_ROWS = 10_000_000
MAX_COLUMNS = 100_000
MAX_CELLS = 200_000_000
MAX_BYTES = 1_000_000_000


def check_limit(count: int, limit: int, what: str) -> None:
    if count > limit:
        raise ValueError(f"The table has {count:,} {what}; this learner's limit is {limit:,}.")


def check_file_size(rows: int = 0, columns: int = 0, n_bytes: int = 0) -> None:
    sizes = {"rows": rows, "columns": columns, "cells": rows * columns, "bytes unpacked": n_bytes}
    limits = MAX_ROWS, MAX_COLUMNS, MAX_CELLS, MAX_BYTES
    for (what, size), limit in zip(sizes.items(), limits, strict=True):
        if size > limit:
            raise ValueError(f"it has over {limit:,} {what}, which is the limit. Take a sample.")
