"""Sampling by how outnumbered a row is among its neighbours (Liu, Blekas and Tsoumakas 2022)."""

from typing import Any, ClassVar

import numpy as np
from sklearn.utils.extmath import row_norms

from pymldr.core.data import Data
from pymldr.core.docstrings import borrowing
from pymldr.core.memory import require_memory
from pymldr.learning.neighbors import group_sums, nearest
from pymldr.learning.parameters import SHARE, Rule, between
from pymldr.resampling import space
from pymldr.resampling.base import Sample, Sampler, share_of_rows

# How far towards the other row a rarer value still holds, by the type of the row that has it.
_SAFE, _BORDERLINE, _RARE, _OUTLIER = 0.5, 0.75, 2.0, -1.0


class _LocalImbalance:
    def __init__(self, data: Data, n_neighbors: int) -> None:
        require_memory(
            40 * len(data) * len(data.schema.labels),
            "the local imbalance of all rows and labels",
            "choose fewer labels.",
        )
        self.space = space.WekaSpace(data)
        self.neighbors = nearest(self.space.points, n_neighbors)
        self.labels = data.labels.toarray() > 0
        self.is_rarer = self.labels == (2 * data.statistics.counts <= len(data))
        k = self.neighbors.shape[1]
        self.outnumbered = (k - group_sums(self.neighbors, self.is_rarer)) / k
        self.is_defined = self.is_rarer & (self.outnumbered < 1)
        difficulty = np.where(self.is_defined, self.outnumbered, 0)
        self.shares = difficulty / np.maximum(difficulty.sum(axis=0), 1e-300)
        self.weights = self.shares.sum(axis=1)

    def reach(self) -> np.ndarray:
        """θ of each row and label. A rare row next to a safe or borderline one is borderline."""
        is_settled, is_rare = self.is_rarer & (self.outnumbered < 0.7), self.is_defined & (self.outnumbered >= 0.7)
        while (promoted := is_rare & (group_sums(self.neighbors, is_settled) > 0)).any():
            is_settled, is_rare = is_settled | promoted, is_rare & ~promoted
        return np.select([self.outnumbered < 0.3, is_settled, is_rare], [_SAFE, _BORDERLINE, _RARE], _OUTLIER)


@borrowing()
class MLSOL(Sampler):
    """Makes rows between a row whose rarer values are outnumbered and a neighbour (Liu, Blekas and Tsoumakas 2022).

    Where the two disagree on a label, the new row's place between them decides, favouring a rarer value that is hard to
    learn but is no outlier.

    Parameters
    ----------
    amount : float, default=0.3
        The rows to add, as a share of the input's.
    n_neighbors : int, default=5
        How many neighbours show whether a value is outnumbered.

    Examples
    --------
    >>> len(pymldr.resampling.MLSOL(0.1, random_state=0).resample(pymldr.load("emotions")))
    652
    """

    _rules: ClassVar[dict[str, Rule]] = {"amount": between(0, 100)}

    def __init__(self, amount: float = 0.3, *, n_neighbors: int = 5, random_state: Any = None) -> None:
        self.amount = amount
        self.n_neighbors = n_neighbors
        self.random_state = random_state

    def _sample(self, data: Data, rng: np.random.Generator) -> Sample:
        local, count = _LocalImbalance(data, self.n_neighbors), share_of_rows(self.amount, data)
        if not count or not local.weights.any():
            return Sample.without(data, [])
        seeds = rng.choice(len(data), count, p=local.weights / local.weights.sum())
        partners = local.neighbors[seeds, rng.integers(local.neighbors.shape[1], size=count)]
        features = space.between(data, seeds, partners, rng, per_feature=True)
        points = local.space.of(features, seeds)
        to_seed, to_partner = (row_norms(points - local.space.points[rows])[:, None] for rows in (seeds, partners))
        way = np.divide(to_seed, to_seed + to_partner, out=np.full((count, 1), 0.5), where=to_seed + to_partner > 0)
        reach = local.reach()
        takes_seeds = np.where(local.is_rarer[seeds], way <= reach[seeds], 1 - way > reach[partners])
        return Sample.with_made(
            data, seeds, features, np.where(takes_seeds, local.labels[seeds], local.labels[partners])
        )


@borrowing(MLSOL)
class MLUL(Sampler):
    """Drops rows that are easy to learn and that mislead about their neighbours (Liu, Blekas and Tsoumakas 2022).

    Parameters
    ----------
    amount : float, default=0.1
        The rows to drop, as a share of the input's.

    Attributes
    ----------
    importances_ : array
        Each row's weight in the draw of those to keep.

    Examples
    --------
    >>> len(pymldr.resampling.MLUL(0.1, random_state=0).resample(pymldr.load("emotions")))
    534
    """

    _rules: ClassVar[dict[str, Rule]] = {"amount": SHARE}

    def __init__(self, amount: float = 0.1, *, n_neighbors: int = 5, random_state: Any = None) -> None:
        self.amount = amount
        self.n_neighbors = n_neighbors
        self.random_state = random_state

    def _sample(self, data: Data, rng: np.random.Generator) -> Sample:
        local = _LocalImbalance(data, self.n_neighbors)
        effects = [
            np.where(local.is_defined[column], local.shares, -local.shares).sum(axis=1) for column in local.neighbors.T
        ]
        rows = local.neighbors.T.ravel()
        influence = np.bincount(rows, np.concatenate(effects), len(data)) / np.maximum(
            np.bincount(rows, minlength=len(data)), 1
        )
        importances = local.weights + influence
        self.importances_ = importances - min(0, importances.min())
        # Exponential clocks draw without replacement in proportion to the weights; rows of weight 0 come last.
        order = np.argsort(rng.exponential(size=len(data)) / np.maximum(self.importances_, 1e-200))
        return Sample.without(data, order[len(data) - share_of_rows(self.amount, data) :])
