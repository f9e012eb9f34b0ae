"""IML and DDAE, which MMEnsemble's paper sets out to beat."""

from collections import Counter
from typing import Any, ClassVar

import numpy as np
from sklearn.base import clone

from pymldr.classifiers import LMNN
from pymldr.core.arrays import dense
from pymldr.core.docstrings import borrowing
from pymldr.ensembles.imbalance.two_classes import TwoClassesOrLabels
from pymldr.learning.features import Scale, Scaling
from pymldr.learning.neighbors import nearest
from pymldr.learning.parameters import ESTIMATOR, NONE, POSITIVE, SHARE, Rule, whole

_TELLING_SHARE = 0.2  # of DDAE's blocks
_EDGE = 0.01


class _LearnedSpace:
    """Some rows under a metric that was learned from them."""

    def __init__(self, X: np.ndarray, has: np.ndarray, learner: Any) -> None:
        self._metric, self.has = clone(learner).fit(X, has), has
        self.rows = self(X)

    def __call__(self, X: np.ndarray) -> np.ndarray:
        return self._metric.transform(X)

    def votes(self, k: int, mapped: np.ndarray | None = None) -> np.ndarray:
        """The share of each row's neighbours that have the label. Without rows, of its own, each left out."""
        return self.has[nearest(self.rows, k, mapped)].mean(axis=1)


@borrowing()
class IML(TwoClassesOrLabels):
    """Iterative metric learning: LMNN on its own result, until a row's surroundings settle (Wang et al. 2018).

    At each round, a row's selection is its nearest training rows of each class. At the first round in which that is
    nearly the last one's, or else at the last, the nearest of them vote. Every round is fitted on all training rows, so
    time and memory grow with their square.

    Parameters
    ----------
    n_neighbors : int, default=3
        How many vote.
    n_selected : int, default=5
        The rows of each class in a selection; the paper tries 5 to 10.
    similarity : float, default=0.8
        The Jaccard index of two selections at which a row has settled.
    max_rounds : int, default=10
        How often the metric is learned.
    metric_learner : transformer, optional
        By default ``LMNN(max_iter=30)``.

    Examples
    --------
    >>> X, Y = pymldr.load("emotions").to_xy()
    >>> pymldr.ensembles.IML(max_rounds=2).fit(X[:100], Y[:100, 0]).predict_proba(X[100:]).shape
    (493, 2)
    """

    _rules: ClassVar[dict[str, Rule]] = {
        "n_selected": whole(1),
        "similarity": SHARE,
        "max_rounds": whole(1),
        "metric_learner": NONE | ESTIMATOR,
    }

    def __init__(
        self,
        n_neighbors: int = 3,
        *,
        n_selected: int = 5,
        similarity: float = 0.8,
        max_rounds: int = 10,
        metric_learner: Any = None,
        scale: Scale = True,
        scaling: Scaling = "standard",
        n_jobs: int | None = None,
    ) -> None:
        self.n_neighbors = n_neighbors
        self.n_selected = n_selected
        self.similarity = similarity
        self.max_rounds = max_rounds
        self.metric_learner = metric_learner
        self.scale = scale
        self.scaling = scaling
        self.n_jobs = n_jobs

    def _fit(self, X: Any, Y: np.ndarray, rng: np.random.Generator) -> None:
        learner = LMNN(max_iter=30) if self.metric_learner is None else self.metric_learner
        self._constants = Y[0] * 1.0
        self._rounds = self._each(_rounds, (dense(X), learner, self.max_rounds), [(column,) for column in Y.T])

    def _scores(self, X: Any) -> np.ndarray:
        scores = np.tile(self._constants, (X.shape[0], 1))
        for label, rounds in enumerate(self._rounds):
            rows, mapped, before = np.arange(X.shape[0]), dense(X), None
            for space in rounds:
                mapped, sides = space(mapped), (np.flatnonzero(space.has), np.flatnonzero(~space.has))
                chosen = np.hstack([side[nearest(space.rows[side], self.n_selected, mapped)] for side in sides])
                distances = ((space.rows[chosen] - mapped[:, None]) ** 2).sum(axis=2)
                voters = np.take_along_axis(
                    chosen, distances.argsort(axis=1, kind="stable")[:, : self.n_neighbors], axis=1
                )
                scores[rows, label] = space.has[voters].mean(axis=1)
                shared = (
                    np.zeros(len(rows)) if before is None else (chosen[:, :, None] == before[:, None]).sum(axis=(1, 2))
                )
                goes_on = (shared / (2 * chosen.shape[1] - shared) < self.similarity) | (before is None)
                rows, mapped, before = rows[goes_on], mapped[goes_on], chosen[goes_on]
                if not len(rows):
                    break
        return scores


