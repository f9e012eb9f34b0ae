"""Choosing thresholds for a table of held-out scores."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from pymldr.metrics.comparison import Average, Comparison, Counts
from pymldr.metrics.registry import Metric

_SWEEPS = 3
# A label's own threshold is trusted as far as n / (n + this), n being the rows with its rarer value.
_PRIOR_ROWS = 10


def cardinality_threshold(truth: np.ndarray, scores: np.ndarray) -> float:
    """The one at which as many labels are predicted as are true."""
    thresholds, taken, _ = _cuts(scores.ravel())
    return float(thresholds[np.abs(taken - truth.sum()).argmin()])


def global_threshold(truth: np.ndarray, scores: np.ndarray, metric: Metric, options: Mapping[str, Any]) -> float:
    thresholds, taken, _ = _cuts(scores.ravel())
    wanted = np.concatenate([np.geomspace(0.25, 4, 45) * max(truth.sum(), 1), np.linspace(0, scores.size, 16)])
    candidates = np.unique(np.append(thresholds[np.searchsorted(taken, wanted).clip(max=len(taken) - 1)], 0.5))
    values = [
        metric.sign * metric.compute(Comparison(truth, predicted=scores >= each), **options) for each in candidates
    ]
    return _best(candidates, np.array(values), 0.5)


def label_thresholds(
    truth: np.ndarray, scores: np.ndarray, metric: Metric, options: Mapping[str, Any], min_count: int
) -> np.ndarray:
    """Start from the best single threshold, and move each label's towards its own best as far as its rows warrant."""
    shared = global_threshold(truth, scores, metric, options)
    thresholds, predicted = np.full(truth.shape[1], shared), scores >= shared
    evidence = np.minimum(truth.sum(axis=0), (~truth).sum(axis=0))
    labels = np.flatnonzero(evidence >= max(min_count, 1))
    average: Average = "example" if metric.average == "example" else "micro"
    totals = np.array(Comparison(truth, predicted=predicted).counts(average))
    for _ in range(1 if metric.average == "macro" else _SWEEPS):  # only macro metrics leave the labels independent
        for label in labels:
            true = truth[:, label]
            others = totals - _cells(true, predicted[:, label], average)
            candidates, values = _curve(true, scores[:, label], others, metric, options)
            trust = evidence[label] / (evidence[label] + _PRIOR_ROWS)
            thresholds[label] = shared + trust * (_best(candidates, values, shared) - shared)
            predicted[:, label] = scores[:, label] >= thresholds[label]
            totals = others + _cells(true, predicted[:, label], average)
    return thresholds


def _cells(true: np.ndarray, predicted: Any, average: str) -> np.ndarray:
    """What one label adds to the four counts."""
    cells = np.array(Counts.of((true & predicted) * 1, predicted * 1, true * 1, 1))
    return cells if average == "example" else cells.sum(axis=1, keepdims=True)


def _curve(
    true: np.ndarray, scores: np.ndarray, others: np.ndarray, metric: Metric, options: Mapping[str, Any]
) -> tuple[np.ndarray, np.ndarray]:
    """Every threshold of one label, and how good the metric is there, given the counts of the other labels."""

    def merit(counts: Any) -> np.ndarray:
        return metric.sign * np.nan_to_num(metric.of_counts(Counts(*counts), **options))

    thresholds, taken, order = _cuts(scores)
    if metric.average == "example":
        on, off = (merit(others + _cells(true, np.full(len(true), value), "example")) for value in (True, False))
        return thresholds, np.append(0, np.cumsum((on - off)[order]))[taken]
    own = np.array(Counts.of(np.append(0, np.cumsum(true[order]))[taken], taken, true.sum(), len(true)))
    return thresholds, merit(own if metric.average == "macro" else own + others)


def _cuts(scores: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The falling thresholds between distinct scores, how many scores each takes, and the scores' falling order."""
    order = np.argsort(-scores, kind="stable")
    ranked = scores[order]
    inner = np.flatnonzero(ranked[:-1] > ranked[1:])
    thresholds = np.concatenate(
        [[np.nextafter(ranked[0], np.inf)], (ranked[inner] + ranked[inner + 1]) / 2, ranked[-1:]]
    )
    return thresholds, np.concatenate([[0], inner + 1, [len(scores)]]), order


def _best(candidates: np.ndarray, values: np.ndarray, default: float) -> float:
    """Of equally good candidates, the nearest to the default."""
    values = np.nan_to_num(values, nan=-np.inf)
    winners = candidates[values >= values.max() - 1e-12]
    return float(winners[np.abs(winners - default).argmin()])
