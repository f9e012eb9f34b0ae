"""A shortcut past the typing of cells."""

import re

import numpy as np

from pymldr.core.columns.numbers import Numbers
from pymldr.formats.words import Words

_FRACTIONS = re.compile(rb"(?:-?\d++(?:\.\d++(?:e[-+]?\d++)?|e-\d++)\n)*+")


def plain_numbers(cells: np.ndarray) -> tuple[np.ndarray, bool] | None:
    """A shortcut for a column of gaps and undoubted numbers such as -12.5: its values, and whether it has points."""
    is_filled = cells != ""
    start = Numbers.of(cells[is_filled][:100].tolist())
    if start is None or "." not in start.marks:
        return None
    raw = "\n".join(["", *cells.tolist()]).encode()
    words, has_points = Words.between(b"\n", raw), b"." in raw
    if len(words) != is_filled.sum() or (has_points and start.marks != ".") or re.search(rb"\n0\d", raw):
        return None
    values, known = np.full(len(cells), np.nan), words.decimals()
    longer = words[np.isnan(known)].as_bytes()
    if not _FRACTIONS.fullmatch(b"\n".join([*longer, b""])):
        return None
    known[np.isnan(known)] = list(map(float, longer))
    values[is_filled] = known
    return values, has_points
