"""Parquet: anyone's tables, and our own files, which `own_parquet` lays out."""

import json
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from pymldr.core import from_memory
from pymldr.core.data import Data
from pymldr.core.errors import FormatError, message_of, show
from pymldr.core.extras import require_extra
from pymldr.core.indicators import MissingLabels
from pymldr.core.label_hints import LabelsNeeded
from pymldr.core.messages import Message, Remedy
from pymldr.formats.files import write_whole
from pymldr.formats.label_choice import LabelChoice
from pymldr.formats.registry import reader, writer
from pymldr.formats.source import Source
from pymldr.formats.tables.reading import PLACEHOLDER_LABEL, TableOptions

_DTYPES = {"number": float, "category": "category", "text": "string"}


@reader("parquet", ".parquet", ".pq")
def read_parquet(
    source: Source, *, choice: LabelChoice, table: TableOptions, missing_labels: MissingLabels = "zero"
) -> Data:
    require_extra("tables", "Reading Parquet", "pyarrow")
    import pyarrow as pa

    from pymldr.formats.tables import own_parquet

    try:
        content = _content(source)
        description = (content.schema.metadata or {}).get(own_parquet.KEY)
        if description is not None and not choice.option and table.tags is None and not table.types:
            return own_parquet.data_of(content, description, source.limits, missing_labels)
        frame = _frame(content, table.tag_column(source.like))
    except FormatError:
        raise
    except (pa.ArrowException, OSError, ValueError, LookupError, TypeError, AttributeError, OverflowError) as error:
        raise FormatError(f"it is damaged, or is no Parquet file ({show(str(error))}); get it again.") from error
    table, choice = table.like(source.like, list(frame.columns), choice)
    if table.unlabelled:
        frame[PLACEHOLDER_LABEL] = 0
    elif table.tags is None and not choice.option:
        raise LabelsNeeded.among(from_memory.label_hints(frame))
    labels = [frame.columns[place] for place in table.label_places(list(frame.columns), choice)] or [PLACEHOLDER_LABEL]
    try:
        for name, kind in table.types.items():
            if kind != "skip":
                frame[name] = (
                    pd.to_datetime(frame[name], format="ISO8601")
                    if kind == "date"
                    else frame[name].astype(_DTYPES[kind])
                )
        frame = frame.drop(
            columns=[name for name, kind in table.types.items() if kind == "skip" and name not in labels]
        )
        if table.tags is not None:
            return from_memory.from_tags(frame, labels[0], table.tag_separator, source.stem, source.like)
        return from_memory.from_frame(frame, labels, source.stem, missing_labels)
    except ValueError as error:
        raise FormatError(message_of(error)) from None
    except TypeError as error:
        remedy = Remedy("leave it out with {types}.", values={"types": {"NAME": "skip"}})
        raise FormatError(Message(f"{str(error).split('. ')[0]};", remedy)) from None


def _content(source: Source) -> Any:
    import pyarrow as pa
    import pyarrow.parquet as pq

    file = pq.ParquetFile(pa.BufferReader(source.content()), page_checksum_verification=True)
    footer = file.metadata
    source.limits._check("attributes", footer.num_columns, f"it has {footer.num_columns:,} columns")
    groups = [footer.row_group(place) for place in range(footer.num_row_groups)]
    # A run of equal values takes next to no bytes until it is read, so the values count too.
    values = sum(group.column(place).num_values for group in groups for place in range(footer.num_columns))
    size = max(4 * values, sum(group.total_byte_size for group in groups))
    source.limits._check("decompressed_bytes", size, f"it unpacks to {size:,} bytes or more")
    parts = []
    with source.advancing(len(groups), size=size) as advance:
        for place in range(len(groups)):
            parts.append(file.read_row_group(place, use_threads=False))  # Arrow's threads outlive the read
            advance(1)
    content = pa.concat_tables(parts) if parts else file.read()
    content.validate(full=True)
    return content


def _frame(content: Any, tags: str | None) -> pd.DataFrame:
    """A struct, or a vector such as an embedding, gives a column for each of its values."""
    import pyarrow as pa
    import pyarrow.compute as pc

    while any(pa.types.is_struct(each) for each in content.schema.types):
        content = content.flatten()
    columns: list[tuple[str, Any]] = []
    for name, column in zip(content.column_names, content.columns, strict=True):
        if name.startswith("__index_level_"):  # pandas' row numbers
            continue
        if not pa.types.is_nested(column.type):
            # By Arrow's types alone: what pandas noted of the frame may name extension types to load.
            columns.append((name, column.to_pandas(integer_object_nulls=True)))
        elif name != tags and _is_vector(column):
            values = pc.list_flatten(column).to_numpy().reshape(len(column), -1)
            columns += [(f"{name}.{place}", each) for place, each in enumerate(values.T)]
        else:
            cells = column.to_pylist()
            texts = [None if cell is None else json.dumps(cell, ensure_ascii=False, default=str) for cell in cells]
            columns.append((name, pd.Series(cells if name == tags else texts, dtype=object)))
    if len(dict(columns)) < len(columns):
        raise FormatError("more than one column has the same name; give each a name of its own.")
    return pd.DataFrame(dict(columns))


def _is_vector(column: Any) -> bool:
    import pyarrow as pa
    import pyarrow.compute as pc

    is_of_fractions = pa.types.is_floating(getattr(column.type, "value_type", pa.null()))
    return is_of_fractions and not column.null_count and len(np.unique(pc.list_value_length(column))) == 1


@writer("parquet", ".parquet", ".pq")
def write_parquet(data: Data, path: Path, *, tags: str | None = None) -> None:
    require_extra("tables", "Writing Parquet", "pyarrow")
    from pymldr.formats.tables import own_parquet

    write_whole({path: own_parquet.chunks(data, tags)})
