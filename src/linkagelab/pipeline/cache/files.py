"""Hashing files, and writing them so that a crash or a full disk never leaves a partial one."""

import dataclasses
import hashlib
import json
import os
import shutil
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any


@contextmanager
def atomic(path: Path) -> Iterator[Path]:
    """Yields a temporary path to write, which becomes `path` only once it is whole."""
    temporary = _beside(path)
    try:
        yield temporary
        _flush(temporary)
        temporary.replace(path)
    finally:
        temporary.unlink(missing_ok=True)


@contextmanager
def atomic_folder(path: Path) -> Iterator[Path]:
    """Yields an empty folder to fill, which becomes `path` only once it is whole."""
    temporary = _beside(path)
    temporary.mkdir()
    try:
        yield temporary
        for file in filter(Path.is_file, temporary.rglob("*")):
            _flush(file)
        temporary.replace(path)
    finally:
        shutil.rmtree(temporary, ignore_errors=True)


def write_text(path: Path, text: str) -> None:
    with atomic(path) as temporary:
        temporary.write_text(text, encoding="utf-8", newline="")


def write_json(path: Path, value: Any) -> None:
    """Write plain data, dataclasses included."""
    write_text(path, json.dumps(value, default=_plain, separators=(",", ":")))


def copy_file(source: Path, destination: Path) -> None:
    with atomic(destination) as temporary:
        shutil.copyfile(source, temporary)


def visible_files(folder: Path) -> list[str]:
    """Their paths within the folder."""
    files = (path for path in folder.rglob("[!.]*") if path.is_file())
    return sorted(path.relative_to(folder).as_posix() for path in files)


def file_digests(path: Path) -> dict[str, str]:
    """The SHA-256 of each file in a folder, or of one file, under the name "."."""
    digests = {}
    for name in visible_files(path) if path.is_dir() else ["."]:
        with (path / name).open("rb") as file:
            digests[name] = hashlib.file_digest(file, "sha256").hexdigest()
    return digests


def _flush(file: Path) -> None:
    with file.open("rb+") as written:
        os.fsync(written.fileno())


def _beside(path: Path) -> Path:
    path.parent.mkdir(parents=True, exist_ok=True)
    return path.with_name(f".{path.stem}.{uuid.uuid4().hex[:8]}{path.suffix}")


def _plain(record: Any) -> Any:
    if hasattr(record, "tolist"):  # NumPy's numbers and arrays
        return record.tolist()
    return {field.name: getattr(record, field.name) for field in dataclasses.fields(record)}
