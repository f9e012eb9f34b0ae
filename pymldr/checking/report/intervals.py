"""The headline scores, with bootstrap intervals and a baseline."""

from collections.abc import Iterator, Sequence

import numpy as np
import pandas as pd
from scipy.sparse import csr_array

from pymldr.metrics.comparison import Comparison, Counts
from pymldr.metrics.evaluation import metric_values
from pymldr.metrics.registry import METRICS, Metric
from pymldr.model.assessment import HEADLINE, with_baseline

_DRAWS = 1000
_CELLS_AT_ONCE = 2**20


def headline(found: Comparison, baseline_tags: np.ndarray, groups: np.ndarray | None) -> pd.DataFrame:
    table = with_intervals(found, HEADLINE, groups)
    return table.assign(baseline=_values(with_baseline(found, baseline_tags), HEADLINE))


def with_intervals(found: Comparison, names: Sequence[str], groups: np.ndarray | None) -> pd.DataFrame:
    """Of metrics of predictions. The middle 95% of the draws, moved so that their median is the value.

    A draw lacks some of the rare labels, so that of a macro average would otherwise be off centre.
    """
    values = _values(found, names)
    rows = []
    for name in names:
        low, middle, high = np.quantile(np.concatenate(list(_drawn(found, METRICS[name], groups))), [0.025, 0.5, 0.975])
        rows.append(np.clip(values[name] + np.array([0, low - middle, high - middle]), 0, 1))
    return pd.DataFrame(rows, values.index, ["value", "low", "high"])


def _values(found: Comparison, names: Sequence[str]) -> pd.Series:
    return metric_values(found, [METRICS[name] for name in names], {})


def _drawn(found: Comparison, metric: Metric, groups: np.ndarray | None) -> Iterator[np.ndarray]:
    """Its values on rows, or groups of rows, drawn with replacement. Every metric sees the same draws."""
    codes = np.arange(found.truth.shape[0]) if groups is None else pd.factorize(groups)[0]
    rng = np.random.default_rng(0)
    size = codes.max() + 1
    by_row = found.counts("example")
    truth = csr_array(found.truth)
    predicted = csr_array(found.predicted)
    cells = (truth.multiply(predicted), predicted, truth)
    is_known = np.sum(by_row, axis=0) > 0
    step = max(1, _CELLS_AT_ONCE // max(truth.shape))
    for start in range(0, _DRAWS, step):
        draws = rng.integers(size, size=(min(step, _DRAWS - start), size))
        times = np.array([np.bincount(each, minlength=size) for each in draws], float)[:, codes]
        if found.weights is not None:
            times *= found.weights
        if metric.average == "micro":
            yield metric.of_counts(Counts(*(times @ each for each in by_row)))
        elif metric.average == "example":
            yield times @ (metric.of_counts(by_row) * is_known) / np.maximum(times @ is_known, 1)
        else:
            hits, given, true = (times @ each for each in cells)
            values = metric.of_counts(Counts.of(hits, given, true, times.sum(axis=1, keepdims=True)))
            is_present = given + true > 0
            yield (values * is_present).sum(axis=1) / np.maximum(is_present.sum(axis=1), 1)
