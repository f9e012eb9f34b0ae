"""Columns of text -> features. Each distinct cell is looked at once."""

import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from itertools import compress
from typing import Any, Literal, get_args

import numpy as np
import pandas as pd

from pymldr.core.arrays import all_whole, distinct_texts
from pymldr.core.columns import date_patterns, dates
from pymldr.core.columns.numbers import Numbers, is_number
from pymldr.core.errors import FormatError, PymldrWarning, show, warn
from pymldr.core.messages import Message, Remedy
from pymldr.core.schema import Attribute

ColumnType = Literal["number", "category", "text", "date", "list", "skip"]
COLUMN_TYPES = get_args(ColumnType)
Typed = tuple[Attribute, np.ndarray]

# Among numbers, dates or yes and no. Among other text, only an empty cell is missing: NA is also Namibia.
MISSING = {"", "na", "n/a", "n.a.", "nan", "nat", "<na>", "null", "none", "nil", "?", ".", "-", "--", "–", "—", "\\n"}
MISSING |= {"#n/a", "#div/0!", "#value!", "#num!", "#ref!", "#name?", "#null!"}
TWO_VALUED = (("no", "yes"), ("False", "True"))
_NAME_OF_A_CODE = re.compile(r"(?i:(?:.*[\W_])?(?:ids?|key|no|nr|ref|code)\.?)|.*[a-z]I[dD]")
_ADDRESS = re.compile(r"\d{1,3}(?:\.\d{1,3}){3}")
_MOSTLY = 0.8
_FEW_VALUES = 20
_MOST_WORDS_IN_A_CATEGORY = 4


class Column:
    """`lines` has each row's line in its file; a frame has none."""

    def __init__(self, name: str, cells: Any, lines: np.ndarray | None = None) -> None:
        self.name, self._lines = name, lines
        self.codes, self.distinct = distinct_texts(cells)

    @cached_property
    def _is_known(self) -> np.ndarray:
        return np.array([len(cell) > 7 or cell.lower() not in MISSING for cell in self.distinct], bool)

    @cached_property
    def known(self) -> list[str]:
        return list(compress(self.distinct, self._is_known.tolist()))

    @cached_property
    def numbers(self) -> Numbers | None:
        return Numbers.of(self.known)

    def line_of(self, cell: str) -> int | None:
        return None if self._lines is None else int(self._lines[(self.codes == self.distinct.index(cell)).argmax()])

    def error(self, problem: str, cell: str) -> FormatError:
        return FormatError(problem, line=self.line_of(cell), attribute=self.name)

    def spread(self, values: Any) -> np.ndarray:
        """For each row, from a value for each of `known`."""
        table = np.full(len(self.distinct), np.nan)
        table[self._is_known] = values
        return table[self.codes]

    def texts(self) -> np.ndarray:
        return np.array([cell or None for cell in self.distinct], object)[self.codes]


