"""The odds of a tag, given its score and the row's other tags: one small logistic model that all labels share."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from scipy import sparse
from scipy.sparse import csr_array
from scipy.special import logit
from sklearn.linear_model import LogisticRegression

from pymldr.core.arrays import Matrix, entries_where, stack_rows, top_of_rows, values_at

_BEST = 24  # of a row's scores are looked at, beyond as many as rows have tags
_EXPECTED = 200  # of them count in what two tags are expected to share
_BACKGROUND = 4  # other cells of a row, which stand for all the rest
_SUREST = 1e-3
_FIRMEST = 20  # in log odds, which a row of many tags could push beyond what a float holds
_KNEE = -2
_PRIOR_ROWS = 1
_MOST_CELLS = 300_000
_AT_ONCE = 2**21


class JudgedCells(NamedTuple):
    """`n_others` counts the row's other tags, and `support` is what they say for this one."""

    rows: np.ndarray
    labels: np.ndarray
    present: np.ndarray
    scores: np.ndarray
    n_others: np.ndarray
    support: np.ndarray

    def take(self, chosen: np.ndarray) -> "JudgedCells":
        return JudgedCells(*(each[chosen] for each in self))


class Context:
    """`cells` are those that are present, or could be missing, by row and then by label."""

    def __init__(self, labels: csr_array, unknown: csr_array, scores: Matrix, rng: np.random.Generator) -> None:
        self.labels = labels.astype(bool)
        self._scores = scores
        self.sizes = np.diff(labels.indptr)
        self.counts = np.bincount(labels.indices, minlength=labels.shape[1])
        n_best = _BEST + int(np.quantile(self.sizes, 0.95))
        kept = _best(scores, max(_EXPECTED, n_best))
        best = top_of_rows(kept, n_best)
        by_label = csr_array(labels.T, dtype=np.float32)
        self._totals = kept.sum(axis=1)
        self._together = by_label @ labels
        self._hidden = by_label @ unknown
        self._expected = by_label @ (kept - kept.multiply(unknown))
        for each in (self._together, self._hidden, self._expected):
            each.sort_indices()
        wanted = ((best > 0) + self.labels + self.labels @ self._mostly_with()) > unknown
        self.cells = self._cells(wanted)

        # Labels that score next to nothing are mostly absent, which the fit would not learn from `cells` alone.
        n_rows, n_labels = labels.shape
        drawn = np.repeat(np.arange(n_rows), _BACKGROUND), rng.integers(n_labels, size=n_rows * _BACKGROUND)
        rest = self._cells(csr_array((np.ones(len(drawn[0]), bool), drawn), labels.shape) > (wanted + unknown))
        both = JudgedCells(*map(np.append, self.cells, rest))
        n_rest = n_rows * n_labels - unknown.nnz - len(self.cells.rows)
        weights = np.where(np.arange(len(both.rows)) < len(self.cells.rows), 1, n_rest / max(len(rest.rows), 1))
        some = np.flatnonzero((rng.random(n_rows) < _MOST_CELLS / len(both.rows))[both.rows])
        self._model = LogisticRegression(solver="newton-cholesky")
        self._model.fit(self._terms(both.take(some)), both.present[some], weights[some])

    def log_odds(self, cells: JudgedCells) -> np.ndarray:
        parts = np.array_split(np.arange(len(cells.rows)), 1 + len(cells.rows) // _MOST_CELLS)
        weights = self._model.coef_[0]
        bias = self._model.intercept_[0]
        return np.concatenate([self._terms(cells.take(part)) @ weights + bias for part in parts]).clip(
            -_FIRMEST, _FIRMEST
        )

    def evidence(self, cells: JudgedCells, others: np.ndarray) -> np.ndarray:
        """How much likelier each cell's label is on the other rows with that other tag than their scores expect."""
        found, among = self.on_other_rows(cells, others)
        expected = np.clip(values_at(self._expected, others, cells.labels) - cells.scores, 0, among)
        ratio = (found + _PRIOR_ROWS) / (expected + _PRIOR_ROWS)
        return np.log(ratio * (among - expected + _PRIOR_ROWS) / (among - found + _PRIOR_ROWS))

    def on_other_rows(self, cells: JudgedCells, others: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """How many other rows with that other tag have each cell's label, and of how many that is known."""
        among = self.counts[others] - 1 - values_at(self._hidden, others, cells.labels)
        return values_at(self._together, others, cells.labels) - cells.present, among

    def beside(self, cells: JudgedCells) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        """Places among the cells, each once with every other tag of its row; a part at a time."""
        sizes = self.sizes[cells.rows]
        cuts = np.flatnonzero(np.diff(np.cumsum(sizes) // _AT_ONCE)) + 1
        for part in np.split(np.arange(len(sizes)), cuts):
            tags = self.labels[cells.rows[part]]
            places = np.repeat(part, sizes[part])
            is_other = tags.indices != cells.labels[places]
            yield places[is_other], tags.indices[is_other]

    def _mostly_with(self) -> csr_array:
        counts = np.repeat(self.counts, np.diff(self._together.indptr))
        return entries_where(self._together, (2 * self._together.data > counts) & (counts > 3))

    def _cells(self, wanted: csr_array) -> JudgedCells:
        rows, labels = (each.astype(np.intp) for each in csr_array(wanted).sorted_indices().nonzero())
        present = values_at(self.labels, rows, labels) > 0
        support = np.zeros(len(rows))
        cells = JudgedCells(
            rows, labels, present, values_at(self._scores, rows, labels), self.sizes[rows] - present, support
        )
        for places, others in self.beside(cells):
            support += np.bincount(places, self.evidence(cells.take(places), others), len(rows))
        return cells

    def _terms(self, cells: JudgedCells) -> np.ndarray:
        own = logit(cells.scores.clip(_SUREST, 1 - _SUREST))
        n = cells.n_others
        frequency = np.log((self.counts[cells.labels] - cells.present + 0.5) / len(self.sizes))
        rivals = np.log(np.maximum(self._totals[cells.rows] - cells.scores, 0) + 0.1)
        of_scores = [own, np.maximum(own, _KNEE), cells.scores <= _SUREST, frequency, rivals, (n == 0) * rivals]
        of_tags = [n == 0, n == 1, n == 2, np.log1p(n), cells.support / np.sqrt(np.maximum(n, 1))]
        return np.column_stack([*of_scores, *of_tags])


def _best(scores: Matrix, k: int) -> csr_array:
    def of(block: Matrix) -> csr_array:
        stored = csr_array(block if sparse.issparse(block) else np.maximum(block, 1e-12))  # type: ignore[arg-type]
        return stored if np.diff(stored.indptr).max() <= k else top_of_rows(stored, k)

    step = max(1, _AT_ONCE * scores.shape[0] // max(scores.size, 1))
    return csr_array(stack_rows([of(scores[start : start + step]) for start in range(0, scores.shape[0], step)]))
