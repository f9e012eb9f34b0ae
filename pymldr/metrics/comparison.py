"""The truth beside predictions or scores, with the counts and the three sorts that the metrics share."""

from functools import cached_property
from typing import Any, Literal, NamedTuple

import numpy as np
from scipy import sparse
from scipy.sparse import csr_array

from pymldr.core.arrays import Matrix, dense
from pymldr.metrics.inputs import as_indicators, as_scores, matched
from pymldr.metrics.ranks import Ranks

Average = Literal["example", "macro", "micro"]


class Counts(NamedTuple):
    tp: np.ndarray
    fp: np.ndarray
    tn: np.ndarray
    fn: np.ndarray

    @classmethod
    def of(cls, hits: Any, predicted: Any, true: Any, size: Any) -> "Counts":
        return cls(hits, predicted - hits, size - predicted - true + hits, true - hits)


class Comparison:
    """Takes matrices that are already checked; `of` checks a user's."""

    def __init__(self, truth: Matrix, *, predicted: Matrix | None = None, scores: np.ndarray | None = None) -> None:
        self.truth = truth
        self.predicted: Any = predicted
        self.scores: Any = scores
        self._counts: dict[Average, Counts] = {}

    @classmethod
    def of(cls, y_true: Any, *, y_pred: Any = None, y_score: Any = None, threshold: Any = None) -> "Comparison":
        if y_pred is None and y_score is None:
            raise ValueError("there is nothing to compare y_true with; pass the predictions or the scores.")
        truth = as_indicators(y_true, "y_true")
        predicted = None if y_pred is None else as_indicators(matched(y_true, y_pred, "y_pred"), "y_pred")
        scores = None if y_score is None else as_scores(matched(y_true, y_score, "y_score"), "y_score")
        for argument, matrix in (("y_pred", predicted), ("y_score", scores)):
            if matrix is not None and matrix.shape != truth.shape:
                hint = "transpose it" if matrix.shape == truth.shape[::-1] else "both must be instances × labels"
                raise ValueError(f"y_true has the shape {truth.shape} but {argument} has {matrix.shape}; {hint}.")
        if predicted is None and threshold is not None:
            predicted = scores >= _thresholds(y_true, threshold, truth.shape[1])
        return cls(truth, predicted=predicted, scores=scores)

    def counts(self, average: Average) -> Counts:
        """By instance, by label, or in all."""
        if average not in self._counts:
            if average == "micro":
                self._counts[average] = Counts(*(part.sum(keepdims=True) for part in self.counts("macro")))
            else:
                axis = int(average == "example")
                hits, predicted, true = (matrix.sum(axis=axis) for matrix in (self._hits, self.predicted, self.truth))
                self._counts[average] = Counts.of(hits, predicted, true, self.truth.shape[axis])
        return self._counts[average]

    @cached_property
    def _hits(self) -> Matrix:
        if sparse.issparse(self.truth) or sparse.issparse(self.predicted):
            return csr_array(self.truth).multiply(csr_array(self.predicted))
        return self.truth & self.predicted

    @cached_property
    def dense_truth(self) -> np.ndarray:
        return dense(self.truth)

    @cached_property
    def by_instance(self) -> Ranks:
        """Of tied labels the later ranks better, which is mldr's default."""
        return Ranks(self.dense_truth[:, ::-1], self.scores[:, ::-1], stable=True)

    @cached_property
    def by_label(self) -> Ranks:
        return Ranks(np.ascontiguousarray(self.dense_truth.T), np.ascontiguousarray(self.scores.T))

    @cached_property
    def pooled(self) -> Ranks:
        return Ranks(self.dense_truth.reshape(1, -1), self.scores.reshape(1, -1))


def _thresholds(y_true: Any, threshold: Any, n_labels: int) -> np.ndarray:
    if hasattr(threshold, "to_frame"):  # a Series, by label name
        threshold = matched(y_true, threshold.to_frame().T, "threshold").to_numpy()[0]
    values = np.asarray(threshold, dtype=float)
    if values.shape not in ((), (n_labels,)) or np.isnan(values).any():
        raise ValueError(f"threshold must be one number, or one for each of the {n_labels:,} labels.")
    return values
