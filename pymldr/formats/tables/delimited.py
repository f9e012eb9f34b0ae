"""CSV and TSV."""

import codecs
import csv
import io
import itertools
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
from pymldr.core.tags.matrix import as_json
from pymldr.formats.files import write_whole
from pymldr.formats.label_choice import LabelChoice
from pymldr.formats.registry import batch_reader, batch_writer, reader, writer
from pymldr.formats.source import Source, lines_in
from pymldr.formats.tables.batches import Batch, OwnCells, Reading, Spelling
from pymldr.formats.tables.bulk import parsed
from pymldr.formats.tables.grid import LEADING_ROWS, Grid, Row, grid_of, grids_of, has_names, is_filled
from pymldr.formats.tables.reading import TableOptions, data_of
from pymldr.formats.tables.writing import TableRows, iso_date, under_one_header

_DELIMITERS = "\t,;|"
_TELLING_START = 2**17
_DECLARED = re.compile(r'"?sep=(.)"?\n')  # Excel's hint
# A spreadsheet takes such text for a formula, unless an apostrophe stands before it.
_FORMULA = re.compile(r"'*\s*[-=+@]")
_GUARDED = re.compile(r"\A'(?='*\s*[-=+@])")


@reader("excel-csv")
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
    raw, wanted = source.utf8().rstrip(b"\x1a"), table.header_names(choice, source.like)
    if b"\0" in raw:
        raise _not_plain()
    start = raw[: raw.find(b"\n", _TELLING_START) + 1 or None].decode()
    raw = raw[raw.index(b"\n") :] if _DECLARED.match(start) else raw
    delimiter, is_quoted = _delimiter(start, wanted, delimiter), bool(re.match(rb'\s*"', raw))
    with source.advancing(len(raw)) as advance:

        def read(quoting: bool) -> Grid:
            rows = _rows(_lines(raw, advance), delimiter, quoting=quoting)
            how: Any = {"bulk": partial(parsed, raw, delimiter, quoting), "has_quoted_header": is_quoted}
            return grid_of(rows, header, wanted, source.limits, ragged=False, **how)

        grid = _as_quoted(read, delimiter, is_quoted, may_be_bare=b'"' in raw)
    has_guards, raw = b"'" in raw, b""
    return data_of(_unguarded(grid) if has_guards else grid, source, choice, table, gaps, delimiter)


@batch_reader("tsv")
@batch_reader("csv")
def delimited_batches(
    source: Source,
    reading: Reading,
    *,
    spelling: Spelling,
    delimiter: str | None = None,
    header: int | bool | None = None,
) -> Iterator[Batch]:
    stream, leading, size = lines_in(source.streamed_text(reading.advance)), [], 0
    while size < _TELLING_START and (line := next(stream, None)) is not None:
        leading.append(line)
        size += len(line)
    if "\0" in (start := "".join(leading)):
        raise _not_plain()
    leading[:1] = ["\n"] if _DECLARED.match(start) else leading[:1]
    delimiter, is_quoted = _delimiter(start, reading.columns, delimiter), "".join(leading).lstrip().startswith('"')
    # A second copy of the lines is kept only until the first batch has shown what quotes mean.
    copies = list(itertools.tee(each.rstrip("\x1a") for each in itertools.chain(leading, stream)))
    grids: Iterator[Grid] = iter(())

    def read(quoting: bool) -> Grid:
        nonlocal grids
        rows = _rows(copies.pop(), delimiter, quoting=quoting)
        grids = grids_of(rows, header, reading.columns, source.limits, ragged=False, has_quoted_header=is_quoted)
        return next(grids)

    grid = _as_quoted(read, delimiter, is_quoted, may_be_bare=True)
    copies.clear()
    while grid is not None:
        yield reading.of_text(_unguarded(grid), spelling, delimiter)
        grid = _as_quoted(lambda quoting: next(grids, None), delimiter, is_quoted, may_be_bare=False)


def _not_plain() -> FormatError:
    remedy = Remedy(
        "Pass {format} if it is no CSV file, or {encoding='utf-16-le'} if it is.",
        shell="Pass --input-format if it is no CSV file, or {encoding='utf-16-le'} if it is.",
    )
    return FormatError(Message("this is not plain text.", remedy))


