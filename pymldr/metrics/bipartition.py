"""Metrics of 0/1 predictions: each is a formula of the four counts, averaged in one of three ways."""

from collections.abc import Callable
from typing import Any

import numpy as np

from pymldr.core.errors import show
from pymldr.metrics.comparison import Average, Comparison, Counts
from pymldr.metrics.registry import Metric, counted_labels, register

_AVERAGED = {"example": "per instance, averaged", "macro": "per label, averaged", "micro": "over all cells"}


def _share(part: np.ndarray, whole: np.ndarray, undefined: Any) -> np.ndarray:
    return np.where(whole > 0, part / np.where(whole > 0, whole, 1), undefined)


def _rate(part: np.ndarray, rest: np.ndarray, counts: Counts, undefined_value: Any) -> np.ndarray:
    """part / (part + rest), with 0/0 as `undefined_value` says."""
    if callable(undefined_value):
        fill: Any = np.zeros(part.shape)
        for place in np.flatnonzero(part + rest == 0):
            fill[place] = undefined_value(*(count[place].item() for count in counts))
    elif undefined_value == "diagnose":  # MULAN's rule: 1 if nothing was wrong
        fill = counts.fp + counts.fn == 0
    elif undefined_value in ("ignore", "na") or isinstance(undefined_value, int | float):
        fill = np.nan if isinstance(undefined_value, str) else undefined_value
    else:
        raise ValueError(
            "undefined_value must be 'diagnose', 'ignore', 'na', a number or a function of (tp, fp, tn, fn), "
            f"got {show(undefined_value)}."
        )
    return _share(part, part + rest, fill)


def _jaccard(counts: Counts, *, undefined_value: Any = "diagnose") -> np.ndarray:
    """Jaccard index, tp / (tp + fp + fn)"""
    return _rate(counts.tp, counts.fp + counts.fn, counts, undefined_value)


def _precision(counts: Counts, *, undefined_value: Any = "diagnose") -> np.ndarray:
    """Precision, tp / (tp + fp)"""
    return _rate(counts.tp, counts.fp, counts, undefined_value)


def _recall(counts: Counts, *, undefined_value: Any = "diagnose") -> np.ndarray:
    """Recall, tp / (tp + fn)"""
    return _rate(counts.tp, counts.fn, counts, undefined_value)


def _specificity(counts: Counts, *, undefined_value: Any = "diagnose") -> np.ndarray:
    """Specificity, tn / (tn + fp)"""
    return _rate(counts.tn, counts.fp, counts, undefined_value)


def _gmean(counts: Counts, *, undefined_value: Any = "diagnose") -> np.ndarray:
    """Geometric mean of recall and specificity"""
    return np.sqrt(
        _recall(counts, undefined_value=undefined_value) * _specificity(counts, undefined_value=undefined_value)
    )


def _fbeta(counts: Counts, *, beta: float = 2.0, undefined_value: Any = "diagnose") -> np.ndarray:
    """F-beta, in which recall weighs beta (by default 2) times as much as precision"""
    if not 0 < beta < np.inf:
        raise ValueError(f"beta must be a positive number, got {show(beta)}.")
    return _rate((1 + beta**2) * counts.tp, beta**2 * counts.fn + counts.fp, counts, undefined_value)


def _fmeasure(counts: Counts, *, undefined_value: Any = "diagnose") -> np.ndarray:
    """F-measure, 2tp / (2tp + fp + fn)"""
    return _fbeta(counts, beta=1, undefined_value=undefined_value)


def _error(counts: Counts) -> np.ndarray:
    """Share of wrong predictions"""
    return _share(counts.fp + counts.fn, sum(counts), np.nan)  # type: ignore[arg-type]


def _exact(counts: Counts) -> np.ndarray:
    """Whether every label is right"""
    return (counts.fp + counts.fn == 0) * 1.0


def of_counts(name: str, formula: Callable[..., np.ndarray], average: Average, **traits: Any) -> Any:
    """Register a formula of the four counts. The `traits` are the optional fields of `Metric`."""

    def compute(comparison: Comparison, among: Any = True, **options: Any) -> float:
        rule = "ignore" if options.get("undefined_value") == "ignore" else "na"
        return comparison.mean(formula(comparison.counts(average), **options), average, rule, among)

    def over_labels(comparison: Comparison, *, absent_labels: str | None = None, **options: Any) -> float:
        tp, fp, _, fn = comparison.counts("macro")
        has_value = options.get("undefined_value", "diagnose") != "diagnose"
        return compute(comparison, counted_labels(absent_labels, tp + fp + fn > 0, has_value), **options)

    description = f"{formula.__doc__}, {_AVERAGED[average]}."
    function: Any = over_labels if average == "macro" else compute
    return register(Metric(name, description, function, "predictions", formula=formula, average=average, **traits))


def _in_three_averages(name: str, formula: Callable[..., np.ndarray], examples: tuple[float, ...]) -> tuple[Any, ...]:
    return (
        of_counts(name, formula, "example", example=examples[0]),
        of_counts(f"macro_{name}", formula, "macro", example=examples[1]),
        of_counts(f"micro_{name}", formula, "micro", example=examples[2]),
    )


accuracy = of_counts("accuracy", _jaccard, "example", example=0.67)
subset_accuracy = of_counts("subset_accuracy", _exact, "example", example=0.33)
hamming_loss = of_counts("hamming_loss", _error, "micro", minimize=True, example=0.17)
precision, macro_precision, micro_precision = _in_three_averages("precision", _precision, (0.83, 0.75, 0.83))
recall, macro_recall, micro_recall = _in_three_averages("recall", _recall, (0.83, 0.75, 0.83))
fmeasure, macro_fmeasure, micro_fmeasure = _in_three_averages("fmeasure", _fmeasure, (0.78, 0.75, 0.83))
fbeta, macro_fbeta, micro_fbeta = _in_three_averages("fbeta", _fbeta, (0.8, 0.75, 0.83))
specificity, macro_specificity, micro_specificity = _in_three_averages("specificity", _specificity, (0.89, 0.88, 0.83))
gmean, macro_gmean, micro_gmean = _in_three_averages("gmean", _gmean, (0.84, 0.75, 0.83))
