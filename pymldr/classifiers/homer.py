"""A tree of small multi-label problems."""

import math
from typing import Any, ClassVar

import numpy as np
from scipy.sparse import csr_array

from pymldr.core.docstrings import borrowing
from pymldr.learning.base import Wrapper
from pymldr.learning.members import Member
from pymldr.learning.parameters import Rule, whole
from pymldr.learning.seeding import draw_seed

_ROUNDS = 10


@borrowing()
class HOMER(Wrapper):
    """Labels that occur together share a branch of a balanced tree (Tsoumakas, Katakis and Vlahavas 2008).

    Each branch's classifier learns, from the rows that reach its parent, whether any of its labels applies. A label's
    score is the lowest on its path, so it is predicted if every branch to it is.

    Parameters
    ----------
    n_branches : int, default=3
        The branches of each node.

    Attributes
    ----------
    branches_ : list
        The label positions under each branch, parents before their children.

    Examples
    --------
    >>> X, Y = pymldr.load("emotions").to_xy()
    >>> model = pymldr.classifiers.HOMER(random_state=0).fit(X[::2], Y[::2])
    >>> round(pymldr.metrics.micro_fmeasure(Y[1::2], model.predict(X[1::2])), 1)
    0.6
    """

    _rules: ClassVar[dict[str, Rule]] = {"n_branches": whole(2)}

    def __init__(
        self, estimator: Any = None, *, n_branches: int = 3, random_state: Any = None, n_jobs: int | None = None
    ) -> None:
        self.estimator = estimator
        self.n_branches = n_branches
        self.random_state = random_state
        self.n_jobs = n_jobs

    def _fit(self, X: Any, Y: np.ndarray, rng: np.random.Generator) -> None:
        by_label = csr_array(Y.T, dtype=float)
        nodes, tasks = [(np.arange(Y.shape[1]), np.arange(len(Y)))], []
        while nodes:
            labels, rows = nodes.pop()
            for cluster in _balanced_clusters(by_label[labels], self.n_branches, rng):
                branch = labels[cluster]
                tasks.append((branch, rows, draw_seed(rng)))
                if len(branch) > 1:
                    nodes.append((branch, np.unique(by_label[branch].indices)))
        self.branches_ = [branch for branch, _, _ in tasks]
        self._members = self._each(_fit_branch, (X, Y, self._base()), tasks)

    def _scores(self, X: Any) -> np.ndarray:
        scores = np.ones((X.shape[0], len(self.classes_)))
        for branch, member in zip(self.branches_, self._members, strict=True):
            scores[:, branch] = np.minimum(scores[:, branch], member.positive(X)[:, None])
        return scores


def _fit_branch(X: Any, Y: np.ndarray, estimator: Any, branch: np.ndarray, rows: np.ndarray, seed: int) -> Member:
    return Member(X, Y[np.ix_(rows, branch)].any(axis=1), estimator, seed, rows)


def _balanced_clusters(by_label: csr_array, n_branches: int, rng: np.random.Generator) -> list[np.ndarray]:
    """k-means on the labels' unit vectors, in which no cluster takes more than its share."""
    n_labels = by_label.shape[0]
    if n_labels <= n_branches:
        return list(np.arange(n_labels)[:, None])
    vectors = csr_array(by_label / np.sqrt(np.maximum(by_label.sum(axis=1), 1))[:, None])
    centres = vectors[rng.choice(n_labels, n_branches, replace=False)].toarray()
    for _ in range(_ROUNDS):
        likeness = vectors @ centres.T / np.maximum(np.linalg.norm(centres, axis=1), 1e-12)
        cluster_of, room = np.full(n_labels, -1), np.full(n_branches, math.ceil(n_labels / n_branches))
        for label, cluster in zip(*np.divmod(np.argsort(-likeness, axis=None, kind="stable"), n_branches), strict=True):
            if cluster_of[label] < 0 and room[cluster]:
                cluster_of[label] = cluster
                room[cluster] -= 1
        centres = (cluster_of == np.arange(n_branches)[:, None]) @ vectors
    return [np.flatnonzero(cluster_of == cluster) for cluster in np.unique(cluster_of)]
