"""The protocols from a config's entries to their records, without Snakemake."""

import json
from importlib import import_module

import numpy as np
import pandas as pd
import pytest
import yaml
from pydantic import TypeAdapter
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.tree import DecisionTreeClassifier

from linkagelab.pipeline.config.loading import load_config
from linkagelab.pipeline.config.schema import LearnerSpec
from linkagelab.pipeline.jobs.tasks import Training, learner_settings
from linkagelab.pipeline.origins import file, function, generated
from linkagelab.pipeline.protocols.curves import on_stream
from linkagelab.pipeline.protocols.learners import make_learner
from linkagelab.pipeline.protocols.models import describe
from linkagelab.pipeline.protocols.runs import RunSchedule, follow
from linkagelab.pipeline.records import Batch, DataInfo

MUX = {"high": "multiplexer", "blocks": 6}
INFO = DataInfo(["a", "b"], ["0", "1"], None, [(0, 1)], [], covariates=["a"], focus=["b"])


class Counter(ClassifierMixin, BaseEstimator):
    seen = 0

    def partial_fit(self, X, y, classes):
        self.seen += len(X)

    def predict(self, X):
        return np.zeros(len(X), int)


class Wrapper(ClassifierMixin, BaseEstimator):
    """Keeps its settings where scikit-learn does not look."""

    def __init__(self, **settings):
        self.settings = settings

    def fit(self, X, y):
        self.tree = DecisionTreeClassifier(**self.settings).fit(X, y)
        self.model_size_ = self.settings["random_state"] + self.settings["max_depth"]
        return self

    def predict(self, X):
        return self.tree.predict(X)


class Adjusted(BaseEstimator):
    def __init__(self, covariates=None, focus=None):
        self.covariates, self.focus = covariates, focus


def imbalanced(n_rows, rng, ratio):
    return rng.integers(2, size=(n_rows, 3)), (rng.random(n_rows) * ratio < 1).astype(int)


@pytest.fixture
def run(tmp_path):
    def perform(task, *outputs, **more):
        arguments = json.loads(json.dumps(task.arguments | more))
        import_module(task.needs.modules[0]).run(*outputs, **arguments)

    def run(problem, learner, experiment):
        raw = yaml.safe_load(
            f"problems: {{p: {problem}}}\nlearners: {{l: {learner}}}\n"
            f"experiments: {{e: {{problems: [p], learners: [l], protocol: {experiment}}}}}"
        )
        (setup,) = load_config(raw).designs
        training = Training(setup.problems["p"].spec, setup.learners["l"].spec, setup.experiment, 0)
        more = {"seeds": training.seeds(0, setup.experiment.runs - 1)}
        if training.dataset:
            perform(training.dataset, tmp_path / "table")
            more["dataset"] = str(tmp_path / "table")
        perform(training.task, tmp_path / "records", tmp_path / "timings", **more)
        return TypeAdapter(Batch).validate_json((tmp_path / "records").read_bytes())

    return run


def checkpoints(model, stream, steps, test_every):
    return [point for point, _ in follow(on_stream(model, stream), RunSchedule(steps, test_every))]


def test_a_curve_takes_exactly_its_steps_and_tests_on_clean_labels():
    stream, model = generated.stream({**MUX, "noise": 0.4}, seed=0, test_size=500), Counter()
    points = checkpoints(model, stream, 55_000, 25_000)
    assert [point.step for point in points] == [25_000, 50_000, 55_000]
    assert model.seen == 55_000
    rows, labels, *_ = stream.test(0)
    assert np.array_equal(labels, rows[np.arange(500), 2 + 2 * rows[:, 0] + rows[:, 1]])


def test_a_learner_without_partial_fit_is_refitted_on_all_rows_so_far():
    tree = DecisionTreeClassifier(random_state=0)
    points = checkpoints(tree, generated.stream(MUX, 0, 200), 600, 20)
    assert tree.tree_.n_node_samples[0] == 600
    assert points[0].accuracy < points[-1].accuracy == 1


@pytest.mark.parametrize(
    ("keys", "steps"), [("", None), (", solved_by: accuracy", 50), (", solved_at: 0.5", 50)]
)
def test_naming_the_majority_solves_nothing_by_default(run, keys, steps):
    problem = {"function": f"{__name__}:imbalanced", "ratio": 200}
    (curve,) = run(
        problem, {"type": "baseline"}, f"learning-curve, steps: 500, runs: 1{keys}"
    ).curves
    assert curve.steps_to_solve == steps


def test_test_rows_of_one_class_are_refused(run):
    problem = {"function": f"{__name__}:imbalanced", "ratio": 2000}
    with pytest.raises(ValueError, match="raise test_size"):
        run(problem, {"type": "baseline"}, "learning-curve, steps: 10, test_size: 20")


