"""A data set as `compare` holds it, and one fit on one of its folds."""

import time
from abc import ABC, abstractmethod
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from pymldr.auto.start import LADDERS
from pymldr.core.arrays import dense, with_unknown
from pymldr.core.columns.matching import absent_features, source_columns
from pymldr.core.data import Data
from pymldr.core.errors import collected_warnings, listing
from pymldr.experiments.tested import Tested
from pymldr.learning.base import fitted
from pymldr.learning.features import take_rows
from pymldr.learning.seeding import seeded
from pymldr.metrics.classes import class_metrics
from pymldr.metrics.comparison import Comparison
from pymldr.metrics.inputs import as_truth, label_names_of
from pymldr.metrics.outputs import class_scores, gives_scores, kept_scores
from pymldr.metrics.registry import METRICS, Metric
from pymldr.mld import MLD
from pymldr.model.training import Recipe, Roles
from pymldr.model_selection.splitters import folds

Split = tuple[np.ndarray, np.ndarray]


@dataclass(frozen=True)
class Fit:
    tested: Tested
    seconds: float
    predict_seconds: float
    parameters: dict[str, Any]
    notes: list[str] = field(default_factory=list)


def _chosen(learner: Any, *, by_train: bool = False) -> dict[str, Any]:
    """What was chosen during the fit, by a search in the learner or by `train`, in JSON's types."""
    if by_train:
        return {"learner": type(learner).__name__} | {
            name: getattr(learner, name) for name in LADDERS if hasattr(learner, name)
        }
    while not hasattr(learner, "best_params_") and learner is not None:
        learner = learner.steps[-1][1] if hasattr(learner, "steps") else getattr(learner, "estimator_", None)
    plain = {
        name: each.item() if isinstance(each, np.generic) else each
        for name, each in getattr(learner, "best_params_", {}).items()
    }
    return {name: each if isinstance(each, str | int | float | None) else repr(each) for name, each in plain.items()}


class StudiedData(ABC):
    is_multi_label = True
    notes: tuple[str, ...] = ()

    @abstractmethod
    def splits(self, cv: Any, random_state: int) -> list[Split]: ...

    @abstractmethod
    def fit(self, recipe: Recipe, seed: int, train: np.ndarray, test: np.ndarray) -> Fit: ...

    @abstractmethod
    def content(self) -> Any:
        """All of it that decides a result."""

    def metrics(self) -> dict[str, Metric]:
        return METRICS


def problem_of(name: str, data: Any, group: Any, drop: Any) -> StudiedData:
    if isinstance(data, MLD):
        return _RawRows(data._data, None, drop, group)
    if not isinstance(data, tuple | list) or len(data) != 2:
        kinds = "an MLD, a pair (X, y), or two MLDs (train, test)"
        raise TypeError(f"the data set {name!r} must be {kinds}, not {type(data).__name__}.")
    if not all(isinstance(part, MLD) for part in data):
        if group is not None or drop is not None:
            raise ValueError(f"group and drop are for MLDs; make {name!r} one with MLD.from_arrays.")
        return _Arrays(name, *data)
    problem, test = _RawRows(data[0]._data, data[1]._data, drop, group), data[1]
    needed = [each for each in data[0]._data.schema.features if each.name not in problem.roles.left_out]
    if absent := source_columns(absent_features(test.feature_names, needed)):
        raise ValueError(
            f"in {name!r}, train and test need the same columns, but column {listing(absent)} is only in train."
        )
    return problem


class _RawRows(StudiedData):
    """Each fit goes the way of `train`."""

    def __init__(self, data: Data, test: Data | None, drop: Any, group: Any) -> None:
        self._data, self._test, self._drop, self._group = data, test, drop, group
        self.roles = Roles.of(data, drop, group)
        self.notes = tuple(self.roles.notes)

    def splits(self, cv: Any, random_state: int) -> list[Split]:
        if self._test is None:
            labels = self._data.labels
            return folds(cv, labels, dense(labels) if hasattr(cv, "split") else labels, random_state, self.roles.groups)
        return [(np.arange(len(self._data)), np.arange(len(self._test)))]

    def fit(self, recipe: Recipe, seed: int, train: np.ndarray, test: np.ndarray) -> Fit:
        roles = Roles.of(self._data, self._drop, self._group, recipe.learner) if recipe.encodes_itself else self.roles
        with collected_warnings() as warned:
            start = time.perf_counter()
            model = recipe.fit(self._data.take_rows(train), roles.take(train), seed)
            seconds = time.perf_counter() - start
            comparison, names, notes = model._compared(self._data.take_rows(test) if self._test is None else self._test)
        chosen = _chosen(model.learner, by_train=recipe.learner is None)
        return Fit(
            Tested(comparison, test, names), seconds, time.perf_counter() - start - seconds, chosen, [*warned, *notes]
        )

    def content(self) -> Any:
        parts = [
            (each.schema, each.features, each.label_values, each.texts, each.weights)
            for each in (self._data, self._test)
            if each
        ]
        return parts, self.roles.left_out, self.roles.groups


class _Arrays(StudiedData):
    """X is as its user has encoded it. y is a label table, or a class for each row."""

    def __init__(self, name: str, X: Any, y: Any) -> None:
        self._X = X if isinstance(X, pd.DataFrame) else X.tocsr() if sparse.issparse(X) else np.asarray(X)
        self.is_multi_label, self._names = np.ndim(y) != 1, label_names_of(y)
        self._y: np.ndarray = np.empty(0) if self.is_multi_label else np.asarray(y)
        if self.is_multi_label:
            truth, unknown = as_truth(y, f"the labels of {name!r}")
            self._y = dense(with_unknown(truth.astype(np.int64), unknown))
        if self._X.shape[0] != len(self._y):
            raise ValueError(
                f"in {name!r}, X has {self._X.shape[0]:,} rows and y has {len(self._y):,}; both need one per instance."
            )

    def splits(self, cv: Any, random_state: int) -> list[Split]:
        return folds(cv, self._X, self._y, random_state)

    def metrics(self) -> dict[str, Metric]:
        return METRICS if self.is_multi_label else class_metrics(len(np.unique(self._y)))

    def fit(self, recipe: Recipe, seed: int, train: np.ndarray, test: np.ndarray) -> Fit:
        if recipe != Recipe(recipe.learner) or recipe.learner is None:
            raise ValueError("the options and the default learner of train are for MLDs; use MLD.from_arrays.")
        model, X, y, start = (
            seeded(recipe.learner, seed),
            take_rows(self._X, train),
            self._y[train],
            time.perf_counter(),
        )
        fitted(model, X, y, self._names) if self.is_multi_label else model.fit(X, y)
        seconds = time.perf_counter() - start
        X, truth, has_scores = take_rows(self._X, test), self._y[test], gives_scores(model)
        if self.is_multi_label:
            predicted = model.predict(X).reshape(len(truth), -1)
            found = Comparison.of(
                truth, y_pred=predicted, y_score=kept_scores(model, X) if has_scores else None, y_train=y
            )
            tested = Tested(found, test, self._names or list(map(str, range(truth.shape[1]))))
        else:
            classes = np.unique(self._y)
            predicted = np.asarray(model.predict(X))[:, None] == classes
            scores = class_scores(model, X, classes, margins=True) if has_scores else None
            found = Comparison(truth[:, None] == classes, predicted=predicted, scores=scores)
            tested = Tested(found, test, list(map(str, classes)), has_classes=True)
        return Fit(tested, seconds, time.perf_counter() - start - seconds, _chosen(model))

    def content(self) -> Any:
        return self._X, self._y, self._names
