"""Hashes of data files. Every job asks for them, so a large file is read once for each change."""

import hashlib
import json
import os
import time
from contextlib import suppress
from pathlib import Path

from linkagelab.pipeline.cache.files import file_digests, write_json

MEMORY = Path(".snakemake/digests")
LARGE_BYTES = 10_000_000
CLOCK_TICK = 2  # seconds, on the coarsest file systems


def data_digests(path: Path) -> dict[str, str]:
    """As `file_digests`. No program can write to a file and keep its time of change (ctime)."""
    status = path.stat()
    if status.st_size < LARGE_BYTES or path.is_dir():
        return file_digests(path)
    note = MEMORY / hashlib.sha256(os.fsencode(path.resolve())).hexdigest()
    state = [status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns]
    with suppress(OSError, ValueError, TypeError):
        noted_state, digests = json.loads(note.read_bytes())
        if noted_state == state:
            return dict(digests)
    settled = time.time() - status.st_ctime > CLOCK_TICK  # or a next write might keep the times
    digests = file_digests(path)
    if settled:
        write_json(note, [state, digests])
    return digests
