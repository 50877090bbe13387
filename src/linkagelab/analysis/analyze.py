"""`linkagelab analyze`: searches one table, cross-validates the search and writes a page."""

import sys
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from sklearn.dummy import DummyClassifier
from tqdm import tqdm

from linkagelab.analysis.saved import SavedModel
from linkagelab.baselines.c45 import C45Classifier
from linkagelab.baselines.svm import MAX_CLASSES, PairwiseSVMClassifier
from linkagelab.data.dataset import Dataset, load_dataset
from linkagelab.data.files.reading import FilePath
from linkagelab.data.wording import listed
from linkagelab.interactions.estimator import LinkageClassifier
from linkagelab.pipeline.cache.files import write_text
from linkagelab.pipeline.findings import Findings
from linkagelab.pipeline.protocols.findings import collect_findings
from linkagelab.pipeline.protocols.validation import Split, cross_validate, stratified_splits
from linkagelab.pipeline.records import Fold
from linkagelab.report import text
from linkagelab.report.document import Document
from linkagelab.report.interactions import add_interactions, headline
from linkagelab.wording import counted

OUTPUTS = ("model.json", "groups.csv", "index.html")  # the first marks the folder as ours
OURS, MAJORITY = "Linkage model", "Most frequent class"
MAX_SVM_WORK = 5_000_000  # rows times features times machines a row; more can take minutes
_GROUP_FIELDS = ["effect", "p_value", "interaction_p", "exhaustive"]


def analyze(
    file: FilePath,
    target: str,
    out: FilePath,
    drop: Iterable[str] = (),
    types: Mapping[str, str] | None = None,
    folds: int = 5,
    seed: int = 0,
    n_jobs: int = 1,
) -> None:
    """Write `OUTPUTS` into `out`. Progress goes to stderr, and the result to stdout."""
    file, out = Path(file), Path(out)
    _check_options(file, out, folds, seed, n_jobs)
    _say(f"Reading {file}")
    data = load_dataset(file, target, drop, types)
    splits = stratified_splits(data.y, folds, seed)
    baselines, baseline_notes = _baselines(data)
    notes = [*data.notes, *_rare_classes(data.y, folds), *baseline_notes]
    _say(_shape(data), *notes)
    out.mkdir(parents=True, exist_ok=True)

    _say("Searching all rows")
    learner = LinkageClassifier(random_state=seed, n_jobs=n_jobs, verbose=sys.stderr.isatty())
    model = learner.fit(data.X, data.y).set_params(verbose=False)
    learners = {OURS: model, **baselines}
    scores = {name: _validate(name, learner, data, splits) for name, learner in learners.items()}
    findings = collect_findings(model, list(data.X), scores[OURS])
    assert findings

    _say("Drawing the page")
    page = _page(file, data, findings, scores, notes, seed)
    saved = SavedModel(model, data.schema, data.identifiers)
    contents = (saved.to_json(), text.csv(_groups(findings)), page.html())
    for name, content in zip(OUTPUTS, contents, strict=True):
        write_text(out / name, content)
    print(headline(findings))
    for group in findings.groups[:10]:
        print(f"  {', '.join(group.attributes)}  (explains {group.effect:.1%})")
    print(_verdict(scores), f"Open {out / 'index.html'}", sep="\n")


def _say(*lines: str) -> None:
    print(*lines, sep="\n", file=sys.stderr, flush=True)


def _check_options(file: Path, out: Path, folds: int, seed: int, n_jobs: int) -> None:
    if folds < 2:
        raise ValueError(f"cross-validation needs at least 2 folds, not {folds}.")
    if not 0 <= seed < 2**32:
        raise ValueError(f"the seed must lie between 0 and {2**32 - 1}, not {seed}.")
    if n_jobs < 1:
        raise ValueError(f"the number of jobs must be at least 1, not {n_jobs}.")
    if out.exists() and not out.is_dir():
        raise ValueError(f"{out} is a file; the results need a folder.")
    if any((out / name).resolve() == file.resolve() for name in OUTPUTS):
        raise ValueError(f"the results would overwrite {file}. Choose another folder.")
    if taken := [name for name in OUTPUTS if (out / name).exists()]:
        try:
            SavedModel.load(out / "model.json")
        except (ValueError, OSError):
            raise ValueError(
                f"{out / taken[0]} is not from an earlier analysis, and would be overwritten. "
                "Choose another folder."
            ) from None


