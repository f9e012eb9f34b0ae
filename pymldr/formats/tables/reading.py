"""A grid of text -> stored data."""

import itertools
import math
import re
from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any, Self

import numpy as np
from scipy.sparse import csr_array

from pymldr.core.arrays import all_whole, matrix_from_columns
from pymldr.core.columns.cells import COLUMN_TYPES, Column, Typing
from pymldr.core.columns.numbers import is_number
from pymldr.core.data import Data
from pymldr.core.errors import FormatError, listing, show, suggestion
from pymldr.core.indicators import CROSSES, LABEL_VALUES, MissingLabels, marked, settle_labels
from pymldr.core.label_hints import SAMPLE_ROWS, LabelHints, LabelsNeeded
from pymldr.core.messages import Message
from pymldr.core.schema import Attribute, Schema, truth_of
from pymldr.core.tags import TagSeparator, read_tags
from pymldr.core.template import Template
from pymldr.formats.label_choice import LabelChoice
from pymldr.formats.source import Source
from pymldr.formats.tables.grid import Grid
from pymldr.formats.tables.plain_numbers import plain_numbers

# Stored data needs a label, so rows that have none get this one, which is never shown.
PLACEHOLDER_LABEL = "\0no label"


@dataclass(frozen=True)
class TableOptions:
    """The arguments of `read` and `read_rows` that all tables take."""

    tags: str | None = None
    tag_separator: TagSeparator = None
    types: Mapping[str, str] = field(default_factory=dict)
    decimal: str | None = None
    dayfirst: bool | None = None
    unlabelled: bool = False

    def __post_init__(self) -> None:
        if self.decimal not in (None, ".", ","):
            raise ValueError(f"decimal must be '.' or ',', got {show(self.decimal)}.")
        if not isinstance(self.types, Mapping) or not set(self.types.values()) <= set(COLUMN_TYPES):
            raise ValueError(f"types must give columns one of {listing(COLUMN_TYPES)}, got {show(self.types)}.")
        if not isinstance(self.tags, str | None):
            raise TypeError("tags is the name of one column; for several yes/no columns, pass label_names=.")

    def like(self, template: Template | None, names: list[str], choice: LabelChoice) -> tuple[Self, LabelChoice]:
        """With a first file's labels and skipped columns, as far as this one has them."""
        if template is None:
            return self, choice
        skipped = {name: "skip" for name in template.options.get("skipped", ()) if name in names}
        options = replace(self, types=skipped | dict(self.types))
        if self.unlabelled or self.tags is not None or choice.option:
            return options, choice
        if (tags := _as_spelled([template.options.get("tags")], names)[0]) in names:
            return replace(options, tags=tags), choice
        return options, choice.like(template, names)

    def tag_column(self, template: Template | None) -> str | None:
        return self.tags or (template.options.get("tags") if template else None)

    def header_names(self, choice: LabelChoice, template: Template | None) -> list[str]:
        if template and self.tags is None and not choice.names:
            return [*template.schema.feature_names[:100], *filter(None, [self.tag_column(template)])]
        return choice.names if self.tags is None else [self.tags]

    def remembered(self) -> dict[str, Any]:
        return {"skipped": [name for name, kind in self.types.items() if kind == "skip"]}

    def label_places(self, names: list[str], choice: LabelChoice) -> list[int]:
        """Of the label columns, or of the column of tags."""
        if self.tags is not None and choice.option:
            raise ValueError(
                Message(
                    "the labels are either tags or yes/no columns;", f"pass {{tags}} or {{{choice.option}}}, not both."
                )
            )
        tags = _as_spelled([self.tags], names)[0]
        if choice.names:
            given = [choice.label_names] if isinstance(choice.label_names, str) else choice.label_names
            choice = replace(choice, label_names=_as_spelled(given, names))
        for option, name in [("tags", tags), *(("types", each) for each in self.types)]:
            if name is not None and name not in names:
                raise FormatError(
                    f"{option} does not fit this file: there is no column {show(name)}; {suggestion(name, names)}"
                )
        if self.unlabelled:
            return []
        return choice.positions(names, "column") if self.tags is None else [names.index(tags)]


def _as_spelled(wanted: Iterable[Any], names: list[str]) -> list[Any]:
    """A name that the file has in just one other case is that one."""
    uses = Counter(map(str.casefold, names))
    spellings = {name.casefold(): name for name in names if uses[name.casefold()] == 1}
    return [spellings.get(each.casefold(), each) if isinstance(each, str) else each for each in wanted]


