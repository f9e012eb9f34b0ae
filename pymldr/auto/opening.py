"""AutoEnsemble's first model, which is `train`'s choice. It is fitted in this process, so that there always is one.

A search holds each trial's scores of all rows. With very many labels it is therefore for the commonest, and the others
keep the scores of this model.
"""

import time
from typing import Any

import numpy as np
from scipy.sparse import csr_array

from pymldr.auto.learners import Own
from pymldr.auto.objective import Objective
from pymldr.auto.start import Choice, Chooser, Split, first_choices
from pymldr.core.arrays import Matrix, by_falling, dense
from pymldr.learning.features import take_rows
from pymldr.metrics.outputs import Use, kept_scores

_SEARCHED_CELLS = 2_000_000
_LEAST_SEARCHED = 20
_FOR_TUNING = 0.3  # of the budget


class Opening:
    """`held_out` has its scores of the `rows` that `splits` hold out. `labels` are those to search for, or None."""

    def __init__(
        self,
        X: Matrix,
        truth: Matrix,
        groups: Any,
        splits: list[Split],
        objective: Objective,
        *,
        has_words: bool,
        span: tuple[float, float],
        seed: int,
        n_jobs: int | None,
    ) -> None:
        def fitted(choice: Choice, rows: Any = None) -> Own:
            learner = Own(objective.is_multi_label, choice.kind, **choice.settings, n_jobs=n_jobs)
            return learner.fit(
                take_rows(X, rows), take_rows(truth, rows), np.random.default_rng(seed), take_rows(groups, rows)
            )

        began, (first, end) = time.monotonic(), span
        self.labels = _commonest(truth) if objective.is_multi_label else None
        start = Chooser(
            splits,
            lambda choice, train, test: self._scores_of(fitted(choice, train), X[test], "thresholds"),
            lambda rows, scores: objective.merit(truth[rows], scores),
            hurry=first + _FOR_TUNING * (end - first),
            end=end,
        ).start(first_choices(X, truth.shape[1], has_words=has_words))
        self.choice, self.splits, self.seconds = start.choice, start.splits, time.monotonic() - began
        self.rows, places, counts = np.unique(np.concatenate([test for _, test in self.splits]), False, True, True)
        self.held_out = csr_array((1 / counts[places], (places, np.arange(len(places))))) @ start.scores
        self._learner = fitted(start.choice)

    def scores(self, X: Matrix, raw: Any = None) -> np.ndarray:
        """As a member: of the labels that are searched for."""
        return self.searched(self.all_scores(X))

    def all_scores(self, X: Matrix) -> Matrix:
        return self._scores_of(self._learner, X, "tags")

    def searched(self, table: Matrix) -> np.ndarray:
        return dense(table if self.labels is None else table[:, self.labels])

    def with_searched(self, table: Matrix, searched: np.ndarray) -> csr_array:
        """The table with those columns replaced."""
        assert self.labels is not None
        others, own = csr_array(table, copy=True), csr_array(searched)
        others.data[np.isin(others.indices, self.labels)] = 0
        return others + csr_array((own.data, self.labels[own.indices], own.indptr), table.shape)

    def _scores_of(self, learner: Own, X: Matrix, use: Use) -> Matrix:
        return learner.scores(X) if self.labels is None else kept_scores(learner.estimator, X, use=use)


def _commonest(truth: Matrix) -> np.ndarray | None:
    count = max(_SEARCHED_CELLS // truth.shape[0], _LEAST_SEARCHED)
    return np.sort(by_falling(truth.sum(axis=0))[:count]) if truth.shape[1] > 2 * count else None
