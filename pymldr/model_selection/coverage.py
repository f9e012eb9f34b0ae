"""Mending a split in which some part lacks a label that has rows enough for all."""

from functools import cache

import numpy as np
from scipy.sparse import csr_array

from pymldr.model_selection.stratification import one_hot

_ROUNDS = 30
_CANDIDATES = 30
_FEW_GAPS = 200  # with more, a round that closes few of them is the last


def covering(labels: csr_array, parts: np.ndarray, items: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Swaps items, which are rows or groups, so that the parts keep their sizes as far as the groups allow."""
    table = csr_array((one_hot(items).T.astype(np.int64) @ labels) > 0)
    part_of, sizes = np.zeros(table.shape[0], np.intp), np.bincount(items)
    part_of[items] = parts
    n_parts, holders = parts.max() + 1, table.tocsc()
    start = (one_hot(part_of).T.astype(np.int64) @ table).toarray()
    totals = start.sum(axis=0)
    is_due = totals >= n_parts
    if not ((start == 0) & is_due).any():
        return parts
    counts, flags = start.tolist(), is_due.tolist()

    @cache
    def labels_of(item: int) -> list[int]:
        return [each for each in table.indices[table.indptr[item] : table.indptr[item + 1]].tolist() if flags[each]]

    def cost(item: int, target: int) -> int:
        """The gaps that moving it opens, less those that it fills."""
        here, there = counts[part_of[item]], counts[target]
        return sum((here[label] == 1) - (there[label] == 0) for label in labels_of(item))

    def move(item: int, target: int) -> None:
        for label in labels_of(item):
            counts[part_of[item]][label] -= 1
            counts[target][label] += 1
        part_of[item] = target

    def cheapest(candidates: list[int], target: int, enough: int) -> tuple[float, int]:
        found: tuple[float, int] = (np.inf, -1)
        for item in candidates:
            if (found := min(found, (cost(item, target), item)))[0] <= enough:
                break
        return found

    best, fewest = part_of.copy(), np.inf
    for _ in range(_ROUNDS):
        gaps, before = np.argwhere((np.array(counts) == 0) & is_due), fewest
        if len(gaps) < fewest:
            best, fewest = part_of.copy(), len(gaps)
        if not fewest or (fewest > _FEW_GAPS and fewest > 0.8 * before):
            break
        members = [np.flatnonzero(part_of == part) for part in range(n_parts)]
        for part, label in gaps[np.argsort(totals[gaps[:, 1]], kind="stable")].tolist():
            if counts[part][label]:
                continue
            donors = rng.permutation(holders.indices[holders.indptr[label] : holders.indptr[label + 1]])[:_CANDIDATES]
            change, giver = cheapest(donors[np.argsort(sizes[donors], kind="stable")].tolist(), part, -1)
            source, others = part_of[giver], members[part][rng.integers(len(members[part]), size=_CANDIDATES)]
            others = others[part_of[others] == part]
            others = others[np.argsort(np.abs(sizes[others] - sizes[giver]), kind="stable")]
            move(giver, part)
            loss, taker = cheapest(others.tolist(), source, 0)
            # A swap that only moves a gap is kept too, as the next round may close that one.
            move(taker if change + loss <= 0 else giver, source)
    return best[items]
