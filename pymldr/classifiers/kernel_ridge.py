"""Kernel ridge regression on 0 and 1, for all labels at once."""

from collections.abc import Callable

import numpy as np
from scipy import linalg
from scipy.special import expit

from pymldr.core.arrays import Matrix
from pymldr.learning.base import MultiLabelClassifier
from pymldr.learning.features import encoding_of
from pymldr.learning.kernels import Kernel

_ROWS_AT_ONCE = 2000


class KernelRidgeClassifier(MultiLabelClassifier):
    """Its time grows with the cube of the rows, and hardly with the labels."""

    def __init__(self, kernel: str = "rbf", gamma: float = 1.5, alpha: float = 0.5) -> None:
        self.kernel = kernel
        self.gamma = gamma
        self.alpha = alpha

    def _conversion(self, X: Matrix) -> Callable[[Matrix], Matrix] | None:
        return encoding_of(X)

    def _fit(self, X: Matrix, Y: np.ndarray, rng: np.random.Generator) -> None:
        self._kernel = Kernel.of(self.kernel, self.gamma, X)
        gram = self._similarities(X)
        gram[np.diag_indices_from(gram)] += self.alpha
        factor = linalg.cho_factor(gram.T, lower=True, overwrite_a=True, check_finite=False)
        self._weights = linalg.cho_solve(factor, Y * 1.0, check_finite=False)

    def _scores(self, X: Matrix) -> np.ndarray:
        parts = [X[start : start + _ROWS_AT_ONCE] for start in range(0, X.shape[0], _ROWS_AT_ONCE)]
        regressed = np.vstack([self._similarities(part) @ self._weights for part in parts])
        return expit(4 * regressed - 2)  # regression overshoots 0 and 1, and clipping would lose the order there

    def _similarities(self, X: Matrix) -> np.ndarray:
        table = self._kernel(X)
        table += 1  # the intercept
        return table
