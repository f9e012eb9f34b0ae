"""What people write around a table's rows: units above them, sums and notes below."""

import re
from collections.abc import Sequence

import numpy as np
import pyarrow as pa

from pymldr.core.columns.cells import MISSING
from pymldr.core.columns.numbers import Numbers, is_number
from pymldr.core.errors import PymldrWarning, show, warn
from pymldr.core.indicators import marked

_ROWS_LOOKED_AT = 50
_TOTAL = re.compile(
    r"(?:grand |sub ?)?(?:totals?|sum|summe|gesamt\w*|ergebnis|somme|suma|totale|totaal|average|mean"
    r"|итого|合计|总计|合計) ?(?::|\(.*\))?",
    re.IGNORECASE,
)
_NOTE = re.compile(
    r"(?:sources?|notes?|quelle|stand|legend|filters?(?: applied)?) ?:"
    r"|(?:exported|generated|downloaded|printed|created) (?:on|at|by|from)\b|©|\*+ ?\w|\(\d+ rows?\b",
    re.IGNORECASE,
)


def data_rows(columns: Sequence[pa.Array], lines: np.ndarray, follows_gap: np.ndarray, short: set[int]) -> slice:
    """The rows that are data, with a warning for each other one. `short` has the lines that lack cells."""
    stop = len(lines)
    if (start := _start_of_notes(columns, lines, follows_gap, short)) is not None:
        note = next(filter(None, _rows(columns, start, start + 1)[0]))
        more = f", with the {stop - start - 1} after it" * (stop - start > 1)
        warn(
            f"line {lines[start]}, {show(note)}, is taken for a note below the table, and left out{more}.",
            PymldrWarning,
        )
        stop = start
    while stop > 1 and _is_total([each[:stop] for each in columns]):
        warn(f"line {lines[stop - 1]} is a row of totals, such as sums, and is left out.", PymldrWarning)
        stop -= 1
    return slice(stop)


def _rows(columns: Sequence[pa.Array], start: int, stop: int) -> list[list[str]]:
    return [
        [cell.strip() for cell in row] for row in zip(*(each[start:stop].to_pylist() for each in columns), strict=True)
    ]


def _start_of_notes(
    columns: Sequence[pa.Array], lines: np.ndarray, follows_gap: np.ndarray, short: set[int]
) -> int | None:
    """Notes are the last rows, of a cell or two, which stand apart or could not be data."""
    first = max(0, len(lines) - _ROWS_LOOKED_AT)
    rows = _rows(columns, first, len(lines))
    counts = [sum(map(bool, row)) for row in rows]
    most = min(2 if len(columns) > 4 else 1, max(counts, default=0) - 1)
    thin = next((place + 1 for place in reversed(range(len(rows))) if counts[place] > most), len(rows))
    for place in range(max(thin, len(rows) - 10, 1), len(rows)):
        column, text = next((at, cell) for at, cell in enumerate(rows[place]) if cell)
        above = [row[column] for row in rows[:place] if row[column].lower() not in MISSING]
        is_words = any(map(str.isalpha, text)) and not _TOTAL.fullmatch(text)
        stands_apart = follows_gap[first + place] and 10 * follows_gap[1 : first + place].sum() < first + place
        is_misplaced = " " in text and len(above) > 2 and all(map(is_number, above))
        is_alone = lines[first + place] in short and counts[place] == 1 and " " in text and len(columns) > 2
        if is_words and (stands_apart or is_misplaced or is_alone or _NOTE.match(text)):
            return first + place
    return None


def _is_total(columns: Sequence[pa.Array]) -> bool:
    """The word for a sum, which its column has nowhere else, before numbers alone; or sums without a word."""
    last = _rows(columns, len(columns[0]) - 1, len(columns[0]))[0]
    (place, word), *others = filled = [(place, cell) for place, cell in enumerate(last) if cell]
    if _TOTAL.fullmatch(word):
        are_numbers = not any(letter.isalpha() for _, cell in others for letter in cell)
        return are_numbers and word not in columns[place][:-1].to_pylist()
    numbers = [(place, cell) for place, cell in filled if is_number(cell)]
    lacks_cells = len(filled) < len(last) and len(numbers) == len(filled)
    if len(columns[0]) < 4 or not (lacks_cells or (len(numbers) >= max(3, len(filled) - 1))):
        return False
    return all(_is_sum(columns[place]) for place, _ in numbers) and any(
        cell.strip("0.,") not in ("", "1") for _, cell in numbers
    )


def _is_sum(column: pa.Array) -> bool:
    for size in (_ROWS_LOOKED_AT, len(column)):  # what is not even a little unusual is seldom a sum
        numbers = Numbers.of(
            [cell.strip() for cell in column[-size:].to_pylist() if cell.strip().lower() not in MISSING]
        )
        if numbers is None:
            return False
        readings = [numbers.values(mark) for mark in numbers.marks]
        if all(each.min() < each[-1] < each.max() for each in readings):
            return False
    with np.errstate(all="ignore"):
        return any(len(each) > 2 and np.isclose(each[:-1].sum(), each[-1], 1e-4) for each in readings)


def has_units(columns: Sequence[pa.Array]) -> bool:
    """Whether all that the first row holds is words above columns of numbers."""
    if len(columns[0]) <= 3:
        return False
    for column in columns:
        first, *below = column[:_ROWS_LOOKED_AT].to_pylist()
        known = [cell.strip() for cell in below if cell.strip().lower() not in MISSING]
        is_word = marked(first) is None and not any(map(str.isdigit, first))
        if first.strip() and not (is_word and known and all(is_number(cell) or cell[0].isdigit() for cell in known)):
            return False
    return any(cell.lower() not in MISSING for cell in _rows(columns, 0, 1)[0])
