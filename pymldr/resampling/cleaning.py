"""Dropping rows whose labels differ from their neighbours'."""

from typing import ClassVar

import numpy as np

from pymldr.core.data import Data
from pymldr.learning.neighbors import nearest
from pymldr.learning.parameters import BOOLEAN, NONE, SHARE, Rule
from pymldr.resampling.base import Sample, Sampler
from pymldr.resampling.random import has_minority_label
from pymldr.resampling.space import WekaSpace, label_distances


class MLeNN(Sampler):
    """Drops a row without a minority label if at least half its neighbours differ from it (Charte et al. 2014).

    Parameters
    ----------
    n_neighbors : int, default=3
        How many neighbours are asked.
    threshold : float, default=0.5
        Two rows differ if, of the labels that either has, more than this share are not in both.

    Examples
    --------
    >>> len(pymldr.resampling.MLeNN().resample(pymldr.load("emotions")))
    561
    """

    def __init__(self, n_neighbors: int = 3, *, threshold: float = 0.5) -> None:
        self.n_neighbors = n_neighbors
        self.threshold = threshold

    def _sample(self, data: Data, rng: np.random.Generator) -> Sample:
        differs = label_distances(data.labels, nearest(WekaSpace(data).points, self.n_neighbors)) > self.threshold
        return Sample.without(data, np.flatnonzero((differs.mean(axis=1) >= 0.5) & ~has_minority_label(data)))


class MLTL(Sampler):
    """Drops a row if its nearest neighbour differs from it, as in `MLeNN` (Pereira, Costa and Silla 2020).

    Parameters
    ----------
    threshold : float, optional
        Two rows differ if more than this share of their labels are not in both. By default, with I = 1 / √meanIR: 0.5
        if I > 0.5 or SCUMBLE > 0.3, else 0.3 if I > 0.3, else 0.15.
    cleaning : bool, default=False
        Whether any row may go, not only one with a majority label.

    Examples
    --------
    >>> len(pymldr.resampling.MLTL().resample(pymldr.load("emotions")))
    424
    """

    _rules: ClassVar[dict[str, Rule]] = {"threshold": NONE | SHARE, "cleaning": BOOLEAN}

    def __init__(self, *, threshold: float | None = None, cleaning: bool = False) -> None:
        self.threshold = threshold
        self.cleaning = cleaning

    def _sample(self, data: Data, rng: np.random.Generator) -> Sample:
        balance = data.measures.meanIR**-0.5
        usual = 0.5 if balance > 0.5 or data.measures.scumble > 0.3 else 0.3 if balance > 0.3 else 0.15
        self.threshold_ = usual if self.threshold is None else self.threshold
        differs = label_distances(data.labels, nearest(WekaSpace(data).points, 1))[:, 0] > self.threshold_
        has_majority_label = data.labels @ (~data.statistics.is_minority).astype(np.int64) > 0
        return Sample.without(data, np.flatnonzero(differs & (has_majority_label | self.cleaning)))
