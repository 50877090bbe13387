import io
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from linkagelab.analysis.analyze import analyze
from linkagelab.analysis.predict import predict

# What `analyze` wrote for `patients()` in format version 1. It must open for ever: do not renew it.
VERSION_1 = Path(__file__).with_name("model-v1.json")
DOSE, GENE = "=dose $mg$", "<b>gene</b>"


def patients(rows=400, seed=0):
    rng = np.random.default_rng(seed)
    table = pd.DataFrame(
        {
            "Patient ID": [f"P{i:03}" for i in range(rows)],
            DOSE: rng.choice([0.5, 1.5, 2.5, 12.5], rows),
            GENE: rng.choice(["1", "2", "none"], rows),
            "height": rng.normal(170, 9, rows).round(1),
        }
    )
    return table.assign(Outcome=np.where((table[DOSE] > 2) ^ (table[GENE] == "1"), "ill", "well"))


@pytest.fixture(scope="module")
def out(tmp_path_factory):
    folder = tmp_path_factory.mktemp("analysis")
    patients().to_csv(folder / "trial.csv", index=False, sep=";", decimal=",")
    analyze(folder / "trial.csv", "outcome", folder / "out", folds=3)
    return folder / "out"


@pytest.fixture
def predicted(tmp_path, capsys):
    def predicted(model, table, **options):
        table.to_csv(tmp_path / "new.csv", index=False, **options)
        capsys.readouterr()
        predict(model, tmp_path / "new.csv")
        printed = capsys.readouterr()
        return pd.read_csv(io.StringIO(printed.out)), printed.err

    return predicted


def test_the_planted_group_is_in_the_table(out):
    groups = pd.read_csv(out / "groups.csv")
    assert groups[["group", "order", "stability"]].to_numpy().tolist() == [
        [f"'{DOSE}; {GENE}", 2, 1]
    ]


def test_the_page_is_self_contained_and_keeps_names_as_text(out):
    page = (out / "index.html").read_text(encoding="utf-8")
    assert page.count("<img") == page.count('src="data:image/png') == 2
    for words in [
        "Found 1 interaction.",
        "Log loss",
        "AUC",
        "C4.5",
        "Linear SVMs",
        "Patient ID",
        "&lt;b&gt;gene",
    ]:
        assert words in page
    assert GENE not in page


@pytest.mark.parametrize("stored", [False, True])
def test_new_rows_are_matched_by_name(out, predicted, stored):
    new = patients(30, seed=1)
    saved = new.drop(columns=["Outcome", "height"]).iloc[:, ::-1].rename(columns=str.upper)
    result, _ = predicted(VERSION_1 if stored else out / "model.json", saved)
    assert result["prediction"].tolist() == new["Outcome"].tolist()
    assert result["Patient ID"].tolist() == new["Patient ID"].tolist()
    assert (result["p(ill)"] + result["p(well)"]).to_numpy() == pytest.approx(1)


@pytest.mark.parametrize("header", [True, False])
def test_one_row_whose_category_looks_like_a_number(out, predicted, header):
    new = patients().query(f"`{GENE}` == '1'").head(1)
    result, _ = predicted(out / "model.json", new.drop(columns="Outcome"), header=header)
    assert result["prediction"].tolist() == new["Outcome"].tolist()


def test_an_unseen_value_is_reported(out, predicted):
    result, notes = predicted(out / "model.json", patients(3).assign(**{GENE: "3"}))
    assert len(result) == 3
    assert "not seen in training: '3'" in notes


def test_missing_values_in_new_rows_are_reported(out, predicted):
    _, notes = predicted(out / "model.json", patients(3).assign(**{DOSE: [0.5, None, None]}))
    assert f"values in {DOSE!r} affect 2 rows of 3" in notes


def test_a_needed_column_given_twice_is_refused(out, predicted):
    with pytest.raises(ValueError, match="several columns are named '<b>gene</b>'"):
        predicted(out / "model.json", pd.concat([patients(seed=1)[GENE], patients()], axis=1))


def test_a_lacking_column_is_named(out, predicted):
    with pytest.raises(ValueError, match="lacks '<b>gene</b>'"):
        predicted(out / "model.json", patients().drop(columns=GENE))


def test_noise_gives_nothing_found_and_a_usable_model(tmp_path, predicted):
    table = patients(120).assign(Outcome=[*patients(119, seed=2)["Outcome"], "rare"])
    table.to_csv(tmp_path / "noise.csv", index=False)
    for _ in range(2):  # a second analysis replaces the first
        analyze(tmp_path / "noise.csv", "last", tmp_path, folds=2)
    page = (tmp_path / "index.html").read_text(encoding="utf-8")
    assert "Nothing found." in page
    assert "fewer rows than the 2 folds" in page
    assert pd.read_csv(tmp_path / "groups.csv").empty
    assert len(predicted(tmp_path / "model.json", table)[0]) == 120
