"""`linkagelab analyze`: searches one table, cross-validates the search and writes the results."""

import math
import sys
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from joblib import cpu_count
from tqdm import tqdm

from linkagelab.analysis import held_out
from linkagelab.analysis.folder import MODEL, PAGE, check_folder, replace_files
from linkagelab.analysis.page import page, shape
from linkagelab.data.dataset import Dataset, load_dataset
from linkagelab.data.files.plink import is_bed
from linkagelab.data.files.reading import FilePath
from linkagelab.data.wording import listed
from linkagelab.interactions.estimator import LinkageClassifier, LinkageRegressor
from linkagelab.interactions.forecast import forecast
from linkagelab.pipeline.findings import Findings
from linkagelab.pipeline.protocols.findings import read_findings
from linkagelab.pipeline.protocols.observations import Observations
from linkagelab.pipeline.protocols.splits import make_splits, split_notes
from linkagelab.pipeline.protocols.validation import fit_copy, score_splits
from linkagelab.pipeline.saved import SavedModel
from linkagelab.report import group_sentences as words
from linkagelab.report import text
from linkagelab.report.finding_tables import tables

_PRINTED_GROUPS = 10
_BAR = "{desc}: {percentage:3.0f}%|{bar}| {elapsed} so far, {remaining} left"
_progress = partial(tqdm, desc="All rows", bar_format=_BAR, leave=False, mininterval=0, miniters=1)


def analyze(
    file: FilePath,
    target: str | None,
    out: FilePath,
    *,
    alpha: float | None = None,
    effort: float = 1.0,
    scan_order: int | None = None,
    folds: int | None = None,
    seed: int = 0,
    n_jobs: int | None = None,
    **reading: Any,
) -> None:
    """Write the results into `out`, and their summary to stdout. Progress goes to stderr.

    `reading` holds the options of `load_dataset`. By default there are five folds, or none for a
    .bed, and a thread for each available core.
    """
    file, out = Path(file), Path(out)
    folds = (0 if is_bed(file) else 5) if folds is None else folds
    n_jobs = cpu_count() if n_jobs is None else n_jobs
    _check_options(alpha, effort, folds, seed, n_jobs)
    if scan_order is not None and not 2 <= scan_order <= 8:
        raise ValueError(f"the scan order must lie between 2 and 8, not {scan_order}.")
    check_folder(out, Path(reading.get("samples") or file))
    _say(f"Reading {file}")
    data = load_dataset(file, target, **reading)
    rows = replace(Observations.of(data), seek_subject=False)  # the reader has looked
    search = (LinkageRegressor if data.continuous else LinkageClassifier)(
        effort=effort,
        covariates=data.covariates or None,
        focus=data.focus or None,
        scan_order=scan_order,
        n_jobs=n_jobs,
        verbose=sys.stderr.isatty(),
        random_state=seed,
    )
    if alpha is not None:
        search.set_params(alpha=alpha)
    learners: dict[str, Any] = {}
    splits, notes = [], list(data.notes)
    if folds:
        splits = make_splits(rows, folds, seed)
        learners, skipped = held_out.choose_learners(search, data)
        notes += [*split_notes(rows), *_rare_classes(data, folds), *skipped]
    searched = data.X.shape[1] - len(data.covariates)
    cost = forecast(len(data.X), searched, scan_order or 2, len(data.focus), n_jobs)
    _say(shape(data), *notes, *filter(None, [cost]), "Searching all rows")

    scores: held_out.Scores = {name: [] for name in learners}
    with _progress(total=1 + folds, disable=not (folds and search.verbose)) as bar:
        model = fit_copy(search, rows)[0].set_params(verbose=False)
        _say(*model.notes_)
        if folds:
            _say(f"Cross-validating in {folds} folds")
        for number, split in enumerate(splits, 1):
            bar.set_description_str(f"Fold {number} of {folds}", refresh=False)
            bar.update()
            for name, learner in learners.items():
                scores[name] += score_splits(learner, rows, [split])

    _say("Drawing the page")
    genome = data.X.variants if is_bed(file) else None
    findings = read_findings(model, list(data.X.columns), scores.get(held_out.OURS, []), genome)
    contents = {
        MODEL: SavedModel(model, data.schema, data.identifiers).to_json(),
        PAGE: page(file.name, data, model, findings, scores, [*notes, *model.notes_]),
    }
    contents |= {f"{name}.csv": text.csv(table) for name, table in tables(findings).items()}
    replace_files(out, contents)
    print(*_summary(findings, scores), f"Open {out / PAGE}", sep="\n")


def _say(*lines: str) -> None:
    for line in lines:
        tqdm.write(line, sys.stderr)


def _check_options(alpha: float | None, effort: float, folds: int, seed: int, n_jobs: int) -> None:
    if alpha is not None and not 0 < alpha < 1:
        raise ValueError(f"alpha must lie between 0 and 1, not {alpha}.")
    if not 0 < effort < math.inf:
        raise ValueError(f"the effort must be a number above 0, not {effort}.")
    if folds < 2 and folds != 0:
        raise ValueError(f"cross-validation needs at least 2 folds, not {folds}; 0 skips it.")
    if not 0 <= seed < 2**32:
        raise ValueError(f"the seed must lie between 0 and {2**32 - 1}, not {seed}.")
    if n_jobs < 1:
        raise ValueError(f"the number of jobs must be at least 1, not {n_jobs}.")


def _rare_classes(data: Dataset, folds: int) -> list[str]:
    sizes = data.y.value_counts() if data.weights is None else data.weights.groupby(data.y).sum()
    if not data.continuous and (rare := sizes.index[sizes < folds].tolist()):
        return [f"Classes with fewer rows than the {folds} folds: {listed(rare)}."]
    return []


def _summary(findings: Findings, scores: held_out.Scores) -> Iterator[str]:
    yield words.headline(findings)
    groups = findings.interactions + findings.main_effects
    for group in groups[:_PRINTED_GROUPS]:
        yield f"  {words.located(group.attributes, findings)}  ({words.share(group)})"
    if len(groups) > _PRINTED_GROUPS:
        yield f"  and {len(groups) - _PRINTED_GROUPS} more"
    if findings.candidates and not findings.interactions:
        nearest = findings.candidates[0]
        names = words.located(nearest.attributes, findings)
        yield f"Nearest to an interaction: {names} ({nearest.reason})."
    if scores:
        yield held_out.verdict(scores)
