"""Whole fits on genotypes, on one thread, beside PLINK 1.9 and BitEpi."""

import multiprocessing
import os
import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from bitepi import Epistasis

from benchmarks.plink_files import write_bed
from benchmarks.timing import Row, cpu_seconds
from linkagelab import LinkageClassifier, LinkageRegressor

ROWS, VARIANTS = 4_000, 10_000
PAIR, TRIPLE = (123, 456), (45, 123, 456)
AVX2 = {"NUMBA_CPU_NAME": "haswell", "NUMBA_CPU_FEATURES": "+avx2,+bmi,+bmi2,+fma,+popcnt"}


def study(rows: int, variants: int, members: tuple[int, ...] = PAIR) -> tuple[np.ndarray, ...]:
    """The risk is 0.6 if the members have an odd number of alleles, and otherwise 0.4."""
    rng = np.random.default_rng(0)
    frequencies = rng.integers(13, 129, variants, np.uint8)  # of 256
    frequencies[list(members)] = 128
    X = np.zeros((rows, variants), np.uint8)
    for row in X:
        row += (rng.integers(256, size=(2, variants), dtype=np.uint8) < frequencies).sum(0, "u1")
    return X, (rng.random(rows) < 0.4 + 0.2 * (X[:, members].sum(1) % 2)).astype(int)


def fit_seconds(model: LinkageClassifier | LinkageRegressor, X: object, y: np.ndarray) -> float:
    seconds = cpu_seconds(partial(model.fit, X, y), 3)
    if [group for group in model.groups_ if len(group) > 1] not in ([PAIR], [TRIPLE]):
        raise RuntimeError(f"The planted group was missed: {model.groups_}")
    return seconds


def run(data: Path | None) -> list[Row]:
    rng, (X, y) = np.random.default_rng(1), study(ROWS, VARIANTS)
    pairs, boost = fit_seconds(LinkageClassifier(), X, y), _plink(X, y, "--fast-epistasis", "boost")
    command = [sys.executable, "-m", __name__]
    avx2 = float(subprocess.check_output(command, env=os.environ | AVX2))
    gaps = np.where(rng.random(X.shape) < 0.02, np.nan, X)
    covariates = pd.DataFrame(rng.normal(size=(ROWS, 5)) + y[:, None] / 4).rename(
        columns=lambda k: -1 - k
    )
    adjusted = LinkageClassifier(covariates=list(covariates))
    trait = X[:, PAIR].sum(1) % 2 * 0.4 + rng.normal(size=ROWS)
    few, labels = study(ROWS, 500, TRIPLE)
    return [
        Row("pairs of 10,000 x 4,000", pairs, "s", "BOOST", boost),
        Row("compiled for AVX2", avx2, "s", "BOOST", boost),
        Row(
            "as 64-bit integers",
            fit_seconds(LinkageClassifier(), X.astype(int), y),
            "s",
            "plain",
            pairs,
        ),
        Row(
            "2% missing, as floats", fit_seconds(LinkageClassifier(), gaps, y), "s", "plain", pairs
        ),
        Row(
            "five covariates",
            fit_seconds(adjusted, pd.DataFrame(X).join(covariates), y),
            "s",
            "plain",
            pairs,
        ),
        Row(
            "a quantitative trait",
            fit_seconds(LinkageRegressor(), X, trait),
            "s",
            "--epistasis",
            _plink(X, trait, "--epistasis"),
        ),
        Row(
            "triples of 500",
            fit_seconds(LinkageClassifier(scan_order=3), few, labels),
            "s",
            "BitEpi",
            _bitepi(few, labels),
        ),
    ]


def _plink(X: np.ndarray, y: np.ndarray, *test: str) -> float:
    with tempfile.TemporaryDirectory() as folder:
        stem = str(write_bed(Path(folder) / "study", X, y).with_suffix(""))
        command = ["plink1.9", "--bfile", stem, "--out", stem, *test]
        command += ["--threads", "1", "--memory", "2000"]
        return cpu_seconds(partial(subprocess.run, command, check=True, capture_output=True))


def _bitepi(X: np.ndarray, y: np.ndarray) -> float:
    """Its scan alone, which records nothing."""
    people = [f"p{i}" for i in range(len(y))]
    calls = [["variant", *people], *([f"s{j}", *row] for j, row in enumerate(X.T.tolist()))]
    with tempfile.TemporaryDirectory() as folder:
        scan = Epistasis(calls, list(map(list, zip(people, y.tolist(), strict=True))), folder)
        child = multiprocessing.get_context("fork").Process(target=_quietly, args=[scan])
        return cpu_seconds(lambda: (child.start(), child.join()))


def _quietly(scan: Epistasis) -> None:
    os.dup2(os.open(os.devnull, os.O_WRONLY), 1)
    scan.compute_epistasis(p3=-1, threads=1)


if __name__ == "__main__":
    print(fit_seconds(LinkageClassifier(), *study(ROWS, VARIANTS)))
