"""The information gain and gain ratio of every way to split one node.

Weights are integers when no value is missing, and n·log₂n is then read from a table. Entropies here are in bits times
the node's weight.

This package's compiled code is plain loops over arrays that are mostly made outside: within it, each NumPy function,
array expression or assignment to a slice would add up to a second to the first fit.
"""

from typing import Any

import numpy as np

from pymldr.classifiers.c45.table import KEY_GAP
from pymldr.learning.compiling import compiled

SMALL = 1e-6  # Weka's tolerance in comparisons
ROW = np.uint64(0xFFFFFFFF)
HALF = np.uint64(32)

# A candidate. A numeric one also has its feature's place among the numeric, and the keys on both sides of the cut.
SPLIT = np.dtype(
    [
        ("feature", np.intp),
        ("gain", float),
        ("ratio", float),
        ("place", np.intp),
        ("low_key", np.intp),
        ("high_key", np.intp),
    ]
)


@compiled(inner=True)
def sum_of(counts: np.ndarray) -> Any:
    total = 0
    for count in counts:
        total += count
    return total


@compiled(inner=True)
def misfits(counts: np.ndarray) -> float:
    """The weight outside the largest class."""
    total = most = 0.0
    for count in counts:
        total, most = total + count, count if count > most else most
    return total - most


@compiled(inner=True)
def nlogn(table: np.ndarray, n: Any) -> float:
    if isinstance(n, float):
        return n * np.log2(n) if n >= SMALL else 0.0
    return table[np.uint64(n)]


@compiled(inner=True)
def _record(split: Any, feature: int, gain: float, split_entropy: float, total: Any) -> None:
    split.feature, split.gain = feature, gain
    split.ratio = gain * total / split_entropy if split_entropy > SMALL else 0.0


@compiled(inner=True)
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
    tally: np.ndarray,
    terms: np.ndarray,
    merged: np.ndarray,
) -> int:
    """`y` and `w` end with a spare row for each class, which stands for all its rows that are 0 in a sparse feature.

    As in the functions below, the arrays that come last are room to work in.
    """
    places, starts, entries = node
    n_classes, total = len(counts), sum_of(counts)
    spare = len(y) - n_classes
    known, left = tally[0], tally[1]
    for slot in range(len(places)):
        source, first, last = entries, starts[slot], starts[slot + 1]
        for each in range(n_classes):
            known[each], left[each] = counts[each], 0
        if last - first < n_rows:
            for entry in range(first, last):
                left[y[entries[entry] & ROW]] += w[entries[entry] & ROW]
            zero_key = numeric.zero_keys[places[slot]]
            for each in range(n_classes):
                if zero_key < 0:
                    known[each] = left[each]
                w[spare + each], left[each] = counts[each] - left[each], 0
            if zero_key >= 0:
                last = _with_zeros(entries, first, last, np.uint64(zero_key) << HALF, w, spare, merged)
                source, first = merged, 0
        known_total, inner = known[0] * 0, 0.0
        for each in range(n_classes):
            terms[each] = nlogn(table, known[each])
            inner += terms[each]
            known_total += known[each]
        least = max(np.float64(min_leaf), min(25.0, 0.1 * known_total / n_classes)) - SMALL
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
        gain = (before - best - np.log2(n_cuts or 1)) / total
        if gain > SMALL:
            parts = nlogn(table, best_left) + nlogn(table, known_total - best_left) + nlogn(table, total - known_total)
            split = found[count]
            _record(split, numeric.features[places[slot]], gain, nlogn(table, total) - parts, total)
            split.place = places[slot]
            split.low_key, split.high_key = source[best_entry] >> HALF, source[best_entry + 1] >> HALF
            count += 1
    return count


@compiled(inner=True)
def _with_zeros(
    entries: np.ndarray, first: int, last: int, zero: Any, w: np.ndarray, spare: int, merged: np.ndarray
) -> int:
    size = 0
    while first < last and entries[first] < zero:
        merged[size] = entries[first]
        first, size = first + 1, size + 1
    for row in range(spare, len(w)):
        if w[row] > SMALL:
            merged[size] = zero | np.uint64(row)
            size += 1
    for place in range(last - first):
        merged[np.uint64(size + place)] = entries[np.uint64(first + place)]
    return size + last - first


@compiled(inner=True)
def flag_splits(
    features: np.ndarray,
    histogram: np.ndarray,
    active: np.ndarray,
    n_active: int,
    counts: np.ndarray,
    min_leaf: int,
    table: np.ndarray,
    found: np.ndarray,
    inner: np.ndarray,
) -> int:
    """Moves the flags that can still split to the front of `active`, begins `found` with them, and returns how many.

    `histogram` has a row for each class, and their sum last.
    """
    total, kept = sum_of(counts), 0
    for place in range(n_active):
        flag = active[kept] = active[place]
        kept += (histogram[-1, flag] >= min_leaf - SMALL) & (total - histogram[-1, flag] >= min_leaf - SMALL)
        inner[place] = 0
    before = nlogn(table, total)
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
        gain = saved / total if saved > SMALL else 0.0
        _record(found[place], features[active[place]], gain, nlogn(table, total) - parts, total)
    return kept


@compiled(inner=True)
def nominal_splits(
    nominals: Any,
    n_values: np.ndarray,
    rows: np.ndarray,
    counts: np.ndarray,
    y: np.ndarray,
    w: np.ndarray,
    min_leaf: int,
    table: np.ndarray,
    found: np.ndarray,
    count: int,
    tally: np.ndarray,
) -> int:
    total = sum_of(counts)
    for place in range(len(nominals.features)):
        feature, codes = nominals.features[place], nominals.codes[place]
        for value in range(-1, n_values[feature]):  # missing values fall in the last row
            for label in range(len(counts)):
                tally[value, label] = 0
        for row in rows:
            tally[codes[row], y[row]] += w[row]
        parts, inner, big_enough = 0.0, 0.0, 0
        for value in range(n_values[feature]):
            size = sum_of(tally[value])
            parts += nlogn(table, size)
            big_enough += size >= min_leaf - SMALL
            for label in range(len(counts)):
                inner += nlogn(table, tally[value, label])
        if big_enough >= 2:
            unknown = sum_of(tally[-1])
            saved = nlogn(table, total - unknown) - parts + inner
            for label in range(len(counts)):
                saved -= nlogn(table, counts[label] - tally[-1, label])
            split_entropy = nlogn(table, total) - parts - nlogn(table, unknown)
            _record(found[count], feature, saved / total if saved > SMALL else 0.0, split_entropy, total)
            count += 1
    return count


@compiled(inner=True)
def choose(found: np.ndarray, size: int, in_average: np.ndarray) -> int:
    """The best gain ratio among the splits of at least average gain, the earliest feature if tied; -1 if none."""
    gains, counted = 0.0, 0
    for each in range(size):
        if in_average[found[each].feature]:
            gains, counted = gains + found[each].gain, counted + 1
    best, best_ratio = -1, 0.0
    least = gains / counted - 1e-3 if counted else np.inf
    for each in range(size):
        lead = found[each].ratio - best_ratio
        if lead >= -SMALL and found[each].gain >= least:  # noqa: SIM102
            if lead > SMALL or (best >= 0 and found[each].feature < found[best].feature):
                best, best_ratio = each, found[each].ratio
    return best
