"""CSV and TSV."""

import csv
import io
import itertools
import json
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from datetime import datetime
from functools import partial
from pathlib import Path
from typing import Any

from pymldr.core.columns.numbers import is_number
from pymldr.core.data import Data
from pymldr.core.errors import FormatError, show
from pymldr.core.indicators import MissingLabels
from pymldr.core.messages import Message, Remedy
from pymldr.formats.files import write_whole
from pymldr.formats.label_choice import LabelChoice
from pymldr.formats.registry import reader, writer
from pymldr.formats.source import Source
from pymldr.formats.tables.grid import LEADING_ROWS, Row, grid_of, has_names, is_filled
from pymldr.formats.tables.reading import TableOptions, data_of
from pymldr.formats.tables.writing import TableRows, iso_date

_DELIMITERS = "\t,;|"
_DECLARED = re.compile(r'"?sep=(.)"?\n')  # Excel's hint
# A spreadsheet takes such text for a formula, unless an apostrophe stands before it.
_FORMULA = re.compile(r"'*\s*[-=+@]")
_GUARDED = re.compile(r"'+\s*[-=+@]")


@reader("tsv", ".tsv", ".tab")
@reader("csv", ".csv")
def read_delimited(
    source: Source,
    *,
    choice: LabelChoice,
    table: TableOptions,
    delimiter: str | None = None,
    header: int | bool | None = None,
    missing_labels: MissingLabels = "zero",
) -> Data:
    if delimiter is not None and (not isinstance(delimiter, str) or len(delimiter) != 1 or delimiter in '"\n\r'):
        raise ValueError(f"delimiter must be one character, such as ';', got {show(delimiter)}.")
    text, wanted = source.text().rstrip("\x1a"), table.header_names(choice, source.like)
    if "\0" in text:
        raise FormatError(
            Message(
                "this is not plain text.",
                Remedy(
                    "Pass {format} if it is no CSV file, or {encoding='utf-16-le'} if it is.",
                    shell="Pass --input-format if it is no CSV file, or {encoding='utf-16-le'} if it is.",
                ),
            )
        )
    if declared := _DECLARED.match(text):
        text, delimiter = text[declared.end() - 1 :], delimiter or declared[1]
    with _long_cells():
        delimiter = delimiter or max(
            _DELIMITERS, key=partial(_fitness, text[: text.find("\n", 2**20) + 1 or None], wanted)
        )
        rows = _rows(source.lines(text), delimiter, has_guards="'" in text)
        grid = grid_of(rows, header, wanted, source.limits, ragged=False)
    del text, rows
    return data_of(grid, source, choice, table, missing_labels, delimiter)


@contextmanager
def _long_cells() -> Iterator[None]:
    """The csv module has one limit on a cell's length for the whole process, and no other way to set it."""
    before = csv.field_size_limit(2**31 - 1)
    try:
        yield
    finally:
        csv.field_size_limit(before)


def _rows(lines: Iterable[str], delimiter: str, *, has_guards: bool = False) -> Iterator[Row]:
    # Spaces after a closing quote are common in typed files, and the strict reader refuses them.
    padded = re.compile(rf'((?:^|{re.escape(delimiter)}) *"(?:[^"]|"")*+") +(?={re.escape(delimiter)}|$)')
    trimmed = (padded.sub(r"\1", line) if '" ' in line else line for line in lines)
    parser, line = csv.reader(trimmed, delimiter=delimiter, skipinitialspace=True, strict=True), 1
    try:
        for cells in parser:
            yield (
                line,
                [cell[1:] if cell[:1] == "'" and _GUARDED.match(cell) else cell for cell in cells]
                if has_guards
                else cells,
            )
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
    def encoded(rows: Any) -> bytes:
        buffer = io.StringIO()
        csv.writer(buffer, delimiter=delimiter).writerows(map(_spelled, row) for row in rows)
        return buffer.getvalue().encode()

    table = TableRows(data, path, tags)
    write_whole({path: map(encoded, itertools.chain([[table.names]], table.batches()))})
    table.announce_losses()


def never_a_formula(cell: str) -> str:
    return f"'{cell}" if _FORMULA.match(cell) and not is_number(cell, ".") else cell


def _spelled(cell: Any) -> Any:
    if isinstance(cell, str):
        return never_a_formula(cell)
    if isinstance(cell, list):
        return json.dumps(cell, ensure_ascii=False)
    return iso_date(cell) if isinstance(cell, datetime) else cell
