"""Growing the tree, top down."""

from typing import Any

import numpy as np

from pymldr.classifiers.c45 import splits
from pymldr.classifiers.c45.nodes import ITEM, TEST, Nodes, branch
from pymldr.classifiers.c45.splits import HALF, ROW, SMALL, misfits, sum_of
from pymldr.classifiers.c45.table import Cells, Index, cell, first_from
from pymldr.learning.compiling import compiled


def grow(
    index: Index, cells: Cells, classes: np.ndarray, weights: np.ndarray, min_leaf: int, table: np.ndarray
) -> tuple[Nodes, np.ndarray, int]:
    """The nodes, an array that begins with the items at their leaves, and the number of these."""
    counts = np.bincount(classes, weights)
    n_rows, n_classes, n_flags = len(classes), len(counts), len(index.flags.features)
    y = np.concatenate([classes, np.arange(n_classes, dtype=np.uint32)])
    root = (np.arange(n_rows, dtype=np.uint32), weights, np.arange(len(index.numeric.features)))
    tests, counts, items, n_items = _grow(
        index,
        cells,
        *root,
        y,
        min_leaf,
        table,
        tests=np.empty(1, TEST),
        counts=counts,
        items=np.empty(2 * n_rows, ITEM),
        histogram=np.zeros((n_classes + 1, n_flags), weights.dtype),
        tally=np.empty((index.n_values.max(initial=2) + 1, n_classes), weights.dtype),
        found=np.empty(len(index.n_values), splits.SPLIT),
        merged=np.empty(len(y), np.uint64),
        terms=np.empty(n_classes + n_flags),
        marks=np.zeros(n_rows, np.uint8),
    )
    return Nodes(tests, counts.reshape(-1, n_classes)), items, n_items


@compiled
def _grow(
    index: Index,
    cells: Cells,
    rows: np.ndarray,
    weights: np.ndarray,
    places: np.ndarray,
    y: np.ndarray,
    min_leaf: int,
    table: np.ndarray,
    tests: np.ndarray,
    counts: np.ndarray,
    items: np.ndarray,
    histogram: np.ndarray,
    tally: np.ndarray,
    found: np.ndarray,
    merged: np.ndarray,
    terms: np.ndarray,
    marks: np.ndarray,
) -> Any:
    """Extends `tests`, `counts` and `items` from the root's. The arrays after them are room to work in.

    One histogram of the flags serves all nodes. The largest child is grown next and inherits it, less its siblings'
    rows; any other node counts its own rows anew.
    """
    numeric, flags, nominals, n_values, in_average = index
    n_rows, n_classes, n_flags = len(rows), len(counts), len(flags.features)
    w, own = np.empty(len(y), weights.dtype), np.empty(n_classes, weights.dtype)
    touched, active = np.empty(n_flags + 1, np.uint32), np.empty(n_flags, np.uint32)
    ways, starts = np.empty(n_rows, np.uint32), np.empty(len(tally) + 2, np.uint32)
    sorted_rows = np.empty(n_rows, np.uint32)
    n_nodes, n_items, n_touched, n_active = 1, 0, 0, 0

    entries, no_entries = (places, numeric.starts, numeric.entries), (places[:0], numeric.starts, numeric.entries)
    pending = [(0, rows, weights, entries, _may_split(counts, min_leaf), False)]
    while len(pending):
        node, rows, weights, entries, may_split, inherits = pending.pop()
        best = -1
        if may_split:
            for place in range(len(rows)):
                w[rows[place]] = weights[place]
            for label in range(n_classes):
                own[label] = counts[node * n_classes + label]
            if not inherits:
                n_touched = n_active = _count_flags(flags, rows, y, w, histogram, touched, n_touched, active)
            size = n_active = splits.flag_splits(
                flags.features, histogram, active, n_active, own, min_leaf, table, found, terms
            )
            size = splits.numeric_splits(
                numeric, entries, len(rows), own, y, w, min_leaf, table, found, size, tally, terms, merged
            )
            size = splits.nominal_splits(nominals, n_values, rows, own, y, w, min_leaf, table, found, size, tally)
            best = splits.choose(found, size, in_average)

        test = tests[node]
        if best < 0:
            test.feature, test.threshold, test.first_child, test.n_children = 0, np.nan, 0, 0
            items = _with_room(items, n_items + len(rows))
            for place in range(len(rows)):
                item = items[n_items]
                item.row, item.weight, item.leaf = rows[place], weights[place], node
                n_items += 1
            continue

        feature, first = found[best].feature, n_nodes
        n_children = n_values[feature] or 2
        threshold = _threshold(numeric, found[best]) if n_values[feature] == 0 else 0.5 if n_children == 2 else np.nan
        test.feature, test.threshold, test.first_child, test.n_children = feature, threshold, first, n_children
        largest = _partition(cells, rows, test, ways, starts, sorted_rows)
        n_nodes += n_children
        tests, counts = _with_room(tests, n_nodes), _with_room(counts, n_nodes * n_classes)

        # The largest child comes last, and so is the next to be taken.
        n_known, known_weight = np.intp(starts[n_children]), 0.0
        for place in range(n_known if n_known < len(rows) else 0):
            known_weight += w[sorted_rows[place]]
        for step in range(1, n_children + 1):
            way = (largest + step) % n_children
            start = np.intp(starts[way])
            size = starts[way + 1] - start
            n_shared = len(rows) - n_known if size else 0
            part, part_weights = np.empty(size + n_shared, np.uint32), np.empty(size + n_shared, w.dtype)
            child_counts = counts[(first + way) * n_classes : (first + way + 1) * n_classes]
            _fill(part, part_weights, child_counts, sorted_rows, start, size, n_known, known_weight, y, w)
            may_split = _may_split(child_counts, min_leaf)
            inherits = way == largest and may_split and not n_shared
            if inherits:
                _uncount_flags(flags, sorted_rows, n_known, start, size, y, w, histogram)
            part_entries = _only(part, entries, marks) if may_split and len(entries[0]) else no_entries
            pending.append((first + way, part, part_weights, part_entries, may_split, inherits))

    return tests[:n_nodes], counts[: n_nodes * n_classes], items, n_items


