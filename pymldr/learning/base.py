"""What every multi-label classifier does around its algorithm."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from typing import Any, ClassVar, Self, TypeVar

import numpy as np
import pandas as pd
from scipy.sparse import csr_array
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.linear_model import LogisticRegression
from sklearn.utils import assert_all_finite, check_consistent_length, column_or_1d, get_tags
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, has_fit_parameter

from pymldr.core.arrays import Matrix, dense, require_same_rows
from pymldr.core.data import refuse_unknown
from pymldr.core.docstrings import borrowing
from pymldr.learning.features import InputKind, as_numbers, checked_features, input_kind, take_rows
from pymldr.learning.members import Member
from pymldr.learning.parallel import each_result
from pymldr.learning.parameters import Rule, check_parameters
from pymldr.learning.seeding import draw_seed, generator
from pymldr.metrics.inputs import NamedLabels, as_truth, label_names_of

Result = TypeVar("Result")

_MANY_LABELS = 1000


class MultiLabelClassifier(ClassifierMixin, BaseEstimator, ABC):
    """Checks the input, so that a subclass holds only `_fit` and `_scores`."""

    _rules: ClassVar[dict[str, Rule]] = {}
    _honours_unknown: ClassVar[bool] = False  # if so, `_fit` finds those cells in `_unknown`
    _takes_sparse_labels: ClassVar[bool] = False
    _unknown: Any = None

    @borrowing()
    def fit(self, X: Any, y: Any) -> Self:
        """Learn the labels from the features.

        Returns
        -------
        self
        """
        check_parameters(self)
        X = checked_features(self, X, reset=True)
        Y, unknown = checked_truth(self, X, y)
        self.classes_ = np.tile([0, 1], (Y.shape[1], 1))
        self.label_names_ = label_names_of(y)
        self._convert = self._conversion(X)
        rng = generator(getattr(self, "random_state", 0))
        self._unknown = unknown
        try:
            Y = csr_array(Y) if self._takes_sparse_labels else dense(Y)
            self._fit(X if self._convert is None else self._convert(X), Y, rng)
        finally:
            del self._unknown
        return self

    @borrowing()
    def predict_proba(self, X: Any) -> np.ndarray:
        """Score each label.

        Returns
        -------
        array
            Instances × labels, from 0 to 1.
        """
        return self._scores(self._features(X))

    @borrowing()
    def predict(self, X: Any) -> np.ndarray:
        """Decide on each label.

        Returns
        -------
        array
            Instances × labels, of 0 and 1.
        """
        return self._decide(self._features(X)).astype(np.int64)

    @abstractmethod
    def _fit(self, X: Any, Y: Any, rng: np.random.Generator) -> None:
        """Y is boolean."""

    @abstractmethod
    def _scores(self, X: Any) -> np.ndarray: ...

    def _decide(self, X: Any) -> np.ndarray:
        return self._scores(X) >= getattr(self, "threshold", 0.5)

    def _conversion(self, X: Any) -> Callable[[Any], Any] | None:
        """What is done to every X first, learned from the training rows."""
        return None

    def _features(self, X: Any) -> Any:
        check_is_fitted(self)
        X = checked_features(self, X, reset=False, by_name=self._convert is not None or self._input_kind() == "frame")
        return X if self._convert is None else self._convert(X)

    def _input_kind(self) -> InputKind:
        return input_kind(getattr(self, "estimator", None))

    def _each(self, work: Callable[..., Result], shared: tuple[Any, ...], tasks: Sequence[Any]) -> list[Result]:
        n_jobs, progress = getattr(self, "n_jobs", None), getattr(self, "progress", False)
        return each_result(work, shared, tasks, n_jobs=n_jobs, progress=progress, threads=self._prefers_threads())

    def _prefers_threads(self) -> bool:
        return False

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = tags.input_tags.allow_nan = True
        if (estimator := getattr(self, "estimator", None)) is not None and hasattr(estimator, "__sklearn_tags__"):
            inner = get_tags(estimator).input_tags
            tags.input_tags.sparse, tags.input_tags.allow_nan = inner.sparse, inner.allow_nan
        tags.target_tags.multi_output, tags.target_tags.single_output = True, False
        tags.classifier_tags.multi_label, tags.classifier_tags.multi_class = True, False
        return tags


class WithInnerFolds(MultiLabelClassifier):
    """It holds out some of its training rows."""

    _groups: Any = None

    @borrowing()
    def fit(self, X: Any, y: Any, groups: Any = None) -> Self:
        """Learn the labels from the features.

        Parameters
        ----------
        groups : array, optional
            Rows with the same value stay in one inner fold.

        Returns
        -------
        self
        """
        self._groups = None if groups is None else np.asarray(groups)
        try:
            return super().fit(X, y)
        finally:
            del self._groups


class Wrapper(MultiLabelClassifier):
    """Built on any classifier. For the default one, the features are encoded and scaled once for all.

    Parameters
    ----------
    estimator : classifier
        Any of scikit-learn's kind. By default logistic regression, on encoded, imputed and scaled features.
    """

    estimator: Any
    _passes_scores_on = True  # it has scores only if its estimator has

    def _base(self) -> Any:
        return LogisticRegression(max_iter=1000) if self.estimator is None else self.estimator

    def _conversion(self, X: Any) -> Callable[[Any], Any] | None:
        return as_numbers(X, "standard") if self.estimator is None else None

    def _for_each_column(self, X: Any, Y: np.ndarray, rng: np.random.Generator, extra: Any = None) -> list[Member]:
        known: Any = [None] * Y.shape[1] if self._unknown is None else map(np.flatnonzero, ~dense(self._unknown).T)
        tasks = [
            (take_rows(column, rows), self._base(), draw_seed(rng), rows, extra)
            for column, rows in zip(Y.T, known, strict=True)
        ]
        return self._each(Member, (X,), tasks)


def fitted(estimator: Any, X: Any, Y: Matrix, names: Sequence[str] | None, groups: Any = None) -> Any:
    """Any multi-label classifier, which gets the labels' names, and the groups if it has folds of its own.

    NaN in Y is unknown.
    """
    last, prefix = estimator, ""
    while hasattr(last, "steps"):
        last, prefix = last.steps[-1][1], f"{prefix}{last.steps[-1][0]}__"
    is_search = hasattr(last, "refit") and hasattr(getattr(last, "cv", None), "split")
    options = (
        {f"{prefix}groups": groups} if groups is not None and (is_search or has_fit_parameter(last, "groups")) else {}
    )
    if isinstance(estimator, MultiLabelClassifier) or getattr(estimator, "_takes_sparse_labels", False):
        return estimator.fit(X, NamedLabels(Y, names), **options)
    if getattr(last, "_takes_sparse_labels", False) and Y.shape[1] > _MANY_LABELS:  # else a step may want them dense
        estimator.fit(X, Y, **options)
        last.label_names_ = None if names is None else list(names)
        return estimator
    is_ours = any(hasattr(each, "_input_kind") for each in (last, getattr(last, "estimator", None)))
    truth, unknown = as_truth(Y, "Y")
    refuse_unknown(None if is_ours else unknown, type(last).__name__)
    labels = dense(truth).astype(np.int64) if unknown is None else dense(Y)
    estimator.fit(X, pd.DataFrame(labels, columns=names, copy=False) if names and is_ours else labels, **options)
    return estimator


def checked_truth(estimator: Any, X: Any, y: Any) -> tuple[Matrix, Any]:
    """The labels, and their unknown cells if there are any and the estimator honours them."""
    if y is None:
        raise ValueError(f"{type(estimator).__name__} requires y to be passed, but the target y is None.")
    Y, unknown = as_truth(y, "Y")
    refuse_unknown(None if getattr(estimator, "_honours_unknown", False) else unknown, type(estimator).__name__)
    if unknown is not None and unknown.nnz == Y.shape[0] * Y.shape[1]:
        raise ValueError("every cell of Y is NaN, or unknown, so there is nothing to learn; tag some rows first.")
    require_same_rows(X.shape[0], Y.shape[0])
    if (
        isinstance(X, pd.DataFrame)
        and isinstance(y, pd.DataFrame)
        and (both := [n for n in y if isinstance(n, str) and n in X])
    ):
        raise ValueError(
            f"X holds the label {both[0]!r}, which gives the answer away; use mld.to_frames() for X and Y."
        )
    return Y, unknown


def checked_classes(estimator: Any, X: Any, y: Any) -> tuple[np.ndarray, np.ndarray]:
    """The sorted classes of a target with one class per row, and each row's position among them."""
    if y is None:
        raise ValueError(f"{type(estimator).__name__} requires y to be passed, but the target y is None.")
    y = column_or_1d(y, warn=True)
    check_consistent_length(X, y)
    assert_all_finite(y, input_name="y")
    check_classification_targets(y)
    return np.unique(y, return_inverse=True)
