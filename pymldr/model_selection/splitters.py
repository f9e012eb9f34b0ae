"""Stratified splits as scikit-learn's cross-validators."""

from collections.abc import Iterator
from typing import Any, ClassVar

import numpy as np
import pandas as pd
from scipy.sparse import csr_array
from sklearn.model_selection import BaseCrossValidator

from pymldr.core.arrays import require_same_rows
from pymldr.learning.parameters import Rule, check_parameters, one_of, whole
from pymldr.learning.seeding import generator
from pymldr.metrics.inputs import as_truth
from pymldr.mld import MLD
from pymldr.model_selection.stratification import Method, assign_parts, one_hot

_TEST_SIZE = Rule("a share above 0 and below 1", lambda value: isinstance(value, float) and 0 < value < 1)


class _Stratified(BaseCrossValidator):
    __metadata_request__split: ClassVar[dict[str, bool]] = {"groups": True}

    n_splits: int
    random_state: Any

    def split(self, X: Any, y: Any = None, groups: Any = None) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        """Training and test positions. `y` is a label table or classes, and may be left out if X is an MLD.

        Rows with the same value in `groups` are never parted.
        """
        check_parameters(self)
        labels, rng = _strata_of(X, y), generator(self.random_state)
        method: Method = {1: "iterative", 2: "second_order"}[self.order] if hasattr(self, "order") else "labelset"  # type: ignore[assignment]
        for is_test in self._test_masks(lambda shares: assign_parts(labels, shares, method, groups, rng)):
            yield np.flatnonzero(~is_test), np.flatnonzero(is_test)

    def _test_masks(self, assign: Any) -> Iterator[np.ndarray]:
        raise NotImplementedError

    def get_n_splits(self, X: Any = None, y: Any = None, groups: Any = None) -> int:
        """How many pairs `split` gives."""
        return self.n_splits * getattr(self, "n_repeats", 1)


class _KFold(_Stratified):
    _rules: ClassVar[dict[str, Rule]] = {"n_splits": whole(2)}

    def _test_masks(self, assign: Any) -> Iterator[np.ndarray]:
        for _ in range(getattr(self, "n_repeats", 1)):
            parts = assign(np.full(self.n_splits, 1 / self.n_splits))
            yield from (parts == fold for fold in range(self.n_splits))


class _Shuffled(_Stratified):
    _rules: ClassVar[dict[str, Rule]] = {"n_splits": whole(1), "test_size": _TEST_SIZE}
    test_size: float

    def _test_masks(self, assign: Any) -> Iterator[np.ndarray]:
        for _ in range(self.n_splits):
            yield assign(np.array([1 - self.test_size, self.test_size])) == 1


class IterativeStratifiedKFold(_KFold):
    """Folds of equal size that keep the share of each label, and with ``order=2`` of each pair of labels too."""

    _rules: ClassVar[dict[str, Rule]] = {"order": one_of(1, 2)}

    def __init__(self, n_splits: int = 5, *, order: int = 1, random_state: Any = None) -> None:
        self.n_splits = n_splits
        self.order = order
        self.random_state = random_state


class RepeatedIterativeStratifiedKFold(_KFold):
    """`IterativeStratifiedKFold`, `n_repeats` times with different folds."""

    _rules: ClassVar[dict[str, Rule]] = {"order": one_of(1, 2), "n_repeats": whole(1)}

    def __init__(self, n_splits: int = 5, *, n_repeats: int = 10, order: int = 1, random_state: Any = None) -> None:
        self.n_splits = n_splits
        self.n_repeats = n_repeats
        self.order = order
        self.random_state = random_state


class IterativeStratifiedShuffleSplit(_Shuffled):
    """Independent splits into training and test rows, stratified as by `IterativeStratifiedKFold`."""

    _rules: ClassVar[dict[str, Rule]] = {"order": one_of(1, 2)}

    def __init__(self, n_splits: int = 10, *, test_size: float = 0.2, order: int = 1, random_state: Any = None) -> None:
        self.n_splits = n_splits
        self.test_size = test_size
        self.order = order
        self.random_state = random_state


class LabelsetStratifiedKFold(_KFold):
    """Folds of equal size that keep the share of each labelset. Best where labelsets are few."""

    def __init__(self, n_splits: int = 5, *, random_state: Any = None) -> None:
        self.n_splits = n_splits
        self.random_state = random_state


class RepeatedLabelsetStratifiedKFold(_KFold):
    """`LabelsetStratifiedKFold`, `n_repeats` times with different folds."""

    _rules: ClassVar[dict[str, Rule]] = {"n_repeats": whole(1)}

    def __init__(self, n_splits: int = 5, *, n_repeats: int = 10, random_state: Any = None) -> None:
        self.n_splits = n_splits
        self.n_repeats = n_repeats
        self.random_state = random_state


class LabelsetStratifiedShuffleSplit(_Shuffled):
    """Independent splits into training and test rows, stratified by labelset."""

    def __init__(self, n_splits: int = 10, *, test_size: float = 0.2, random_state: Any = None) -> None:
        self.n_splits = n_splits
        self.test_size = test_size
        self.random_state = random_state


def folds(cv: Any, X: Any, y: Any, seed: int, groups: Any = None) -> list[tuple[np.ndarray, np.ndarray]]:
    """The splits of a splitter, or so many stratified folds; fewer if there are fewer rows."""
    if hasattr(cv, "split"):
        return list(cv.split(X, y, groups))
    if X.shape[0] < 2:
        raise ValueError("cross-validation needs at least 2 rows, but there is 1 sample.")
    return list(IterativeStratifiedKFold(min(cv, X.shape[0]), random_state=seed).split(X, y, groups))


def _strata_of(X: Any, y: Any) -> csr_array:
    if y is None and not isinstance(X, MLD):
        raise ValueError("a stratified split needs the labels; call split(X, Y), or split(mld).")
    y = X if y is None else y
    is_classes = not isinstance(y, MLD) and np.ndim(y) == 1
    labels = (
        one_hot(pd.factorize(pd.Series(y), use_na_sentinel=False)[0]) if is_classes else _sparse(as_truth(y, "Y")[0])
    )
    if X is not None:
        require_same_rows(X.shape[0] if hasattr(X, "shape") else len(X), labels.shape[0])
    return labels


def _sparse(labels: Any) -> csr_array:
    if not isinstance(labels, np.ndarray):
        return labels.sorted_indices()
    rows, columns = np.divmod(np.flatnonzero(labels), labels.shape[1])  # several times as fast as SciPy's way
    return csr_array(
        (np.ones(len(rows), bool), columns, np.searchsorted(rows, np.arange(len(labels) + 1))), labels.shape
    )
