"""Keys follow what code says, not how it is written."""

import pytest

from linkagelab.pipeline.cache import fingerprints
from linkagelab.pipeline.cache.fingerprints import Needs, fingerprint
from linkagelab.sources import digest, walk_imports


@pytest.fixture
def key(tmp_path):
    def of(source):
        (tmp_path / "code.py").write_text(source)
        return digest([tmp_path / "code.py"])

    return of


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("x = f(1, 'a')", '# why\n\nx = f(\n    1,\n    "a",\n)  # and how\n'),
        ("x = 1000", "x = (1_000)"),
        ("def f(): return 1", '"""A module."""\ndef f():\n    """One."""\n    return 1'),
        ("class A: pass", 'class A:\n    """Empty."""'),
    ],
)
def test_a_clean_up_keeps_the_key(key, before, after):
    assert key(before) == key(after)


def test_every_change_of_meaning_changes_the_key(key):
    programs = [
        *("x = 1", "x = 1.0", "x = True", "x = '1'", "x = b'1'", "x = None", "y = 1", "x = y"),
        *("x = 'y'", "x = a - b", "x = b - a", "x = a + b", "x = a[1:]", "x = a[:1]"),
        *("x = [[a], b]", "x = [[a, b]]", "x = [a, [b]]", "x = {**a, b: c}", "x = {b: a, **c}"),
        *("if a:\n b\n c", "if a:\n b\nc", "if a:\n b\nelse:\n c"),
        *("x = lambda: 'a'", "x = lambda: 'b'", "import a", "import a as b", "from . import a"),
        *("def f(*, a=1, b): pass", "def f(*, a, b=1): pass"),
    ]
    assert len(set(map(key, programs))) == len(programs)


def test_the_walk_follows_relative_and_nested_imports(tmp_path):
    (tmp_path / "own").mkdir()
    for name, source in {
        "own/__init__.py": "",
        "own/a.py": "from . import b\ndef f():\n    import helper, numpy.linalg",
        "own/b.py": "from .a import f\nfrom linkagelab.xcs import estimator",
        "own/unused.py": "",
        "helper.py": "",
    }.items():
        (tmp_path / name).write_text(source)
    files, outside = walk_imports("own.a", tmp_path)
    assert {path.name for path in files} == {"__init__.py", "a.py", "b.py", "helper.py"}
    assert outside == {"linkagelab", "numpy"}


@pytest.mark.parametrize(
    ("library", "changed"),
    [
        ("pyarrow", {"file"}),
        ("python-calamine", {"file"}),
        ("numpy", {"file", "gather"}),
        ("matplotlib", set()),
    ],
)
def test_an_upgraded_library_changes_the_keys_of_the_jobs_that_use_it(
    library, changed, monkeypatch
):
    def keys():
        for memory in (fingerprint, fingerprints._module_digest):
            memory.cache_clear()
        modules = {"file": "origins.file", "gather": "jobs.gather"}
        return {
            (name, fingerprint(Needs((f"linkagelab.pipeline.{module}",))))
            for name, module in modules.items()
        }

    installed = fingerprints._version
    with monkeypatch.context() as patch:
        patch.setattr(fingerprints, "_version", lambda p: "99" if p == library else installed(p))
        upgraded = keys()
    assert {name for name, _ in upgraded - keys()} == changed
