"""The front page: the findings in a few sentences, and the studies' figures and tables."""

from collections import Counter

from linkagelab import notation
from linkagelab.pipeline.config.schema import LearningCurve
from linkagelab.report import conjectures, outline, verdicts
from linkagelab.report.course import Course
from linkagelab.report.curves import speeds
from linkagelab.report.document import Document
from linkagelab.report.names import NamedResults
from linkagelab.report.sections import Written, add_lead
from linkagelab.studies.details import PrintedError
from linkagelab.studies.scorecard import VERDICTS, Judged, Scorecard
from linkagelab.wording import counted

# The learners, by the config's names, whose speeds open the report.
LEADING = ("informed", "uniform", "mutation-only", "ecga-10", "boa-10-0", "guided")


def add_front(document: Document, written: list[Written], scorecard: Scorecard) -> None:
    _add_findings(document, [results for results, _ in written], scorecard)
    if scorecard.judged:
        document.show(verdicts.tally(scorecard))
        _add_cautions(document, scorecard)
    for key, part in outline.PARTS.items():
        members = [member for member in written if member[0].experiment.part == key]
        if not members:
            continue
        document.heading(part.title)
        document.paragraph(f"{part.introduction} [Its page]({part.page}.md) has {part.contents}.")
        for results, writeup in members:
            if key != "extensions" and (key == "own" or results.name not in outline.OFF_THE_FRONT):
                document.heading(outline.title(results), 3)
                add_lead(
                    document, writeup, outcomes=key == "own" or not scorecard.about(results.name)
                )
            elif results.name == "guided":
                document.include(writeup.figures)


def _add_findings(
    document: Document, experiments: list[NamedResults], scorecard: Scorecard
) -> None:
    named = {r.name: r for r in experiments if r.experiment.part != "own"}
    sentences = [
        *_speeds("The XCS study", [named.get(f"figure-{number}") for number in (1, 3, 4)]),
        *_errors(experiments, scorecard),
        *_differences(scorecard),
        *_speeds("Guided XCS, our extension", [named.get("guided")]),
        *(found[0] for results in named.values() if (found := conjectures.assess(results))),
    ]
    if scorecard.judged or sentences:
        document.heading("Findings")
    if scorecard.judged:
        document.paragraph(
            "This report reruns published experiments on learning which attributes interact. "
            "**{}** {} [The scorecard](scorecard.md) gives each claim, its rule and its numbers.",
            _count(scorecard.judged, "learned", "a learner") or "No learner was judged.",
            _count(scorecard.judged, "exact", "only the definitions"),
        )
    document.bullets(sentences)


def _count(judged: list[Judged], kind: str, needs: str) -> str:
    counts = Counter(claim.verdict for claim in judged if claim.kind == kind)
    phrases = {
        "reproduced": ("is reproduced", "are reproduced"),
        "undecided": ("is undecided", "are undecided"),
        "differs": ("differs", "differ"),
        "misprint": ("holds once corrected", "hold once corrected"),
    }
    parts = [f"{counts[v]} {phrases[v][counts[v] > 1]}" for v in VERDICTS if counts[v]]
    if not parts:
        return ""
    return f"Of {counted(counts.total(), 'claim')} that need {needs}, {notation.joined(parts)}."


def _speeds(subject: str, experiments: list[NamedResults | None]) -> list[str]:
    """Of the leading learners on the first problem, in experiments that share a protocol."""
    found = [results for results in experiments if results]
    if not found or not isinstance(protocol := found[0].experiment, LearningCurve):
        return []
    course, problem = Course.of(protocol), next(iter(found[0].problems))
    members = {
        series.learner: series
        for results in found
        for series in results.on(problem)
        if results.learner_keys[series.learner] in LEADING
        and isinstance(results.experiment, LearningCurve)
        and Course.of(results.experiment) == course
    }
    clause = f"{speeds(list(members.values()), course)} ({counted(course.runs, 'run')} each)"
    return [f"{subject}: on {problem}, {clause}."] if members else []


def _differences(scorecard: Scorecard) -> list[str]:
    sources = Counter(claim.source for claim in scorecard.judged if claim.verdict == "differs")
    places = "; ".join(f"{source} ({count})" for source, count in sources.items())
    return [f"The claims that differ are in: {places}."] if sources else []


def _errors(experiments: list[NamedResults], scorecard: Scorecard) -> list[str]:
    """How many of each learner's printed errors are reproduced."""
    names = {key: name for r in reversed(experiments) for name, key in r.learner_keys.items()}
    outcomes: dict[str, list[bool]] = {}
    for claim in scorecard.judged:
        if isinstance(claim.detail, PrintedError):
            learner = names[claim.detail.series.learner]
            outcomes.setdefault(learner, []).append(claim.verdict == "reproduced")
    shares = [f"{sum(held)} of {len(held)} for {learner}" for learner, held in outcomes.items()]
    if not shares:
        return []
    return [f"The gESMC study: of its printed errors, we reproduce {notation.joined(shares)}."]


def _add_cautions(document: Document, scorecard: Scorecard) -> None:
    studies = {claim.study for claim in scorecard.judged}
    fitted = [r.reading for r in scorecard.readings if r.fitted and r.study in studies]
    document.heading("Limits of this reproduction")
    document.paragraph(
        "The pictures of the studies' figures were unavailable to us. Ours are rebuilt from the "
        "captions and the text, so we judge what the authors say of their curves, and not the "
        f"curves. {verdicts.MISPRINTS}"
    )
    if fitted:
        document.paragraph(
            "Where a study can be read in several ways, we chose these readings because they "
            "reproduce its results. Agreement that rests on them is no independent confirmation."
        )
        document.bullets(fitted)
