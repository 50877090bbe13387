"""Rules in the user's words."""

from linkagelab.data.columns import Column, relation
from linkagelab.interactions.features import Condition, Factor, Spelled


def rule_text(rule: Spelled, columns: tuple[Column, ...]) -> str:
    return " and ".join(factor_text(factor, columns) for factor in rule) or "always"


def factor_text(factor: Factor, columns: tuple[Column, ...]) -> str:
    negated, feature = factor
    if len(feature) > 1:
        members = (
            columns[c[0]].title if _is_flag(c, columns) else _condition_text(c, columns)
            for c in feature
        )
        return f"{'even' if negated else 'odd'}({', '.join(members)})"
    j, low, high = feature[0]
    column = columns[j]
    if negated and not column.has_missing and (column.size == 2 or (column.numeric and low == 0)):
        rest = (0, 0) if low else (high + 1, column.size - 1)
        return _condition_text((j, *rest), columns)
    return "not " * negated + _condition_text(feature[0], columns)


def _is_flag(condition: Condition, columns: tuple[Column, ...]) -> bool:
    return columns[condition[0]].levels == (0, 1) and condition[1:] == (1, 1)


def _condition_text(condition: Condition, columns: tuple[Column, ...]) -> str:
    j, low, high = condition
    return relation(columns[j].title, columns[j].label(low, high))
