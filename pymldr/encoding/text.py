"""A table's free text as numbers."""

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np
from scipy import sparse
from sklearn import config_context
from sklearn.base import TransformerMixin, clone

from pymldr.core.arrays import Matrix
from pymldr.core.columns.roles import identifiers
from pymldr.core.feature_table import FeatureTable
from pymldr.encoding.words import Words

_TELLING_START = 30  # letters, among which nearly every text has a known word


class TextColumns:
    """A fitted transformer for each text column that has any word."""

    def __init__(self, transformer: TransformerMixin | None = None) -> None:
        self._transformer = Words() if transformer is None else transformer
        self.fitted: dict[str, TransformerMixin] = {}
        self.widths: dict[str, int] = {}

    def fit_transform(self, texts: Mapping[str, np.ndarray]) -> list[Matrix]:
        blocks = []
        for name, column in texts.items():
            transformer = clone(self._transformer)
            documents = _documents(column)
            # A fold may hold no word of a column, which a vectorizer takes for an error.
            words_of = transformer.build_analyzer() if hasattr(transformer, "build_analyzer") else str.strip
            if any(map(words_of, documents)):
                with config_context(transform_output="default"):
                    blocks.append(_checked(transformer.fit_transform(documents), len(documents)))
                self.fitted[name] = transformer
                self.widths[name] = blocks[-1].shape[1]
        return blocks

    def transform(self, texts: Mapping[str, np.ndarray]) -> list[Matrix]:
        with config_context(transform_output="default"):
            blocks = {name: each.transform(_documents(texts[name])) for name, each in self.fitted.items()}
        return [_checked(block, len(texts[name])) for name, block in blocks.items()]

    def recognises(self, name: str, texts: np.ndarray) -> np.ndarray:
        """Whether the transformer makes anything of each. An embedding does of any text that is not empty."""
        transformer = self.fitted[name]
        documents = _documents(texts)
        if isinstance(transformer, Words):
            is_known = transformer.recognises([each[:_TELLING_START].rpartition(" ")[0] for each in documents])
            rest = np.flatnonzero(~is_known)
            is_known[rest] = transformer.recognises([documents[place] for place in rest])
            return is_known
        if documents and hasattr(transformer, "build_analyzer"):
            return np.diff(sparse.csr_array(transformer.transform(documents)).indptr) > 0
        return has_text(texts)

    def names(self) -> Iterator[str]:
        for name, transformer in self.fitted.items():
            try:
                words = transformer.get_feature_names_out()
            except AttributeError:  # also from a Pipeline with such a step
                words = range(self.widths[name])
            yield from (f"{name}:{word}" for word in words)


def free_texts(table: FeatureTable) -> dict[str, np.ndarray]:
    """The text columns that are no identifiers."""
    places = [place for place, each in enumerate(table.attributes) if each.kind == "string"]
    left_out = identifiers(table.take(places))
    return {name: text for name, text in table.take(places).texts.items() if name not in left_out}


def has_text(texts: np.ndarray) -> np.ndarray:
    return np.array([bool(text and text.strip()) for text in texts], bool)


def _documents(texts: np.ndarray) -> list[str]:
    return [text or "" for text in texts]


def _checked(block: Any, n_rows: int) -> Matrix:
    block = sparse.csr_array(block) if sparse.issparse(block) else np.asarray(block)
    if block.ndim != 2 or block.shape[0] != n_rows or block.dtype.kind not in "biuf":
        raise ValueError(
            f"text must turn {n_rows:,} texts into as many rows of numbers, but gave the shape {block.shape}."
        )
    return block
