"""Features of its own for each label."""

import math
import warnings
from collections.abc import Callable
from typing import Any, ClassVar

import numpy as np
from sklearn.cluster import KMeans
from sklearn.exceptions import ConvergenceWarning
from sklearn.metrics.pairwise import euclidean_distances
from sklearn.svm import SVC
from threadpoolctl import threadpool_limits

from pymldr.core.capabilities import Capabilities, capabilities_of
from pymldr.core.docstrings import borrowing
from pymldr.learning.base import MultiLabelClassifier
from pymldr.learning.features import SCALE, Scale, as_numbers, scaling_of
from pymldr.learning.members import Member
from pymldr.learning.parameters import Rule, between
from pymldr.learning.seeding import draw_seed


@borrowing()
class LIFT(MultiLabelClassifier):
    """Each label is learned from a row's distances to clusters of the rows with it, and without (Zhang and Wu 2015).

    k-means runs once on each side, from a k-means++ start.

    Parameters
    ----------
    estimator : classifier, optional
        What learns from the distances. By default a linear support vector machine with C=1, whose margins are squashed
        into scores.
    ratio : float, default=0.1
        Each side has this share of the smaller side's rows as clusters, rounded up.
    scale : bool or {"range", "standard", "power"}, default=True
        How the features are scaled first. True is to their range.

    Attributes
    ----------
    centres_ : list of arrays
        For each label, the centres of its rows, followed by as many of the others.

    Examples
    --------
    >>> X, Y = pymldr.load("emotions").to_xy()
    >>> model = pymldr.classifiers.LIFT(random_state=0).fit(X[::2], Y[::2])
    >>> round(pymldr.metrics.hamming_loss(Y[1::2], model.predict(X[1::2])), 1)
    0.2
    """

    _rules: ClassVar[dict[str, Rule]] = {"ratio": between(0, 1, above=True), "scale": SCALE}

    def __init__(
        self,
        estimator: Any = None,
        *,
        ratio: float = 0.1,
        scale: Scale = True,
        random_state: Any = None,
        n_jobs: int | None = None,
    ) -> None:
        self.estimator = estimator
        self.ratio = ratio
        self.scale = scale
        self.random_state = random_state
        self.n_jobs = n_jobs

    @property
    def capabilities(self) -> Capabilities:
        """What it can do."""
        return Capabilities(sparse_inputs=True, scores=self.estimator is None or capabilities_of(self.estimator).scores)

    def _conversion(self, X: Any) -> Callable[[Any], Any] | None:
        return as_numbers(X, scaling_of(self, "range"))

    def _fit(self, X: Any, Y: np.ndarray, rng: np.random.Generator) -> None:
        # With several threads, k-means adds up its centres in any order. It warns of rows that repeat.
        with threadpool_limits(1, "openmp"), warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
            self.centres_ = [_centres(X, column, self.ratio, draw_seed(rng)) for column in Y.T]
        base = SVC(kernel="linear") if self.estimator is None else self.estimator
        tasks = [(centres, column, draw_seed(rng)) for centres, column in zip(self.centres_, Y.T, strict=True)]
        self._members = self._each(_fit_label, (X, base), tasks)

    def _scores(self, X: Any) -> np.ndarray:
        return np.column_stack(
            [member.positive(_distances(X, own)) for member, own in zip(self._members, self.centres_, strict=True)]
        )


def _centres(X: Any, has: np.ndarray, ratio: float, seed: int) -> np.ndarray:
    if not (k := math.ceil(round(ratio * min(has.sum(), (~has).sum()), 9))):
        return np.empty((0, X.shape[1]))
    return np.vstack([KMeans(k, n_init=1, random_state=seed).fit(X[side]).cluster_centers_ for side in (has, ~has)])


def _distances(X: Any, centres: np.ndarray) -> np.ndarray:
    return euclidean_distances(X, centres) if len(centres) else np.empty((X.shape[0], 0))


def _fit_label(X: Any, estimator: Any, centres: np.ndarray, has: np.ndarray, seed: int) -> Member:
    return Member(_distances(X, centres), has, estimator, seed)
