"""Large margin nearest neighbour metric learning."""

from typing import Any, ClassVar, Self

import numpy as np
from scipy.optimize import minimize
from sklearn.base import BaseEstimator, ClassNamePrefixFeaturesOutMixin, TransformerMixin
from sklearn.utils.validation import check_is_fitted, validate_data

from pymldr.core.arrays import dense
from pymldr.core.docstrings import borrowing
from pymldr.core.memory import require_memory
from pymldr.learning.base import checked_classes
from pymldr.learning.compiling import compiled
from pymldr.learning.neighbors import nearest
from pymldr.learning.parallel import one_blas_thread
from pymldr.learning.parameters import SHARE, Rule, between, check_parameters, whole


class LMNN(ClassNamePrefixFeaturesOutMixin, TransformerMixin, BaseEstimator):
    """Learns a linear map under which a row's nearest neighbours are of its class (Weinberger and Saul 2009).

    It starts from the identity, so scale the features first. Time and memory grow with the square of the rows. With
    more features than rows, it maps into the space that the rows span.

    Parameters
    ----------
    n_neighbors : int, default=3
        The target neighbours of each row: its nearest of the same class. At most the smallest class's size minus 1.
    push_weight : float, default=0.5
        The weight of pushing other classes out of the margin; pulling the targets in has the rest.
    alpha : float, default=0.0
        Adds alpha × the number of target pairs × the squared distance of the map from its start.
    max_iter : int, default=100
        Of L-BFGS.
    tol : float, default=1e-06
        The relative gain at which L-BFGS stops.

    Attributes
    ----------
    components_ : array
        The map: `transform` gives ``X @ components_.T``.
    objective_ : float
        The loss reached.
    n_iter_ : int
        The iterations that it took.

    Examples
    --------
    >>> from sklearn.datasets import load_iris
    >>> X, y = load_iris(return_X_y=True)
    >>> pymldr.classifiers.LMNN().fit(X, y).transform(X).shape
    (150, 4)
    """

    _rules: ClassVar[dict[str, Rule]] = {
        "push_weight": SHARE,
        "alpha": between(0),
        "max_iter": whole(1),
        "tol": between(0),
    }

    def __init__(
        self,
        n_neighbors: int = 3,
        *,
        push_weight: float = 0.5,
        alpha: float = 0.0,
        max_iter: int = 100,
        tol: float = 1e-6,
    ) -> None:
        self.n_neighbors = n_neighbors
        self.push_weight = push_weight
        self.alpha = alpha
        self.max_iter = max_iter
        self.tol = tol

    @borrowing()
    def fit(self, X: Any, y: Any) -> Self:
        """Learn the map.

        Parameters
        ----------
        y : array
            A class for each row.

        Returns
        -------
        self
        """
        check_parameters(self)
        X = dense(validate_data(self, X, accept_sparse="csr", dtype=float))
        _, classes = checked_classes(self, X, y)
        require_memory(24 * len(X) ** 2, f"LMNN on {len(X):,} rows", "fit it on a sample.")
        X = X - X.mean(axis=0)
        basis = np.linalg.qr(X.T)[0] if X.shape[1] > len(X) else None
        X = X if basis is None else X @ basis
        arguments = (X, classes, target_neighbors(X, classes, self.n_neighbors), self.push_weight, self.alpha)
        options = {"maxiter": self.max_iter, "ftol": self.tol}
        with one_blas_thread:
            found = minimize(
                loss_and_gradient, np.eye(X.shape[1]).ravel(), arguments, "L-BFGS-B", jac=True, options=options
            )
        if not np.isfinite(found.fun):
            raise ValueError("LMNN: the distances overflow; scale the features, or correct their largest values.")
        self.objective_, self.n_iter_ = float(found.fun), max(1, int(found.nit))
        transform = found.x.reshape(X.shape[1], -1)
        self.components_ = transform if basis is None else transform @ basis.T
        self._n_features_out = len(transform)
        return self

    @borrowing()
    def transform(self, X: Any) -> np.ndarray:
        """Map rows into the learned space.

        Returns
        -------
        array
        """
        check_is_fitted(self)
        return validate_data(self, X, reset=False, accept_sparse="csr", dtype=float) @ self.components_.T

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = tags.target_tags.required = True
        return tags


def target_neighbors(X: np.ndarray, classes: np.ndarray, n_neighbors: int) -> np.ndarray:
    sizes = np.bincount(classes)
    targets = np.empty((len(X), min(n_neighbors, sizes.min() - 1) if len(sizes) > 1 else 0), np.intp)
    for each in range(len(sizes)):
        rows = np.flatnonzero(classes == each)
        targets[rows] = rows[nearest(X[rows], targets.shape[1])]
    return targets


def loss_and_gradient(
    flat: np.ndarray, X: np.ndarray, classes: np.ndarray, targets: np.ndarray, push_weight: float, alpha: float
) -> tuple[float, np.ndarray]:
    transform = flat.reshape(X.shape[1], -1)
    mapped = X @ transform.T
    loss, laplacian = _hinges(mapped @ mapped.T, classes, targets, float(push_weight))
    drift, penalty = transform - np.eye(len(transform)), alpha * targets.size
    return loss + penalty * (drift**2).sum(), 2 * (mapped.T @ (laplacian @ X) + penalty * drift).ravel()


@compiled
def _hinges(products: np.ndarray, classes: np.ndarray, targets: np.ndarray, push: float) -> tuple[float, np.ndarray]:
    """The loss, and the Laplacian of the weight that each pair's squared distance has in it."""
    size, k = targets.shape
    norms, laplacian = np.diag(products).copy(), np.zeros((size, size))
    loss, margins, weights = 0.0, np.empty(k), np.empty(k)
    for row in range(size if k else 0):
        for place in range(k):
            distance = norms[row] + norms[targets[row, place]] - 2 * products[row, targets[row, place]]
            margins[place], weights[place] = distance + 1, 1 - push
            loss += (1 - push) * distance
        widest = margins.max()
        for other in range(size):
            distance = norms[row] + norms[other] - 2 * products[row, other]
            if distance < widest and classes[other] != classes[row]:
                for place in range(k):
                    if distance < margins[place]:
                        loss += push * (margins[place] - distance)
                        weights[place] += push
                        _link(laplacian, row, other, -push)
        for place in range(k):
            _link(laplacian, row, targets[row, place], weights[place])
    return loss, laplacian


@compiled(inner=True)
def _link(laplacian: np.ndarray, one: int, other: int, weight: float) -> None:
    laplacian[one, one] += weight
    laplacian[other, other] += weight
    laplacian[one, other] -= weight
    laplacian[other, one] -= weight
