"""Features that alone tell a label almost without fail: by a threshold, by their categories, or by being missing."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from pymldr.core.arrays import stored_columns
from pymldr.core.data import Data

_MOST_ROWS = 20_000
_FEWEST_ROWS = 10  # with the label, and without
_MISTAKES = 0.02  # of the rows with the label's rarer value
_ROWS_A_CATEGORY = 5
_PROBED = 5  # a label is tried only if it has most of the so many rows with the most extreme values


class Leak(NamedTuple):
    feature: str
    label: str
    mistakes: int


def leaks(data: Data) -> tuple[list[Leak], int]:
    """Those of the commonest labels first, and the number of rows that were looked at."""
    if len(data) > _MOST_ROWS:
        data = data.take_rows(np.sort(np.random.default_rng(0).choice(len(data), _MOST_ROWS, replace=False)))
    search, found = _LeakSearch(data), []
    for feature, (rows, values) in zip(data.schema.features, stored_columns(data.features), strict=True):
        if len(rows) >= _FEWEST_ROWS:
            tried = search.by_category(rows, values) if len(feature.values) > 2 else search.by_threshold(rows, values)
            for label, mistakes in dict(sorted(tried, key=lambda pair: -pair[1])).items():
                found.append((-search.counts[label], Leak(feature.name, data.schema.label_names[label], mistakes)))
    return [leak for _, leak in sorted(found, key=lambda pair: pair[0])], len(data)


class _LeakSearch:
    def __init__(self, data: Data) -> None:
        self._labels, self._by_label, self._n_rows = data.labels, data.labels.tocsc(), len(data)
        self.counts = data.statistics.counts
        rarer = np.minimum(self.counts, len(data) - self.counts)
        self._allowed = np.where(rarer >= _FEWEST_ROWS, _MISTAKES * rarer, -1)
        self._common = np.flatnonzero(2 * self.counts > len(data))

    def by_category(self, rows: np.ndarray, values: np.ndarray) -> Iterator[tuple[int, int]]:
        codes = np.zeros(self._n_rows, np.intp)
        codes[rows] = np.nan_to_num(values, nan=np.nanmax(values, initial=0) + 1)
        joint = (csr_array((np.ones(len(codes)), (codes, np.arange(len(codes))))) @ self._labels).tocoo()
        without = np.bincount(codes)[joint.row] - joint.data
        mistakes = np.bincount(joint.col, np.minimum(joint.data, without), len(self.counts))
        # Small categories would agree with any label by chance.
        is_telling = np.bincount(joint.col, minlength=len(self.counts)) * _ROWS_A_CATEGORY <= self.counts
        return (
            (label, int(mistakes[label])) for label in np.flatnonzero((mistakes <= self._allowed) & is_telling).tolist()
        )

    def by_threshold(self, rows: np.ndarray, values: np.ndarray) -> Iterator[tuple[int, int]]:
        missing = np.isnan(values)
        if missing.sum() >= _FEWEST_ROWS:
            yield from self._along(rows[missing], np.zeros(missing.sum()))
        if 2 * len(rows) > self._n_rows or (values < 0).any():  # else the zeros are the low end, and need no sorting
            column = np.zeros(self._n_rows)
            column[rows] = values
            order = np.argsort(column)[: self._n_rows - missing.sum()]
            yield from self._along(order, column[order])
            yield from self._along(order[::-1], column[order[::-1]])
        else:
            order = np.argsort(-values)[: len(rows) - missing.sum()]
            yield from self._along(rows[order], values[order])

    def _along(self, rows: np.ndarray, values: np.ndarray) -> Iterator[tuple[int, int]]:
        """The labels that are just the rows up to some value, or just the others."""
        if len(rows) < _FEWEST_ROWS:
            return
        starts, members = self._labels.indptr, self._labels.indices
        seen, times = np.unique(
            np.concatenate([members[starts[row] : starts[row + 1]] for row in rows[:_PROBED]]), return_counts=True
        )
        likely = seen[(times >= _PROBED - 1) & (self.counts[seen] <= 1.1 * len(rows))]
        candidates = np.union1d(likely, self._common[self.counts[self._common] >= 0.9 * (self._n_rows - len(rows))])
        cuts = np.append(np.flatnonzero(values[1:] != values[:-1]), len(rows) - 1) if len(candidates) else rows[:0]
        for label in candidates[self._allowed[candidates] >= 0]:
            has = np.zeros(self._n_rows, bool)
            has[self._by_label.indices[self._by_label.indptr[label] : self._by_label.indptr[label + 1]]] = True
            wrong = cuts + 1 + self.counts[label] - 2 * np.cumsum(has[rows])[cuts]
            if (mistakes := min(wrong.min(), self._n_rows - wrong.max())) <= self._allowed[label]:
                yield label, int(mistakes)
