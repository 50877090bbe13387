"""A study folder: what `init` puts there, and how one of version 0.1.0 is upgraded."""

import shutil
import subprocess
from pathlib import Path

import pytest

from linkagelab.cli import main as cli

RELEASED = Path(__file__).with_name("study-0.1.0.tar.gz")  # as that version's `init` made it


def files(folder):
    return {str(p.relative_to(folder)): p.read_bytes() for p in folder.rglob("*") if p.is_file()}


def upgrade(folder):
    cli.main(["init", str(folder), "--upgrade"])


@pytest.fixture
def old(fresh):
    shutil.rmtree(fresh.folder)
    fresh.folder.mkdir()
    subprocess.run(["tar", "-xf", RELEASED, "-C", fresh.folder], check=True)
    return fresh


def test_a_new_study_holds_no_rules_and_names_no_inner_module(tmp_path):
    cli.main(["init", str(tmp_path)])
    made = files(tmp_path)
    assert {"config/config.yaml", "workflow/profiles/slurm/config.yaml"} <= made.keys()
    assert not [name for name in made if name.endswith((".smk", "published.yaml"))]
    assert made["Snakefile"].count(b"import") == 1


def test_init_writes_nothing_where_one_file_exists(tmp_path):
    (tmp_path / "config").mkdir()
    (tmp_path / "config/quick.yaml").write_text("mine")
    with pytest.raises(SystemExit, match=r"quick\.yaml exists already"):
        cli.main(["init", str(tmp_path)])
    assert files(tmp_path) == {"config/quick.yaml": b"mine"}


def test_an_upgraded_study_runs_with_its_own_config(old, reference):
    with pytest.raises(SystemExit, match="add --upgrade"):
        cli.main(["init", str(old.folder)])
    upgrade(old.folder)
    old.train()
    runs = "results/runs/*/*.json"  # the summaries differ by the labels that a new config has
    assert old.contents(runs) == reference.contents(runs) != {}
    del old.config["run"]
    assert "train: boa-10-0 on parity3-mux6" in old.run("--dry-run")


def test_an_upgrade_keeps_the_users_files_and_saves_what_it_replaces(old, capsys):
    edited = ["config/config.yaml", "workflow/profiles/slurm/config.yaml", "Snakefile"]
    for name in [*edited, "workflow/rules/mine.smk", "data.csv"]:
        with (old.folder / name).open("a") as file:
            file.write("# mine\n")
    (old.folder / "before-upgrade").write_text("mine too")
    before = files(old.folder)
    upgrade(old.folder)
    saved, after = files(old.folder / "before-upgrade-2"), files(old.folder)
    assert {name: saved.get(name) or after[name] for name in before} == before
    rules = ("aggregate", "common", "datasets", "report", "train")
    replaced = {"Snakefile", "config/published.yaml", *(f"workflow/rules/{r}.smk" for r in rules)}
    assert saved.keys() == replaced
    assert replaced & after.keys() == {"Snakefile"}
    told = capsys.readouterr().out
    assert told.count("You had edited") == told.count("You had edited Snakefile") == 1
    upgrade(old.folder)
    assert files(old.folder) == after


@pytest.mark.parametrize("kind", ["empty", "another workflow", "checkout"])
def test_an_upgrade_refuses_a_folder_that_is_no_study(kind, tmp_path):
    if kind == "another workflow":
        (tmp_path / "Snakefile").write_text("rule all:\n    input: 'x'\n")
    if kind == "checkout":
        subprocess.run(["tar", "-xf", RELEASED, "-C", tmp_path], check=True)
        (tmp_path / "src/linkagelab").mkdir(parents=True)
    before = files(tmp_path)
    with pytest.raises(SystemExit, match="is no study"):
        upgrade(tmp_path)
    assert files(tmp_path) == before
