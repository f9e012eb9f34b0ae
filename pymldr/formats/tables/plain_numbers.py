"""A column of plain numbers is converted in bulk, and only its telling cells are typed one by one."""

import re
from contextlib import suppress

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from pymldr.core.columns.cells import MISSING

_SAMPLE = 20
_GAPS = pa.array(sorted({spelled for word in MISSING for spelled in (word, word.upper(), word.title())} | {"NaN"}))
_UNDOUBTED = r"^[-+]?(0?|\d{4,})[.,]|[.,](\d{0,2}|\d{4,})([eE]|$)"  # as 1.250 is not


def plain_numbers(cells: pa.Array) -> tuple[np.ndarray, np.ndarray] | None:
    """Its values if all are like -12.5 or -12,5, and the rows that show all the ways in which it writes them."""
    first = "".join(cells[:_SAMPLE].to_pylist())
    if sum(map(str.isalpha, first)) > 4 * _SAMPLE or (values := _converted(cells, first)) is None:
        return None
    known = np.flatnonzero(~np.isnan(values))
    if not known.size:
        return None
    rows, whole = [*known[:_SAMPLE], np.nanargmax(np.abs(values))], np.flatnonzero(values == np.rint(values))
    spelled = cells if len(whole) == len(cells) else cells.take(whole)
    odd = whole[np.flatnonzero(pc.less(spelled, "1"))]  # they start with a sign or a 0
    rows += odd[np.flatnonzero(pc.match_substring_regex(cells.take(odd), r"^(\+|0\d)"))].tolist()
    for sign in ".," if "," in first else ".":
        if sign not in first and (row := pc.index(pc.match_substring(cells, sign), True).as_py()) >= 0:
            rows.append(row)
    telling = cells.take(rows).to_pylist()
    if re.search("[.,]", "".join(telling)) and not any(re.search(_UNDOUBTED, cell) for cell in telling):
        rows.append(max(0, pc.index(pc.match_substring_regex(cells, _UNDOUBTED), True).as_py()))
    return values, np.unique(rows)


def _converted(cells: pa.Array, first: str) -> np.ndarray | None:
    spelled = pc.replace_substring(cells, ",", ".") if "," in first else cells
    with suppress(pa.ArrowInvalid):
        return _floats(spelled)
    with suppress(pa.ArrowInvalid):
        return _floats(pc.if_else(pc.is_in(spelled, _GAPS), None, spelled))
    return None


def _floats(cells: pa.Array) -> np.ndarray:
    cells[: 10 * _SAMPLE].cast(pa.float64())  # a cast that fails goes on to the end
    numbers = cells.cast(pa.float64())
    if pc.any(pc.is_nan(numbers)).as_py():  # spelled in some way of its own
        raise pa.ArrowInvalid
    return numbers.to_numpy(zero_copy_only=False)
