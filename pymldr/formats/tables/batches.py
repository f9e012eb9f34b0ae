"""Rows to tag, a batch at a time: the features that a model needs, beside every column as the file has it."""

import itertools
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from pymldr.core.columns.cells import Typing
from pymldr.core.columns.matching import conformed, places_by_name, source_columns
from pymldr.core.columns.numbers import check_decimal
from pymldr.core.errors import FormatError, listing, message_of
from pymldr.core.feature_table import FeatureTable
from pymldr.core.messages import Message, Option, Remedy, options_in
from pymldr.core.schema import Attribute
from pymldr.core.to_frames import table_frame
from pymldr.formats.tables.features import typed_cells
from pymldr.formats.tables.grid import Grid

# What a number gives back letter for letter, unlike 007 or 1.10.
_PLAIN_NUMBER = r"^(0|-?[1-9]\d{0,14}|-?(0|[1-9]\d{0,6})\.\d{0,7}[1-9])?$"


class OwnCells(NamedTuple):
    """Columns to write out again. Of a CSV file, `spelled` has them as text, and `delimiter` what parted them."""

    typed: pd.DataFrame
    spelled: pd.DataFrame | None = None
    delimiter: str | None = None

    @classmethod
    def stacked(cls, parts: list["OwnCells"]) -> "OwnCells":
        typed = pd.concat([each.typed for each in parts], ignore_index=True)
        spelled = None if parts[0].spelled is None else pd.concat([each.spelled for each in parts], ignore_index=True)
        if spelled is not None:  # a column that looked like numbers only in some parts is text
            is_text = [any(each.typed.dtypes.get(name) == spelled[name].dtype for each in parts) for name in typed]
            typed = pd.DataFrame(
                {n: _or_missing(spelled[n]) if text else typed[n] for n, text in zip(typed, is_text, strict=True)}
            )
        return cls(typed, spelled, parts[0].delimiter)


class NotInBatches(Exception):
    """The file must be read whole."""


class Batch(NamedTuple):
    features: FeatureTable
    cells: OwnCells


@dataclass(frozen=True)
class Spelling:
    decimal: str | None = None
    dayfirst: bool | None = None

    def __post_init__(self) -> None:
        check_decimal(self.decimal)


class Reading:
    """Of one file for one model. `done` is the share of the file that has been read, or 0 if that is not known."""

    def __init__(self, features: tuple[Attribute, ...]) -> None:
        self.features, self.columns, self.done = features, source_columns(features), 0.0
        self._known = {each.name: each for each in features}
        self._used: dict[str, dict[str, Any]] = {}
        self._not_numbers: set[str] = set()

    def advance(self, done: float) -> None:
        self.done = done

    def needed(self, names: list[str]) -> dict[str, int]:
        """By the model's name for it, the place of each column that it needs."""
        found = dict(zip(self.columns, places_by_name(names, self.columns), strict=True))
        lists = {each.member_of[0] for each in self.features if each.member_of and found[each.member_of[0]] is None}
        members = {name: place for place, name in enumerate(names) if "=" in name and name.partition("=")[0] in lists}
        spread = {name.partition("=")[0] for name in members}
        if absent := [name for name, place in found.items() if place is None and name not in spread]:
            is_text = [each.kind for each in self.features] == ["string"]
            remedy = Remedy(
                "Add it, with empty cells if need be.",
                shell="Add it, with empty cells if need be."
                + " For a text on each line, pass --input-format lines." * is_text,
            )
            raise FormatError(Message(f"it lacks the column {listing(absent)}, and has {listing(names)}.", remedy))
        return {name: place for name, place in found.items() if place is not None} | members

    def conformed(self, rows: FeatureTable | pd.DataFrame) -> FeatureTable:
        try:
            return conformed(rows, self.features)
        except FormatError:
            raise
        except ValueError as error:
            raise FormatError(message_of(error)) from None

    def of_cells(self, grid: Grid, spelling: Spelling, delimiter: str, values: Mapping[str, Any]) -> Batch:
        """From a format that has types of its own, and holds these `values`."""
        table = self._typed(grid, spelling, delimiter)
        columns = {name: pd.Series(each, dtype=object) for name, each in values.items()}
        return Batch(self.conformed(table), OwnCells(pd.DataFrame(columns, pd.RangeIndex(len(table)))))

    def of_text(self, grid: Grid, spelling: Spelling, delimiter: str) -> Batch:
        table = self._typed(grid, spelling, delimiter)
        spelled = pd.DataFrame(dict(zip(grid.names, map(_series, grid.columns), strict=True)))
        read = table_frame(table)
        parsed = {
            grid.names[place]: read[name]
            for name, place in self.needed(grid.names).items()
            if name in self._known and self._known[name].kind in ("numeric", "date")
        }
        typed = {
            name: parsed[name] if name in parsed else self._carried(name, cells) for name, cells in spelled.items()
        }
        return Batch(self.conformed(table), OwnCells(pd.DataFrame(typed), spelled, delimiter))

    def _typed(self, grid: Grid, spelling: Spelling, delimiter: str) -> FeatureTable:
        places = self.needed(grid.names)
        exact = {name: grid.exact[grid.names[at]] for name, at in places.items() if grid.names[at] in grid.exact}
        columns = [(name, _series(grid.columns[place])) for name, place in places.items()]
        typing = Typing(spelling.decimal, spelling.dayfirst, delimiter, list(self._known.values()))
        try:
            table = typed_cells(columns, len(grid.lines), replace(grid, exact=exact), typing, {}, keeps_lists=True)
        except FormatError as error:
            if Option("types") in options_in(error.problem):  # here the model has settled them
                error.problem = Message(error.problem.cause, "correct it, or leave the cell empty.")  # type: ignore[attr-defined]
            raise
        for found in table.attributes:
            self._keep_spelling(found, grid)
        return table

    def _keep_spelling(self, found: Attribute, grid: Grid) -> None:
        """A whole column would settle how it writes numbers or dates. So its batches must not be read in two ways."""
        for option in ("decimal", "dayfirst"):
            if (value := getattr(found, option)) is None or found.name not in self._known:
                continue
            if self._used.setdefault(found.name, {}).setdefault(option, value) != value:
                cause = "near here it turns out to be written in another way than was assumed above;"
                remedy = Remedy(f"correct that, or pass {{{option}}}.", values={option: value})
                raise FormatError(Message(cause, remedy), line=int(grid.lines[0]), attribute=found.name)
            self._known[found.name] = replace(self._known[found.name], **{option: value})

    def _carried(self, name: Any, cells: pd.Series) -> pd.Series:
        texts = pa.array((cells := _or_missing(cells)).array)
        if texts.null_count == len(texts):
            return _series(pa.nulls(len(texts)))
        if name not in self._not_numbers and pc.all(pc.match_substring_regex(texts, _PLAIN_NUMBER)).as_py():
            return _series(texts.cast(pa.float64() if pc.any(pc.match_substring(texts, ".")).as_py() else pa.int64()))
        self._not_numbers.add(name)
        return cells


def _series(column: Any) -> pd.Series:
    return pd.Series(pd.arrays.ArrowExtensionArray(column), copy=False)


def _or_missing(cells: pd.Series) -> pd.Series:
    return cells.mask(np.asarray((cells == "").fillna(False), bool))


def in_lists(items: Iterable[Any], size: int) -> Iterator[list[Any]]:
    """At least one, which may be empty."""
    items = iter(items)
    yield list(itertools.islice(items, size))
    while batch := list(itertools.islice(items, size)):
        yield batch
