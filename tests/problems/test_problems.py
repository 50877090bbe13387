import subprocess
import sys

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pydantic import ValidationError

from linkagelab.problems.hierarchical import Problem
from linkagelab.problems.rules import analyse_rule
from linkagelab.problems.spec import ProblemSpec


def problem(**keys):
    return Problem(ProblemSpec(**keys))


def reference_label(spec, blocks, row):
    values, bases = [], []
    for low, block in zip(spec.lows, blocks, strict=True):
        text = "".join(str(row[column]) for column in block)
        values.append(int(text, 2).bit_length() if low == "position" else text.count("1") % 2)
        bases.append(len(text) + 1 if low == "position" else 2)
    if spec.high == "multiplexer":
        k = {3: 1, 6: 2, 135: 7}[len(values)]
        return values[k + int("".join(str(value % 2) for value in values[:k]), 2)]
    if spec.high == "decoder":
        return np.ravel_multi_index(values, bases)
    return values.count(1) if spec.high == "count-ones" else sum(values) % 2


@given(
    blocks=st.lists(
        st.tuples(st.sampled_from(["parity", "position"]), st.integers(1, 5)),
        min_size=3,
        max_size=3,
    ),
    high=st.sampled_from(["multiplexer", "decoder", "count-ones", "parity"]),
    coding=st.sampled_from(["tight", "loose", "shuffled"]),
    irrelevant=st.integers(0, 4),
)
def test_labels_follow_the_definitions(blocks, high, coding, irrelevant):
    low, size = map(list, zip(*blocks, strict=True))
    mixed = problem(
        low=low, block_size=size, high=high, blocks=3, coding=coding, irrelevant=irrelevant
    )
    rows, labels = mixed.sample(60, np.random.default_rng(0))
    assert rows.shape == (60, sum(size) + irrelevant)
    assert len({column for block in mixed.blocks for column in block}) == sum(size)
    assert labels.tolist() == [reference_label(mixed.spec, mixed.blocks, row) for row in rows]
    assert set(labels) <= set(mixed.classes)


def test_the_135_multiplexer_across_chunks():
    mux = problem(high="multiplexer", blocks=135)
    rows, labels = mux.sample(9000, np.random.default_rng(0))
    assert np.allclose(rows.mean(axis=0), 0.5, atol=0.03)
    for i in range(0, 9000, 97):
        assert labels[i] == reference_label(mux.spec, mux.blocks, rows[i])


def test_loose_coding_interleaves_the_blocks():
    loose = problem(low="parity", block_size=3, high="multiplexer", blocks=6, coding="loose")
    assert loose.blocks == [(j, j + 6, j + 12) for j in range(6)]


@pytest.mark.parametrize(
    ("low", "high", "n_classes"),
    [("position", "decoder", 27), ("position", "count-ones", 4), ("parity", "decoder", 8)],
)
def test_enumeration_holds_every_row_and_class(low, high, n_classes):
    rows, labels = problem(low=low, block_size=2, high=high, blocks=3, irrelevant=3).enumerate()
    assert len(np.unique(rows, axis=0)) == 2**9
    assert set(labels) == set(range(n_classes))


def test_noise_changes_the_stated_share_of_labels():
    noisy = problem(high="decoder", blocks=2, noise=0.1)
    rows, labels = noisy.sample(50_000, np.random.default_rng(0))
    assert np.mean(labels != noisy.label(rows)) == pytest.approx(0.1, abs=0.005)
    rows, labels = noisy.sample(1000, np.random.default_rng(0), noisy=False)
    assert np.array_equal(labels, noisy.label(rows))


def test_a_rules_expectation_is_exact():
    mux = problem(high="multiplexer", blocks=6)
    assert analyse_rule(mux, "##1###", 1) == (625, 468.75)
    assert analyse_rule(mux, "000 ###", 1) == (0, 0)
    noisy = problem(high="multiplexer", blocks=6, noise=0.1)
    assert analyse_rule(noisy, "001###", 1) == pytest.approx((900, 180))
    with pytest.raises(ValueError, match="6 symbols"):
        analyse_rule(mux, "0####", 1)


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"high": "multiplexer", "blocks": 7}, "not 7"),
        ({"high": "parity", "blocks": 2, "block_size": 3}, "needs low"),
        ({"high": "parity", "blocks": 3, "low": ["bit"]}, "lists 1 blocks"),
        ({"high": "decoder", "blocks": 40}, "classes"),
    ],
)
def test_an_impossible_problem_is_refused(keys, message):
    with pytest.raises(ValidationError, match=message):
        ProblemSpec(**keys)


def test_the_spec_imports_without_numpy():
    check = "import sys, linkagelab.problems.spec; sys.exit('numpy' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", check]).returncode == 0
