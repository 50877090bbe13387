import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.model_selection import cross_val_score
from sklearn.tree import DecisionTreeClassifier

from linkagelab.pipeline.config.schema import LearnerSpec
from linkagelab.pipeline.jobs.tasks import learner_settings
from linkagelab.pipeline.origins import file, function, generated
from linkagelab.pipeline.protocols.curves import follow
from linkagelab.pipeline.protocols.learners import make_learner
from linkagelab.pipeline.protocols.models import describe
from linkagelab.pipeline.protocols.validation import cross_validate, stratified_splits

MUX = {"high": "multiplexer", "blocks": 6}


class Counter(ClassifierMixin, BaseEstimator):
    seen = 0

    def partial_fit(self, X, y, classes):
        self.seen += len(X)

    def predict(self, X):
        return np.zeros(len(X), int)


@given(st.lists(st.sampled_from("abcd"), min_size=5, max_size=60), st.integers(2, 5))
def test_folds_partition_the_rows_and_spread_every_class(labels, folds):
    labels = np.array(labels)
    splits = stratified_splits(labels, folds, seed=0)
    assert sorted(np.concatenate([test for _, test in splits])) == list(range(len(labels)))
    assert all(sorted([*train, *test]) == list(range(len(labels))) for train, test in splits)
    for label in set(labels):
        counts = [np.sum(labels[test] == label) for _, test in splits]
        assert max(counts) - min(counts) <= 1


def test_more_folds_than_rows_are_refused():
    with pytest.raises(ValueError, match="10 folds need"):
        stratified_splits(["a", "b"], 10, seed=0)


def test_scores_equal_scikit_learns():
    table = generated.table({"high": "count-ones", "blocks": 6, "noise": 0.2}, seed=0, n_rows=2000)
    tree, splits = DecisionTreeClassifier(max_depth=3, random_state=0), table.splits(4, seed=1)
    folds = list(cross_validate(tree, table.rows, table.labels, splits))
    for scoring, ours in (
        ("accuracy", [1 - fold.error for fold in folds]),
        ("balanced_accuracy", [fold.balanced_accuracy for fold in folds]),
    ):
        theirs = cross_val_score(tree, table.rows, table.labels, cv=splits, scoring=scoring)
        assert ours == pytest.approx(theirs)
    assert [fold.model.size for fold in folds] == [15] * 4


def test_a_curve_takes_exactly_its_steps_and_tests_on_clean_labels():
    stream, model = generated.stream({**MUX, "noise": 0.4}, seed=0, test_size=500), Counter()
    points = [point for point, _ in follow(model, stream, steps=55_000, test_every=25_000)]
    assert [point.step for point in points] == [25_000, 50_000, 55_000]
    assert model.seen == 55_000
    rows, labels = stream.test
    assert np.array_equal(labels, rows[np.arange(500), 2 + 2 * rows[:, 0] + rows[:, 1]])


def test_a_learner_without_partial_fit_is_refitted_on_all_rows_so_far():
    tree = DecisionTreeClassifier(random_state=0)
    points = [point for point, _ in follow(tree, generated.stream(MUX, 0, 200), 600, 10)]
    assert tree.tree_.n_node_samples[0] == 600
    assert points[0].accuracy < points[-1].accuracy == 1


def test_a_test_file_makes_the_one_fold_and_never_enters_the_stream(tmp_path):
    (tmp_path / "train.csv").write_text("colour,class\n" + "red,a\nblue,b\n" * 5)
    (tmp_path / "test.csv").write_text("class,colour\na,green\nb,blue\n")
    spec = {"file": tmp_path / "train.csv", "target": "class", "test": tmp_path / "test.csv"}
    ((train, test),) = file.table(spec, 0, None).splits(10, seed=0)
    assert (len(train), len(test)) == (10, 2)
    stream = file.stream(spec, 0, 100)
    assert set(stream.draw(200)[0]["colour"]) == {"red", "blue"}
    assert list(stream.test[0]["colour"]) == ["green", "blue"]


def test_a_fixed_table_from_a_function_holds_its_test_rows_out():
    spec = {"function": "sklearn.datasets:make_moons", "arguments": {"n_samples": 50, "noise": 0.1}}
    stream = function.stream(spec, seed=0, test_size=2000)
    assert set(stream.draw(1000)[0].index).isdisjoint(stream.test[0].index)
    assert len(stream.test[1]) == 10
    pd.testing.assert_frame_equal(
        function.table(spec, 1, None).rows, function.table(spec, 1, None).rows
    )


def test_a_scikit_learn_learner_gets_text_and_missing_values_encoded():
    rows = pd.DataFrame({"colour": ["red", "blue", None] * 10, "size": [1.0, np.nan] * 15})
    labels = np.array(["a", "b", "c"] * 10)
    spec = {"class": "sklearn.linear_model.LogisticRegression", "parameters": {}}
    model = make_learner(spec, 0, None, rows).fit(rows, labels)
    assert np.array_equal(model.predict(rows), labels)
    assert model.predict(pd.DataFrame({"colour": ["green"], "size": [2.0]}))[0] in "abc"
    shown = describe(model, list(rows.columns))
    assert "colour_red" in shown.text
    assert shown.size == 3 * 4


def test_only_a_learner_that_asks_is_told_the_true_blocks():
    def made(**parameters):
        spec = LearnerSpec(type="linkagelab.XCSClassifier", parameters=parameters)
        return make_learner(learner_settings(spec), 7, [(0, 1)], None)

    assert made(crossover="guided").blocks is None
    informed = made(crossover="guided", blocks=True)
    assert (informed.blocks, informed.random_state) == ([[0, 1]], 7)