def _shape(data: Dataset) -> str:
    return (
        f"{counted(len(data.X), 'row')}, {counted(data.X.shape[1], 'attribute')} and "
        f"{data.y.nunique():,} classes of {data.y.name!r}."
    )


def _rare_classes(y: pd.Series, folds: int) -> list[str]:
    sizes = y.value_counts()
    if rare := sizes.index[sizes < folds].tolist():
        return [f"Classes with fewer rows than the {folds} folds: {listed(rare)}."]
    return []


def _baselines(data: Dataset) -> tuple[dict[str, Any], list[str]]:
    baselines = {MAJORITY: DummyClassifier(), "C4.5": C45Classifier()}
    features = sum(len(data.schema.levels[name] or [0]) for name in data.X)
    classes = data.y.nunique()
    if len(data.X) * features * (classes - 1) > MAX_SVM_WORK or classes > MAX_CLASSES:
        return baselines, ["The table is too large for the linear SVM baseline."]
    return baselines | {"Linear SVMs": PairwiseSVMClassifier()}, []


def _validate(name: str, learner: Any, data: Dataset, splits: list[Split]) -> list[Fold]:
    _say(f"Cross-validating: {name}")
    bar = tqdm(splits, unit="fold", leave=False, disable=None)
    return list(cross_validate(learner, data.X, data.y, bar))


def _accuracy(folds: list[Fold]) -> float:
    return float(np.mean([1 - fold.error for fold in folds]))


def _verdict(scores: dict[str, list[Fold]]) -> str:
    return (
        f"Held-out accuracy is {_accuracy(scores[OURS]):.1%}, against "
        f"{_accuracy(scores['C4.5']):.1%} for C4.5 and {_accuracy(scores[MAJORITY]):.1%} for "
        "always naming the most frequent class."
    )


def _spread(shares: list[float]) -> str:
    return f"{100 * np.mean(shares):.1f} ± {100 * np.std(shares, ddof=1):.1f}"


def _page(
    file: Path,
    data: Dataset,
    findings: Findings,
    scores: dict[str, list[Fold]],
    notes: list[str],
    seed: int,
) -> Document:
    page = Document(f"Interactions in {file.name}")
    page.paragraph("**{}** {}", headline(findings), _verdict(scores))
    page.heading("Data")
    page.paragraph("{}", _shape(data))
    page.bullets(notes)
    page.heading("Held-out accuracy")
    rows = [
        (name, _spread([1 - f.error for f in folds]), _spread([f.balanced_accuracy for f in folds]))
        for name, folds in scores.items()
    ]
    page.table(
        pd.DataFrame(rows, columns=["Learner", "Accuracy (%)", "Balanced accuracy (%)"]),
        f"Mean and standard deviation over the same {findings.folds} stratified folds (seed "
        f"{seed}). Each fold repeats the whole search without its held-out rows.",
    )
    add_interactions(page, findings, "analysis", 2)
    return page


def _groups(findings: Findings) -> pd.DataFrame:
    rows = [
        [
            "; ".join(group.attributes),
            len(group.attributes),
            *(getattr(group, field) for field in _GROUP_FIELDS),
            group.folds.count("same") / findings.folds,
            "; ".join(group.stand_ins),
        ]
        for group in findings.groups
    ]
    return pd.DataFrame(rows, columns=["group", "order", *_GROUP_FIELDS, "stability", "stand_ins"])
