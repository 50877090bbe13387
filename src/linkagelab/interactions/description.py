"""A fitted model in words, on one page."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from linkagelab.data.columns import Column
from linkagelab.data.table import Group
from linkagelab.interactions.predictor import DRAWS, Predictor
from linkagelab.interactions.results import Learned
from linkagelab.interactions.rule_sets import Reach
from linkagelab.interactions.terms import attributes_of
from linkagelab.interactions.wording import rule_text
from linkagelab.wording import counted

GROUP_LINES, TERM_LINES, RULE_LINES = 16, 32, 6
PERCENTILES = (0.05, 0.25, 0.5, 0.75, 0.95)


def search_statement(reach: Reach, columns: Sequence[Column], n_columns: int) -> str:
    """Of so many columns, the model holds these."""
    order = min(reach.exhaustive_order, n_columns)
    rows = "" if reach.scanned_rows == reach.n_rows else f" on {reach.scanned_rows:,} rows"
    orders = f"Orders 1 to {order} were" if order > 1 else "Order 1 was"
    sentences = [f"{orders} searched exhaustively{rows}."]
    if (sampled := min(reach.sampled_order, n_columns)) > order:
        sentences.append(
            f"Up to order {sampled}, all sets were scanned on a sample of the "
            "rows, which finds strong effects only."
        )
    if order < n_columns:
        sentences.append(
            f"Orders above {order} were not searched exhaustively: such a group can be "
            "missed if no smaller part of it has an effect."
        )
    if order > 1 and any(column.is_binned for column in columns):
        cuts = "quartiles" if len(columns) == n_columns else "tertiles"
        sentences.append(
            f"These scans cut numbers at their {cuts}; pairs were also tried as smooth curves."
        )
    return " ".join(sentences)


def describe(model: Learned, outputs: list[str]) -> list[str]:
    """The groups, then the predictor's largest terms. `outputs` names the last of its outputs."""
    columns = model.predictor.columns
    lines = [*model.notes, "Groups:" if model.groups else "No group was found."]
    for group in model.groups[:GROUP_LINES]:
        words = " ".join(columns[j].title for j in group.attributes)
        lines.append(f"  [{words}] effect {group.effect:.3f}, p {group.p_value:.2g}")
    if (more := len(model.groups) - GROUP_LINES) > 0:
        lines.append(f"  and {counted(more, 'more group')}; see summary()")
    kind = "Log-odds" if model.predictor.classifies else "Mean"
    lines.append(f"{kind} of {', '.join(outputs)}, as a sum of terms:")
    terms = _terms(model.predictor, slice(-len(outputs), None))
    shown = np.cumsum([len(term) for term in terms]) <= TERM_LINES
    lines += [f"  {line}" for term in terms[: shown.sum()] for line in term]
    if not shown.all():
        lines.append(f"  and {counted(int((~shown).sum()), 'smaller term')}; see to_dict()")
    return lines


def _terms(predictor: Predictor, shown: slice) -> list[list[str]]:
    """The lines for each set of attributes, by the size of its effects."""
    lines: dict[Group, list[tuple[float, str]]] = defaultdict(list)
    for rule, weights in zip(predictor.rules, predictor.weights[:, shown], strict=True):
        size = np.abs(weights).max() / 2 if rule else np.inf
        lines[attributes_of(rule)].append(
            (size, f"{_numbers(weights)}  {rule_text(rule, predictor.columns)}")
        )
    values = dict(zip(predictor.attributes, predictor.hypercube, strict=True))
    for group in dict.fromkeys(surface.group for surface in predictor.surfaces):
        own = [surface for surface in predictor.surfaces if surface.group == group]
        size = float(sum(predictor.surface_values(s, values)[shown] for s in own).std(1).max())  # type: ignore[union-attr]
        column = predictor.columns[group[0]]
        if len(group) > 1:
            names = " with ".join(predictor.columns[j].title for j in group)
            lines[group].append((size, f"{names}: a surface with standard deviation {size:.2g}"))
            continue
        points = np.unique(predictor.draws[group[0]][(DRAWS * np.array(PERCENTILES)).astype(int)])
        points = (
            points
            if len(predictor.bases[group[0]].knots) > len(PERCENTILES)
            else predictor.bases[group[0]].knots
        )
        heights = np.sum([predictor.surface_values(s, {group[0]: points})[shown] for s in own], 0)
        labels = [f"{x:.4g}" if column.numeric else column.label(int(x)) for x in points]
        steps = ", ".join(f"{_numbers(h)} at {x}" for x, h in zip(labels, heights.T, strict=True))
        lines[group].append((size, f"{column.title}: {steps}"))
    ranked = sorted((sorted(own, reverse=True) for own in lines.values()), reverse=True)
    return [
        [line for _, line in own[:RULE_LINES]]
        + [f"({len(own) - RULE_LINES} more like these)"] * (len(own) > RULE_LINES)
        for own in ranked
    ]


def _numbers(weights: np.ndarray) -> str:
    return " ".join(f"{weight:+.3g}" for weight in weights)
