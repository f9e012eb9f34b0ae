"""Vectors that mostly repeat a value, as the columns of sparse data do in R, kept without the repeats."""

from dataclasses import dataclass
from typing import TypeAlias

import numpy as np

_SHORTEST = 256
_MEAN_RUN = 4


@dataclass(frozen=True, slots=True)
class Runs:
    values: np.ndarray
    lengths: np.ndarray

    def __len__(self) -> int:
        return int(self.lengths.sum())

    @property
    def nbytes(self) -> int:
        return self.values.nbytes + self.lengths.nbytes


Vector: TypeAlias = np.ndarray | Runs


def packed(vector: Vector) -> Vector:
    """As runs, if that is much smaller."""
    if isinstance(vector, Runs) or len(vector) < _SHORTEST:
        return vector
    bits = np.asarray(vector).view(f"u{vector.itemsize}")  # so NA equals itself, and -0 is not 0
    changes = bits[1:] != bits[:-1]
    if np.ma.is_masked(vector):
        changes |= np.diff(np.ma.getmaskarray(vector))
    if np.count_nonzero(changes) > len(vector) / _MEAN_RUN:
        return vector
    bounds = np.concatenate([[0], np.flatnonzero(changes) + 1, [len(vector)]], dtype=np.int32)
    return Runs(vector[bounds[:-1]], bounds[1:] - bounds[:-1])


def unpacked(vector: Vector) -> np.ndarray:
    return vector.values.repeat(vector.lengths) if isinstance(vector, Runs) else vector


def count_nonzero(vector: Vector) -> int:
    return int(vector.lengths[vector.values != 0].sum() if isinstance(vector, Runs) else np.count_nonzero(vector))
