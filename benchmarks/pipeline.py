"""The command line and Snakemake as a user calls them, in a study made by `linkagelab init`."""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import yaml

from benchmarks.timing import Row

TOOLS = Path(sys.executable).parent
QUICK = ("snakemake", "--cores", "8", "--configfile", "config/quick.yaml")


def sweep(learners: int, runs: int) -> str:
    rates = [(1 + i) / 1e5 for i in range(learners)]
    experiment = {"problems": ["parity3-mux6"], "learners": ["uniform"], "runs": runs}
    return yaml.safe_dump(
        {
            "learners": {"uniform": {"mutation_rate": rates}},
            "experiments": {"figure-1": experiment},
            "run": ["figure-1"],
        }
    )


def genome(folder: Path, variants: int, people: int) -> str:
    """The config that scans a sparse file of that size, of which planning reads no call."""
    loci = (f"1 s{j} 0 {j + 1} A C\n" for j in range(variants))
    (folder / "study.bim").write_text("".join(loci))
    samples = (f"p{i} p{i} 0 0 1 {1 + i % 2}\n" for i in range(people))
    (folder / "study.fam").write_text("".join(samples))
    (folder / "study.bed").write_bytes(b"\x6c\x1b\x01")
    os.truncate(folder / "study.bed", 3 + variants * -(-people // 4))
    return yaml.safe_dump(
        {
            "problems": {"cohort": {"file": "study.bed"}},
            "experiments": {
                "pairs": {"protocol": "scan", "problems": ["cohort"], "learners": ["linkage"]}
            },
            "run": ["pairs"],
        }
    )


def run(data: Path | None) -> list[Row]:
    environment = {**os.environ, "PATH": f"{TOOLS}{os.pathsep}{os.environ['PATH']}"}
    with tempfile.TemporaryDirectory() as folder:

        def timed(case: str, *command: str, repeats: int = 1) -> Row:
            times = []
            for _ in range(repeats):
                start = time.perf_counter()
                subprocess.run(
                    command, cwd=folder, env=environment, check=True, capture_output=True
                )
                times.append(time.perf_counter() - start)
            return Row(case, min(times), "s", note="wall time")

        rows = [
            timed("linkagelab --help", "linkagelab", "--help", repeats=3),
            timed("linkagelab init", "linkagelab", "init", "."),
            timed(
                "snakemake --version, the floor of any call", "snakemake", "--version", repeats=3
            ),
            timed("quick config, compiling what is not compiled yet", *QUICK),
            timed("quick config, compiled", *QUICK, "--forceall"),
            timed("quick config, nothing to do", *QUICK, repeats=3),
            timed("default config, planning", "snakemake", "--dry-run", repeats=2),
        ]
        for learners, runs in ((1, 5000), (1000, 5)):
            Path(folder, "sweep.yaml").write_text(sweep(learners, runs))
            case = f"planning 5,000 runs of {learners:,} learners"
            rows.append(timed(case, "snakemake", "--dry-run", "--configfile", "sweep.yaml"))
        Path(folder, "genome.yaml").write_text(genome(Path(folder), 500_000, 20_000))
        for when, repeats in (("the first time", 1), ("later", 2)):
            case = f"planning a scan of 500,000 variants x 20,000 people, {when}"
            command = "snakemake", "--dry-run", "--configfile", "genome.yaml"
            rows.append(timed(case, *command, repeats=repeats))
    return rows
