"""Runs Weka's J48 and SMO on given folds. Needs Debian's `weka` and a JDK."""

import subprocess
from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import numpy as np
import pandas as pd

from linkagelab.data.encoding import Encoder

WEKA = Path("/usr/share/java/weka.jar")


class Fold(NamedTuple):
    X: pd.DataFrame
    y: np.ndarray
    X_test: pd.DataFrame
    y_test: np.ndarray


class J48(NamedTuple):
    seconds: float  # CPU time of the quickest fit, without reading files or starting Java
    nodes: int
    leaves: int
    probabilities: np.ndarray  # of the training rows' sorted classes


class SMO(NamedTuple):
    seconds: float
    violations: np.ndarray  # by how much each machine misses its optimality conditions at the end
    weights: np.ndarray  # machines by attributes, and then the bias
    predictions: np.ndarray  # indices of the training rows' sorted classes


def j48(folds: Sequence[Fold], repeats: int = 1) -> list[J48]:
    results = []
    for fold, numbers in zip(folds, _run("J48Folds.java", folds, str(repeats)), strict=True):
        seconds, nodes, leaves, *shares = numbers
        probabilities = np.reshape(shares, (len(fold.X_test), -1))
        results.append(J48(seconds, int(nodes), int(leaves), probabilities))
    return results


def smo(folds: Sequence[Fold]) -> list[SMO]:
    """With Weka's defaults, for attributes that are bits."""
    results = []
    for fold, (seconds, *numbers) in zip(folds, _run("SMOFolds.java", folds), strict=True):
        predictions, rest = np.split(numbers, [len(fold.X_test)])
        machines = rest.reshape(-1, fold.X.shape[1] + 2)
        results.append(SMO(seconds, machines[:, 0], machines[:, 1:], predictions.astype(int)))
    return results


def _run(source: str, folds: Sequence[Fold], *options: str) -> list[list[float]]:
    """Each attribute is declared with the values that its training rows have, sorted."""
    with TemporaryDirectory() as folder:
        files = []
        for fold in folds:
            encoder = Encoder.learn(fold.X, max_bins=2)
            classes, labels = np.unique(fold.y, return_inverse=True)
            for rows, known in [(fold.X, labels), (fold.X_test, np.nan)]:
                files.append(Path(folder, f"{len(files)}.arff"))
                files[-1].write_text(_arff(encoder, rows, known, len(classes)))
        program = Path(__file__).with_name(source)
        command = ["java", "-XX:+UseSerialGC", "-cp", WEKA, program, *options, *files]
        output = subprocess.run(command, stdout=subprocess.PIPE, text=True, check=True).stdout
    return [list(map(float, line.split())) for line in output.splitlines()]


def _arff(encoder: Encoder, rows: pd.DataFrame, labels: np.ndarray | float, classes: int) -> str:
    kinds = ["real" if column.numeric else _values(column.size) for column in encoder.columns]
    header = [f"@attribute a{j} {kind}" for j, kind in enumerate([*kinds, _values(classes)])]
    table = pd.DataFrame(encoder.values(rows)).assign(label=labels * 1.0)
    data = table.to_csv(header=False, index=False, na_rep="?")
    return "\n".join(["@relation fold", *header, "@data", data])


def _values(count: int) -> str:
    return "{" + ",".join(f"{code}.0" for code in range(max(count, 1))) + "}"
