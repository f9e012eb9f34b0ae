"""A tree as arrays, and the way of a row through it."""

import math
from typing import NamedTuple

import numpy as np

from pymldr.classifiers.c45.splits import SMALL, sum_of
from pymldr.classifiers.c45.table import Cells, cell
from pymldr.learning.compiling import compiled

# A node's children are adjacent. A leaf has none; a split by value has a NaN threshold.
TEST = np.dtype([("feature", np.intp), ("threshold", float), ("first_child", np.intp), ("n_children", np.intp)])
# A training row, or a share of one, at its leaf. Pruning chains those of a leaf by `next`.
ITEM = np.dtype([("row", np.intp), ("weight", float), ("leaf", np.intp), ("next", np.intp)])
END = np.dtype([("node", np.intp), ("share", float)])


class Nodes(NamedTuple):
    tests: np.ndarray  # of TEST
    counts: np.ndarray  # nodes × classes


@compiled(inner=True)
def branch(value: float, threshold: float, n_children: int) -> int:
    """The child that a value leads to, or -1 if it is missing or was never declared."""
    if value != value:
        return -1
    if threshold == threshold:
        return 1 if value > threshold else 0
    return math.trunc(value) if value >= 0 and value < n_children else -1


@compiled(inner=True, forceinline=True)
def descend(nodes: Nodes, cells: Cells, node: int, row: int, ends: np.ndarray) -> int:
    """Lists in `ends` where a row ends up, and returns their number. A missing value goes all ways, by their weights.

    `ends` has a place for each node. The ways still to be taken wait at its back.
    """
    share, size, waiting = 1.0, 0, len(ends)
    while True:
        test = nodes.tests[node]
        if test.n_children:
            way = branch(cell(cells, row, test.feature), test.threshold, test.n_children)
            if way >= 0:
                node = test.first_child + way
                continue
            total = 0.0
            for child in range(test.first_child, test.first_child + test.n_children):
                total += sum_of(nodes.counts[child])
            for child in range(test.first_child, test.first_child + test.n_children):
                weight = sum_of(nodes.counts[child])
                if weight > SMALL:
                    waiting -= 1
                    ends[waiting].node, ends[waiting].share = child, share * weight / total
        else:
            ends[size].node, ends[size].share = node, share
            size += 1
        if waiting == len(ends):
            return size
        node, share = ends[waiting].node, ends[waiting].share
        waiting += 1


def probabilities(nodes: Nodes, cells: Cells, n_rows: int) -> np.ndarray:
    result = np.zeros((n_rows, nodes.counts.shape[1]))
    _add_probabilities(nodes, cells, nodes.counts.copy(), np.empty(len(nodes.tests), END), result)
    return result


@compiled(allocates=False)
def _add_probabilities(nodes: Nodes, cells: Cells, by_node: np.ndarray, ends: np.ndarray, result: np.ndarray) -> None:
    """A leaf that no training row reached answers as its parent would."""
    n_rows, n_classes = result.shape
    for node in range(len(by_node)):
        test, total = nodes.tests[node], sum_of(by_node[node])
        for label in range(n_classes):
            by_node[node, label] /= total
        for child in range(test.first_child, test.first_child + test.n_children):
            if sum_of(by_node[child]) <= SMALL:
                for label in range(n_classes):
                    by_node[child, label] = by_node[node, label]
    for row in range(n_rows):
        for place in range(descend(nodes, cells, 0, row, ends)):
            for label in range(n_classes):
                result[row, label] += ends[place].share * by_node[ends[place].node, label]
