"""The cross-validation protocol, on a table that `prepare` made."""

import dataclasses
import pickle
import time
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from linkagelab.pipeline.cache.files import write_json
from linkagelab.pipeline.origins.shapes import LabelledRows
from linkagelab.pipeline.protocols.findings import collect_findings
from linkagelab.pipeline.protocols.learners import make_learner
from linkagelab.pipeline.protocols.models import describe
from linkagelab.pipeline.protocols.validation import cross_validate
from linkagelab.pipeline.records import Batch, Timing, Validation


def run(
    records: Path,
    timings: Path,
    dataset: str,
    learner: dict[str, Any],
    seeds: list[tuple[int, int]],
    folds: int,
) -> None:
    table: LabelledRows = pickle.loads(Path(dataset).read_bytes())
    rows, labels = table.take(np.arange(table.n_train))
    validations, times = [], []
    for index, seed in seeds:
        model = make_learner(learner, seed, table.info.true_blocks, table.rows)
        if index == 0:  # first, so that loading the kernels stays out of the timing
            model.fit(rows, pd.Series(labels))
        start = time.process_time()
        scores = list(cross_validate(model, table.rows, table.labels, table.splits(folds, seed)))
        times.append(Timing(index, time.process_time() - start))
        print(f"run {index}: error {np.mean([fold.error for fold in scores]):.2%}", flush=True)
        shown = describe(model, table.info.columns) if index == 0 else None
        if shown:
            found = collect_findings(model, table.info.columns, scores)
            shown = dataclasses.replace(shown, findings=found)
        validations.append(Validation(index, seed, scores, shown))
    write_json(timings, times)
    write_json(records, Batch(table.info, [], validations))
