"""The information gain and gain ratio of every way to split one node.

Weights are integers when no value is missing, and n·log₂n is then read from a table. Entropies here are in bits times
the node's weight.
"""

from typing import Any

import numba
import numpy as np

from pymldr.classifiers.c45.table import KEY_GAP

SMALL = 1e-6  # Weka's tolerance in comparisons
ROW = np.uint64(0xFFFFFFFF)
HALF = np.uint64(32)

# The columns of the table of candidate splits.
FEATURE, GAIN, RATIO, PLACE, LOW_KEY, HIGH_KEY = range(6)


@numba.njit(cache=True, nogil=True)
def nlogn(table: np.ndarray, n: Any) -> float:
    if isinstance(n, float):
        return n * np.log2(n) if n >= SMALL else 0.0
    return table[np.uint64(n)]


@numba.njit(cache=True, nogil=True, inline="always")
def _record(found: np.ndarray, count: int, feature: int, gain: float, split_entropy: float, total: Any) -> None:
    found[count, FEATURE], found[count, GAIN] = feature, gain
    found[count, RATIO] = gain * total / split_entropy if split_entropy > SMALL else 0.0


@numba.njit(cache=True, nogil=True)
def numeric_splits(
    numeric: Any,
    node: Any,
    n_rows: int,
    counts: np.ndarray,
    y: np.ndarray,
    w: np.ndarray,
    min_leaf: int,
    table: np.ndarray,
    found: np.ndarray,
    count: int,
) -> int:
    """`y` and `w` end with a spare row for each class, which stands for all its rows that are 0 in a sparse feature."""
    places, starts, entries = node
    n_classes, total = len(counts), counts.sum()
    spare = len(y) - n_classes
    known, left, terms = counts.copy(), counts.copy(), np.empty(n_classes)
    merged = np.empty(n_rows + n_classes, np.uint64)
    for slot in range(len(places)):
        source, first, last = entries, starts[slot], starts[slot + 1]
        for each in range(n_classes):
            known[each], left[each] = counts[each], 0
        if last - first < n_rows:
            for entry in range(first, last):
                left[y[entries[entry] & ROW]] += w[entries[entry] & ROW]
            zero_key = numeric.zero_keys[places[slot]]
            if zero_key < 0:
                known[:] = left
            else:
                w[spare:] = counts - left
                last = _with_zeros(entries[first:last], np.uint64(zero_key), w, spare, merged)
                source, first = merged, 0
            left[:] = 0
        known_total, inner = known[0] * 0, 0.0
        for each in range(n_classes):
            terms[each] = nlogn(table, known[each])
            inner += terms[each]
            known_total += known[each]
        least = max(min_leaf, min(25.0, 0.1 * known_total / n_classes)) - SMALL
        before = nlogn(table, known_total) - inner
        best, best_entry, best_left, n_cuts, n_left = before, -1, known_total, 0, known_total * 0
        margin, most = SMALL * total, known_total - least
        for position in range(first, last - 1):
            entry = source[np.uint64(position)]
            row = entry & ROW
            label, weight = y[row], w[row]
            moved = left[label] + weight
            left[label] = moved
            n_left += weight
            term = nlogn(table, moved) + nlogn(table, known[label] - moved)
            inner += term - terms[label]
            terms[label] = term
            is_cut = (
                ((source[np.uint64(position + 1)] >> HALF) - (entry >> HALF) > KEY_GAP)
                & (least <= n_left)
                & (n_left <= most)
            )
            n_cuts += is_cut
            after = nlogn(table, n_left) + nlogn(table, known_total - n_left) - inner
            if after < best - margin and is_cut:
                best, best_entry, best_left = after, position, n_left
        # The choice among the cuts costs bits too.
        gain = (before - best - np.log2(max(n_cuts, 1))) / total
        if gain > SMALL:
            parts = nlogn(table, best_left) + nlogn(table, known_total - best_left) + nlogn(table, total - known_total)
            _record(found, count, numeric.features[places[slot]], gain, nlogn(table, total) - parts, total)
            found[count, PLACE] = places[slot]
            found[count, LOW_KEY], found[count, HIGH_KEY] = source[best_entry] >> HALF, source[best_entry + 1] >> HALF
            count += 1
    return count


