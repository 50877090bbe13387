"""Two threads against one, and a genome from its .bed to the page. Both need two idle cores."""

import subprocess
import sys
import tempfile
import time
import timeit
from functools import partial
from pathlib import Path

import pandas as pd
import psutil

from benchmarks.genotypes import PAIR, ROWS, study
from benchmarks.plink_files import write_bed
from benchmarks.timing import Row
from linkagelab import LinkageClassifier


def run(data: Path | None) -> list[Row]:
    X, y = study(ROWS, 30_000)
    fits = (partial(LinkageClassifier(n_jobs=threads).fit, X, y) for threads in (1, 2))
    one, two = (min(timeit.repeat(fit, number=1, repeat=3)) for fit in fits)
    with tempfile.TemporaryDirectory() as folder:
        bed = write_bed(Path(folder) / "genome", *study(5_000, 100_000))
        command = [Path(sys.executable).with_name("linkagelab"), "analyze", bed, "--jobs", "2"]
        start, peak = time.perf_counter(), 0
        with psutil.Popen([*command, "--out", f"{folder}/out"], stdout=subprocess.DEVNULL) as child:
            while child.poll() is None:
                peak = max(peak, child.memory_info().rss)
                time.sleep(0.02)
        seconds, groups = time.perf_counter() - start, pd.read_csv(f"{folder}/out/groups.csv")
    found = groups.group.tolist() == ["; ".join(f"s{j}" for j in PAIR)]
    note = f"{peak / 1e6:,.0f} MB; {'found' if found else 'MISSED'} the planted pair"
    return [
        Row("30,000 x 4,000, two threads, wall clock", two, "s", "one thread", one),
        Row("100,000 x 5,000 from .bed to the page, wall clock", seconds, "s", note=note),
    ]
