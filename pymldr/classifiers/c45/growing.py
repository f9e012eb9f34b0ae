"""Growing the tree, top down."""

from typing import Any

import numba
import numpy as np

from pymldr.classifiers.c45 import splits
from pymldr.classifiers.c45.nodes import Nodes, branch
from pymldr.classifiers.c45.splits import HALF, ROW, SMALL
from pymldr.classifiers.c45.table import Cells, Index, cell


@numba.njit(cache=True, nogil=True)
def grow(
    index: Index,
    cells: Cells,
    classes: np.ndarray,
    weights: np.ndarray,
    n_classes: int,
    min_leaf: int,
    table: np.ndarray,
) -> Any:
    """The nodes, and for each leaf (leaf, rows, weights).

    One histogram of the flags serves all nodes. The largest child is grown next and inherits it, less its siblings'
    rows; any other node counts its own rows anew.
    """
    y = np.append(classes, np.arange(n_classes)).astype(np.uint32)
    w = np.zeros(len(y), weights.dtype)
    flags, numeric = index.flags, index.numeric
    histogram = np.zeros((n_classes + 1, len(flags.features)), weights.dtype)
    touched, active = np.empty(len(flags.features) + 1, np.uint32), np.empty(len(flags.features), np.uint32)
    n_touched = n_active = 0
    found = np.empty((len(index.n_values), 6))
    marks = np.zeros(len(classes), np.uint8)

    rows = np.arange(len(classes)).astype(np.uint32)
    sorted_entries = (np.arange(len(numeric.features)), numeric.starts, numeric.entries)
    counts = [_class_counts(rows, weights, y, n_classes)]
    tests = [(0, np.nan, 0, 0)]
    pending = [(0, rows, weights, sorted_entries, False)]
    leaves = [(0, rows, weights)]
    leaves.clear()
    while pending:
        node, rows, row_weights, sorted_entries, inherits = pending.pop()
        for place in range(len(rows)):
            w[rows[place]] = row_weights[place]
        if not inherits:
            for label in range(n_classes + 1):
                for flag in touched[:n_touched]:
                    histogram[label, flag] = 0
            n_touched = n_active = _count_flags(flags, rows, y, w, histogram, touched)
            active[:n_active] = touched[:n_active]
        size = splits.numeric_splits(numeric, sorted_entries, len(rows), counts[node], y, w, min_leaf, table, found, 0)
        size, n_active = splits.flag_splits(
            flags.features, histogram, active[:n_active], counts[node], min_leaf, table, found, size
        )
        size = splits.nominal_splits(index, rows, counts[node], y, w, min_leaf, table, found, size)
        best = splits.choose(found[:size], index.in_average) if _may_split(counts[node], min_leaf) else -1
        if best < 0:
            leaves.append((node, rows, row_weights))
            continue

        feature = int(found[best, splits.FEATURE])
        n_children = max(2, index.n_values[feature])
        threshold = (
            _threshold(numeric, found[best]) if index.n_values[feature] == 0 else 0.5 if n_children == 2 else np.nan
        )
        tests[node] = (feature, threshold, len(tests), n_children)
        parts, has_gaps = _partition(cells, rows, row_weights, feature, threshold, n_children)
        largest = int(np.argmax(np.array([len(part) for part, _ in parts])))
        for part, part_weights in parts:
            counts.append(_class_counts(part, part_weights, y, n_classes))
            tests.append((0, np.nan, 0, 0))
        first = tests[node][2]
        hands_down = not has_gaps and _may_split(counts[first + largest], min_leaf)
        for step in range(1, n_children + 1):
            way = (largest + step) % n_children
            part, part_weights = parts[way]
            if hands_down and way != largest:
                _uncount_flags(flags, part, y, w, histogram)
            if _may_split(counts[first + way], min_leaf):
                pending.append(
                    (first + way, part, part_weights, _only(part, sorted_entries, marks), hands_down and way == largest)
                )
            else:
                leaves.append((first + way, part, part_weights))

    return _as_nodes(tests, counts), leaves


@numba.njit(cache=True, nogil=True)
def _as_nodes(tests: Any, counts: Any) -> Nodes:
    size = len(tests)
    feature, first_child, n_children = np.empty(size, np.intp), np.empty(size, np.intp), np.empty(size, np.intp)
    threshold, table = np.empty(size), np.empty((size, len(counts[0])))
    for node in range(size):
        feature[node], threshold[node], first_child[node], n_children[node] = tests[node]
        for label in range(table.shape[1]):
            table[node, label] = counts[node][label]
    return Nodes(feature, threshold, first_child, n_children, table)


@numba.njit(cache=True, nogil=True)
def _may_split(counts: np.ndarray, min_leaf: int) -> bool:
    return counts.sum() >= 2 * min_leaf - SMALL and counts.sum() - counts.max() > SMALL


@numba.njit(cache=True, nogil=True)
def _class_counts(rows: np.ndarray, weights: np.ndarray, y: np.ndarray, n_classes: int) -> np.ndarray:
    counts = np.zeros(n_classes, weights.dtype)
    for place in range(len(rows)):
        counts[y[rows[place]]] += weights[place]
    return counts


