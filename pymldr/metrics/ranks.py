"""Where the true entries stand when each row of scores is sorted. Every score-based metric is read off this."""

from functools import cached_property

import numpy as np


class Ranks:
    """Each array has one value per true entry, by row and then by falling score.

    `rank` counts from 1. `above` entries of its row have a higher score and `through` have at least its score;
    `true_above` and `true_through` count the true ones among those.
    """

    def __init__(self, truth: np.ndarray, scores: np.ndarray, *, stable: bool = False) -> None:
        self.n_rows, self.width = scores.shape
        order = np.argsort(-scores, axis=1, kind="stable" if stable else None)
        order += np.arange(self.n_rows)[:, None] * self.width
        self.sorted_scores = scores.ravel()[order.ravel()]
        places = np.flatnonzero(truth.ravel()[order.ravel()])
        self.rows = places // self.width
        self.n_true = np.bincount(self.rows, minlength=self.n_rows)

        starts_tie = np.ones(scores.size + 1, dtype=bool)
        starts_tie[1:-1] = self.sorted_scores[1:] != self.sorted_scores[:-1]
        starts_tie[:: self.width] = True
        self.tie_starts = np.flatnonzero(starts_tie)
        tie = np.searchsorted(self.tie_starts, places, side="right")
        start, stop = self.tie_starts[tie - 1], self.tie_starts[tie]

        offset, true_offset = self.rows * self.width, (np.cumsum(self.n_true) - self.n_true)[self.rows]
        self.rank, self.above, self.through = places - offset + 1, start - offset, stop - offset
        self.true_rank = np.arange(1, len(places) + 1) - true_offset
        self.true_above = np.searchsorted(places, start) - true_offset
        self.true_through = np.searchsorted(places, stop) - true_offset

    def row_sums(self, values: np.ndarray) -> np.ndarray:
        return np.bincount(self.rows, weights=values, minlength=self.n_rows)

    def row_means(self, values: np.ndarray) -> np.ndarray:
        """The mean over each row's true entries; NaN without any."""
        return self.row_sums(values) / np.where(self.n_true, self.n_true, np.nan)

    def misordered(self, tie_cost: float) -> np.ndarray:
        """By row, the share of (true, false) pairs in the wrong order; NaN without a pair."""
        false_above, false_through = self.above - self.true_above, self.through - self.true_through
        n_false = np.where(self.n_true < self.width, self.width - self.n_true, np.nan)
        return self.row_means(false_above + tie_cost * (false_through - false_above)) / n_false

    @cached_property
    def auc(self) -> np.ndarray:
        return 1 - self.misordered(0.5)

    @cached_property
    def auprc(self) -> np.ndarray:
        return self.row_means(self.true_through / self.through)

    def gain(self, discounts: np.ndarray) -> np.ndarray:
        """By row, the sum of the discounts at the true entries' places. Tied entries share theirs."""
        running = np.append(0, np.cumsum(discounts))
        first, last = np.minimum(self.above, len(discounts)), np.minimum(self.through, len(discounts))
        return self.row_sums((running[last] - running[first]) / (self.through - self.above))
