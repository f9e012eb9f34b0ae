"""A column -> a few named slices of the rows."""

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from pymldr.core.data import Data
from pymldr.core.errors import show
from pymldr.core.selection import named_positions
from pymldr.core.to_frames import table_frame

_MOST = 24
_RANGES = 5
_FEW_NUMBERS = 12
_MISSING = "(missing)"
_OTHERS = "(others)"


def slice_names(data: Data, by: ArrayLike) -> pd.Series:
    """For each row, as ordered categories. `by` is a feature's name, or a value for each row."""
    if isinstance(by, str):
        if any(each.member_of and each.member_of[0] == by for each in data.schema.features):
            raise ValueError(f"{show(by)} holds lists, so a row would be in several slices; choose another column.")
        place = named_positions(by, data.schema.feature_names, "feature").tolist()
        values = table_frame(data.feature_table.take(place))[by]
        values = values.sparse.to_dense() if isinstance(values.dtype, pd.SparseDtype) else values
    elif np.shape(by) == (len(data),):
        values = pd.Series(by).reset_index(drop=True)
    else:
        raise ValueError(f"by must be a column's name, or a value for each of the {len(data):,} rows.")
    names, order = _named(values)
    names = names.where(values.notna() & (names != ""), _MISSING)
    names = names.where(names.isin([*order, _MISSING]), _OTHERS)
    used = [name for name in dict.fromkeys([*order, _OTHERS, _MISSING]) if (names == name).any()]
    return pd.Series(pd.Categorical(names, used), name="slice" if values.name is None else str(values.name))


def _named(values: pd.Series) -> tuple[pd.Series, list[str]]:
    """Dates go by the shortest period that gives few slices, many numbers by fifths, and other values by themselves."""
    if pd.api.types.is_datetime64_any_dtype(values):
        plain = values.dt.tz_localize(None)
        values = next((each for unit in "DMQ" if (each := plain.dt.to_period(unit)).nunique() <= _MOST), None)
        values = plain.dt.to_period("Y") if values is None else values
        return values.astype(str), list(map(str, sorted(values.dropna().unique())))
    if not pd.api.types.is_numeric_dtype(values) or pd.api.types.is_bool_dtype(values):
        names = values.astype(object).map(str)
        return names, list(names[values.notna() & (names != "")].value_counts().index[:_MOST])
    numbers = values.astype(float)
    parts = numbers if numbers.nunique() <= _FEW_NUMBERS else np.ceil(numbers.rank(pct=True) * _RANGES)
    ends = numbers.groupby(parts).agg(["min", "max"]).map(_number)
    titles = ends["min"].where(ends["min"] == ends["max"], ends["min"] + " to " + ends["max"])
    return parts.map(titles).astype(object), list(titles)


def _number(value: float) -> str:
    return f"{value:.0f}" if value.is_integer() else f"{value:.6g}"
