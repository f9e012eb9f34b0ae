"""The fitness of an individual, from cached votes: no model is kept, and none is touched to score one."""

from collections import OrderedDict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from pymldr.ensembles.evolutionary.genetics import Individual
from pymldr.ensembles.subset_ensemble import ballot, fit_subset
from pymldr.ensembles.subsets import Subset
from pymldr.ensembles.voting import is_soft, vote
from pymldr.learning.parallel import Workers
from pymldr.metrics.comparison import Comparison
from pymldr.metrics.registry import METRICS, Metric

_MOST_CACHED_BYTES = 2**28
_BYTES_AROUND_AN_ENTRY = 400
_SUBSETS_PER_TASK = 16
_LEVELS = 255  # of a cached confidence
_LEAST_WEIGHT = 1e-3


@dataclass(frozen=True)
class FitnessData:
    """What a worker needs to fit a member and to record its votes on the rows that fitness is measured on."""

    X: Any
    Y: np.ndarray
    judged_X: Any
    judged_Y: np.ndarray
    estimator: Any
    seed: int
    voting: str

    def run(self, subsets: Sequence[Subset]) -> list[tuple[np.ndarray, Any]]:
        return [self._votes(subset) for subset in subsets]

    def _votes(self, subset: Subset) -> tuple[np.ndarray, Any]:
        votes = ballot(fit_subset(self.X, self.Y, self.estimator, self.seed, subset), self.judged_X, self.voting)
        if is_soft(self.voting):
            return np.rint(votes.T * _LEVELS).astype(np.uint8, order="C"), 1
        weight: Any = 1
        if self.voting == "weighted":
            counts = Comparison(self.judged_Y[:, subset], predicted=votes).counts("macro")
            weight = np.maximum(METRICS["macro_fmeasure"].of_counts(counts), _LEAST_WEIGHT)
        return np.packbits(np.ascontiguousarray(votes.T), axis=1), weight

    def unpacked(self, packed: np.ndarray) -> np.ndarray:
        if is_soft(self.voting):
            return packed.T / _LEVELS
        return np.unpackbits(packed, axis=1, count=len(self.judged_Y)).T


class Fitness:
    """Higher is better. Both caches forget their oldest entries once they are full, so memory stays flat."""

    def __init__(
        self, trial: FitnessData, workers: Workers, metric: Metric, options: Mapping[str, Any], threshold: float
    ) -> None:
        self._trial, self._workers = trial, workers
        self._metric, self._options, self._threshold = metric, options, threshold
        self._votes: OrderedDict[Subset, tuple[np.ndarray, Any]] = OrderedDict()
        self._values: OrderedDict[Individual, float] = OrderedDict()
        self.n_fitted = 0

    def of(self, individuals: Sequence[Individual]) -> np.ndarray:
        new = [each for each in dict.fromkeys(individuals) if each not in self._values]
        self._load(list(dict.fromkeys(subset for each in new for subset in each)))
        self._values.update((each, self._score(each)) for each in new)
        values = np.array([self._values[each] for each in individuals])
        while len(self._values) * len(individuals[0]) * _BYTES_AROUND_AN_ENTRY / 4 > _MOST_CACHED_BYTES:
            self._values.popitem(last=False)
        return values

    def weights(self, individual: Individual) -> dict[Subset, Any]:
        self._load(list(dict.fromkeys(individual)))
        return {subset: self._votes[subset][1] for subset in individual}

    def _load(self, subsets: list[Subset]) -> None:
        missing = []
        for subset in subsets:
            if subset in self._votes:
                self._votes.move_to_end(subset)
            else:
                missing.append(subset)
        if not missing:
            return
        step = min(_SUBSETS_PER_TASK, 1 + len(missing) // 16)
        batches = [missing[start : start + step] for start in range(0, len(missing), step)]
        for batch, results in zip(
            batches, self._workers.map(FitnessData.run, [(each,) for each in batches]), strict=True
        ):
            self._votes.update(zip(batch, results, strict=True))
        self.n_fitted += len(missing)
        room = _MOST_CACHED_BYTES // (self._votes[missing[0]][0].nbytes + _BYTES_AROUND_AN_ENTRY)
        while len(self._votes) > max(room, len(subsets)):
            self._votes.popitem(last=False)

    def _score(self, individual: Individual) -> float:
        truth, cached = self._trial.judged_Y, (self._votes[subset] for subset in individual)
        ballots = (
            (list(subset), self._trial.unpacked(votes), weight)
            for subset, (votes, weight) in zip(individual, cached, strict=True)
        )
        scores = vote(ballots, truth.shape)  # type: ignore[arg-type]
        value = self._metric.compute(
            Comparison(truth, predicted=scores >= self._threshold, scores=scores), **self._options
        )
        return -np.inf if np.isnan(value) else self._metric.sign * value
