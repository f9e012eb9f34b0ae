"""What one fit said about its test rows, from which any metric can be worked out."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np

from pymldr.core.arrays import dense
from pymldr.core.errors import show
from pymldr.experiments.fingerprint import fingerprint
from pymldr.metrics.classes import ClassComparison, class_metrics
from pymldr.metrics.comparison import Comparison
from pymldr.metrics.registry import METRICS, Metric, metric_suggestion, usual_metrics
from pymldr.metrics.scoring import scoring_metric

# A column of the results: the metric's name and its options.
Measured = Mapping[str, tuple[str, Mapping[str, Any]]]


@dataclass(frozen=True)
class Tested:
    """`names` are those of the labels, or of the classes if it `has_classes`."""

    comparison: Comparison
    rows: np.ndarray
    names: Sequence[str]
    has_classes: bool = False

    @classmethod
    def pooled(cls, parts: Sequence[Self]) -> Self:
        """It also sheds what a comparison has worked out, and so takes less memory."""
        rows = np.concatenate([each.rows for each in parts])
        return replace(parts[0], comparison=Comparison.stacked([each.comparison for each in parts]), rows=rows)

    @property
    def metrics(self) -> dict[str, Metric]:
        return class_metrics(len(self.names)) if self.has_classes else METRICS

    def values(self, measured: Measured) -> dict[str, float]:
        found = self.comparison
        if not self.has_classes:
            return {column: METRICS[name].value(found, options) for column, (name, options) in measured.items()}
        by_class = ClassComparison(dense(found.truth), dense(found.predicted), found.scores)
        return {column: by_class.value(name, options) for column, (name, options) in measured.items()}


def measured_among(known: Mapping[str, Metric], metrics: Iterable[Any] | None, skips_absent: bool) -> Measured:
    measured = {}
    for each in usual_metrics(known) if metrics is None else metrics:
        name, options = (each, {}) if isinstance(each, str) else (scoring_metric(each)[0].name, scoring_metric(each)[1])
        if name not in known:
            kind = "multi-label data" if known is METRICS else "a target of classes"
            raise ValueError(f"there is no metric {show(name)} for {kind}; {metric_suggestion(name, known)}")
        settings = ", ".join(
            f"{key}={fingerprint(value)[:8] if callable(value) else value!r}" for key, value in options.items()
        )
        measured[f"{name}({settings})" if settings else name] = (
            name,
            known[name].own_options({} if skips_absent else {"absent_labels": "count"}) | options,
        )
    return measured
