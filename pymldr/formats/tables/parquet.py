"""Parquet: anyone's tables, and our own files, which `own_parquet` lays out."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from pymldr.core import from_memory
from pymldr.core.columns.frames import typed_columns
from pymldr.core.data import Data
from pymldr.core.errors import FormatError, message_of, show
from pymldr.core.indicators import Gaps
from pymldr.core.label_hints import LabelsNeeded
from pymldr.core.messages import Message, Remedy
from pymldr.formats.files import write_whole
from pymldr.formats.label_choice import LabelChoice
from pymldr.formats.limits import check_limit
from pymldr.formats.registry import batch_reader, reader, writer
from pymldr.formats.source import Source
from pymldr.formats.tables.arrow_columns import frame_of
from pymldr.formats.tables.batches import Batch, NotInBatches, OwnCells, Reading
from pymldr.formats.tables.grid import batch_size
from pymldr.formats.tables.reading import PLACEHOLDER_LABEL, TableOptions

_DTYPES = {"number": float, "category": "category", "text": "string"}


@reader("parquet", ".parquet", ".pq")
def read_parquet(source: Source, *, choice: LabelChoice, table: TableOptions, gaps: Gaps) -> Data:
    from pymldr.formats.tables import own_parquet

    with _refusing_damage():
        content = _content(source)
        description = (content.schema.metadata or {}).get(own_parquet.KEY)
        if description is not None and not choice.option and table.tags is None and not table.types:
            return own_parquet.data_of(content, description, source.limits, gaps)
        tags = table.tag_columns(source.like)
        frame = frame_of(
            content, tags, source.limits, names_classes=not (tags and choice.option), keeps_lists=table.unlabelled
        )

    names = list(frame.columns)
    table, choice = table.like(source.like, names, choice)
    skipped, tagging = table.skipped(names), table.tagging(names, choice)
    if tagging:
        labels = [*tagging.tags, tagging.key]
    elif table.unlabelled:
        frame[PLACEHOLDER_LABEL], labels = 0, [PLACEHOLDER_LABEL]
    elif choice.option:
        labels = [names[place] for place in table.label_places(names, choice)]
    else:
        raise LabelsNeeded.among(from_memory.label_hints(frame))
    lists = [name for name, kind in table.types.items() if kind == "list" and not table.unlabelled]
    try:
        for name, kind in table.types.items():
            if kind == "date":
                frame[name] = pd.to_datetime(frame[name], format="ISO8601")
            elif kind in _DTYPES:
                frame[name] = frame[name].astype(_DTYPES[kind])
        frame = frame.drop(columns=[name for name in skipped if name not in labels])
        if tagging is None:
            data = from_memory.from_frame(frame, labels, source.stem, gaps, lists)
        else:
            data = from_memory.from_tags(
                from_memory.columns_in(frame),
                tagging,
                source.stem,
                gaps,
                source.like,
                typed=lambda columns, n: typed_columns([each for each in columns if each[0] not in skipped], n, lists),
            )
    except ValueError as error:
        raise FormatError(message_of(error)) from None
    except TypeError as error:
        remedy = Remedy("leave it out with {types}.", values={"types": {"NAME": "skip"}})
        raise FormatError(Message(f"{str(error).split('. ')[0]};", remedy)) from None
    return replace(data, read_options={**data.read_options, "skipped": skipped})


@batch_reader("parquet")
def parquet_batches(source: Source, reading: Reading) -> Iterator[Batch]:
    from pymldr.formats.tables import own_parquet

    with source.seekable() as raw, _refusing_damage():
        file, n_done = _opened(raw, source)[0], 0
        schema, tags = file.schema_arrow, TableOptions().tag_columns(source.like)
        if own_parquet.KEY in (schema.metadata or {}) and not set(reading.columns) <= set(schema.names):
            raise NotInBatches  # sparse features are not columns
        parts = file.iter_batches(batch_size(len(reading.features)), use_threads=False)
        for part in parts if file.metadata.num_rows else [schema.empty_table()]:
            content = pa.table(part).replace_schema_metadata(schema.metadata)
            content.validate(full=True)
            frame = frame_of(content, tags, source.limits, names_classes=True, keeps_lists=True)
            reading.needed(list(frame.columns))
            own = content.select([at for at, name in enumerate(schema.names) if not name.startswith("__index_level_")])
            reading.advance((n_done := n_done + len(content)) / max(file.metadata.num_rows, 1))
            cells = own.replace_schema_metadata().to_pandas(types_mapper=pd.ArrowDtype, use_threads=False)
            yield Batch(reading.conformed(frame), OwnCells(cells))


@contextmanager
def _refusing_damage() -> Iterator[None]:
    try:
        yield
    except FormatError:
        raise
    except (pa.ArrowException, OSError, ValueError, LookupError, TypeError, AttributeError, OverflowError) as error:
        raise FormatError(f"it is damaged, or is no Parquet file ({show(str(error))}); get it again.") from error


def _opened(raw: Any, source: Source) -> tuple[Any, int]:
    """With the bytes that it unpacks to."""
    import pyarrow.parquet as pq

    # In nanoseconds, the times that Spark writes would wrap around outside the years 1678 to 2261.
    options = {"page_checksum_verification": True, "coerce_int96_timestamp_unit": "ms"}
    file = pq.ParquetFile(raw, buffer_size=2**16, pre_buffer=False, **options)
    footer = file.metadata
    check_limit(source.limits, "attributes", footer.num_columns, f"it has {footer.num_columns:,} columns")
    groups = [footer.row_group(place) for place in range(footer.num_row_groups)]
    # On a damaged footer Arrow's `column` ends the process, whereas reading no rows raises an error.
    for place in range(footer.num_row_groups if footer.num_columns else 0):
        next(file.reader.iter_batches(0, [place], use_threads=False), None)
    chunks = [
        (at, place, group.column(place)) for at, group in enumerate(groups) for place in range(footer.num_columns)
    ]
    # A run of equal values takes next to no bytes until it is read, so the values count too.
    values = sum(chunk.num_values * max(4, footer.schema.column(place).length) for _, place, chunk in chunks)
    size = max(values, sum(group.total_byte_size for group in groups))
    check_limit(source.limits, "decompressed_bytes", size, f"it unpacks to {size:,} bytes or more")

    texts = [each for each in chunks if each[2].physical_type == "BYTE_ARRAY" and each[2].has_dictionary_page]
    if sum(each.num_values * each.total_uncompressed_size for *_, each in texts) > source.limits.decompressed_bytes:
        coded = pq.ParquetFile(raw, read_dictionary=list({each.path_in_schema for *_, each in texts}))
        for group, place, _ in texts:
            size += _decoded_size(coded.reader.read_row_group(group, [place], use_threads=False).column(0))
            check_limit(source.limits, "decompressed_bytes", size, f"it unpacks to {size:,} bytes or more")
    return file, size


def _content(source: Source) -> pa.Table:
    (file, size), parts = _opened(pa.py_buffer(source.content()), source), []
    with source.advancing(file.num_row_groups, size=size) as advance:
        for place in range(file.num_row_groups):
            parts.append(file.read_row_group(place, use_threads=False))  # Arrow's threads outlive the read
            advance(1)
    content = pa.concat_tables(parts) if parts else file.read()
    content.validate(full=True)
    return content


def _decoded_size(values: pa.Array | pa.ChunkedArray) -> int:
    """Of text that is still held as positions in a dictionary, however deep it lies in lists and structs."""
    if isinstance(values, pa.ChunkedArray) or pa.types.is_struct(values.type):
        return sum(map(_decoded_size, getattr(values, "chunks", None) or values.flatten()))
    if pa.types.is_dictionary(values.type):
        return pc.sum(pc.binary_length(values.dictionary).take(values.indices)).as_py() or 0
    return _decoded_size(values.values) if pa.types.is_nested(values.type) else 0


@writer("parquet", ".parquet", ".pq")
def write_parquet(data: Data, path: Path, *, tags: str | None = None) -> None:
    from pymldr.formats.tables import own_parquet

    write_whole({path: own_parquet.chunks(data, tags)})
