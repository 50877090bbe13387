"""The docs' examples and links, the direction of imports, and names."""

import ast
import re
import sys
from collections import Counter
from graphlib import TopologicalSorter
from pathlib import Path

import pytest

from linkagelab.pipeline.cache.fingerprints import LIBRARIES
from linkagelab.sources import PACKAGE, files_of, imports_of, syntax

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
LAYERS = [
    {"drawing", "sources", "traits", "wording", "workflow"},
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
    {"cli", "__init__"},
]


def examples(page):
    return re.findall(r"^```python\n(.*?)^```", page.read_text(), flags=re.S | re.M)


@pytest.mark.parametrize("page", list(filter(examples, PAGES)), ids=lambda page: page.name)
def test_the_examples_run(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(ROOT)
    (tmp_path / "examples").symlink_to(ROOT / "examples")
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


def imported_by(path):
    """A module's name in a string counts too: a job or `import_module` will import it."""
    names = (
        n for n in (*imports_of(path), *syntax(path).strings) if re.match(r"linkagelab\.\w", n)
    )
    return {files[-1] for name in names if (files := files_of(name.partition(":")[0]))} - {path}


def test_imports_run_one_way():
    def part(path):
        return path.relative_to(PACKAGE).parts[0].removesuffix(".py")

    height = {name: level for level, names in enumerate(LAYERS) for name in names}
    graph = {path: imported_by(path) for path in PACKAGE.rglob("*.py")}
    TopologicalSorter(graph).prepare()  # raises on a cycle
    for path, imports in graph.items():
        for other in imports:
            assert part(path) == part(other) or height[part(other)] < height[part(path)], (
                path,
                other,
            )


def test_no_two_classes_share_a_name():
    trees = (ast.parse(path.read_bytes()) for path in PACKAGE.rglob("*.py"))
    names = Counter(n.name for tree in trees for n in ast.walk(tree) if isinstance(n, ast.ClassDef))
    assert [name for name, count in names.items() if count > 1] == []


def test_every_library_that_can_change_a_result_enters_the_keys():
    plumbing = {"annotated_types", "filelock", "joblib", "markupsafe", "platformdirs", "pydantic"}
    plumbing |= {"llvmlite", "pydantic_core", "threadpoolctl", "tqdm", "yaml"}
    imported = {n.partition(".")[0] for path in PACKAGE.rglob("*.py") for n in imports_of(path)}
    others = imported - sys.stdlib_module_names - plumbing - {"linkagelab"}
    assert not others - LIBRARIES.keys()
