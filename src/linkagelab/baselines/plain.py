"""Everyday scikit-learn models to compare with, for classes and for a continuous target."""

from typing import Any

from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

LEAF_ROWS = 10


def linear_classifier(penalty: float = 1.0) -> Pipeline:
    """Logistic regression on standardised columns, with this weight on the squared coefficients."""
    return make_pipeline(StandardScaler(), LogisticRegression(C=_inverse(penalty), max_iter=1000))


def linear_regressor(penalty: float = 1.0) -> Pipeline:
    """Ridge regression on standardised columns."""
    return make_pipeline(StandardScaler(), Ridge(alpha=1 / _inverse(penalty)))


def classification_tree(min_samples_leaf: int = LEAF_ROWS, **settings: Any) -> Any:
    return DecisionTreeClassifier(min_samples_leaf=min_samples_leaf, **settings)


def regression_tree(min_samples_leaf: int = LEAF_ROWS, **settings: Any) -> Any:
    return DecisionTreeRegressor(min_samples_leaf=min_samples_leaf, **settings)


def _inverse(penalty: float) -> float:
    if not penalty > 0:
        raise ValueError(f"penalty must be above 0, not {penalty}")
    return 1 / penalty
