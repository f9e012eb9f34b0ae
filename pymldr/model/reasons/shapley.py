"""Reasons for any learner: Shapley values, sampled by adding a row's features in random orders and their reverses."""

from collections.abc import Iterator

import numpy as np
from scipy.sparse import csr_array

from pymldr.core.arrays import dense
from pymldr.core.feature_table import FeatureTable
from pymldr.encoding.words import WORD
from pymldr.model.parts import ModelParts
from pymldr.model.reasons.features import Contributions, Feature, rows_with, stated_values, word_of

NAME = "sampled Shapley values"
_ROWS_SCORED = 1000  # for each row that is explained, unless one order and its reverse take more
_MOST_ORDERS = 16
_ROWS_AT_ONCE = 1024


def contributions(parts: ModelParts, table: FeatureTable, asked: list[np.ndarray]) -> Iterator[Contributions]:
    stated = stated_values(parts, table)
    for row, labels in enumerate(asked):
        own = slice(*stated.indptr[row : row + 2])
        texts = {name: text[row] for name, text in table.texts.items() if text[row]}
        if len(labels):
            yield _Row(parts, stated.indices[own], stated.data[own], texts).contributions(labels)
        else:
            yield Contributions(labels, [], np.empty((0, 0)), np.empty(0))


class _Row:
    def __init__(self, parts: ModelParts, places: np.ndarray, values: np.ndarray, texts: dict[str, str]) -> None:
        self._parts = parts
        self._places = places
        self._values = values
        features = parts.preparation.features
        self._features = [Feature.of(features[place], value) for place, value in zip(places, values, strict=True)]
        # A text is cut after each word, so that what stands between words goes with them.
        self._pieces: dict[str, list[tuple[int, str]]] = {}
        for name, text in texts.items():
            words = list(WORD.finditer(text))
            distinct = dict.fromkeys(word_of(each[0]) for each in words)
            numbers = {word: len(self._features) + place for place, word in enumerate(distinct)}
            cuts = [0, *(each.start() for each in words[1:]), len(text)]
            self._pieces[name] = [(numbers[word_of(w[0])], text[cuts[at] : cuts[at + 1]]) for at, w in enumerate(words)]
            self._features += [Feature(name, word, True) for word in distinct]

    def contributions(self, labels: np.ndarray) -> Contributions:
        size = len(self._features)
        rng = np.random.default_rng(0)
        n_orders = min(max(_ROWS_SCORED // (2 * size + 2), 1), _MOST_ORDERS)
        turns = np.array([rng.permutation(size) for _ in range(n_orders)], int).reshape(n_orders, size)
        turns = np.vstack([turns, size - 1 - turns])  # orders × features: when each feature is added
        orders, steps = np.divmod(np.arange(len(turns) * (size + 1)), size + 1)
        parts = [slice(start, start + _ROWS_AT_ONCE) for start in range(0, len(orders), _ROWS_AT_ONCE)]
        scores = np.vstack([self._scores(turns[orders[part]] < steps[part, None], labels) for part in parts])
        gains = np.diff(scores.reshape(len(turns), size + 1, len(labels)), axis=1)
        return Contributions(
            labels, self._features, np.take_along_axis(gains, turns[..., None], 1).mean(axis=0), scores[0]
        )

    def _scores(self, is_there: np.ndarray, labels: np.ndarray) -> np.ndarray:
        rows, places = np.nonzero(is_there[:, : len(self._places)])
        shape = (len(is_there), len(self._parts.preparation.features))
        values = csr_array((self._values[places], (rows, self._places[places])), shape)
        texts = {
            name: ["".join(piece for feature, piece in pieces if own[feature]) for own in is_there.tolist()]
            for name, pieces in self._pieces.items()
        }
        return dense(self._parts.scores(rows_with(self._parts, values, texts))[:, labels]).astype(float)
