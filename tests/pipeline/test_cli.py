import runpy
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from linkagelab.cli import main as cli

EXAMPLE = Path(__file__).parents[2] / "examples/greenhouse.csv"


def test_help_imports_nothing_heavy():
    script = (
        "import sys, linkagelab.cli.main as c\nprint(c.make_parser().format_help(), *sys.modules)"
    )
    words = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert {"init", "analyze", "predict"} <= set(words)
    assert not {"numpy", "pandas", "pydantic"} & set(words)


def test_analyze_then_predict(tmp_path, capsys):
    options = ["--target", "outcome", "--drop", "bench", "--nominal", "pot_litres", "--folds", "2"]
    cli.main(["analyze", str(EXAMPLE), *options, "--out", str(tmp_path)])
    assert "watering" in (tmp_path / "groups.csv").read_text()
    capsys.readouterr()
    cli.main(["predict", str(tmp_path / "model.json"), str(EXAMPLE)])
    assert len(capsys.readouterr().out.splitlines()) == 601


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["analyze", "absent.csv", "--target", "outcome"], "absent.csv"),
        (["analyze", str(EXAMPLE), "--target", "outcom"], "'outcome'"),
        (["analyze", str(EXAMPLE), "--target", "t", "--nominal", "a", "--numeric", "a"], "both"),
        (["analyze", str(EXAMPLE), "--target", "outcome", "--alpha", "5"], "between 0 and 1"),
        (["analyze", str(EXAMPLE), "--target", "outcome", "--effort", "nan"], "above 0"),
        (["analyze", str(EXAMPLE), "--target", "outcome", "--folds", "1"], "0 skips it"),
        (["analyze", str(EXAMPLE), "--target", "outcome", "--focus", "sol"], "'sol'"),
        (["predict", "absent.json", str(EXAMPLE)], "absent.json"),
    ],
)
def test_bad_input_gets_one_line(arguments, message, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(SystemExit, match=message) as caught:
        cli.main(arguments)
    assert "\n" not in str(caught.value)


@pytest.mark.parametrize("table", [EXAMPLE, EXAMPLE.with_stem("clinic")], ids=lambda t: t.name)
def test_an_example_table_is_what_its_script_generates(tmp_path, table):
    script = shutil.copy(table.with_suffix(".py"), tmp_path)
    runpy.run_path(script, run_name="__main__")
    assert (tmp_path / table.name).read_text() == table.read_text()
