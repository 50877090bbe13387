"""Copies a finished report from the cache to the folder that people read and commit."""

import filecmp
import json
from pathlib import Path

from linkagelab.pipeline.cache import checksums
from linkagelab.pipeline.cache.files import copy_file, visible_files, write_json


def run(receipt: Path, source: str, destination: str, ledger: str, resting: list[str]) -> None:
    """The ledger lists our own earlier files, which are the only ones ever removed.

    The files of `resting` experiments, declared but not run this time, stay.
    """
    earlier = set(json.loads(Path(ledger).read_bytes())) if Path(ledger).exists() else set()
    kept = {name for name in earlier if Path(name).stem.partition("--")[0] in resting}
    for name in outdated(Path(source), Path(destination)):
        copy_file(Path(source, name), Path(destination, name))
    current = kept.union(visible_files(Path(source)))
    for name in earlier - current:
        Path(destination, name).unlink(missing_ok=True)
    checksums.forget(Path(ledger))
    write_json(Path(ledger), sorted(current))
    checksums.record(Path(ledger))
    receipt.touch()


def outdated(source: Path, destination: Path) -> list[str]:
    """The report's files that the destination lacks, or holds with other contents."""
    return [
        name
        for name in visible_files(source)
        if not (destination / name).is_file()
        or not filecmp.cmp(source / name, destination / name, shallow=False)
    ]
