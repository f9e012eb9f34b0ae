"""Rows of text as people lay them out -> a header and a rectangle of cells."""

import itertools
import unicodedata
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from pymldr.core.columns.numbers import is_number
from pymldr.core.errors import FormatError, PymldrWarning, counted, listing, show, warn
from pymldr.core.indicators import marked
from pymldr.core.messages import Message
from pymldr.formats.limits import Limits, check_limit
from pymldr.formats.tables.margins import data_rows, has_units

Row = tuple[int, list[str]]  # its line, and its cells
# All rows from a line on, if they have the given number of cells: the columns, and each row's line.
Bulk = Callable[[int, int], tuple[list[pa.Array], np.ndarray] | None]
LEADING_ROWS = 50  # among which the header is looked for
TEXT = pa.large_string()

_BATCH_CELLS, _BATCH_ROWS = 200_000, 2000


@dataclass(frozen=True)
class Grid:
    names: list[str]
    columns: Sequence[pa.Array]  # or chunked ones; of text, empty where nothing is
    lines: np.ndarray
    header_line: int | None = None
    places: Sequence[int] = ()  # of the columns in the file
    exact: Mapping[str, np.ndarray] = field(default_factory=dict)  # the cells that the file holds as numbers


def is_filled(row: Row) -> bool:
    return bool("".join(row[1]).strip())


def tidy_name(cell: str) -> str:
    return unicodedata.normalize("NFC", " ".join(cell.split()))


def has_names(cells: list[str], names: Sequence[str]) -> bool:
    return bool(names) and not {name.casefold() for name in names}.isdisjoint(
        tidy_name(cell).casefold() for cell in cells
    )


def grid_of(rows: Iterable[Row], header: int | bool | None, wanted: Sequence[str], limits: Limits, **how: Any) -> Grid:
    return next(grids_of(rows, header, wanted, limits, in_batches=False, **how))


