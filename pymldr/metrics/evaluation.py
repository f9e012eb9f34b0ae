"""Many metrics at once."""

from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd

from pymldr.core.errors import listing
from pymldr.metrics.comparison import Comparison
from pymldr.metrics.inputs import label_names_of
from pymldr.metrics.registry import METRICS, metric_named


def evaluate(
    y_true: Any,
    y_score: Any,
    *,
    threshold: Any = 0.5,
    y_pred: Any = None,
    metrics: Iterable[str] | str | None = None,
    **options: Any,
) -> pd.Series:
    """Every metric, or those named in `metrics`, as a Series.

    Parameters
    ----------
    y_true
        An MLD, a frame, or a dense or sparse 0/1 array. Frames are matched by label name.
    y_score
        Scores, instances × labels.
    threshold
        A label is predicted where its score is at least this: one number, or one per label.
    y_pred
        A model's own 0/1 predictions, to use instead of the threshold.
    **options
        `undefined_value`, `ties_method`, `random_state`, `beta` and `k` go to the metrics that take them.
        Here `undefined_value` applies to the metrics of predictions only.
    """
    chosen = [metric_named(name) for name in ([metrics] if isinstance(metrics, str) else metrics or METRICS)]
    known = {option for entry in METRICS.values() for option in entry.options}
    if foreign := sorted(options.keys() - known):
        raise TypeError(f"no metric has the option {listing(foreign)}; choose from {listing(sorted(known))}.")
    comparison = Comparison.of(y_true, y_pred=y_pred, y_score=y_score, threshold=threshold)
    values = {}
    for entry in chosen:
        own = entry.own_options(options)
        if entry.needs == "scores":
            own.pop("undefined_value", None)
            if y_score is None:
                raise ValueError(f"{entry.name} needs y_score; pass it, or name only metrics of predictions.")
        values[entry.name] = entry.compute(comparison, **own)
    return pd.Series(values, name="value").rename_axis("metric")


def evaluate_labels(y_true: Any, y_score: Any, *, threshold: Any = 0.5, y_pred: Any = None) -> pd.DataFrame:
    """By label: its count, the four cells, and the values that the macro metrics average. An undefined area is NaN."""
    comparison = Comparison.of(y_true, y_pred=y_pred, y_score=y_score, threshold=threshold)
    counts = comparison.counts("macro")
    table = {"count": counts.tp + counts.fn, **counts._asdict()}
    for name in ("precision", "recall", "fmeasure", "specificity", "gmean"):
        table[name] = METRICS[name].of_counts(counts)
    if y_score is not None:
        table |= {"auc": comparison.by_label.auc, "auprc": comparison.by_label.auprc}
    return pd.DataFrame(table, index=label_names_of(y_true) or label_names_of(y_score)).rename_axis("label")


def roc(y_true: Any, y_score: Any) -> pd.DataFrame:
    """The micro-averaged ROC curve: threshold, fpr and tpr, from (0, 0) to (1, 1)."""
    return curve_points(Comparison.of(y_true, y_score=y_score))[["threshold", "fpr", "tpr"]]


def precision_recall(y_true: Any, y_score: Any) -> pd.DataFrame:
    """The micro-averaged precision-recall curve: threshold, recall and precision, by falling threshold."""
    points = curve_points(Comparison.of(y_true, y_score=y_score))
    return points.rename(columns={"tpr": "recall"})[["threshold", "recall", "precision"]]


def curve_points(comparison: Comparison) -> pd.DataFrame:
    """The corners of both curves: just before and just after each score that a true cell has."""
    ranks = comparison.pooled
    n_true = int(ranks.n_true[0])
    if not 0 < n_true < ranks.width:
        raise ValueError("a curve needs both a true and a false cell in y_true; choose other labels or more rows.")
    taken, first = np.unique(np.concatenate([[0, ranks.width], ranks.above, ranks.through]), return_index=True)
    hits = np.concatenate([[0, n_true], ranks.true_above, ranks.true_through])[first]
    return pd.DataFrame(
        {
            "threshold": np.append(np.inf, ranks.sorted_scores[taken[1:] - 1]),
            "fpr": (taken - hits) / (ranks.width - n_true),
            "tpr": hits / n_true,
            "precision": np.append(1, hits[1:] / taken[1:]),
        }
    )
