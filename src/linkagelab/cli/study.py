"""`linkagelab init`: a folder that holds only a short Snakefile and its user's own files."""

import hashlib
import itertools
import os
import shutil
from pathlib import Path

from linkagelab.pipeline.cache.files import write_text
from linkagelab.workflow import HOME

USERS_FOLDERS = ("config", "examples", "profiles", "workflow/profiles")
PUBLISHED = "config/published.yaml"
# What version 0.1.0 also copied into a study, and the start of each file's SHA-256.
COPIED_BY_0_1 = {
    "Snakefile": "204eea4cb92d",
    "config/published.yaml": "e3b5fd4f8ca4",
    "workflow/rules/aggregate.smk": "14aa0905d967",
    "workflow/rules/common.smk": "ed52ffa92d9f",
    "workflow/rules/datasets.smk": "81ee6bb96ba4",
    "workflow/rules/report.smk": "6beb99f5a952",
    "workflow/rules/train.smk": "085498bcdb3c",
}


def create(folder: Path) -> str:
    """Returns what to tell the user."""
    paths = (path for part in USERS_FOLDERS for path in sorted((HOME / part).rglob("*")))
    files = [p.relative_to(HOME) for p in paths if p.is_file() and "__pycache__" not in p.parts]
    files.remove(Path(PUBLISHED))
    if taken := [name for name in (Path("Snakefile"), *files) if os.path.lexists(folder / name)]:
        advice = ". To convert this study, add --upgrade" if _has_copied_rules(folder) else ""
        raise FileExistsError(f"{folder / taken[0]} exists already; nothing was written{advice}")
    for name in files:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(HOME / name, folder / name)  # without a read-only install's mode
    _write_snakefile(folder)
    return f"Created a study in {folder}. In that folder, run: snakemake --cores 8"


def upgrade(folder: Path) -> str:
    """Sets aside what an earlier `init` copied from the package. Returns what to tell the user."""
    if b"linkagelab.workflow" in _snakefile(folder):
        return f"The study in {folder} is up to date."
    if not _has_copied_rules(folder):
        raise ValueError(f"{folder} is no study made by `linkagelab init`; nothing was changed")
    present = [name for name in COPIED_BY_0_1 if (folder / name).is_file()]
    edited = [name for name in present if not _is_as_copied(folder, name)]
    saved = _new_folder(folder / "before-upgrade")
    for name in present:
        (saved / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy2(folder / name, saved / name)
    for name in present:
        if name != "Snakefile":
            (folder / name).unlink()
    rules = folder / "workflow/rules"
    if rules.is_dir() and not any(rules.iterdir()):
        rules.rmdir()
    _write_snakefile(folder)  # last, so that a stopped upgrade can be repeated
    lines = [f"Upgraded the study in {folder}. The files it no longer uses are in {saved}."]
    lines += [f"You had edited {name}: carry over what you still need." for name in edited]
    return "\n".join(lines)


def _write_snakefile(folder: Path) -> None:
    """The checkout's own, but with the rules of whichever version is installed."""
    text = (HOME / "Snakefile").read_text().replace('"workflow/rules/all.smk"', "RULES")
    write_text(folder / "Snakefile", f"from linkagelab.workflow import RULES\n\n\n{text}")


def _snakefile(folder: Path) -> bytes:
    return (folder / "Snakefile").read_bytes() if (folder / "Snakefile").is_file() else b""


def _has_copied_rules(folder: Path) -> bool:
    """A checkout of that version has the same Snakefile, but its rules are the originals."""
    includes = all(name.encode() in _snakefile(folder) for name in ("common.smk", "train.smk"))
    return includes and not (folder / "src/linkagelab").exists()


def _is_as_copied(folder: Path, name: str) -> bool:
    return hashlib.sha256((folder / name).read_bytes()).hexdigest().startswith(COPIED_BY_0_1[name])


def _new_folder(path: Path) -> Path:
    numbered = (path.with_name(f"{path.name}-{number}") for number in itertools.count(2))
    free = next(p for p in itertools.chain([path], numbered) if not os.path.lexists(p))
    free.mkdir()
    return free
