"""All pairs of 10,000 genotypes by 4,000 rows: a whole fit, beside plink's BOOST screen."""

import shutil
import subprocess
import tempfile
import timeit
import tracemalloc
from pathlib import Path

import numpy as np

from benchmarks.timing import Row, cpu_seconds
from linkagelab.interactions.estimator import LinkageClassifier

ROWS, COLUMNS = 4_000, 10_000
PAIR = (1_234, 8_765)
PLINK = "plink1.9"


def run(data: Path | None) -> list[Row]:
    rng = np.random.default_rng(0)
    frequencies = rng.uniform(0.05, 0.5, COLUMNS)
    frequencies[list(PAIR)] = 0.5
    X = np.array([rng.binomial(2, f, ROWS).astype(np.uint8) for f in frequencies]).T.copy()
    y = (rng.random(ROWS) < 0.4 + 0.2 * (X[:, PAIR].sum(1) % 2)).astype(int)
    model = LinkageClassifier(random_state=0).fit(X[:, PAIR], y)  # loads the kernels
    seconds = cpu_seconds(lambda: model.fit(X, y))
    note = f"{'found' if model.groups_ == [PAIR] else 'MISSED'} the planted pair"
    peer = _plink(X, y) if shutil.which(PLINK) else None
    tracemalloc.start()
    model.fit(X, y)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    one, two = (_wall_seconds(X, y, threads) for threads in (1, 2))
    case = f"{ROWS:,} x {COLUMNS:,}"
    return [
        Row(case, seconds, "s", "plink --fast-epistasis boost", peer, note),
        Row(f"{case}, n_jobs=2, wall clock", two, "s", "n_jobs=1", one),
        Row(f"{case}, peak allocation", peak / 2**20, "MB"),
    ]


def _wall_seconds(X: np.ndarray, y: np.ndarray, threads: int) -> float:
    model = LinkageClassifier(n_jobs=threads, random_state=0)
    return min(timeit.repeat(lambda: model.fit(X, y), number=1, repeat=2))


def _plink(X: np.ndarray, y: np.ndarray) -> float:
    pairs_of_bits = np.array([3, 2, 0], np.uint8)[X.T].reshape(COLUMNS, -1, 4)
    packed = (pairs_of_bits << np.array([0, 2, 4, 6], np.uint8)).sum(2, dtype=np.uint8)
    with tempfile.TemporaryDirectory() as folder:
        stem = Path(folder) / "study"
        stem.with_suffix(".bed").write_bytes(b"\x6c\x1b\x01" + packed.tobytes())
        stem.with_suffix(".bim").write_text(
            "".join(f"1 s{j} 0 {j + 1} A C\n" for j in range(COLUMNS))
        )
        stem.with_suffix(".fam").write_text(
            "".join(f"{i} {i} 0 0 1 {c + 1}\n" for i, c in enumerate(y, 1))
        )
        command = [PLINK, "--bfile", str(stem), "--out", str(stem), "--fast-epistasis", "boost"]
        command += ["--threads", "1", "--memory", "2000"]
        return cpu_seconds(lambda: subprocess.run(command, check=True, capture_output=True))
