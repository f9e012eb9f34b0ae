"""A grid of text -> stored data."""

import math
import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Self

import numpy as np
import pandas as pd
from scipy.sparse import csr_array

from pymldr.core.arrays import matrix_from_columns
from pymldr.core.columns.cells import COLUMN_TYPES, Column, Typing
from pymldr.core.columns.numbers import check_decimal, is_number
from pymldr.core.data import Data
from pymldr.core.errors import FormatError, listing, show, suggestion
from pymldr.core.feature_table import FeatureTable
from pymldr.core.from_memory import Tagging, from_tags, schema_around
from pymldr.core.indicators import CROSSES, Gaps, marked, not_a_mark, settle_labels
from pymldr.core.label_hints import SAMPLE_ROWS, LabelHints, LabelsNeeded
from pymldr.core.messages import Message
from pymldr.core.schema import Schema, truth_of
from pymldr.core.tags.long_tables import Columns
from pymldr.core.tags.splitting import TagSeparator
from pymldr.core.template import Template
from pymldr.formats.label_choice import LabelChoice
from pymldr.formats.limits import check_limit
from pymldr.formats.source import Source
from pymldr.formats.tables.features import typed_cells
from pymldr.formats.tables.grid import Grid

# Stored data needs a label, so rows that have none get this one, which is never shown.
PLACEHOLDER_LABEL = "\0no label"


@dataclass(frozen=True)
class TableOptions:
    """The arguments of `read` and `read_rows` that all tables take."""

    tags: str | Sequence[str] | None = None
    tag_separator: TagSeparator = None
    key: str | None = None
    types: Mapping[str, str] = field(default_factory=dict)
    decimal: str | None = None
    dayfirst: bool | None = None
    unlabelled: bool = False

    def __post_init__(self) -> None:
        check_decimal(self.decimal)
        if not isinstance(self.types, Mapping) or not set(self.types.values()) <= set(COLUMN_TYPES):
            raise ValueError(f"types must give columns one of {listing(COLUMN_TYPES)}, got {show(self.types)}.")
        if not isinstance(self.tags, str | list | tuple | None) or not all(
            isinstance(n, str) for n in self.tag_columns()
        ):
            raise TypeError("tags is a column's name, or a list of such; for yes/no columns, pass label_names=.")

    def like(self, template: Template | None, names: list[str], choice: LabelChoice) -> tuple[Self, LabelChoice]:
        """With a first file's labels and skipped columns, as far as this one has them."""
        if template is None:
            return self, choice
        skipped = {name: "skip" for name in template.options.get("skipped", ()) if name in names}
        options = replace(self, types=skipped | dict(self.types))
        if self.unlabelled or self.tags is not None or choice.option:
            return options, choice
        tags = [name for name in _as_spelled(self.tag_columns(template), names) if name in names]
        if not tags:
            return options, choice.like(template, names)
        key = self.key or _as_spelled([template.options.get("key")], names)[0]
        options = replace(options, tags=tags, key=key if self.key or key in names else None)
        return options, LabelChoice(label_names=template.options.get("label_names"))

    def tag_columns(self, template: Template | None = None) -> list[str]:
        tags = self.tags or (template.options.get("tags") if template else None) or []
        return [tags] if isinstance(tags, str) else list(tags)

    def header_names(self, choice: LabelChoice, template: Template | None) -> list[str]:
        if template and self.tags is None and not choice.names:
            return [*template.schema.feature_names[:100], *self.tag_columns(template)]
        return choice.names if self.tags is None else self.tag_columns()

    def skipped(self, names: list[str]) -> list[str]:
        self._check("types", self.types, names)
        return [name for name, kind in self.types.items() if kind == "skip"]

    def tagging(self, names: list[str], choice: LabelChoice) -> Tagging | None:
        """None if the labels are yes/no columns."""
        if self.tags is None:
            if self.key is not None:
                raise ValueError(Message("a key gathers the rows of an item's tags;", "pass {tags} beside {key}."))
            return None
        if choice.option not in (None, "label_names"):
            remedy = f"pass {{tags}} or {{{choice.option}}}, not both."
            raise ValueError(Message("the labels are either tags or yes/no columns;", remedy))
        *tags, key = _as_spelled([*self.tag_columns(), self.key], names)
        self._check("tags", tags, names)
        self._check("key", filter(None, [key]), names)
        label_names = choice.label_names if isinstance(choice.label_names, str | None) else list(choice.label_names)
        return Tagging(tags, self.tag_separator, key, label_names)

    def label_places(self, names: list[str], choice: LabelChoice) -> list[int]:
        if choice.names:
            given = [choice.label_names] if isinstance(choice.label_names, str) else choice.label_names
            choice = replace(choice, label_names=_as_spelled(given, names))
        return choice.positions(names, "column")

    @staticmethod
    def _check(option: str, wanted: Iterable[str], names: list[str]) -> None:
        if (name := next((each for each in wanted if each not in names), None)) is not None:
            raise FormatError(
                f"{option} does not fit this file: there is no column {show(name)}; {suggestion(name, names)}"
            )


