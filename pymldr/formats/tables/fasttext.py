"""fastText's lines: a text, with each of its tags as a word that starts with __label__."""

import json
import re
from dataclasses import replace

import numpy as np
import pyarrow as pa

from pymldr.core.data import Data
from pymldr.core.errors import FormatError
from pymldr.core.indicators import Gaps
from pymldr.core.messages import Message
from pymldr.formats.label_choice import LabelChoice
from pymldr.formats.registry import reader
from pymldr.formats.source import Source
from pymldr.formats.tables.grid import TEXT, Grid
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
