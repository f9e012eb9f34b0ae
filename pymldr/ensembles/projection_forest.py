"""A forest whose trees split on a few random mixtures of the labels (after Joly et al. 2014)."""

from collections.abc import Callable
from typing import Literal

import numpy as np
from scipy import sparse
from sklearn.tree import DecisionTreeRegressor

from pymldr.core.arrays import Matrix, with_narrow_indices
from pymldr.learning.base import MultiLabelClassifier
from pymldr.learning.features import encoding_of
from pymldr.learning.seeding import RandomState, draw_seed

_PROJECTIONS = 12


class ProjectionForest(MultiLabelClassifier):
    """Its cost does not grow with the labels. A split tries n_features ** `feature_power` features.

    A tree's `sample` is "all" the rows, a "bootstrap", or "balanced": as many rows with each label.
    """

    def __init__(
        self,
        n_trees: int = 120,
        *,
        splitter: Literal["random", "best"] = "random",
        feature_power: float = 0.55,
        min_leaf: int = 1,
        sample: Literal["all", "bootstrap", "balanced"] = "bootstrap",
        random_state: RandomState = None,
    ) -> None:
        self.n_trees = n_trees
        self.splitter = splitter
        self.feature_power = feature_power
        self.min_leaf = min_leaf
        self.sample = sample
        self.random_state = random_state

    def _conversion(self, X: Matrix) -> Callable[[Matrix], Matrix] | None:
        return encoding_of(X)

    def _fit(self, X: Matrix, Y: np.ndarray, rng: np.random.Generator) -> None:
        rows = _for_trees(X)
        by_column = rows if isinstance(rows, np.ndarray) else with_narrow_indices(rows.tocsc())
        stored = sparse.csr_array(Y, dtype=np.float32)
        shares = Y.mean(axis=0)
        scaled = (Y - shares) / (shares * (1 - shares) + 1 / len(Y)) ** 0.25  # or rare labels would hardly count
        self._trees = []
        self._leaves = []
        for _ in range(self.n_trees):
            counts = self._counts(Y, rng)
            target = scaled @ rng.normal(size=(Y.shape[1], _PROJECTIONS)) if Y.shape[1] > _PROJECTIONS else scaled
            tree = DecisionTreeRegressor(
                splitter=self.splitter,
                max_features=round(X.shape[1] ** self.feature_power),
                min_samples_leaf=self.min_leaf,
                random_state=draw_seed(rng),
            )
            leaves = tree.fit(by_column, target, sample_weight=counts).apply(rows, check_input=False)
            parts = counts / np.maximum(np.bincount(leaves, counts), 1)[leaves]
            means = sparse.csr_array((parts, (leaves, np.arange(len(Y)))), (tree.tree_.node_count, len(Y)))
            self._trees.append(tree)
            self._leaves.append(means.astype(np.float32) @ stored)

    def _scores(self, X: Matrix) -> np.ndarray:
        rows = _for_trees(X)
        total = np.zeros((X.shape[0], self._leaves[0].shape[1]))
        for tree, means in zip(self._trees, self._leaves, strict=True):
            total += means[tree.apply(rows, check_input=False)].toarray()
        return total / len(self._trees)

    def _counts(self, Y: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        if self.sample == "all":
            return np.ones(len(Y))
        if self.sample == "bootstrap":
            return np.bincount(rng.integers(len(Y), size=len(Y)), minlength=len(Y)) * 1.0
        groups = [np.flatnonzero(column) for column in Y.T if column.any()]
        size = sorted(map(len, groups))[(len(groups) - 1) // 2]
        return np.bincount(np.concatenate([rng.choice(group, size) for group in groups]), minlength=len(Y)) * 1.0


def _for_trees(X: Matrix) -> Matrix:
    return with_narrow_indices(X.astype(np.float32)) if sparse.issparse(X) else np.ascontiguousarray(X, np.float32)
