"""`protocol: scan`, with its jobs called in this process."""

import json
import os
import re
import subprocess
import sys
from importlib import import_module
from itertools import combinations
from pathlib import Path

import pandas as pd
import pytest
from pydantic import TypeAdapter

from linkagelab import LinkageClassifier, LinkageRegressor
from linkagelab.cli import main as cli
from linkagelab.data.dataset import load_dataset
from linkagelab.interactions.traits import scan_size
from linkagelab.pipeline.cache import digests, fingerprints
from linkagelab.pipeline.config.checks import scanned_tables
from linkagelab.pipeline.config.loading import load_config
from linkagelab.pipeline.config.mistakes import ConfigError
from linkagelab.pipeline.jobs.plan import Plan
from linkagelab.pipeline.records import Batch
from linkagelab.pipeline.results import read_results
from linkagelab.report.names import for_readers
from linkagelab.report.scans import write_scans
from linkagelab.traits import TableShape

GREENHOUSE = str(Path(__file__).parents[2] / "examples/greenhouse.csv")
SMALL, GENOME = TableShape(1200, 61, 2), TableShape(20_000, 500_000, 2)


@pytest.fixture
def config(tmp_path, monkeypatch, make_cohort):
    monkeypatch.chdir(tmp_path)
    return make_cohort(tmp_path)


def plan_of(config, shape=SMALL, **cut):
    """As a new process would plan it."""
    fingerprints.fingerprint.cache_clear()
    fingerprints._file_digests.cache_clear()
    config["experiments"]["pairs"] |= cut
    return Plan(load_config(config), {("pairs", name): shape for name in config["problems"]})


def scan_of(config, shape=SMALL, **cut):
    (scan,) = plan_of(config, shape, **cut).scans.values()
    return scan


def perform(job, *outputs):
    task = json.loads(job.task)
    import_module(task["modules"][0]).run(*map(Path, outputs), **task["arguments"])


def finish(scan):
    files = scan.needed_parts
    for part in range(scan.parts):
        perform(scan.part(part, scan.parts), *files[2 * part : 2 * part + 2])
    perform(scan.confirmation(scan.parts), scan.records, scan.timings)
    return TypeAdapter(Batch).validate_json(Path(scan.records).read_bytes()).scans[0]


def reported(plan):
    """The files that the report would hold of its tables and models."""
    for scan in plan.scans.values():
        finish(scan)
    (job,), (files,) = plan.summaries.values(), plan.summary_files
    perform(job, *files)
    writeup = write_scans(for_readers(*read_results(*files)))
    if writeup.summary:
        writeup.analysis.save(writeup.summary)
    for name, content in writeup.analysis.files.items():
        Path(name).parent.mkdir(exist_ok=True)
        Path(name).write_bytes(content)


@pytest.mark.parametrize(
    ("problem", "kind", "planted"),
    [
        ({"samples": "pheno.tsv", "target": "level", "covariates": ["age"]}, LinkageRegressor, 2),
        ({"file": GREENHOUSE, "target": "outcome"}, LinkageClassifier, 3),
    ],
    ids=["genotypes", "table"],
)
def test_a_cut_scan_finds_what_a_plain_fit_finds(config, problem, kind, planted):
    problem = config["problems"]["cohort"] = {"file": "study.bed"} | problem
    confirmed = finish(scan_of(config))
    data = load_dataset(problem.pop("file"), **problem)
    plain = kind(covariates=data.covariates, random_state=confirmed.seed).fit(data.X, data.y)
    found = [(tuple(group.attributes), group.p_value) for group in confirmed.model.findings.groups]
    assert found == list(zip(plain.groups_, plain.summary()["p_value"], strict=True))
    assert planted in map(len, plain.groups_)


def test_the_report_holds_analyzes_table_and_a_model_that_predicts(config, capsys):
    config["problems"]["cohort"] = {"file": "study.bed"}
    reported(plan_of(config))
    table = pd.read_csv("tables/pairs.csv")
    cli.main(["analyze", "study.bed", "--folds", "0", "--out", "analysis"])
    pd.testing.assert_frame_equal(table, pd.read_csv("analysis/groups.csv"))
    assert "s7; s41" in table["group"].tolist()
    capsys.readouterr()
    cli.main(["predict", "models/pairs.json", "study.bed"])
    assert len(capsys.readouterr().out.splitlines()) == 1 + 1200


