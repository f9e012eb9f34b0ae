"""New rows between the rows of a rare label."""

from typing import Any, ClassVar, Literal

import numpy as np
from sklearn.svm import SVC

from pymldr.core.arrays import dense, stack_rows, with_narrow_indices
from pymldr.core.data import Data
from pymldr.core.docstrings import borrowing
from pymldr.learning.members import Member
from pymldr.learning.neighbors import group_sums, nearest
from pymldr.learning.parallel import each_result
from pymldr.learning.parameters import Rule, between, one_of
from pymldr.learning.seeding import draw_seed
from pymldr.resampling import space
from pymldr.resampling.base import Sample, Sampler, share_of_rows
from pymldr.resampling.random import rows_by_label


@borrowing()
class MLSMOTE(Sampler):
    """Each row of each minority label makes a new one from its neighbours among that label's rows (Charte et al. 2015).

    Numbers lie between the row's and one neighbour's. A nominal takes its commonest value among them all.

    Parameters
    ----------
    n_neighbors : int, default=5
        How many neighbours a new row is made from.
    strategy : {"ranking", "union", "intersection"}, default="ranking"
        The new row has the labels that more than half of the row and its neighbours have (``"ranking"``), that any has
        (``"union"``), or that all have (``"intersection"``).

    Examples
    --------
    >>> sampler = pymldr.resampling.MLSMOTE(random_state=0)
    >>> X, Y = sampler.fit_resample(*pymldr.load("birds").to_frames())
    >>> len(X), int(sampler.synthetic_.sum())
    (724, 79)
    """

    _rules: ClassVar[dict[str, Rule]] = {"strategy": one_of("ranking", "union", "intersection")}

    def __init__(
        self,
        n_neighbors: int = 5,
        *,
        strategy: Literal["ranking", "union", "intersection"] = "ranking",
        random_state: Any = None,
    ) -> None:
        self.n_neighbors = n_neighbors
        self.strategy = strategy
        self.random_state = random_state

    def _sample(self, data: Data, rng: np.random.Generator) -> Sample:
        points = space.WekaSpace(data).points
        by_size: dict[int, list[np.ndarray]] = {}  # a label with few rows has fewer neighbours
        for rows, is_minority in zip(rows_by_label(data), data.statistics.is_minority, strict=True):
            if is_minority and len(rows) > 1:
                groups = np.column_stack([rows, rows[nearest(points[rows], self.n_neighbors)]])
                by_size.setdefault(groups.shape[1], []).append(groups)
        if not by_size:
            return Sample.without(data, [])
        seeds, features, labels = zip(
            *(self._made(data, np.vstack(each), rng) for each in by_size.values()), strict=True
        )
        return Sample.with_made(data, np.concatenate(seeds), stack_rows(list(features)), stack_rows(list(labels)))

    def _made(self, data: Data, groups: np.ndarray, rng: np.random.Generator) -> tuple[np.ndarray, Any, Any]:
        count, size = groups.shape
        partners = groups[np.arange(count), rng.integers(1, size, count)]
        rows = space.between(data, groups[:, 0], partners, rng, per_feature=False)
        needed = {"ranking": size // 2 + 1, "union": 1, "intersection": size}[self.strategy]
        return (
            groups[:, 0],
            space.with_commonest_nominals(data, rows, groups),
            group_sums(groups, data.labels) >= needed,
        )


@borrowing()
class MLRkNNOS(Sampler):
    """Balances each label with new rows between reverse neighbours of its rarer value (Sadhukhan and Palit 2019).

    A classifier for each label, trained on the input and that label's new rows, fills in that label of the others'.

    Parameters
    ----------
    n_neighbors : int, default=3
        A row's reverse neighbours are those that have it among so many nearest.
    amount : float, default=1.0
        The most rows to add, as a share of the input's. If more are needed, every label gets the same part of its need.
    estimator : classifier, optional
        That classifier; by default an SVM.

    Examples
    --------
    >>> sampler = pymldr.resampling.MLRkNNOS(amount=0.5, random_state=0)
    >>> len(sampler.resample(pymldr.load("emotions")[:100])) > 100
    True
    """

    _rules: ClassVar[dict[str, Rule]] = {"amount": between(0, 1000)}

    def __init__(
        self,
        n_neighbors: int = 3,
        *,
        amount: float = 1.0,
        estimator: Any = None,
        random_state: Any = None,
        n_jobs: int | None = None,
    ) -> None:
        self.n_neighbors = n_neighbors
        self.amount = amount
        self.estimator = estimator
        self.random_state = random_state
        self.n_jobs = n_jobs

    def _sample(self, data: Data, rng: np.random.Generator) -> Sample:
        geometry, Y = space.WekaSpace(data), dense(data.labels) > 0
        rarer = 2 * data.statistics.counts <= len(data)
        sizes = (rarer == Y).sum(axis=0)
        needs = np.where(sizes > 1, len(data) - 2 * sizes, 0)
        needs = needs * min(share_of_rows(self.amount, data), needs.sum()) // max(needs.sum(), 1)
        if not needs.any():
            return Sample.without(data, [])
        pairs = [
            self._pairs(geometry.points, np.flatnonzero(Y[:, label] == rarer[label]), needs[label], rng)
            for label in np.flatnonzero(needs)
        ]
        seeds, partners = np.hstack(pairs)
        features, made_for = (
            space.between(data, seeds, partners, rng, per_feature=False),
            np.repeat(np.arange(len(needs)), needs),
        )
        estimator = SVC() if self.estimator is None else self.estimator
        shared = (geometry.points, geometry.of(features, seeds), made_for, estimator)
        tasks = [(label, Y[:, label], rarer[label], draw_seed(rng)) for label in range(len(needs))]
        return Sample.with_made(
            data, seeds, features, np.column_stack(each_result(_filled_in, shared, tasks, n_jobs=self.n_jobs))
        )

    def _pairs(self, points: Any, rows: np.ndarray, count: int, rng: np.random.Generator) -> np.ndarray:
        """Rows that are a neighbour of some other, all equally likely, each with one of those others."""
        neighbors = nearest(points[rows], self.n_neighbors)
        chances = 1 / np.bincount(neighbors.ravel())[neighbors.ravel()]
        links = rng.choice(neighbors.size, count, p=chances / chances.sum())
        return rows[np.array([neighbors.ravel()[links], links // neighbors.shape[1]])]


def _filled_in(
    points: Any, new: Any, made_for: np.ndarray, estimator: Any, label: int, known: np.ndarray, rarer: bool, seed: int
) -> np.ndarray:
    own = np.flatnonzero(made_for == label)
    member = Member(
        with_narrow_indices(stack_rows([points, new[own]])), np.append(known, np.full(len(own), rarer)), estimator, seed
    )
    return np.where(made_for == label, rarer, member.predict(with_narrow_indices(new)) == 1)
