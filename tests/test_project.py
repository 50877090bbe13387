"""The docs' examples and links, and the direction of imports."""

import re
from graphlib import TopologicalSorter
from pathlib import Path

import pytest

from linkagelab.sources import PACKAGE, files_of, imports_of

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
LAYERS = [
    {"sources", "traits", "wording"},
    {"kernels"},
    {"data", "problems"},
    {"stats"},
    {"interactions", "baselines"},
    {"gesmc", "xcs"},
    {"pipeline"},
    {"notation"},
    {"studies"},
    {"report"},
    {"analysis"},
    {"cli"},
]


def examples(page):
    return re.findall(r"^```python\n(.*?)^```", page.read_text(), flags=re.S | re.M)


@pytest.mark.parametrize("page", list(filter(examples, PAGES)), ids=lambda page: page.name)
def test_the_examples_run(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    namespace = {"__name__": "example"}
    for example in examples(page):
        exec(compile(example, page.name, "exec"), namespace)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for file, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
        target = page.parent / file if file else page
        assert target.exists(), file
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text().lower(), flags=re.M)
            assert anchor in {re.sub(r"[^\w -]", "", h).replace(" ", "-") for h in headings}


def modules_among(names):
    return (
        files[-1] for name in names if name.startswith("linkagelab.") and (files := files_of(name))
    )


def test_imports_run_one_way():
    def part(path):
        return path.relative_to(PACKAGE).parts[0].removesuffix(".py")

    height = {name: level for level, names in enumerate(LAYERS) for name in names}
    graph = {path: set(modules_among(imports_of(path))) for path in PACKAGE.rglob("*.py")}
    TopologicalSorter(graph).prepare()  # raises on a cycle
    for path, imports in graph.items():
        for other in imports:
            assert part(path) == part(other) or height[part(other)] < height[part(path)], path
