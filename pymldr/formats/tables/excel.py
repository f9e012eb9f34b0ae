"""Excel workbooks. Nothing in them is computed: a formula gives the value that was saved with it."""

import io
import itertools
import re
import warnings
import zipfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from datetime import date, time
from typing import Any

import numpy as np

from pymldr.core.data import Data
from pymldr.core.errors import FormatError, listing, show, suggestion
from pymldr.core.indicators import Gaps
from pymldr.core.messages import Message
from pymldr.formats.label_choice import LabelChoice
from pymldr.formats.limits import check_limit
from pymldr.formats.registry import batch_reader, reader
from pymldr.formats.source import Source
from pymldr.formats.tables.batches import Batch, Reading, Spelling
from pymldr.formats.tables.grid import LEADING_ROWS, Grid, Row, grid_of, grids_of, has_names, is_filled
from pymldr.formats.tables.reading import TableOptions, data_of

MOST_ROWS = 1_048_576
_LIKE_DELIMITER = ";"  # numbers that a workbook holds as text are mostly those of another country
_FAR_RIGHT = re.compile(rb'<c r="([A-Z]{3})')
_MERGED = re.compile(rb'<(?:\w+:)?mergeCell ref="([A-Z]{1,3})(\d+):[A-Z]{1,3}(\d+)"')
_NEVER_COMPUTED = re.compile(rb'<c r="([A-Z]+)(\d+)"(?![^>]*t="str")[^>]*><f[^>]*>[^<]*</f>(?:<v ?/>|<v></v>)?</c>')
_SAVED_FORMULA = re.compile(rb'<c r="([A-Z]+)(\d+)"[^>]*><f[^>]*>[^<]*</f><v>([^<]*)</v>')


@reader("excel", ".xlsx", ".xlsm", ".xls")
def read_excel(
    source: Source,
    *,
    choice: LabelChoice,
    table: TableOptions,
    sheet: str | int | None = None,
    header: int | bool | None = None,
    gaps: Gaps,
) -> Data:
    wanted = table.header_names(choice, source.like)
    rows = []
    with (
        _opened(io.BytesIO(source.content()), source, sheet, wanted) as (found, n_rows, size),
        source.advancing(n_rows or 1, size=size) as advance,
    ):
        for row in found:
            rows.append(row)
            advance(1)
    grid = grid_of(rows, header, wanted, source.limits, ragged=True)
    return data_of(_with_numbers(grid, dict(rows)), source, choice, table, gaps, _LIKE_DELIMITER)


@batch_reader("excel")
def excel_batches(
    source: Source,
    reading: Reading,
    *,
    spelling: Spelling,
    sheet: str | int | None = None,
    header: int | bool | None = None,
) -> Iterator[Batch]:
    by_line: dict[int, list[str]] = {}

    def rows() -> Iterator[Row]:
        with source.seekable() as file, _opened(file, source, sheet, reading.columns) as (found, n_rows, _):
            for line, cells in found:
                by_line[line] = cells
                reading.advance(line / n_rows if n_rows else 0)
                yield line, cells

    for grid in grids_of(rows(), header, reading.columns, source.limits, ragged=True):
        batch = [by_line[line] for line in grid.lines.tolist()]
        values = {
            name: [_value(cells[place]) for cells in batch] for name, place in zip(grid.names, grid.places, strict=True)
        }
        yield reading.of_cells(_with_numbers(grid, by_line), spelling, _LIKE_DELIMITER, values)
        for line in grid.lines.tolist():
            del by_line[line]


