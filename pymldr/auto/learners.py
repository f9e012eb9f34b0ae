"""Learners of all labels or classes at once. One fit of the first two also scores each row as if held out."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from scipy import linalg, sparse
from scipy.special import expit, softmax
from sklearn.linear_model import Ridge
from sklearn.neural_network import MLPClassifier
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor
from sklearn.utils.extmath import row_norms

from pymldr.core.arrays import Matrix, dense, shares, with_narrow_indices
from pymldr.learning.features import with_columns
from pymldr.learning.kernels import Kernel
from pymldr.learning.neighbors import group_sums, nearest
from pymldr.learning.seeding import draw_seed

_PROJECTIONS = 12
_ROWS_AT_ONCE = 2000


@dataclass
class JointLearner:
    """Fitted on a boolean table of labels or, if `is_multi_label` is false, of classes."""

    is_multi_label: bool

    def fit(self, X: Matrix, truth: np.ndarray, rng: np.random.Generator) -> Self:
        raise NotImplementedError

    def scores(self, X: Matrix) -> np.ndarray:
        raise NotImplementedError

    def forget_training(self) -> None:
        """Free what only `held_out_scores` needs."""

    def _squashed(self, regressed: np.ndarray) -> np.ndarray:
        """Regression on 0 and 1 overshoots both; this keeps its order there, which clipping would lose."""
        return expit(4 * regressed - 2) if self.is_multi_label else softmax(3 * regressed, axis=1)


class Own(JointLearner):
    """One of our classifiers of labels. Of classes, it learns each against the rest."""

    def __init__(self, is_multi_label: bool, kind: type, **settings: Any) -> None:
        self.is_multi_label, self.estimator = is_multi_label, kind(**settings)

    def fit(self, X: Matrix, truth: Any, rng: np.random.Generator, groups: Any = None) -> Self:
        self.estimator.set_params(random_state=draw_seed(rng)).fit(X, truth, groups)
        return self

    def scores(self, X: Matrix) -> np.ndarray:
        scores = self.estimator.predict_proba(X)
        return scores if self.is_multi_label else shares(scores)


@dataclass
class KernelRidge(JointLearner):
    kernel: str
    gamma: float
    alpha: float

    def fit(self, X: Matrix, truth: np.ndarray, rng: np.random.Generator) -> Self:
        self._kernel = Kernel.of(self.kernel, self.gamma, X)
        gram = self._similarities(X)
        gram[np.diag_indices_from(gram)] += self.alpha
        self._factor = linalg.cholesky(gram.T, lower=True, overwrite_a=True, check_finite=False)
        self._weights = linalg.cho_solve((self._factor, True), truth * 1.0, check_finite=False)
        return self

    def scores(self, X: Matrix) -> np.ndarray:
        parts = [X[start : start + _ROWS_AT_ONCE] for start in range(0, X.shape[0], _ROWS_AT_ONCE)]
        return self._squashed(np.vstack([self._similarities(part) @ self._weights for part in parts]))

    def held_out_scores(self, truth: np.ndarray) -> np.ndarray:
        """Exactly those of leaving out one row at a time."""
        inverse = linalg.lapack.dtrtri(self._factor, lower=True, overwrite_c=True)[0]
        return self._squashed(truth - self._weights / np.einsum("ij,ij->j", inverse, inverse)[:, None])

    def forget_training(self) -> None:
        del self._factor

    def _similarities(self, X: Matrix) -> np.ndarray:
        table = self._kernel(X)
        table += 1  # the intercept
        return table


@dataclass
class Forest(JointLearner):
    """For labels, each tree splits on a few random mixtures of them, so its cost does not grow with their number."""

    splitter: str
    n_trees: int
    feature_power: float  # a split tries n_features ** this
    min_leaf: int
    sample: str  # "all", "bootstrap", or "balanced": as many rows of each class
    criterion: str = "gini"

    def fit(self, X: Matrix, truth: np.ndarray, rng: np.random.Generator) -> Self:
        rows, stored = _for_trees(X), sparse.csr_array(truth, dtype=np.float32)
        by_column = with_narrow_indices(rows.tocsc()) if sparse.issparse(rows) else rows
        self._trees, self._leaves = [], []
        self._prior, self._sums, self._votes = truth.mean(axis=0), np.zeros(truth.shape), np.zeros(len(truth))
        # Rare labels would hardly count in a split.
        scaled = (truth - self._prior) / (self._prior * (1 - self._prior) + 1 / len(truth)) ** 0.25
        for _ in range(self.n_trees):
            counts, tree = self._counts(truth, rng), self._tree(X.shape[1], draw_seed(rng))
            if not self.is_multi_label:
                target = truth.argmax(axis=1)
            elif truth.shape[1] > _PROJECTIONS:
                target = scaled @ rng.normal(size=(truth.shape[1], _PROJECTIONS))
            else:
                target = scaled
            leaves = tree.fit(by_column, target, sample_weight=counts).apply(rows, check_input=False)
            parts = counts / np.maximum(np.bincount(leaves, counts), 1)[leaves]
            means = sparse.csr_array((parts, (leaves, np.arange(len(truth)))), (tree.tree_.node_count, len(truth)))
            self._trees.append(tree)
            self._leaves.append(means.astype(np.float32) @ stored)
            self._sums[counts == 0] += self._leaves[-1][leaves[counts == 0]].toarray()
            self._votes += counts == 0
        return self

    def scores(self, X: Matrix) -> np.ndarray:
        rows, total = _for_trees(X), np.zeros((X.shape[0], len(self._prior)))
        for tree, means in zip(self._trees, self._leaves, strict=True):
            total += means[tree.apply(rows, check_input=False)].toarray()
        return total / self.n_trees

    def held_out_scores(self, truth: np.ndarray) -> np.ndarray:
        """Those of the trees that did not draw the row."""
        votes = self._votes[:, None]
        return np.where(votes > 0, self._sums / np.maximum(votes, 1), self._prior)

    def forget_training(self) -> None:
        del self._sums, self._votes

    def _counts(self, truth: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        if self.sample == "all":
            return np.ones(len(truth))
        if self.sample == "bootstrap":
            return np.bincount(rng.integers(len(truth), size=len(truth)), minlength=len(truth)) * 1.0
        groups = [np.flatnonzero(column) for column in truth.T if column.any()]
        size = sorted(map(len, groups))[(len(groups) - 1) // 2]
        return np.bincount(np.concatenate([rng.choice(group, size) for group in groups]), minlength=len(truth)) * 1.0

    def _tree(self, n_features: int, seed: int) -> Any:
        options = {
            "splitter": self.splitter,
            "max_features": round(n_features**self.feature_power),
            "min_samples_leaf": self.min_leaf,
            "random_state": seed,
        }
        if self.is_multi_label:
            return DecisionTreeRegressor(**options)
        return DecisionTreeClassifier(criterion=self.criterion, **options)


def _for_trees(X: Matrix) -> Any:
    return with_narrow_indices(X.astype(np.float32)) if sparse.issparse(X) else np.ascontiguousarray(X, np.float32)


@dataclass
class LinearRidge(JointLearner):
    alpha: float

    def fit(self, X: Matrix, truth: np.ndarray, rng: np.random.Generator) -> Self:
        self._ridge = Ridge(self.alpha * max(row_norms(X, squared=True).mean(), 1e-12), tol=1e-3).fit(X, truth * 1.0)
        return self

    def scores(self, X: Matrix) -> np.ndarray:
        return self._squashed(self._ridge.predict(X).reshape(X.shape[0], -1))


@dataclass
class Neighbours(JointLearner):
    k: int
    nearer_count_more: bool

    def fit(self, X: Matrix, truth: np.ndarray, rng: np.random.Generator) -> Self:
        self._rows, self._truth = X, truth
        return self

    def scores(self, X: Matrix) -> np.ndarray:
        rows = self._rows
        if sparse.issparse(rows):  # made equally long, or an empty text would be everyone's nearest
            norms = row_norms(rows, squared=True)[:, None]
            rows, X = with_columns(rows, np.sqrt(norms.max() - norms)), with_columns(X, np.zeros((X.shape[0], 1)))
        found = nearest(rows, self.k, X)
        # The mean over nested neighbourhoods weighs a neighbour by its rank.
        sizes = np.unique(np.geomspace(1, found.shape[1], 6).round().astype(int))[0 if self.nearer_count_more else -1 :]
        return np.mean([dense(group_sums(found[:, :size], self._truth * 1.0)) / size for size in sizes], axis=0)


@dataclass
class Perceptron(JointLearner):
    """Trains for a set number of passes, the last of them with ever smaller steps."""

    layers: int
    units: int
    activation: str
    alpha: float
    rate: float
    passes: int

    def fit(self, X: Matrix, truth: np.ndarray, rng: np.random.Generator) -> Self:
        self._network = MLPClassifier(
            (self.units,) * self.layers,
            activation=self.activation,
            alpha=self.alpha,
            batch_size=min(len(truth), int(np.clip(len(truth) // 16, 32, 200))),
            n_iter_no_change=self.passes,
            warm_start=True,
            random_state=np.random.RandomState(draw_seed(rng)),
        )
        # A column more keeps a single label a table.
        target = np.column_stack([truth, ~truth[:, 0]]) * 1 if self.is_multi_label else truth.argmax(axis=1)
        for share, slowing in ((0.7, 1), (0.2, 4), (0.1, 16)):
            self._network.set_params(
                max_iter=max(1, round(share * self.passes)), learning_rate_init=self.rate / slowing
            )
            self._network.fit(X.astype(np.float32), target)
        self._present: Any = truth.any(axis=0)
        return self

    def scores(self, X: Matrix) -> np.ndarray:
        scores = self._network.predict_proba(X.astype(np.float32)).astype(float)
        if self.is_multi_label:
            return scores[:, :-1]
        table = np.zeros((len(scores), len(self._present)))
        table[:, self._present] = scores
        return table
