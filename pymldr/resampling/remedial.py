"""Parting rare labels from the common ones that they occur with."""

from dataclasses import replace
from typing import Any, ClassVar

import numpy as np
from scipy.sparse import csr_array

from pymldr.core.arrays import stack_rows
from pymldr.core.data import Data
from pymldr.core.docstrings import borrowing
from pymldr.learning.parameters import NONE, Rule
from pymldr.learning.seeding import draw_seed, seeded
from pymldr.resampling.base import Sample, Sampler


@borrowing()
class REMEDIAL(Sampler):
    """Splits each row of more than the mean SCUMBLE in two (Charte, Rivera, del Jesus and Herrera 2015).

    As in mldr, the other rows come first, then the halves with the majority labels, then those with the minority ones.

    Parameters
    ----------
    then : sampler, optional
        Another sampler to apply to the result, which can now treat rare and common labels apart.

    Examples
    --------
    >>> birds = pymldr.load("birds")
    >>> round(birds.measures.scumble, 3), round(pymldr.resampling.REMEDIAL().resample(birds).measures.scumble, 3)
    (0.033, 0.013)
    """

    _rules: ClassVar[dict[str, Rule]] = {"then": NONE | Rule("a sampler", lambda value: isinstance(value, Sampler))}

    def __init__(self, then: Any = None, *, random_state: Any = None) -> None:
        self.then = then
        self.random_state = random_state

    def _sample(self, data: Data, rng: np.random.Generator) -> Sample:
        statistics = data.statistics
        is_mixed = statistics.instance_scumble > data.measures.scumble * (1 + 1e-12)  # equal rows never pass their mean
        calm, mixed = np.flatnonzero(~is_mixed), np.flatnonzero(is_mixed)
        halves = [
            csr_array(data.labels[mixed] * kept != 0, dtype=np.int8)
            for kept in (~statistics.is_minority, statistics.is_minority)
        ]
        rows = np.concatenate([calm, mixed, mixed])
        parted = replace(data.take_rows(rows), labels=stack_rows([data.labels[calm], *halves]))
        sample = Sample.without(parted, []) if self.then is None else seeded(self.then, draw_seed(rng))._run(parted)
        return replace(sample, sources=rows[sample.sources])
