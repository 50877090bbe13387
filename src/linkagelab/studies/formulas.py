"""Evaluates surrogates: ours as terms, and printed ones such as "2 + 4(~x0 x1 + x0 ~x1)"."""

import re
from collections.abc import Iterator

import numpy as np


def add_terms(terms: list[tuple[float, list[tuple[int, int]]]], rows: np.ndarray) -> np.ndarray:
    """For each row of bits, the sum of the coefficients whose (column, bit) pairs it matches."""
    total = np.zeros(len(rows))
    for coefficient, schema in terms:
        total += coefficient * np.prod([rows[:, column] == bit for column, bit in schema], axis=0)
    return total


def evaluate(formula: str, rows: np.ndarray) -> np.ndarray:
    """The formula's value on each row of bits. Neighbours multiply, and ~x is 1 - x."""
    return _sum(iter(re.findall(r"~?x\d+|[\d.]+|\S", formula)), rows)


def _sum(tokens: Iterator[str], rows: np.ndarray) -> np.ndarray:
    total = np.zeros(len(rows))
    sign, factors = 1, list[np.ndarray]()
    while True:
        token = next(tokens, ")")
        if token not in "+-)":
            factors.append(_factor(token, tokens, rows))
            continue
        if factors:
            total += sign * np.prod(factors, axis=0)
        if token == ")":
            return total
        sign, factors = -1 if token == "-" else 1, []


def _factor(token: str, tokens: Iterator[str], rows: np.ndarray) -> np.ndarray:
    if token == "(":
        return _sum(tokens, rows)
    if "x" in token:
        bits = rows[:, int(token.lstrip("~x"))]
        return 1 - bits if token.startswith("~") else bits
    return np.full(len(rows), float(token))
