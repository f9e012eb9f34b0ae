"""Excel workbooks. Nothing in them is computed: a formula gives the value that was saved with it."""

import io
import itertools
import json
import math
import re
import warnings
import zipfile
from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import date, datetime
from pathlib import Path
from typing import Any

import numpy as np

from pymldr.core.data import Data
from pymldr.core.errors import FormatError, listing, show, suggestion
from pymldr.core.indicators import Gaps
from pymldr.core.messages import Message, Remedy
from pymldr.formats.files import write_whole
from pymldr.formats.label_choice import LabelChoice
from pymldr.formats.registry import reader, writer
from pymldr.formats.source import Source
from pymldr.formats.tables.grid import LEADING_ROWS, Row, grid_of, has_names, is_filled
from pymldr.formats.tables.reading import TableOptions, data_of
from pymldr.formats.tables.writing import TableRows, iso_date

_MOST_ROWS, _MOST_COLUMNS, _LONGEST_TEXT = 1_048_576, 16_384, 32_767
_FAR_RIGHT = re.compile(rb'<c r="([A-Z]{3})')
_MERGED = re.compile(rb'<(?:\w+:)?mergeCell ref="([A-Z]{1,3})(\d+):[A-Z]{1,3}(\d+)"')
_NEVER_COMPUTED = re.compile(rb'<c r="([A-Z]+)(\d+)"(?![^>]*t="str")[^>]*><f[^>]*>[^<]*</f>(?:<v ?/>|<v></v>)?</c>')
_SAVED_FORMULA = re.compile(rb'<c r="([A-Z]+)(\d+)"[^>]*><f[^>]*>[^<]*</f><v>([^<]*)</v>')
_NOT_IN_XML = re.compile("[\x00-\x08\x0b-\x1f\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4}_)")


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
    import openpyxl

    content, wanted = io.BytesIO(source.content()), table.header_names(choice, source.like)
    try:
        with zipfile.ZipFile(content) as archive, warnings.catch_warnings(action="ignore"):  # of styles and charts
            size = sum(member.file_size for member in archive.infolist())
            source.limits._check("decompressed_bytes", size, f"it unpacks to {size:,} bytes")
            book = openpyxl.load_workbook(content, read_only=True, data_only=True, keep_links=False)
            for each in book.worksheets:
                _check_rectangle(archive.read(each._worksheet_path), source)
            chosen = _sheet(book.worksheets, sheet, wanted)
            markup = archive.read(chosen._worksheet_path)
            if formula := _uncomputed(markup, archive):
                problem = f"the formula in column {formula[1].decode()} has no saved value; open and save the workbook."
                raise FormatError(problem, line=int(formula[2]))
            rows = list(_rows(chosen, _MERGED.findall(markup), source, len(markup)))
    except (FormatError, MemoryError):
        raise
    except Exception as error:  # openpyxl has no error of its own for a damaged file
        raise FormatError(
            "it is damaged, has a password, or is not an .xlsx workbook. Get it again, or save it from Excel as .xlsx."
        ) from error
    grid = grid_of(rows, header, wanted, source.limits, ragged=True)
    by_line, exact = dict(rows), {}
    for name, place in zip(grid.names, grid.places, strict=True):
        if (is_number := np.array([type(by_line[line][place]) is _Number for line in grid.lines.tolist()])).any():
            exact[name] = is_number
    # Numbers that a workbook holds as text are mostly those of another country.
    return data_of(replace(grid, exact=exact), source, choice, table, gaps, ";")


class _Number(str):
    """The text of a number cell."""


def _uncomputed(markup: bytes, archive: zipfile.ZipFile) -> re.Match[bytes] | None:
    """XlsxWriter saves 0 for every formula, and asks Excel to compute them all on opening."""
    if formula := _NEVER_COMPUTED.search(markup):
        return formula
    formulas = list(_SAVED_FORMULA.finditer(markup))
    if formulas and all(each[3] == b"0" for each in formulas) and "xl/workbook.xml" in archive.namelist():
        return formulas[0] if re.search(rb'fullCalcOnLoad="(?:1|true)"', archive.read("xl/workbook.xml")) else None
    return None


def _check_rectangle(markup: bytes, source: Source) -> None:
    """One cell far to the right in each row would be filled up to a vast table."""
    from openpyxl.utils import column_index_from_string

    if last := max((match[1] for match in _FAR_RIGHT.finditer(markup)), default=None):
        size = 16 * markup.count(b"<row ") * column_index_from_string(last.decode())
        source.limits._check("decompressed_bytes", size, f"a sheet's cells unpack to {size:,} bytes")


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


