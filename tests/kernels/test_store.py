"""The cache of compiled kernels: never stale, and never a reason for a fit to fail."""

import errno
import fcntl
import importlib
import os
import pwd
import sys
import threading

import numba
import pytest
from numba.core.compiler_lock import global_compiler_lock

import linkagelab
from linkagelab import sources
from linkagelab.kernels import store

CALLEE = "from linkagelab.kernels.jit import kernel\n@kernel\ndef step(x):\n    return x + 1\n"
CALLER = (
    "from linkagelab.callee import step\n"
    "from linkagelab.kernels.jit import kernel\n"
    "@kernel\ndef twice(x):\n    return step(step(x))\n"
)


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.setattr(numba.config, "CACHE_DIR", str(tmp_path / "cache"))
    monkeypatch.setattr(numba.config, "reload_config", lambda: None)
    store._tell.cache_clear()
    return tmp_path / "cache"


@pytest.fixture
def load(folder, tmp_path, monkeypatch):
    """Imports a kernel and its callee afresh, as two modules of the package in a new place."""
    places = (tmp_path / f"place-{number}" for number in range(100))

    def fresh(callee=CALLEE, caller=CALLER):
        package = next(places) / "linkagelab"
        package.mkdir(parents=True)
        for name, source in (("callee", callee), ("caller", caller)):
            (package / f"{name}.py").write_text(source)
            sys.modules.pop(f"linkagelab.{name}", None)
        monkeypatch.setattr(linkagelab, "__path__", [str(package), str(sources.PACKAGE)])
        monkeypatch.setattr(
            store, "source_files", lambda name: sources.walk_imports(name, package.parent)[0]
        )
        store._code_key.cache_clear()
        return importlib.import_module("linkagelab.caller").twice

    yield fresh
    for name in ("callee", "caller"):
        del sys.modules[f"linkagelab.{name}"]
        delattr(linkagelab, name)


def answer_and_source(twice, x=1):
    return twice(x), "compiled" if twice.stats.cache_misses else "loaded"


def test_only_a_change_of_code_or_types_compiles_again(load):
    assert answer_and_source(load()) == (3, "compiled")
    tidied = [f'"""A docstring."""\n\n\n{source}# a comment\n' for source in (CALLEE, CALLER)]
    assert answer_and_source(load(*tidied)) == (3, "loaded")
    assert answer_and_source(load(), 0.5) == (2.5, "compiled")
    assert answer_and_source(load(CALLEE.replace("+ 1", "+ 5"))) == (11, "compiled")


@pytest.mark.parametrize(
    "damage",
    [lambda data: b"", lambda data: data[:999], lambda data: data[:999] + b"\xf4" + data[1000:]],
    ids=["emptied", "cut", "one byte"],
)
def test_a_damaged_file_is_replaced(load, folder, damage):
    load()(1)
    for path in filter(os.path.isfile, folder.rglob("*")):
        path.write_bytes(damage(path.read_bytes()))
    assert answer_and_source(load()) == (3, "compiled")
    assert answer_and_source(load()) == (3, "loaded")


def test_a_folder_that_cannot_be_made_costs_only_time(load, folder, capsys):
    folder.write_text("a file")
    assert answer_and_source(load()) == (3, "compiled")
    assert capsys.readouterr().err.count("set NUMBA_CACHE_DIR") == 1


def test_a_read_only_folder_is_read(load, monkeypatch):
    def refuse(*_, **__):
        raise OSError(errno.EROFS, "Read-only file system")

    load()(1)
    twice = load()
    for owner, name in ((store, "FileLock"), (store.Path, "write_bytes"), (store.Path, "mkdir")):
        monkeypatch.setattr(owner, name, refuse)  # permissions would not stop root
    assert answer_and_source(twice) == (3, "loaded")
    assert answer_and_source(twice, 0.5) == (2.5, "compiled")


def test_a_user_without_a_home_gets_no_stray_folder(load, tmp_path, monkeypatch):
    monkeypatch.setattr(numba.config, "CACHE_DIR", "")
    monkeypatch.setattr(pwd, "getpwuid", {}.__getitem__)
    for name in ("HOME", "XDG_CACHE_HOME", "NUMBA_CACHE_DIR"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.chdir(tmp_path)
    assert answer_and_source(load()) == (3, "compiled")
    assert [path.name for path in tmp_path.iterdir()] == ["place-0"]


@pytest.mark.filterwarnings("ignore:flock")
@pytest.mark.parametrize("code", [errno.ENOSYS, errno.ENOLCK, errno.EOPNOTSUPP])
def test_a_file_system_without_locks_still_keeps_kernels(load, monkeypatch, code):
    def refuse(*_):
        raise OSError(code, os.strerror(code))

    monkeypatch.setattr(fcntl, "flock", refuse)
    assert answer_and_source(load()) == (3, "compiled")
    assert answer_and_source(load()) == (3, "loaded")


def test_a_thread_holds_no_file_lock_while_it_waits_for_the_compiler(load, folder):
    """If it did, it would block the thread that has the compiler and needs the same kernel."""
    twice = load()
    answers = []
    waiting = threading.Thread(target=lambda: answers.append(twice(1)), daemon=True)
    with global_compiler_lock:
        waiting.start()
        waiting.join(0.3)
        assert not list(folder.rglob("*.lock"))
        answers.append(twice(1))
    waiting.join(30)
    assert answers == [3, 3]
