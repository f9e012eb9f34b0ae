"""Select: which of the trials make an ensemble.

Each selection is made once on all held-out rows, and once without each fusion fold, so that it can be judged fairly.
"""

from collections.abc import Callable, Container, Iterator
from dataclasses import dataclass

import numpy as np
from scipy.cluster.hierarchy import fcluster, linkage
from scipy.spatial.distance import squareform

from pymldr.auto.search import Trial
from pymldr.auto.tasks import Problem
from pymldr.ensembles.diversity import Outcomes

BLEND = "bagged greedy"
GREEDY = "greedy"
SINGLE = "single"
CLUSTERS = "clusters"
RESERVE = "reserve"
START = "start"

_BLOCKS_A_FOLD = 4
_BAGS = 20
_STEPS_A_BAG = 8
_GREEDY_STEPS = 25
_LARGEST_POOL = 200
_CELLS_COMPARED = 200_000


@dataclass(frozen=True)
class Selection:
    method: str
    weights: np.ndarray  # of each trial in the pool; 0 if it is no member
    weights_without_fold: np.ndarray

    @property
    def members(self) -> np.ndarray:
        return np.flatnonzero(self.weights)


def distinct(trials: list[Trial]) -> list[Trial]:
    """Best first and without exact copies; of very many, the best of each algorithm."""
    ranked = sorted(trials, key=lambda each: (-each.value, each.number))
    unique = {each.outcome.scores.tobytes(): each.number for each in sorted(ranked, key=lambda each: -each.number)}
    kept = [each for each in ranked if each.number in set(unique.values())]
    places = []
    seen = dict[str, int]()
    for each in kept:
        seen[each.configuration.algorithm] = seen.get(each.configuration.algorithm, 0) + 1
        places.append(seen[each.configuration.algorithm])
    places = [place * bool(each.number) for place, each in zip(places, kept, strict=True)]  # the start stays
    return [kept[place] for place in np.sort(np.argsort(places, kind="stable")[:_LARGEST_POOL])]


def mistakes(pool: list[Trial], truth: np.ndarray, is_multi_label: bool) -> np.ndarray:
    """Trials × rows; for labels × cells, as with many labels nearly every row has some mistake."""
    step = 1 + truth.size // _CELLS_COMPARED if is_multi_label else 1
    wrong = [each.outcome.predicted[::step] != truth[::step] for each in pool]
    return np.array([each.ravel() if is_multi_label else each.any(axis=1) for each in wrong])


def cluster_leaders(distances: np.ndarray, values: np.ndarray, sizes: range) -> Iterator[np.ndarray]:
    """For each size, a mask of the best in each cluster of an average-linkage tree. `values` may have several rows."""
    tree = linkage(squareform(distances, checks=False), "average")
    for size in sizes:
        clusters = np.arange(len(distances)) if size >= len(distances) else fcluster(tree, size, "maxclust")
        chosen = np.zeros(values.shape)
        for cluster in np.unique(clusters):
            inside = np.flatnonzero(clusters == cluster)
            chosen[np.arange(len(values)), inside[values[:, inside].argmax(axis=1)]] = 1
        yield chosen


def greedy(products: np.ndarray, steps: int, allowed: np.ndarray) -> np.ndarray:
    """Caruana's selection with replacement, for the squared error, from the products of the members' errors."""
    counts = np.zeros(len(products))
    best = np.zeros(len(products))
    least = np.inf
    for step in range(1, steps + 1):
        counts[np.where(allowed, 2 * products @ counts + products.diagonal(), np.inf).argmin()] += 1
        if (error := counts @ products @ counts / step**2) < least:
            best = counts / step
            least = error
    return best


def cut_down(weights: np.ndarray, products: np.ndarray, most: int) -> np.ndarray:
    """Drop the member that the squared error misses least, until `most` are left.

    The weights cannot decide: good trials that are alike share theirs, and a poor one gets all of a bag without them.
    """
    weights = weights.copy()
    while len(members := np.flatnonzero(weights)) > most:
        own = weights[members]
        pull = products[members] @ weights
        errors = own @ pull - 2 * own * pull + own**2 * products.diagonal()[members]
        weights[members[(errors / (own.sum() - own) ** 2).argmin()]] = 0
    return weights


