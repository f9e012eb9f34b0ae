"""An R vector or list, with nothing lost and nothing guessed."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from pymldr.formats.rlang.runs import Runs, Vector, unpacked

# The class of a character vector that travels as a factor would, between here and wire.R.
AS_CHARACTER = "pymldr.character"


@dataclass(frozen=True)
class Strings:
    """A character vector, as positions in a list of texts. The position -1 and the text None are NA."""

    stored: Vector
    texts: list[str | None]

    @property
    def codes(self) -> np.ndarray:
        return unpacked(self.stored)

    def to_array(self) -> np.ndarray:
        return np.array([*self.texts, None], dtype=object)[self.codes]


@dataclass(frozen=True)
class RValue:
    """`values` is a list of RValue, Strings, or a flat array: of floats, or of integers or booleans masked where NA.

    It is None for NULL, and for what is not data, such as a function. An array may be `stored` as runs.
    """

    stored: Any
    attributes: dict[str, "RValue"] = field(default_factory=dict)

    @property
    def values(self) -> Any:
        return unpacked(self.stored) if isinstance(self.stored, Runs) else self.stored

    def __len__(self) -> int:
        return (
            0 if self.stored is None else len(self.stored.stored if isinstance(self.stored, Strings) else self.stored)
        )

    def attribute_texts(self, name: str) -> list[Any]:
        return self.attributes[name].texts() if name in self.attributes else []

    @property
    def classes(self) -> list[str]:
        return self.attribute_texts("class")

    def texts(self) -> list[Any]:
        return self.values.to_array().tolist() if isinstance(self.values, Strings) else []

    def members(self) -> dict[str, "RValue"]:
        """A named list's elements."""
        return (
            dict(zip(self.attribute_texts("names"), self.values, strict=False)) if isinstance(self.values, list) else {}
        )

    def as_strings(self) -> Strings | None:
        """The text of a character vector or a factor."""
        if "factor" in self.classes:
            return Strings(np.ma.filled(self.values, 0) - 1, self.attribute_texts("levels"))
        return self.values if isinstance(self.values, Strings) else None

    def as_floats(self) -> np.ndarray:
        """The values of a logical, integer or double vector, with NaN for NA."""
        numbers = np.ma.filled(self.values.astype(float), np.nan)
        numbers[np.isnan(numbers)] = np.nan  # R's NA is a signalling NaN, at which NumPy would warn
        return numbers


def vector(values: Any, dtype: Any, **attributes: Any) -> RValue:
    """A double, integer or logical vector. NaN becomes NA."""
    numbers = np.atleast_1d(np.asarray(values, dtype=float))
    if dtype is not float:
        missing = np.isnan(numbers)
        numbers = np.ma.array(np.where(missing, 0, numbers).astype(bool if dtype is bool else np.int32), mask=missing)
    return RValue(numbers, _as_attributes(attributes))


def character(texts: Iterable[Any] | str | Strings, **attributes: Any) -> RValue:
    if not isinstance(texts, Strings):
        listed = [texts] if isinstance(texts, str) else [None if pd.isna(text) else str(text) for text in texts]
        texts = Strings(np.arange(len(listed)), list(listed))
    return RValue(texts, _as_attributes(attributes))


def named_list(members: Mapping[str, RValue], **attributes: Any) -> RValue:
    return RValue(list(members.values()), _as_attributes({"names": list(members), **attributes}))


def data_frame(columns: Mapping[str, RValue], rows: int | Iterable[str]) -> RValue:
    """`rows` is their number, or their names."""
    # c(NA, -n) is R's short form of 1:n.
    row_names = vector([np.nan, -rows] if rows else [], int) if isinstance(rows, int) else character(rows)
    return named_list(columns, row_names=row_names, class_="data.frame")


def _as_attributes(attributes: Mapping[str, Any]) -> dict[str, RValue]:
    """`row_names` and `class_` stand for row.names and class."""
    return {
        name.rstrip("_").replace("_", "."): value if isinstance(value, RValue) else character(value)
        for name, value in attributes.items()
    }
