"""JSON with one object a row: a line each, or all in an array."""

import itertools
import json
import math
import re
from collections import Counter
from collections.abc import Collection, Iterator
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa

from pymldr.core.data import Data
from pymldr.core.errors import FormatError, show
from pymldr.core.indicators import Gaps
from pymldr.core.memory import require_memory
from pymldr.formats.files import write_whole
from pymldr.formats.label_choice import LabelChoice
from pymldr.formats.registry import reader, writer
from pymldr.formats.source import Source
from pymldr.formats.tables.grid import TEXT, Grid
from pymldr.formats.tables.reading import TableOptions, data_of
from pymldr.formats.tables.writing import TableRows, iso_date

_ONE_A_ROW = 'each row is one object, such as {"text": "...", "tags": ["a", "b"]}'
_SPACE = re.compile(r"\s*")
_IN_AN_ARRAY = re.compile(r"\s*,?\s*")


@reader("json", ".json")
@reader("jsonl", ".jsonl", ".ndjson")
def read_json(source: Source, *, choice: LabelChoice, table: TableOptions, gaps: Gaps) -> Data:
    columns: dict[str, tuple[list[int], list[str], list[int]]] = {}
    lines: list[int] = []
    tags = {name.casefold() for name in table.tag_columns(source.like)}
    for line, record in _records(source, tags):
        try:
            for name, value in _without_repeats(list(_values(record, "", tags))).items():
                rows, cells, exact = columns.get(name) or columns.setdefault(name, ([], [], []))
                rows.append(len(lines))
                cells.append(_text(value))
                if type(value) in (int, float) and abs(value) <= (2**53 if type(value) is int else math.inf):
                    exact.append(len(lines))
                (name + cells[-1]).encode()  # JSON can spell half of a character
        except (ValueError, RecursionError) as error:
            raise _unreadable(error, line) from None
        lines.append(line)
        source.limits._check("attributes", len(columns), f"it has {len(columns):,} keys or more", line)
    if not columns:
        raise FormatError(f"it holds no data; {_ONE_A_ROW}.")
    size = f"{len(lines):,} rows of {len(columns):,} keys"
    require_memory(24 * len(lines) * len(columns), size, "for sparse data, use LibSVM or ARFF.")
    arrays, numbers = [], {}
    for name, (rows, cells, exact) in columns.items():
        places = np.full(len(lines), len(cells))
        places[rows] = np.arange(len(cells))
        arrays.append(pa.array([*cells, ""], TEXT).take(places))
        if exact:
            numbers[name] = np.bincount(exact, minlength=len(lines)) > 0
    return data_of(Grid(list(columns), arrays, np.array(lines), exact=numbers), source, choice, table, gaps, ",")


def _records(source: Source, tags: Collection[str]) -> Iterator[tuple[int, dict[str, Any]]]:
    """Each with its line. They follow one another, or stand in an array, or in that of an only object."""
    text, decoder = source.text(), json.JSONDecoder(object_pairs_hook=_without_repeats)
    start = re.match(r"\s*(\[\s*(?=[{\]]))?", text)
    assert start is not None
    is_open, place, counted, line = bool(start[1]), start.end(), 0, 1
    with source.advancing(len(text)) as advance:
        while place < len(text) and not (is_open and text[place] == "]"):
            line, is_first = line + text.count("\n", counted, place), not counted
            advance(place - counted)
            try:
                counted, (record, end) = place, decoder.raw_decode(text, place)
                if not isinstance(record, dict):
                    raise ValueError(f"it is {'a list, not one object' if isinstance(record, list) else 'no object'}")
            except (ValueError, RecursionError) as error:
                is_cut = isinstance(error, json.JSONDecodeError) and text[place:].partition("\n")[0].count('"') > 1
                raise _unreadable(error, line if is_cut and not is_open else getattr(error, "lineno", line)) from None
            place = (_IN_AN_ARRAY if is_open else _SPACE).match(text, end).end()  # type: ignore[union-attr]
            rows = _wrapped(record, tags) if is_first and not is_open and place == len(text) else [record]
            yield from ((line, each) for each in rows)
    if is_open and text[place:].strip() != "]":
        raise FormatError("its array does not end where the file does; get the file again.", line=line)


def _wrapped(record: dict[str, Any], tags: Collection[str]) -> list[dict[str, Any]]:
    arrays = [each for each in record.values() if isinstance(each, list) and each and isinstance(each[0], dict)]
    is_wrapper = len(arrays) == 1 and all(isinstance(each, dict) for each in arrays[0])
    return arrays[0] if is_wrapper and not any(key.casefold() in tags for key in record) else [record]


def _unreadable(error: Exception, line: int) -> FormatError:
    why = f"{error.msg} at character {error.colno}" if isinstance(error, json.JSONDecodeError) else error
    return FormatError(f"cannot read this row ({why}); {_ONE_A_ROW}.", line=line)


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    if len(record := dict(pairs)) < len(pairs):
        repeated = Counter(key for key, _ in pairs).most_common(1)[0][0]
        raise ValueError(f"it has the key {show(repeated)} twice")
    return record


def _values(record: dict[str, Any], prefix: str, tags: Collection[str]) -> Iterator[tuple[str, Any]]:
    """An inner object, or a vector of fractions such as an embedding, gives a column for each of its values."""
    for key, value in record.items():
        name = prefix + key
        if isinstance(value, list | dict) and name.casefold() not in tags:
            if isinstance(value, list) and float in (kinds := set(map(type, value))) and kinds <= {float, int}:
                value = {str(place): each for place, each in enumerate(value)}
            if isinstance(value, dict) and "choices" not in value:
                yield from _values(value, f"{name}.", tags)
                continue
        yield name, value


def _text(value: Any) -> str:
    return (
        json.dumps(value, ensure_ascii=False) if isinstance(value, list | dict) else "" if value is None else str(value)
    )


@writer("jsonl", ".jsonl", ".ndjson")
def write_json_lines(data: Data, path: Path, *, tags: str | None = None) -> None:
    _write(data, path, tags, "", "\n", "\n")


@writer("json", ".json")
def write_json_array(data: Data, path: Path, *, tags: str | None = None) -> None:
    _write(data, path, tags, "[\n", ",\n", "\n]\n")


def _write(data: Data, path: Path, tags: str | None, opening: str, between: str, closing: str) -> None:
    table, encoder = TableRows(data, path, tags, lists=True), json.JSONEncoder(ensure_ascii=False, default=iso_date)

    def spelled(row: tuple[Any, ...]) -> str:
        cells = (str(cell) if cell in (math.inf, -math.inf) else cell for cell in row)  # JSON has no infinity
        return encoder.encode(dict(zip(table.names, cells, strict=True)))

    rows = (between * (at > 0) + between.join(map(spelled, batch)) for at, batch in enumerate(table.batches()))
    write_whole({path: map(str.encode, itertools.chain([opening], rows, [closing]))})
    table.announce_losses()
