"""Rows that are nearly the same, found by sorting their MinHash signatures, never by comparing all with all."""

from collections.abc import Iterator, Mapping

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.sparse import csr_array

from pymldr.core.arrays import columns_of, stack_columns
from pymldr.core.feature_table import FeatureTable
from pymldr.encoding.words import Tokens

ALIKE = 0.8  # the share of two rows' marks that both must have
_HASHES, _SORTED_BY = 24, 4
_STEPS = 20  # between a column's quartiles; numbers on one step count as equal
_PAIRS_AT_ONCE = 20_000


def words_in(table: FeatureTable) -> dict[str, Tokens]:
    """By column of free text."""
    free = (each.name for each in table.attributes if each.kind == "string")
    return {name: Tokens.of([each or "" for each in table.texts[name]]) for name in free}


def marks_of(table: FeatureTable, words: Mapping[str, Tokens]) -> csr_array:
    """Rows × marks: the words, if there are texts. Else the values, apart from one that most rows have."""
    if words:
        return csr_array(stack_columns([each.counts() for each in words.values()]) > 0)
    if sparse.issparse(table.matrix):
        cells = sparse.coo_array(table.matrix)
        rows, columns, values = cells.row, cells.col, cells.data
    else:
        found = [(np.flatnonzero(own != _commonest(own)), own) for own in map(_filled, columns_of(table.matrix))]
        rows = np.concatenate([np.empty(0, int), *(rows for rows, _ in found)])
        columns = np.repeat(np.arange(len(found)), [len(rows) for rows, _ in found])
        values = np.concatenate([np.empty(0), *(own[rows] for rows, own in found)])
    by_column = pd.Series(np.where(np.isfinite(values), values, np.nan)).groupby(columns)
    spreads = (by_column.quantile(0.75) - by_column.quantile(0.25)).reindex(columns).to_numpy()
    is_measured = np.array([each.kind in ("numeric", "date") for each in table.attributes], bool)[columns] & (
        spreads > 0
    )
    steps = np.round(values * _STEPS / np.where(is_measured, spreads, 1))
    codes = pd.factorize(_filled(np.where(is_measured, steps, values)))[0]
    marks = pd.factorize(codes * np.int64(table.shape[1]) + columns)[0]
    return csr_array((np.ones(len(rows), bool), (rows, marks)), (len(table), marks.max(initial=0) + 1))


def _filled(values: np.ndarray) -> np.ndarray:
    return np.where(np.isnan(values), -np.inf, values)


def _commonest(values: np.ndarray) -> float:
    """NaN, which equals nothing, unless half of the rows have it."""
    middle = np.partition(values, len(values) // 2)[len(values) // 2]
    return middle if 2 * np.count_nonzero(values == middle) > len(values) else np.nan


def nearest_twins(marks: csr_array, kinds: np.ndarray) -> pd.DataFrame:
    """For each `row` that has one, its nearest `twin` of another kind, and their `likeness`. A few may be missed."""
    rows = np.flatnonzero(np.diff(marks.indptr))
    marks, kinds, rng = marks[rows], kinds[rows], np.random.default_rng(0)
    codes = np.empty(0, np.int64)
    if len(rows):
        keys = (rng.integers(2**32, size=marks.shape[1], dtype=np.uint32) for _ in range(_HASHES))
        signatures = np.array([np.minimum.reduceat(each[marks.indices], marks.indptr[:-1]) for each in keys])
        whole = marks @ rng.integers(2**32, size=marks.shape[1])  # so that equal rows always stand together
        codes = np.unique(np.concatenate(list(_candidates(signatures, whole, kinds))))
    first, second = np.divmod(codes, max(len(rows), 1))
    parts = np.array_split(np.arange(len(codes)), 1 + len(codes) // _PAIRS_AT_ONCE)
    shared = np.concatenate([marks[first[part]].multiply(marks[second[part]]).sum(axis=1) for part in parts])
    sizes = np.diff(marks.indptr)
    both = {"row": rows[np.append(first, second)], "twin": rows[np.append(second, first)]}
    pairs = pd.DataFrame(both | {"likeness": np.tile(shared / (sizes[first] + sizes[second] - shared), 2)})
    pairs = pairs[pairs["likeness"] >= ALIKE].sort_values(["likeness", "row", "twin"], ascending=[False, True, True])
    return pairs.drop_duplicates("row").reset_index(drop=True)


def _candidates(signatures: np.ndarray, whole: np.ndarray, kinds: np.ndarray) -> Iterator[np.ndarray]:
    """Pairs, each as one number: in several orders, a row with the next one of another kind on either side."""
    size = len(kinds)
    for start in range(0, _HASHES, 2):
        order = np.lexsort([whole, *np.roll(signatures, -start, axis=0)[:_SORTED_BY]])
        ends = np.concatenate([[0], np.flatnonzero(np.diff(kinds[order])) + 1, [size]])
        for beyond in (ends[:-1] - 1, ends[1:]):
            places = np.repeat(beyond, np.diff(ends))
            is_there = (places >= 0) & (places < size)
            first, second = order[is_there], order[places[is_there]]
            may_be = (signatures[:, first] == signatures[:, second]).mean(axis=0) >= 0.5
            yield (np.minimum(first, second) * np.int64(size) + np.maximum(first, second))[may_be]