def data_of(
    grid: Grid,
    source: Source,
    choice: LabelChoice,
    options: TableOptions,
    missing_labels: MissingLabels,
    delimiter: str | None = None,
) -> Data:
    def error_at(problem: str, row: int, column: str) -> FormatError:
        return FormatError(problem, line=grid.lines[row] if grid.lines else None, attribute=column)

    options, choice = options.like(source.like, grid.names, choice)
    remembered = options.remembered()
    if options.tags is None and not choice.option and not options.unlabelled:
        samples = {name: cells[:SAMPLE_ROWS].tolist() for name, cells in zip(grid.names, grid.columns, strict=True)}
        raise LabelsNeeded.among(LabelHints.of(samples))
    label_places = options.label_places(grid.names, choice)
    skipped = {*label_places, *(place for place, name in enumerate(grid.names) if options.types.get(name) == "skip")}
    places = [place for place in range(len(grid.names)) if place not in skipped]
    if options.unlabelled:
        names, labels, positions = [PLACEHOLDER_LABEL], csr_array((len(grid.lines), 1)), [len(places)]
    elif options.tags is None:
        _refuse_data_as_header(grid, label_places, choice)
        names, labels = [grid.names[place] for place in label_places], _indicators(grid, label_places)
        positions = np.searchsorted(sorted(places + label_places), label_places).tolist()
    else:
        taken = [grid.names[place] for place in places]
        cells = grid.columns[label_places[0]].tolist()
        names, labels, signs = read_tags(cells, options.tags, options.tag_separator, taken, error_at, source.like)
        remembered |= {"tags": options.tags, "tag_separator": signs}
        positions = list(range(len(places), len(places) + len(names)))
        source.limits._check(
            "attributes", len(places) + len(names), f"it has {len(places) + len(names):,} columns and tags"
        )

    typing = Typing(options.decimal, options.dayfirst, delimiter, source.like.schema.features if source.like else ())
    attributes: dict[int, Attribute] = {}
    matrix, texts = np.zeros((len(grid.lines), len(places))), {}
    for is_last_word, (target, place) in itertools.product((False, True), enumerate(places)):
        name = grid.names[place]
        if target in attributes:
            continue
        wanted, cells = options.types.get(name) or typing.wanted(name), grid.columns[place]
        if wanted in (None, "number") and (plain := plain_numbers(cells)):
            typing.marks_shown |= {"."} if plain[1] else set()
            found: Any = Attribute(name, whole=not plain[1] and all_whole(plain[0][~np.isnan(plain[0])])), plain[0]
        else:
            found = typing.encode(Column(name, cells, grid.lines), wanted, is_last_word=is_last_word)
        if found:
            attributes[target], values = found
            if attributes[target].is_text:
                texts[name] = values
            else:
                matrix[:, target] = values
    features = tuple(typing.settled(attributes[target]) for target in range(len(places)))
    schema = Schema(features, tuple(map(Attribute.label, names)), tuple(positions))
    return settle_labels(
        Data(source.stem, schema, matrix, labels, texts, read_options=remembered), missing_labels, error_at
    )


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


def _indicators(grid: Grid, places: list[int]) -> csr_array:
    """An empty cell says no in a column of crosses, or if nothing else in the table does. Otherwise it is missing."""
    columns, truths = [Column(grid.names[place], grid.columns[place], grid.lines) for place in places], []
    for column in columns:
        truths.append([marked(cell) for cell in column.known])
        if None in truths[-1]:
            cell = column.known[truths[-1].index(None)]
            problem = f"a label is {LABEL_VALUES}, but this is {show(cell)}. Correct it, or choose other columns."
            raise column.error(problem, cell)
    says_no = any(0 in each for each in truths)

    def values(column: Column, known: list[int | None]) -> np.ndarray:
        by_cell = dict(zip(column.known, known, strict=True))
        if not says_no or (column.known and all(cell.lower() in CROSSES for cell in column.known)):
            by_cell[""] = by_cell["-"] = 0
        return np.array([by_cell.get(cell, math.nan) for cell in column.distinct], float)[column.codes]

    return matrix_from_columns(map(values, columns, truths), len(grid.lines), as_sparse=True)
