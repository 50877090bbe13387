"""The optimal population [O] of a problem: its accurate rules that are as general as can be."""

from collections.abc import Iterator
from itertools import combinations, islice, product

import numpy as np

from linkagelab.problems.hierarchical import Problem
from linkagelab.problems.spec import Low, ProblemSpec

MAX_CONDITIONS = 100_000
MAX_SYMBOLS = 20_000_000  # in all conditions together

Assignment = dict[int, int]  # the values of some blocks


def optimal_rules(problem: Problem) -> set[tuple[str, int]]:
    """Conditions such as "01#1##", each with both actions or, of more, with the right one.

    A multiplexer's are those that do not overlap: an address, and the value that it selects.
    """
    spec = problem.spec
    if spec.real_valued or spec.drift_steps:
        raise ValueError("optimal rules are known only for bits, and without drift")
    if spec.high != "decoder" and "position" in spec.lows:
        raise ValueError("with low: position, optimal rules are known only for a decoder")
    if spec.high != "multiplexer" and spec.rewards == "layered":
        raise ValueError("with layered rewards, optimal rules are known only for a multiplexer")
    limit = min(MAX_CONDITIONS, MAX_SYMBOLS // problem.n_bits)
    too_many = ValueError(f"this problem has more than {limit:,} optimal conditions")
    if 2 ** (max(spec.sizes) - 1) > limit and "parity" in spec.lows:
        raise too_many
    conditions = list(islice(_conditions(problem), limit + 1))
    if len(conditions) > limit:
        raise too_many
    if spec.n_classes == 2:
        return set(product(conditions, (0, 1)))
    examples = np.array([[symbol == "1" for symbol in condition] for condition in conditions])
    return set(zip(conditions, problem.label(examples).tolist(), strict=True))


def _conditions(problem: Problem) -> Iterator[str]:
    lows, sizes = problem.spec.lows, problem.spec.sizes
    for assignment in _assignments(problem.spec):
        columns = [column for block in assignment for column in problem.blocks[block]]
        options = (_patterns(lows[b], sizes[b], value) for b, value in assignment.items())
        for patterns in product(*options):
            symbols = ["#"] * problem.n_bits
            for column, symbol in zip(columns, "".join(patterns), strict=True):
                symbols[column] = symbol
            yield "".join(symbols)


def _patterns(low: Low, size: int, value: int) -> list[str]:
    """The most general patterns that give a block this value."""
    if low == "position":
        return [("0" * (size - value) + "1" + "#" * size)[:size]]
    return ["".join(bits) for bits in product("01", repeat=size) if bits.count("1") % 2 == value]


def _assignments(spec: ProblemSpec) -> Iterator[Assignment]:
    n, k = spec.blocks, spec.address_blocks
    match spec.high:
        case "multiplexer":
            for number, bits in enumerate(product((0, 1), repeat=k)):
                yield from (dict(enumerate(bits)) | {k + number: value} for value in (0, 1))
        case "majority-on":
            for value, needed in ((1, n // 2 + 1), (0, n - n // 2)):
                yield from (dict.fromkeys(some, value) for some in combinations(range(n), needed))
        case "carry":
            yield from _carry_assignments(n // 2)
        case _:
            yield from (dict(enumerate(values)) for values in product(*map(range, spec.bases)))


def _carry_assignments(k: int) -> Iterator[Assignment]:
    """Two equal digits decide, if each higher place has one digit like them to pass that on."""
    for value, place in product((0, 1), range(k)):
        either: list[tuple[int, ...]] = [(j, k + j) for j in range(place + 1)]
        if value == 1 or place < k - 1:  # no carry comes into the last place: one zero will do
            either[-1:] = [(place,), (k + place,)]
        yield from (dict.fromkeys(blocks, value) for blocks in product(*either))