def test_several_scans_share_a_table_even_if_one_finds_nothing(config):
    config["problems"] = {
        "parity": {"high": "parity", "blocks": 2, "irrelevant": 3},
        "noise": {"high": "parity", "blocks": 2, "irrelevant": 3, "noise": 0.5},
    }
    reported(plan_of(config, problems=["noise", "parity"], rows=300))
    table = pd.read_csv("tables/pairs.csv")
    assert table[["group", "problem", "learner"]].values.tolist() == [
        ["x0; x1", "parity", "linkage"]
    ]


def test_planning_learns_the_tables_shape_once(config, monkeypatch):
    shapes = scanned_tables(load_config(config), Path("memory"))
    assert shapes == {("pairs", "cohort"): TableShape(1200, 61, 2, covariates=1)}
    monkeypatch.delattr(subprocess, "run")
    assert scanned_tables(load_config(config), Path("memory")) == shapes


@pytest.mark.parametrize("name", ["study.bed", "study.bim", "study.fam", "pheno.tsv"])
def test_keys_follow_the_contents_of_every_file(config, name):
    def keys():
        scan = scan_of(config)
        return {scan.key, scan.hits_key}

    before, content = keys(), Path(name).read_bytes()
    Path(name).write_bytes(content)
    assert keys() == before
    Path(name).write_bytes(content[:-1] + b"0")
    assert not keys() & before


def test_a_confirmed_scan_keeps_its_cut(config):
    first = scan_of(config, GENOME, parts=3)
    assert scan_of(config, GENOME, parts=5).parts == 5
    Path(first.records).parent.mkdir(parents=True)
    Path(first.records).touch()
    again = scan_of(config, GENOME, parts=5)
    assert (again.records, again.notice) == (first.records, None)


def test_a_genome_is_cut_into_short_parts_of_bounded_memory(config):
    scan = scan_of(config, GENOME, parts=None)
    cost = scan.part(0, scan.parts).cost
    assert 2 * 60 < cost.seconds < 4 * 60
    assert cost.megabytes <= 1200
    assert "124,999,750,000 pairs in 20,000 rows" in scan.notice
    assert scan_of(config, GENOME, minutes=1).parts > 2.9 * scan.parts
    config["learners"]["linkage"]["focus"] = ["s1", "s2"]
    assert scan_of(config, GENOME).parts == 1
    assert scan_of(config).notice is None


@pytest.mark.parametrize("focus", [0, 2])
def test_a_scans_size_is_the_count_of_its_sets(focus):
    sets = [members for size in (2, 3, 4) for members in combinations(range(7), size)]
    assert scan_size(7, 4, focus) == sum(not focus or min(members) < focus for members in sets)


@pytest.mark.parametrize(
    ("section", "entry", "message"),
    [
        ("learners", {"type": "c45"}, "linkage has no scan"),
        ("learners", {"scan_order": 3}, "more than the limit of 10,000 parts"),
        ("problems", {"samples": "pheno.csv"}, "samples: unknown file 'pheno.csv'; did you mean"),
        ("problems", {"file": "alone.bed"}, "unknown file 'alone.bim'"),
        ("experiments", {"minutes": 0}, "minutes: should be greater than 0"),
        ("experiments", {"protocol": "cross-validation"}, "genotypes, which need protocol: scan"),
    ],
)
def test_what_cannot_be_scanned_is_refused_at_planning(config, section, entry, message):
    Path("alone.bed").touch()
    del config["experiments"]["pairs"]["parts"]
    next(iter(config[section].values())).update(entry)
    with pytest.raises(ConfigError, match=re.escape(message)):
        plan_of(config, GENOME)


def test_a_large_file_is_read_again_only_after_a_change(config, monkeypatch):
    reads, real, path = [], digests.file_digests, Path("study.bed")
    monkeypatch.setattr(digests, "file_digests", lambda file: reads.append(file) or real(file))
    monkeypatch.setattr(digests, "LARGE_BYTES", 0)
    monkeypatch.setattr(digests, "CLOCK_TICK", 60)
    digests.data_digests(path)  # too new to be remembered
    monkeypatch.setattr(digests, "CLOCK_TICK", -1)
    assert digests.data_digests(path) == digests.data_digests(path) == real(path)
    assert len(reads) == 2
    status, before = path.stat(), real(path)
    while path.stat().st_ctime_ns == status.st_ctime_ns:
        path.write_bytes(bytes(status.st_size))
        os.utime(path, ns=(status.st_atime_ns, status.st_mtime_ns))
    assert digests.data_digests(path) == real(path) != before


def test_planning_imports_nothing_heavy():
    modules = "linkagelab.pipeline.jobs.plan, linkagelab.pipeline.config.checks"
    script = f"import sys, {modules}; print(*sys.modules)"
    imported = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert not {"numpy", "pandas", "numba"} & set(imported)
