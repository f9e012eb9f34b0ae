"""The user's X as the one numeric matrix that every trial starts from, and what the search needs to know of it."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from pymldr.core.arrays import Matrix, dense, with_narrow_indices
from pymldr.core.feature_table import FeatureTable
from pymldr.core.numeric import encoded_widths
from pymldr.encoding import Encoder
from pymldr.learning.features import with_columns

FEW_LEVELS = 16
DENSE_CELLS = 30_000_000  # what a trial may densify


class Compactor:
    """Trims what `Encoder` gives without looking at the target, so it is fitted once for all folds.

    Constant columns are dropped, and the matrix is sparse or dense by its content, not by how it came.
    """

    def __init__(self, X: Any) -> None:
        self._encoder = Encoder().set_output(transform="default").fit(X)
        is_table = isinstance(X, FeatureTable) and sparse.issparse(X.matrix)
        self.has_words = self._encoder._has_words or (is_table and X.shape[1] > len(X.attributes))
        self._gaps = np.flatnonzero(self._missing(X).sum(axis=0))
        encoded = self._encoded(X)
        if not encoded.shape[1]:
            raise ValueError("X has no feature to learn from; its only columns hold text without words.")
        low, high = dense(encoded.min(axis=0)).ravel(), dense(encoded.max(axis=0)).ravel()
        self._kept = np.flatnonzero(low < high) if (low < high).any() else np.arange(1)
        widths = encoded_widths(self._encoder._head)
        features = np.repeat(np.arange(len(widths)), widths)
        features = np.append(features, len(widths) + np.arange(encoded.shape[1] - len(features)))  # words, gaps
        self.category_widths = np.unique(features[self._kept], return_counts=True)[1]
        encoded = encoded[:, self._kept]
        n_cells = encoded.shape[0] * encoded.shape[1]
        self._flipped, self._is_sparse = np.empty(0, int), True
        if not sparse.issparse(encoded) or n_cells <= DENSE_CELLS:
            encoded = dense(encoded)
            # A yes/no column that declares "yes" first is mostly 1, but as sparse as any.
            is_flag = ((encoded == 0) | (encoded == 1)).all(axis=0) & np.repeat(
                self.category_widths == 1, self.category_widths
            )
            self._flipped = np.flatnonzero(is_flag & (encoded.mean(axis=0) > 0.5))
            filled = np.count_nonzero(encoded) + int((1 - 2 * encoded[:, self._flipped]).sum())
            self._is_sparse = filled < 0.1 * n_cells and encoded.shape[1] > 100

    def __call__(self, X: Any) -> Matrix:
        encoded = self._encoded(X)[:, self._kept]
        if self._flipped.size:
            encoded = dense(encoded)
            encoded[:, self._flipped] = 1 - encoded[:, self._flipped]
        return with_narrow_indices(sparse.csr_array(encoded)) if self._is_sparse else dense(encoded)

    def _encoded(self, X: Any) -> Matrix:
        """That a value is missing may say as much as the value."""
        encoded = self._encoder.transform(X)
        if not self._gaps.size:
            return encoded
        return with_columns(encoded, dense(self._missing(X)[:, self._gaps]) * 1.0)

    def _missing(self, X: Any) -> Any:
        if isinstance(X, pd.DataFrame):
            return X.rename(columns=str)[[each.name for each in self._encoder._features]].isna().to_numpy()
        if isinstance(X, FeatureTable):
            X = X.matrix[:, : len(X.attributes)]
        if not sparse.issparse(X):
            return np.asarray(pd.isna(X), dtype=bool)
        return sparse.csr_array((np.isnan(X.data), X.indices, X.indptr), X.shape)


@dataclass(frozen=True)
class SearchTable:
    X: Matrix
    truth: np.ndarray  # boolean, rows × labels, or rows × classes with one in each row
    is_multi_label: bool
    category_widths: np.ndarray  # how many neighbouring columns each feature has
    raw: Any = None  # the user's X, if one of their algorithms encodes it itself

    @property
    def n_rows(self) -> int:
        return self.X.shape[0]

    @property
    def n_features(self) -> int:
        return self.X.shape[1]

    @property
    def n_outputs(self) -> int:
        return self.truth.shape[1]

    @property
    def is_sparse(self) -> bool:
        return sparse.issparse(self.X)

    @property
    def is_binary(self) -> bool:
        return not self.is_multi_label and self.n_outputs == 2

    @property
    def can_be_dense(self) -> bool:
        return not self.is_sparse or self.n_rows * self.n_features <= DENSE_CELLS

    @property
    def has_categories(self) -> bool:
        return not self.is_sparse and bool((self.category_widths > 1).any())

    @cached_property
    def has_few_valued(self) -> bool:
        return not self.is_sparse and bool(few_valued(self.X[:2000]))

    @cached_property
    def is_non_negative(self) -> bool:
        return bool(self.X.min() >= 0)

    @cached_property
    def holds_counts(self) -> bool:
        return self.is_sparse and self.is_non_negative and not (np.asarray(self.X.data) % 1).any()

    @cached_property
    def is_imbalanced(self) -> bool:
        counts = self.truth.sum(axis=0)
        if self.is_multi_label:
            return bool(np.minimum(counts, self.n_rows - counts).min() < self.n_rows / 4)
        return bool(counts.max() > 3 * counts.min())


def few_valued(X: np.ndarray) -> dict[int, np.ndarray]:
    """By column, the values of the numbers that might be categories."""
    levels = {place: np.unique(column) for place, column in enumerate(X.T)}
    return {place: values for place, values in levels.items() if 2 < len(values) <= FEW_LEVELS}
