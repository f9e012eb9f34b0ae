"""Frames and arrays -> stored data."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.sparse import csr_array

from pymldr.core.data import Data, Matrix
from pymldr.core.errors import LossWarning, listing, show, warn
from pymldr.core.indicators import CROSSES, LABEL_VALUES, MissingLabels, error_in_row, marked, settle_labels
from pymldr.core.label_hints import SAMPLE_ROWS, LabelHints
from pymldr.core.schema import Attribute, Schema
from pymldr.core.selection import named_positions
from pymldr.core.tags import TagSeparator, read_tags

_LARGEST_EXACT_INTEGER = 2**53
_FEW_VALUES = 20
_MOST_WORDS_IN_A_CATEGORY = 4


def from_frame(frame: pd.DataFrame, labels: Any, name: str, missing_labels: MissingLabels) -> Data:
    names = [str(column) for column in frame.columns]
    if len(set(names)) == len(names):
        _refuse_numbers_that_are_names(labels, frame.columns)
    positions = np.sort(named_positions(labels, names, "column"))
    attributes, features, texts = encode_features(frame.iloc[:, np.delete(np.arange(len(names)), positions)])
    schema = Schema(attributes, tuple(Attribute.label(names[place]) for place in positions), tuple(positions.tolist()))
    return settle_labels(Data(name, schema, features, label_values(frame.iloc[:, positions]), texts), missing_labels)


def from_tags(frame: pd.DataFrame, tags: Any, separator: TagSeparator, name: str) -> Data:
    names = [str(column) for column in frame.columns]
    _refuse_numbers_that_are_names(tags, frame.columns)
    if len(places := named_positions(tags, names, "column")) != 1:
        raise TypeError("tags is the name of one column; for several yes/no columns, pass labels=.")
    attributes, features, texts = encode_features(frame.iloc[:, np.delete(np.arange(len(names)), places)])
    taken = [attribute.name for attribute in attributes]
    label_names, labels = read_tags(frame.iloc[:, places[0]], names[places[0]], separator, taken, error_in_row)
    positions = tuple(range(len(taken), len(taken) + len(label_names)))
    return Data(name, Schema(attributes, tuple(map(Attribute.label, label_names)), positions), features, labels, texts)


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
    if X.shape[0] != Y.shape[0]:
        raise ValueError(f"X has {X.shape[0]:,} rows and Y has {Y.shape[0]:,}; both need one row per instance.")
    if isinstance(X, pd.DataFrame):
        attributes, features, texts = encode_features(X)
    else:
        attributes, features, texts = tuple(map(Attribute, feature_names)), own_copy(X), {}
    positions = tuple(range(X.shape[1], X.shape[1] + Y.shape[1]))
    schema = Schema(attributes, tuple(map(Attribute.label, label_names)), positions)
    labels = label_values(Y) if isinstance(Y, pd.DataFrame) else own_copy(csr_array(Y))
    return settle_labels(Data(name, schema, features, labels, texts), missing_labels)


def encode_features(frame: pd.DataFrame) -> tuple[tuple[Attribute, ...], Matrix, dict[str, np.ndarray]]:
    """The attributes, feature matrix and texts of a frame. The matrix is sparse if any column is."""
    attributes, columns, texts = [], [], {}
    is_sparse = any(isinstance(dtype, pd.SparseDtype) for dtype in frame.dtypes)
    for name, series in frame.items():
        attribute, values = _encode_feature(str(name), series)
        if attribute.is_text:
            texts[attribute.name], values = values, np.zeros(len(frame))
        attributes.append(attribute)
        columns.append(values)
    return tuple(attributes), matrix_from_columns(columns, len(frame), as_sparse=is_sparse), texts


def encode_like(
    frame: pd.DataFrame, features: Sequence[Attribute], *, as_sparse: bool
) -> tuple[Matrix, dict[str, np.ndarray]]:
    """The feature matrix and texts of new rows, by known attributes. An undeclared nominal value is missing."""
    if absent := [feature.name for feature in features if feature.name not in frame.columns]:
        raise ValueError(f"the rows lack the column {listing(absent)}; add it, with missing values if need be.")
    if not frame.columns.is_unique:
        raise ValueError(
            f"more than one column is named {show(frame.columns[frame.columns.duplicated()][0])}; keep one."
        )
    as_sparse = as_sparse or any(isinstance(dtype, pd.SparseDtype) for dtype in frame.dtypes)
    texts = {feature.name: text_values(frame[feature.name]) for feature in features if feature.is_text}
    columns = (np.zeros(len(frame)) if each.is_text else _values_like(frame[each.name], each) for each in features)
    return matrix_from_columns(columns, len(frame), as_sparse=as_sparse), texts


def _values_like(series: pd.Series, feature: Attribute) -> Any:
    if feature.kind == "nominal":
        codes, distinct = (
            (series.array.codes, series.array.categories) if series.dtype == "category" else pd.factorize(series)
        )
        places = {value: code for code, value in enumerate(feature.values)}
        found = [next((places[text] for text in _spellings(value) if text in places), np.nan) for value in distinct]
        return np.array([*found, np.nan])[codes]
    try:
        if feature.kind == "date":
            if series.dtype.kind in "biuf" and series.notna().any():
                raise ValueError("it holds numbers")
            return date_numbers(pd.to_datetime(series, format="ISO8601", utc=True))
        if isinstance(series.dtype, pd.SparseDtype):
            return series.array
        if series.dtype.kind in "mM":
            raise ValueError("it holds dates")
        return pd.to_numeric(series).to_numpy(float, na_value=np.nan)
    except (ValueError, TypeError) as error:
        wanted = "dates, or text such as 2024-01-31" if feature.kind == "date" else "numbers"
        raise ValueError(f"column {show(feature.name)} must hold {wanted} ({str(error).splitlines()[0]}).") from None


def _spellings(value: Any) -> list[str]:
    """A column of 0 and 1 is read from a CSV file as numbers, and as floats if it has a gap."""
    is_whole = isinstance(value, bool | int | float | np.number | np.bool_) and float(value).is_integer()
    as_number = [str(int(value)), *([str(bool(value))] if value in (0, 1) else [])] if is_whole else []
    return [str(value), str(value).strip(), *as_number]


def label_values(frame: pd.DataFrame) -> csr_array:
    """Label columns as numbers, NaN where missing."""
    columns = (_label_numbers(str(name), series) for name, series in frame.items())
    return matrix_from_columns(columns, len(frame), as_sparse=True)


def matrix_from_columns(columns: Iterable[Any], n_rows: int, *, as_sparse: bool) -> Any:
    if not as_sparse:
        return np.column_stack([np.empty((n_rows, 0)), *columns])
    # The empty first column lets there be no other.
    rows, entries = zip(_nonzero([]), *map(_nonzero, columns), strict=True)
    starts = np.cumsum(list(map(len, rows)))
    return sparse.csc_array((np.concatenate(entries), np.concatenate(rows), starts), (n_rows, len(rows) - 1)).tocsr()


def date_numbers(series: pd.Series) -> np.ndarray:
    """Milliseconds since 1970, in UTC where there is a time zone."""
    moments = pd.to_datetime(series, utc=True).dt.tz_localize(None).to_numpy("datetime64[ms]")
    return np.where(np.isnat(moments), np.nan, moments.astype(np.int64))


def text_values(series: pd.Series) -> np.ndarray:
    return np.array([None if gap else str(value) for value, gap in zip(series, series.isna(), strict=True)], object)


def _encode_feature(name: str, series: pd.Series) -> tuple[Attribute, Any]:
    dtype = series.dtype
    if isinstance(dtype, pd.SparseDtype) and dtype.kind in "iuf":
        return Attribute(name, whole=dtype.kind != "f"), series.array
    if isinstance(dtype, pd.CategoricalDtype):
        values = tuple(map(str, dtype.categories))
        if len(set(values)) < len(values):
            raise ValueError(f"column {show(name)} has categories that read the same as text; give them one type.")
        return Attribute(name, "nominal", values), np.where(series.isna(), np.nan, series.cat.codes)
    if isinstance(dtype, pd.StringDtype) and dtype.na_value is pd.NA:
        return Attribute(name, "string"), text_values(series)
    content = pd.api.types.infer_dtype(np.asarray(series) if isinstance(dtype, pd.SparseDtype) else series)
    if content == "boolean":
        return Attribute(name, "nominal", ("False", "True")), series.to_numpy(float, na_value=np.nan)
    if content == "integer" and any(abs(int(end)) > _LARGEST_EXACT_INTEGER for end in _extremes(series)):
        warn(f"column {show(name)} has integers too large to store exactly, and is kept as text.", LossWarning)
        return Attribute(name, "string"), text_values(series)
    if content in ("integer", "floating", "mixed-integer-float", "integer-na", "decimal", "empty"):
        return Attribute(name, whole=content == "integer"), series.to_numpy(float, na_value=np.nan)
    if content in ("datetime64", "datetime", "date"):
        return Attribute(name, "date"), date_numbers(series)
    if content == "string":
        return encode_text(name, series)
    raise TypeError(
        f"column {show(name)} holds {content} values. Convert it to numbers, dates, categories or text, "
        f"as with frame[{name!r}].astype(str), or drop it."
    )


def _extremes(series: pd.Series) -> list[Any]:
    return [] if series.isna().all() else [series.dropna().min(), series.dropna().max()]


def encode_text(name: str, series: pd.Series) -> tuple[Attribute, np.ndarray]:
    """Text is nominal if its values repeat, or are few and short; otherwise it is free text or an identifier."""
    texts = text_values(series)
    present = [text for text in texts if text is not None]
    values = sorted(set(present))
    few_and_short = len(values) <= _FEW_VALUES and all(len(v.split()) <= _MOST_WORDS_IN_A_CATEGORY for v in values)
    if not values or not (few_and_short or len(values) <= len(present) / 2):
        return Attribute(name, "string"), texts
    codes = {value: float(code) for code, value in enumerate(values)}
    return Attribute(name, "nominal", tuple(values)), np.array([codes.get(text, np.nan) for text in texts])


def _label_numbers(name: str, series: pd.Series) -> Any:
    if isinstance(series.dtype, pd.SparseDtype):
        return series.array
    if series.dtype.kind in "biuf":
        return series.to_numpy(float, na_value=np.nan)
    texts = text_values(series)
    filled = {text for text in set(texts) if text and text.strip()}
    blank = 0 if filled and all(text.strip().lower() in CROSSES for text in filled) else np.nan
    truths = {text: marked(text) if text in filled else blank for text in set(texts)}
    if None in truths.values():
        row = next(row for row, text in enumerate(texts) if truths[text] is None)
        problem = f"a label is {LABEL_VALUES}, but this is {show(texts[row])}. Recode the column."
        raise error_in_row(problem, row, name)
    return np.array([truths[text] for text in texts], dtype=float)


def _nonzero(values: Any) -> tuple[np.ndarray, np.ndarray]:
    if isinstance(values, pd.arrays.SparseArray) and values.fill_value == 0:
        rows, entries = values.sp_index.indices, values.sp_values.astype(float)
        return rows[entries != 0], entries[entries != 0]
    entries = np.asarray(values, dtype=float)
    rows = np.flatnonzero(entries)
    return rows, entries[rows]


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


def own_copy(matrix: Any) -> Matrix:
    if not sparse.issparse(matrix):
        return np.array(matrix, dtype=float)
    copy = csr_array(matrix, dtype=float, copy=True)
    copy.sum_duplicates()
    copy.eliminate_zeros()
    return copy


def _refuse_numbers_that_are_names(labels: Any, columns: pd.Index) -> None:
    for label in labels if isinstance(labels, list | tuple | range | np.ndarray | pd.Index) else [labels]:
        is_number = isinstance(label, int | np.integer) and not isinstance(label, bool)
        if is_number and label in columns and columns.get_loc(label) != label:
            raise ValueError(
                f"the label {label} could be a column's name or a position. "
                f"Write {str(label)!r} for the column of that name."
            )