class Selector:
    def __init__(
        self, pool: list[Trial], problem: Problem, most: int, affordable: Callable[[np.ndarray], bool]
    ) -> None:
        """`affordable` tells whether the trials at these places can be refitted in time."""
        self._pool = pool
        self._problem = problem
        self._most = most
        self._affordable = affordable
        values = [[each.outcome.value, *each.outcome.values_without_fold] for each in pool]
        self._values = np.nan_to_num(values, nan=-np.inf).T
        blocks = [test[start::_BLOCKS_A_FOLD] for _, test in problem.fusion_folds for start in range(_BLOCKS_A_FOLD)]
        self._products = np.array([self._error_products(rows) for rows in blocks])

    def single(self) -> Selection:
        return _selection(SINGLE, np.eye(len(self._pool))[self._values.argmax(axis=1)])

    def reserve(self, refitted: Container[int], method: str = RESERVE) -> Selection | None:
        """The best of the trials with these numbers."""
        place = next((place for place, each in enumerate(self._pool) if each.number in refitted), None)
        return None if place is None else _selection(method, np.eye(len(self._pool))[[place] * len(self._values)])

    def greedy(self) -> Selection:
        everyone = np.ones(len(self._pool), bool)
        return self._weighted(GREEDY, lambda blocks: greedy(blocks.sum(axis=0), _GREEDY_STEPS, everyone))

    def blend(self) -> Selection:
        """The mean of greedy selections, each on a resample of the rows and from half of the algorithms, or two."""
        algorithms = np.unique([each.configuration.algorithm for each in self._pool], return_inverse=True)[1]

        def bagged(blocks: np.ndarray) -> np.ndarray:
            rng = np.random.default_rng(self._problem.seed)
            total = np.zeros(len(self._pool))
            for _ in range(_BAGS):
                allowed = rng.permutation(algorithms.max() + 1)[algorithms] <= max(algorithms.max() / 2, 1)
                total += greedy(np.tensordot(rng.exponential(size=len(blocks)), blocks, 1), _STEPS_A_BAG, allowed)
            return total

        return self._weighted(BLEND, bagged)

    def clusters(self, measure: str) -> list[Selection]:
        """One for each size that gives other members, and that there is time to refit."""
        if len(self._pool) < 2:
            return []
        wrong = mistakes(self._pool, self._problem.truth, self._problem.shape.is_multi_label)
        sizes = range(2, min(self._most, len(self._pool)) + 1)
        by_size = {
            int(each[0].sum()): each
            for each in cluster_leaders(Outcomes.of(wrong).distances(measure), self._values, sizes)
        }
        found = [_selection(CLUSTERS, each) for size, each in by_size.items() if size > 1]
        return [each for each in found if self._affordable(each.members)]

    def _weighted(self, method: str, weigh: Callable[[np.ndarray], np.ndarray]) -> Selection:
        fold_of_block = np.arange(len(self._products)) // _BLOCKS_A_FOLD
        left_out = range(-1, len(self._problem.fusion_folds))
        kept = (self._products[fold_of_block != fold] for fold in left_out)
        return _selection(method, np.array([self._trimmed(weigh(blocks), blocks.sum(axis=0)) for blocks in kept]))

    def _trimmed(self, weights: np.ndarray, products: np.ndarray) -> np.ndarray:
        weights[weights < 0.03 * weights.max()] = 0
        weights = cut_down(weights, products, self._most)
        costs = np.array([each.outcome.refit_seconds for each in self._pool])
        while len(members := np.flatnonzero(weights)) > 1 and not self._affordable(members):
            weights[members[(weights[members] ** 2 / costs[members]).argmin()]] = 0
        return weights

    def _error_products(self, rows: np.ndarray) -> np.ndarray:
        """The squared error is far less noisy than most metrics, and all of its sums come from this one table."""
        all_truth = self._problem.truth
        objective = self._problem.objective
        truth = all_truth[rows]
        scores = np.array([each.outcome.scores[rows] for each in self._pool], dtype=float)
        shares = (all_truth.sum(axis=0) + 1) / (len(all_truth) + 2)
        if not objective.minds_the_rare:
            errors = scores - truth
        elif objective.is_multi_label:
            errors = (scores - truth) / np.sqrt(shares * (1 - shares))
        else:  # as if all classes were equally common
            scores = scores / shares
            errors = (scores / scores.sum(axis=2, keepdims=True) - truth) / np.sqrt(truth @ shares)[:, None]
        flat = errors.reshape(len(errors), -1)
        return flat @ flat.T


def _selection(method: str, weights: np.ndarray) -> Selection:
    weights = weights / weights.sum(axis=1, keepdims=True)
    return Selection(method, weights[0], weights[1:])
