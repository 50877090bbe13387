import numpy as np
import pandas as pd
import pytest

from linkagelab.data.subjects import find_subject, subject_codes
from linkagelab.data.table import as_table


def study(rng, visits, traits, n_subjects=100):
    who = np.repeat(np.arange(n_subjects), visits)
    table = pd.DataFrame({f"measure{k}": rng.normal(size=len(who)) for k in range(3)})
    for k, levels in enumerate([2, 50, 3][:traits]):
        table[f"trait{k}"] = rng.integers(0, levels, n_subjects)[who]
    return table, who


def found(table, rng, **options):
    """The subject's name, found without names and with rows and columns shuffled."""
    table = table.sample(frac=1, random_state=rng).sample(frac=1, axis=1, random_state=rng)
    j = find_subject(as_table(table.set_axis(range(table.shape[1]), axis=1)), **options)
    return None if j is None else table.columns[j]


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize(
    ("text", "visits", "traits"),
    [(1, 4, 0), (1, 8, 0), (1, None, 0), (1, 30, 3), (0, 4, 1), (0, None, 2), (0, 30, 3)],
)
def test_an_id_that_repeats_is_the_subject(seed, text, visits, traits):
    rng = np.random.default_rng(seed)
    table, who = study(rng, visits or rng.integers(1, 7, 100), traits)
    table["id"] = [f"P{i:03}" for i in who] if text else who + 1001
    assert found(table, rng) == "id"
    assert subject_codes(as_table(table), table.shape[1] - 1).tolist() == who.tolist()
    assert find_subject(as_table(table), exclude=[table.shape[1] - 1]) is None


@pytest.mark.parametrize("rows", [150, 600, 3000])
def test_real_predictors_are_not(rows):
    rng = np.random.default_rng(rows)
    age, clinic = rng.integers(20, 70, rows), rng.integers(0, rows // 15 + 12, rows)
    table = pd.DataFrame(
        {
            "age": age,
            "decade": age // 10,
            "band": np.array(["young", "adult", "old"])[age // 25],
            "day": np.arange(rows) // 3,
            "clinic": [f"c{i}" for i in clinic],
            "job": ["".join(word) for word in rng.choice(list("abcdefg"), (rows, 2))],
            "rank": rng.permutation(rows),
            "dose": rng.normal(size=rows),
        }
    )
    assert found(table, rng) is None
    assert found(table[["age", "decade", "band"]], rng) is None


def test_a_category_within_a_region_is_not():
    rng = np.random.default_rng(0)
    town = rng.integers(0, 100, 2000)
    table = pd.DataFrame({"town": [f"t{i}" for i in town], "region": town % 7, "x": town % 2})
    assert found(table.assign(**{c: rng.normal(size=2000) for c in "abc"}), rng) is None
