"""The rows of a regular CSV file, parsed by Arrow. The csv module reads any other file, and words its faults."""

import numpy as np
import pyarrow as pa
from pyarrow import csv

from pymldr.formats.tables.grid import TEXT

_QUOTE, _LINE_FEED = b'"\n'
_BLOCK = 2**20


def parsed(raw: bytes, delimiter: str, quoted: bool, line: int, width: int) -> tuple[list[pa.Array], np.ndarray] | None:
    """From that line on, with each row's line. None unless all have `width` cells, and quotes only around cells."""
    start = 0
    for _ in range(line - 1):
        start = raw.index(b"\n", start) + 1
    body = pa.py_buffer(raw)[start:]
    octets, quoted = np.frombuffer(body, np.uint8), quoted and raw.find(b'"', start) >= 0
    quotes = np.flatnonzero(octets == _QUOTE) if quoted else np.empty(0, int)
    if not delimiter.isascii() or delimiter == " " or not _enclose_cells(quotes, octets, ord(delimiter)):
        return None
    names = [str(place) for place in range(width)]
    try:
        table = csv.read_csv(
            body,
            csv.ReadOptions(column_names=names, use_threads=False, block_size=_BLOCK),  # its threads outlive the read
            csv.ParseOptions(
                delimiter=delimiter, quote_char=quoted and '"', newlines_in_values=quoted, ignore_empty_lines=False
            ),
            csv.ConvertOptions(column_types=dict.fromkeys(names, TEXT), check_utf8=False),
        )
    except pa.ArrowInvalid:
        return None
    steps = np.arange(len(table))
    if quoted:
        ends_row = np.searchsorted(quotes, np.flatnonzero(octets == _LINE_FEED)) % 2 == 0
        steps = np.append(0, np.flatnonzero(ends_row) + 1)[: len(table)]
    return table.columns, line + steps


def _enclose_cells(quotes: np.ndarray, octets: np.ndarray, delimiter: int) -> bool:
    opening, closing = quotes[::2], quotes[1::2]
    neighbours = octets[np.append(opening[opening > 0] - 1, closing[closing < len(octets) - 1] + 1)]
    return len(opening) == len(closing) and bool(np.isin(neighbours, (delimiter, _LINE_FEED, _QUOTE)).all())
