"""Cloning and dropping random rows, by label or by labelset (Charte, Rivera, del Jesus and Herrera 2015)."""

import math
from collections import deque
from typing import Any, ClassVar

import numpy as np

from pymldr.core.arrays import stored_columns
from pymldr.core.data import Data
from pymldr.core.docstrings import borrowing
from pymldr.learning.parameters import SHARE, Rule, between
from pymldr.resampling.base import Sample, Sampler, share_of_rows


class _Random(Sampler):
    _rules: ClassVar[dict[str, Rule]] = {"amount": between(0, 100)}

    def __init__(self, amount: float = 0.25, *, random_state: Any = None) -> None:
        self.amount = amount
        self.random_state = random_state


@borrowing()
class MLROS(_Random):
    """Clones a row of each minority label in turn, until its IRLbl is down to the first meanIR (Charte et al. 2015).

    Parameters
    ----------
    amount : float, default=0.25
        The most rows to add, as a share of the input's.

    Examples
    --------
    >>> birds = pymldr.load("birds")
    >>> pymldr.resampling.MLROS(random_state=0).resample(birds).measures.meanIR < birds.measures.meanIR
    True
    """

    def _sample(self, data: Data, rng: np.random.Generator) -> Sample:
        counts, rows_of = data.statistics.counts.copy(), rows_by_label(data)
        waiting, largest = deque(np.flatnonzero(data.statistics.is_minority)), counts.max()
        clones: list[int] = []
        while waiting and len(clones) < share_of_rows(self.amount, data):
            label = waiting.popleft()
            if largest / counts[label] > data.measures.meanIR:
                clones.append(rows_of[label][rng.integers(len(rows_of[label]))])
                counts[own := _labels_of(data, clones[-1])] += 1
                largest = max(largest, counts[own].max())
                waiting.append(label)
        return Sample.of_rows(data, [*range(len(data)), *clones])


@borrowing()
class MLRUS(_Random):
    """Drops a row of each majority label in turn, until its IRLbl is up to the first meanIR (Charte et al. 2015).

    Rows with a minority label, and a label's last row, are spared.

    Parameters
    ----------
    amount : float, default=0.25
        The most rows to drop, as a share of the input's.

    Examples
    --------
    >>> birds = pymldr.load("birds")
    >>> len(birds), len(pymldr.resampling.MLRUS(0.1, random_state=0).resample(birds))
    (645, 581)
    """

    _rules: ClassVar[dict[str, Rule]] = {"amount": SHARE}

    def _sample(self, data: Data, rng: np.random.Generator) -> Sample:
        counts, spared = data.statistics.counts.copy(), has_minority_label(data)
        unused = [rng.permutation(rows[~spared[rows]]).tolist() for rows in rows_by_label(data)]
        waiting = deque(np.flatnonzero(~data.statistics.is_minority & (counts > 0)))
        dropped: set[int] = set()
        while waiting and len(dropped) < share_of_rows(self.amount, data):
            label = waiting.popleft()
            while unused[label] and counts.max() / counts[label] < data.measures.meanIR:
                row = unused[label].pop()
                if row not in dropped and counts[own := _labels_of(data, row)].min() > 1:
                    dropped.add(row)
                    counts[own] -= 1
                    waiting.append(label)
                    break
        return Sample.without(data, list(dropped))


@borrowing()
class LPROS(_Random):
    """Clones rows of the labelsets below the mean size, taking none past that mean (Charte et al. 2015).

    Parameters
    ----------
    amount : float, default=0.25
        The most rows to add, as a share of the input's. The labelsets get equal parts of it.

    Examples
    --------
    >>> birds = pymldr.load("birds")
    >>> len(birds), len(pymldr.resampling.LPROS(random_state=0).resample(birds))
    (645, 806)
    """

    def _sample(self, data: Data, rng: np.random.Generator) -> Sample:
        sizes, rows_of = _labelsets(data)
        additions = _shared_out(math.floor(sizes.mean()) - sizes, share_of_rows(self.amount, data))
        clones = [rng.choice(rows_of[labelset], count) for labelset, count in additions.items()]
        return Sample.of_rows(data, np.concatenate([np.arange(len(data)), *clones]))


@borrowing()
class LPRUS(_Random):
    """Drops rows of the labelsets above the mean size, taking none below that mean (Charte et al. 2015).

    Parameters
    ----------
    amount : float, default=0.25
        The most rows to drop, as a share of the input's. They are taken evenly from those labelsets.

    Examples
    --------
    >>> birds = pymldr.load("birds")
    >>> len(birds), len(pymldr.resampling.LPRUS(random_state=0).resample(birds))
    (645, 484)
    """

    _rules: ClassVar[dict[str, Rule]] = {"amount": SHARE}

    def _sample(self, data: Data, rng: np.random.Generator) -> Sample:
        sizes, rows_of = _labelsets(data)
        removals = _shared_out(sizes - math.ceil(sizes.mean()), share_of_rows(self.amount, data))
        dropped = [rng.choice(rows_of[labelset], count, replace=False) for labelset, count in removals.items()]
        return Sample.without(data, np.concatenate([[], *dropped]))


def has_minority_label(data: Data) -> np.ndarray:
    return data.labels @ data.statistics.is_minority.astype(np.int64) > 0


def rows_by_label(data: Data) -> list[np.ndarray]:
    return [rows for rows, _ in stored_columns(data.labels)]


def _labels_of(data: Data, row: int) -> np.ndarray:
    return data.labels.indices[data.labels.indptr[row] : data.labels.indptr[row + 1]]


def _labelsets(data: Data) -> tuple[np.ndarray, list[np.ndarray]]:
    labelsets = data.statistics.labelsets
    return labelsets.counts, np.split(
        np.argsort(labelsets.of_instance, kind="stable"), np.cumsum(labelsets.counts)[:-1]
    )


def _shared_out(room: np.ndarray, amount: int) -> dict[int, int]:
    """Equal shares for those with room. The one with the least goes first, so what it cannot take goes to the rest."""
    takers, shares = np.flatnonzero(room > 0), {}
    for done, taker in enumerate(takers[np.argsort(room[takers], kind="stable")].tolist()):
        shares[taker] = min(int(room[taker]), amount // (len(takers) - done))
        amount -= shares[taker]
    return shares
