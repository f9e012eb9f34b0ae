"""Columns of text -> features. Each distinct cell is looked at once."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any, Literal, get_args

import numpy as np
import pandas as pd

from pymldr.core.arrays import all_whole
from pymldr.core.errors import FormatError, PymldrWarning, show, warn
from pymldr.core.frame_columns import encode_text
from pymldr.core.schema import Attribute
from pymldr.formats.tables import dates
from pymldr.formats.tables.numbers import Numbers, is_number, plain_numbers

ColumnType = Literal["number", "category", "text", "date", "skip"]
COLUMN_TYPES = get_args(ColumnType)

# Among numbers, dates or yes and no. Among other text, only an empty cell is missing: NA is also Namibia.
MISSING = {"", "na", "n/a", "n.a.", "nan", "nat", "<na>", "null", "none", "nil", "?", ".", "-", "--", "–", "—", "\\n"}
MISSING |= {"#n/a", "#div/0!", "#value!", "#num!", "#ref!", "#name?", "#null!"}
TWO_VALUED = (("no", "yes"), ("False", "True"))
_MOSTLY = 0.8


class Column:
    def __init__(self, name: str, cells: np.ndarray, lines: Sequence[int]) -> None:
        self.name, self._lines = name, lines
        codes, distinct = pd.factorize(cells.astype(object))
        merged, distinct = pd.factorize(np.array([cell.strip() for cell in distinct], object))
        self.codes: np.ndarray = merged.astype(np.int32)[codes]
        self.distinct: list[str] = distinct.tolist()
        self._is_known = np.array([len(cell) > 7 or cell.lower() not in MISSING for cell in self.distinct], bool)
        self.known: list[str] = distinct[self._is_known].tolist()

    @cached_property
    def numbers(self) -> Numbers | None:
        return Numbers.of(self.known)

    def line_of(self, cell: str) -> int:
        return self._lines[int((self.codes == self.distinct.index(cell)).argmax())]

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
    """How one table writes its numbers and dates, as far as the user says or its columns show."""

    def __init__(self, decimal: str | None, dayfirst: bool | None, delimiter: str | None) -> None:
        """`delimiter` is None for a format that has real numbers, which are spelled with a point."""
        self._decimal, self._dayfirst, self._delimiter = decimal, dayfirst, delimiter
        self._marks_shown: set[str] = set()
        self._orders_shown: set[bool] = set()

    def encode(
        self, name: str, cells: np.ndarray, lines: Sequence[int], wanted: str | None, *, is_last_word: bool
    ) -> tuple[Attribute, np.ndarray] | None:
        """None if only the other columns can tell how to read it, unless this is the last word."""
        if wanted in (None, "number") and (plain := plain_numbers(cells)):
            values, has_points = plain
            self._marks_shown |= {"."} if has_points else set()
            return Attribute(name, whole=not has_points and all_whole(values[~np.isnan(values)])), values
        return self._encode(Column(name, cells, lines), wanted, is_last_word=is_last_word)

    def _encode(self, column: Column, wanted: str | None, *, is_last_word: bool) -> tuple[Attribute, np.ndarray] | None:
        if wanted == "text":
            return Attribute(column.name, "string"), column.texts()
        if wanted == "category":
            codes, values = pd.factorize(column.texts(), sort=True)
            return Attribute(column.name, "nominal", tuple(values)), np.where(codes < 0, np.nan, codes)
        if wanted != "date" and column.numbers and (wanted or not column.numbers.are_identifiers):
            return self._numbers(column, column.numbers, is_last_word)
        if wanted != "number" and (found := dates.readings(column.known, self._dayfirst)):
            return self._dates(column, found, is_last_word)
        if wanted:
            cell = next((each for each in column.known if self._kind(each) != wanted), column.known[0])
            raise column.error(f"{show(cell)} is not a {wanted} like the others; correct it, or change types=.", cell)
        for values in TWO_VALUED:
            places = {value.lower(): place for place, value in enumerate(values)}
            if all(cell.lower() in places for cell in column.known):
                return Attribute(column.name, "nominal", values), column.spread(
                    [places[c.lower()] for c in column.known]
                )
        if not column.numbers:
            self._warn_of_strays(column)
        attribute, encoded = encode_text(column.name, pd.Series(column.texts(), dtype=object))
        _warn_of_case(column.name, attribute.values)
        return attribute, encoded

    def _numbers(self, column: Column, numbers: Numbers, is_last_word: bool) -> tuple[Attribute, np.ndarray] | None:
        mark = numbers.marks[0]
        if numbers.doubtful is None:
            self._marks_shown |= {mark} if len(numbers.marks) == 1 else set()
        elif not is_last_word:
            return None
        else:
            mark = self._mark_for(column, column.known[numbers.doubtful])
        values = numbers.values(mark)
        is_whole = mark not in numbers.text and all_whole(values)
        return Attribute(column.name, whole=is_whole), column.spread(values)

    def _mark_for(self, column: Column, cell: str) -> str:
        if self._delimiter is None and "." in cell:
            return "."
        if self._decimal or len(self._marks_shown) == 1:
            return self._decimal or next(iter(self._marks_shown))
        if "." in cell and self._delimiter != ";":
            return "."
        raise column.error(
            f"{show(cell)} may have three decimals or be in the thousands. "
            "Pass the sign that stands before decimals: decimal='.' or decimal=','.",
            cell,
        )

    def _dates(self, column: Column, found: list[Any], is_last_word: bool) -> tuple[Attribute, np.ndarray] | None:
        if len(found) > 1 and not is_last_word:
            return None
        if len(found) > 1 and len(self._orders_shown) != 1:
            cell = column.known[int((found[0] != found[1]).argmax())]
            problem = f"in {show(cell)} the day may come first or second; pass dayfirst=True or dayfirst=False."
            raise column.error(problem, cell)
        if len(found) == 1 and column.known:
            orders = {order for order in (True, False) if dates.readings(column.known[:200], order)}
            self._orders_shown |= orders if len(orders) == 1 else set()
        return Attribute(column.name, "date"), column.spread(found[-1 if False in self._orders_shown else 0])

    def _kind(self, cell: str) -> str | None:
        if is_number(cell):
            return "number"
        return None if all(np.isnan(dates.milliseconds(cell, order)) for order in (True, False)) else "date"

    def _warn_of_strays(self, column: Column) -> None:
        """One slip turns a column of numbers into categories, which nobody would notice."""
        if not any(map(self._kind, column.known[:10])):
            return
        kinds = column.spread([{"number": 1, "date": 2, None: 0}[self._kind(cell)] for cell in column.known])
        for code, kind in ((1, "number"), (2, "date")):
            if (kinds == code).sum() >= min(_MOSTLY * np.isfinite(kinds).sum(), max(2, np.isfinite(kinds).sum() - 1)):
                stray = next((cell for cell in column.known if self._kind(cell) != kind), None)
                why = f"line {column.line_of(stray)} has {show(stray)}" if stray else "they are written in several ways"
                warn(
                    f"the column {show(column.name)} is mostly {kind}s, but is read as text, as {why}. "
                    f"Correct that, or pass types={{{column.name!r}: 'category'}}.",
                    PymldrWarning,
                )


def _warn_of_case(name: str, categories: tuple[str, ...]) -> None:
    last = {each.casefold(): each for each in categories}
    if twin := next((each for each in categories if last[each.casefold()] != each), None):
        warn(
            f"in the column {show(name)}, {show(twin)} and {show(last[twin.casefold()])} are different categories. "
            f"Spell them alike, or pass types={{{name!r}: 'category'}} if they do differ.",
            PymldrWarning,
        )
