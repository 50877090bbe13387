import html
import json
import re
import subprocess
from dataclasses import replace

import pandas as pd
import pytest

from linkagelab.pipeline.config.schema import EXHIBITS
from linkagelab.pipeline.records import Fold, ModelSummary, Validation
from linkagelab.pipeline.results import Series
from linkagelab.report import exhibits

AWKWARD = "=<b>$x^{2$ & [a](b)_%"
MEASURE = """
<iframe style="width: {width}px; height: 800px; border: 0" srcdoc="{page}" onload="
  const page = this.contentDocument;
  page.querySelectorAll('details').forEach(details => details.open = true);
  const all = selector => [...page.querySelectorAll(selector)];
  document.title = JSON.stringify({{
    overflow: page.documentElement.scrollWidth - page.documentElement.clientWidth,
    images: all('img').map(image => image.naturalWidth && image.clientWidth),
    contents: page.querySelector('nav').offsetWidth > 0,
    lost: all('nav a').filter(link => !page.querySelector(link.hash)).length,
    scrolling: all('.scroll').filter(box => box.scrollWidth > box.clientWidth + 1).length,
  }})"></iframe>
"""


def contents(folder):
    return {str(p.relative_to(folder)): p.read_bytes() for p in folder.rglob("*") if p.is_file()}


def test_every_exhibit_of_the_config_is_drawn(made_up, write_report):
    assert set(exhibits.EXHIBITS) == set(EXHIBITS)
    folder = write_report(made_up(list(EXHIBITS)))
    for path in re.findall(r"\]\((.+?)\)", (folder / "README.md").read_text("utf-8")):
        assert (folder / path).is_file() and (folder / path).with_suffix(".pdf").is_file()
    table = pd.read_csv(folder / "tables/table-3.csv")
    wrong = table[table["prediction"] != table["printed_prediction"]]
    assert wrong[["condition", "action", "verdict"]].to_numpy().tolist() == [
        ["0#11##", 0, "misprint"]
    ]
    assert not re.search(r'(src|href)="(?!data:|#)', (folder / "index.html").read_text("utf-8"))


def test_seconds_change_only_the_page_and_the_timing_files(made_up, write_report):
    experiments = made_up(["guided-block-size"])
    first, second = (contents(write_report(experiments, seconds)) for seconds in (1.0, 3.0))
    changed = {name for name in first if first[name] != second[name]}
    assert changed == {"index.html", *(name for name in first if "--timings." in name)}


def test_the_prose_follows_the_results(made_up, write_report):
    outcomes = {"informed": [300_000] * 10, "mutation-only": [600_000] * 10, "uniform": [9e6] * 10}
    folder = write_report(made_up(["figure-1", "xcs-more-runs"], outcomes))
    page = (folder / "README.md").read_text("utf-8")
    assert "informed needs 300k steps" in page and "uniform ends unsolved" in page
    failures = page.split("### What did not reproduce")[1].split("<details>")[0]
    assert "Mutation alone is strongly delayed" in failures and "uniform" not in failures
    table = pd.read_csv(folder / "tables/figure-1.csv").set_index("learner")
    assert table.loc["informed", ["runs", "solved", "median_steps"]].tolist() == [10, 10, 300_000]


def test_a_users_experiment_gets_no_verdict_and_keeps_its_names(
    default_config, made_up, write_report
):
    default_config["problems"][AWKWARD] = {"high": "parity", "blocks": 6}
    default_config["learners"][f"_{AWKWARD}"] = {"type": "c45"}
    default_config["experiments"]["mine"] = {
        "protocol": "cross-validation",
        "problems": [AWKWARD],
        "learners": ["gesmc", f"_{AWKWARD}"],
    }
    (mine,) = made_up(["mine"], {"gesmc": [20, 21] * 5})
    mine.data[AWKWARD] = replace(mine.data[AWKWARD], columns=[AWKWARD] * 6, notes=[AWKWARD])
    folder = write_report([mine])
    page = (folder / "index.html").read_text("utf-8")
    assert "<b>" not in page and "Scorecard" not in page
    assert f"by _{AWKWARD}. Significantly worse: gesmc." in html.unescape(page)
    assert pd.read_csv(folder / "claims.csv").empty
    table = pd.read_csv(folder / "tables/mine.csv")
    assert table.loc[0, ["problem", "error_mean", "error_std"]].tolist() == [
        f"'{AWKWARD}",
        20.5,
        0.53,
    ]


@pytest.mark.system
def test_the_page_fits_a_wide_and_a_narrow_browser(made_up, write_report, tmp_path):
    page = (write_report(made_up()) / "index.html").read_text("utf-8")
    wide, narrow = (measure(page, width, tmp_path) for width in (1400, 375))
    for view in (wide, narrow):
        assert view["overflow"] == view["lost"] == 0
        assert len(view["images"]) > 20 and min(view["images"]) >= 300
    assert wide["contents"] and not narrow["contents"]
    assert wide["scrolling"] == 0


def measure(page, width, folder):
    """Lay the page out in Chromium, within a frame: a window cannot be as narrow as a phone."""
    frame = folder / "frame.html"
    frame.write_text(MEASURE.format(width=width, page=html.escape(page)), "utf-8-sig")
    command = [
        "chromium",
        "--headless",
        "--no-sandbox",
        "--disable-gpu",
        "--disable-background-networking",
        "--host-resolver-rules=MAP * ~NOTFOUND",
        f"--user-data-dir={folder / 'profile'}",
        "--dump-dom",
        frame.as_uri(),
    ]
    dom = subprocess.run(command, capture_output=True, check=True, timeout=120).stdout.decode()
    return json.loads(re.search("<title>({.*?})</title>", dom)[1])


def test_one_learner_with_one_fold_and_no_size(made_up, write_report):
    (results,) = made_up(["mux6-groups"])
    lone = Series(
        "mux6-padded",
        "gesmc-slides",
        [],
        [
            Validation(
                0, 0, [Fold(9, 4, {"error": 0.25, "balanced_accuracy": 0.75}, ModelSummary())], None
            )
        ],
    )
    folder = write_report([replace(results, series=[lone])])
    assert "gesmc-slides has an error of 25.00%" in (folder / "README.md").read_text("utf-8")
    assert not (folder / "tables/mux6-groups--comparison.csv").exists()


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
    page = (write_report(made_up(["mine"], outcomes)) / "README.md").read_text("utf-8")
    assert re.findall("- Without .*", page) == [
        "- Without being told the true blocks, steps go from 100k (told) to 120k (found).",
        "- Without block-wise mutation, steps go from 100k (told) to 400k (plain).",
    ]
