"""Classifiers that look at the labels of the nearest training rows."""

from abc import abstractmethod
from dataclasses import replace
from typing import Any, ClassVar, Literal

import numpy as np
from scipy.sparse import csr_array

from pymldr.core.arrays import dense
from pymldr.core.capabilities import Capabilities
from pymldr.core.docstrings import borrowing
from pymldr.learning.base import MultiLabelClassifier
from pymldr.learning.features import SCALE, Scale, as_numbers, scaling_of, with_columns
from pymldr.learning.members import Member, logistic_regression, positives
from pymldr.learning.neighbors import group_sums, nearest
from pymldr.learning.parameters import BOOLEAN, POSITIVE, Rule, one_of

_ONE_HOT = 2.0  # the squared distance of two values that each have a column


class _NeighborClassifier(MultiLabelClassifier):
    """Distance is Euclidean, and of rows at the same distance the earlier is nearer.

    Parameters
    ----------
    n_neighbors : int
        Fewer are taken if there are not as many other rows.
    scale : bool or {"range", "standard", "power"}
        How the features are scaled first. True is to their range, as in MULAN; ``"power"`` is Yeo-Johnson's.
    nominal_distance : float
        The squared distance between two values of a nominal feature that has more than two. In MULAN it is 1.
    """

    _rules: ClassVar[dict[str, Rule]] = {"scale": SCALE, "nominal_distance": POSITIVE}
    n_neighbors: int
    scale: Scale
    nominal_distance: float = _ONE_HOT  # also for a model that was saved without it

    @property
    def capabilities(self) -> Capabilities:
        """What it can do."""
        return replace(super().capabilities, inputs="numbers" if self.nominal_distance == _ONE_HOT else "table")

    def _conversion(self, X: Any) -> Any:
        return as_numbers(X, scaling_of(self, "range"), (self.nominal_distance / _ONE_HOT) ** 0.5)

    def _fit(self, X: Any, Y: np.ndarray, rng: np.random.Generator) -> None:
        self._rows, self._labels = X, csr_array(Y, dtype=np.int32)
        self.n_neighbors_ = max(1, min(self.n_neighbors, len(Y) - 1))
        self._learn(X, Y)

    @abstractmethod
    def _learn(self, X: Any, Y: np.ndarray) -> None: ...

    def _label_counts(self, X: Any = None) -> np.ndarray:
        """How many of each row's neighbours have each label. Without X, for the training rows, each left out."""
        return dense(group_sums(nearest(self._rows, self.n_neighbors_, X), self._labels))


@borrowing()
class MLkNN(_NeighborClassifier):
    """Each label's posterior probability, given how many neighbours have it (Zhang and Zhou 2007).

    Parameters
    ----------
    smoothing : float, default=1.0
        Added to every count; 1 is Laplace's rule.

    Attributes
    ----------
    posteriors_ : array
        By label, its probability if 0, 1, ... neighbours have it.

    Examples
    --------
    >>> X, Y = pymldr.load("emotions").to_xy()
    >>> model = pymldr.classifiers.MLkNN(10).fit(X[::2], Y[::2])
    >>> round(pymldr.metrics.micro_fmeasure(Y[1::2], model.predict(X[1::2])), 1)
    0.6
    """

    _rules: ClassVar[dict[str, Rule]] = {"smoothing": POSITIVE}

    def __init__(
        self, n_neighbors: int = 10, *, smoothing: float = 1.0, scale: Scale = True, nominal_distance: float = _ONE_HOT
    ) -> None:
        self.n_neighbors = n_neighbors
        self.smoothing = smoothing
        self.scale = scale
        self.nominal_distance = nominal_distance

    def _learn(self, X: Any, Y: np.ndarray) -> None:
        n_labels, n_counts = Y.shape[1], self.n_neighbors_ + 1
        cells = (Y * n_labels + np.arange(n_labels)) * n_counts + self._label_counts()
        seen = np.bincount(cells.ravel(), minlength=2 * n_labels * n_counts).reshape(2, n_labels, n_counts)
        totals = seen.sum(axis=2, keepdims=True)
        joint = (totals + self.smoothing) * (seen + self.smoothing) / (totals + self.smoothing * n_counts)
        # Smoothing alone would make a label that never occurs likely beside a constant one, or in tiny data.
        self.posteriors_ = np.where(totals.all(axis=0), joint[1] / joint.sum(axis=0), totals[1] > 0)

    def _scores(self, X: Any) -> np.ndarray:
        return self.posteriors_[np.arange(len(self.posteriors_)), self._label_counts(X)]


