"""mldr's measures of a label matrix: by label, by instance and over all."""

import math
from dataclasses import asdict, dataclass
from functools import cached_property

import numpy as np
from scipy.sparse import csr_array

from pymldr.core.labelsets import Labelsets


@dataclass(frozen=True)
class Measures:
    """The measures of a data set, under mldr's names. One that is undefined is NaN."""

    num_attributes: int
    num_instances: int
    num_inputs: int
    num_labels: int
    num_labelsets: float = math.nan
    num_single_labelsets: float = math.nan
    max_frequency: float = math.nan
    cardinality: float = math.nan
    density: float = math.nan
    meanIR: float = math.nan
    scumble: float = math.nan
    scumble_cv: float = math.nan
    tcs: float = 0.0
    CVIR: float = math.nan

    def to_dict(self) -> dict[str, float]:
        return asdict(self)


class LabelStatistics:
    """Everything that depends on the labels alone, each part computed on first use."""

    def __init__(self, labels: csr_array) -> None:
        self._labels = labels
        self.n_instances, self.n_labels = labels.shape

    @cached_property
    def counts(self) -> np.ndarray:
        return np.bincount(self._labels.indices, minlength=self.n_labels)

    @cached_property
    def frequencies(self) -> np.ndarray:
        return _ratio(self.counts, np.full(self.n_labels, self.n_instances), math.nan)

    @cached_property
    def imbalance(self) -> np.ndarray:
        """IRLbl. It is 0 for a label that never occurs, as in mldr, on which published figures depend."""
        largest = self.counts.max()
        return _ratio(np.full(self.n_labels, largest), self.counts, 0.0 if largest else math.nan)

    @cached_property
    def mean_imbalance(self) -> float:
        return math.fsum(self.imbalance) / self.n_labels

    @cached_property
    def is_minority(self) -> np.ndarray:
        return self.imbalance > self.mean_imbalance

    @cached_property
    def label_count(self) -> np.ndarray:
        """The number of labels of each instance."""
        return np.diff(self._labels.indptr).astype(np.int64)

    @cached_property
    def instance_scumble(self) -> np.ndarray:
        scumble = np.zeros(self.n_instances)
        labelled = np.flatnonzero(self.label_count)
        starts, sizes = self._labels.indptr[labelled], self.label_count[labelled]
        ratios = self.imbalance[self._labels.indices]
        # SCUMBLE ignores scale. Dividing by the row's first ratio makes it exactly 0 where all are equal.
        ratios /= np.repeat(ratios[starts], sizes)
        geometric = np.exp(np.add.reduceat(np.log(ratios), starts) / sizes)
        scumble[labelled] = 1 - geometric / (np.add.reduceat(ratios, starts) / sizes)
        return np.maximum(scumble, 0)

    @cached_property
    def label_scumble(self) -> np.ndarray:
        return _ratio(self._sum_by_label(np.repeat(self.instance_scumble, self.label_count)), self.counts, 0.0)

    @cached_property
    def label_scumble_cv(self) -> np.ndarray:
        deviations = np.repeat(self.instance_scumble, self.label_count) - self.label_scumble[self._labels.indices]
        variance = _ratio(self._sum_by_label(deviations**2), self.counts - 1, 0.0)
        variation = _ratio(np.sqrt(variance), self.label_scumble, 0.0)
        variation[variation < 1e-13] = 0  # equal values differ from their rounded mean
        return np.where(self.counts < 2, math.nan, variation)

    @cached_property
    def labelsets(self) -> Labelsets:
        return Labelsets.of(self._labels)

    def measures(self, n_features: int) -> Measures:
        sizes = (n_features + self.n_labels, self.n_instances, n_features, self.n_labels)
        if not self.n_instances:
            return Measures(*sizes)
        cardinality = self._labels.nnz / self.n_instances
        complexity = n_features * self.n_labels * len(self.labelsets)
        return Measures(
            *sizes,
            num_labelsets=len(self.labelsets),
            num_single_labelsets=int((self.labelsets.counts == 1).sum()),
            max_frequency=int(self.labelsets.counts.max()),
            cardinality=cardinality,
            density=cardinality / self.n_labels,
            meanIR=self.mean_imbalance,
            scumble=float(self.instance_scumble.mean()),
            scumble_cv=_coefficient_of_variation(self.instance_scumble),
            tcs=math.log(complexity) if complexity else -math.inf,
            CVIR=_coefficient_of_variation(self.imbalance),
        )

    def _sum_by_label(self, entries: np.ndarray) -> np.ndarray:
        return np.bincount(self._labels.indices, weights=entries, minlength=self.n_labels)


def _ratio(numerator: np.ndarray, denominator: np.ndarray, undefined: float) -> np.ndarray:
    return np.divide(numerator, denominator, out=np.full(len(numerator), undefined), where=denominator > 0)


def _coefficient_of_variation(values: np.ndarray) -> float:
    mean = values.mean()
    return float(values.std(ddof=1) / mean) if len(values) > 1 and mean > 0 else math.nan
