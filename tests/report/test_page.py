import html
import json
import re
import subprocess

import pandas as pd
import pytest

from linkagelab.pipeline.config.schema import EXHIBITS
from linkagelab.report import exhibits, outline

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
    for page in [*folder.glob("*.md"), *folder.glob("*.html")]:
        pattern = (
            r"(?<!\\)\]\((.+?)\)" if page.suffix == ".md" else r'(?:src|href)="(?!data:|#)(.+?)"'
        )
        paths = re.findall(pattern, page.read_text("utf-8"))
        assert paths and all((folder / path).is_file() for path in paths)
        assert page.suffix == ".md" or not any(path.endswith((".md", ".png")) for path in paths)
    table = pd.read_csv(folder / "tables/table-3.csv")
    wrong = table[table["prediction"] != table["printed_prediction"]]
    assert wrong[["condition", "action", "verdict"]].to_numpy().tolist() == [
        ["0#11##", 0, "misprint"]
    ]


def test_seconds_change_only_the_page_and_the_timing_files(made_up, write_report):
    experiments = made_up(["guided-block-size"])
    first, second = (contents(write_report(experiments, seconds)) for seconds in (1.0, 3.0))
    changed = {name for name in first if first[name] != second[name]}
    assert changed == {"extensions.html", *(name for name in first if "--timings." in name)}


def test_the_front_page_follows_the_results(made_up, write_report):
    outcomes = {"informed": [300_000] * 30, "mutation-only": [600_000] * 30, "uniform": [9e6] * 30}
    folder = write_report(made_up(["figure-1", "xcs-more-runs"], outcomes))
    front = (folder / "README.md").read_text("utf-8")
    findings = front.split("## Findings")[1].split("\n## ")[0]
    assert "needs 300k steps with Informed crossover" in findings
    assert "is still unsolved after 1.5M with Uniform crossover" in findings
    assert "pictures of the studies' figures were unavailable" in front
    assert "damage in our copy" in front and "because they reproduce" in front
    scorecard = (folder / "scorecard.md").read_text("utf-8")
    failures = scorecard.split("## Not reproduced")[1].split("\n## ")[0]
    assert "strongly delayed" in failures and "niform" not in failures
    table = pd.read_csv(folder / "tables/figure-1.csv").set_index("learner")
    assert table.loc["informed", ["runs", "solved", "median_steps"]].tolist() == [10, 10, 300_000]


def test_the_outline_names_the_configs_experiments(default_config):
    folded = {name for topic in outline.TOPICS for name in topic.experiments}
    experiments = default_config["experiments"]
    titled = {name for name, entry in experiments.items() if "title" in entry}
    assert set(outline.TITLES) <= set(experiments) <= {*outline.TITLES, *folded, *titled}


@pytest.mark.system
def test_the_front_page_is_short_and_no_prose_shows_a_key(whole_report, default_config):
    assert len((whole_report / "README.md").read_text("utf-8").splitlines()) < 400
    keys = [
        key for key in default_config["learners"] if re.search(r"\d|^(given|gesmc|default)-", key)
    ]
    for name in ("README", "scorecard", "xcs-study", "gesmc-study", "extensions"):
        page = (whole_report / f"{name}.md").read_text("utf-8")
        prose = re.sub(r"\]\(.*?\)|under tables/.*", "", page)
        assert not [
            key for key in keys if re.search(rf"(?<![\w-]){re.escape(key)}(?![\w-])", prose)
        ]


@pytest.mark.system
@pytest.mark.parametrize("name", ["index", "scorecard", "xcs-study", "gesmc-study", "extensions"])
def test_each_page_fits_a_wide_and_a_narrow_browser(name, whole_report, tmp_path):
    page = (whole_report / f"{name}.html").read_text("utf-8")
    wide, narrow = (measure(page, width, tmp_path) for width in (1400, 375))
    for view in (wide, narrow):
        assert view["overflow"] == view["lost"] == 0
        assert name == "scorecard" or (len(view["images"]) > 5 and min(view["images"]) >= 300)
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
