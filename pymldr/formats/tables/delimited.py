"""CSV and TSV."""

import csv
import io
import itertools
import json
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from datetime import datetime
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from pymldr.core.columns.numbers import is_number
from pymldr.core.data import Data
from pymldr.core.errors import FormatError, PymldrWarning, collected_warnings, show, warn
from pymldr.core.indicators import Gaps
from pymldr.core.messages import Message, Remedy
from pymldr.formats.files import write_whole
from pymldr.formats.label_choice import LabelChoice
from pymldr.formats.registry import reader, writer
from pymldr.formats.source import Source
from pymldr.formats.tables.bulk import parsed
from pymldr.formats.tables.grid import LEADING_ROWS, Grid, Row, grid_of, has_names, is_filled
from pymldr.formats.tables.reading import TableOptions, data_of
from pymldr.formats.tables.writing import TableRows, iso_date

_DELIMITERS = "\t,;|"
_DECLARED = re.compile(r'"?sep=(.)"?\n')  # Excel's hint
# A spreadsheet takes such text for a formula, unless an apostrophe stands before it.
_FORMULA = re.compile(r"'*\s*[-=+@]")
_GUARDED = re.compile(r"\A'(?='*\s*[-=+@])")


@reader("tsv", ".tsv", ".tab")
@reader("csv", ".csv")
def read_delimited(
    source: Source,
    *,
    choice: LabelChoice,
    table: TableOptions,
    delimiter: str | None = None,
    header: int | bool | None = None,
    gaps: Gaps,
) -> Data:
    if delimiter is not None and (not isinstance(delimiter, str) or len(delimiter) != 1 or delimiter in '"\n\r'):
        raise ValueError(f"delimiter must be one character, such as ';', got {show(delimiter)}.")
    raw, wanted = source.utf8().rstrip(b"\x1a"), table.header_names(choice, source.like)
    if b"\0" in raw:
        raise FormatError(
            Message(
                "this is not plain text.",
                Remedy(
                    "Pass {format} if it is no CSV file, or {encoding='utf-16-le'} if it is.",
                    shell="Pass --input-format if it is no CSV file, or {encoding='utf-16-le'} if it is.",
                ),
            )
        )
    start = raw[: raw.find(b"\n", 2**17) + 1 or None].decode()
    if declared := _DECLARED.match(start):
        raw, start, delimiter = raw[raw.index(b"\n") :], start[declared.end() :], delimiter or declared[1]
    with _long_cells(), source.advancing(len(raw)) as advance:
        spaced = " " * bool(re.match(r'"[^"\n]*" "', start))  # R's write.table
        delimiter = delimiter or max(_DELIMITERS + spaced, key=partial(_fitness, start, wanted))
        grid = _grid(raw, delimiter, partial(grid_of, header=header, wanted=wanted, limits=source.limits), advance)
    has_guards = b"'" in raw
    del raw
    return data_of(_unguarded(grid) if has_guards else grid, source, choice, table, gaps, delimiter)


def _grid(raw: bytes, delimiter: str, make: Callable[..., Grid], advance: Callable[[int], Any]) -> Grid:
    """Many TSV files have no quoting. There, quotes that would break or join regular lines are plain characters."""
    is_quoted = bool(re.match(rb'\s*"', raw))

    def lines() -> Iterator[str]:
        stream = io.BytesIO(raw)
        while block := stream.readlines(2**18):
            yield from map(bytes.decode, block)
            advance(2**18)

    def read(quoting: bool) -> Grid:
        rows, bulk = _rows(lines(), delimiter, quoting=quoting), partial(parsed, raw, delimiter, quoting)
        return make(rows, ragged=False, bulk=bulk, has_quoted_header=is_quoted)

    may_be_bare = delimiter == "\t" and not is_quoted and b'"' in raw
    try:
        with collected_warnings() as warnings:
            grid = read(True)
    except FormatError:
        with suppress(FormatError):
            if may_be_bare:
                return read(False)
        raise
    if not is_quoted and (line := _joined_lines(grid, delimiter)) is not None:
        if may_be_bare:
            return read(False)
        warnings.append(
            f"the quote on line {line} joins several lines into one row, though each has all its cells. "
            'If they are rows, put that cell in quotes and write its own quote as "".'
        )
    for message in warnings:
        warn(message, PymldrWarning)
    return grid


