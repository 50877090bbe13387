import tracemalloc

import numpy as np
import pytest

from linkagelab import LinkageClassifier
from linkagelab.data.columns import Column
from linkagelab.interactions import subsampling
from linkagelab.interactions.rule_sets import find_rules
from linkagelab.interactions.sample import Sample
from linkagelab.interactions.scope import Scope


@pytest.fixture
def small_bound(monkeypatch):
    monkeypatch.setattr(subsampling, "LEAST_VALUES", 12_000)


def pair_table(rows):
    """Two columns choose among twelve classes, by their sum modulo 3. One row has a 13th."""
    rng = np.random.default_rng(0)
    X = rng.integers(3, size=(rows, 7))
    y = 4 * ((X[:, 0] + X[:, 1]) % 3) + rng.integers(4, size=rows)
    y = np.where(rng.random(rows) < 0.2, rng.integers(12, size=rows), y)
    y[0] = 12
    return X, y


def test_a_subsample_is_noted_keeps_every_class_and_ignores_the_order_of_rows(small_bound):
    X, y = pair_table(4000)
    model, other = (LinkageClassifier(random_state=0).fit(X[::s], y[::s]) for s in (1, -1))
    assert model.groups_ == [(0, 1)]
    assert "of the 4,000 rows, drawn at random" in model.notes_[0]
    assert model.group_table((0, 1)).sum().min() >= 1
    assert np.allclose(model.predict_proba(X[:50]), other.predict_proba(X[:50]))


def test_copies_of_a_row_are_drawn_one_by_one_and_effort_draws_more(small_bound):
    X, y = pair_table(40_000)
    columns = tuple(Column(j, False, (0, 1, 2)) for j in range(5))
    whole = Sample.of(columns, X[:, :5].astype(np.uint8), {}, y)
    rng = np.random.default_rng(0)
    for effort in (1, 2):
        part = subsampling.subsampled(whole, effort, rng)
        assert part.weights.sum() == pytest.approx(effort * 12_000 / 13, rel=0.12)
        assert np.median(part.response.weights) == 1 < np.median(whole.response.weights)
    assert subsampling.subsampled(whole, 10, rng) is whole


def test_random_labels_of_many_classes_give_no_rules():
    rng = np.random.default_rng(0)
    columns = tuple(Column(j, True, tuple(range(20)), tuple(np.arange(19) + 0.5)) for j in range(4))
    codes = rng.integers(20, size=(1500, 4), dtype=np.uint8)
    sample = Sample.of(columns, codes, {}, rng.integers(100, size=1500))
    assert not find_rules(sample, Scope(4, effort=0.2), np.zeros(0), rng, map, len).evidence


def test_predict_holds_only_some_probabilities_at_once():
    X = np.arange(1000)[:, None] % 100
    model = LinkageClassifier(max_order=1).fit(X, X[:, 0])
    new = np.tile(X, (60, 1)).astype(float)
    new[::1000] = np.nan
    assert (model.predict(new[:3000]) == model.predict_proba(new[:3000]).argmax(1)).all()
    tracemalloc.start()
    model.predict(new)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 8 * len(new) * 100 / 2
