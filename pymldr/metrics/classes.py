"""The metrics for targets with one class per row, which are label tables with one 1 in each."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from pymldr.core.errors import show
from pymldr.metrics.comparison import Comparison
from pymldr.metrics.registry import METRICS, Metric, metric_suggestion

_OF_THE_POSITIVE_CLASS = ("precision", "recall", "specificity", "fmeasure", "fbeta", "gmean", "auc", "auprc")


def class_metrics(n_classes: int) -> dict[str, Metric]:
    """Accuracy and the macro averages over classes; for two classes also "recall" and the like, of the greater."""
    binary = {name: METRICS[f"macro_{name}"] for name in _OF_THE_POSITIVE_CLASS if n_classes <= 2}
    return {"accuracy": METRICS["accuracy"], **binary, **{n: m for n, m in METRICS.items() if n.startswith("macro_")}}


def class_metric_named(name: str, n_classes: int) -> Metric:
    known = class_metrics(n_classes)
    if name not in known:
        raise ValueError(f"there is no metric {show(name)} for {n_classes} classes; {metric_suggestion(name, known)}")
    return known[name]


def class_scores(model: Any, X: Any, classes: np.ndarray) -> np.ndarray:
    """A column for each of `classes`, of which the model may have seen only some."""
    if hasattr(model, "predict_proba"):
        scores, lowest = np.asarray(model.predict_proba(X)), 0.0
    elif hasattr(model, "decision_function"):
        scores, lowest = np.asarray(model.decision_function(X)), -np.inf
        scores = np.column_stack([-scores, scores]) if scores.ndim == 1 else scores
    else:
        return (np.asarray(model.predict(X))[:, None] == classes) * 1.0
    table = np.full((len(scores), len(classes)), lowest)
    table[:, np.searchsorted(classes, model.classes_)] = scores
    return table


class ClassComparison:
    """Of boolean tables with a column for each class."""

    def __init__(self, truth: np.ndarray, predicted: np.ndarray, scores: np.ndarray) -> None:
        met = (truth | predicted).any(axis=0)  # as in scikit-learn, a class that is nowhere takes no part
        self._n_classes = truth.shape[1]
        self._all = Comparison(truth[:, met], predicted=predicted[:, met], scores=scores[:, met])
        self._positive = Comparison(truth[:, -1:], predicted=predicted[:, -1:], scores=scores[:, -1:])

    def value(self, name: str, options: Mapping[str, Any]) -> float:
        comparison = self._positive if name in _OF_THE_POSITIVE_CLASS else self._all
        return class_metric_named(name, self._n_classes).compute(comparison, **options)
