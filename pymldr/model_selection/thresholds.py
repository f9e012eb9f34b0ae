"""A classifier with thresholds chosen on out-of-fold scores."""

from typing import Any, ClassVar, Literal, Self

import numpy as np

from pymldr.learning.base import MultiLabelClassifier
from pymldr.learning.features import take_rows
from pymldr.learning.parameters import ESTIMATOR, FOLDS, Rule, one_of, whole
from pymldr.learning.seeding import draw_seed, seeded
from pymldr.metrics.scoring import label_scores, scoring_metric
from pymldr.model_selection.cutoffs import cardinality_threshold, global_threshold, label_thresholds
from pymldr.model_selection.splitters import folds


class ThresholdTuner(MultiLabelClassifier):
    """Wraps a multi-label classifier or Pipeline, and predicts with the thresholds that did best on held-out rows.

    Parameters
    ----------
    estimator
        It is fitted once for each fold, then on all rows. `predict_proba` gives its scores unchanged.
    scoring
        A metric of predictions: its name, or a `pymldr.metrics.scorer`.
    strategy
        ``"per_label"``, ``"global"`` for one threshold, or ``"cardinality"`` for the one at which as many labels are
        predicted as the training rows have.
    cv
        The number of stratified folds, or a splitter.
    min_count
        A label with fewer instances keeps the global threshold. The others move from it towards their own best by
        n / (n + 10) of the way, for n instances.

    Attributes
    ----------
    thresholds_
        One for each label.
    estimator_
        The estimator, fitted on all rows.
    """

    _rules: ClassVar[dict[str, Rule]] = {
        "estimator": ESTIMATOR,
        "strategy": one_of("per_label", "global", "cardinality"),
        "cv": FOLDS,
        "min_count": whole(1),
    }

    def __init__(
        self,
        estimator: Any,
        *,
        scoring: Any = "macro_fmeasure",
        strategy: Literal["per_label", "global", "cardinality"] = "per_label",
        cv: Any = 5,
        min_count: int = 10,
        random_state: Any = None,
        n_jobs: int | None = None,
    ) -> None:
        self.estimator = estimator
        self.scoring = scoring
        self.strategy = strategy
        self.cv = cv
        self.min_count = min_count
        self.random_state = random_state
        self.n_jobs = n_jobs

    def fit(self, X: Any, y: Any, groups: Any = None) -> Self:
        """Rows with the same value in `groups` stay in one fold."""
        self._groups = groups
        try:
            return super().fit(X, y)
        finally:
            del self._groups

    def _fit(self, X: Any, Y: np.ndarray, rng: np.random.Generator) -> None:
        metric, options = scoring_metric(self.scoring)
        if metric.needs != "predictions":
            raise ValueError(
                f"ThresholdTuner: {metric.name} does not depend on a threshold; choose a metric of predictions."
            )
        estimator = seeded(self.estimator, draw_seed(rng))
        splits = folds(self.cv, X, Y, draw_seed(rng), self._groups)
        scores = np.concatenate(self._each(_held_out_scores, (estimator, X, Y), splits))
        truth = Y[np.concatenate([test for _, test in splits])]
        if self.strategy == "per_label":
            self.thresholds_ = label_thresholds(truth, scores, metric, options, self.min_count)
        elif self.strategy == "global":
            self.thresholds_ = np.full(Y.shape[1], global_threshold(truth, scores, metric, options))
        else:
            self.thresholds_ = np.full(Y.shape[1], cardinality_threshold(truth, scores))
        self.estimator_ = estimator.fit(X, Y.astype(np.int64))

    def _scores(self, X: Any) -> np.ndarray:
        return label_scores(self.estimator_, X)

    def _decide(self, X: Any) -> np.ndarray:
        return self._scores(X) >= self.thresholds_


def _held_out_scores(estimator: Any, X: Any, Y: np.ndarray, train: np.ndarray, test: np.ndarray) -> np.ndarray:
    return label_scores(seeded(estimator, 0).fit(take_rows(X, train), Y[train].astype(np.int64)), take_rows(X, test))
