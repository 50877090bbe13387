import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from linkagelab.pipeline.cache import checksums, publish
from linkagelab.pipeline.cache.files import atomic, atomic_folder
from linkagelab.pipeline.cache.fingerprints import Needs, fingerprint
from linkagelab.pipeline.config.schema import LearnerSpec, LearningCurve
from linkagelab.pipeline.jobs.batches import cover
from linkagelab.pipeline.jobs.costs import run_cost
from linkagelab.pipeline.jobs.job import perform
from linkagelab.pipeline.jobs.tasks import Task
from linkagelab.problems.spec import ProblemSpec


@given(st.lists(st.tuples(st.integers(1, 40), st.integers(1, 12)), min_size=1, max_size=5))
def test_no_run_is_ever_trained_twice(requests):
    stored = []
    for runs, size in requests:
        batches = cover(runs, stored, size)
        assert [run for batch in batches for run in batch][:runs] == list(range(runs))
        new = [batch for batch in batches if batch not in stored]
        assert all(len(batch) <= size and batch.stop <= runs for batch in new)
        stored += new
        assert sum(map(len, stored)) == len(set().union(*stored))
        assert cover(runs, stored, size=1) == batches


def test_a_gap_between_stored_batches_is_filled():
    assert cover(9, [range(3, 6)], 5) == [range(3), range(3, 6), range(6, 9)]


def test_a_failed_write_leaves_the_old_file_and_nothing_else(tmp_path):
    target = tmp_path / "table.csv"
    target.write_text("old")
    with pytest.raises(OSError), atomic(target) as temporary:
        temporary.write_text("ne")
        raise OSError("No space left on device")
    with pytest.raises(OSError), atomic_folder(tmp_path / "report") as folder:
        (folder / "index.html").write_text("<ht")
        raise OSError("No space left on device")
    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [("table.csv", "old")]


def test_publishing_removes_only_its_own_files_of_experiments_that_are_gone(tmp_path):
    reports = tmp_path / "reports"
    reports.mkdir()
    (reports / "notes.txt").write_text("mine")
    for source, names in (
        ("first", ["gone.csv", "resting--folds.csv", "a.csv"]),
        ("second", ["a.csv"]),
    ):
        (tmp_path / source).mkdir()
        for name in names:
            (tmp_path / source / name).write_text(source)
        paths = (str(tmp_path / name) for name in (source, "reports", "ledger.json"))
        publish.run(tmp_path / "receipt", *paths, resting=["resting"])
    left = {path.name: path.read_text() for path in reports.iterdir()}
    assert left == {"notes.txt": "mine", "resting--folds.csv": "first", "a.csv": "second"}


def test_a_job_refuses_to_store_new_code_under_an_old_key(tmp_path):
    task = json.loads(Task(Needs(("linkagelab.pipeline.jobs.gather",)), {}).text())
    with pytest.raises(RuntimeError, match="changed while Snakemake was running"):
        perform(
            task["modules"][0],
            {**task, "fingerprint": "of the code before"},
            [tmp_path / "summary.json"],
        )


def test_resources_grow_with_the_job_and_on_retry():
    def cost(population_size, steps):
        learner = LearnerSpec(type="xcs", parameters={"population_size": population_size})
        curve = LearningCurve(
            protocol="learning-curve", problems=["p"], learners=["l"], steps=steps
        )
        return run_cost(ProblemSpec(high="multiplexer", blocks=37), learner, curve)

    small, large = cost(2_000, 10_000), cost(200_000, 4_000_000)
    assert small.short and not large.short
    assert small.mem_mb(1) < large.mem_mb(1) < large.mem_mb(2)
    assert small.runtime(1) < large.runtime(1) < large.runtime(2)
    assert large.runtime(1) < large.times(10).runtime(1)


@pytest.mark.parametrize("damage", ["changed", "lost", "added", "checksums"])
def test_a_folder_that_is_not_as_written_is_removed(tmp_path, damage):
    folder = tmp_path / "report"
    (folder / "tables").mkdir(parents=True)
    table = folder / "tables/a.csv"
    table.write_text("1")
    checksums.record(folder)
    (folder / ".snakemake_timestamp").touch()
    assert not list(checksums.remove_damaged([folder]))
    named = {"added": folder / "b.csv", "checksums": tmp_path / ".report.sha256"}.get(damage, table)
    named.unlink() if damage == "lost" else named.write_text("2")
    assert list(checksums.remove_damaged([folder])) == [(folder, named)]
    assert not folder.exists()


def test_a_data_folder_is_keyed_by_its_files_names_and_contents(tmp_path):
    def key(folder, name, text):
        (tmp_path / folder / name).parent.mkdir(parents=True)
        (tmp_path / folder / name).write_text(text)
        return fingerprint(Needs((), (str(tmp_path / folder),)))

    first = key("a", "site=1/part", "x")
    assert key("b", "site=1/part", "x") == first
    assert first not in (key("c", "site=2/part", "x"), key("d", "site=1/part", "y"))