@compiled(inner=True, allocates=True)
def _with_room(array: np.ndarray, size: int) -> np.ndarray:
    if size <= len(array):
        return array
    larger = np.empty(2 * size, array.dtype)
    for place in range(len(array)):
        larger[place] = array[place]
    return larger


@compiled(inner=True)
def _may_split(counts: np.ndarray, min_leaf: int) -> bool:
    return sum_of(counts) >= 2 * min_leaf - SMALL and misfits(counts) > SMALL


@compiled(inner=True)
def _count_flags(
    flags: Any,
    rows: np.ndarray,
    y: np.ndarray,
    w: np.ndarray,
    histogram: np.ndarray,
    touched: np.ndarray,
    n_touched: int,
    active: np.ndarray,
) -> int:
    """Clears the flags touched before. Lists those that any row has in `touched` and `active`, and returns how many."""
    for label in range(len(histogram)):
        for place in range(n_touched):
            histogram[label, touched[place]] = 0
    size, sums = np.uint64(0), np.uint64(len(histogram) - 1)
    for row in rows:
        label, weight = y[row], w[row]
        for entry in range(flags.starts[row], flags.starts[row + 1]):
            flag = flags.raised[np.uint64(entry)]
            touched[size] = flag
            size += np.uint64(histogram[sums, flag] == 0)
            histogram[sums, flag] += weight
            histogram[label, flag] += weight
    for place in range(np.intp(size)):
        active[place] = touched[place]
    return np.intp(size)  # type: ignore[return-value]


@compiled(inner=True)
def _uncount_flags(
    flags: Any,
    rows: np.ndarray,
    n_rows: int,
    start: int,
    size: int,
    y: np.ndarray,
    w: np.ndarray,
    histogram: np.ndarray,
) -> None:
    """Takes out all rows but the `size` from `start` on."""
    sums = np.uint64(len(histogram) - 1)
    for place in range(start + size, start + n_rows):
        row = rows[place if place < n_rows else place - n_rows]
        label, weight = y[row], w[row]
        for entry in range(flags.starts[row], flags.starts[row + 1]):
            flag = flags.raised[np.uint64(entry)]
            histogram[sums, flag] -= weight
            histogram[label, flag] -= weight


