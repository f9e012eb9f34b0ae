"""Collapsing, pessimistic pruning and subtree raising.

Training rows are kept only at the leaves. To try a node's largest branch in its place, only the other branches' rows
are sent down it, and after a raising only the nodes that they pass are judged again.
"""

from typing import Any

import numba
import numpy as np

from pymldr.classifiers.c45.nodes import Nodes, descend
from pymldr.classifiers.c45.splits import SMALL
from pymldr.classifiers.c45.table import Cells

_SLACK = 0.1 + SMALL  # the smaller tree wins unless it is expected to make this many more errors


@numba.njit(cache=True, nogil=True)
def simplify(
    nodes: Nodes, leaves: Any, cells: Cells, y: np.ndarray, prune: bool, raising: bool, confidence: float, z: float
) -> Nodes:
    """`z` is the normal quantile of 1 - confidence."""
    feature, threshold, first_child, n_children, counts = nodes
    size = len(feature)
    # Each node's rows are a chain of items: (row, weight, next item).
    items, heads, parents = [(0, 0.0, -1)], np.full(size, -1), np.zeros(size, np.intp)
    for leaf, rows, weights in leaves:
        for place in range(len(rows)):
            items.append((int(np.intp(rows[place])), float(weights[place]), heads[leaf]))
            heads[leaf] = len(items) - 1
    # A pruned node keeps its old children here, so that its rows can still be found under them.
    holders = n_children.copy()
    errors = np.zeros(size)
    for node in range(size - 1, -1, -1):
        children = slice(first_child[node], first_child[node] + holders[node])
        parents[children] = node
        as_leaf = counts[node].sum() - counts[node].max()
        errors[node] = errors[children].sum() if holders[node] else as_leaf
        if errors[node] >= as_leaf - 1e-3:
            n_children[node] = 0

    stale, extra = np.ones(size, np.bool_), np.zeros_like(counts)
    stack = [0]
    while prune and stack:
        node = stack[-1]
        first, last = first_child[node], first_child[node] + n_children[node]
        as_tree, largest, most = 0.0, first, 0.0
        for child in range(first, last):
            if stale[child]:
                stack.append(child)
            as_tree += errors[child]
            weight = counts[child].sum()
            if weight >= most - SMALL:
                largest, most = child, weight
        if stack[-1] != node:
            continue
        as_leaf, as_branch = _expected_errors(counts[node], confidence, z), np.inf
        if last > first and raising and n_children[largest]:
            rows, weights = _rows_beside(largest, first, last, first_child, holders, heads, items)
            places, targets, shares = descend(nodes, cells, largest, rows)
            for each in range(len(places)):
                extra[targets[each], y[rows[places[each]]]] += weights[places[each]] * shares[each]
            as_branch = errors[largest]
            for leaf in targets:
                if extra[leaf].sum() > 0:
                    as_branch += _expected_errors(counts[leaf] + extra[leaf], confidence, z) - errors[leaf]
                    extra[leaf] = 0
            if as_branch <= as_tree + _SLACK and as_leaf > min(as_tree, as_branch) + _SLACK:
                for each in range(len(places)):
                    row, weight, passed = (
                        int(np.intp(rows[places[each]])),
                        weights[places[each]] * shares[each],
                        targets[each],
                    )
                    items.append((row, weight, heads[passed]))
                    heads[passed] = len(items) - 1
                    while passed != largest:
                        counts[passed, y[row]] += weight
                        stale[passed], passed = True, parents[passed]
                feature[node], threshold[node] = feature[largest], threshold[largest]
                first_child[node] = first_child[largest]
                n_children[node] = holders[node] = n_children[largest]
                parents[first_child[node] : first_child[node] + holders[node]] = node
                continue
        if as_leaf <= min(as_tree, as_branch) + _SLACK:
            n_children[node] = 0
        errors[node], stale[node] = as_tree if n_children[node] else as_leaf, False
        stack.pop()
    return _reachable(nodes)


@numba.njit(cache=True, nogil=True)
def _rows_beside(
    kept: int, first: int, last: int, first_child: np.ndarray, holders: np.ndarray, heads: np.ndarray, items: Any
) -> Any:
    """The rows and weights under the nodes from `first` up to `last`, but for one."""
    under = [node for node in range(first, last) if node != kept]
    found = [items[0]]
    found.clear()
    while under:
        node = under.pop()
        for child in range(first_child[node], first_child[node] + holders[node]):
            under.append(child)
        item = heads[node]
        while item >= 0:
            found.append(items[item])
            item = items[item][2]
    return np.array([each[0] for each in found], np.uint32), np.array([each[1] for each in found])


@numba.njit(cache=True, nogil=True)
def _expected_errors(counts: np.ndarray, confidence: float, z: float) -> float:
    """The upper confidence limit of a leaf's errors."""
    size = counts.sum()
    if size <= SMALL:
        return 0.0
    wrong = size - counts.max()
    if wrong >= 1:
        return _upper_limit(size, wrong, z)
    # The normal approximation fails below one error, so C4.5 interpolates from the exact limit for none.
    none = size * (1 - confidence ** (1 / size))
    return wrong + none + wrong * (_upper_limit(size, 1.0, z) - 1 - none)


@numba.njit(cache=True, nogil=True)
def _upper_limit(size: float, wrong: float, z: float) -> float:
    if wrong + 0.5 >= size:
        return max(size, wrong)
    rate = (wrong + 0.5) / size
    spread = z * np.sqrt(rate * (1 - rate) / size + (z / size) ** 2 / 4)
    return size * (rate + z * z / (2 * size) + spread) / (1 + z * z / size)


@numba.njit(cache=True, nogil=True)
def _reachable(nodes: Nodes) -> Nodes:
    order, first_child = np.zeros(len(nodes.feature), np.intp), np.zeros(len(nodes.feature), np.intp)
    place, size = 0, 1
    while place < size:
        first_child[place] = size
        for child in range(nodes.n_children[order[place]]):
            order[size] = nodes.first_child[order[place]] + child
            size += 1
        place += 1
    kept = order[:size]
    return Nodes(
        nodes.feature[kept],
        nodes.threshold[kept],
        first_child[:size].copy(),
        nodes.n_children[kept],
        nodes.counts[kept],
    )
