"""A hidden file beside each result holds its checksums, so that damage is found before use."""

import json
import shutil
from collections.abc import Iterable, Iterator
from pathlib import Path

from linkagelab.pipeline.cache.files import file_digests, write_json


def record(result: Path) -> None:
    write_json(_checksum_file(result), file_digests(result))


def forget(result: Path) -> None:
    _checksum_file(result).unlink(missing_ok=True)


def remove_damaged(results: Iterable[str | Path]) -> Iterator[tuple[Path, Path]]:
    """Yields each file or folder that it removes, with the file that was not as written."""
    for result in map(Path, results):
        if result.exists() and (damaged := _damaged_file(result)):
            if result.is_dir():
                shutil.rmtree(result)
            else:
                result.unlink()
            yield result, damaged


def _damaged_file(result: Path) -> Path | None:
    try:
        written = dict(json.loads(_checksum_file(result).read_bytes()))
    except FileNotFoundError:  # a job is just writing it
        return None
    except (ValueError, TypeError):
        return _checksum_file(result)
    found = file_digests(result)
    return next((result / n for n in written | found if written.get(n) != found.get(n)), None)


def _checksum_file(result: Path) -> Path:
    return result.with_name(f".{result.name}.sha256")