def batch_size(width: int) -> int:
    """How many rows are tagged at once."""
    return min(max(_BATCH_CELLS // max(width, 1), 2 * LEADING_ROWS), _BATCH_ROWS)


def grids_of(
    rows: Iterable[Row],
    header: int | bool | None,
    wanted: Sequence[str],
    limits: Limits,
    *,
    ragged: bool,
    in_batches: bool = True,
    bulk: Bulk | None = None,
    has_quoted_header: bool = False,
) -> Iterator[Grid]:
    """`wanted` holds names that the header should have. Rows may end early only if they are `ragged` by nature.

    Batches are to be written out again, so they keep a column of row numbers.
    """
    if not isinstance(header, int | None):
        raise ValueError(f"header must be a line's number or False, got {show(header)}.")
    filled: Iterator[Row] = filter(is_filled, rows)
    if not isinstance(header, bool | None):
        filled = itertools.dropwhile(lambda row: row[0] < header, filled)
    leading = list(itertools.islice(filled, LEADING_ROWS))
    if not leading:
        raise FormatError(
            Message("it holds no table;", "check the file, or {header}." if header else "check the file.")
        )
    if header is False:
        line, titles, start = None, [""] * max(len(cells) for _, cells in leading), 0
    else:
        start = 1 + (_header_place(leading, wanted, ragged) if header is None or header is True else 0)
        line, titles = leading[start - 1]
    check_limit(limits, "attributes", len(titles), f"it has {len(titles):,} columns", line)
    if line and not ragged and _lacks_row_names(titles, leading[start:], has_quoted_header):
        titles = ["", *titles]
    width = max(_filled_width(cells) for _, cells in leading[max(0, start - 1) :])
    # A column may lack its name, but the delimiters that end a header make no columns by themselves.
    width = max(width, len(titles)) if ragged or not line else min(width, len(titles))
    whole = bulk(leading[start][0], len(titles)) if bulk and start < len(leading) and width == len(titles) else None
    names = [tidy_name(title) for title in titles[:width]] + [""] * (width - len(titles))
    body, places = itertools.chain(leading[start:], filled), list[int]()
    for number, (part, is_last) in enumerate(_batches(body, batch_size(width)) if in_batches else [(body, True)]):
        short: dict[int, list[str]] = {}
        columns, lines = whole or _rectangle(part, width, 0 if ragged else _filled_width(titles) or width, short)
        columns, lines = _without_filler(columns, lines, titles)
        kept = data_rows(columns, lines, _follows_gap(columns, lines, ragged), set(short)) if is_last else slice(None)
        if cut_off := short.keys() & set(lines[kept].tolist()) if short else None:
            raise _misfit(min(cut_off), short[min(cut_off)], width)
        if line and not number and has_units(columns):
            warn(f"line {lines[0]} gives units, not data, and is left out.", PymldrWarning)
            kept = slice(1, kept.stop)
        columns, lines = [each[kept] for each in columns], lines[kept]
        used = (
            place
            for place, name in enumerate(names)
            if name or not _is_spare(columns[place], place == 0 and bool(line) and not in_batches, bool(line))
        )
        places = sorted({*places, *used})
        yield Grid(_column_names(names, places, line), [columns[place] for place in places], lines, line, places)


def _batches(rows: Iterator[Row], size: int) -> Iterator[tuple[Iterator[Row], bool]]:
    """The last has rows enough to tell the notes below the table from its data."""
    batch = list(itertools.islice(rows, size + LEADING_ROWS))
    while len(batch) == size + LEADING_ROWS:
        yield iter(batch[:size]), False
        batch = [*batch[size:], *itertools.islice(rows, size)]
    yield iter(batch), True


def _column_names(titles: list[str], places: list[int], line: int | None) -> list[str]:
    names = [titles[place] or f"column {place + 1}" for place in places]
    if repeated := [name for name, count in Counter(names).items() if count > 1]:
        raise FormatError(
            Message(
                f"more than one column is named {listing(repeated)}.",
                "Give each a name of its own; if this line is not the header, pass its line as {header}, "
                "or {header=False} if there is none.",
            ),
            line=line,
        )
    return names


def _filled_width(cells: list[str]) -> int:
    return next((len(cells) - place for place, cell in enumerate(reversed(cells)) if cell.strip()), 0)


def _header_place(leading: list[Row], wanted: Sequence[str], ragged: bool) -> int:
    """The first row that is nearly as full as the table; what stands above it is a title."""
    counts = [sum(bool(cell.strip()) for cell in cells) for _, cells in leading]
    usual_length = Counter(len(cells) for _, cells in leading[::-1]).most_common(1)[0][0]
    full = [2 * count > max(counts) for count in counts]
    named = [has_names(cells, wanted) and not any(map(is_number, cells)) for _, cells in leading]
    long = [ragged or len(cells) >= usual_length - 1 for _, cells in leading]
    for conditions in ((full, named), (named, long), (full, long), (full,)):
        if places := [place for place, holds in enumerate(zip(*conditions, strict=True)) if all(holds)]:
            return places[0]
    return 0


def _lacks_row_names(titles: list[str], rows: list[Row], is_quoted: bool) -> bool:
    """R's write.table leaves the first column out of the header."""
    names = [cells[0] for _, cells in rows]
    if not rows or any(len(cells) != len(titles) + 1 for _, cells in rows) or len(set(names)) < len(names):
        return False
    are_counted = names == [str(number) for number in range(1, len(names) + 1)]
    return any(cells[-1] for _, cells in rows) and (is_quoted or are_counted)


def _rectangle(
    rows: Iterator[Row], width: int, least: int, short: dict[int, list[str]]
) -> tuple[list[pa.Array], np.ndarray]:
    """The rows with fewer cells than `least` are put in `short`, as they may yet turn out to be notes."""
    blocks: list[list[pa.Array]] = [[pa.array([], TEXT)] * width]
    lines: list[int] = []
    while batch := list(itertools.islice(rows, max(1, _BATCH_CELLS // width))):
        for line, cells in (row for row in batch if len(row[1]) != width):
            if _filled_width(cells) > width:
                raise _misfit(line, cells, width)
            if len(cells) < least:
                short[line] = list(cells)
            cells[width:], cells[len(cells) :] = [], [""] * (width - len(cells))
        if len(short) > LEADING_ROWS:
            raise _misfit(*next(iter(short.items())), width)
        lines += [line for line, _ in batch]
        blocks.append([pa.array(each, TEXT) for each in zip(*(cells for _, cells in batch), strict=True)])
    return [pa.concat_arrays(parts) for parts in zip(*blocks, strict=True)], np.array(lines, int)


def _misfit(line: int, cells: list[str], width: int) -> FormatError:
    remedy = (
        "Give every row all its cells, and remove notes and comments from the table."
        if len(cells) < width
        else "Name every column, and quote text that holds the delimiter."
    )
    problem = (
        f"the row that starts with {show(cells[0])} has {counted(len(cells), 'cell')} for {counted(width, 'column')}."
    )
    return FormatError(f"{problem} {remedy}", line=line)


def _without_filler(columns: list[pa.Array], lines: np.ndarray, titles: list[str]) -> tuple[list[pa.Array], np.ndarray]:
    """Empty rows, and the header, which files that were joined repeat."""
    filler = _rows_where(columns, lambda _, cells: pc.or_(pc.equal(cells, ""), pc.utf8_is_space(cells)))
    if 1 < len(titles) >= len(columns) and all(marked(title) is None for title in titles):
        filler = np.append(filler, _rows_where(columns, lambda place, cells: pc.equal(cells, titles[place])))
    kept = np.delete(np.arange(len(lines)), filler)
    return ([each.take(kept) for each in columns], lines[kept]) if filler.size else (columns, lines)


def _rows_where(columns: list[pa.Array], holds: Callable[[int, pa.Array], pa.Array]) -> np.ndarray:
    rows = np.flatnonzero(holds(0, columns[0]))
    for place, column in enumerate(columns[1:], 1):
        if rows.size:
            rows = rows[np.flatnonzero(holds(place, column.take(rows)))]
    return rows


def _follows_gap(columns: list[pa.Array], lines: np.ndarray, is_sheet: bool) -> np.ndarray:
    """Whether an empty line stands above each row. In a text file, a row may itself take several."""
    spare = np.append(0, np.diff(lines) - 1)[: len(lines)]
    if not is_sheet and (rows := np.flatnonzero(spare)).size:
        spare[rows] -= sum(pc.count_substring(each.take(rows - 1), "\n").to_numpy() for each in columns)
    return spare > 0


def _is_spare(column: pa.Array, may_be_index: bool, may_be_margin: bool) -> bool:
    """Whether a column without a name is empty, or the row numbers that pandas and R write."""
    cells = [cell.strip() for cell in column.to_pylist()]
    are_row_numbers = may_be_index and all(map(str.isdigit, cells)) and len(set(cells)) == len(cells)
    return are_row_numbers or (may_be_margin and not any(cells))