@compiled(inner=True)
def _threshold(numeric: Any, split: Any) -> float:
    """The largest training value up to the middle of the cut, so that the tree shows values that occur."""
    first, last, zero_key = numeric.starts[split.place], numeric.starts[split.place + 1], numeric.zero_keys[split.place]
    low = high = 0.0
    if split.low_key != zero_key:
        low = numeric.values[first_from(numeric.entries, first, last, np.uint64(split.low_key) << HALF)]
    if split.high_key != zero_key:
        high = numeric.values[first_from(numeric.entries, first, last, np.uint64(split.high_key) << HALF)]
    middle = low / 2 + high / 2 + SMALL
    if not middle < high:
        return low
    above = first_from(numeric.values, first, last, np.nextafter(middle, np.inf))
    return max(numeric.values[above - 1] if above > first else low, 0.0 if zero_key >= 0 and middle >= 0 else low)


@compiled(inner=True, forceinline=True)
def _partition(
    cells: Cells, rows: np.ndarray, test: Any, ways: np.ndarray, starts: np.ndarray, sorted_rows: np.ndarray
) -> int:
    """Sorts the rows by child, those with a missing value last, notes where each begins, and returns the largest."""
    feature, threshold, n_children = test.feature, test.threshold, test.n_children
    # A size is counted two places on; summing and then filling each move it back by one.
    for way in range(n_children + 3):
        starts[way] = 0
    for place in range(len(rows)):
        way = branch(cell(cells, np.intp(rows[place]), feature), threshold, n_children)
        ways[place] = way = way if way >= 0 else n_children
        starts[way + 2] += 1
    largest = 0
    for way in range(n_children):
        if starts[way + 2] > starts[largest + 2]:
            largest = way
    for way in range(n_children):
        starts[way + 2] += starts[way + 1]
    for place in range(len(rows)):
        sorted_rows[starts[ways[place] + 1]] = rows[place]
        starts[ways[place] + 1] += 1
    return largest


@compiled(inner=True)
def _fill(
    part: np.ndarray,
    weights: np.ndarray,
    counts: np.ndarray,
    rows: np.ndarray,
    start: int,
    size: int,
    n_known: int,
    known_weight: float,
    y: np.ndarray,
    w: np.ndarray,
) -> None:
    """A child gets `size` rows from `start` on, and then its share of the rows whose value is missing."""
    for label in range(len(counts)):
        counts[label] = 0
    own_weight = 0.0
    for place in range(size):
        row = part[place] = rows[np.uint64(start + place)]
        weights[place] = w[row]
        own_weight += w[row]
        counts[y[row]] += w[row]
    for place in range(size, len(part)):
        row = part[place] = rows[n_known + place - size]
        weights[place] = w[row] * (own_weight / known_weight)
        counts[y[row]] += weights[place]


@compiled(inner=True, allocates=True)
def _only(rows: np.ndarray, sorted_entries: Any, marks: np.ndarray) -> Any:
    """The sorted entries of these rows, without the features that have none."""
    places, starts, entries = sorted_entries
    for row in rows:
        marks[row] = 1
    kept = np.empty(min(starts[-1], len(rows) * len(places)) + 1, np.uint64)
    new_places, new_starts = np.empty(len(places), np.intp), np.empty(len(places) + 1, np.intp)
    size, count, new_starts[0] = np.uint64(0), 0, 0
    for slot in range(len(places)):
        for position in range(starts[slot], starts[slot + 1]):
            entry = entries[np.uint64(position)]
            kept[size] = entry
            size += np.uint64(marks[entry & ROW])
        if np.intp(size) > new_starts[count]:
            new_places[count], new_starts[count + 1] = places[slot], size
            count += 1
    for row in rows:
        marks[row] = 0
    if 2 * new_starts[count] < len(kept):  # or a small node would hold as much memory as its parent
        roomy, kept = kept, np.empty(new_starts[count], np.uint64)
        for position in range(len(kept)):
            kept[position] = roomy[position]
    return new_places[:count], new_starts[: count + 1], kept
