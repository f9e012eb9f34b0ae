"""Rows that have a single clue, by which a label's strongest signs are found without any data."""

from collections.abc import Iterator

import numpy as np
from scipy.sparse import csr_array

from pymldr.core.feature_table import FeatureTable
from pymldr.core.schema import Attribute
from pymldr.model.parts import ModelParts
from pymldr.model.reasons.clues import Clue, rows_with

_ROWS_AT_ONCE = 2000


def lone_clues(parts: ModelParts) -> Iterator[tuple[str | None, list[Clue], FeatureTable, np.ndarray]]:
    """In batches: the text column, if they are words; the clues; their rows; and weights that favour common words."""
    features, profile = parts.preparation.features, parts.profile
    assert profile is not None
    cells = [
        (place, value)
        for place, (feature, quantiles) in enumerate(zip(features, profile.quantiles.T, strict=True))
        for value in _telling_values(feature, quantiles)
    ]
    for start in range(0, len(cells), _ROWS_AT_ONCE):
        some = cells[start : start + _ROWS_AT_ONCE]
        places, values = zip(*some, strict=True)
        stated = csr_array((np.array(values, float), places, np.arange(len(some) + 1)), (len(some), len(features)))
        yield (
            None,
            [Clue.of(features[at], value) for at, value in some],
            rows_with(parts, stated, {}),
            np.ones(len(some)),
        )
    for name, vocabulary in profile.vocabularies.items():
        signs, n_texts = vocabulary.signs
        for start in range(0, len(signs), _ROWS_AT_ONCE):
            words, counts = signs[start : start + _ROWS_AT_ONCE].tolist(), n_texts[start : start + _ROWS_AT_ONCE]
            table = rows_with(parts, csr_array((len(words), len(features))), {name: words})
            yield name, [Clue(name, word, True) for word in words], table, counts / (counts + 5)


def _telling_values(feature: Attribute, quantiles: np.ndarray) -> list[float]:
    """Every category; and of a number or a date, a low and a high one."""
    if feature.is_text:
        return []
    if feature.kind == "nominal" or feature.member_of:
        return list(range(len(feature.values))) or [1]
    least, low, typical, high, most = quantiles.tolist()
    return [each for each in (low if low < typical else least, high if high > typical else most) if each != typical]