@borrowing()
class BRkNN(_NeighborClassifier):
    """A label's score is the share of neighbours that have it (Spyromitros, Tsoumakas and Vlahavas 2008).

    Parameters
    ----------
    variant : {"a", "b"}, optional
        By default a label is predicted if at least half have it. ``"a"`` adds the best label where none would be;
        ``"b"`` predicts the best so many labels as the neighbours have on average.
    threshold : float, default=0.5
        The share of the neighbours that suffices, in place of a half.

    Examples
    --------
    >>> X, Y = pymldr.load("emotions").to_xy()
    >>> model = pymldr.classifiers.BRkNN(variant="a").fit(X[::2], Y[::2])
    >>> int(model.predict(X[1::2]).sum(axis=1).min())
    1
    """

    _rules: ClassVar[dict[str, Rule]] = {"variant": one_of(None, "a", "b")}
    threshold = 0.5  # also for a model that was saved without it

    def __init__(
        self,
        n_neighbors: int = 10,
        *,
        variant: Literal["a", "b"] | None = None,
        threshold: float = 0.5,
        scale: Scale = True,
        nominal_distance: float = _ONE_HOT,
    ) -> None:
        self.n_neighbors = n_neighbors
        self.variant = variant
        self.threshold = threshold
        self.scale = scale
        self.nominal_distance = nominal_distance

    def _learn(self, X: Any, Y: np.ndarray) -> None:
        self.n_neighbors_ = min(self.n_neighbors, len(Y))  # no row is left out here

    def _scores(self, X: Any) -> np.ndarray:
        return self._label_counts(X) / self.n_neighbors_

    def _decide(self, X: Any) -> np.ndarray:
        scores = self._scores(X)
        if self.variant is None:
            return scores >= self.threshold
        places = np.argsort(np.argsort(-scores, axis=1, kind="stable"), axis=1)
        if self.variant == "a":
            return (scores >= self.threshold) | ((places == 0) & (scores > 0))
        return places < np.floor(scores.sum(axis=1, keepdims=True) + 0.5 + 1e-9)


@borrowing()
class IBLR(_NeighborClassifier):
    """For each label, logistic regression on the neighbours' shares of all labels (Cheng and Hüllermeier 2009).

    Parameters
    ----------
    passthrough : bool, default=False
        Whether the regression also sees the features, as in IBLR-ML+.
    C : float, default=1.0
        The inverse strength of its regularisation.

    Examples
    --------
    >>> X, Y = pymldr.load("emotions").to_xy()
    >>> model = pymldr.classifiers.IBLR().fit(X[::2], Y[::2])
    >>> round(pymldr.metrics.micro_fmeasure(Y[1::2], model.predict(X[1::2])), 1)
    0.7
    """

    _rules: ClassVar[dict[str, Rule]] = {"passthrough": BOOLEAN, "C": POSITIVE}

    def __init__(
        self,
        n_neighbors: int = 10,
        *,
        passthrough: bool = False,
        C: float = 1.0,
        scale: Scale = True,
        nominal_distance: float = _ONE_HOT,
        n_jobs: int | None = None,
    ) -> None:
        self.n_neighbors = n_neighbors
        self.passthrough = passthrough
        self.C = C
        self.scale = scale
        self.nominal_distance = nominal_distance
        self.n_jobs = n_jobs

    def _learn(self, X: Any, Y: np.ndarray) -> None:
        regression = logistic_regression(self.C, max_iter=1000)
        evidence = self._evidence(X, self._label_counts())
        self._members = self._each(Member, (evidence,), [(column, regression, 0) for column in Y.T])

    def _scores(self, X: Any) -> np.ndarray:
        return positives(self._members, self._evidence(X, self._label_counts(X)))

    def _evidence(self, X: Any, counts: np.ndarray) -> Any:
        votes = 2 * counts / self.n_neighbors_ - 1
        return with_columns(X, votes) if self.passthrough else votes
