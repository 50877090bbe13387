"""Mistakes, crashes, kills and full disks, under the real Snakemake."""

import contextlib
import os
import re

import psutil
import pytest


def test_a_typo_stops_everything_with_one_short_message(fresh):
    fresh.config["learners"]["small-xcs"]["crossover"] = "unifrom"
    output = fresh.run(fails=True)
    assert (
        "learners.small-xcs.crossover: unknown value 'unifrom'; did you mean 'uniform'?" in output
    )
    assert "Traceback" not in output
    assert not (fresh.folder / "results").exists()


def test_a_failing_job_names_its_cause_and_its_log(built):
    built.config["experiments"]["folds"]["folds"] = 100
    output = built.run(fails=True)
    assert "Cause: ValueError: 100 folds need at least as many rows, but there are 64" in output
    log = re.search(r"log: (\S+\.log)", output)[1]
    assert "make_splits" in (built.folder / log).read_text()


def test_after_a_kill_the_documented_commands_finish_with_the_same_results(checked, reference):
    process = checked.start("--cores", "2")
    next(line for line in process.stdout if line.startswith("Finished jobid"))
    main = psutil.Process(process.pid)
    main.suspend()
    for member in [*main.children(recursive=True), main]:
        with contextlib.suppress(psutil.NoSuchProcess):
            member.kill()
    process.communicate()
    assert not (checked.folder / "reports").exists()
    checked.run("--unlock")
    checked.train()
    assert checked.summaries() == reference.summaries()


@pytest.mark.system
@pytest.mark.skipif(os.geteuid() != 0, reason="mounting a small disk needs root")
@pytest.mark.parametrize("size", ["16k", "200k"], ids=["while-training", "while-drawing"])
def test_a_full_disk_leaves_nothing_that_is_trusted_later(checked, reference, size):
    """The disk is mounted in a namespace of its own, and grows for the second call."""
    (checked.folder / "results").mkdir()
    script = f"""
        mount -t tmpfs -o size={size} tmpfs results
        ! "$@" && mount -o remount,size=100m results && "$@"
    """
    output = checked.run(before=["unshare", "--mount", "bash", "-ec", script, "-"])
    assert "No space left on device" in output
    assert checked.tables() == reference.tables()


def test_a_damaged_result_is_named_and_rebuilt(built, reference):
    patterns = ["datasets/*.pickle", "runs/*/0-1.json", "timings/*/0-0.json", "summaries/curve.*"]
    patterns += ["reports/*/index.html", "published/[!.]*.json"]
    files = [next((built.folder / "results").glob(pattern)) for pattern in patterns]
    for file in files:
        times = file.stat().st_atime_ns, file.stat().st_mtime_ns
        content = file.read_bytes()
        file.write_bytes(b"" if file.suffix == ".html" else content + b" ")
        os.utime(file, ns=times)
    output = built.run()
    for file in files:
        assert f"{file.relative_to(built.folder)} is damaged, and will be rebuilt" in output
        assert file.stat().st_size and not file.read_bytes().endswith(b" ")
    assert built.summaries() == reference.summaries()
    assert built.tables() == reference.tables()
    assert (built.folder / "reports/index.html").stat().st_size