def _rounds(X: np.ndarray, learner: Any, most: int, has: np.ndarray) -> list[_LearnedSpace]:
    spaces: list[_LearnedSpace] = []
    for _ in range(most if 0 < has.sum() < len(has) else 0):
        spaces.append(_LearnedSpace(spaces[-1].rows if spaces else X, has, learner))
    return spaces


@borrowing()
class DDAE(TwoClassesOrLabels):
    """Balanced blocks of rows, each with its own LMNN and nearest neighbours, in a weighted vote (Yin et al. 2020).

    The common class is cut into as many blocks as it is times as large, and each gets all rare rows. A block's own
    rows, each left out, show whether it would gain by giving its close votes to one class. If a fifth of the blocks
    would, the votes for the class that more of them name weigh more. A score is the weighted share of the votes.

    Parameters
    ----------
    n_neighbors : int, default=3
        How many rows vote in a block.
    cost_ratio : float, default=2
        How many common rows a rare one is worth.
    metric_learner : transformer, optional
        By default ``LMNN(push_weight=0.8)``, which pulls with the weight 0.2.

    Attributes
    ----------
    vote_weights_ : array
        For each label, the weights of a vote against it and for it. With one or two blocks the paper's formula divides
        by 0, and 1 is taken instead.

    Examples
    --------
    >>> X, Y = pymldr.load("emotions").to_xy()
    >>> pymldr.ensembles.DDAE(random_state=0).fit(X[:100], Y[:100, 0]).vote_weights_.shape
    (1, 2)
    """

    _rules: ClassVar[dict[str, Rule]] = {"cost_ratio": POSITIVE, "metric_learner": NONE | ESTIMATOR}

    def __init__(
        self,
        n_neighbors: int = 3,
        *,
        cost_ratio: float = 2.0,
        metric_learner: Any = None,
        scale: Scale = True,
        scaling: Scaling = "standard",
        random_state: Any = None,
        n_jobs: int | None = None,
    ) -> None:
        self.n_neighbors = n_neighbors
        self.cost_ratio = cost_ratio
        self.metric_learner = metric_learner
        self.scale = scale
        self.scaling = scaling
        self.random_state = random_state
        self.n_jobs = n_jobs

    def _fit(self, X: Any, Y: np.ndarray, rng: np.random.Generator) -> None:
        learner = LMNN(push_weight=0.8) if self.metric_learner is None else self.metric_learner
        X, self._is_common = dense(X), 2 * Y.sum(axis=0) > len(Y)
        self._blocks, self.vote_weights_ = [], np.ones((Y.shape[1], 2))
        for label, is_rare in enumerate((self._is_common != Y).T):
            rare, common = np.flatnonzero(is_rare), rng.permutation(np.flatnonzero(~is_rare))
            parts = np.array_split(common, round(len(common) / len(rare))) if len(rare) else []
            tasks = [(X[rows], is_rare[rows], learner) for rows in (np.sort(np.append(rare, each)) for each in parts)]
            self._blocks.append(blocks := self._each(_LearnedSpace, (), tasks))
            sides = [
                _better_side(
                    each.votes(self.n_neighbors), each.has, min(self.n_neighbors, len(each.has) - 1), self.cost_ratio
                )
                for each in blocks
            ]
            self.vote_weights_[label] = vote_weights(sides)[:: -1 if self._is_common[label] else 1]

    def _scores(self, X: Any) -> np.ndarray:
        X, for_rare = dense(X), np.zeros((X.shape[0], len(self._blocks)))
        for label, blocks in enumerate(self._blocks):
            for block in blocks:
                for_rare[:, label] += block.votes(self.n_neighbors, block(X)) > 0.5
        shares = for_rare / np.maximum(list(map(len, self._blocks)), 1)
        shares = np.where(self._is_common, 1 - shares, shares)
        against, in_favour = (1 - shares) * self.vote_weights_[:, 0], shares * self.vote_weights_[:, 1]
        return in_favour / (against + in_favour)


def _better_side(votes: np.ndarray, is_rare: np.ndarray, k: int, cost_ratio: float) -> int | None:
    """1 for the rare class, 0 for the common, or None if the block's own decisions gain most on its close votes."""
    is_close = np.abs(np.rint(2 * k * votes) - k) <= 2 - k % 2
    worth = np.where(is_rare, cost_ratio, -1)[is_close]
    own = worth @ np.where(votes[is_close] > 0.5, 1, -1)
    return None if own >= abs(worth.sum()) else int(worth.sum() > 0)


def vote_weights(sides: list[int | None]) -> np.ndarray:
    """Of the common and the rare class, from each block's side. The larger just lets a narrow minority win."""
    weights, named, half = np.ones(2), Counter(each for each in sides if each is not None), len(sides) // 2
    if named and named.total() >= _TELLING_SHARE * len(sides):
        weights[int(named[1] >= named[0])] = (half + 1) / max(half - 1 + len(sides) % 2, 1) + _EDGE
    return weights
