"""Tokens -> stored numbers, many at a time: each distinct token is looked at once."""

import math
from collections.abc import Sequence
from contextlib import suppress

import numpy as np
import pandas as pd

from pymldr.core.columns import date_patterns
from pymldr.core.errors import listing, show
from pymldr.core.schema import Attribute
from pymldr.formats.arff.tokens import split, unquote
from pymldr.formats.words import SplitText


class BadToken(Exception):
    def __init__(self, problem: str, position: int) -> None:
        super().__init__(problem)
        self.position = position


class Converter:
    """Converts the tokens of a file's columns. Columns of one type share the work."""

    def __init__(self, attributes: Sequence[Attribute]) -> None:
        keys = [(each.kind, each.values, each.members, each.date_pattern) for each in attributes]
        examples = dict(zip(keys, attributes, strict=True))
        places = {key: place for place, key in enumerate(examples)}
        self._type_of_column = np.array([places[key] for key in keys])
        self._types = [_Type(attribute) for attribute in examples.values()]
        self._is_numeric = np.array([attribute.kind == "numeric" for attribute in attributes])

    def convert(self, words: SplitText, columns: np.ndarray) -> np.ndarray:
        """The number for each word, given its column. BadToken for the first that its column cannot hold."""
        numeric = np.flatnonzero(self._is_numeric[columns])
        numbers = np.full(len(words), np.nan)
        numbers[numeric] = words[numeric].decimals()
        unusual = numeric[np.isnan(numbers[numeric])]
        with suppress(ValueError):  # long numbers and exponents; a ? or a fault among them is left for below
            spelled = words[unusual].as_bytes()
            if b"_" not in b"".join(spelled):
                numbers[unusual] = list(map(float, spelled))
        rest = np.flatnonzero(np.isnan(numbers))
        try:
            numbers[rest] = self._convert_distinct(words[rest], columns[rest])
        except BadToken as error:
            raise BadToken(str(error), rest[error.position]) from None
        return numbers

    def _convert_distinct(self, words: SplitText, columns: np.ndarray) -> np.ndarray:
        word_codes, distinct = words.factorize()
        codes, pairs = pd.factorize(word_codes * len(self._types) + self._type_of_column[columns])
        numbers = np.empty(len(pairs))
        for code, pair in enumerate(pairs.tolist()):
            token, kind = divmod(pair, len(self._types))
            try:
                numbers[code] = self._types[kind].number(distinct[token])
            except ValueError as error:
                raise BadToken(str(error), int((codes == code).argmax())) from None
        return numbers[codes]


class _Type:
    def __init__(self, attribute: Attribute) -> None:
        self._attribute = attribute
        self._codes = {value: code for code, value in enumerate(attribute.values)}
        self._members = [_Type(member) for member in attribute.members]

    def number(self, token: str) -> float:
        attribute = self._attribute
        if token == "?":
            return 0.0 if attribute.is_text else math.nan
        if token in ("{", "}"):
            raise ValueError("a brace stands where a value should; quote a value that holds one.")
        text = unquote(token)
        if attribute.kind == "nominal":
            if text not in self._codes:
                raise ValueError(
                    f"{show(text)} is not among its declared values, {listing(attribute.values)}. "
                    "Correct it, add it to the @attribute line, or write ? for a missing value."
                )
            return self._codes[text]
        if attribute.kind == "date":
            return date_patterns.milliseconds(text, attribute.date_pattern or date_patterns.ISO_PATTERN)
        if attribute.kind == "relational":
            self._check_bag(text)
        if attribute.is_text:
            return 0.0
        with suppress(ValueError):
            if "_" not in text:  # Python alone reads 1_000
                return float(text)
        raise ValueError(f"{show(text)} is not a number. Write one such as -1234.5, or ? for a missing value.")

    def _check_bag(self, bag: str) -> None:
        for row in filter(None, map(split, bag.split("\n"))):
            if len(row) > 3 and row[-3] == "{":
                del row[-3:]
            if row[0] == "{":
                continue
            if len(row) != len(self._members):
                raise ValueError(f"a row inside it has {len(row)} values, not {len(self._members)}; correct that row.")
            for member, token in zip(self._members, row, strict=True):
                member.number(token)
