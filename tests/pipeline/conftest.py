import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import yaml

from benchmarks.plink_files import write_bed
from linkagelab.sources import PACKAGE
from linkagelab.workflow import HOME

TOOLS = Path(sys.executable).parent
TINY = """
problems:
  mux: {high: multiplexer, blocks: 6}
learners:
  small-xcs: {type: xcs, crossover: uniform, population_size: 200}
experiments:
  curve: {protocol: learning-curve, problems: [mux], learners: [small-xcs], runs: 2, steps: 1000}
  folds: {protocol: cross-validation, problems: [mux], learners: [c45], folds: 3}
run: [curve, folds]
"""


class Study:
    """A folder made by `linkagelab init`, in which the real Snakemake runs on `config`."""

    def __init__(self, folder, template=None, tools=TOOLS):
        self.folder = folder
        self.config = yaml.safe_load(TINY)
        self.environment = {**os.environ, "PATH": f"{tools}{os.pathsep}{os.environ['PATH']}"}
        if template:
            shutil.copytree(template.folder, folder)
        else:
            subprocess.run([tools / "linkagelab", "init", folder], check=True, capture_output=True)

    def start(self, *arguments, before=(), **options):
        (self.folder / "study.yaml").write_text(yaml.safe_dump(self.config, sort_keys=False))
        return subprocess.Popen(
            [*before, "snakemake", "--configfile", "study.yaml", *arguments],
            cwd=self.folder,
            env=self.environment,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            **options,
        )

    def run(self, *arguments, cores=2, fails=False, **options):
        process = self.start(*arguments, "--cores", str(cores), **options)
        output, _ = process.communicate()
        assert bool(process.returncode) == fails, output
        return output

    def train(self, *arguments, **options):
        """Everything but drawing, which is slow."""
        return self.run("--omit-from", "report", *arguments, **options)

    def planned(self, rule=r"\w+"):
        return set(re.findall(rf"Job \d+: ({rule}: .*)", self.run("--dry-run")))

    def own_source(self):
        """Switches to a copy of the package, which a test may edit."""
        copy = self.folder / "source" / PACKAGE.name
        # With its bytecode, but for what another process is just writing.
        shutil.copytree(PACKAGE, copy, ignore=shutil.ignore_patterns("*.pyc.*"))
        (copy / "project/config").mkdir(parents=True)
        shutil.copytree(HOME / "workflow", copy / "project/workflow")
        shutil.copy(HOME / "config/published.yaml", copy / "project/config")
        self.environment["PYTHONPATH"] = str(copy.parent)
        return copy

    def contents(self, *patterns):
        files = (path for pattern in patterns for path in self.folder.glob(pattern))
        found = {
            str(path.relative_to(self.folder)): path.read_bytes()
            for path in files
            if "--timings" not in path.name and not path.name.startswith(".")
        }
        assert found, f"nothing matches {patterns}"
        return found

    def summaries(self):
        return self.contents("results/summaries/*")

    def tables(self, reports="reports"):
        return self.contents(*(f"{reports}/{name}" for name in ("tables/*", "*.csv", "*.md")))


def write_cohort(folder, variants=60):
    """Genotypes in which s7 and s41 interact, and a config that scans them."""
    rng = np.random.default_rng(0)
    dosages = rng.binomial(2, 0.4, (1200, variants)).astype(np.uint8)
    age = rng.normal(50, 10, len(dosages)).round()
    signal = 1.6 * (dosages[:, 7] - 0.8) * (dosages[:, 41] - 0.8) + (age - 50) / 20
    case = signal + rng.logistic(size=len(age)) > 0
    dosages[rng.random(dosages.shape) < 0.01] = 255
    write_bed(folder / "study", dosages, case)
    samples = pd.DataFrame({"IID": [f"p{i}" for i in range(len(age))], "age": age})
    samples = samples.assign(case=case.astype(int), level=signal + rng.normal(size=len(age)))
    samples[::-1].to_csv(folder / "pheno.tsv", sep="\t", index=False)
    problem = {"file": "study.bed", "samples": "pheno.tsv", "target": "case", "covariates": ["age"]}
    scan = {"protocol": "scan", "problems": ["cohort"], "learners": ["linkage"], "parts": 3}
    return {
        "problems": {"cohort": problem},
        "learners": {"linkage": {"type": "linkage"}},
        "experiments": {"pairs": scan},
        "run": ["pairs"],
    }


@pytest.fixture(scope="session")
def make_cohort():
    return write_cohort


@pytest.fixture(scope="session")
def make_study():
    return Study


@pytest.fixture(scope="session")
def reference(tmp_path_factory):
    """The tiny study, fully built. Tests only read it."""
    built = Study(tmp_path_factory.mktemp("reference") / "study")
    built.run()
    return built


@pytest.fixture
def built(reference, tmp_path):
    return Study(tmp_path / "study", template=reference)


@pytest.fixture
def checked(fresh, reference):
    """With nothing built, but spared the check of the config, which imports every learner."""
    (fresh.folder / ".snakemake").mkdir()
    shutil.copy(reference.folder / ".snakemake/checked.json", fresh.folder / ".snakemake")
    return fresh


@pytest.fixture
def fresh(tmp_path):
    return Study(tmp_path / "a study")
