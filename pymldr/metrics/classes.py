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


class ClassComparison:
    """Of boolean tables with a column for each class."""

    def __init__(self, truth: np.ndarray, predicted: np.ndarray, scores: np.ndarray | None) -> None:
        met = (truth | predicted).any(axis=0)  # as in scikit-learn, a class that is nowhere takes no part
        self._n_classes, whole = truth.shape[1], Comparison(truth, predicted=predicted, scores=scores)
        self._all, self._positive = whole.part(labels=met), whole.part(labels=[-1])

    def value(self, name: str, options: Mapping[str, Any]) -> float:
        comparison = self._positive if name in _OF_THE_POSITIVE_CLASS else self._all
        return class_metric_named(name, self._n_classes).value(comparison, options)
