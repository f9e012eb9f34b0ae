"""Frames and arrays -> stored data."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.sparse import csr_array

from pymldr.core.arrays import own_copy, require_same_rows
from pymldr.core.columns.frames import label_values, typed_frame
from pymldr.core.data import Data
from pymldr.core.feature_table import FeatureTable
from pymldr.core.indicators import MissingLabels, error_in_row, settle_labels
from pymldr.core.label_hints import SAMPLE_ROWS, LabelHints
from pymldr.core.schema import Attribute, Schema
from pymldr.core.selection import named_positions
from pymldr.core.tags import TagSeparator, read_tags
from pymldr.core.template import Template


def from_frame(frame: pd.DataFrame, labels: Any, name: str, missing_labels: MissingLabels) -> Data:
    names = [str(column) for column in frame.columns]
    if len(set(names)) == len(names):
        _refuse_numbers_that_are_names(labels, frame.columns)
    positions = np.sort(named_positions(labels, names, "column"))
    table = typed_frame(frame.iloc[:, np.delete(np.arange(len(names)), positions)])
    schema = Schema(
        table.attributes, tuple(Attribute.label(names[place]) for place in positions), tuple(positions.tolist())
    )
    return settle_labels(
        Data(name, schema, table.matrix, label_values(frame.iloc[:, positions]), table.texts), missing_labels
    )


def from_tags(frame: pd.DataFrame, tags: Any, separator: TagSeparator, name: str, like: Template | None = None) -> Data:
    names = [str(column) for column in frame.columns]
    _refuse_numbers_that_are_names(tags, frame.columns)
    if len(places := named_positions(tags, names, "column")) != 1:
        raise TypeError("tags is the name of one column; for several yes/no columns, pass labels=.")
    table, column = typed_frame(frame.iloc[:, np.delete(np.arange(len(names)), places)]), names[places[0]]
    taken = [attribute.name for attribute in table.attributes]
    label_names, labels, signs = read_tags(frame.iloc[:, places[0]], column, separator, taken, error_in_row, like)
    schema = Schema.with_labels_last(table.attributes, label_names)
    return Data(name, schema, table.matrix, labels, table.texts, read_options={"tags": column, "tag_separator": signs})


def label_hints(frame: pd.DataFrame) -> LabelHints:
    def as_text(cell: Any) -> str:
        return "; ".join(map(str, cell)) if pd.api.types.is_list_like(cell) else "" if pd.isna(cell) else str(cell)

    return LabelHints.of({str(name): list(map(as_text, cells)) for name, cells in frame.head(SAMPLE_ROWS).items()})


def from_arrays(
    X: Any,
    Y: Any,
    feature_names: Sequence[str] | None,
    label_names: Sequence[str] | None,
    name: str,
    missing_labels: MissingLabels,
) -> Data:
    if all(isinstance(part, pd.DataFrame | pd.Series) for part in (X, Y)) and not X.index.equals(Y.index):
        raise ValueError("X and Y have different row indexes; align them first, as with Y.loc[X.index].")
    X, Y = _as_table(X, "X", feature_names, "x"), _as_table(Y, "Y", label_names, "y")
    (X, feature_names), (Y, label_names) = X, Y
    require_same_rows(X.shape[0], Y.shape[0])
    table = (
        typed_frame(X)
        if isinstance(X, pd.DataFrame)
        else FeatureTable(tuple(map(Attribute, feature_names)), own_copy(X))
    )
    schema = Schema.with_labels_last(table.attributes, label_names)
    labels = label_values(Y) if isinstance(Y, pd.DataFrame) else own_copy(csr_array(Y))
    return settle_labels(Data(name, schema, table.matrix, labels, table.texts), missing_labels)


def _as_table(table: Any, argument: str, names: Sequence[str] | None, prefix: str) -> tuple[Any, list[str]]:
    """A two-dimensional frame, or array of numbers, and the names of its columns."""
    if isinstance(table, pd.Series):
        table = table.to_frame()
    if not (isinstance(table, pd.DataFrame) or sparse.issparse(table)):
        table = np.asarray(table) if hasattr(table, "shape") else np.array(table, dtype=object)
    if table.ndim != 2:
        raise ValueError(
            f"{argument} needs one row per instance, all of one length, but has the shape {table.shape}. "
            f"For a single column, pass {argument}.reshape(-1, 1)."
        )
    if names is None:
        named = isinstance(table, pd.DataFrame) and not isinstance(table.columns, pd.RangeIndex)
        names = table.columns if named else [f"{prefix}{place}" for place in range(table.shape[1])]
    if isinstance(names, str) or len(names) != table.shape[1]:
        raise ValueError(f"{argument} has {table.shape[1]:,} columns; pass a list of that many names.")
    texts = [str(name) for name in names]
    if isinstance(table, pd.DataFrame) or table.dtype.kind not in "biuf":
        table = pd.DataFrame(table).set_axis(texts, axis="columns")
    return table, texts


def _refuse_numbers_that_are_names(labels: Any, columns: pd.Index) -> None:
    for label in labels if isinstance(labels, list | tuple | range | np.ndarray | pd.Index) else [labels]:
        is_number = isinstance(label, int | np.integer) and not isinstance(label, bool)
        if is_number and label in columns and columns.get_loc(label) != label:
            raise ValueError(
                f"the label {label} could be a column's name or a position. "
                f"Write {str(label)!r} for the column of that name."
            )
