"""An analysis's page: the findings first, then the scores, and what a methods section needs."""

from importlib.metadata import version

from linkagelab import notation
from linkagelab.analysis import held_out
from linkagelab.data.dataset import Dataset
from linkagelab.data.genotypes import Genotypes
from linkagelab.pipeline.findings import Findings
from linkagelab.pipeline.saved import Estimator
from linkagelab.report.document import Document
from linkagelab.report.interactions import add_interactions, headline
from linkagelab.wording import counted


def shape(data: Dataset) -> str:
    if data.continuous:
        target = f"the continuous target {data.y.name!r}"
    else:
        target = f"{data.y.nunique():,} classes of {data.y.name!r}"
    columns = counted(data.X.shape[1], "attribute")
    if isinstance(data.X, Genotypes):
        columns = counted(len(data.X.variants), "variant")
        if others := data.X.others.shape[1]:
            columns += f", {counted(others, 'other column')}"
    return f"{counted(len(data.X), 'row')}, {columns} and {target}."


def page(
    name: str,
    data: Dataset,
    model: Estimator,
    findings: Findings,
    scores: held_out.Scores,
    notes: list[str],
) -> str:
    document = Document(f"Interactions in {name}")
    document.paragraph("**{}** {} {}", headline(findings), shape(data), _design(data))
    add_interactions(document, findings, "analysis", 2)
    if scores:
        document.heading("Held-out scores")
        document.paragraph("{} {}", held_out.verdict(scores), held_out.gain(scores))
        better = "RMSE and MAE are" if data.continuous else "Log loss is"
        document.table(
            held_out.score_table(scores),
            f"Mean and standard deviation over the same {findings.folds} stratified folds. Each "
            f"fold repeats the whole search without its held-out rows. {better} better when lower.",
        )
    document.heading("Data and method")
    document.paragraph("{} {}", shape(data), _distribution(data))
    document.bullets(notes)
    document.paragraph("{}", _method(model))
    return document.html()


def _distribution(data: Dataset) -> str:
    if data.continuous:
        low, median, high = map(notation.number, data.y.quantile([0.25, 0.5, 0.75]))
        return f"Its median over the rows is {median}, and its quartiles are {low} and {high}."
    sizes = data.y.value_counts()
    listed = (f"{size:,} of {label}" for label, size in sizes.head(10).items())
    return f"Rows of {'each class' if len(sizes) <= 10 else 'the largest'}: {', '.join(listed)}."


def _design(data: Dataset) -> str:
    """What a reader must know before the findings."""
    sentences = []
    if data.covariates:
        sentences.append(f"All tests and effects adjust for {notation.joined(data.covariates)}.")
    if data.focus:
        sentences.append(f"Only groups that hold {' or '.join(data.focus)} are reported.")
    if data.subjects is not None:
        sentences.append(f"Rows with the same {data.subjects.name} are taken as one subject's.")
    if data.weights is not None:
        sentences.append(f"Rows are weighted, to a total of {notation.number(data.weights.sum())}.")
    return " ".join(sentences)


def _method(model: Estimator) -> str:
    return (
        f"Searched by {type(model).__name__} of linkagelab {version('linkagelab')}, with effort "
        f"{model.effort:g} and seed {model.random_state}. Each interaction was tested against an "
        f"additive model, at a level of {model.alpha:g} for the whole search."
    )
