"""Mending a split in which some part lacks a label that has rows enough for all."""

import numpy as np
from scipy.sparse import csr_array

from pymldr.model_selection.stratification import one_hot

_ROUNDS = 30
_CANDIDATES = 40


def covering(labels: csr_array, parts: np.ndarray, items: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Swaps items, which are rows or groups, so that the parts keep their sizes as far as the groups allow."""
    table = csr_array((one_hot(items).T.astype(np.int64) @ labels) > 0)
    part_of, sizes = np.zeros(table.shape[0], np.intp), np.bincount(items)
    part_of[items] = parts
    n_parts, holders = parts.max() + 1, table.tocsc()
    counts = (one_hot(part_of).T.astype(np.int64) @ table).toarray()
    totals = counts.sum(axis=0)
    is_due = totals >= n_parts

    def labels_of(item: int) -> np.ndarray:
        own = table.indices[table.indptr[item] : table.indptr[item + 1]]
        return own[is_due[own]]

    def cost(item: int, target: int) -> int:
        """The gaps that moving it opens, less those that it fills."""
        own = labels_of(item)
        return int((counts[part_of[item], own] == 1).sum() - (counts[target, own] == 0).sum())

    def move(item: int, target: int) -> None:
        counts[part_of[item], labels_of(item)] -= 1
        counts[target, labels_of(item)] += 1
        part_of[item] = target

    best, fewest, tried = part_of.copy(), np.inf, 0
    for _ in range(_ROUNDS):
        gaps = np.argwhere((counts == 0) & is_due)
        if len(gaps) < fewest:
            best, fewest = part_of.copy(), len(gaps)
        if not fewest or (tried := tried + len(gaps)) > 2 * is_due.sum() + 1000:
            break
        members = [np.flatnonzero(part_of == part) for part in range(n_parts)]
        for part, label in gaps[np.argsort(totals[gaps[:, 1]], kind="stable")]:
            if counts[part, label]:
                continue
            donors = rng.permutation(holders.indices[holders.indptr[label] : holders.indptr[label + 1]])[:_CANDIDATES]
            giver = min(donors, key=lambda item: (cost(item, part), sizes[item]))
            change, source = cost(giver, part), part_of[giver]
            move(giver, part)
            others = [
                item for item in rng.choice(members[part], _CANDIDATES) if part_of[item] == part and item != giver
            ]
            others.sort(key=lambda item: abs(sizes[item] - sizes[giver]))
            taker = next((item for item in others if cost(item, source) <= 0), None)
            taker = min(others, key=lambda item: cost(item, source), default=None) if taker is None else taker
            # A swap that only moves a gap is kept too, as the next round may close that one.
            move(*((giver, source) if taker is None or change + cost(taker, source) > 0 else (taker, source)))
    return best[items]
