"""Any rows as the smallest matrix of numbers that says the same, for learners that are fitted many times."""

from typing import Literal, Self

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.sparse import csr_array
from sklearn.base import BaseEstimator

from pymldr.core.arrays import Matrix, dense, stack_columns, with_narrow_indices
from pymldr.core.capabilities import Features
from pymldr.core.feature_table import FeatureTable
from pymldr.core.numeric import encoded_widths
from pymldr.encoding.encoder import Encoder

Categories = Literal["indicators", "codes", "levels"]

MAX_DENSE_CELLS = 30_000_000
_MAX_LEVELS = 16


class CompactEncoder(BaseEstimator):
    """As `Encoder`, without constant columns, with a flag for each column's gaps, and sparse or dense by its content.

    A category is a column for each value ("indicators") or one number ("codes"). With "levels", a number that has few
    values is a category too.
    """

    def __init__(self, categories: Categories = "indicators", *, sparse_output: bool | None = None) -> None:
        self.categories = categories
        self.sparse_output = sparse_output

    def fit(self, X: Features) -> Self:
        self.encoder_ = Encoder().set_output(transform="default").fit(X)
        has_plain_words = isinstance(X, FeatureTable) and sparse.issparse(X.matrix) and X.shape[1] > len(X.attributes)
        self.has_words_ = self.encoder_.has_words_ or has_plain_words
        self.gaps_ = np.flatnonzero(self._missing(X).sum(axis=0))
        encoded = self._encoded(X)
        if not encoded.shape[1]:
            raise ValueError("X has no feature to learn from; its only columns hold text without words.")
        varies = dense(encoded.min(axis=0)).ravel() < dense(encoded.max(axis=0)).ravel()
        self.kept_ = np.flatnonzero(varies) if varies.any() else np.arange(1)
        widths = encoded_widths(self.encoder_.head_)
        widths = np.append(widths, np.ones(encoded.shape[1] - widths.sum(), int))  # words and gaps
        self.widths_ = np.unique(np.repeat(np.arange(len(widths)), widths)[self.kept_], return_counts=True)[1]
        encoded = encoded[:, self.kept_]

        n_cells = encoded.shape[0] * encoded.shape[1]
        self.flipped_ = np.empty(0, int)
        is_sparse = True
        if not sparse.issparse(encoded) or n_cells <= MAX_DENSE_CELLS:
            # A yes/no column that declares "yes" first is mostly 1, but as sparse as any.
            is_single = np.repeat(self.widths_ == 1, self.widths_)
            n_ones = (encoded == 1).sum(axis=0)
            n_filled = (encoded != 0).sum(axis=0)
            self.flipped_ = np.flatnonzero(is_single & (n_ones == n_filled) & (2 * n_ones > encoded.shape[0]))
            n_filled[self.flipped_] = encoded.shape[0] - n_ones[self.flipped_]
            is_sparse = n_filled.sum() < 0.1 * n_cells and encoded.shape[1] > 100
        self.is_sparse_ = is_sparse if self.sparse_output is None else self.sparse_output
        self.levels_ = few_valued(self._compact(encoded)) if self.categories == "levels" else {}
        return self

    def transform(self, X: Features) -> Matrix:
        encoded = self._compact(self._encoded(X)[:, self.kept_])
        if self.categories == "codes":
            features = np.repeat(np.arange(len(self.widths_)), self.widths_)
            columns = np.arange(len(features))
            codes = columns - (np.cumsum(self.widths_) - self.widths_)[features] + 1.0
            return dense(encoded @ csr_array((codes, (columns, features))))
        return with_levels(self.levels_, dense(encoded)) if self.levels_ else encoded

    __call__ = transform

    def _compact(self, encoded: Matrix) -> Matrix:
        if self.flipped_.size:
            encoded = dense(encoded)
            encoded[:, self.flipped_] = 1 - encoded[:, self.flipped_]
        return with_narrow_indices(csr_array(encoded)) if self.is_sparse_ else dense(encoded)

    def _encoded(self, X: Features) -> Matrix:
        """That a value is missing may say as much as the value."""
        encoded = self.encoder_.transform(X)
        return stack_columns([encoded, dense(self._missing(X)[:, self.gaps_])]) if self.gaps_.size else encoded

    def _missing(self, X: Features) -> Matrix:
        if isinstance(X, pd.DataFrame):
            return X.rename(columns=str)[[each.name for each in self.encoder_.features_]].isna().to_numpy()
        if isinstance(X, FeatureTable):
            X = X.matrix[:, : len(X.attributes)]
        if isinstance(X, np.ndarray):
            return np.asarray(pd.isna(X), dtype=bool)
        return csr_array((np.isnan(X.data), X.indices, X.indptr), X.shape)


def few_valued(X: Matrix) -> dict[int, np.ndarray]:
    """By column, the values of the numbers that might be categories."""
    levels = {place: np.unique(column) for place, column in enumerate(dense(X).T)}
    return {place: values for place, values in levels.items() if 2 < len(values) <= _MAX_LEVELS}


def with_levels(levels: dict[int, np.ndarray], X: np.ndarray) -> np.ndarray:
    indicators = [X[:, [place]] == values for place, values in levels.items()]
    return np.hstack([np.delete(X, list(levels), axis=1), *indicators])
