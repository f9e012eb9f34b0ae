"""One multiclass classifier, whose classes are labelsets."""

from collections.abc import Callable
from typing import Any, ClassVar

import numpy as np
from scipy.sparse import csr_array

from pymldr.core.docstrings import borrowing
from pymldr.core.errors import PymldrWarning, warn
from pymldr.core.labelsets import Labelsets
from pymldr.core.memory import require_memory
from pymldr.learning.base import Wrapper
from pymldr.learning.features import take_rows
from pymldr.learning.members import PowersetMember, powerset_classes
from pymldr.learning.parameters import Rule, whole
from pymldr.learning.seeding import draw_seed

_MANY_CELLS, _CELLS_AT_ONCE = 10**8, 2**23


@borrowing()
class LabelPowerset(Wrapper):
    """Each labelset is a class. `predict` gives the likeliest labelset; a label's score is the sum over its labelsets.

    With most classifiers, time and memory follow rows × labelsets. Beyond 100 million of those it warns.

    Examples
    --------
    >>> X, Y = pymldr.load("emotions").to_xy()
    >>> model = pymldr.classifiers.LabelPowerset().fit(X[::2], Y[::2])
    >>> round(pymldr.metrics.subset_accuracy(Y[1::2], model.predict(X[1::2])), 1)
    0.2
    """

    def __init__(self, estimator: Any = None, *, random_state: Any = None) -> None:
        self.estimator = estimator
        self.random_state = random_state

    def _fit(self, X: Any, Y: np.ndarray, rng: np.random.Generator) -> None:
        self._learn(X, Y, None, rng)

    def _learn(self, X: Any, Y: Any, rows: np.ndarray | None, rng: np.random.Generator) -> None:
        n_rows, n_labelsets = Y.shape[0], len(Labelsets.of(csr_array(Y)).counts)
        if n_rows * n_labelsets > _MANY_CELLS:
            table = f"{type(self).__name__}'s table of {n_rows:,} rows × {n_labelsets:,} labelsets"
            remedy = "use PrunedSets with a larger min_count, RAkEL, or LinearClassifier."
            if self.estimator is None:
                require_memory(8 * n_rows * n_labelsets, table, remedy)
            size = f"{8e-9 * n_rows * n_labelsets:,.1f} GB"
            warn(f"most classifiers need {size} or more for {table}; to avoid that, {remedy}", PymldrWarning)
        self._member = PowersetMember(X, Y, self._base(), draw_seed(rng), rows)

    def _scores(self, X: Any) -> np.ndarray:
        return self._in_blocks(self._member.scores, X)

    def _decide(self, X: Any) -> np.ndarray:
        return self._in_blocks(self._member.predict, X)

    def _in_blocks(self, method: Callable[[Any], np.ndarray], X: Any) -> np.ndarray:
        """The classifier scores each labelset for each row that it is given."""
        n_rows, step = X.shape[0], max(1, _CELLS_AT_ONCE // self._member.labelsets.shape[0])
        if n_rows <= step:
            return method(X)
        return np.vstack(
            [method(take_rows(X, rows)) for rows in np.split(np.arange(n_rows), range(step, n_rows, step))]
        )


@borrowing()
class PrunedSets(LabelPowerset):
    """Label powerset on the common labelsets only (Read, Pfahringer and Holmes 2008).

    Parameters
    ----------
    min_count : int, default=3
        A labelset with fewer instances is pruned. If every one would be, none is.
    n_subsets : int, default=2
        A pruned row comes back once for each of up to so many common labelsets inside its own, the largest first.

    Examples
    --------
    >>> X, Y = pymldr.load("emotions").to_xy()
    >>> model = pymldr.classifiers.PrunedSets(min_count=25).fit(X[::2], Y[::2])
    >>> len(np.unique(model.predict(X[1::2]), axis=0))
    4
    """

    _rules: ClassVar[dict[str, Rule]] = {"min_count": whole(1), "n_subsets": whole(0)}

    def __init__(
        self, estimator: Any = None, *, min_count: int = 3, n_subsets: int = 2, random_state: Any = None
    ) -> None:
        self.estimator = estimator
        self.min_count = min_count
        self.n_subsets = n_subsets
        self.random_state = random_state

    def _fit(self, X: Any, Y: np.ndarray, rng: np.random.Generator) -> None:
        rows, labels = prune(Y, self.min_count, self.n_subsets)
        self._learn(X, labels, rows, rng)


def prune(Y: np.ndarray, min_count: int, n_subsets: int) -> tuple[np.ndarray, csr_array]:
    """The rows to train on, which may repeat, and their labels."""
    found, classes = powerset_classes(Y)
    labelsets, counts = csr_array(found, dtype=np.int32), np.bincount(classes)
    sizes = np.diff(labelsets.indptr)
    common = np.flatnonzero(counts >= min_count)
    if not sizes[common].any():
        common = np.arange(len(counts))
    common = common[np.lexsort((-counts[common], -sizes[common]))]
    shared = csr_array(labelsets @ labelsets[common].T).sorted_indices()
    stand_ins = []
    for labelset, is_common in enumerate(np.isin(np.arange(len(counts)), common)):
        entries = slice(*shared.indptr[labelset : labelset + 2])
        overlapping = common[shared.indices[entries]]
        stand_ins.append(
            [labelset] if is_common else overlapping[shared.data[entries] == sizes[overlapping]][:n_subsets]
        )
    chosen = [stand_ins[labelset] for labelset in classes]
    return np.repeat(np.arange(len(Y)), list(map(len, chosen))), labelsets[np.concatenate(chosen).astype(np.intp)]
