"""A grid's columns of text -> features."""

import itertools
from collections.abc import Iterator, Mapping
from dataclasses import replace

import numpy as np
import pandas as pd
import pyarrow as pa

from pymldr.core.arrays import all_whole
from pymldr.core.columns.cells import Column, Typed, Typing
from pymldr.core.columns.lists import are_lists, member_features, with_members
from pymldr.core.errors import FormatError, collected_warnings
from pymldr.core.feature_table import FeatureTable
from pymldr.core.schema import Attribute
from pymldr.core.tags.long_tables import Columns
from pymldr.formats.tables.grid import Grid
from pymldr.formats.tables.plain_numbers import plain_numbers


def typed_cells(
    columns: Columns, n_rows: int, grid: Grid, typing: Typing, types: Mapping[str, str], *, keeps_lists: bool
) -> FeatureTable:
    """The index of each column holds its rows in the grid. One that is in doubt waits for what the others show."""
    attributes: dict[int, Attribute] = {}
    by_column, texts, members = np.zeros((len(columns), n_rows)), {}, {}
    for is_last_word, (place, (name, series)) in itertools.product((False, True), enumerate(columns)):
        if place in attributes:
            continue
        rows = slice(None) if n_rows == len(grid.lines) else series.index.to_numpy()
        wanted, lines = types.get(name) or typing.wanted(name), grid.lines[rows]
        if wanted == "list" or (wanted is None and are_lists(_lazily(series))):
            if not keeps_lists:
                members[place], attributes[place] = _members(name, series, lines), Attribute(name)
                continue
            wanted = "text"
        exact = grid.exact[name][rows] if name in grid.exact else None
        if found := _typed(name, series, lines, exact, typing, wanted, is_last_word):
            attributes[place], values = found
            if attributes[place].is_text:
                texts[name] = values
            else:
                by_column[place] = values
    features = tuple(typing.settled(attributes[place]) for place in range(len(columns)))
    table = FeatureTable(features, np.ascontiguousarray(by_column.T), texts)
    return with_members(table, list(members), list(members.values()))


def _lazily(series: pd.Series) -> Iterator[str]:
    for start in range(0, len(series), 50):
        yield from pa.array(series.array)[start : start + 50].to_pylist()


def _members(name: str, series: pd.Series, lines: np.ndarray) -> FeatureTable:
    return member_features(
        name, series, lambda problem, row, _: FormatError(problem, line=int(lines[row]), attribute=name)
    )


def _typed(
    name: str,
    series: pd.Series,
    lines: np.ndarray,
    exact: np.ndarray | None,
    typing: Typing,
    wanted: str | None,
    is_last_word: bool,
) -> Typed | None:
    if wanted in (None, "number") and exact is not None:
        # A number cell keeps its value, and says nothing of how the text beside it is written.
        others, values = Column(name, series[~exact], lines[~exact]), np.empty(len(series))
        if others.numbers and (wanted or not others.numbers.are_identifiers):
            if (found := typing.encode(others, "number", is_last_word=is_last_word)) is None:
                return None
            values[~exact], values[exact] = found[1], pa.array(series[exact].array).cast(pa.float64())
            return _with_values(found[0], values, series[exact].str.contains(".", regex=False).any())
    elif wanted in (None, "number") and (plain := plain_numbers(pa.array(series.array))):
        values, rows = plain
        telling = Column(name, series.iloc[rows], lines[rows])
        if telling.numbers:
            with collected_warnings() as warnings:
                found = typing.encode(telling, wanted, is_last_word=is_last_word)
            if found is None:
                return None
            if not warnings and found[0].kind == "numeric" and np.array_equal(found[1], values[rows]):
                return _with_values(found[0], values, False)
    return typing.encode(Column(name, series, lines), wanted, is_last_word=is_last_word)


def _with_values(attribute: Attribute, values: np.ndarray, has_points: bool) -> Typed:
    return replace(attribute, whole=attribute.whole and not has_points and all_whole(values[~np.isnan(values)])), values
