"""The job that gathers an experiment's runs from the batches that hold them."""

import json
from pathlib import Path
from typing import Any

from linkagelab.pipeline.cache.files import write_json


def run(summary: Path, timings: Path, design: dict[str, Any], series: list[dict[str, Any]]) -> None:
    """Writes a `results.Results` and its `results.Timings`."""
    data, gathered = {}, []
    times: dict[str, dict[str, Any]] = {}
    runs = design["experiment"].get("runs", 1)
    for one in series:
        problem, learner = one["problem"], one["learner"]
        batches = [json.loads(Path(path).read_bytes()) for path in one["records"]]
        data[problem] = batches[0]["data"]
        records = {
            kind: _first(runs, [batch[kind] for batch in batches])
            for kind in ("curves", "validations", "scans")
        }
        gathered.append({"problem": problem, "learner": learner, **records})
        seconds = [json.loads(Path(path).read_bytes()) for path in one["timings"]]
        times.setdefault(problem, {})[learner] = _first(runs, seconds)
    write_json(timings, times)
    write_json(summary, {**design, "data": data, "series": gathered})


def _first(runs: int, batches: list[list[dict[str, Any]]]) -> list[dict[str, Any]]:
    by_run = {record["run"]: record for batch in batches for record in batch}
    return [by_run[index] for index in sorted(by_run)[:runs]]