class Typing:
    """How a table writes numbers and dates: as the user says, as its columns show, or as `known` features were."""

    def __init__(
        self,
        decimal: str | None = None,
        dayfirst: bool | None = None,
        delimiter: str | None = None,
        known: Sequence[Attribute] = (),
    ) -> None:
        """`delimiter` is None for a format that has real numbers, which are spelled with a point."""
        self._decimal, self._dayfirst, self._delimiter = decimal, dayfirst, delimiter
        self._known = {feature.name: feature for feature in known}
        self._known |= {each.member_of[0]: Attribute(each.member_of[0], "string") for each in known if each.member_of}
        self.marks_shown: set[str] = set()
        self._orders_shown: set[bool] = set()

    def wanted(self, name: str) -> str | None:
        """None for yes and no, and for categories that are whole numbers: as such, YES and 1.0 find their category."""
        if (feature := self._known.get(name)) is None:
            return None
        are_whole = all(
            len(each) < 16 and each.removeprefix("-").isdecimal() and str(int(each)) == each for each in feature.values
        )
        if feature.kind == "nominal" and (are_whole or feature.values in TWO_VALUED):
            return None
        return {"numeric": "number", "nominal": "category", "date": "date"}.get(feature.kind, "text")

    def encode(self, column: Column, wanted: str | None, *, is_last_word: bool = True) -> Typed | None:
        """None if only the other columns can tell how to read it, unless this is the last word."""
        if wanted == "text":
            return Attribute(column.name, "string"), column.texts()
        if wanted == "category":
            codes, values = pd.factorize(column.texts(), sort=True)
            return Attribute(column.name, "nominal", tuple(values)), np.where(codes < 0, np.nan, codes)
        if wanted == "date" and (by_pattern := self._by_pattern(column)):
            return by_pattern
        if wanted != "date" and column.numbers and (wanted or not _are_identifiers(column, column.numbers)):
            return self._numbers(column, column.numbers, is_last_word)
        if wanted != "number" and (found := dates.readings(column.known, self._dayfirst)):
            return self._dates(column, found, is_last_word)
        if wanted:
            cell = _stray(column, wanted, self._decimal) or column.known[0]
            raise column.error(
                Message(f"{show(cell)} is not a {wanted} like the others;", "correct it, or change {types}."), cell
            )
        for values in TWO_VALUED:
            places = {value.lower(): place for place, value in enumerate(values)}
            if all(cell.lower() in places for cell in column.known):
                codes = column.spread([places[cell.lower()] for cell in column.known])
                return Attribute(column.name, "nominal", values), codes
        if not column.numbers:
            _warn_of_strays(column, self._decimal)
        if len(column.distinct) - 1 > max(_FEW_VALUES, len(column.codes) / 2):  # spares hashing it all again
            return Attribute(column.name, "string"), column.texts()
        attribute, encoded = category_or_text(column.name, column.texts())
        _warn_of_case(column.name, attribute.values)
        return attribute, encoded

    def settled(self, attribute: Attribute) -> Attribute:
        """With the way in which the whole table has turned out to write such a column."""
        marks = {self._decimal} if self._decimal else self.marks_shown
        orders = self._orders_shown if self._dayfirst is None else {self._dayfirst}
        if attribute.kind == "numeric" and attribute.decimal is None and len(marks) == 1 and self._delimiter:
            return replace(attribute, decimal=next(iter(marks)))
        if attribute.kind == "date" and attribute.dayfirst is None and len(orders) == 1:
            return replace(attribute, dayfirst=next(iter(orders)))
        return attribute

    def _numbers(self, column: Column, numbers: Numbers, is_last_word: bool) -> Typed | None:
        mark, is_shown = numbers.marks[0], len(numbers.marks) == 1
        if is_shown:
            self._check_thousands(column, mark)
        if numbers.doubtful is None:
            self.marks_shown |= {mark} if is_shown else set()
        elif not is_last_word:
            return None
        else:
            mark, is_shown = self._mark_for(column, column.known[numbers.doubtful]), True
        values = numbers.values(mark)
        is_whole = mark not in numbers.text and all_whole(values)
        return Attribute(column.name, whole=is_whole, decimal=mark if is_shown else None), column.spread(values)

    def _check_thousands(self, column: Column, mark: str) -> None:
        """Among numbers such as 1.250, one slip such as 2,5 would make all the others thousands."""
        other = "," if mark == "." else "."
        if self._decimal == mark or not (column.numbers and other in column.numbers.text):
            return
        signed = [cell for cell in column.known if mark in cell or other in cell]
        odd = [cell for cell in signed if not is_number(cell, other)]
        if (grouped := next((cell for cell in signed if mark not in cell and cell not in odd[:100]), None)) is None:
            return
        if self._decimal:
            cause = f"{show(odd[0])} is no number with {self._decimal!r} before its decimals;"
            raise column.error(Message(cause, "correct it, or change {decimal}."), odd[0])
        if 4 * len(odd) <= len(signed) and not any(mark in cell and other in cell for cell in odd):
            cause = f"in {show(column.name)}, {show(grouped)} is read as thousands only because of {show(odd[0])}."
            remedy = Remedy("Correct that if it is a slip, or else pass {decimal}.", values={"decimal": mark})
            warn(Message(cause, remedy), PymldrWarning)

    def _mark_for(self, column: Column, cell: str) -> str:
        if self._delimiter is None and "." in cell:
            return "."
        if self._decimal or len(self.marks_shown) == 1:
            return self._decimal or next(iter(self.marks_shown))
        if column.name in self._known and (remembered := self._known[column.name].decimal):
            return remembered
        if "." in cell and self._delimiter != ";":
            return "."
        remedy = "Pass the sign that stands before decimals: {decimal='.'} or {decimal=','}."
        raise column.error(Message(f"{show(cell)} may have three decimals or be in the thousands.", remedy), cell)

    def _dates(self, column: Column, found: list[Any], is_last_word: bool) -> Typed | None:
        if len(found) == 1:
            orders = {order for order in (True, False) if dates.readings(_spread_out(column.known), order)}
            dayfirst = orders.pop() if len(orders) == 1 else None
            self._orders_shown |= set() if dayfirst is None else {dayfirst}
            return Attribute(column.name, "date", dayfirst=dayfirst), column.spread(found[0])
        if not is_last_word:
            return None
        remembered = self._known[column.name].dayfirst if column.name in self._known else None
        dayfirst = next(iter(self._orders_shown)) if len(self._orders_shown) == 1 else remembered
        if dayfirst is None:
            cell = column.known[int((found[0] != found[1]).argmax())]
            remedy = "pass {dayfirst=True} or {dayfirst=False}."
            raise column.error(Message(f"in {show(cell)} the day may come first or second;", remedy), cell)
        return Attribute(column.name, "date", dayfirst=dayfirst), column.spread(found[0 if dayfirst else 1])

    def _by_pattern(self, column: Column) -> Typed | None:
        """As an ARFF file declared it."""
        if (feature := self._known.get(column.name)) and feature.date_pattern:
            with suppress(ValueError):
                return feature, column.spread(
                    [date_patterns.milliseconds(each, feature.date_pattern) for each in column.known]
                )
        return None


