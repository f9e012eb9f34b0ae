"""Choosing the features that tell most about several labels, as a scikit-learn selector."""

from typing import Any, ClassVar, Literal, Self

import numpy as np
from scipy import sparse
from sklearn.base import BaseEstimator
from sklearn.feature_selection import SelectorMixin, chi2, mutual_info_classif
from sklearn.utils.validation import check_is_fitted, validate_data

from pymldr.core.arrays import dense
from pymldr.core.docstrings import borrowing
from pymldr.learning.base import checked_classes, checked_truth
from pymldr.learning.members import powerset_classes
from pymldr.learning.parameters import Rule, between, check_parameters, one_of, whole
from pymldr.learning.seeding import draw_seed, generator

__all__ = ["SelectForLabels"]


@borrowing()
class SelectForLabels(SelectorMixin, BaseEstimator):
    """Scores each feature against each label, and keeps the best.

    Parameters
    ----------
    k : int or float, default=0.1
        How many features to keep, or what share of them, rounded up.
    score_func : {"chi2", "mutual_info"} or function, default="chi2"
        scikit-learn's test, or any function of X and a class for each row that gives a score for each feature. For χ²,
        a feature that has negative values is shifted to start at 0. Of sparse features, mutual information takes only
        whether they are 0.
    combine : {"max", "mean", "round_robin", "powerset"}, default="max"
        A feature's best or mean score over the labels; or each label in turn takes its best one that is left; or one
        score against the labelsets. With a small `k` prefer turns, as the best scores may all be for one label.

    Attributes
    ----------
    scores_ : array
        Labels × features; one row for the powerset. A constant label or feature scores 0.
    ranking_ : array
        The features' positions, the best first.

    Examples
    --------
    >>> X, Y = pymldr.load("emotions").to_xy()
    >>> pymldr.feature_selection.SelectForLabels(12, combine="round_robin").fit_transform(X, Y).shape
    (593, 12)
    """

    _rules: ClassVar[dict[str, Rule]] = {
        "k": whole(1) | between(0, 1, above=True),
        "score_func": one_of("chi2", "mutual_info") | Rule("a function", callable),
        "combine": one_of("max", "mean", "round_robin", "powerset"),
    }

    def __init__(
        self,
        k: float = 0.1,
        *,
        score_func: Any = "chi2",
        combine: Literal["max", "mean", "round_robin", "powerset"] = "max",
        random_state: Any = None,
    ) -> None:
        self.k = k
        self.score_func = score_func
        self.combine = combine
        self.random_state = random_state

    def fit(self, X: Any, y: Any) -> Self:
        """Score the features.

        Parameters
        ----------
        X : array, sparse matrix or DataFrame
            Numbers without gaps.
        y : array, sparse matrix or DataFrame
            A 0/1 table of labels, or a class for each row.

        Returns
        -------
        self
        """
        check_parameters(self)
        X = validate_data(self, X, accept_sparse="csr")
        if y is not None and not sparse.issparse(y) and np.asarray(y).ndim == 1:
            classes, codes = checked_classes(self, X, y)
            y = codes[:, None] == np.arange(len(classes))
        Y, seed = dense(checked_truth(self, X, y)[0]), draw_seed(generator(self.random_state))
        if not isinstance(self.k, float) and self.k > X.shape[1]:
            raise ValueError(f"SelectForLabels: k is {self.k:,}, but X has only {X.shape[1]:,} feature(s); lower k.")
        if self.score_func == "chi2" and X.min() < 0:
            X = dense(X) - np.minimum(dense(X).min(axis=0), 0)
        targets = [powerset_classes(Y)[1]] if self.combine == "powerset" else Y.T * 1
        self.scores_ = np.array([self._scored(X, each, seed) for each in targets])
        if self.combine == "round_robin":
            turns = np.argsort(-self.scores_, axis=1, kind="stable")[self.scores_.any(axis=1)]
            self.ranking_ = _in_turn(turns, X.shape[1])
        else:
            self.ranking_ = np.argsort(
                -getattr(np, "mean" if self.combine == "mean" else "max")(self.scores_, axis=0), kind="stable"
            )
        return self

    def _scored(self, X: Any, classes: np.ndarray, seed: int) -> np.ndarray:
        if np.bincount(classes).max() in (1, len(classes)):  # one class, or one for each row
            return np.zeros(X.shape[1])
        if self.score_func == "mutual_info":
            return mutual_info_classif(X != 0 if sparse.issparse(X) else X, classes, random_state=seed)
        scores = (chi2 if self.score_func == "chi2" else self.score_func)(X, classes)
        return np.nan_to_num(scores[0] if isinstance(scores, tuple) else scores)

    def _get_support_mask(self) -> np.ndarray:
        check_is_fitted(self)
        size = len(self.ranking_)
        return np.argsort(self.ranking_) < (np.ceil(round(self.k * size, 9)) if isinstance(self.k, float) else self.k)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = tags.target_tags.required = True
        tags.target_tags.multi_output, tags.target_tags.single_output = True, False
        return tags


def _in_turn(wishes: np.ndarray, n_features: int) -> np.ndarray:
    """Each row of `wishes` lists all features, and takes its first that is left."""
    taken: dict[int, None] = {}
    lists = [iter(each) for each in wishes.tolist() or [range(n_features)]]
    for turn in range(n_features):
        taken[next(each for each in lists[turn % len(lists)] if each not in taken)] = None
    return np.array(list(taken))
