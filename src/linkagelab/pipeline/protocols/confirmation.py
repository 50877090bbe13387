"""The job that merges the hits of a scan's parts, and fits the model that confirms them."""

import json
import time
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from linkagelab.data.genotypes import Genotypes
from linkagelab.pipeline.cache.files import write_json
from linkagelab.pipeline.protocols.findings import read_findings
from linkagelab.pipeline.protocols.fitting import row_arguments
from linkagelab.pipeline.protocols.learners import make_learner
from linkagelab.pipeline.protocols.scan import open_table
from linkagelab.pipeline.records import Batch, ConfirmedScan, ModelSummary, Timing
from linkagelab.pipeline.saved import SavedModel


def run(
    records: Path,
    timings: Path,
    table: dict[str, Any],
    learner: dict[str, Any],
    seed: int,
    parts: int,
    folders: dict[str, str],
) -> None:
    stems = [f"{part}-of-{parts}" for part in range(parts)]
    hits = [np.load(Path(folders["hits"], f"{stem}.npy")) for stem in stems]
    seconds = sum(json.loads(Path(folders["timings"], f"{s}.json").read_bytes()) for s in stems)
    opened = open_table(**table)
    data, info = opened.training, opened.info
    model = make_learner(learner, seed, info, data.rows)
    start = time.process_time()
    model.fit(data.rows, data.target, **row_arguments(data), scanned=hits)
    write_json(timings, [Timing(0, seconds + time.process_time() - start)])
    genome = data.rows.variants if isinstance(data.rows, Genotypes) else None
    findings = read_findings(model, info.columns, [], genome)
    summary = ModelSummary(text=model.describe(), findings=findings)
    saved = opened.schema and SavedModel(model, opened.schema, list(opened.identifiers)).to_json()
    scan = ConfirmedScan(0, seed, len(info.columns), summary, saved)
    shown = replace(info, columns=[], notes=[*info.notes, *model.notes_])
    write_json(records, Batch(shown, [], [], [scan]))
