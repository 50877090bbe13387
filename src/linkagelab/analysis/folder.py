"""An analysis's folder: its files are replaced together, and a user's own are never touched."""

import os
import shutil
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

from linkagelab.pipeline.cache.files import write_text
from linkagelab.pipeline.saved import is_model
from linkagelab.report import finding_tables

MODEL, PAGE = "model.json", "index.html"
TABLES = {f"{name}.csv": columns for name, columns in finding_tables.TABLES.items()}
FILES = (MODEL, *TABLES, PAGE)  # the first marks the folder as ours


def check_folder(folder: Path, source: Path) -> None:
    """Raise now whatever would stop `replace_files` later. Leaves nothing behind."""
    nearest = next(path for path in (folder, *folder.absolute().parents) if os.path.lexists(path))
    if not nearest.is_dir():
        raise ValueError(f"{nearest} is a file; the results need a folder.")
    with _naming(folder):
        for name in FILES:
            path = folder / name
            if path.resolve() == source.resolve():
                raise ValueError(f"the results would overwrite {source}. Choose another folder.")
            if not os.path.lexists(path):
                continue
            if not _is_ours(path):
                raise ValueError(
                    f"{path} is not from an earlier analysis, and would be overwritten. "
                    "Move it, or choose another folder."
                )
            if not os.access(path, os.W_OK):
                raise PermissionError(f"{name} is write-protected")
        with tempfile.TemporaryDirectory(prefix=".analysis-", dir=nearest) as trial:
            write_text(Path(trial, MODEL), "{}")


def replace_files(folder: Path, contents: Mapping[str, str]) -> None:
    """All old files leave before a new one enters, so not even a crash mixes two analyses."""
    with _naming(folder):
        folder.mkdir(parents=True, exist_ok=True)
        staging = Path(tempfile.mkdtemp(prefix=".analysis-", dir=folder))
        present = [name for name in reversed(FILES) if (folder / name).exists()]
        moves = [(folder / name, staging / f"old-{name}") for name in present]
        moves += [(staging / name, folder / name) for name in FILES]
        begun = []
        try:
            for name in FILES:
                write_text(staging / name, contents[name])
            for source, destination in moves:
                begun.append((source, destination))
                source.replace(destination)
        except BaseException:
            for source, destination in reversed(begun):
                if not os.path.lexists(source):
                    destination.replace(source)
            shutil.rmtree(staging)  # not reached, and so kept, if an old file could not return
            raise
        shutil.rmtree(staging)


def _is_ours(path: Path) -> bool:
    model = path.with_name(MODEL)
    if not (path.is_file() and model.is_file() and is_model(model.read_bytes())):
        return False
    if path.name not in TABLES:
        return True
    with path.open("rb") as table:  # not every release wrote every table
        return ",".join(TABLES[path.name][:3]).encode() in table.readline()


@contextmanager
def _naming(folder: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise OSError(f"cannot write the results to {folder}: {error.strerror or error}.") from None