def test_later_runs_are_the_same_without_the_first(run):
    whole = run(MUX, {"type": "tree"}, "learning-curve, steps: 40, runs: 3").curves
    later = run(MUX, {"type": "tree"}, "learning-curve, steps: 40, runs: 2, first_run: 1").curves
    assert [(c.run, c.checkpoints) for c in later] == [(c.run, c.checkpoints) for c in whole[1:]]
    assert later[0].model.text


def test_drift_comes_at_its_step_whatever_the_size_of_a_draw():
    stream = generated.stream({**MUX, "drift_at": [30, 70]}, 0, 10)
    rows, labels, *_ = stream.draw(100)
    changed = labels != rows[np.arange(100), 2 + 2 * rows[:, 0] + rows[:, 1]]
    assert np.flatnonzero(changed).tolist() == list(range(30, 70))
    before = stream.test(0).labels
    assert [any(stream.test(s).labels != before) for s in (30, 31, 70, 71)] == [0, 1, 1, 0]


def test_xcs_is_measured_and_solves_anew_after_drift(run):
    xcs = {"type": "xcs", "crossover": "uniform", "population_size": 400}
    measures = "measures: [system_error, optimal_share, generality, n_rules_, absent]"
    (curve,) = run(MUX, xcs, f"learning-curve, steps: 6000, runs: 1, {measures}").curves
    first, last = curve.checkpoints[0], curve.checkpoints[-1]
    assert first.measures["optimal_share"] < last.measures["optimal_share"] == 1
    assert first.measures["system_error"] > 0.05 > last.measures["system_error"]
    assert last.measures["generality"] == 1 - last.specificity
    assert last.measures["n_rules_"] == last.rules
    assert "absent" not in last.measures
    race = "learning-curve, steps: 30000, test_every: 100, runs: 1, stop_when_solved: true"
    (curve,) = run({**MUX, "drift_at": 5000}, xcs, f"{race}, final_measures: n_rules_").curves
    assert 5100 < curve.steps_to_solve == curve.checkpoints[-1].step
    assert curve.measures == {"n_rules_": curve.checkpoints[-1].rules}


def test_xcs_learns_layered_rewards_from_noisy_ones(run):
    problem = {**MUX, "rewards": "layered", "reward_noise": 20}
    xcs = {"type": "xcs", "crossover": "uniform", "population_size": 600, "error_threshold": 30}
    (curve,) = run(
        problem, xcs, "learning-curve, steps: 8000, runs: 1, measures: system_error"
    ).curves
    assert curve.steps_to_solve
    assert 0 < curve.checkpoints[-1].measures["system_error"] < 0.03


def test_an_agent_solves_a_maze_and_repeats_its_run(run):
    maze, xcs = {"maze": "woods1"}, {"type": "xcs", "population_size": 800, "discount": 0.71}
    protocol = "multi-step, episodes: 4000, test_every: 50, runs: 1, stop_when_solved: true"
    batch = run(maze, xcs, f"{protocol}, measures: system_error")
    (curve,) = batch.curves
    assert batch.data.optimum == 1.6875
    assert curve.steps_to_solve == curve.checkpoints[-1].step
    steps = [point.measures["steps_to_goal"] for point in curve.checkpoints]
    assert all(earlier > 1.03 * 1.6875 for earlier in steps[:-1])
    assert 1.6875 <= steps[-1] <= 1.03 * 1.6875
    assert 0 < curve.checkpoints[-1].measures["system_error"] < 1
    assert run(maze, xcs, f"{protocol}, measures: system_error") == batch


def test_a_test_file_makes_the_one_fold_and_never_enters_the_stream(tmp_path):
    (tmp_path / "train.csv").write_text("colour,class\n" + "red,a\nblue,b\n" * 5)
    (tmp_path / "test.csv").write_text("class,colour\na,green\nb,blue\n")
    spec = {"file": tmp_path / "train.csv", "target": "class", "test": tmp_path / "test.csv"}
    (split,) = file.table(spec, 0, None).splits(10, seed=0)
    assert (len(split.train), len(split.test)) == (10, 2)
    stream = file.stream(spec, 0, 100)
    assert set(stream.draw(200).rows["colour"]) == {"red", "blue"}
    assert list(stream.test(0).rows["colour"]) == ["green", "blue"]


