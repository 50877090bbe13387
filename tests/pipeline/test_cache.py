"""What the real Snakemake reruns, and what it does not."""

import ast
import json
import os
import re
import shlex
import shutil

import pytest

XCS_RUNS = "train: small-xcs on mux, runs 0-1"
C45_RUN = "train: c45 on mux, run 0"


def append(path, text="\nEDITED = True\n"):
    path.write_text(path.read_text() + text)


def test_new_times_another_location_and_lost_metadata_rerun_nothing(built):
    source = built.own_source()
    for folder in (source, built.folder / "config", built.folder / "workflow"):
        for path in folder.rglob("*"):
            os.utime(path)
    assert built.planned() == set()
    shutil.rmtree(built.folder / ".snakemake/metadata")
    assert built.planned() == set()


def test_additions_train_only_what_is_new(built):
    config = built.config
    config["learners"]["alias"] = dict(reversed(config["learners"]["small-xcs"].items()))
    config["problems"]["parity"] = {"high": "parity", "blocks": 3}
    config["experiments"]["curve"]["runs"] = 3
    config["experiments"]["shared"] = {**config["experiments"]["curve"], "learners": ["alias"]}
    config["experiments"]["folds"] |= {"problems": ["mux", "parity"], "learners": ["c45", "svm"]}
    config["run"].append("shared")
    assert built.planned("train") == {
        "train: small-xcs on mux, run 2",
        "train: c45 on parity, run 0",
        "train: svm on parity, run 0",
        "train: svm on mux, run 0",
    }


def test_changing_a_learner_reruns_only_that_learner(built):
    built.config["learners"]["small-xcs"]["population_size"] = 300
    assert built.planned("train") == {XCS_RUNS}


@pytest.mark.parametrize(
    ("edited", "retrained"),
    [
        ("xcs/matching.py", {XCS_RUNS}),
        ("kernels/jit.py", {XCS_RUNS, C45_RUN}),
        ("report/style.py", set()),
    ],
)
def test_editing_code_reruns_what_imports_it(built, edited, retrained):
    append(built.own_source() / edited)
    planned = built.planned()
    assert {job for job in planned if job.startswith("train")} == retrained
    assert any(job.startswith("report") for job in planned)


def test_editing_gesmc_or_the_search_retrains_no_plain_xcs_run(built):
    source = built.own_source()
    for package in ("gesmc", "interactions", "stats"):
        for path in (source / package).rglob("*.py"):
            append(path)
    assert built.planned("train") == set()


def test_the_report_draws_snakemakes_own_graph_of_rules(built):
    dot = built.run("--rulegraph")
    names = dict(re.findall(r'(\d+)\[label = "(\w+)"', dot))
    edges = {(names[a], names[b]) for a, b in re.findall(r"(\d+) -> (\d+)", dot)}
    commands = built.run("--dry-run", "--printshellcmds", "--forcerun", "report")
    task = shlex.split(re.search(r"linkagelab.report.job .*? <<< (.*)", commands)[1])[0]
    drawn = json.loads(task)["arguments"]["provenance"]
    assert set(map(tuple, drawn["edges"])) == {edge for edge in edges if "all" not in edge}
    assert drawn["jobs"] == {"dataset": 1, "train": 2, "aggregate": 2, "report": 1, "publish": 1}


def test_comments_docstrings_and_layout_rerun_nothing_but_a_printed_criterion(built):
    source = built.own_source()
    for path in source.rglob("*.py"):
        if not path.is_relative_to(source / "studies"):
            path.write_text(
                f'"""New words."""  # and more\n{ast.unparse(ast.parse(path.read_text()))}'
            )
    assert built.planned() == set()
    rules = source / "studies/curves.py"
    head, quotes, tail = rules.read_text().rpartition('."""')
    rules.write_text(f"{head}, reworded{quotes}{tail}")
    assert {job.partition(":")[0] for job in built.planned()} == {"report", "publish", "done"}


def test_editing_a_users_file_or_function_reruns_what_reads_it(fresh):
    (fresh.folder / "own").mkdir()
    (fresh.folder / "own/rule.py").write_text("def label(rows): return rows[:, 0]\n")
    (fresh.folder / "own/data.py").write_text(
        "from .rule import label\n"
        "def make(n_rows, rng):\n"
        "    rows = rng.integers(2, size=(n_rows, 3))\n"
        "    return rows, label(rows)\n"
    )
    fresh.config["problems"] |= {
        "table": {"file": "examples/greenhouse.csv", "target": "outcome"},
        "own": {"function": "own.data:make"},
    }
    fresh.config["learners"] |= {"it's {a} $tree": {"type": "sklearn.tree.DecisionTreeClassifier"}}
    fresh.config["experiments"]["curve"] |= {
        "problems": ["table", "own"],
        "learners": ["it's {a} $tree"],
    }
    fresh.config["run"] = ["curve"]
    fresh.train()
    append(fresh.folder / "own/rule.py")
    assert fresh.planned("train") == {"train: it's {a} $tree on own, runs 0-1"}
    append(fresh.folder / "examples/greenhouse.csv", "P600,clay,main,daily,west,20.0,5,wilts\n")
    assert len(fresh.planned("train")) == 2


def test_a_report_that_was_edited_or_checked_out_is_put_right(built, reference):
    (built.folder / "reports/tables/curve.csv").write_text("another number")
    (built.folder / "reports/claims.csv").unlink()
    assert "train:" not in built.run()
    assert built.tables() == reference.tables()


def test_a_fresh_clone_with_a_committed_report_builds_everything(built):
    shutil.rmtree(built.folder / "results")
    shutil.rmtree(built.folder / ".snakemake/metadata")
    assert built.planned("train") == {XCS_RUNS, C45_RUN}


def test_results_depend_on_neither_cores_nor_order_nor_batches(checked, reference):
    checked.config["run"].reverse()
    checked.config["experiments"]["curve"]["runs"] = 1
    checked.train(cores=1)
    shutil.rmtree(checked.folder / "results/summaries")
    checked.config["experiments"]["curve"]["runs"] = 2
    checked.train(cores=8)
    assert checked.summaries() == reference.summaries()


@pytest.mark.system
def test_an_edited_kernel_really_runs(built, reference):
    """Numba's own cache would miss this edit, which is in a function that other files call."""
    random = built.own_source() / "kernels/random.py"
    built.config["run"] = ["curve"]
    built.train("--forcerun", "train")
    assert built.summaries() == reference.summaries()
    random.write_text(random.read_text().replace("0x9E3779B97F4A7C15", "0x9E3779B97F4A7C17"))
    built.train()
    (new,) = built.summaries().keys() - reference.summaries().keys()
    assert built.summaries()[new] not in reference.summaries().values()
