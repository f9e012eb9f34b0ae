"""What the search space needs to know of the data."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy import sparse

from pymldr.core.arrays import Matrix, all_whole
from pymldr.encoding.compact import MAX_DENSE_CELLS, CompactEncoder, few_valued
from pymldr.learning.examples import Examples


@dataclass(frozen=True)
class Shape:
    n_rows: int
    n_features: int
    counts: np.ndarray  # the rows of each label or class
    is_multi_label: bool
    is_sparse: bool
    is_non_negative: bool
    holds_counts: bool
    has_categories: bool
    has_few_valued: bool

    @classmethod
    def of(cls, examples: Examples, encoder: CompactEncoder, is_multi_label: bool) -> Self:
        """The examples are as that encoder has made them."""
        X: Matrix = examples.X
        is_sparse = sparse.issparse(X)
        is_non_negative = bool(X.min() >= 0)
        return cls(
            n_rows=X.shape[0],
            n_features=X.shape[1],
            counts=examples.labels.sum(axis=0),
            is_multi_label=is_multi_label,
            is_sparse=is_sparse,
            is_non_negative=is_non_negative,
            holds_counts=is_sparse and is_non_negative and all_whole(np.asarray(X.data)),
            has_categories=not is_sparse and bool((encoder.widths_ > 1).any()),
            has_few_valued=not is_sparse and bool(few_valued(X[:2000])),
        )

    @property
    def n_outputs(self) -> int:
        return len(self.counts)

    @property
    def can_be_dense(self) -> bool:
        return not self.is_sparse or self.n_rows * self.n_features <= MAX_DENSE_CELLS

    @property
    def is_imbalanced(self) -> bool:
        if self.is_multi_label:
            return bool(np.minimum(self.counts, self.n_rows - self.counts).min() < self.n_rows / 4)
        return bool(self.counts.max() > 3 * self.counts.min())
