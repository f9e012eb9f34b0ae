"""The arguments and results of the R package's calls: R values <-> plain Python ones."""

from collections.abc import Callable, Mapping
from contextvars import ContextVar
from typing import Any

import numpy as np
import pandas as pd

from pymldr.core.errors import show
from pymldr.core.indicators import Gaps
from pymldr.formats.rlang.columns import read_feature
from pymldr.formats.rlang.mldr_object import from_object, is_mldr, to_object
from pymldr.formats.rlang.values import RValue, character, data_frame, named_list, vector
from pymldr.mld import MLD
from pymldr.r.origin import restored, with_origin

# The R function that runs the others, during a call from R. No other thread or process has it.
R_RUNNER: ContextVar[Callable[..., Any] | None] = ContextVar("r_runner", default=None)


class Untyped(int):
    """A 0 or a 1 that R holds as a double. Whoever takes it knows whether it is a count or a share."""


def to_python(value: RValue, handles: Mapping[str, Any] | None = None) -> Any:
    """A vector of length one is a scalar, and a whole number is an int, as R users write 5 for 5L.

    I() keeps a number a float. A Python object stands as the key of one of the `handles`.
    """
    if "pymldr.handle" in value.classes:
        return (handles or {})[value.texts()[0]]
    if "pymldr.learner_parameter" in value.classes:
        return Untyped(value.values[0])
    if value.values is None:
        return None
    if is_mldr(value):
        return MLD._of(restored(from_object(value, gaps=Gaps()), value))
    if "data.frame" in value.classes:
        return _frame(value)
    if "dim" in value.attributes and len(value.attributes["dim"]) == 2 and isinstance(value.values, np.ndarray):
        matrix = value.as_floats().reshape(value.attributes["dim"].values, order="F")
        names = value.attributes["dimnames"].values[1].texts() if "dimnames" in value.attributes else []
        return pd.DataFrame(matrix, columns=names) if names else matrix
    if isinstance(value.values, list):
        if value.members():
            return {name: to_python(member, handles) for name, member in value.members().items()}
        return [to_python(element, handles) for element in value.values]
    if (strings := value.as_strings()) is not None:
        items = strings.to_array().tolist()
    else:
        items = value.values.tolist()
        if "AsIs" not in value.classes and value.values.dtype.kind == "f":
            items = [int(item) if isinstance(item, float) and item.is_integer() else item for item in items]
    return items[0] if len(items) == 1 else items


def _frame(value: RValue) -> pd.DataFrame:
    names = value.attribute_texts("names")
    columns = {place: _column(name, each) for place, (name, each) in enumerate(zip(names, value.values, strict=True))}
    return pd.DataFrame(columns).set_axis(names, axis="columns")  # a repeated name is for the taker to refuse


def _column(name: str, column: RValue) -> Any:
    if "dim" in column.attributes and column.attributes["dim"].values[0] != len(column):
        raise ValueError(f"the column {show(name)} holds a matrix; give each of its columns one of its own.")
    if isinstance(column.values, list) and not {"data.frame", "POSIXlt"} & {*column.classes}:
        cells = (to_python(each) for each in column.values)
        return pd.Series([each if isinstance(each, list | None) else [each] for each in cells], dtype=object)
    if (strings := column.as_strings()) is not None:
        if "factor" not in column.classes:
            return pd.Series(strings.to_array(), dtype=object)
        levels = [each for each in strings.texts if each is not None]
        return pd.Categorical(strings.to_array(), levels, ordered="ordered" in column.classes)
    attribute, numbers = read_feature(name, column, None)
    if attribute.held_as == "logical":
        return pd.array(numbers, "boolean") if np.isnan(numbers).any() else numbers.astype(bool)
    return pd.to_datetime(numbers, unit="ms") if attribute.kind == "date" else numbers


def to_r_value(value: Any) -> RValue:
    if value is None or isinstance(value, RValue):
        return RValue(None) if value is None else value
    if isinstance(value, MLD):
        return with_origin(to_object(value._data, factors=False), value._data)
    if isinstance(value, Mapping):
        return named_list({name: to_r_value(member) for name, member in value.items()})
    if isinstance(value, pd.DataFrame):
        rows = len(value) if isinstance(value.index, pd.RangeIndex) else map(str, value.index)
        return data_frame({str(name): to_r_value(column.to_numpy()) for name, column in value.items()}, rows)
    if isinstance(value, list):
        return RValue([to_r_value(element) for element in value])
    attributes = {"names": value.index} if isinstance(value, pd.Series) else {}
    array = np.atleast_1d(np.asarray(value))
    if array.dtype.kind in "OU":
        return character([str(each) if isinstance(each, list | np.ndarray) else each for each in array], **attributes)
    if array.dtype.kind == "M":
        seconds = (array - np.datetime64(0, "s")) / np.timedelta64(1, "s")
        return vector(seconds, float, **{"class": ["POSIXct", "POSIXt"], "tzone": ["UTC"]})
    return vector(array, {"b": bool, "i": int, "u": int, "f": float}[array.dtype.kind], **attributes)