def _delimiter(start: str, wanted: Sequence[str], stated: str | None) -> str:
    if stated is not None and (not isinstance(stated, str) or len(stated) != 1 or stated in '"\n\r'):
        raise ValueError(f"delimiter must be one character, such as ';', got {show(stated)}.")
    if declared := _DECLARED.match(start):
        return stated or declared[1]
    spaced = " " * bool(re.match(r'"[^"\n]*" "', start))  # R's write.table
    with _long_cells():
        return stated or max(_DELIMITERS + spaced, key=partial(_fitness, start, wanted))


def _lines(raw: bytes, advance: Callable[[int], Any]) -> Iterator[str]:
    stream = io.BytesIO(raw)
    while block := stream.readlines(2**18):
        yield from map(bytes.decode, block)
        advance(2**18)


def _as_quoted(read: Callable[[bool], Any], delimiter: str, is_quoted: bool, *, may_be_bare: bool) -> Any:
    """Many TSV files have no quoting. There, quotes that would break or join regular lines are plain characters."""
    may_be_bare = may_be_bare and delimiter == "\t" and not is_quoted
    with _long_cells():
        try:
            with collected_warnings() as warnings:
                grid = read(True)
        except FormatError:
            with suppress(FormatError):
                if may_be_bare:
                    return read(False)
            raise
        if grid is not None and not is_quoted and (line := _joined_lines(grid, delimiter)) is not None:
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


@writer("excel-csv")
def write_marked_csv(data: Data, path: Path, *, tags: str | None = None) -> None:
    """Without a byte order mark, Excel takes UTF-8 for the computer's code page."""
    _write(data, path, tags, ",", codecs.BOM_UTF8)


@writer("tsv", ".tsv", ".tab")
def write_tsv(data: Data, path: Path, *, tags: str | None = None) -> None:
    _write(data, path, tags, "\t")


def _write(data: Data, path: Path, tags: str | None, delimiter: str, mark: bytes = b"") -> None:
    table = TableRows(data, path, tags)
    texts = itertools.chain(*data.texts.values(), *(each.values for each in data.schema.features))
    write_whole({path: itertools.chain([mark], _chunks(table.names, table.batches(), delimiter, texts))})
    table.announce_losses()


@batch_writer("csv", ".csv")
def csv_chunks(parts: Iterator[OwnCells], delimiter: str | None = None) -> Iterator[bytes]:
    """What came with semicolons keeps them, as Excel expects them where a comma is the decimal sign."""
    first = next(parts)
    names, batches = under_one_header(each.typed for each in itertools.chain([first], parts))
    texts = (cell for _, column in first.typed.items() for cell in column.tolist() if isinstance(cell, str))
    return _chunks(names, batches, delimiter or (";" if first.delimiter == ";" else ","), texts)


@batch_writer("excel-csv")
def marked_csv_chunks(parts: Iterator[OwnCells]) -> Iterator[bytes]:
    return itertools.chain([codecs.BOM_UTF8], csv_chunks(parts))


@batch_writer("tsv", ".tsv", ".tab")
def tsv_chunks(parts: Iterator[OwnCells]) -> Iterator[bytes]:
    return csv_chunks(parts, "\t")


def _chunks(names: list[str], batches: Iterable[Any], delimiter: str, texts: Iterable[str | None]) -> Iterator[bytes]:
    def encoded(rows: Any, quoting: Any = csv.QUOTE_MINIMAL) -> bytes:
        buffer = io.StringIO()
        csv.writer(buffer, delimiter=delimiter, quoting=quoting).writerows(map(_spelled, row) for row in rows)
        return buffer.getvalue().encode()

    # A quoted header tells `read` that a cell which looks like several rows is meant to be one.
    is_doubtful = any(text and delimiter in text and ("\n" in text or "\r" in text) for text in texts)
    return itertools.chain(
        [encoded([names], csv.QUOTE_ALL if is_doubtful else csv.QUOTE_MINIMAL)], map(encoded, batches)
    )


def never_a_formula(cell: str) -> str:
    return f"'{cell}" if _FORMULA.match(cell) and not is_number(cell) else cell


def _spelled(cell: Any) -> Any:
    if isinstance(cell, str):
        return never_a_formula(cell)
    if isinstance(cell, list | dict):
        return as_json(cell)
    return iso_date(cell) if isinstance(cell, datetime) else cell
