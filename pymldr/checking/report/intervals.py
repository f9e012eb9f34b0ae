"""The headline scores, with bootstrap intervals and a baseline."""

from collections.abc import Iterator, Sequence

import numpy as np
import pandas as pd
from scipy.sparse import csr_array

from pymldr.core.arrays import by_falling
from pymldr.metrics.comparison import Comparison, Counts
from pymldr.metrics.evaluation import metric_values
from pymldr.metrics.frequencies import Frequencies
from pymldr.metrics.registry import METRICS, Metric
from pymldr.model.record import HEADLINE

_DRAWS, _CELLS_AT_ONCE = 1000, 2**20


def commonest(frequencies: Frequencies) -> np.ndarray:
    """As many as a training row has on average."""
    return by_falling(frequencies.counts)[: max(1, round(frequencies.counts.sum() / frequencies.n_rows))]


def headline(found: Comparison, is_commonest: np.ndarray, groups: np.ndarray | None) -> pd.DataFrame:
    always = csr_array(np.ones((found.truth.shape[0], 1), bool)) @ csr_array(is_commonest[None])
    table = with_intervals(found, HEADLINE, groups)
    return table.assign(baseline=_values(found.replace(predicted=always), HEADLINE))


def with_intervals(found: Comparison, names: Sequence[str], groups: np.ndarray | None) -> pd.DataFrame:
    """Of metrics of predictions. The middle 95% of the draws, moved so that their median is the value.

    A draw lacks some of the rare labels, so that of a macro average would otherwise be off centre.
    """
    values, rows = _values(found, names), []
    for name in names:
        low, middle, high = np.quantile(np.concatenate(list(_drawn(found, METRICS[name], groups))), [0.025, 0.5, 0.975])
        rows.append(np.clip(values[name] + np.array([0, low - middle, high - middle]), 0, 1))
    return pd.DataFrame(rows, values.index, ["value", "low", "high"])


def _values(found: Comparison, names: Sequence[str]) -> pd.Series:
    return metric_values(found, [METRICS[name] for name in names], {"absent_labels": "skip"})


def _drawn(found: Comparison, metric: Metric, groups: np.ndarray | None) -> Iterator[np.ndarray]:
    """Its values on rows, or groups of rows, drawn with replacement. Every metric sees the same draws."""
    codes = np.arange(found.truth.shape[0]) if groups is None else pd.factorize(groups)[0]
    rng, size, by_row = np.random.default_rng(0), codes.max() + 1, found.counts("example")
    truth, predicted = csr_array(found.truth), csr_array(found.predicted)
    cells, is_known = (truth.multiply(predicted), predicted, truth), np.sum(by_row, axis=0) > 0
    step = max(1, _CELLS_AT_ONCE // max(truth.shape))
    for start in range(0, _DRAWS, step):
        draws = rng.integers(size, size=(min(step, _DRAWS - start), size))
        times = np.array([np.bincount(each, minlength=size) for each in draws], float)[:, codes]
        if metric.average == "micro":
            yield metric.of_counts(Counts(*(times @ each for each in by_row)))
        elif metric.average == "example":
            yield times @ (metric.of_counts(by_row) * is_known) / np.maximum(times @ is_known, 1)
        else:
            hits, given, true = (times @ each for each in cells)
            values = metric.of_counts(Counts.of(hits, given, true, times.sum(axis=1, keepdims=True)))
            is_present = given + true > 0
            yield (values * is_present).sum(axis=1) / np.maximum(is_present.sum(axis=1), 1)
