"""Every metric, with what it needs and which way is better."""

import inspect
import re
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal

import numpy as np
import pandas as pd

from pymldr.core.errors import listing, show, suggestion
from pymldr.metrics.comparison import Average, Comparison, Counts

Needs = Literal["predictions", "scores"]


@dataclass(frozen=True)
class Metric:
    """A metric of predictions also has `formula`, from Counts to values, and the `average` that it takes of them."""

    name: str
    description: str
    compute: Callable[..., float]  # of a Comparison and options
    needs: Needs
    minimize: bool = False
    range: tuple[float, float] = (0, 1)
    formula: Callable[..., np.ndarray] | None = None
    average: Average | None = None

    @cached_property
    def options(self) -> dict[str, inspect.Parameter]:
        return dict(list(inspect.signature(self.formula or self.compute).parameters.items())[1:])

    @property
    def sign(self) -> int:
        return -1 if self.minimize else 1

    def of_counts(self, counts: Counts, **options: Any) -> np.ndarray:
        """The values that a metric of predictions averages."""
        assert self.formula is not None
        return self.formula(counts, **options)

    def own_options(self, options: Mapping[str, Any]) -> dict[str, Any]:
        return {name: value for name, value in options.items() if name in self.options}

    def check_options(self, options: Iterable[str]) -> None:
        if foreign := sorted(set(options) - self.options.keys()):
            raise TypeError(
                f"{self.name} has no option {listing(foreign)}; it takes {listing(list(self.options)) or 'none'}."
            )


METRICS: dict[str, Metric] = {}


def register(entry: Metric) -> Callable[..., float]:
    """Add a metric, and return its public function."""
    METRICS[entry.name] = entry
    second = "y_pred" if entry.needs == "predictions" else "y_score"
    tables = [inspect.Parameter(name, inspect.Parameter.POSITIONAL_OR_KEYWORD) for name in ("y_true", second)]
    signature = inspect.Signature([*tables, *entry.options.values()], return_annotation=float)

    def public(*arguments: Any, **keywords: Any) -> float:
        entry.check_options(keywords.keys() - {"y_true", second})
        given = signature.bind(*arguments, **keywords).arguments
        return entry.compute(Comparison.of(given.pop("y_true"), **{second: given.pop(second)}), **given)

    public.__name__ = public.__qualname__ = entry.name
    public.__module__, public.__doc__ = "pymldr.metrics", entry.description
    public.__signature__ = signature  # type: ignore[attr-defined]
    return public


def of_scores(*, minimize: bool = False, range: tuple[float, float] = (0, 1)) -> Callable[..., Callable[..., float]]:
    def decorate(compute: Callable[..., float]) -> Callable[..., float]:
        return register(Metric(compute.__name__, inspect.getdoc(compute) or "", compute, "scores", minimize, range))

    return decorate


def metric_named(name: str) -> Metric:
    if not isinstance(name, str) or name not in METRICS:
        raise ValueError(
            f"there is no metric {show(name)} in pymldr.metrics.list_metrics(); {metric_suggestion(name, METRICS)}"
        )
    return METRICS[name]


def list_metrics() -> pd.DataFrame:
    """By metric: whether it needs predictions or scores, which way is better, its range, options and meaning."""
    rows = {
        name: {
            "needs": entry.needs,
            "better": "lower" if entry.minimize else "higher",
            "range": entry.range,
            "options": ", ".join(entry.options),
            "description": entry.description.split("\n")[0],
        }
        for name, entry in METRICS.items()
    }
    return pd.DataFrame.from_dict(rows, orient="index").rename_axis("metric")


def mean(values: np.ndarray, undefined_value: Any = "na") -> float:
    """The mean, in which NaN, an undefined value, is left out ("ignore"), spoils it ("na") or is a number."""
    if undefined_value == "ignore":
        values = values[~np.isnan(values)]
    elif isinstance(undefined_value, int | float):
        values = np.where(np.isnan(values), undefined_value, values)
    elif undefined_value != "na":
        raise ValueError(f"undefined_value must be a number, 'ignore' or 'na', got {show(undefined_value)}.")
    return float(values.mean()) if values.size else np.nan


def metric_suggestion(wanted: object, known: Iterable[str]) -> str:
    """scikit-learn's f1_micro is micro_fmeasure here, though micro_fbeta is spelled more like it."""
    name = re.sub(r"(.+)_(micro|macro)$", r"\2_\1", str(wanted).lower()[:200])
    return suggestion(re.sub(r"f1(_score)?$", "fmeasure", name), known)
