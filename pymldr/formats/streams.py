"""Rows to tag in, tagged rows out: a batch at a time, and through the standard streams for the name "-"."""

import itertools
import sys
from collections.abc import Iterator, Mapping
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import Any

from pymldr.core.errors import FormatError, show, suggestion
from pymldr.core.label_hints import LabelsNeeded
from pymldr.core.messages import Message
from pymldr.core.to_frames import own_columns
from pymldr.formats.files import write_whole
from pymldr.formats.registry import batch_reader, batch_writer, read, resolved
from pymldr.formats.source import STANDARD_STREAM, Source
from pymldr.formats.tables.batches import Batch, NotInBatches, OwnCells, Reading
from pymldr.formats.tables.grid import batch_size

READING_OPTIONS = ("input_format", "sheet", "header", "delimiter", "decimal", "dayfirst", "encoding", "limits")
_ON_A_STREAM = "csv"


def read_batches(source: Source, reading: Reading, format: str | None, options: Mapping[str, Any]) -> Iterator[Batch]:
    """At least one. A format that is no table is read whole first."""
    path, format, given = resolved(
        source, format or (_ON_A_STREAM if source.path == STANDARD_STREAM else None), options
    )
    source = replace(source, path=path)
    try:
        try:
            if format.lower() not in batch_reader.functions and path != STANDARD_STREAM:
                raise NotInBatches
            yield from batch_reader.call(format, (source, reading), given)
        except NotInBatches:
            yield from _of_whole(source, reading, format, given)
    except FormatError as error:
        error.path = Path("standard input") if path == STANDARD_STREAM else error.path or path
        raise


def _of_whole(source: Source, reading: Reading, format: str, options: Mapping[str, Any]) -> Iterator[Batch]:
    try:
        table = read(source, format, {**options, "missing_labels": "keep"}).feature_table
    except LabelsNeeded:
        raise FormatError(f"the {format} format needs the labels' columns; add them with ? in each row.") from None
    size = batch_size(1)
    for start in range(0, max(len(table), 1), size):
        part = table[start : start + size]
        reading.advance((start + len(part)) / max(len(table), 1))
        yield Batch(reading.conformed(part), OwnCells(own_columns(part)))


def output_format(path: str | PathLike[str], format: str | None) -> str:
    if format is not None and format.lower() not in batch_writer.functions:
        raise ValueError(f"tags cannot be written as {show(format)}; {suggestion(format, batch_writer.functions)}")
    found = format or (_ON_A_STREAM if Path(path) == STANDARD_STREAM else batch_writer.format_of(Path(path)))
    if found is None:
        raise ValueError(Message(f"cannot tell which format {path} should have.", batch_writer.advice("--format")))
    return found.lower()


def write_batches(parts: Iterator[OwnCells], path: str | PathLike[str], format: str) -> None:
    # Taken first, so that what is wrong with the input shows before anything is written.
    chunks = batch_writer.functions[format](itertools.chain([next(parts)], parts))
    if Path(path) != STANDARD_STREAM:
        write_whole({Path(path).expanduser(): chunks})
        return
    sys.stdout.flush()
    for chunk in chunks:
        sys.stdout.buffer.write(chunk)
        sys.stdout.buffer.flush()