@contextmanager
def _opened(
    file: Any, source: Source, sheet: str | int | None, wanted: Sequence[str]
) -> Iterator[tuple[Iterator[Row], int, int]]:
    """The sheet's rows, the number of them that it states, and its bytes."""
    import openpyxl

    try:
        with zipfile.ZipFile(file) as archive:
            size = sum(member.file_size for member in archive.infolist())
            check_limit(source.limits, "decompressed_bytes", size, f"it unpacks to {size:,} bytes")
            with warnings.catch_warnings(action="ignore"):  # of styles and charts
                book = openpyxl.load_workbook(file, read_only=True, data_only=True, keep_links=False)
            for each in book.worksheets:
                _check_rectangle(_markup(archive, each), source)
            stated_rows = {each: each.max_row or 0 for each in book.worksheets}
            usual = source.like.options.get("sheet") if source.like else None
            if sheet is None and usual in [
                *(each.title for each in book.worksheets),
                *range(-len(stated_rows), len(stated_rows)),
            ]:
                sheet = usual  # that of a first file, where this one has it
            chosen = _sheet(book.worksheets, sheet, wanted)
            if formula := _uncomputed(_markup(archive, chosen), archive):
                problem = f"the formula in column {formula[1].decode()} has no saved value; open and save the workbook."
                raise FormatError(problem, line=int(formula[2]))
            merged = [each for piece in _markup(archive, chosen) for each in _MERGED.findall(piece)]
            yield _rows(chosen, merged), stated_rows[chosen], archive.getinfo(chosen._worksheet_path).file_size
    except (FormatError, MemoryError):
        raise
    except Exception as error:  # openpyxl has no error of its own for a damaged file
        raise FormatError(
            "it is damaged, has a password, or is not an .xlsx workbook. Get it again, or save it from Excel as .xlsx."
        ) from error


class _Number(str):
    """The text of a number cell."""


class _Typed(str):
    """The text of a cell that holds a date, a time, or true or false."""

    value: Any


def _value(cell: str) -> Any:
    if type(cell) is _Number:
        return int(cell) if cell.lstrip("-").isdecimal() else float(cell)
    return cell.value if type(cell) is _Typed else cell or None


def _with_numbers(grid: Grid, by_line: dict[int, list[str]]) -> Grid:
    exact = {}
    for name, place in zip(grid.names, grid.places, strict=True):
        if (is_number := np.array([type(by_line[line][place]) is _Number for line in grid.lines.tolist()])).any():
            exact[name] = is_number
    return replace(grid, exact=exact)


def _markup(archive: zipfile.ZipFile, sheet: Any) -> Iterator[bytes]:
    """In pieces of whole rows."""
    with archive.open(sheet._worksheet_path) as stream:
        pending: list[bytes] = []
        while block := stream.read(2**20):
            whole, end, rest = block.rpartition(b"</row>")
            if end:
                yield b"".join([*pending, whole, end])
                pending.clear()
            pending.append(rest)
    yield b"".join(pending)


def _uncomputed(markup: Iterator[bytes], archive: zipfile.ZipFile) -> re.Match[bytes] | None:
    """XlsxWriter saves 0 for every formula, and asks Excel to compute them all on opening."""
    first, are_zero = None, True
    for piece in markup:
        if formula := _NEVER_COMPUTED.search(piece):
            return formula
        formulas = list(_SAVED_FORMULA.finditer(piece))
        first, are_zero = first or next(iter(formulas), None), are_zero and all(each[3] == b"0" for each in formulas)
    if first and are_zero and "xl/workbook.xml" in archive.namelist():
        return first if re.search(rb'fullCalcOnLoad="(?:1|true)"', archive.read("xl/workbook.xml")) else None
    return None


def _check_rectangle(markup: Iterator[bytes], source: Source) -> None:
    """One cell far to the right in each row would be filled up to a vast table."""
    from openpyxl.utils import column_index_from_string

    last, n_rows = b"", 0
    for piece in markup:
        last, n_rows = max([last, *_FAR_RIGHT.findall(piece)]), n_rows + piece.count(b"<row ")
    if last:
        size = 16 * n_rows * column_index_from_string(last.decode())
        check_limit(source.limits, "decompressed_bytes", size, f"a sheet's cells unpack to {size:,} bytes")


