"""One decision tree for all labels."""

from collections.abc import Callable
from typing import Any, ClassVar

import numpy as np
from scipy import stats
from sklearn.tree import DecisionTreeClassifier

from pymldr.core.docstrings import borrowing
from pymldr.learning.base import MultiLabelClassifier
from pymldr.learning.features import encoding_of
from pymldr.learning.parameters import BOOLEAN, Rule, between, whole
from pymldr.learning.seeding import draw_seed


@borrowing()
class MLC45(MultiLabelClassifier):
    """ML-C4.5: one tree, in which a node's entropy is the sum of each label's (Clare and King 2001).

    A leaf holds each label's frequency. scikit-learn grows the tree, so unlike C4.5's its splits go by gain and not by
    gain ratio, and a category is tested one value at a time. Pruning is C4.5's, without subtree raising, and counts the
    errors of all labels together.

    Parameters
    ----------
    confidence : float, default=0.25
        Smaller values prune more.
    min_samples_leaf : int, default=2
        The fewest rows of a leaf.
    prune : bool, default=True
        Whether a subtree becomes a leaf if that is expected to err no more.

    Attributes
    ----------
    n_leaves_ : int
        The size of the pruned tree.

    Examples
    --------
    >>> X, Y = pymldr.load("genbase").drop(features="protein").to_xy()
    >>> model = pymldr.classifiers.MLC45(random_state=0).fit(X[::2], Y[::2])
    >>> pymldr.metrics.micro_fmeasure(Y[1::2], model.predict(X[1::2])) > 0.9
    True
    """

    _rules: ClassVar[dict[str, Rule]] = {
        "confidence": between(0, 0.5, above=True),
        "min_samples_leaf": whole(1),
        "prune": BOOLEAN,
    }

    def __init__(
        self, *, confidence: float = 0.25, min_samples_leaf: int = 2, prune: bool = True, random_state: Any = None
    ) -> None:
        self.confidence = confidence
        self.min_samples_leaf = min_samples_leaf
        self.prune = prune
        self.random_state = random_state

    def _conversion(self, X: Any) -> Callable[[Any], Any] | None:
        return encoding_of(X)

    def _fit(self, X: Any, Y: np.ndarray, rng: np.random.Generator) -> None:
        self._tree = DecisionTreeClassifier(
            criterion="entropy", min_samples_leaf=self.min_samples_leaf, random_state=draw_seed(rng)
        ).fit(X, Y)
        nodes, counts = self._tree.tree_, self._tree.decision_path(X).T @ Y.astype(float)
        sizes, children = nodes.n_node_samples[:, None], np.column_stack([nodes.children_left, nodes.children_right])
        errors, cells = np.minimum(counts, sizes - counts).sum(axis=1), sizes[:, 0] * Y.shape[1]
        expected = cells * stats.beta.ppf(1 - self.confidence, errors + 1, cells - errors)
        is_leaf = children[:, 0] < 0
        for node in np.flatnonzero(~is_leaf)[::-1] if self.prune else ():  # children come after their parent
            below = expected[children[node]].sum()
            is_leaf[node], expected[node] = expected[node] <= below, min(expected[node], below)
        answering = np.arange(len(children))
        for node in np.flatnonzero(children[:, 0] >= 0):
            if is_leaf[answering[node]]:
                answering[children[node]] = answering[node]
        self._frequencies = (counts / sizes)[answering]
        self.n_leaves_ = len(np.unique(answering[children[:, 0] < 0]))

    def _scores(self, X: Any) -> np.ndarray:
        return self._frequencies[self._tree.apply(X)]
