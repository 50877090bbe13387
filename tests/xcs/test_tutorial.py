"""Follows docs/operators.md through the real Snakemake."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest

PAGE = (Path(__file__).parents[2] / "docs/operators.md").read_text()


def first_block(language):
    return re.search(rf"^```{language}\n(.*?)^```", PAGE, flags=re.S | re.M)[1]


@pytest.mark.system
def test_from_an_operator_to_a_figure_a_test_and_a_table(tmp_path):
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"

    def shell(command, folder):
        options = {"cwd": folder, "env": os.environ | {"PATH": path}, "text": True}
        done = subprocess.run(command, shell=True, capture_output=True, **options)
        assert done.returncode == 0, done.stderr

    def results():
        runs = pd.read_csv(study / "reports/tables/mine--runs.csv", dtype=str)
        return [each.to_csv() for _, each in runs.groupby("learner", sort=False)]

    shell("linkagelab init study", tmp_path)
    study = tmp_path / "study"
    (study / "mine.py").write_text(first_block("python"))
    (study / "mine.yaml").write_text(first_block("yaml"))
    shell(first_block("sh"), study)
    promised = re.findall(r"^\| `((?:figures|tables)/\S+)`", PAGE, flags=re.M)
    assert len(promised) == 3 and all((study / "reports" / name).exists() for name in promised)
    assert 0 < pd.read_csv(study / "reports/tables/mine--comparison.csv")["p_value"][0] <= 1

    (usual, sparse), stored = results(), set((study / "results/runs").iterdir())
    (study / "mine.py").write_text(first_block("python").replace("0.1", "0.25"))
    shell(first_block("sh"), study)
    assert len(set((study / "results/runs").iterdir()) - stored) == 1
    assert results()[0] == usual and results()[1] != sparse
