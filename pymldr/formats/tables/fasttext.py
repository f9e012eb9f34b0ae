"""fastText's lines: a text, with each of its tags as a word that starts with __label__."""

import json
import re
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial

import numpy as np
import pyarrow as pa

from pymldr.core.data import Data
from pymldr.core.errors import FormatError, listing
from pymldr.core.indicators import Gaps
from pymldr.core.messages import Message
from pymldr.formats.label_choice import LabelChoice
from pymldr.formats.registry import batch_reader, reader
from pymldr.formats.source import Source, lines_in
from pymldr.formats.tables.batches import Batch, Reading, Spelling, in_lists
from pymldr.formats.tables.grid import TEXT, Grid, batch_size
from pymldr.formats.tables.reading import TableOptions, data_of

_PREFIX = "__label__"
_LABEL = re.compile(rf"(?<!\S){_PREFIX}(\S+?),?(?:\s+|$)(?:,\s+)?")  # its own examples put a comma after the labels


@reader("fasttext", ".ft", ".fasttext")
def read_fasttext(source: Source, *, table: TableOptions, gaps: Gaps) -> Data:
    if table.tags is not None or table.key is not None:
        raise ValueError(Message("a fastText file marks its own tags;", "leave out {tags} and {key}."))
    rows = {line: text for line, text in enumerate(source.lines(source.text()), 1) if text.strip()}
    tags = [_LABEL.findall(text) for text in rows.values()]
    if not (any(tags) or table.unlabelled or source.like):
        raise FormatError(Message(f"no word in it starts with {_PREFIX};", "check its {format}."))
    columns = {"text": [_LABEL.sub("", text) for text in rows.values()]}
    if not table.unlabelled:
        columns[_PREFIX], table = list(map(json.dumps, tags)), replace(table, tags=_PREFIX)
    grid = Grid(list(columns), [pa.array(cells, TEXT) for cells in columns.values()], np.array(list(rows), int))
    return data_of(grid, source, LabelChoice(), replace(table, types={"text": "text", **table.types}), gaps, ",")


@batch_reader("fasttext")
def fasttext_batches(source: Source, reading: Reading) -> Iterator[Batch]:
    return line_batches(source, reading, partial(_LABEL.sub, ""))


@batch_reader("lines")
def line_batches(source: Source, reading: Reading, text_of: Callable[[str], str] = str) -> Iterator[Batch]:
    """A text on each line. An empty line is a row too, so that the output has as many."""
    if len(reading.columns) > 1:
        raise ValueError(f"this model needs the columns {listing(reading.columns)}, not just a text; give it a table.")
    for batch in in_lists(enumerate(lines_in(source.streamed_text(reading.advance)), 1), batch_size(1)):
        texts = [text_of(text).rstrip("\n") for _, text in batch]
        grid = Grid(reading.columns, [pa.array(texts, TEXT)], np.array([line for line, _ in batch], int))
        yield reading.of_cells(grid, Spelling(), ",", {reading.columns[0]: texts})