@numba.njit(cache=True, nogil=True)
def _with_zeros(entries: np.ndarray, zero_key: Any, w: np.ndarray, spare: int, merged: np.ndarray) -> int:
    size = negatives = np.searchsorted(entries, zero_key << HALF)
    merged[:negatives] = entries[:negatives]
    for row in range(spare, len(w)):
        if w[row] > SMALL:
            merged[size] = zero_key << HALF | np.uint64(row)
            size += 1
    merged[size : size + len(entries) - negatives] = entries[negatives:]
    return size + len(entries) - negatives


@numba.njit(cache=True, nogil=True)
def flag_splits(
    features: np.ndarray,
    histogram: np.ndarray,
    active: np.ndarray,
    counts: np.ndarray,
    min_leaf: int,
    table: np.ndarray,
    found: np.ndarray,
    count: int,
) -> tuple[int, int]:
    """Also moves the flags that can still split to the front of `active`, and returns how many they are.

    `histogram` has a row for each class, and their sum last.
    """
    total, kept = counts.sum(), 0
    for flag in active:
        active[kept] = flag
        kept += (histogram[-1, flag] >= min_leaf - SMALL) & (total - histogram[-1, flag] >= min_leaf - SMALL)
    inner, before = np.zeros(kept), nlogn(table, total)
    for label in range(len(counts)):
        size = counts[label]
        if size > 0:
            before -= nlogn(table, size)
            of_class = histogram[label]
            for place in range(kept):
                inner[place] += nlogn(table, of_class[active[place]]) + nlogn(table, size - of_class[active[place]])
    for place in range(kept):
        raised = histogram[-1, active[place]]
        parts = nlogn(table, raised) + nlogn(table, total - raised)
        saved = before - parts + inner[place]
        _record(
            found,
            count + place,
            features[active[place]],
            saved / total if saved > SMALL else 0.0,
            nlogn(table, total) - parts,
            total,
        )
    return count + kept, kept


@numba.njit(cache=True, nogil=True)
def nominal_splits(
    index: Any,
    rows: np.ndarray,
    counts: np.ndarray,
    y: np.ndarray,
    w: np.ndarray,
    min_leaf: int,
    table: np.ndarray,
    found: np.ndarray,
    count: int,
) -> int:
    total = counts.sum()
    for place, feature in enumerate(index.nominals.features):
        codes = index.nominals.codes[place]
        cells = np.zeros(
            (index.n_values[feature] + 1, len(counts)), counts.dtype
        )  # missing values fall in the last row
        for row in rows:
            cells[codes[row], y[row]] += w[row]
        parts, inner, big_enough = 0.0, 0.0, 0
        for value in range(len(cells) - 1):
            size = cells[value].sum()
            parts += nlogn(table, size)
            big_enough += size >= min_leaf - SMALL
            for each in cells[value]:
                inner += nlogn(table, each)
        if big_enough >= 2:
            unknown = cells[-1].sum()
            saved = nlogn(table, total - unknown) - parts + inner
            for label in range(len(counts)):
                saved -= nlogn(table, counts[label] - cells[-1, label])
            split_entropy = nlogn(table, total) - parts - nlogn(table, unknown)
            _record(found, count, feature, saved / total if saved > SMALL else 0.0, split_entropy, total)
            count += 1
    return count


@numba.njit(cache=True, nogil=True)
def choose(found: np.ndarray, in_average: np.ndarray) -> int:
    """The best gain ratio among the splits of at least average gain, the earliest feature if tied; -1 if none."""
    gains, counted = 0.0, 0
    for each in range(len(found)):
        if in_average[int(found[each, FEATURE])]:
            gains, counted = gains + found[each, GAIN], counted + 1
    best, best_ratio = -1, 0.0
    least = gains / counted - 1e-3 if counted else np.inf
    for each in range(len(found)):
        lead = found[each, RATIO] - best_ratio
        if lead >= -SMALL and found[each, GAIN] >= least:  # noqa: SIM102
            if lead > SMALL or (best >= 0 and found[each, FEATURE] < found[best, FEATURE]):
                best, best_ratio = each, found[each, RATIO]
    return best