def _rows(
    sheet: Any, merged: Sequence[tuple[bytes, ...]] = (), source: Source | None = None, size: int = 0
) -> Iterator[Row]:
    """The rows that are not empty. A cell merged downwards counts for each of those that it spans."""
    from openpyxl.utils import column_index_from_string

    spans: dict[int, list[tuple[int, int]]] = {}
    for column, top, bottom in merged:
        spans.setdefault(int(top), []).append((column_index_from_string(column.decode()) - 1, int(bottom)))
    carried: dict[int, tuple[str, int]] = {}
    stated_rows = sheet.max_row or 1
    sheet.reset_dimensions()  # programs often state them wrongly
    with (source or Source(Path(), progress=False)).advancing(stated_rows, size=size) as advance:
        for line, row in enumerate(itertools.islice(sheet.iter_rows(), _MOST_ROWS), 1):
            cells = [_text(cell) for cell in row]
            advance(1)
            if is_filled((line, cells)):
                carried = {place: each for place, each in carried.items() if each[1] >= line}
                for place, (text, _) in carried.items():
                    cells += [""] * (place + 1 - len(cells))
                    cells[place] = text
                carried |= {place: (cells[place], last) for place, last in spans.get(line, ()) if place < len(cells)}
                while not cells[-1]:
                    cells.pop()
                yield line, cells


def _text(cell: Any) -> str:
    value = cell.value
    if isinstance(value, str):
        return re.sub("_x([0-9A-Fa-f]{4})_", _unescaped, value).replace("\r\n", "\n") if "_x" in value else value
    if isinstance(value, date):
        return value.isoformat()
    if isinstance(value, float) and value.is_integer() and abs(value) <= 2**53:
        value = int(value)
    if type(value) is int and re.fullmatch("00+", cell.number_format or ""):  # a code, shown with leading zeros
        return str(value).zfill(len(cell.number_format))
    if type(value) is float or (type(value) is int and abs(value) <= 2**53):
        return _Number(value)
    return "" if value is None else str(value)


def _unescaped(match: re.Match[str]) -> str:
    return match[0] if 0xD800 <= int(match[1], 16) <= 0xDFFF else chr(int(match[1], 16))


@writer("excel", ".xlsx")
def write_excel(data: Data, path: Path, *, tags: str | None = None) -> None:
    import openpyxl

    table = TableRows(data, path, tags)
    if len(data) >= _MOST_ROWS or len(table.names) > _MOST_COLUMNS:
        raise ValueError(
            Message(
                f"a sheet holds {_MOST_ROWS - 1:,} rows and {_MOST_COLUMNS:,} columns, not {len(data):,} and "
                f"{len(table.names):,};",
                Remedy(
                    "write Parquet, or pass {tags} to put the labels in one column.",
                    shell="write Parquet, or pass --tag-column to put the labels in one column.",
                ),
            )
        )
    book, buffer = openpyxl.Workbook(write_only=True), io.BytesIO()
    sheet = book.create_sheet(re.sub(r"[^\w -]", " ", data.name)[:31].strip() or "data")
    sheet.freeze_panes = "A2"
    try:
        for row in itertools.chain([table.names], itertools.chain.from_iterable(table.batches())):
            sheet.append([_cell(sheet, name, value) for name, value in zip(table.names, row, strict=True)])
    finally:
        book.save(buffer)  # which also removes its temporary file
    write_whole({path: [buffer.getvalue()]})
    table.announce_losses()


def _cell(sheet: Any, column: str, value: Any) -> Any:
    from openpyxl.cell import WriteOnlyCell

    if isinstance(value, list):
        value = json.dumps(value, ensure_ascii=False)
    if isinstance(value, datetime) and value < datetime(1900, 3, 1):  # where Excel's calendar is wrong or ends
        value = iso_date(value)
    if not isinstance(value, str | float):
        return value
    text = _NOT_IN_XML.sub(lambda match: f"_x{ord(match[0]):04X}_", str(value))
    if len(text.encode("utf-16-le")) > 2 * _LONGEST_TEXT:
        raise ValueError(f"{show(column)} has text longer than a cell's {_LONGEST_TEXT:,} characters; write CSV.")
    cell = WriteOnlyCell(sheet, text)
    # Left to itself, openpyxl takes text that starts with = for a formula, and rounds a number to 16 digits.
    cell.data_type = "n" if isinstance(value, float) and math.isfinite(value) else "s"
    return cell
