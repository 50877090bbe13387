import io
import re

import numpy as np
import pandas as pd
import pytest
from pandas.testing import assert_frame_equal

from benchmarks.plink_files import write_bed
from linkagelab.cli.main import main
from linkagelab.pipeline.saved import SavedModel

ROWS, VARIANTS = 600, 60
RNG = np.random.default_rng(0)
DOSAGES = RNG.binomial(2, 0.5, (ROWS, VARIANTS)).astype(np.uint8)
DOSAGES[:, 6] = np.where(RNG.random(ROWS) < 0.98, DOSAGES[:, 5], DOSAGES[:, 6])
AGE = RNG.normal(50, 10, ROWS).round(1)
TRAIT = 2 * (DOSAGES[:, 5] - 1.0) * (DOSAGES[:, 45] - 1.0) + AGE / 10 + RNG.normal(size=ROWS)
DOSAGES[RNG.random(DOSAGES.shape) < 0.01] = 255
PLACES = {"chromosomes": 1 + np.arange(VARIANTS) // 20, "positions": np.arange(VARIANTS) % 20 + 1}
PLACES["positions"] *= 10**6
SAMPLES = pd.DataFrame({"#IID": [f"p{i}" for i in range(ROWS)], "age": AGE, "trait": TRAIT})


def run(*words):
    main(list(map(str, words)))


@pytest.fixture(scope="module")
def study(tmp_path_factory):
    folder = tmp_path_factory.mktemp("genotypes")
    bed = write_bed(folder / "study", DOSAGES, TRAIT > 5, **PLACES)
    SAMPLES[::-1].to_csv(folder / "pheno.tsv", sep="\t", index=False)
    options = ["--samples", folder / "pheno.tsv", "--target", "trait", "--covariate", "age"]
    run("analyze", bed, *options, "--out", folder / "out")
    return folder


def test_the_planted_pair_is_reported_with_its_places(study):
    (group,) = pd.read_csv(study / "out/groups.csv").itertuples()
    assert (group.group, group.stand_ins) == ("s5; s45", "s6")
    assert (group.chromosome, group.position, group.allele) == ("1; 3", "6000000; 6000000", "A; A")
    assert np.isnan(group.stability)
    page = (study / "out/index.html").read_text()
    assert "s45 lies on chromosome 3 at 6,000,000, and counts copies of A" in page
    assert "s6 (1:7,000,000)" in page
    assert "Map of the pairs" in page


def test_predictions_do_not_depend_on_how_a_file_names_and_counts_variants(study, tmp_path, capsys):
    def predicted(*files):
        capsys.readouterr()
        run("predict", study / "out/model.json", *files)
        return pd.read_csv(io.StringIO(capsys.readouterr().out))

    samples = ["--samples", study / "pheno.tsv"]
    expected = predicted(study / "study.bed", *samples)
    assert expected["IID"].tolist() == SAMPLES["#IID"].tolist()
    assert np.corrcoef(expected["prediction"], TRAIT)[0, 1] > 0.75
    new = write_bed(tmp_path / "new", np.where(DOSAGES == 255, 255, 2 - DOSAGES), None, **PLACES)
    bim = new.with_suffix(".bim")
    bim.write_text(bim.read_text().replace("A\tC", "G\tT").replace("\ts", "\trs"))
    assert_frame_equal(predicted(new, *samples), expected)
    calls = pd.DataFrame(DOSAGES).replace(255, np.nan).add_prefix("s")
    calls.assign(age=AGE).to_csv(tmp_path / "new.csv", index=False)
    assert np.allclose(predicted(tmp_path / "new.csv")["prediction"], expected["prediction"])
    with pytest.raises(SystemExit, match="also needs 'age'"):
        predicted(new)


def test_folds_on_the_fams_phenotype(study, tmp_path):
    run("analyze", study / "study.bed", "--folds", 2, "--scan-order", 2, "--out", tmp_path)
    page = (tmp_path / "index.html").read_text()
    assert "Most frequent class" in page
    assert "C4.5" not in page
    assert pd.read_csv(tmp_path / "groups.csv")["chromosome"][0] == "1; 3"


def test_a_wide_table_shows_its_calibration_and_predicts_from_few_columns(tmp_path, capsys):
    noise = np.random.default_rng(1).binomial(2, 0.3, (ROWS, 3_000))
    table = pd.DataFrame(noise).add_prefix("n").assign(a=DOSAGES[:, 5] % 3, b=DOSAGES[:, 45] % 3)
    table.assign(y=TRAIT > 5).to_csv(tmp_path / "wide.csv", index=False)
    run("analyze", tmp_path / "wide.csv", "--target", "y", "--folds", 0, "--out", tmp_path / "out")
    page = (tmp_path / "out/index.html").read_text()
    factors = re.search(r"is ([\d.]+) for single columns and ([\d.]+) for a sample of pairs", page)
    assert np.allclose(np.array(factors.groups(), float), 1, atol=0.2)
    assert "Map of the pairs" not in page
    used = SavedModel.load(tmp_path / "out/model.json").estimator.attributes_used_
    table[used].to_csv(tmp_path / "new.csv", index=False)
    capsys.readouterr()
    run("predict", tmp_path / "out/model.json", tmp_path / "new.csv")
    predicted = pd.read_csv(io.StringIO(capsys.readouterr().out))["prediction"]
    assert (predicted == (TRAIT > 5)).mean() > 0.6
