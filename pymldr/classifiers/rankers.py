"""Learners that rank a row's true labels above its others, and then learn where to cut the ranking."""

import math
from abc import abstractmethod
from collections.abc import Callable
from typing import Any, ClassVar

import numpy as np
from scipy.optimize import minimize
from scipy.sparse import csr_array
from scipy.special import expit

from pymldr.core.docstrings import borrowing
from pymldr.learning.base import MultiLabelClassifier
from pymldr.learning.features import as_numbers
from pymldr.learning.parallel import one_blas_thread
from pymldr.learning.parameters import NONE, POSITIVE, Rule, between, whole

_BEYOND = 0.1  # how far above or below all outputs a cut lies that takes none, or all
_STEEPNESS = 4
_CELLS_AT_ONCE = 2**20
_ROUNDING = 0.02  # the width over which the hinge's corner is rounded


class _Ranker(MultiLabelClassifier):
    """A constant label is left out of the ranking. A lone label is ranked against its absence."""

    _rules: ClassVar[dict[str, Rule]] = {"max_iter": whole(1)}
    max_iter: int

    def _conversion(self, X: Any) -> Callable[[Any], Any] | None:
        return as_numbers(X, "standard")

    def _fit(self, X: Any, Y: np.ndarray, rng: np.random.Generator) -> None:
        self._constants, self._varying = Y[0] * 1.0, np.flatnonzero((Y[0] != Y).any(axis=0))
        ranked = Y[:, self._varying]
        if not (usable := np.flatnonzero(ranked.any(axis=1) & ~ranked.all(axis=1))).size:
            ranked, usable = np.column_stack([ranked, ~ranked[:, :1]]), np.arange(len(Y))
        self.n_iter_ = 1
        if len(self._varying):
            with one_blas_thread:
                start, arguments = self._start(X.shape[1], ranked.shape[1], rng), (X[usable], ranked[usable])
                found = minimize(
                    self._objective, start, arguments, "L-BFGS-B", jac=True, options={"maxiter": self.max_iter}
                )
                self._weights, self.n_iter_ = found.x, max(1, found.nit)
                outputs = self._outputs(X, ranked.shape[1])
                self._cut = np.linalg.lstsq(_with_ones(outputs), best_cuts(outputs, ranked), rcond=1e-6)[0]

    def _scores(self, X: Any) -> np.ndarray:
        scores = np.tile(self._constants, (X.shape[0], 1))
        if len(self._varying):
            outputs = self._outputs(X, len(self._cut) - 1)
            margins = outputs - (_with_ones(outputs) @ self._cut)[:, None]
            scores[:, self._varying] = expit(_STEEPNESS * margins[:, : len(self._varying)])
        return scores

    @abstractmethod
    def _start(self, n_features: int, n_labels: int, rng: np.random.Generator) -> np.ndarray: ...

    @abstractmethod
    def _objective(self, weights: np.ndarray, X: Any, Y: np.ndarray) -> tuple[float, np.ndarray]:
        """With its gradient. Each row has both a true and a false label."""

    @abstractmethod
    def _outputs(self, X: Any, n_labels: int) -> np.ndarray: ...


def _with_ones(outputs: np.ndarray) -> np.ndarray:
    return np.column_stack([outputs, np.ones(len(outputs))])


def best_cuts(outputs: np.ndarray, Y: np.ndarray) -> np.ndarray:
    """For each row, the threshold with the fewest errors: midway between two outputs, and of equals the highest."""
    order = np.argsort(-outputs, axis=1)
    falling, true = (np.take_along_axis(each, order, axis=1) for each in (outputs, Y))
    errors = np.cumsum(np.column_stack([np.zeros(len(Y)), np.where(true, -1, 1)]), axis=1)
    edges = np.column_stack([falling[:, 0] + 2 * _BEYOND, falling, falling[:, -1] - 2 * _BEYOND])
    return ((edges[:, 1:] + edges[:, :-1]) / 2)[np.arange(len(Y)), errors.argmin(axis=1)]


