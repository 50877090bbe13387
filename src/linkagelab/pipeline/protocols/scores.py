"""How well a fitted model predicts rows that it has not seen."""

from typing import Any

import numpy as np
import pandas as pd

from linkagelab.pipeline.protocols.observations import Observations

LEAST_PROBABILITY = np.finfo(float).eps  # as in scikit-learn's log loss


def score(model: Any, test: Observations) -> dict[str, float]:
    """Weighted scores, without those that the model or these rows leave undefined."""
    truth, predicted = np.asarray(test.target), np.asarray(model.predict(test.rows))
    if test.continuous:
        return _regression_scores(truth.astype(float), predicted.ravel(), test.weights)
    right = predicted == truth
    scores = {
        "error": float(np.average(~right, weights=test.weights)),
        "balanced_accuracy": balanced_accuracy(truth, right, test.weights),
    }
    if hasattr(model, "predict_proba"):
        evidence = np.asarray(model.predict_proba(test.rows), float)
        own = (evidence * _membership(model, truth)).sum(axis=1)
        losses = -np.log(np.maximum(own, LEAST_PROBABILITY))
        scores["log_loss"] = float(np.average(losses, weights=test.weights))
    elif hasattr(model, "decision_function") and len(model.classes_) == 2:
        evidence = np.outer(model.decision_function(test.rows), [-1, 1])
    else:
        return scores
    areas = [
        _auc(member, column, test.weights)
        for member, column in zip(_membership(model, truth).T, evidence.T, strict=True)
        if 0 < member.sum() < len(member)
    ]
    return scores | ({"auc": float(np.mean(areas))} if areas else {})


def balanced_accuracy(truth: np.ndarray, right: np.ndarray, weights: np.ndarray | None) -> float:
    """The mean accuracy of the classes that are present."""
    classes = pd.factorize(np.asarray(truth))[0]
    hits = right if weights is None else right * weights
    return float(np.mean(np.bincount(classes, hits) / np.bincount(classes, weights)))


def _membership(model: Any, truth: np.ndarray) -> np.ndarray:
    return truth[:, None] == np.asarray(model.classes_)


def _auc(positive: np.ndarray, evidence: np.ndarray, weights: np.ndarray | None) -> float:
    """The chance that a positive row outranks a negative one, a tie counting as half."""
    ranks = np.unique(evidence, return_inverse=True)[1]
    positives = np.bincount(ranks, positive if weights is None else positive * weights)
    negatives = np.bincount(ranks, weights) - positives
    return positives @ (negatives.cumsum() - negatives / 2) / positives.sum() / negatives.sum()


def _regression_scores(
    truth: np.ndarray, predicted: np.ndarray, weights: np.ndarray | None
) -> dict[str, float]:
    def mean(values: np.ndarray) -> float:
        return float(np.average(values, weights=weights))

    squared = mean((truth - predicted) ** 2)
    scores = {"rmse": squared**0.5, "mae": mean(np.abs(truth - predicted))}
    if np.ptp(truth):
        scores["r2"] = 1 - squared / mean((truth - mean(truth)) ** 2)
    return scores
