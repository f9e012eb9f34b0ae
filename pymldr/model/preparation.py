"""From raw rows to the X of one learner."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import clone

from pymldr.core.arrays import dense
from pymldr.core.columns.matching import conformed
from pymldr.core.errors import listing
from pymldr.core.feature_table import FeatureTable
from pymldr.core.schema import Attribute, Schema
from pymldr.core.to_frames import table_frame
from pymldr.encoding.encoder import Encoder
from pymldr.encoding.text import has_text
from pymldr.learning.features import InputKind, lone_text


class Preparation:
    """`features` are those that new rows must have. There is no `encoder` if the learner encodes them itself."""

    def __init__(self, kind: InputKind, features: tuple[Attribute, ...], encoder: Encoder | None) -> None:
        self.kind, self.features, self.encoder = kind, features, encoder

    @classmethod
    def fit(
        cls, kind: InputKind, table: FeatureTable, schema: Schema, left_out: Sequence[str], text: Any
    ) -> tuple["Preparation", Any]:
        """With the X of the training rows."""
        if len(left_out) == len(schema.features):
            raise _nothing_to_learn(
                f"{listing(left_out)} is left out, and it has no other" if left_out else "it has none"
            )
        if kind in ("frame", "text"):
            if text is not None:
                raise ValueError("this learner encodes the text itself; put the transformer in it, or leave that out.")
            kept = (each for each in schema.features if each.name not in left_out)
            preparation = cls(
                kind, tuple(Attribute(each.name, "string") if kind == "text" else each for each in kept), None
            )
            return preparation, preparation(table)
        encoder = Encoder(schema=schema, drop=left_out, text=text, sparse_output=None)
        parts = encoder._fit(table)
        if text is not None and not encoder._texts.fitted:
            raise ValueError("a transformer for text is given, but no feature is free text; leave it out.")
        preparation = cls(kind, encoder._features, encoder)
        X = preparation._finished(parts)
        if not _varies(X.matrix if isinstance(X, FeatureTable) else X):
            raise _nothing_to_learn("those that are no identifiers are the same in every row")
        return preparation, X

    def refitted(self, table: FeatureTable) -> tuple["Preparation", Any]:
        """The same steps fitted on other rows, with their X."""
        encoder = clone(self.encoder)
        parts = encoder._fit(table)
        preparation = Preparation(self.kind, encoder._features, encoder)
        return preparation, preparation._finished(parts)

    @property
    def has_words(self) -> bool:
        return self.encoder is not None and self.encoder._has_words

    def __call__(self, rows: FeatureTable | pd.DataFrame) -> Any:
        if self.encoder is not None:
            return self._finished(self.encoder._parts(rows))
        frame = table_frame(conformed(rows, self.features))
        return lone_text(frame) if self.kind == "text" else frame

    def clues(self, table: FeatureTable) -> tuple[np.ndarray, np.ndarray]:
        """The rows whose texts have no known word, and those that give nothing at all to go on."""
        if self.encoder is None:
            found = list(map(has_text, table.texts.values()))
        else:
            found = [self.encoder._texts.recognises(name, table.texts[name]) for name in self.encoder._texts.fitted]
        has_words = np.any(found, axis=0) if found else np.zeros(len(table), bool)
        is_plain, is_member = np.array([(not each.is_text, bool(each.member_of)) for each in self.features]).T
        is_plain, cells = is_plain & ~is_member, table.matrix != table.matrix  # true for NaN
        has_values = (cells @ is_plain.astype(int) < is_plain.sum()) | ((table.matrix > 0) @ is_member.astype(int) > 0)
        return ~has_words & bool(found), ~has_words & ~has_values

    def _finished(self, parts: Any) -> Any:
        assert self.encoder is not None
        return self.encoder._typed(*parts) if self.kind == "table" else self.encoder._numbers(*parts)


def _varies(matrix: Any) -> bool:
    first = dense(matrix[:1])
    blocks = (matrix[start : start + 16] for start in range(0, matrix.shape[0], 16))
    return any(
        not np.array_equal(rows := dense(block), np.broadcast_to(first, rows.shape), equal_nan=True) for block in blocks
    )


def _nothing_to_learn(why: str) -> ValueError:
    return ValueError(f"the data has no feature to learn from: {why}. Add a column that describes the rows.")
