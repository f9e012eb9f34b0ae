"""Rows of text as people lay them out -> a header and a rectangle of cells."""

import itertools
import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from pymldr.core.columns.cells import MISSING
from pymldr.core.columns.numbers import is_number
from pymldr.core.errors import FormatError, PymldrWarning, counted, listing, show, warn
from pymldr.core.indicators import marked
from pymldr.core.messages import Message
from pymldr.formats.limits import Limits

Row = tuple[int, list[str]]  # its line, and its cells

LEADING_ROWS = 50  # among which the header is looked for
TEXT = np.dtypes.StringDType()

_BATCH_CELLS = 200_000
_TOTAL = re.compile(r"(grand )?(totals?|sum|summe|gesamt):?", re.IGNORECASE)


@dataclass(frozen=True)
class Grid:
    names: list[str]
    columns: Sequence[np.ndarray]  # of text, empty where nothing is
    lines: Sequence[int]
    header_line: int | None = None


def is_filled(row: Row) -> bool:
    return bool("".join(row[1]).strip())


def tidy_name(cell: str) -> str:
    return unicodedata.normalize("NFC", " ".join(cell.split()))


def has_names(cells: list[str], names: Sequence[str]) -> bool:
    return bool(names) and not {name.casefold() for name in names}.isdisjoint(
        tidy_name(cell).casefold() for cell in cells
    )


def grid_of(
    rows: Iterable[Row], header: int | bool | None, wanted: Sequence[str], limits: Limits, *, ragged: bool
) -> Grid:
    """`wanted` holds names that the header should have. Rows may end early only if they are `ragged` by nature."""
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
    limits._check("attributes", len(titles), f"it has {len(titles):,} columns", line)
    body: Iterator[Row] = itertools.chain(leading[start:], filled)
    width = max(_filled_width(cells) for _, cells in leading[max(0, start - 1) :])
    # A column may lack its name, but the delimiters that end a header make no columns by themselves.
    width = max(width, len(titles)) if ragged or not line else min(width, len(titles))
    if len(titles) > 1 and all(marked(title) is None for title in titles):  # files that were joined repeat it
        body = (row for row in body if row[1] != titles)
    cells, lines = _rectangle(body, width, 0 if ragged else _filled_width(titles) or width)
    names = [tidy_name(title) for title in titles[:width]] + [""] * (width - len(titles))
    if len(cells) > 1 and _is_total(cells):
        warn(f"line {lines[-1]} is a row of totals, and is left out.", PymldrWarning)
        cells, lines = cells[:-1], lines[:-1]
    if line and len(cells) > 3 and _are_units(cells):
        warn(f"line {lines[0]} gives units, not data, and is left out.", PymldrWarning)
        cells, lines = cells[1:], lines[1:]
    kept = [
        place
        for place, name in enumerate(names)
        if name or not _is_spare(cells[:, place], place == 0 and bool(line), bool(line))
    ]
    names = [names[place] or f"column {place + 1}" for place in kept]
    if repeated := [name for name, count in Counter(names).items() if count > 1]:
        raise FormatError(
            Message(
                f"more than one column is named {listing(repeated)}.",
                "Give each a name of its own; if this line is not the header, pass its line as {header}, "
                "or {header=False} if there is none.",
            ),
            line=line,
        )
    return Grid(names, [cells[:, place] for place in kept], lines, line)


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


def _rectangle(rows: Iterator[Row], width: int, least: int) -> tuple[np.ndarray, list[int]]:
    blocks: list[np.ndarray] = [np.empty((0, width), TEXT)]
    lines: list[int] = []
    while batch := list(itertools.islice(rows, max(1, _BATCH_CELLS // width))):
        lines += [line for line, _ in batch]
        blocks.append(
            np.array(
                [cells if len(cells) == width else _fitted(line, cells, width, least) for line, cells in batch], TEXT
            )
        )
    return np.concatenate(blocks), lines


def _fitted(line: int, cells: list[str], width: int, least: int) -> list[str]:
    if len(cells) >= least and _filled_width(cells) <= width:
        return cells[:width] + [""] * (width - len(cells))
    remedy = (
        "Give every row all its cells, and remove notes and comments from the table."
        if len(cells) < least
        else "Name every column, and quote text that holds the delimiter."
    )
    problem = (
        f"the row that starts with {show(cells[0])} has {counted(len(cells), 'cell')} for {counted(width, 'column')}."
    )
    raise FormatError(f"{problem} {remedy}", line=line)


def _is_total(cells: np.ndarray) -> bool:
    """Whether the last row is the word for a sum, which its column has nowhere else, followed by numbers alone."""
    place, word = next((place, cell.strip()) for place, cell in enumerate(cells[-1]) if cell.strip())
    numbers_follow = not any(letter.isalpha() for cell in cells[-1, place + 1 :] for letter in cell)
    return bool(_TOTAL.fullmatch(word)) and numbers_follow and word not in cells[:-1, place].tolist()


def _are_units(cells: np.ndarray) -> bool:
    """Whether all that the first row holds is words above columns of numbers."""
    for first, *below in cells[:LEADING_ROWS].T.tolist():
        known = [cell.strip() for cell in below if cell.strip().lower() not in MISSING]
        is_word = marked(first) is None and not any(map(str.isdigit, first))
        if first.strip() and not (is_word and known and all(is_number(cell) or cell[0].isdigit() for cell in known)):
            return False
    return any(cell.strip().lower() not in MISSING for cell in cells[0].tolist())


def _is_spare(column: np.ndarray, may_be_index: bool, may_be_margin: bool) -> bool:
    """Whether a column without a name is empty, or the row numbers that pandas and R write."""
    cells = [cell.strip() for cell in column.tolist()]
    are_row_numbers = may_be_index and all(map(str.isdigit, cells)) and len(set(cells)) == len(cells)
    return are_row_numbers or (may_be_margin and not any(cells))