def test_a_files_options_and_roles_come_from_the_config(run, tmp_path):
    rng = np.random.default_rng(0)
    person = np.repeat(np.arange(80), 4)
    table = pd.DataFrame(
        {
            "who": person,
            "größe": (rng.normal(size=80)[person] + rng.normal(0, 1e-3, 320)).round(5),
            "age": np.r_[-99, rng.integers(20, 80, 319)],
            "w": rng.uniform(1, 2, 320).round(2),
            "ill": rng.integers(2, size=80)[person],
        }
    )
    path = tmp_path / "visits.txt"
    path.write_text("a|title\n" + table.to_csv(sep="|", index=False), "cp850")
    problem = {"file": str(path), "target": "ill", "subject": "who", "weight": "w", "missing": -99}
    problem |= {"encoding": "cp850", "separator": "|", "header": 2, "covariates": "AGE"}
    batch = run(problem, {"type": "sklearn.tree.DecisionTreeClassifier"}, "cross-validation")
    assert (batch.data.columns, batch.data.covariates) == (["größe", "age"], ["age"])
    assert any("80 subjects" in note for note in batch.data.notes)
    assert all(fold.n_test == 32 for fold in batch.validations[0].folds)
    assert np.mean([fold.error for fold in batch.validations[0].folds]) > 0.35


def visits(rng):
    person = np.repeat(np.arange(80), 4)
    rows = pd.DataFrame({"who": [f"P{p}" for p in person], "dose": rng.normal(size=320)})
    return rows, rng.integers(2, size=80)[person]


def test_a_functions_subjects_are_found_and_held_out_whole():
    table = function.table({"function": f"{__name__}:visits"}, 0, None)
    who = table.data.rows["who"].to_numpy()
    assert all(set(who[s.train]).isdisjoint(who[s.test]) for s in table.splits(5, 0))


def test_a_continuous_target_gets_regressors_and_their_scores(run):
    problem = {"function": "sklearn.datasets:load_diabetes", "return_X_y": True}
    explained = {}
    for kind in ("baseline", "tree", "linear"):
        batch = run(problem, {"type": kind}, "cross-validation, folds: 3")
        explained[kind] = np.mean([fold.scores["r2"] for fold in batch.validations[0].folds])
    assert batch.data.continuous
    assert explained["baseline"] < 0 < explained["tree"] < 0.45 < explained["linear"]
    assert "Coefficients" in batch.validations[0].model.text


def test_a_tuned_sweep_is_one_learner(run):
    learner = {"type": "tree", "max_depth": [1, 6], "tune": True}
    (validation,) = run(MUX, learner, "cross-validation, folds: 3, rows: 1500").validations
    assert validation.chosen == {"max_depth": 6}
    assert [(fold.chosen, fold.error) for fold in validation.folds] == [({"max_depth": 6}, 0)] * 3


def test_seed_and_settings_reach_a_learner_through_kwargs(run):
    learner = {"type": f"{__name__}:Wrapper", "max_depth": 2}
    for validation in run(MUX, learner, "cross-validation, folds: 2, runs: 2").validations:
        assert [fold.model.size for fold in validation.folds] == [validation.seed + 2] * 2


def test_distinct_rows_never_repeat():
    rows = generated.table({**MUX, "irrelevant": 4}, 0, 700, distinct=True).data.rows
    assert len(rows.drop_duplicates()) == 700


def test_a_fixed_table_from_a_function_holds_its_test_rows_out():
    spec = {"function": "sklearn.datasets:make_moons", "arguments": {"n_samples": 50, "noise": 0.1}}
    stream = function.stream(spec, seed=0, test_size=2000)
    assert set(stream.draw(1000).rows.index).isdisjoint(stream.test(0).rows.index)
    assert len(stream.test(0).labels) == 10
    pd.testing.assert_frame_equal(*(function.table(spec, 1, None).data.rows for _ in range(2)))


def made(kind, rows=None, **parameters):
    settings = learner_settings(LearnerSpec(type=kind, parameters=parameters))
    return make_learner(settings, 7, INFO, rows)


def test_a_scikit_learn_learner_gets_text_and_missing_values_encoded():
    rows = pd.DataFrame({"colour": ["red", "blue", None] * 10, "size": [1.0, np.nan] * 15})
    labels = np.array(["a", "b", "c"] * 10)
    model = made("linear", rows).fit(rows, labels)
    assert np.array_equal(model.predict(rows), labels)
    assert model.predict(pd.DataFrame({"colour": ["green"], "size": [2.0]}))[0] in "abc"
    shown = describe(model, list(rows.columns))
    assert "colour_red" in shown.text
    assert shown.size == 3 * 4


def test_only_a_learner_that_asks_is_told_the_true_blocks():
    assert made("linkagelab.XCSClassifier", crossover="guided").blocks is None
    informed = made("xcs", crossover="guided", blocks=True)
    assert (informed.blocks, informed.random_state) == ([[0, 1]], 7)


def test_a_learner_takes_the_problems_covariates_unless_it_has_its_own():
    learner = made(f"{__name__}:Adjusted", focus=None)
    assert (learner.covariates, learner.focus) == (["a"], None)
