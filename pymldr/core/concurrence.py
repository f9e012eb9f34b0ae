"""Which labels occur together."""

import math

import numpy as np
import pandas as pd
from scipy.sparse import csr_array

from pymldr.core.arrays import by_falling
from pymldr.core.data import Data


def joint_counts(labels: csr_array, first: np.ndarray, second: np.ndarray) -> csr_array:
    """For each label of `first` and each of `second`, the instances that have both."""
    return csr_array(labels[:, first].astype(np.int64).T @ labels[:, second].astype(np.int64))


def label_interactions(data: Data, proportion: float | None) -> dict[str, pd.Series]:
    """For the minority labels of highest SCUMBLE, how often each occurs with each majority label."""
    if proportion is not None and not 0 < proportion <= 1:
        raise ValueError(f"proportion must be above 0 and at most 1, got {proportion}.")
    statistics, names = data.statistics, pd.Index(data.schema.label_names, name="majority label")
    minority, majority = np.flatnonzero(statistics.is_minority), np.flatnonzero(~statistics.is_minority)
    # Rounding first keeps 0.07 × 100 from counting as more than 7.
    wanted = math.ceil(round(len(minority) * (proportion or 0.1), 9))
    chosen = minority[by_falling(statistics.label_scumble[minority])][: max(wanted, 1 if proportion else 3)]
    joint = joint_counts(data.labels, chosen, majority).sorted_indices()
    interactions = {}
    for label, start, stop in zip(chosen, joint.indptr, joint.indptr[1:], strict=False):
        counts = pd.Series(joint.data[start:stop], index=names[majority[joint.indices[start:stop]]], name="count")
        interactions[names[label]] = counts.iloc[by_falling(counts.to_numpy())]
    return interactions
