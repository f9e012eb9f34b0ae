"""A data set as `compare` holds it, and one fit on one of its folds."""

import time
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.pipeline import make_pipeline

from pymldr.core.arrays import dense
from pymldr.learning.features import take_rows
from pymldr.learning.seeding import seeded
from pymldr.metrics.classes import ClassComparison, class_metrics, class_scores
from pymldr.metrics.comparison import Comparison
from pymldr.metrics.inputs import as_indicators
from pymldr.metrics.registry import METRICS, Metric
from pymldr.metrics.scoring import label_scores
from pymldr.mld import MLD
from pymldr.model_selection.splitters import folds

# A column of the results: the metric's name and its options.
Measured = Mapping[str, tuple[str, Mapping[str, Any]]]


@dataclass(frozen=True)
class Problem:
    X: Any
    y: np.ndarray  # a label table, or a class for each row
    encoder: Any = None
    n_train: int | None = None  # if the data came split: the first so many rows

    @classmethod
    def of(cls, name: str, data: Any) -> "Problem":
        if isinstance(data, MLD):
            if data._data.texts:
                X, Y = data.to_frames()
                return cls(X, Y.to_numpy(), data.encoder())
            return cls(*data.to_xy())
        if not isinstance(data, tuple | list) or len(data) != 2:
            kinds = "an MLD, a pair (X, y), or two MLDs (train, test)"
            raise TypeError(f"the data set {name!r} must be {kinds}, not {type(data).__name__}.")
        X, y = data
        if isinstance(X, MLD) and isinstance(y, MLD):
            if difference := X._data.schema.difference(y._data.schema):
                raise ValueError(f"in {name!r}, train and test need the same columns, but {difference}.")
            return replace(cls.of(name, X + y), n_train=len(X))
        X = X if isinstance(X, pd.DataFrame) else X.tocsr() if sparse.issparse(X) else np.asarray(X)
        y = np.asarray(y) if np.ndim(y) == 1 else dense(as_indicators(y, f"the labels of {name!r}")).astype(np.int64)
        if X.shape[0] != len(y):
            raise ValueError(
                f"in {name!r}, X has {X.shape[0]:,} rows and y has {len(y):,}; both need one per instance."
            )
        return cls(X, y)

    def splits(self, cv: Any, random_state: int) -> list[tuple[np.ndarray, np.ndarray]]:
        if self.n_train is None:
            return folds(cv, self.X, self.y, random_state)
        return [(np.arange(self.n_train), np.arange(self.n_train, len(self.y)))]

    def metrics(self) -> dict[str, Metric]:
        return METRICS if self.y.ndim == 2 else class_metrics(len(np.unique(self.y)))

    def outcome(
        self, estimator: Any, seed: int, train: np.ndarray, test: np.ndarray, measured: Measured
    ) -> dict[str, Any]:
        model = seeded(estimator if self.encoder is None else make_pipeline(self.encoder, estimator), seed)
        start = time.perf_counter()
        model.fit(take_rows(self.X, train), self.y[train])
        seconds = time.perf_counter() - start
        X, truth = take_rows(self.X, test), self.y[test]
        if truth.ndim == 2:
            predicted = model.predict(X).reshape(len(truth), -1)
            comparison = Comparison.of(truth, y_pred=predicted, y_score=label_scores(model, X))
            values = {
                column: METRICS[name].compute(comparison, **options) for column, (name, options) in measured.items()
            }
        else:
            classes = np.unique(self.y)
            predicted = np.asarray(model.predict(X))[:, None] == classes
            by_class = ClassComparison(truth[:, None] == classes, predicted, class_scores(model, X, classes))
            values = {column: by_class.value(name, options) for column, (name, options) in measured.items()}
        return {"metrics": values, "fit_seconds": seconds, "error": None}
