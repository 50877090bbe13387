"""The same results on a cluster, on another CPU and from every way of installing."""

import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
from contextlib import contextmanager
from pathlib import Path

import pandas as pd
import pytest
import yaml

from linkagelab import LinkageClassifier
from linkagelab.data.dataset import load_dataset

pytestmark = pytest.mark.system

ROOT = Path(__file__).parents[2]
CLUSTER = Path(__file__).with_name("slurm-local.sh")
SLURM = [
    *("--profile", "workflow/profiles/slurm"),
    *("--latency-wait", "2"),
    *("--seconds-between-status-checks", "1"),
    *("--slurm-init-seconds-before-status-checks", "1"),
]
QUICK = yaml.safe_load((ROOT / "config/quick.yaml").read_text())
UV = shutil.which("uv", path=Path(sys.executable).parent) or "uv"
needs_slurm = pytest.mark.skipif(
    os.geteuid() != 0 or not shutil.which("slurmctld"), reason="needs root and Slurm's daemons"
)
OWN_LEARNERS = """
import glob, os, time
import joblib
from sklearn.dummy import DummyClassifier

class Hungry(DummyClassifier):
    def fit(self, X, y):
        if len(X) == 1000:  # not in the check of the config
            held = b"x" * 600_000_000
            time.sleep(3)
        return super().fit(X, y)

class ThirdFails(DummyClassifier):
    def __init__(self, name=None, n_jobs=None):
        super().__init__()
        self.name, self.n_jobs = name, n_jobs

    def fit(self, X, y):
        if len(X) == 1000:
            if len({*glob.glob("fitted-*"), f"fitted-{self.name}"}) == 3:
                raise ValueError("the third fails")
            with open(f"fitted-{self.name}", "a") as file:
                print(joblib.effective_n_jobs(self.n_jobs), os.getpid(), file=file)
        return super().fit(X, y)
"""


def call(*command, **options):
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True, **options).stdout


@contextmanager
def cluster(study, *options):
    """Yields the prefix of commands that reach it. Its folder's path is short, to hold sockets."""
    with tempfile.TemporaryDirectory(dir="/tmp") as state:
        Path(state).chmod(0o755)
        study.environment["SLURM_LOCAL_STATE"] = state
        call(CLUSTER, "start", *options, env=study.environment)
        try:
            yield ["timeout", "600", CLUSTER, "run"]
        finally:
            call(CLUSTER, "stop", env=study.environment)


@pytest.fixture(scope="module")
def quick(tmp_path_factory, make_study):
    study = make_study(tmp_path_factory.mktemp("quick") / "study")
    study.config = QUICK
    study.run(cores=8)
    return study.tables(QUICK["reports_dir"])


@pytest.fixture(scope="module")
def checkout(tmp_path_factory):
    """A repository of the files as they are now, committed or not."""
    folder = tmp_path_factory.mktemp("checkout")
    listed = call("git", "ls-files", "-z", "--cached", "--others", "--exclude-standard", cwd=ROOT)
    for name in listed.split("\0"):
        if (ROOT / name).is_file():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(ROOT / name, folder / name)
    identity = ("-c", "user.name=test", "-c", "user.email=test@example.invalid")
    for step in (("init", "-q"), ("add", "."), (*identity, "commit", "-qm", "Test")):
        call("git", *step, cwd=folder)
    return folder


@needs_slurm
def test_slurm_without_accounting_gives_the_quick_configs_tables(fresh, quick):
    fresh.config = QUICK
    with cluster(fresh) as inside:
        output = fresh.run(*SLURM, before=inside)
        states = call(
            *inside, "squeue", "-h", "-t", "all", "-o", "%T", env=fresh.environment
        ).split()
    assert fresh.tables(QUICK["reports_dir"]) == quick
    assert set(states) == {"COMPLETED"}
    assert len(states) < len(re.findall(r"Job \d+: train", output))  # short jobs were grouped


@needs_slurm
def test_slurm_with_accounting_retries_a_job_killed_for_memory_with_more(fresh):
    (fresh.folder / "own.py").write_text(OWN_LEARNERS)
    fresh.config["learners"]["hungry"] = {"type": "own.Hungry"}
    fresh.config["experiments"]["curve"] |= {"learners": ["hungry"], "runs": 1, "test_every": 1000}
    fresh.config["run"] = ["curve"]
    with cluster(fresh, "--accounting") as inside:
        fresh.train(*SLURM, "--slurm-status-command", "sacct", before=inside)
        fields = "State,TimelimitRaw,ReqMem"
        jobs = call(*inside, "sacct", "-XnP", "-o", fields, env=fresh.environment)
    killed, completed = (job.rstrip("M").split("|") for job in jobs.splitlines())
    assert (killed[0], completed[0]) == ("FAILED", "COMPLETED")
    assert b"exceeded memory limit" in fresh.contents(".snakemake/slurm_logs/*/1.log").popitem()[1]
    assert [int(value) for value in completed[1:]] == [2 * int(value) for value in killed[1:]]


@needs_slurm
def test_a_failing_job_costs_its_group_no_finished_batch(fresh):
    """One core makes the jobs take turns, and is all that `n_jobs: -1` may then use."""
    (fresh.folder / "own.py").write_text(OWN_LEARNERS)
    fresh.config["learners"]["turns"] = {"type": "own.ThirdFails", "name": [*"abc"], "n_jobs": -1}
    fresh.config["experiments"]["curve"] |= {"learners": ["turns"], "runs": 1, "test_every": 1000}
    fresh.config["run"] = ["curve"]
    with cluster(fresh) as inside:
        fresh.train(*SLURM, "--retries", "1", cores=1, before=inside, fails=True)
        reserved = call(*inside, "squeue", "-h", "-t", "all", "-o", "%C", env=fresh.environment)
    assert reserved.split() == ["1", "1"]  # one group, tried twice
    fits = {line for text in fresh.contents("fitted-*").values() for line in text.splitlines()}
    assert [fit.split()[0] for fit in fits] == [b"1", b"1"]  # two processes in all, of one core
    assert len(fresh.contents("results/runs/*/*.json")) == 2
    assert len(fresh.planned("train")) == 1


