"""What users' own experiments get: names, statistics, and the kinds of target and task."""

import html
import re
from dataclasses import replace

import pandas as pd
import pytest

from linkagelab.pipeline.records import Fold, ModelSummary, Validation
from linkagelab.report import conjectures
from linkagelab.report.names import for_readers

AWKWARD = "=<b>$x^{2$ & [a](b.md)_%"


def page(folder):
    return (folder / "README.md").read_text("utf-8")


def table(folder, name, *index):
    frame = pd.read_csv(folder / f"tables/{name}.csv")
    return frame.set_index(list(index)) if index else frame


@pytest.fixture(scope="module")
def folder(own_experiments, write_report):
    return write_report(own_experiments)


def test_they_make_a_single_page_without_verdicts(folder):
    assert {path.name for path in folder.glob("*.*")} == {"README.md", "index.html", "claims.csv"}
    assert pd.read_csv(folder / "claims.csv").empty


def test_files_for_programs_keep_their_columns_and_the_configs_names(folder):
    expected = {
        "classes": "problem learner folds error_mean error_std balanced_accuracy model_size",
        "classes--folds": "problem learner run seed fold error balanced_accuracy model_size",
        "classes--comparison": "problem first second error_difference p_value p_holm better",
        "classes--groups": "problem learner groups folds_agreeing",
        "stream": "problem learner runs solved median_steps final_accuracy final_rules "
        "final_specificity",
        "stream--runs": "problem learner run seed steps_to_solve final_accuracy",
    }
    for name, columns in expected.items():
        assert " ".join(table(folder, name)).startswith(columns)
    assert set(table(folder, "classes")["learner"]) == {"good", "fair", "poor"}
    assert "Good one" in (folder / "tables/classes.tex").read_text("utf-8")


def test_each_score_of_classes_is_compared_in_its_own_direction(folder):
    pair = table(folder, "classes--comparison", "problem", "first", "second").loc[
        "p1", "good", "poor"
    ]
    assert pair["better"] == "good" and pair["error_difference"] == pytest.approx(-20, abs=2)
    assert pair["auc_difference"] > 0 > pair["log_loss_difference"]
    assert "p1: the lowest error is" in page(folder) and "The lowest log loss is" in page(folder)


def test_intervals_hold_their_estimates(folder):
    for name in ("classes", "numbers", "stream", "maze"):
        rows = table(folder, f"{name}--intervals")
        assert ((rows["low"] <= rows["estimate"]) & (rows["estimate"] <= rows["high"])).all()
    rows = table(folder, "stream--intervals", "learner", "measure")
    assert rows.loc[("good", "median_steps"), ["low", "high"]].tolist() == [11_000, 18_000]


def test_several_problems_get_ranks_and_a_diagram(folder):
    ranks = table(folder, "classes--ranks", "learner")
    assert ranks["mean_rank"].to_dict() == {"good": 1, "fair": 2, "poor": 3}
    assert "By Nemenyi's test, Good one is ahead of poor." in page(folder)
    assert (folder / "figures/classes--ranks.pdf").is_file()
    assert not (folder / "tables/stream--ranks.csv").exists()


def test_a_continuous_target_has_its_own_scores_whatever_its_scale(folder):
    rows = table(folder, "numbers", "problem", "learner")
    assert list(rows) == ["folds", "model_size", "rmse_mean", "rmse_std", "mae", "r2"]
    assert rows.loc[("tiny", "good"), "rmse_mean"] == pytest.approx(1e-5, rel=0.1)
    assert set(table(folder, "numbers--comparison").query("first == 'good'")["better"]) == {"good"}
    assert table(folder, "numbers--tuning").loc[0, ["settings", "folds"]].tolist() == [
        "max depth = 2",
        5,
    ]


def test_learning_curves_are_tested_and_an_unsolved_median_is_a_bound(folder):
    pairs = table(folder, "stream--comparison", "first", "second")
    assert pairs.loc[("good", "poor"), ["better", "area_better"]].tolist() == ["good", "good"]
    assert pairs.loc[("good", "fair"), "ratio"] == pytest.approx(14.5 / 15.5, abs=1e-3)
    assert pd.isna(pairs.loc[("good", "fair"), "better"])
    assert "Significantly slower than Good one: poor." in page(folder)
    assert "| poor | 0/10 | \\> 30k |" in page(folder)


def test_further_measures_are_drawn_and_tabulated(folder):
    rows = table(folder, "stream", "learner")
    assert rows.loc["good", ["final_optimal_share", "final_n_splits"]].tolist() == [1, 7]
    assert pd.isna(rows.loc["poor", "final_optimal_share"])
    assert "No learner here has the measure typo" in page(folder)
    assert (folder / "figures/stream--measures.png").is_file()


def test_a_maze_is_counted_in_episodes_beside_its_optimum(folder):
    row = table(folder, "maze", "learner").loc["good"]
    assert row[["median_episodes", "final_steps_to_goal", "optimum"]].tolist() == [14_500, 3.5, 3.5]
    assert "needs 14.5k episodes with Good one" in page(folder)


