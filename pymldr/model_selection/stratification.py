"""Iterative stratification (Sechidis, Tsoumakas and Vlahavas 2011), on a sparse table of strata.

A stratum is a label, a pair of labels (the second order of Szymański and Kajdanowicz 2017) or a labelset. Unlike in the
papers, a part takes no more rows than it should have, and random swaps then mend what that has cost.
"""

from typing import Any, Literal

import numpy as np
import pandas as pd
from scipy.sparse import csr_array

from pymldr.core.errors import counted
from pymldr.core.labelsets import Labelsets
from pymldr.core.memory import require_memory
from pymldr.learning.compiling import compiled

Method = Literal["iterative", "second_order", "labelset", "random"]

_SWAPS_PER_ITEM = 100
_MOST_SWAP_WORK = 1_500_000  # in table entries, which bounds the time on large data
_DONE = np.iinfo(np.int64).max


def assign_parts(
    labels: csr_array, shares: np.ndarray, method: Method, groups: Any, rng: np.random.Generator
) -> np.ndarray:
    """The part of each row."""
    n_rows = labels.shape[0]
    item_of_row = np.arange(n_rows) if groups is None else group_codes(groups, n_rows)
    sizes = np.bincount(item_of_row)
    if len(sizes) < len(shares):
        have = counted(len(sizes), "row" if groups is None else "group")
        raise ValueError(f"cannot make {len(shares)} parts of {have}; ask for fewer parts.")
    if method == "random":
        return _at_random(sizes, shares, rng)[item_of_row]
    strata = _strata(labels, method)
    if groups is not None:
        strata = csr_array(one_hot(item_of_row).T.astype(float) @ strata)
    order = rng.permutation(len(sizes))
    order = order[np.argsort(-sizes[order], kind="stable")]  # small groups last, to fill the gaps
    table, sizes = strata[order].astype(float), sizes[order].astype(float)
    totals = np.asarray(table.sum(axis=0), dtype=float)
    lacking, room = np.outer(totals, shares), _part_sizes(n_rows, shares).astype(float)
    rows = (table.indptr.astype(np.intp), table.indices.astype(np.intp), table.data)
    weights = 1 / np.maximum(totals, 1)

    parts = _deal(table, rows, sizes, lacking, room, weights, rng)
    n_swaps = min(_SWAPS_PER_ITEM * len(sizes), int(_MOST_SWAP_WORK / (1 + table.nnz / len(sizes))))
    candidates, size_weight = rng.integers(len(sizes), size=(n_swaps, 2)), max(1, len(totals)) / n_rows
    _swap(rows, sizes, lacking, room, weights, size_weight, shares, parts, candidates, np.zeros(len(totals)))
    for empty in np.setdiff1d(np.arange(len(shares)), parts):  # very uneven groups can starve a part
        parts[np.flatnonzero(np.bincount(parts)[parts] > 1)[-1]] = empty
    return parts[np.argsort(order)][item_of_row]


def one_hot(codes: np.ndarray) -> csr_array:
    return csr_array(
        (np.ones(len(codes), np.int8), codes, np.arange(len(codes) + 1)), (len(codes), codes.max(initial=0) + 1)
    )


def group_codes(groups: Any, n_rows: int) -> np.ndarray:
    if np.ndim(groups) != 1 or len(groups) != n_rows:
        raise ValueError(
            f"groups must have one value for each of the {n_rows:,} rows, but has the shape {np.shape(groups)}."
        )
    codes = pd.factorize(pd.Series(groups))[0]
    if (codes < 0).any():
        raise ValueError(
            f"row {codes.argmin()} has no group; fill it in, with a value of its own if it belongs to none."
        )
    return codes


def _part_sizes(n_rows: int, shares: np.ndarray) -> np.ndarray:
    """By largest remainder, and at least 1."""
    sizes = np.maximum(1, np.floor(n_rows * shares + 1e-9)).astype(int)
    while (spare := n_rows - sizes.sum()) != 0:
        shortfall = n_rows * shares - sizes
        sizes[shortfall.argmax() if spare > 0 else np.where(sizes > 1, shortfall, np.inf).argmin()] += np.sign(spare)
    return sizes


