"""Reads ARFF as Weka does: commas and white space separate alike, and % starts a comment."""

import re

import numpy as np

from linkagelab.data.files.cells import Grid, to_cells
from linkagelab.data.limits import check_file_size

_TOKEN = re.compile(r"""%.*|'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*"|[{}]|[^\s,{}%]+""")
_ESCAPES = {"n": "\n", "t": "\t", "r": "\r"}


def read_arff(text: str) -> Grid:
    check_file_size(text.count("\n"), len(re.findall(r"(?im)^\s*@attribute", text)))
    lines = ((n, tokens) for n, line in enumerate(text.split("\n"), 1) if (tokens := _split(line)))
    attributes: list[list[str]] = []
    for _, tokens in lines:
        if (keyword := tokens[0].lower()) == "@data":
            break
        if keyword == "@attribute":
            attributes.append(tokens[1:])
        elif attributes:
            attributes[-1] += tokens
    if any(len(tokens) < 2 or tokens[1].lower() == "relational" for tokens in attributes):
        raise ValueError("it is not valid ARFF: each attribute needs a type, and not 'relational'.")
    levels = {j: tokens[2:-1] for j, tokens in enumerate(attributes) if tokens[1] == "{"}
    zeros = [(levels.get(j) or ["0"])[0] for j in range(len(attributes))]
    if not (rows := [_row(number, tokens, zeros) for number, tokens in lines]):
        raise ValueError("it is not valid ARFF: it has no data rows below @data.")
    *columns, weights = zip(*rows, strict=True)
    texts = (["" if token == "?" else _unquoted(token) for token in column] for column in columns)
    grid = Grid(to_cells(texts, [""]), [_unquoted(tokens[0]) for tokens in attributes])
    for j, declared in levels.items():
        grid.types[j] = "nominal"
        if stray := set(map(_unquoted, set(columns[j]))) - {"?", *map(_unquoted, declared)}:
            raise ValueError(f"it is not valid ARFF: {attributes[j][0]} has no {min(stray)!r}.")
    grid.weights = np.array(weights, float) if set(weights) != {"1"} else None
    return grid


def _split(line: str) -> list[str]:
    tokens = _TOKEN.findall(line)
    return tokens[:-1] if tokens and tokens[-1][0] == "%" else tokens


def _unquoted(token: str) -> str:
    if token[0] not in "'\"" or token[-1] != token[0]:
        return token
    return re.sub(r"\\(.)", lambda found: _ESCAPES.get(found[1], found[1]), token[1:-1])


def _row(number: int, tokens: list[str], zeros: list[str]) -> list[str]:
    """The values, then the weight. A sparse row is pairs of an index and a value, in braces."""
    *values, weight = tokens[:-3] + tokens[-2:-1] if tokens[-3::2] == ["{", "}"] else [*tokens, "1"]
    if values[:1] == ["{"] and len(values) % 2 == 0:
        given = dict(zip(values[1:-1:2], values[2:-1:2], strict=True))
        values = [given.pop(str(j), zero) for j, zero in enumerate(zeros)] + list(given)
    if len(values) != len(zeros):
        raise ValueError(f"it is not valid ARFF: line {number} does not hold {len(zeros)} values.")
    return [*values, weight]
