"""One binary classifier for each pair of labels."""

import itertools
from dataclasses import replace
from typing import Any, ClassVar

import numpy as np

from pymldr.core.capabilities import Capabilities
from pymldr.core.docstrings import borrowing
from pymldr.learning.base import Wrapper
from pymldr.learning.members import Member, positives
from pymldr.learning.parameters import Rule, one_of
from pymldr.learning.seeding import draw_seed


@borrowing()
class CalibratedLabelRanking(Wrapper):
    """Labels vote in pairs, and those that beat a neutral label are predicted (Fürnkranz et al. 2008).

    It fits q(q + 1) / 2 classifiers for q labels. A score is 0.5 at the neutral label's votes; it ranks the labels, but
    is no probability.

    Parameters
    ----------
    ties : {"classifier", "predicted"}, default="classifier"
        What becomes of a label with as many votes as the neutral one: its own ``"classifier"`` decides, or as in MULAN
        it is ``"predicted"``.

    Examples
    --------
    >>> X, Y = pymldr.load("emotions").to_xy()
    >>> model = pymldr.classifiers.CalibratedLabelRanking().fit(X[::2], Y[::2])
    >>> round(pymldr.metrics.ranking_loss(Y[1::2], model.predict_proba(X[1::2])), 1)
    0.2
    """

    _rules: ClassVar[dict[str, Rule]] = {"ties": one_of("classifier", "predicted")}
    ties = "classifier"  # also for a model that was saved without it

    def __init__(
        self,
        estimator: Any = None,
        *,
        ties: str = "classifier",
        random_state: Any = None,
        n_jobs: int | None = None,
        progress: bool = False,
    ) -> None:
        self.estimator = estimator
        self.ties = ties
        self.random_state = random_state
        self.n_jobs = n_jobs
        self.progress = progress

    @property
    def capabilities(self) -> Capabilities:
        """What it can do."""
        return replace(super().capabilities, scores=True)  # its votes, whatever the estimator gives

    def _fit(self, X: Any, Y: np.ndarray, rng: np.random.Generator) -> None:
        self._against_neutral = self._for_each_column(X, Y, rng)
        tasks = [(*pair, draw_seed(rng)) for pair in itertools.combinations(range(Y.shape[1]), 2)]
        self._duels = self._each(_fit_duel, (X, Y, self._base()), tasks)

    def _scores(self, X: Any) -> np.ndarray:
        relevance = positives(self._against_neutral, X)
        n_labels = relevance.shape[1]
        votes = (relevance >= 0.5) * 1.0
        neutral = n_labels - votes.sum(axis=1, keepdims=True)
        for (first, second), duel in zip(itertools.combinations(range(n_labels), 2), self._duels, strict=True):
            won = duel.predict(X) if len(duel.classes) else 0.5  # two labels that never differ draw
            votes[:, first] += won
            votes[:, second] += 1 - won
        # A label's own classifier breaks ties, with less than half a vote.
        return 0.5 + (
            votes - neutral + (relevance - 0.5 * (self.ties == "classifier")) / (2 if self.ties == "classifier" else 4)
        ) / (2 * n_labels + 1)


def _fit_duel(X: Any, Y: np.ndarray, estimator: Any, first: int, second: int, seed: int) -> Member:
    rows = np.flatnonzero(Y[:, first] != Y[:, second])
    return Member(X, Y[rows, first], estimator, seed, rows)
