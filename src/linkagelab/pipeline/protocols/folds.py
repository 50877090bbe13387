"""The cross-validation protocol, on a table that `prepare` made."""

import dataclasses
import pickle
import time
from pathlib import Path
from statistics import fmean
from typing import Any

from linkagelab.pipeline.cache.files import write_json
from linkagelab.pipeline.origins.shapes import LabelledRows
from linkagelab.pipeline.protocols.findings import collect_findings
from linkagelab.pipeline.protocols.learners import make_learner
from linkagelab.pipeline.protocols.models import describe
from linkagelab.pipeline.protocols.validation import Tuner, fit_copy, score_splits
from linkagelab.pipeline.records import Batch, Timing, Validation


def run(
    records: Path,
    timings: Path,
    dataset: str,
    learner: dict[str, Any],
    seeds: list[tuple[int, int]],
    folds: int,
    inner_folds: int | None = None,
) -> None:
    table: LabelledRows = pickle.loads(Path(dataset).read_bytes())
    validations, times = [], []
    for index, seed in seeds:
        template = _template(learner, table, inner_folds, seed)
        model = chosen = shown = None
        if index == 0:  # first, so that loading the kernels stays out of the timing
            model, chosen = fit_copy(template, table.training)
        start = time.process_time()
        scores = list(score_splits(template, table.data, table.splits(folds, seed)))
        times.append(Timing(index, time.process_time() - start))
        name = "rmse" if table.info.continuous else "error"
        print(f"run {index}: {name} {fmean(fold.scores[name] for fold in scores):.4g}", flush=True)
        if model is not None:
            found = collect_findings(model, table.info.columns, scores)
            shown = dataclasses.replace(describe(model, table.info.columns), findings=found)
        validations.append(Validation(index, seed, scores, shown, chosen))
    write_json(timings, times)
    write_json(records, Batch(table.info, [], validations))


def _template(
    learner: dict[str, Any], table: LabelledRows, inner_folds: int | None, seed: int
) -> Any:
    def make(settings: dict[str, Any]) -> Any:
        return make_learner(settings, seed, table.info, table.data.rows)

    if inner_folds is None:
        return make(learner)
    candidates = [(swept, make(settings)) for swept, settings in learner["candidates"]]
    return Tuner(candidates, learner["criterion"], inner_folds, seed)