def _as_spelled(wanted: Iterable[Any], names: list[str]) -> list[Any]:
    """A name that the file has in just one other case is that one."""
    uses = Counter(map(str.casefold, names))
    spellings = {name.casefold(): name for name in names if uses[name.casefold()] == 1}
    return [spellings.get(each.casefold(), each) if isinstance(each, str) else each for each in wanted]


def data_of(grid: Grid, source: Source, choice: LabelChoice, options: TableOptions, gaps: Gaps, delimiter: str) -> Data:
    """`delimiter` is that of a CSV file which would write its numbers as these cells do."""

    def error_at(problem: str, row: int, column: str) -> FormatError:
        return FormatError(problem, line=int(grid.lines[row]) if len(grid.lines) else None, attribute=column)

    def typed(columns: Columns, n_rows: int) -> FeatureTable:
        known = source.like.schema.features if source.like else ()
        typing = Typing(options.decimal, options.dayfirst, delimiter, known)
        kept = [(name, cells) for name, cells in columns if name not in skipped]
        return typed_cells(kept, n_rows, grid, typing, options.types, keeps_lists=options.unlabelled)

    options, choice = options.like(source.like, grid.names, choice)
    skipped, tagging = options.skipped(grid.names), options.tagging(grid.names, choice)
    columns = [
        (name, pd.Series(pd.arrays.ArrowExtensionArray(cells), copy=False))
        for name, cells in zip(grid.names, grid.columns, strict=True)
    ]
    if tagging:
        needed = [
            (name, cells) for name, cells in columns if name not in skipped or name in (*tagging.tags, tagging.key)
        ]
        data = from_tags(needed, tagging, source.stem, gaps, source.like, typed=typed, error_at=error_at)
    elif options.unlabelled:
        table = typed(columns, len(grid.lines))
        schema = Schema.with_labels_last(table.attributes, [PLACEHOLDER_LABEL])
        data = Data(source.stem, schema, table.matrix, csr_array((len(table), 1), dtype=np.int8), table.texts)
    elif choice.option:
        places = options.label_places(grid.names, choice)
        _refuse_data_as_header(grid, places, choice)
        names = {grid.names[place] for place in places}
        labels = _indicators([Column(*columns[place], grid.lines) for place in places], gaps)
        table = typed([(name, cells) for name, cells in columns if name not in names], len(grid.lines))
        kept = [name for name in grid.names if name in names or name not in skipped]
        schema = schema_around(table.attributes, kept, [place for place, name in enumerate(kept) if name in names])
        data = settle_labels(Data(source.stem, schema, table.matrix, labels, table.texts), gaps, error_at)
    else:
        raise LabelsNeeded.among(LabelHints.of({name: cells[:SAMPLE_ROWS].tolist() for name, cells in columns}))
    size = len(data.schema.columns)
    check_limit(source.limits, "attributes", size, f"it has {size:,} columns and tags")
    return replace(data, read_options={**data.read_options, "skipped": skipped})


def _refuse_data_as_header(grid: Grid, label_places: list[int], choice: LabelChoice) -> None:
    titles = [grid.names[place] for place in label_places]
    blank = [title for title in titles if re.fullmatch(r"column \d+", title)]
    are_values = all(marked(title) is not None for title in set(titles) - set(blank))
    # Labels may well be called x and y, and pandas calls an array's columns 0, 1, 2.
    is_telling = blank or any(map(is_number, grid.names)) or any(truth_of(title) is not None for title in titles)
    are_positions = grid.names == [str(place) for place in range(len(grid.names))]
    if grid.header_line and not choice.names and are_values and is_telling and not are_positions:
        raise FormatError(
            Message("this looks like data, not a header;", "pass {header=False} if there is none."),
            line=grid.header_line,
        )


def _indicators(columns: list[Column], gaps: Gaps) -> csr_array:
    """An empty cell says no in a column of crosses, or if nothing else in the table does. Otherwise it is missing."""
    truths = []
    for column in columns:
        # A survey marks an option by repeating its name.
        is_ticked = [cell.casefold() for cell in column.known] == [column.name.casefold()] and marked(
            column.name
        ) is None
        truths.append([1 if is_ticked else gaps.value_of(cell) for cell in column.known])
        if None in truths[-1]:
            cell = column.known[truths[-1].index(None)]
            raise column.error(not_a_mark(cell), cell)
    blank_is_no = gaps.missing_labels != "keep" and not any(0 in each or -1 in each for each in truths)

    def values(column: Column, known: list[float | None]) -> np.ndarray:
        by_cell = dict(zip(column.known, known, strict=True))
        if blank_is_no or (column.known and all(cell.lower() in CROSSES for cell in column.known)):
            by_cell |= {cell: 0 for cell in ("", "-") if gaps.value_of(cell) is None}
        return np.array([by_cell.get(cell, math.nan) for cell in column.distinct], float)[column.codes]

    return matrix_from_columns(map(values, columns, truths), len(columns[0].codes), as_sparse=True)