@needs_slurm
def test_a_scan_on_slurm_finds_what_another_cut_and_a_plain_fit_find(fresh, make_cohort):
    fresh.config = make_cohort(fresh.folder, variants=1500)
    with cluster(fresh) as inside:
        fresh.train(*SLURM, before=inside)
        jobs = call(*inside, "squeue", "-h", "-t", "all", "-o", "%T", env=fresh.environment)
    assert jobs.split() == ["COMPLETED"] * 4
    (on_slurm,) = fresh.contents("results/scans/*/3.json").values()

    shutil.rmtree(fresh.folder / "results/scans")
    next(fresh.folder.glob("results/hits/*/1-of-3.npy")).unlink()
    assert fresh.planned("scan") == {"scan: linkage on cohort, part 2 of 3"}

    fresh.config["experiments"]["pairs"]["parts"] = 2
    fresh.run()
    assert list(fresh.contents("results/scans/*/2.json").values()) == [on_slurm]

    files = fresh.folder / "study.bed", fresh.folder / "pheno.tsv"
    data = load_dataset(files[0], "case", samples=files[1], covariates=["age"])
    seed = json.loads(on_slurm)["scans"][0]["seed"]
    plain = LinkageClassifier(covariates=["age"], random_state=seed).fit(data.X, data.y).summary()
    table = pd.read_csv(fresh.folder / "reports/tables/pairs.csv")
    assert table["group"].tolist() == plain["group"].map("; ".join).tolist()
    assert table["p_value"].tolist() == pytest.approx(plain["p_value"].tolist(), rel=1e-9, abs=0)
    assert "s7; s41" in table["group"].tolist()


def test_a_cpu_without_vector_instructions_gives_the_same_tables(fresh, quick):
    fresh.config = QUICK
    fresh.environment["NUMBA_CPU_NAME"] = "generic"
    fresh.run()
    assert fresh.tables(QUICK["reports_dir"]) == quick


def test_snakemakes_own_report_holds_the_figures(built):
    built.run("--report", "report.html")
    assert "curve.png" in (built.folder / "report.html").read_text()


@pytest.fixture(scope="module")
def tools(tmp_path_factory):
    """Of an empty environment. Its installs share the libraries, which are slow to compile."""
    folder = tmp_path_factory.mktemp("environment")
    call(UV, "venv", "-q", "--python", sys.executable, folder)
    return folder / "bin"


@pytest.mark.parametrize("source", ["wheel", "git"])
def test_an_install_runs_a_study_and_is_never_written_to(
    source, checkout, tools, tmp_path, make_study, reference
):
    package = f"git+{checkout.as_uri()}"
    if source == "wheel":
        call(UV, "build", "-q", "--wheel", "--out-dir", tmp_path, checkout)
        (package,) = tmp_path.glob("*.whl")
    pins = ("--constraint", ROOT / "requirements.txt")
    options = ("-q", "--compile-bytecode", "--reinstall-package", "linkagelab", *pins)
    call(UV, "pip", "install", "--python", tools / "python", *options, package)
    (installed,) = tools.parent.glob("lib/*/site-packages/linkagelab")
    before = {path: path.stat().st_mtime_ns for path in installed.rglob("*")}
    study = make_study(tmp_path / "study", tools=tools)
    study.config["run"] = ["folds"]
    study.run(cores=8)
    assert study.contents("reports/tables/*") == reference.contents("reports/tables/folds*")
    assert before == {path: path.stat().st_mtime_ns for path in installed.rglob("*")}
    del study.config["run"]
    assert "train: boa-10-0 on parity3-mux6" in study.run("--dry-run")


@pytest.mark.skipif(not shutil.which("micromamba"), reason="needs micromamba")
def test_the_conda_environment_runs_the_quick_config(checkout, tmp_path, make_study, quick):
    prefix = tmp_path / "environment"
    call("micromamba", "create", "-qy", "-p", prefix, "-f", "environment.yml", cwd=checkout)
    study = make_study(tmp_path / "study", tools=prefix / "bin")
    study.config = QUICK
    study.run(cores=8)
    ours = study.tables(QUICK["reports_dir"])
    assert {name for name in quick if ours[name] != quick[name]} <= {  # it names Python's version
        f"{QUICK['reports_dir']}/methods.md"
    }


def test_the_tutorial_finds_what_it_promises(fresh):
    fresh.config = yaml.safe_load((ROOT / "examples/clinic.yaml").read_text())
    fresh.run(cores=8)
    tables = fresh.folder / fresh.config["reports_dir"] / "tables"
    scores = pd.read_csv(tables / "clinic.csv", index_col="learner")
    assert scores["log_loss"].idxmin() == "linkage"
    assert "[treatment, marker]" in (tables / "clinic--groups.csv").read_text()


def test_the_greenhouse_example_needs_an_interaction(fresh):
    fresh.config = yaml.safe_load((ROOT / "examples/greenhouse.yaml").read_text())
    fresh.run(cores=8)
    tables = fresh.folder / fresh.config["reports_dir"] / "tables"
    error = pd.read_csv(tables / "greenhouse.csv", index_col="learner")["error_mean"]
    assert max(error["linkage"], error["c45"]) < 8 < 35 < error["logistic"]
    assert "[soil, watering, temperature]" in (tables / "greenhouse--groups.csv").read_text()
