"""The write-up of `protocol: scan`: the groups found, as `linkagelab analyze` lists them."""

import pandas as pd

from linkagelab import notation
from linkagelab.pipeline.findings import Findings
from linkagelab.pipeline.results import Series
from linkagelab.report import outline, text
from linkagelab.report.document import ResultTable
from linkagelab.report.finding_tables import tables
from linkagelab.report.group_sentences import headline, percent, title
from linkagelab.report.names import NamedResults
from linkagelab.report.writeup import Writeup
from linkagelab.wording import counted

METHOD = (
    "Each learner searches all rows once, with an exhaustive scan. No rows are held out, so there "
    "are no scores of prediction."
)
CAPTION = (
    "The groups found. Shares are of the target's variance, and each p is corrected for the search."
)


def write_scans(results: NamedResults) -> Writeup:
    name, frames = results.name, _frames(results)
    writeup = Writeup(METHOD, [_outcome(results, series) for series in results.series])
    groups = ResultTable(name, frames.pop("groups"), _shown(results), CAPTION)
    if groups.shown.empty:
        writeup.analysis.save(groups)
    else:
        writeup.summary = groups
    files = writeup.analysis.files
    for kind, frame in frames.items():
        files[f"tables/{name}--{kind}.csv"] = text.csv(frame).encode()
    for number, series in enumerate(results.series, 1):
        if saved := series.scans[0].saved:
            path = f"models/{outline.numbered(name, number)}.json"
            files[path] = saved.encode()
            writeup.details.paragraph(
                "`linkagelab predict` reads the model of {} on {} from {}.",
                *(series.learner, series.problem, path),
            )
    return writeup


def _findings(series: Series) -> Findings:
    findings = series.scans[0].model.findings
    assert findings
    return findings


def _outcome(results: NamedResults, series: Series) -> str:
    info = results.data[series.problem]
    size = f"{counted(info.n_rows or 0, 'row')}, {counted(series.scans[0].n_columns, 'column')}"
    adjusted = (
        f" All tests adjust for {notation.joined(info.covariates)}." if info.covariates else ""
    )
    return f"{series.learner} on {series.problem} ({size}). {headline(_findings(series))}{adjusted}"


def _frames(results: NamedResults) -> dict[str, pd.DataFrame]:
    """Where there are several scans, two last columns tell them apart."""
    pieces: dict[str, list[pd.DataFrame]] = {}
    for series in results.series:
        problem, learner = results.keys_of(series)
        keys = {"problem": problem, "learner": learner} if len(results.series) > 1 else {}
        for kind, frame in tables(_findings(series)).items():
            pieces.setdefault(kind, []).append(frame.assign(**keys))
    return {kind: pd.concat(frames) for kind, frames in pieces.items()}


def _shown(results: NamedResults) -> pd.DataFrame:
    rows = [
        (
            series.problem,
            series.learner,
            title(group.attributes),
            percent(group.interaction_effect),
            "" if group.interaction_p is None else notation.p_value(group.interaction_p),
            percent(group.effect),
            notation.p_value(group.p_value),
        )
        for series in results.series
        for group in _findings(series).interactions + _findings(series).main_effects
    ]
    scores = ["Interaction's share", "Interaction p", "Whole share", "p"]
    shown = pd.DataFrame(rows, columns=["Problem", "Learner", "Attributes", *scores])
    return shown if len(results.series) > 1 else shown.drop(columns=["Problem", "Learner"])
