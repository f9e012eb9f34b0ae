"""JSON with one object a row: a line each, or all in an array."""

import itertools
import json
import math
import re
from collections import Counter
from collections.abc import Collection, Iterable, Iterator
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
from pymldr.formats.limits import check_limit
from pymldr.formats.registry import batch_reader, batch_writer, reader, writer
from pymldr.formats.source import Source
from pymldr.formats.tables.batches import Batch, OwnCells, Reading, Spelling, in_lists
from pymldr.formats.tables.grid import TEXT, Grid, batch_size
from pymldr.formats.tables.reading import TableOptions, data_of
from pymldr.formats.tables.writing import TableRows, iso_date, rows_of

_ONE_A_ROW = 'each row is one object, such as {"text": "...", "tags": ["a", "b"]}'
_Record = tuple[int, dict[str, Any]]  # with its line
_AHEAD, _SHOWN_COLUMNS = 100, 100_000
_START, _END = re.compile(r"\s*(\[\s*(?=[{\]]))?"), re.compile(r"(\]?)\s*")
_LINES, _ARRAY = ("", "\n", "\n"), ("[\n", ",\n", "\n]\n")  # what stands before, between and after the rows
_SPACE = re.compile(r"\s*")
_IN_AN_ARRAY = re.compile(r"\s*,?\s*")


@reader("json", ".json")
@reader("jsonl", ".jsonl", ".ndjson")
def read_json(source: Source, *, choice: LabelChoice, table: TableOptions, gaps: Gaps) -> Data:
    tags = {name.casefold() for name in table.tag_columns(source.like)}
    return data_of(_grid(_records(source.blocks(source.text()), tags), tags, source), source, choice, table, gaps, ",")


@batch_reader("json")
@batch_reader("jsonl")
def json_batches(source: Source, reading: Reading, *, spelling: Spelling) -> Iterator[Batch]:
    tags = {name.casefold() for name in TableOptions().tag_columns(source.like)}
    records, names = _records(source.streamed_text(reading.advance), tags), list[str]()
    for batch in in_lists(records, batch_size(len(reading.features))):
        # A key that the first rows have may be left out of all the later ones.
        grid = _grid(batch, tags, source, names if batch else reading.columns)
        names = names or [grid.names[place] for place in reading.needed(grid.names).values()]
        keys = dict.fromkeys(key for _, record in batch for key in record)
        yield reading.of_cells(grid, spelling, ",", {key: [each.get(key) for _, each in batch] for key in keys})


def _grid(records: Iterable[_Record], tags: Collection[str], source: Source, known: Iterable[str] = ()) -> Grid:
    columns: dict[str, tuple[list[int], list[str], list[int]]] = {name: ([], [], []) for name in known}
    lines: list[int] = []
    for line, record in records:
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
        check_limit(source.limits, "attributes", len(columns), f"it has {len(columns):,} keys or more", line)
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
    return Grid(list(columns), arrays, np.array(lines), exact=numbers)


class _Text:
    """What is left of a text that comes in stretches. `line` is that of `place`."""

    def __init__(self, stretches: Iterator[str]) -> None:
        self._stretches, self.text, self.place, self.line = stretches, "", 0, 1

    def extended(self) -> bool:
        """By at least as much as is left, so that a long record is parsed only a few times."""
        start = max(self.text.rfind("\n", 0, self.place) + 1, self.place - _SHOWN_COLUMNS)
        parts, added = [self.text[start:]], 0
        while added <= len(self.text) - self.place and (stretch := next(self._stretches, None)) is not None:
            parts.append(stretch)
            added += len(stretch)
        self.text, self.place = "".join(parts), self.place - start
        return bool(added)

    def skip(self, pattern: re.Pattern[str]) -> re.Match[str]:
        while (found := pattern.match(self.text, self.place)).end() + _AHEAD > len(self.text) and self.extended():  # type: ignore[union-attr]
            pass
        self.move_to((found := pattern.match(self.text, self.place)).end())  # type: ignore[union-attr]
        return found  # type: ignore[return-value]

    def move_to(self, place: int) -> None:
        self.line, self.place = self.line + self.text.count("\n", self.place, place), place

    @property
    def sign(self) -> str:
        return self.text[self.place : self.place + 1]

    def value(self, is_open: bool) -> dict[str, Any]:
        while True:
            try:
                record, end = _DECODER.raw_decode(self.text, self.place)
                if not isinstance(record, dict):
                    raise ValueError(f"it is {'a list, not one object' if isinstance(record, list) else 'no object'}")
                self.move_to(end)
                return record
            except json.JSONDecodeError as error:
                line = self.line + self.text.count("\n", self.place, error.pos)
                may_go_on = self.text.find("\n", error.pos) < 0
                if not (may_go_on and self.extended()):
                    is_cut = self.text[self.place :].partition("\n")[0].count('"') > 1
                    raise _unreadable(error, self.line if is_cut and not is_open else line) from None
            except (ValueError, RecursionError) as error:
                raise _unreadable(error, self.line) from None


def _records(stretches: Iterator[str], tags: Collection[str]) -> Iterator[_Record]:
    """They follow one another, or stand in an array, or in that of an only object."""
    rest = _Text(stretches)
    is_open, is_first, line = bool(rest.skip(_START)[1]), True, 1
    while rest.sign and not (is_open and rest.sign == "]"):
        line, record = rest.line, rest.value(is_open)
        rest.skip(_IN_AN_ARRAY if is_open else _SPACE)
        rows = _wrapped(record, tags) if is_first and not is_open and not rest.sign else [record]
        yield from ((line, each) for each in rows)
        is_first = False
    if is_open and (not rest.skip(_END)[1] or rest.sign):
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


_DECODER = json.JSONDecoder(object_pairs_hook=_without_repeats)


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
    _write(data, path, tags, _LINES)


@writer("json", ".json")
def write_json_array(data: Data, path: Path, *, tags: str | None = None) -> None:
    _write(data, path, tags, _ARRAY)


@batch_writer("jsonl", ".jsonl", ".ndjson")
def json_line_chunks(parts: Iterator[OwnCells], signs: tuple[str, str, str] = _LINES) -> Iterator[bytes]:
    return _chunks(((list(map(str, each.typed.columns)), rows_of(each.typed)) for each in parts), *signs)


@batch_writer("json", ".json")
def json_array_chunks(parts: Iterator[OwnCells]) -> Iterator[bytes]:
    return json_line_chunks(parts, _ARRAY)


def _write(data: Data, path: Path, tags: str | None, signs: tuple[str, str, str]) -> None:
    table = TableRows(data, path, tags, lists=True)
    write_whole({path: _chunks(((table.names, batch) for batch in table.batches()), *signs)})
    table.announce_losses()


def _chunks(batches: Iterable[tuple[list[str], Any]], opening: str, between: str, closing: str) -> Iterator[bytes]:
    encoder = json.JSONEncoder(ensure_ascii=False, default=iso_date)

    def spelled(names: list[str], row: tuple[Any, ...]) -> str:
        cells = (str(cell) if cell in (math.inf, -math.inf) else cell for cell in row)  # JSON has no infinity
        return encoder.encode(dict(zip(names, cells, strict=True)))

    texts = filter(None, (between.join(spelled(names, row) for row in rows) for names, rows in batches))
    parted = (between * (at > 0) + text for at, text in enumerate(texts))
    return map(str.encode, itertools.chain([opening], parted, [closing]))