def _at_random(sizes: np.ndarray, shares: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """The items stand in a random row, which is cut into the parts. None of those stays empty."""
    order = rng.permutation(len(sizes))
    middles = np.cumsum(sizes[order]) - sizes[order] / 2
    cuts = np.searchsorted(middles, np.cumsum(_part_sizes(sizes.sum(), shares))[:-1])
    n_before = np.arange(1, len(shares))
    cuts = np.maximum.accumulate((cuts - n_before).clip(0, len(sizes) - len(shares))) + n_before
    return np.searchsorted(cuts, np.argsort(order), side="right")


def _strata(labels: csr_array, method: Method) -> csr_array:
    if method == "labelset":
        return one_hot(Labelsets.of(labels).of_instance)
    if method == "iterative":
        return labels
    counts = np.diff(labels.indptr).astype(np.intp)
    starts = np.append(0, np.cumsum(counts * (counts + 1) // 2))
    require_memory(64 * starts[-1], f"the {starts[-1]:,} label pairs of all rows", "stratify by the first order.")
    # Each label is paired with itself and with those after it in its row.
    partners = np.repeat(labels.indptr[1:], counts) - np.arange(labels.nnz)
    first = np.repeat(np.arange(labels.nnz), partners)
    second = first + np.arange(len(first)) - np.repeat(np.cumsum(partners) - partners, partners)
    codes, pairs = pd.factorize(labels.indices[first].astype(np.int64) * labels.shape[1] + labels.indices[second])
    return csr_array((np.ones(len(codes), np.int8), codes, starts), (labels.shape[0], len(pairs)))


def _deal(
    table: csr_array, rows: Any, sizes: np.ndarray, lacking: np.ndarray, room: np.ndarray, weights: np.ndarray, rng: Any
) -> np.ndarray:
    """Take the stratum with the fewest items left, and give each to the part that lacks that stratum most."""
    by_stratum = table.tocsc()
    columns = (by_stratum.indptr.astype(np.intp), by_stratum.indices.astype(np.intp))
    counts = np.diff(by_stratum.indptr).astype(np.int64)
    by_rank = np.argsort(rng.random(len(counts)), kind="stable")  # breaks ties between strata
    tree = np.tile(counts * len(counts) + np.argsort(by_rank), 2)
    reasons, turns, parts = np.full((3, len(sizes)), -1, np.intp)
    n_taken = _take_turns(rows, columns, tree, by_rank, reasons, turns)
    turns[n_taken:] = np.flatnonzero(reasons < 0)
    first_parts = (rng.random(len(sizes)) * len(room)).astype(np.intp)
    _place(turns, reasons, first_parts, rows, sizes, lacking, room, weights, parts)
    return parts


# Plain loops over arrays made outside: at first use, a NumPy or heapq function within one takes seconds to compile.


@compiled
def _take_turns(
    rows: Any, columns: Any, tree: np.ndarray, by_rank: np.ndarray, reasons: np.ndarray, turns: np.ndarray
) -> int:
    """Lists in `turns` the items that have a stratum, and in `reasons` the stratum for which each is taken.

    The second half of `tree` has each stratum's items left * n_strata + rank. A node above is the least of its two.
    """
    starts, strata, _ = rows
    item_starts, items = columns
    n_strata, n_taken = len(by_rank), 0
    for node in range(n_strata - 1, 0, -1):
        tree[node] = min(tree[2 * node], tree[2 * node + 1])
    for _ in range(n_strata):
        stratum = by_rank[tree[1] % n_strata]
        for place in range(item_starts[stratum], item_starts[stratum + 1]):
            item = items[place]
            if reasons[item] < 0:
                reasons[item], turns[n_taken] = stratum, item
                n_taken += 1
                for entry in range(starts[item], starts[item + 1]):
                    node = n_strata + strata[entry]
                    tree[node] -= n_strata
                    while node > 1 and tree[node] < tree[node // 2]:
                        tree[node // 2] = tree[node]
                        node //= 2
        node = n_strata + stratum
        tree[node] = _DONE
        while node > 1:
            node //= 2
            tree[node] = min(tree[2 * node], tree[2 * node + 1])
    return n_taken


@compiled
def _place(
    turns: np.ndarray,
    reasons: np.ndarray,
    first_parts: np.ndarray,
    rows: Any,
    sizes: np.ndarray,
    lacking: np.ndarray,
    room: np.ndarray,
    weights: np.ndarray,
    parts: np.ndarray,
) -> None:
    starts, strata, amounts = rows
    for turn in range(len(turns)):
        item, most_room = turns[turn], -np.inf
        for part in range(len(room)):
            most_room = max(most_room, room[part])
        needed = min(sizes[item] / 2, most_room)
        best, chosen = (-np.inf, -np.inf, -np.inf), 0
        for step in range(len(room)):
            part = (first_parts[turn] + step) % len(room)
            if room[part] >= needed:
                others = 0.0
                for entry in range(starts[item], starts[item + 1]):
                    others += lacking[strata[entry], part] * weights[strata[entry]]
                merit = (np.rint(lacking[reasons[item], part] * 1e6) if reasons[item] >= 0 else 0.0, others, room[part])
                if merit > best:
                    best, chosen = merit, part
        parts[item] = chosen
        room[chosen] -= sizes[item]
        for entry in range(starts[item], starts[item + 1]):
            lacking[strata[entry], chosen] -= amounts[entry]


@compiled
def _swap(
    rows: Any,
    sizes: np.ndarray,
    lacking: np.ndarray,
    room: np.ndarray,
    weights: np.ndarray,
    size_weight: float,
    shares: np.ndarray,
    parts: np.ndarray,
    candidates: np.ndarray,
    moved: np.ndarray,
) -> None:
    """Swap two items wherever that lowers the chi-squared distance of the parts from what they should hold."""
    starts, strata, amounts = rows
    for one, other in candidates:
        source, target = parts[one], parts[other]
        if source == target:
            continue
        for item, sign in ((one, 1.0), (other, -1.0)):
            for entry in range(starts[item], starts[item + 1]):
                moved[strata[entry]] += sign * amounts[entry]
        net = sizes[one] - sizes[other]
        change = (
            size_weight * net * ((net + 2 * room[source]) / shares[source] + (net - 2 * room[target]) / shares[target])
        )
        for item, sign in ((one, 1.0), (other, -1.0)):
            for entry in range(starts[item], starts[item + 1]):
                stratum = strata[entry]
                amount = moved[stratum]
                both = (amount + 2 * lacking[stratum, source]) / shares[source]
                both += (amount - 2 * lacking[stratum, target]) / shares[target]
                change += weights[stratum] * sign * amounts[entry] * both
        for item, sign in ((one, 1.0), (other, -1.0)):
            for entry in range(starts[item], starts[item + 1]):
                moved[strata[entry]] = 0
                if change < -1e-9:
                    lacking[strata[entry], source] += sign * amounts[entry]
                    lacking[strata[entry], target] -= sign * amounts[entry]
        if change < -1e-9:
            parts[one], parts[other] = target, source
            room[source] += net
            room[target] -= net