@numba.njit(cache=True, nogil=True)
def _count_flags(
    flags: Any, rows: np.ndarray, y: np.ndarray, w: np.ndarray, histogram: np.ndarray, touched: np.ndarray
) -> int:
    """Also lists in `touched` the flags that any of the rows has, and returns how many they are."""
    size, sums = np.uint64(0), np.uint64(len(histogram) - 1)
    for row in rows:
        label, weight = y[row], w[row]
        for entry in range(flags.starts[row], flags.starts[row + 1]):
            flag = flags.raised[np.uint64(entry)]
            touched[size] = flag
            size += np.uint64(histogram[sums, flag] == 0)
            histogram[sums, flag] += weight
            histogram[label, flag] += weight
    return int(np.intp(size))


@numba.njit(cache=True, nogil=True)
def _uncount_flags(flags: Any, rows: np.ndarray, y: np.ndarray, w: np.ndarray, histogram: np.ndarray) -> None:
    sums = np.uint64(len(histogram) - 1)
    for row in rows:
        label, weight = y[row], w[row]
        for entry in range(flags.starts[row], flags.starts[row + 1]):
            flag = flags.raised[np.uint64(entry)]
            histogram[sums, flag] -= weight
            histogram[label, flag] -= weight


@numba.njit(cache=True, nogil=True)
def _threshold(numeric: Any, split: np.ndarray) -> float:
    """The largest training value up to the middle of the cut, so that the tree shows values that occur."""
    place = int(split[splits.PLACE])
    span = slice(numeric.starts[place], numeric.starts[place + 1])
    entries, values, zero_key = numeric.entries[span], numeric.values[span], numeric.zero_keys[place]
    low, high = [
        0.0 if key == zero_key else values[np.searchsorted(entries, np.uint64(key) << HALF)]
        for key in split[splits.LOW_KEY : splits.HIGH_KEY + 1]
    ]
    middle = low / 2 + high / 2 + SMALL
    if not middle < high:
        return low
    below = np.searchsorted(values, middle, side="right")
    return max(values[below - 1] if below else low, 0.0 if zero_key >= 0 and middle >= 0 else low)


@numba.njit(cache=True, nogil=True)
def _partition(
    cells: Cells, rows: np.ndarray, weights: np.ndarray, feature: int, threshold: float, n_children: int
) -> Any:
    """Each child's rows and weights, and whether any row, its value missing, was shared out among them."""
    ways, sizes = np.empty(len(rows), np.intp), np.zeros(n_children + 1, np.intp)
    if cells.bit_row[feature] >= 0:
        bits, ones = cells.bits[cells.bit_row[feature]], 0
        for place in range(len(rows)):
            ways[place] = bits[rows[place] >> 3] >> (rows[place] & 7) & 1
            ones += ways[place]
        sizes[0], sizes[1] = len(rows) - ones, ones
    else:
        for place in range(len(rows)):
            ways[place] = branch(cell(cells, np.intp(rows[place]), feature), threshold, n_children)
            sizes[ways[place]] += 1
    ends = np.cumsum(sizes) - sizes
    sorted_rows, sorted_weights = np.empty_like(rows), np.empty_like(weights)
    for place in range(len(rows)):
        target = np.uint64(ends[ways[place]])
        sorted_rows[target], sorted_weights[target] = rows[place], weights[place]
        ends[ways[place]] += 1
    parts, known = [], ends[-2]
    for way in range(n_children):
        own = slice(ends[way] - sizes[way], ends[way])
        if sizes[-1] and sizes[way]:
            shared = sorted_weights[known:] * (sorted_weights[own].sum() / sorted_weights[:known].sum())
            parts.append(
                (
                    np.append(sorted_rows[own], sorted_rows[known:]),
                    np.append(sorted_weights[own], shared.astype(weights.dtype)),
                )
            )
        else:  # copies, or every small leaf would keep its parent's arrays alive
            parts.append((sorted_rows[own].copy(), sorted_weights[own].copy()))
    return parts, sizes[-1] > 0


@numba.njit(cache=True, nogil=True)
def _only(rows: np.ndarray, sorted_entries: Any, marks: np.ndarray) -> Any:
    """The sorted entries of these rows, without the features that have none."""
    places, starts, entries = sorted_entries
    if not len(places):
        return sorted_entries
    marks[rows] = 1
    kept = np.empty(min(starts[-1], len(rows) * len(places)) + 1, np.uint64)
    new_places, new_starts = np.empty(len(places), np.intp), np.zeros(len(places) + 1, np.intp)
    size, count = np.uint64(0), 0
    for slot in range(len(places)):
        for position in range(starts[slot], starts[slot + 1]):
            entry = entries[np.uint64(position)]
            kept[size] = entry
            size += np.uint64(marks[entry & ROW])
        if np.intp(size) > new_starts[count]:
            new_places[count], new_starts[count + 1] = places[slot], size
            count += 1
    marks[rows] = 0
    entries = kept[: new_starts[count]]
    return new_places[:count], new_starts[: count + 1], entries.copy() if 2 * len(entries) < len(kept) else entries