def _joined_lines(grid: Grid, delimiter: str) -> int | None:
    """The line of the first cell with line breaks, if every such cell looks like the end and start of whole rows."""
    first, between = None, max(grid.places, default=0)
    rows = np.append(np.flatnonzero(np.diff(grid.lines) > 1), np.arange(len(grid.lines))[-1:])
    for place, column in zip(grid.places, grid.columns, strict=True):
        for row in rows[np.flatnonzero(pc.match_substring(column.take(rows), "\n"))]:
            counts = [part.count(delimiter) for part in column[row].as_py().split("\n")]
            if not between or counts != [between - place, *[between] * (len(counts) - 2), place]:
                return None
            first = first or int(grid.lines[row])
    return first


def _unguarded(grid: Grid) -> Grid:
    def cells(column: pa.Array) -> pa.Array:
        guarded = pc.starts_with(column, "'")
        before = column.filter(guarded).to_pylist()
        after = [_GUARDED.sub("", cell) for cell in before]
        return (
            column
            if after == before
            else pc.replace_with_mask(column, pa.array(np.asarray(guarded)), pa.array(after, column.type))
        )

    names = [_GUARDED.sub("", name) for name in grid.names]
    return replace(grid, names=names, columns=list(map(cells, grid.columns)))


@contextmanager
def _long_cells() -> Iterator[None]:
    """The csv module has one limit on a cell's length for the whole process, and no other way to set it."""
    before = csv.field_size_limit(2**31 - 1)
    try:
        yield
    finally:
        csv.field_size_limit(before)


def _rows(lines: Iterable[str], delimiter: str, *, quoting: bool = True) -> Iterator[Row]:
    # Spaces after a closing quote are common in typed files, and the strict reader refuses them.
    padded = re.compile(rf'((?:^|{re.escape(delimiter)}) *"(?:[^"]|"")*+") +(?={re.escape(delimiter)}|$)')
    trimmed = (padded.sub(r"\1", line) if '" ' in line and quoting and delimiter != " " else line for line in lines)
    rule: Any = csv.QUOTE_MINIMAL if quoting else csv.QUOTE_NONE
    parser, line = csv.reader(trimmed, delimiter=delimiter, quoting=rule, skipinitialspace=True, strict=True), 1
    try:
        for cells in parser:
            yield line, cells
            line = parser.line_num + 1
    except csv.Error:
        raise FormatError(
            "a cell starts with a quote, but does not end with one. "
            'Put the whole cell in quotes, and write a quote inside it as "".',
            line=line,
        ) from None


def _fitness(start: str, wanted: Sequence[str], delimiter: str) -> tuple[bool, int, int]:
    """The right delimiter gives the columns that were asked for, and most rows the same number of cells."""
    rows: list[list[str]] = []
    with suppress(FormatError):
        for _, cells in itertools.islice(filter(is_filled, _rows(io.StringIO(start), delimiter)), LEADING_ROWS):
            rows.append(cells)
    widths = Counter(len(cells) for cells in rows)
    is_one_column = bool(rows) and len(rows[0]) == 1 and has_names(rows[0], wanted) and len(widths) == 1
    count, width = max(
        ((count, width) for width, count in widths.items() if width > 1 or is_one_column), default=(0, 0)
    )
    return any(has_names(cells, wanted) for cells in rows), count, width


@writer("csv", ".csv")
def write_csv(data: Data, path: Path, *, tags: str | None = None) -> None:
    _write(data, path, tags, ",")


@writer("tsv", ".tsv", ".tab")
def write_tsv(data: Data, path: Path, *, tags: str | None = None) -> None:
    _write(data, path, tags, "\t")


def _write(data: Data, path: Path, tags: str | None, delimiter: str) -> None:
    def encoded(rows: Any, quoting: Any = csv.QUOTE_MINIMAL) -> bytes:
        buffer = io.StringIO()
        csv.writer(buffer, delimiter=delimiter, quoting=quoting).writerows(map(_spelled, row) for row in rows)
        return buffer.getvalue().encode()

    table = TableRows(data, path, tags)
    # A quoted header tells `read` that a cell which looks like several rows is meant to be one.
    texts = itertools.chain(*data.texts.values(), *(each.values for each in data.schema.features))
    is_doubtful = any(text and delimiter in text and ("\n" in text or "\r" in text) for text in texts)
    header = encoded([table.names], csv.QUOTE_ALL if is_doubtful else csv.QUOTE_MINIMAL)
    write_whole({path: itertools.chain([header], map(encoded, table.batches()))})
    table.announce_losses()


def never_a_formula(cell: str) -> str:
    return f"'{cell}" if _FORMULA.match(cell) and not is_number(cell, ".") else cell


def _spelled(cell: Any) -> Any:
    if isinstance(cell, str):
        return never_a_formula(cell)
    if isinstance(cell, list):
        return json.dumps(cell, ensure_ascii=False)
    return iso_date(cell) if isinstance(cell, datetime) else cell