def test_names_stay_text(default_config, made_up, write_report):
    default_config["problems"][AWKWARD] = {"high": "parity", "blocks": 6}
    default_config["learners"] |= {f"_{AWKWARD}": {"type": "c45"}, "c45": {"type": "c45"}}
    default_config["experiments"]["mine"] = {
        "protocol": "cross-validation",
        "problems": [AWKWARD],
        "learners": ["c45", f"_{AWKWARD}"],
    }
    (mine,) = made_up(["mine"], {"c45": [20, 21] * 5})
    mine.data[AWKWARD] = replace(mine.data[AWKWARD], columns=[AWKWARD] * 6, notes=[AWKWARD])
    folder = write_report([mine])
    source = (folder / "index.html").read_text("utf-8")
    assert "<b>" not in source
    assert f"by _{AWKWARD}. Significantly worse: C4.5." in html.unescape(source)
    first = table(folder, "mine").loc[0, ["problem", "error_mean", "error_std"]]
    assert first.tolist() == [f"'{AWKWARD}", 20.5, 0.53]


def test_entries_that_share_a_label_keep_their_keys(default_config, made_up):
    default_config["learners"] |= {
        "a": {"type": "c45", "label": "Tree"},
        "b": {"type": "svm", "label": "Tree"},
        "c": {"type": "xcs", "label": "XCS", "mutation_rate": [0.1, 0.2]},
    }
    default_config["experiments"]["mine"] = {
        "protocol": "cross-validation",
        "problems": ["HParDec-2"],
        "learners": list("abc"),
    }
    names = list(for_readers(*made_up(["mine"]), {}).learners)
    assert names == ["a", "b", "XCS (mutation rate = 0.1)", "XCS (mutation rate = 0.2)"]


def test_one_learner_with_one_fold_and_no_size(own_experiments, write_report):
    fold = Fold(9, 4, {"error": 0.25, "balanced_accuracy": 0.75}, ModelSummary())
    results = own_experiments[0]
    lone = replace(results.series[0], validations=[Validation(0, 0, [fold], None)])
    problems, learners = {"p1": results.problems["p1"]}, {"good": results.learners["good"]}
    results = replace(results, data={"p1": results.data["p1"]})
    folder = write_report([replace(results, problems=problems, learners=learners, series=[lone])])
    assert "Good one has an error of 25.00%" in page(folder)
    assert not (folder / "tables/classes--comparison.csv").exists()


def test_many_problems_spread_over_figures(default_config, made_up, write_report):
    default_config["problems"]["many"] = {"high": ["parity", "decoder"], "blocks": [2, 3, 4]}
    default_config["experiments"]["mine"] = {
        "protocol": "learning-curve",
        "problems": ["many"],
        "learners": ["informed"],
        "runs": 1,
        "steps": 30,
    }
    folder = write_report(made_up(["mine"]))
    assert {path.stem for path in folder.glob("figures/mine*")} == {"mine", "mine--2"}


def test_an_ablation_names_the_one_ingredient_that_differs(default_config, made_up, write_report):
    guided = {"type": "xcs", "crossover": "guided"}
    learners = {
        "found": guided,
        "told": guided | {"blocks": True},
        "plain": guided | {"blocks": True, "blockwise": ["covering", "crossover"]},
    }
    default_config["learners"] |= learners
    default_config["experiments"]["mine"] = {
        "protocol": "learning-curve",
        "problems": ["parity3-mux6"],
        "learners": list(learners),
        "steps": 600_000,
        "stop_when_solved": True,
    }
    outcomes = {"found": [120_000] * 10, "told": [100_000] * 10}
    lines = page(write_report(made_up(["mine"], outcomes))).splitlines()
    assert [line for line in lines if line.startswith("- Without")] == [
        "- Without being told the true blocks, the median goes from 100k steps to 120k.",
        "- Without block-wise mutation, the median goes from 100k steps to 400k.",
    ]


@pytest.mark.parametrize(
    ("ecga", "boa", "conclusion"),
    [
        (100_000, 200_000, ": supported by.* better in 2 and worse in 0"),
        (100_000, 900_000, ": partly supported by.* better in 1 and worse in 1"),
        (400_000, 900_000, ": not supported by.* better in 0 and worse in 1"),
        (400_000, 400_000, ": undecided by.* better in 0 and worse in 0"),
    ],
)
def test_a_conjecture_can_fail(default_config, made_up, ecga, boa, conclusion):
    default_config["experiments"]["conjecture-real"] = {
        "protocol": "learning-curve",
        "part": "extensions",
        "problems": ["parity3-mux6"],
        "learners": ["uniform", "informed", "ecga-10", "boa-10-0"],
        "steps": 600_000,
    }
    (results,) = made_up(["conjecture-real"], {"ecga-10": [ecga] * 10, "boa-10-0": [boa] * 10})
    assert re.search(conclusion, conjectures.assess(for_readers(results, {}))[0])


def test_a_conjecture_that_nothing_solves_is_judged_by_the_area(
    default_config, made_up, write_report
):
    default_config["problems"]["hidden"] = {"maze": "maze4", "block_size": 2}
    default_config["experiments"]["conjecture-maze"] = {
        "protocol": "multi-step",
        "part": "extensions",
        "problems": ["hidden"],
        "learners": ["uniform", "ecga-10"],
        "episodes": 3000,
    }
    folder = write_report(made_up(["conjecture-maze"], {"ecga-10": [4000], "uniform": [9000]}))
    assert "structure is shared: supported by" in page(folder)
    assert "of the area under the curve" in (folder / "extensions.md").read_text("utf-8")
