"""Rows that have a single feature, by which a label's strongest ones are found without any data."""

from collections.abc import Iterator

import numpy as np
from scipy.sparse import csr_array

from pymldr.core.feature_table import FeatureTable
from pymldr.core.schema import Attribute
from pymldr.model.parts import ModelParts
from pymldr.model.reasons.features import Feature, rows_with

_ROWS_AT_ONCE = 2000


def lone_features(parts: ModelParts) -> Iterator[tuple[str | None, list[Feature], FeatureTable, np.ndarray]]:
    """In batches: the text column, if they are words; the features; their rows; and weights for common words."""
    features = parts.preparation.features
    profile = parts.profile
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
            [Feature.of(features[at], value) for at, value in some],
            rows_with(parts, stated, {}),
            np.ones(len(some)),
        )
    for name, vocabulary in profile.vocabularies.items():
        whole_words, n_texts = vocabulary.whole_words
        for start in range(0, len(whole_words), _ROWS_AT_ONCE):
            words = whole_words[start : start + _ROWS_AT_ONCE].tolist()
            counts = n_texts[start : start + _ROWS_AT_ONCE]
            table = rows_with(parts, csr_array((len(words), len(features))), {name: words})
            yield name, [Feature(name, word, True) for word in words], table, counts / (counts + 5)


def _telling_values(feature: Attribute, quantiles: np.ndarray) -> list[float]:
    """Every category; and of a number or a date, a low and a high one."""
    if feature.is_text:
        return []
    if feature.kind == "nominal" or feature.member_of:
        return list(range(len(feature.values))) or [1]
    least, low, typical, high, most = quantiles.tolist()
    return [each for each in (low if low < typical else least, high if high > typical else most) if each != typical]
