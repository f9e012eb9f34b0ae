"""The exact reasons of our linear models: each clue's part of the margins, scaled to the score."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
from scipy import sparse
from scipy.sparse import csr_array
from scipy.special import log_expit

from pymldr.classifiers.linear.calibration import logits
from pymldr.classifiers.linear.estimators import LabelTree, LinearClassifier
from pymldr.core.arrays import dense
from pymldr.core.feature_table import FeatureTable
from pymldr.encoding.words import Words
from pymldr.model.parts import ModelParts
from pymldr.model.reasons.clues import Clue, Shares, empty_row, stated_values

NAME = "linear weights"


def suits(parts: ModelParts) -> bool:
    """Several trees rank labels apart before they are averaged, so their weights do not add up."""
    encoder, learner = parts.preparation.encoder, parts.learner
    is_linear = type(learner) in (LinearClassifier, LabelTree) and len(learner._trees) == 1
    return is_linear and encoder is not None and all(type(each) is Words for each in encoder._texts.fitted.values())


def shares(parts: ModelParts, table: FeatureTable, asked: list[np.ndarray]) -> Iterator[Shares]:
    clues, starts, changes = _changes(parts, table)
    needed = np.unique(np.concatenate(asked))
    weights, biases, curves, paths = parts.learner._paths(needed)
    at_start = weights @ dense(parts.preparation(empty_row(parts)))[0] + biases
    by_feature = csr_array(weights.T)
    for row, labels in enumerate(asked):
        own = paths[np.searchsorted(needed, labels)]  # labels × levels
        steps = dense((changes[starts[row] : starts[row + 1]] @ by_feature)[:, own.ravel()])
        steps = steps.reshape(len(steps), *own.shape)
        margins = np.array([at_start[own], at_start[own] + steps.sum(axis=0)])
        # A score is the product of its path's probabilities, so it is their logarithms that add up.
        logs = log_expit(logits(margins, curves[:, own]))
        scores = np.exp(logs.sum(axis=2))
        values = (steps * _slope(logs, margins)).sum(axis=2) * _slope(scores, logs.sum(axis=2))
        yield Shares(labels, clues[starts[row] : starts[row + 1]], values, scores[0])


def _slope(heights: np.ndarray, places: np.ndarray) -> np.ndarray:
    """Of the line between two points of a rising curve. Parts that are scaled by it add up to the curve's rise."""
    rise, run = heights[1] - heights[0], places[1] - places[0]
    return np.maximum(rise / np.where(run == 0, 1, run), 1e-12)  # which keeps their order where the curve is flat


def _changes(parts: ModelParts, table: FeatureTable) -> tuple[list[Clue], np.ndarray, csr_array]:
    """All rows' clues, where each row's start, and what each clue adds to the numbers of an empty row."""
    encoder = parts.preparation.encoder
    assert encoder is not None
    stated, sources = stated_values(parts, table).tocoo(), encoder._sources()
    clues = [Clue.of(table.attributes[place], value) for place, value in zip(stated.col, stated.data, strict=True)]
    wordless = replace(table, texts={name: np.full(len(table), "", object) for name in table.texts})
    head = csr_array(parts.preparation(wordless))[:, : len(sources)]
    start = csr_array(parts.preparation(empty_row(parts)))[:, : len(sources)]
    moved = (head - csr_array(np.ones((len(table), 1))) @ start).tocoo()
    keys, wanted = (
        rows.astype(np.int64) * table.shape[1] + places
        for rows, places in ((stated.row, stated.col), (moved.row, sources[moved.col]))
    )
    is_stated = np.isin(wanted, keys)
    cells = np.searchsorted(keys, wanted[is_stated]), moved.col[is_stated]
    blocks, rows = [csr_array((moved.data[is_stated], cells), (len(clues), len(sources)))], [stated.row]
    for name, words in encoder._texts.fitted.items():
        places, found, block = words.by_word([each or "" for each in table.texts[name]])
        clues, blocks, rows = clues + [Clue(name, word, True) for word in found], [*blocks, block], [*rows, places]
    order = np.argsort(owners := np.concatenate(rows), kind="stable")
    changes = csr_array(sparse.block_diag(blocks, "csr"))[order]
    return [clues[place] for place in order], np.searchsorted(owners[order], np.arange(len(table) + 1)), changes
