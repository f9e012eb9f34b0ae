"""How alike rows are. `gamma` is relative to the rows' spread, so that one range suits all data."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from sklearn.metrics.pairwise import euclidean_distances
from sklearn.utils.extmath import row_norms, safe_sparse_dot

from pymldr.core.arrays import Matrix


@dataclass(frozen=True)
class Kernel:
    name: str  # "rbf", "exponential", "linear" or "quadratic"
    gamma: float
    rows: Matrix
    spread: float

    @classmethod
    def of(cls, name: str, gamma: float, rows: Matrix) -> Self:
        return cls(name, gamma, rows, spread_of(rows))

    def __call__(self, X: Matrix) -> np.ndarray:
        """The rows of X × its own."""
        if self.name in ("linear", "quadratic"):
            table = safe_sparse_dot(X, self.rows.T, dense_output=True) / self.spread
            return table if self.name == "linear" else (1 + self.gamma * table) ** 2 / (1 + self.gamma) ** 2
        table = euclidean_distances(X, self.rows, squared=True)
        table /= 2 * self.spread
        table = np.sqrt(table, out=table) if self.name == "exponential" else table
        table *= -self.gamma
        return np.exp(table, out=table)


def spread_of(rows: Matrix) -> float:
    """The mean squared distance from the mean."""
    centre = np.asarray(rows.mean(axis=0)).ravel()
    return float(max(row_norms(rows, squared=True).mean() - centre @ centre, 1e-12))
