"""A frame's columns -> attributes and stored values."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from scipy.sparse import csr_array

from pymldr.core.arrays import Matrix, matrix_from_columns
from pymldr.core.errors import LossWarning, listing, show, warn
from pymldr.core.indicators import CROSSES, LABEL_VALUES, error_in_row, marked
from pymldr.core.schema import Attribute

_LARGEST_EXACT_INTEGER = 2**53
_FEW_VALUES = 20
_MOST_WORDS_IN_A_CATEGORY = 4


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
        uses = Counter(map(str.casefold, places))
        any_case = {value.casefold(): code for value, code in places.items() if uses[value.casefold()] == 1}
        found = [
            next((places[text] for text in texts if text in places), any_case.get(texts[1].casefold(), np.nan))
            for texts in map(_spellings, distinct)
        ]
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
