"""Rows that have a single feature, by which a label's strongest ones are found without any data."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from pymldr.core.arrays import dense
from pymldr.core.feature_table import FeatureTable
from pymldr.core.schema import Attribute
from pymldr.model.parts import ModelParts
from pymldr.model.reasons.features import Feature, empty_row, rows_with

_ROWS_AT_ONCE = 2000
_USUAL_WORDS = 50
_FILLER_WORDS = 2


class Probes(NamedTuple):
    """Features, a row for each, and the row that these are set against. A rare word's `weights` are small."""

    features: list[Feature]
    rows: FeatureTable
    without: FeatureTable
    weights: np.ndarray


def lone_features(parts: ModelParts) -> Iterator[Probes]:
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
        named = [Feature.of(features[at], value) for at, value in some]
        yield Probes(named, rows_with(parts, stated, {}), empty_row(parts), np.ones(len(some)))
    for name, vocabulary in profile.vocabularies.items():
        whole_words, n_texts = vocabulary.whole_words
        filler = _filler(parts, name, whole_words[:_USUAL_WORDS]) if len(whole_words) else ""
        for start in range(0, len(whole_words), _ROWS_AT_ONCE):
            words = whole_words[start : start + _ROWS_AT_ONCE].tolist()
            counts = n_texts[start : start + _ROWS_AT_ONCE]
            rows = _with_texts(parts, name, [f"{word} {filler}" for word in words])
            named = [Feature(name, word, True) for word in words]
            yield Probes(named, rows, _with_texts(parts, name, [filler]), counts / (counts + 5))


def _filler(parts: ModelParts, name: str, words: np.ndarray) -> str:
    """The common words that speak least for any label. A model may give a text of one word any score."""
    scores = dense(parts.scores(_with_texts(parts, name, words.tolist())))
    return " ".join(words[np.argsort(scores.sum(axis=1), kind="stable")[: min(_FILLER_WORDS, len(words) // 4)]])


def _with_texts(parts: ModelParts, name: str, texts: list[str]) -> FeatureTable:
    return rows_with(parts, csr_array((len(texts), len(parts.preparation.features))), {name: texts})


def _telling_values(feature: Attribute, quantiles: np.ndarray) -> list[float]:
    """Every category; and of a number or a date, a low and a high one."""
    if feature.is_text:
        return []
    if feature.kind == "nominal" or feature.member_of:
        return list(range(len(feature.values))) or [1]
    least, low, typical, high, most = quantiles.tolist()
    return [each for each in (low if low < typical else least, high if high > typical else most) if each != typical]
