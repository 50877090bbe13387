import errno
import os
from pathlib import Path

import pytest

from linkagelab.analysis import folder
from linkagelab.analysis.analyze import analyze
from linkagelab.analysis.folder import FILES, TABLES, check_folder, replace_files


def results(word):
    headers = {name: ",".join(columns) for name, columns in TABLES.items()}
    headers["model.json"] = '{"format": "linkagelab-analysis", '
    return {name: f"{headers.get(name, '')}\n{word}" for name in FILES}


def held(path):
    return {file.name: file.read_text() for file in path.iterdir()}


def failing(monkeypatch, owner, name, call, error, after=False):
    real, calls = getattr(owner, name), []

    def replacement(*arguments):
        calls.append(arguments)
        if len(calls) != call or after:
            real(*arguments)
        if len(calls) == call:
            raise error

    monkeypatch.setattr(owner, name, replacement)


def test_an_earlier_analysis_is_replaced_even_if_its_model_is_cut_short(tmp_path):
    replace_files(tmp_path, results("old"))
    (tmp_path / "notes.txt").write_text("mine")
    check_folder(tmp_path, Path("table.csv"))
    replace_files(tmp_path, results("new"))
    assert held(tmp_path) == results("new") | {"notes.txt": "mine"}


@pytest.mark.parametrize("call", [1, len(FILES)])
def test_a_full_disk_leaves_the_old_files(tmp_path, monkeypatch, call):
    replace_files(tmp_path, results("old"))
    failing(monkeypatch, folder, "write_text", call, OSError(errno.ENOSPC, "No space left"))
    with pytest.raises(OSError, match=r"cannot write the results to .*: No space left"):
        replace_files(tmp_path, results("new"))
    assert held(tmp_path) == results("old")


@pytest.mark.parametrize("after", [False, True])
def test_ctrl_c_at_any_move_leaves_the_old_files(tmp_path, monkeypatch, after):
    replace_files(tmp_path, results("old"))
    for call in range(1, 3 * len(FILES) + 1):  # a file is written, its forerunner leaves, it enters
        with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
            failing(patch, os, "replace", call, KeyboardInterrupt, after)
            replace_files(tmp_path, results("new"))
        assert held(tmp_path) == results("old")


@pytest.mark.parametrize("name", FILES)
def test_other_files_are_not_overwritten(tmp_path, name):
    (tmp_path / name).write_text("mine")
    with pytest.raises(ValueError, match="not from an earlier analysis"):
        check_folder(tmp_path, Path("table.csv"))


def test_a_users_table_beside_a_version_1_analysis_is_not_overwritten(tmp_path):
    (tmp_path / "model.json").write_bytes(Path(__file__).with_name("model-v1.json").read_bytes())
    (tmp_path / "groups.csv").write_text("group,order,effect,p_value\n")
    check_folder(tmp_path, Path("table.csv"))
    (tmp_path / "candidates.csv").write_text("gene,reason\n")
    with pytest.raises(ValueError, match=r"candidates\.csv is not from an earlier analysis"):
        check_folder(tmp_path, Path("table.csv"))


def test_a_folder_under_a_file_is_refused_before_the_table_is_read(tmp_path):
    (tmp_path / "file").touch()
    with pytest.raises(ValueError, match="the results need a folder"):
        analyze("absent.csv", "target", tmp_path / "file/out")


@pytest.mark.skipif(os.geteuid() == 0, reason="root writes anywhere")
@pytest.mark.parametrize(("locked", "out"), [(".", "."), (".", "new/out"), ("groups.csv", ".")])
def test_write_protection_is_found_before_the_table_is_read(tmp_path, locked, out):
    replace_files(tmp_path, results("old"))
    (tmp_path / locked).chmod(0o500)
    with pytest.raises(OSError, match="cannot write the results"):
        analyze("absent.csv", "target", tmp_path / out)
    (tmp_path / locked).chmod(0o700)
    assert held(tmp_path) == results("old")


def test_a_failed_analysis_makes_no_folder(tmp_path):
    with pytest.raises((OSError, ValueError), match=r"absent\.csv"):
        analyze("absent.csv", "target", tmp_path / "new/out")
    assert not held(tmp_path)
