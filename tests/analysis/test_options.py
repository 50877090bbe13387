"""The options of `analyze`, through the command line, on tables with known answers."""

import io
import json
import re
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from linkagelab import LinkageClassifier, LinkageRegressor
from linkagelab.cli.main import main

CLINIC = Path(__file__).parents[2] / "examples/clinic.csv"


@pytest.fixture
def run(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)

    def run(table, options):
        if isinstance(table, pd.DataFrame):
            table.to_csv("table.csv", index=False)
            table = "table.csv"
        main(["analyze", str(table), *options.split()])
        return capsys.readouterr()

    return run


def result(name):
    return pd.read_csv(f"analysis/{name}.csv")


def stored():
    return json.loads(Path("analysis/model.json").read_text())


def test_a_continuous_target(run, capsys):
    printed = run(CLINIC, "--target systolic --drop relief --folds 2").out
    assert set(result("groups")["group"]) == {"kidney_disease; salt", "age"}
    rmse, additive, mean = map(float, re.findall(r"\d+\.\d+", printed.splitlines()[-2])[:3])
    assert 8 < rmse < additive < mean  # the noise has a deviation of 9
    age = result("effects").query("group == 'age'").iloc[0]
    years = np.subtract(*map(float, age["contrast"].split(" vs ")))
    assert age["measure"] == "difference"
    assert age["low"] < 0.5 * years < age["high"]

    main(["predict", "analysis/model.json", str(CLINIC)])
    predicted, table = pd.read_csv(io.StringIO(capsys.readouterr().out)), pd.read_csv(CLINIC)
    assert list(predicted) == ["prediction", "file_row", "patient"]
    model = LinkageRegressor.from_dict(stored()["regressor"])
    expected = model.predict(table[model.feature_names_in_])
    assert predicted["prediction"].to_numpy() == pytest.approx(expected)


def test_covariates_and_focus_without_folds(run):
    options = "--covariate AGE --focus treatment --alpha 0.001 --effort 0.5 --folds 0"
    printed = run(CLINIC, f"--target relief {options}")
    groups = result("groups")
    assert groups["group"].tolist() == ["treatment; marker"]
    assert groups["stability"].isna().all()
    assert 0 < groups["interaction_effect"][0] < groups["effect"][0]
    assert result("candidates")["group"].str.contains("treatment").all()
    model = LinkageClassifier.from_dict(stored()["classifier"])
    assert (model.alpha, model.effort) == (0.001, 0.5)
    page = Path("analysis/index.html").read_text(encoding="utf-8")
    assert "adjust for age" in page
    assert "Held-out" not in page + printed.out
    assert "\r" not in printed.err  # no bar outside a terminal


def test_near_misses_are_listed_when_nothing_is_found(run):
    printed = run(CLINIC, "--target sex --folds 0").out
    nearest = result("candidates").iloc[0]
    assert nearest["uncorrected_p"] < nearest["interaction_p"] > 0.01
    assert printed.startswith("Nothing found.")
    assert nearest["group"].replace(";", ",") in printed
    assert nearest["reason"] in Path("analysis/index.html").read_text(encoding="utf-8")


@pytest.mark.parametrize("option", ["--subject who", "", "--drop who --drop visit"])
def test_repeated_rows_of_random_labels_give_nothing(run, option):
    rng = np.random.default_rng(0)
    people = pd.DataFrame(rng.normal(size=(150, 4)).round(2), columns=list("abcd"))
    people = people.assign(who=[f"S{i}" for i in range(150)], case=rng.integers(2, size=150))
    table = pd.concat([people.assign(visit=visit) for visit in range(4)]).sort_index()
    assert "Nothing found." in run(table, f"--target case --folds 3 {option}").out
    page = Path("analysis/index.html").read_text(encoding="utf-8")
    tree = re.search(r"C4\.5</td>.*?</tr>", page, re.S)[0]
    assert float(re.findall(r"([\d.]+) ±", tree)[-1]) < 65  # near 100 if folds split people


def test_a_table_of_counts_gives_its_own_odds_ratios(run):
    cells = pd.MultiIndex.from_product([["no", "yes"]] * 3, names=["gene", "smoker", "ill"])
    table = cells.to_frame(index=False).assign(n=[400, 100, 400, 100, 400, 100, 200, 300])
    run(table, "--target ill --weight n --folds 2")
    assert result("groups")[["group", "stability"]].to_numpy().tolist() == [["gene; smoker", 1]]
    effects = result("effects")
    assert effects["estimate"].tolist() == pytest.approx([1, 6], rel=0.01)
    woolf = np.exp(1.96 * np.sqrt(1 / 400 + 1 / 100 + 1 / 200 + 1 / 300))
    assert effects["high"][1] == pytest.approx(6 * woolf, rel=0.02)


def test_the_options_for_reading_reach_both_commands(run, capsys):
    rows = [f"{city}!{label}" for city, label in [("Омск", 0), ("Тула", 1), ("Омск", 77)] * 30]
    Path("odd.txt").write_bytes("\n".join(["a!b", "city!ill", *rows]).encode("koi8-r"))
    options = "--encoding koi8-r --separator ! --header 2"
    run("odd.txt", f"--target ill --missing 77 --folds 0 {options}")
    assert stored()["schema"]["levels"]["city"] == ["Омск", "Тула"]
    main(["predict", "analysis/model.json", "odd.txt", *options.split()])
    predicted = pd.read_csv(io.StringIO(capsys.readouterr().out))
    assert predicted["prediction"].tolist() == [0, 1, 0] * 30


def test_a_terminal_is_told_the_time_left(run, monkeypatch):
    terminal = io.StringIO()
    terminal.isatty = lambda: True
    monkeypatch.setattr(sys, "stderr", terminal)
    run(CLINIC, "--target relief --focus treatment --folds 2")
    assert re.search(r"Fold 2 of 2.*\d\d:\d\d left", terminal.getvalue())
    assert not stored()["classifier"]["settings"]["verbose"]


def test_ctrl_c_leaves_no_folder_and_no_traceback(run, monkeypatch, capsys):
    def interrupted(*_, **__):
        raise KeyboardInterrupt

    monkeypatch.setattr(LinkageClassifier, "fit", interrupted)
    with pytest.raises(SystemExit, match="130"):
        run(CLINIC, "--target relief")
    assert capsys.readouterr().err.endswith("linkagelab: interrupted\n")
    assert not list(Path().iterdir())
