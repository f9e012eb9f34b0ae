"""Collapsing, pessimistic pruning and subtree raising.

Training rows are kept only at the leaves. To try a node's largest branch in its place, only the other branches' rows
are sent down it, and after a raising only the nodes that they pass are judged again.
"""

import math

import numpy as np

from pymldr.classifiers.c45.nodes import END, Nodes, descend
from pymldr.classifiers.c45.splits import SMALL, misfits, sum_of
from pymldr.classifiers.c45.table import Cells
from pymldr.learning.compiling import compiled

_SLACK = 0.1 + SMALL  # the smaller tree wins unless it is expected to make this many more errors
_NOTE = np.dtype(
    [
        ("parent", np.intp),
        ("holders", np.intp),  # a pruned node keeps its old children here, so that its rows can still be found
        ("head", np.intp),  # the first of its chain of items, or -1
        ("errors", float),
        ("stale", np.intp),
    ]
)


def simplify(
    nodes: Nodes,
    items: np.ndarray,
    n_items: int,
    cells: Cells,
    y: np.ndarray,
    prune: bool,
    raising: bool,
    confidence: float,
    z: float,
) -> Nodes:
    """`z` is the normal quantile of 1 - confidence."""
    size = len(nodes.tests)
    notes, order = np.empty(size, _NOTE), np.zeros(size, np.intp)
    _collapse(nodes, items[:n_items], notes)
    room = (np.zeros(nodes.counts.shape), np.empty(size, END), np.empty(size, np.intp))
    while prune and (n_items := _prune(nodes, items, n_items, notes, cells, y, raising, confidence, z, *room)):
        items = np.concatenate([items, np.empty_like(items)])
    kept = order[: _renumber(nodes.tests, order)]
    return Nodes(nodes.tests.take(kept), nodes.counts.take(kept, axis=0))


@compiled(allocates=False)
def _collapse(nodes: Nodes, items: np.ndarray, notes: np.ndarray) -> None:
    """Fills in the notes, and makes a leaf of each subtree that saves no training error."""
    for node in range(len(notes) - 1, -1, -1):
        test, note = nodes.tests[node], notes[node]
        as_leaf, as_tree = misfits(nodes.counts[node]), 0.0
        for child in range(test.first_child, test.first_child + test.n_children):
            notes[child].parent = node
            as_tree += notes[child].errors
        note.holders, note.head, note.stale = test.n_children, -1, True
        note.errors = as_tree if test.n_children else as_leaf
        if note.errors >= as_leaf - 1e-3:
            test.n_children = 0
    for place in range(len(items)):
        note = notes[items[place].leaf]
        items[place].next, note.head = note.head, place


@compiled(allocates=False)
def _prune(
    nodes: Nodes,
    items: np.ndarray,
    n_items: int,
    notes: np.ndarray,
    cells: Cells,
    y: np.ndarray,
    raising: bool,
    confidence: float,
    z: float,
    extra: np.ndarray,
    ends: np.ndarray,
    stack: np.ndarray,
) -> int:
    """Judges the stale nodes and returns 0; or stops for want of room behind the items, and returns their number."""
    tests, counts = nodes
    stack[0], top = 0, 0
    while top >= 0:
        node = stack[top]
        test, note = tests[node], notes[node]
        as_tree, largest, most = 0.0, test.first_child, 0.0
        for child in range(test.first_child, test.first_child + test.n_children):
            if notes[child].stale:
                top += 1
                stack[top] = child
            as_tree += notes[child].errors
            weight = sum_of(counts[child])
            if weight >= most - SMALL:
                largest, most = child, weight
        if stack[top] != node:
            continue

        as_leaf, best = _expected_errors(counts[node], confidence, z), as_tree
        if raising and test.n_children and tests[largest].n_children:
            # The other branches' rows, as they would lie in the largest, are written on trial behind the items.
            end, waiting = n_items, top + 1
            stack[waiting] = node
            while waiting > top:
                holder = stack[waiting]
                waiting -= 1
                for child in range(tests[holder].first_child, tests[holder].first_child + notes[holder].holders):
                    if child != largest:
                        waiting += 1
                        stack[waiting] = child
                source = notes[holder].head
                while source >= 0:
                    row, weight, source = items[source].row, items[source].weight, items[source].next
                    n_ends = descend(nodes, cells, largest, row, ends)
                    if end + n_ends > len(items):
                        return n_items
                    for place in range(n_ends):
                        item = items[end]
                        item.row, item.weight, item.leaf = row, weight * ends[place].share, ends[place].node
                        end += 1
            for place in range(n_items, end):
                extra[items[place].leaf, y[items[place].row]] += items[place].weight
            as_branch = notes[largest].errors
            for place in range(n_items, end):
                leaf = items[place].leaf
                if sum_of(extra[leaf]) > 0:
                    for label in range(extra.shape[1]):
                        extra[leaf, label] += counts[leaf, label]
                    as_branch += _expected_errors(extra[leaf], confidence, z) - notes[leaf].errors
                    for label in range(extra.shape[1]):
                        extra[leaf, label] = 0
            best = min(as_tree, as_branch)
            if as_branch <= as_tree + _SLACK and as_leaf > best + _SLACK:
                for place in range(n_items, end):
                    item = items[place]
                    passed = item.leaf
                    item.next, notes[passed].head = notes[passed].head, place
                    while passed != largest:
                        counts[passed, y[item.row]] += item.weight
                        notes[passed].stale, passed = True, notes[passed].parent
                tests[node], n_items = tests[largest], end
                note.holders = test.n_children
                for child in range(test.first_child, test.first_child + test.n_children):
                    notes[child].parent = node
                continue
        if as_leaf <= best + _SLACK:
            test.n_children = 0
        note.errors, note.stale = as_tree if test.n_children else as_leaf, False
        top -= 1
    return 0


@compiled(inner=True)
def _expected_errors(counts: np.ndarray, confidence: float, z: float) -> float:
    """The upper confidence limit of a leaf's errors."""
    size, wrong = sum_of(counts), misfits(counts)
    if size <= SMALL:
        return 0.0
    whole = max(wrong, 1.0)
    limit = max(size, whole)
    if whole + 0.5 < size:
        rate = (whole + 0.5) / size
        spread = z * math.sqrt(rate * (1 - rate) / size + (z / size) * (z / size) / 4)
        limit = size * (rate + z * z / (2 * size) + spread) / (1 + z * z / size)
    if wrong >= 1:
        return limit
    # The normal approximation fails below one error, so C4.5 interpolates from the exact limit for none.
    none = size * (1 - confidence ** (1 / size))
    return wrong + none + wrong * (limit - 1 - none)


@compiled(allocates=False)
def _renumber(tests: np.ndarray, order: np.ndarray) -> int:
    """Lists in `order` the nodes that the root still leads to, points them to places in it, and returns how many."""
    place, size = 0, 1
    while place < size:
        test = tests[order[place]]
        for way in range(test.n_children):
            order[size + way] = test.first_child + way
        test.first_child = size
        place, size = place + 1, size + test.n_children
    return size
