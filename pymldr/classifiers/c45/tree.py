"""A fitted tree, without scikit-learn's checks, which would take longer than growing a small one."""

from dataclasses import dataclass
from functools import lru_cache
from statistics import NormalDist

import numpy as np
from scipy.special import xlogy

from pymldr.classifiers.c45.growing import grow
from pymldr.classifiers.c45.nodes import Nodes, probabilities
from pymldr.classifiers.c45.pruning import simplify
from pymldr.classifiers.c45.table import Table


@dataclass(frozen=True)
class Tree:
    nodes: Nodes

    def predict_proba(self, table: Table) -> np.ndarray:
        return probabilities(self.nodes, table.cells, table.shape[0])

    def predict(self, table: Table) -> np.ndarray:
        return self.predict_proba(table).argmax(axis=1)


@dataclass(frozen=True)
class Grower:
    confidence: float
    min_leaf: int
    prune: bool
    raising: bool

    def grown(self, table: Table, classes: np.ndarray, weights: np.ndarray | None = None) -> Tree:
        """From the classes 0, 1, ..., each of which occurs."""
        n_rows = table.shape[0]
        if weights is None:
            weights = np.ones(n_rows, float if table.has_gaps else np.int32)
        y, z = classes.astype(np.uint32), NormalDist().inv_cdf(1 - self.confidence)
        grown = grow(table.index, table.cells, y, weights, self.min_leaf, _nlogn_table(n_rows))
        return Tree(simplify(*grown, table.cells, y, self.prune, self.raising, self.confidence, z))


@lru_cache(maxsize=2)
def _nlogn_table(largest: int) -> np.ndarray:
    sizes = np.arange(largest + 1.0)
    return xlogy(sizes, sizes) / np.log(2)
