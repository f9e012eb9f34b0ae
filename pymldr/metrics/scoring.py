"""The metrics as scikit-learn scorers."""

from typing import Any

import numpy as np

from pymldr.core.arrays import dense
from pymldr.metrics.comparison import Comparison
from pymldr.metrics.registry import Metric, metric_named


def label_scores(model: Any, X: Any) -> np.ndarray:
    """Instances × labels scores from 0 to 1, out of whatever a multi-label classifier offers."""
    if not hasattr(model, "predict_proba"):
        if hasattr(model, "decision_function"):
            from scipy.special import expit

            return expit(model.decision_function(X)).reshape(np.shape(X)[0], -1)
        return dense(model.predict(X)).reshape(np.shape(X)[0], -1).astype(float)
    scores = model.predict_proba(X)
    if isinstance(scores, list):  # one table per label, with a single column if the label was constant
        return np.column_stack(
            [each @ (np.asarray(classes) == 1) for each, classes in zip(scores, model.classes_, strict=True)]
        )
    scores = dense(scores)
    is_one_label = np.ndim(model.classes_) == 1 and np.ndim(model.predict(X[:1])) == 1
    return scores @ (np.asarray(model.classes_) == 1)[:, None] if is_one_label else scores


class _Scorer:
    def __init__(self, name: str, options: dict[str, Any]) -> None:
        self.name, self.options = name, options

    def __call__(self, estimator: Any, X: Any, y_true: Any) -> float:
        entry = metric_named(self.name)
        if entry.needs == "scores":
            comparison = Comparison.of(y_true, y_score=label_scores(estimator, X))
        else:
            comparison = Comparison.of(y_true, y_pred=estimator.predict(X).reshape(np.shape(X)[0], -1))
        return entry.sign * entry.compute(comparison, **self.options)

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
