"""The metrics as scikit-learn scorers."""

from typing import Any

import pandas as pd

from pymldr.core.arrays import dense
from pymldr.metrics.comparison import Comparison
from pymldr.metrics.outputs import gives_scores, label_names_in, label_scores
from pymldr.metrics.registry import Metric, metric_named


class _Scorer:
    def __init__(self, name: str, options: dict[str, Any]) -> None:
        self.name, self.options = name, options

    def __call__(self, estimator: Any, X: Any, y_true: Any, sample_weight: Any = None) -> float:
        entry = metric_named(self.name)
        if entry.needs == "scores" and not gives_scores(estimator):
            raise ValueError(
                f"{entry.name} needs scores, and this classifier has none; choose a metric of predictions."
            )
        values = label_scores(estimator, X) if entry.needs == "scores" else dense(estimator.predict(X))
        values, names = values.reshape(len(values), -1), label_names_in(estimator)
        output = pd.DataFrame(values, columns=names) if names and len(names) == values.shape[1] else values
        if isinstance(y_true, pd.DataFrame):
            y_true = y_true.reset_index(drop=True)
        given = {"y_score" if entry.needs == "scores" else "y_pred": output}
        return entry.sign * entry.compute(Comparison.of(y_true, sample_weight=sample_weight, **given), **self.options)

    def __repr__(self) -> str:
        return f"scorer({', '.join([repr(self.name), *(f'{key}={value!r}' for key, value in self.options.items())])})"


def scorer(name: str, **options: Any) -> _Scorer:
    """A metric for `scoring=` in scikit-learn. As there, higher is better, so a loss comes out negative."""
    metric_named(name).check_options(options)
    return _Scorer(name, options)


def scoring_metric(scoring: Any) -> tuple[Metric, dict[str, Any]]:
    """The metric and options that a learner's `scoring` stands for: a name or one of our scorers."""
    return (
        (metric_named(scoring.name), scoring.options) if isinstance(scoring, _Scorer) else (metric_named(scoring), {})
    )


def tuning_metric(scoring: Any) -> tuple[Metric, dict[str, Any]]:
    """As `scoring_metric`, with absent labels left out unless a scorer says otherwise."""
    metric, options = scoring_metric(scoring)
    return metric, metric.for_tuning(options)
