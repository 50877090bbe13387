"""Second copies of the batches that a cluster finishes.

When one job of a group fails, Snakemake removes the outputs of them all. The copies lie in a folder
of the results, under the same paths as the originals.
"""

import shutil
from pathlib import Path

from linkagelab.pipeline.cache.files import copy_file, visible_files


def keep(outputs: list[Path], spares: Path) -> None:
    for output in outputs:
        copy_file(output, _spare(output, spares))


def take(outputs: list[Path], spares: Path) -> bool:
    """Puts a job's outputs back, if an earlier attempt of its group made them all."""
    if made := all(_spare(output, spares).is_file() for output in outputs):
        for output in outputs:
            copy_file(_spare(output, spares), output)
    return made


def restore_all(spares: Path) -> None:
    """Puts back whatever Snakemake has removed, and drops the copies."""
    for name in visible_files(spares):
        if not (spares.parent / name).exists():
            copy_file(spares / name, spares.parent / name)
    shutil.rmtree(spares, ignore_errors=True)


def _spare(output: Path, spares: Path) -> Path:
    return spares / output.relative_to(spares.parent)