def typed_text(name: str, texts: np.ndarray) -> Typed:
    """A column that a frame holds as text. Its maker has told numbers from text, but dates are seldom converted."""
    first = next((text.strip() for text in texts if text and text.strip().lower() not in MISSING), "")
    if _kind(first) == "date" and (found := dates.readings((column := Column(name, texts)).known, None)):
        if len(found) == 1:
            return Typing().encode(column, "date")  # type: ignore[return-value]
        warn(
            f"the column {show(name)} is kept as text, as in {show(first)} the day may come first or second. "
            "Convert it to dates first.",
            PymldrWarning,
        )
    return category_or_text(name, texts)


def category_or_text(name: str, texts: np.ndarray) -> Typed:
    """Text is nominal if its values repeat, or are few and short; otherwise it is free text or an identifier."""
    codes, values = pd.factorize(texts)
    few_and_short = len(values) <= _FEW_VALUES and all(len(v.split()) <= _MOST_WORDS_IN_A_CATEGORY for v in values)
    if not len(values) or not (few_and_short or len(values) <= (codes >= 0).sum() / 2):
        return Attribute(name, "string"), texts
    order = np.argsort(values)
    return Attribute(name, "nominal", tuple(values[order])), np.append(np.argsort(order), np.nan)[codes]


def _spread_out(cells: list[str]) -> list[str]:
    return cells[:200] + cells[200 :: len(cells) // 200 + 1]


def _kind(cell: str) -> str | None:
    if is_number(cell):
        return "number"
    return None if all(np.isnan(dates.milliseconds(cell, order)) for order in (True, False)) else "date"


def _as_category(name: str, sentence: str) -> Remedy:
    return Remedy(sentence, values={"types": {name: "category"}})


def _are_identifiers(column: Column, numbers: Numbers) -> bool:
    return numbers.are_identifiers or (numbers.doubtful is not None and bool(_NAME_OF_A_CODE.fullmatch(column.name)))


def _stray(column: Column, kind: str, decimal: str | None) -> str | None:
    """The first cell of another kind, or with another decimal sign than most have."""
    stray = next((cell for cell in column.known if _kind(cell) != kind), None)
    if stray is None and kind == "number":
        marks = decimal or ".,"
        strays = min(([cell for cell in column.known if not is_number(cell, mark)] for mark in marks), key=len)
        return next(iter(strays), None)
    return stray


def _warn_of_strays(column: Column, decimal: str | None) -> None:
    """One slip turns a column of numbers into categories, which nobody would notice."""
    if not any(map(_kind, column.known[:10])) or all(map(_ADDRESS.fullmatch, column.known)):
        return
    kinds = column.spread([{"number": 1, "date": 2, None: 0}[_kind(cell)] for cell in column.known])
    for code, kind in ((1, "number"), (2, "date")):
        if (kinds == code).sum() >= min(_MOSTLY * np.isfinite(kinds).sum(), max(2, np.isfinite(kinds).sum() - 1)):
            stray = _stray(column, kind, decimal)
            why = f"line {column.line_of(stray)} has {show(stray)}" if stray else "they are written in several ways"
            cause = f"the column {show(column.name)} is mostly {kind}s, but is read as text, as {why}."
            warn(Message(cause, _as_category(column.name, "Correct that, or pass {types}.")), PymldrWarning)


def _warn_of_case(name: str, categories: tuple[str, ...]) -> None:
    last = {each.casefold(): each for each in categories}
    if twin := next((each for each in categories if last[each.casefold()] != each), None):
        cause = f"in the column {show(name)}, {show(twin)} and {show(last[twin.casefold()])} are different categories."
        warn(Message(cause, _as_category(name, "Spell them alike, or pass {types} if they do differ.")), PymldrWarning)
