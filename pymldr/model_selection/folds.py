"""The one maker of folds and parts. Groups, and rows that are the same or nearly so, stay on one side."""

from typing import NamedTuple, TypeAlias

import numpy as np
from sklearn.model_selection import BaseCrossValidator

from pymldr.core.arrays import dense
from pymldr.core.feature_table import FeatureTable
from pymldr.learning.examples import Examples
from pymldr.model_selection.stratification import Method, assign_parts

Cv: TypeAlias = int | BaseCrossValidator


class Fold(NamedTuple):
    train: np.ndarray
    test: np.ndarray


def make_folds(
    cv: Cv, examples: Examples, seed: int, *, method: Method = "iterative", y: np.ndarray | None = None
) -> list[Fold]:
    """So many folds, or fewer if there are fewer rows. A splitter is obeyed, and gets `y` if the labels are classes."""
    if hasattr(cv, "split"):
        X = examples.X.matrix if isinstance(examples.X, FeatureTable) else examples.X
        y = dense(examples.labels).astype(np.int64) if y is None else y
        return [Fold(*map(np.asarray, rows)) for rows in cv.split(X, y, examples.groups)]
    if len(examples) < 2:
        raise ValueError("cross-validation needs at least 2 rows, but there is 1 sample.")
    examples = examples.with_twins()
    n_folds = min(cv, len(np.unique(examples.units)) if examples.groups is None else len(examples))
    parts = make_parts(np.full(n_folds, 1 / n_folds), examples, method, np.random.default_rng(seed))
    return [Fold(np.flatnonzero(parts != fold), np.flatnonzero(parts == fold)) for fold in range(n_folds)]


def make_parts(shares: np.ndarray, examples: Examples, method: Method, rng: np.random.Generator) -> np.ndarray:
    """The part of each row."""
    together = examples.units
    are_all_apart = examples.groups is None and len(np.unique(together)) == len(examples)
    return assign_parts(examples.labels.sorted_indices(), shares, method, None if are_all_apart else together, rng)
