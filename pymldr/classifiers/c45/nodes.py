"""A tree as arrays, and the way of a row through it."""

from typing import Any, NamedTuple

import numba
import numpy as np

from pymldr.classifiers.c45.splits import SMALL
from pymldr.classifiers.c45.table import Cells, cell


class Nodes(NamedTuple):
    """A node's children are adjacent. A leaf has none; a split by value has a NaN threshold."""

    feature: np.ndarray
    threshold: np.ndarray
    first_child: np.ndarray
    n_children: np.ndarray
    counts: np.ndarray  # nodes × classes


@numba.njit(cache=True, nogil=True, inline="always")
def branch(value: float, threshold: float, n_children: int) -> int:
    """The child that a value leads to, or -1 if it is missing or was never declared."""
    if value != value:
        return -1
    if threshold == threshold:
        return int(value > threshold)
    return int(value) if 0 <= value < n_children else -1


@numba.njit(cache=True, nogil=True)
def descend(nodes: Nodes, cells: Cells, start: int, rows: np.ndarray) -> tuple[Any, Any, Any]:
    """Where rows end up, as (position in `rows`, leaf, share). A missing value goes all ways, by their weights."""
    feature, threshold, first_child, n_children, counts = nodes
    bit_row, bits = cells.bit_row, cells.bits
    positions, leaves, shares = [0], [0], [0.0]
    forks = [(start, 1.0)]
    for each in (positions, leaves):
        each.clear()
    shares.clear()
    forks.clear()
    for position in range(len(rows)):
        node, share, row = start, 1.0, np.intp(rows[position])
        while True:
            while n_children[node]:
                place = bit_row[feature[node]]
                value = float(bits[place, row >> 3] >> (row & 7) & 1) if place >= 0 else cell(cells, row, feature[node])
                way = branch(value, threshold[node], n_children[node])
                if way < 0:
                    break
                node = first_child[node] + way
            if not n_children[node]:
                positions.append(position)
                leaves.append(node)
                shares.append(share)
            else:
                children = counts[first_child[node] : first_child[node] + n_children[node]].sum(axis=1)
                for child in np.flatnonzero(children > SMALL):
                    forks.append((first_child[node] + child, share * children[child] / children.sum()))
            if not forks:
                break
            node, share = forks.pop()
    return positions, leaves, shares


@numba.njit(cache=True, nogil=True)
def probabilities(nodes: Nodes, cells: Cells, n_rows: int) -> np.ndarray:
    """A leaf that no training row reached answers as its parent would."""
    by_node = nodes.counts.copy()
    for node in range(len(by_node)):
        by_node[node] /= by_node[node].sum()
        for child in range(nodes.first_child[node], nodes.first_child[node] + nodes.n_children[node]):
            if by_node[child].sum() <= SMALL:
                by_node[child] = by_node[node]
    result = np.zeros((n_rows, by_node.shape[1]))
    rows, leaves, shares = descend(nodes, cells, 0, np.arange(n_rows).astype(np.uint32))
    for place in range(len(rows)):
        for label in range(result.shape[1]):
            result[rows[place], label] += shares[place] * by_node[leaves[place], label]
    return result