@borrowing()
class BPMLL(_Ranker):
    """BP-MLL: a neural network with an exponential loss on each pair of a true and a false label (Zhang and Zhou 2006).

    It has one hidden layer, and tanh units. It is trained by L-BFGS on standardised features, not row by row. Rows with
    all labels or none are skipped. A row's threshold is a linear function of its outputs, where the score is 0.5.

    Parameters
    ----------
    n_hidden : int, optional
        By default a fifth of the features, but at least 8.
    alpha : float, default=1
        Half of this times the squared weights is added to the rows' summed loss.
    max_iter : int, default=100
        Of L-BFGS.

    Examples
    --------
    >>> X, Y = pymldr.load("emotions").to_xy()
    >>> model = pymldr.classifiers.BPMLL(random_state=0).fit(X[::2], Y[::2])
    >>> round(pymldr.metrics.ranking_loss(Y[1::2], model.predict_proba(X[1::2])), 1)
    0.2
    """

    _rules: ClassVar[dict[str, Rule]] = {"n_hidden": NONE | whole(1), "alpha": between(0)}

    def __init__(
        self, n_hidden: int | None = None, *, alpha: float = 1.0, max_iter: int = 100, random_state: Any = None
    ) -> None:
        self.n_hidden = n_hidden
        self.alpha = alpha
        self.max_iter = max_iter
        self.random_state = random_state

    def _start(self, n_features: int, n_labels: int, rng: np.random.Generator) -> np.ndarray:
        width = self.n_hidden or max(8, math.ceil(n_features / 5))
        layers = ((n_features + 1, width), (width + 1, n_labels))
        return np.concatenate([rng.normal(0, sum(shape) ** -0.5, shape).ravel() for shape in layers])

    def _forward(self, weights: np.ndarray, X: Any, n_labels: int) -> tuple[np.ndarray, ...]:
        """Both layers' weights, each with its biases last, and their outputs."""
        width = (len(weights) - n_labels) // (X.shape[1] + 1 + n_labels)
        first, second = np.split(weights, [(X.shape[1] + 1) * width])
        first, second = first.reshape(-1, width), second.reshape(-1, n_labels)
        hidden = np.tanh(X @ first[:-1] + first[-1])
        return first, second, hidden, np.tanh(hidden @ second[:-1] + second[-1])

    def _outputs(self, X: Any, n_labels: int) -> np.ndarray:
        return self._forward(self._weights, X, n_labels)[3]

    def _objective(self, weights: np.ndarray, X: Any, Y: np.ndarray) -> tuple[float, np.ndarray]:
        first, second, hidden, outputs = self._forward(weights, X, Y.shape[1])
        # The mean over a row's pairs is the product of a mean over its true labels and one over its false.
        true, false = (
            np.exp(sign * outputs) * side / side.sum(axis=1, keepdims=True) for sign, side in ((-1, Y), (1, ~Y))
        )
        of_true, of_false = true.sum(axis=1, keepdims=True), false.sum(axis=1, keepdims=True)
        late = (false * of_true - true * of_false) * (1 - outputs**2)
        early = late @ second[:-1].T * (1 - hidden**2)
        gradients = [
            X.T @ early + self.alpha * first[:-1],
            early.sum(axis=0),
            hidden.T @ late + self.alpha * second[:-1],
            late.sum(axis=0),
        ]
        loss = (of_true * of_false).sum() + self.alpha / 2 * ((first[:-1] ** 2).sum() + (second[:-1] ** 2).sum())
        return loss, np.concatenate([each.ravel() for each in gradients])


class RankSVM(_Ranker):
    """Rank-SVM: a linear score for each label, with a hinge loss on each pair (Elisseeff and Weston 2001).

    A pair of a true and a false label counts one over its row's number of pairs. The primal problem is solved by L-BFGS
    on standardised features, with the hinge's corner slightly rounded. The threshold is that of `BPMLL`. For a kernel,
    put scikit-learn's ``Nystroem`` before it.

    Parameters
    ----------
    C : float, default=1
        The cost of a row's loss, against half of the squared weights.
    max_iter : int, default=300
        Of L-BFGS.

    Examples
    --------
    >>> X, Y = pymldr.load("emotions").to_xy()
    >>> model = pymldr.classifiers.RankSVM(C=0.1).fit(X[::2], Y[::2])
    >>> round(pymldr.metrics.ranking_loss(Y[1::2], model.predict_proba(X[1::2])), 1)
    0.2
    """

    _rules: ClassVar[dict[str, Rule]] = {"C": POSITIVE}

    def __init__(self, C: float = 1.0, *, max_iter: int = 300) -> None:
        self.C = C
        self.max_iter = max_iter

    def _start(self, n_features: int, n_labels: int, rng: np.random.Generator) -> np.ndarray:
        return np.zeros((n_features + 1) * n_labels)

    def _outputs(self, X: Any, n_labels: int) -> np.ndarray:
        table = self._weights.reshape(-1, n_labels)
        return X @ table[:-1] + table[-1]

    def _objective(self, weights: np.ndarray, X: Any, Y: np.ndarray) -> tuple[float, np.ndarray]:
        table, (rows, labels) = weights.reshape(-1, Y.shape[1]), np.nonzero(Y)
        outputs, costs = X @ table[:-1] + table[-1], self.C / (Y.sum(axis=1) * (~Y).sum(axis=1))
        loss, slopes = (table[:-1] ** 2).sum() / 2, np.zeros(Y.shape)
        for part in np.array_split(np.arange(len(rows)), 1 + len(rows) * Y.shape[1] // _CELLS_AT_ONCE):
            own, true = rows[part], labels[part]
            short = np.maximum(1 - outputs[own, true][:, None] + outputs[own], 0) * ~Y[own]
            steep = np.minimum(short / _ROUNDING, 1)
            loss += costs[own] @ (steep * (short - steep * _ROUNDING / 2)).sum(axis=1)
            slopes += csr_array((costs[own], (own, np.arange(len(own)))), (len(Y), len(own))) @ steep
            slopes[own, true] -= costs[own] * steep.sum(axis=1)
        return loss, np.vstack([X.T @ slopes + table[:-1], slopes.sum(axis=0)]).ravel()