def sheet_names(source: Source) -> list[str]:
    """The visible ones, from the workbook's list alone; none if it cannot be read."""
    from defusedxml.ElementTree import fromstring

    try:
        with source.seekable() as file, zipfile.ZipFile(file) as archive, archive.open("xl/workbook.xml") as listed:
            sheets = fromstring(listed.read(2**24)).findall(".//{*}sheet")
    except (zipfile.BadZipFile, KeyError, SyntaxError, ValueError):
        return []
    return [each.get("name", "") for each in sheets if each.get("state", "visible") == "visible"]


def _sheet(sheets: list[Any], asked: str | int | None, wanted: Sequence[str]) -> Any:
    titles = [each.title for each in sheets]
    if asked in titles or (isinstance(asked, int) and -len(sheets) <= asked < len(sheets)):
        return sheets[titles.index(asked) if isinstance(asked, str) else asked]  # type: ignore[index]
    if asked is not None:
        raise FormatError(f"it has no sheet {show(asked)}; {suggestion(asked, titles)}")
    visible = [each for each in sheets if each.sheet_state == "visible"] or sheets
    starts = {each: list(itertools.islice(_rows(each), LEADING_ROWS)) for each in visible}
    tables = [each for each, rows in starts.items() if sum(len(cells) > 1 for _, cells in rows) > 1]
    named = [each for each, rows in starts.items() if any(has_names(cells, wanted) for _, cells in rows)]
    candidates = [each for each in named if each in tables] or named or tables or visible[:1]
    if len(candidates) > 1:
        raise FormatError(
            Message(
                f"the sheets {listing([each.title for each in candidates])} hold tables;", "choose one with {sheet}."
            )
        )
    return candidates[0]


def _rows(sheet: Any, merged: Sequence[tuple[bytes, ...]] = ()) -> Iterator[Row]:
    """The rows that are not empty. A cell merged downwards counts for each of those that it spans."""
    from openpyxl.utils import column_index_from_string

    spans: dict[int, list[tuple[int, int]]] = {}
    for column, top, bottom in merged:
        spans.setdefault(int(top), []).append((column_index_from_string(column.decode()) - 1, int(bottom)))
    carried: dict[int, tuple[str, int]] = {}
    sheet.reset_dimensions()  # programs often state them wrongly
    for line, row in enumerate(_quietly(itertools.islice(sheet.iter_rows(), MOST_ROWS)), 1):
        cells = [_text(cell) for cell in row]
        if is_filled((line, cells)):
            carried = {place: each for place, each in carried.items() if each[1] >= line}
            for place, (text, _) in carried.items():
                cells += [""] * (place + 1 - len(cells))
                cells[place] = text
            carried |= {place: (cells[place], last) for place, last in spans.get(line, ()) if place < len(cells)}
            while not cells[-1]:
                cells.pop()
            yield line, cells


def _quietly(rows: Iterator[Any]) -> Iterator[Any]:
    """openpyxl warns of a sheet's extensions. What the caller does between rows may still warn."""
    while True:
        with warnings.catch_warnings(action="ignore"):
            some = list(itertools.islice(rows, LEADING_ROWS))
        if not some:
            return
        yield from some


def _text(cell: Any) -> str:
    value = cell.value
    if isinstance(value, str):
        return re.sub("_x([0-9A-Fa-f]{4})_", _unescaped, value).replace("\r\n", "\n") if "_x" in value else value
    if isinstance(value, date | time | bool):
        text = _Typed(value.isoformat() if isinstance(value, date) else value)
        text.value = value
        return text
    if isinstance(value, float) and value.is_integer() and abs(value) <= 2**53:
        value = int(value)
    if type(value) is int and re.fullmatch("00+", cell.number_format or ""):  # a code, shown with leading zeros
        return str(value).zfill(len(cell.number_format))
    if type(value) is float or (type(value) is int and abs(value) <= 2**53):
        return _Number(value)
    return "" if value is None else str(value)


def _unescaped(match: re.Match[str]) -> str:
    return match[0] if 0xD800 <= int(match[1], 16) <= 0xDFFF else chr(int(match[1], 16))
