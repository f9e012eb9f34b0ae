"""JSON Lines: one object a row."""

import json
import math
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

from pymldr.core.data import Data
from pymldr.core.errors import FormatError, show
from pymldr.core.indicators import MissingLabels
from pymldr.core.memory import require_memory
from pymldr.formats.files import write_whole
from pymldr.formats.label_choice import LabelChoice
from pymldr.formats.registry import reader, writer
from pymldr.formats.source import Source
from pymldr.formats.tables.grid import TEXT, Grid
from pymldr.formats.tables.reading import TableOptions, data_of
from pymldr.formats.tables.writing import TableRows, iso_date

_ONE_A_LINE = 'each line holds one object, such as {"text": "...", "tags": ["a", "b"]}'


@reader("jsonl", ".jsonl", ".ndjson")
def read_json_lines(
    source: Source, *, choice: LabelChoice, table: TableOptions, missing_labels: MissingLabels = "zero"
) -> Data:
    columns: dict[str, tuple[list[int], list[str]]] = {}
    lines: list[int] = []
    decoder = json.JSONDecoder(object_pairs_hook=_without_repeats)
    for line, text in enumerate(source.lines(source.text()), 1):
        if not text.strip():
            continue
        try:
            record = decoder.decode(text)
            if not isinstance(record, dict):
                raise ValueError("it is no object")
            for name, cell in _without_repeats(list(_cells(record, "", table.tag_column(source.like)))).items():
                rows, cells = columns.setdefault(name, ([], []))
                rows.append(len(lines))
                cells.append(cell)
                (name + cell).encode()  # JSON can spell half of a character
        except (ValueError, RecursionError) as error:
            why = f"{error.msg} at character {error.colno}" if isinstance(error, json.JSONDecodeError) else error
            why = "it is a list, not one object" if text.lstrip().startswith("[") else why
            raise FormatError(f"cannot read this line ({why}); {_ONE_A_LINE}.", line=line) from None
        lines.append(line)
        source.limits._check("attributes", len(columns), f"it has {len(columns):,} keys or more", line)
    if not columns:
        raise FormatError(f"it holds no data; {_ONE_A_LINE}.")
    require_memory(
        24 * len(lines) * len(columns),
        f"{len(lines):,} rows of {len(columns):,} keys",
        "for sparse data, use LibSVM or ARFF.",
    )
    arrays = [np.full(len(lines), "", TEXT) for _ in columns]
    for array, (rows, cells) in zip(arrays, columns.values(), strict=True):
        array[rows] = cells
    return data_of(Grid(list(columns), arrays, lines), source, choice, table, missing_labels)


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    if len(record := dict(pairs)) < len(pairs):
        repeated = Counter(key for key, _ in pairs).most_common(1)[0][0]
        raise ValueError(f"it has the key {show(repeated)} twice")
    return record


def _cells(record: dict[str, Any], prefix: str, tags: str | None) -> Iterator[tuple[str, str]]:
    """An inner object, or a vector of fractions such as an embedding, gives a column for each of its values."""
    for key, value in record.items():
        name = prefix + key
        if (
            isinstance(value, list)
            and name != tags
            and float in (kinds := set(map(type, value)))
            and kinds <= {float, int}
        ):
            value = {str(place): each for place, each in enumerate(value)}
        if isinstance(value, dict) and name == tags:
            raise ValueError("its tags are an object, not a list")
        if isinstance(value, dict):
            yield from _cells(value, f"{name}.", tags)
        else:
            yield (
                name,
                json.dumps(value, ensure_ascii=False)
                if isinstance(value, list)
                else ""
                if value is None
                else str(value),
            )


@writer("jsonl", ".jsonl", ".ndjson")
def write_json_lines(data: Data, path: Path, *, tags: str | None = None) -> None:
    table, encoder = TableRows(data, path, tags, lists=True), json.JSONEncoder(ensure_ascii=False, default=iso_date)

    def line(row: tuple[Any, ...]) -> str:
        cells = (str(cell) if cell in (math.inf, -math.inf) else cell for cell in row)  # JSON has no infinity
        return encoder.encode(dict(zip(table.names, cells, strict=True))) + "\n"

    write_whole({path: ("".join(map(line, batch)).encode() for batch in table.batches())})
    table.announce_losses()
