"""The scalers, and the scores of features, that scikit-learn lacks."""

from typing import Self

import numpy as np
from scipy.special import ndtri
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.preprocessing import MaxAbsScaler, StandardScaler

from pymldr.core.arrays import Matrix

_QUANTILES = 64


def quantiles_of(X: np.ndarray) -> np.ndarray:
    """Columns × quantiles."""
    return np.quantile(X, np.linspace(0, 1, _QUANTILES), axis=0).T


def ranks_among(quantiles: np.ndarray, X: np.ndarray, normal: bool = False) -> np.ndarray:
    """From 0 to 1. A least value that many rows share gets their middle rank, where scikit-learn's gives the lowest."""
    ranks = np.empty(X.shape)
    for place, column in enumerate(quantiles):
        values, firsts, counts = np.unique(column, return_index=True, return_counts=True)
        ranks[:, place] = np.interp(X[:, place], values, (firsts + counts / 2) / _QUANTILES)
    return ndtri(ranks) if normal else ranks


class RankScaler(TransformerMixin, BaseEstimator):
    """Numbers as their ranks among the training rows, so that no unit, skew or outlier matters."""

    def __init__(self, *, normal: bool = False) -> None:
        self.normal = normal

    def fit(self, X: np.ndarray, y: object = None) -> Self:
        self.quantiles_ = quantiles_of(X)
        return self

    def transform(self, X: np.ndarray) -> np.ndarray:
        return ranks_among(self.quantiles_, X, self.normal)


class BoundedScaler(MaxAbsScaler):
    """Brings large numbers down to the size of weighted words, and leaves those alone."""

    def fit(self, X: Matrix, y: object = None) -> Self:
        self.scale_ = np.maximum(super().fit(X).max_abs_, 1)
        return self


def strongest_correlations(X: Matrix, Y: np.ndarray) -> np.ndarray:
    """Each feature's with any label, up to a factor."""
    centred = Y - Y.mean(axis=0)
    spread = np.sqrt(StandardScaler(with_mean=False).fit(X).var_)
    return np.abs(X.T @ (centred / (centred.std(axis=0) + 1e-12))).max(axis=1) / (spread + 1e-12)


def random_scores(X: Matrix, Y: np.ndarray, seed: int) -> np.ndarray:
    """With these, a selector keeps a random subspace."""
    return np.random.default_rng(seed).random(size=(X.shape[1],))
