"""RValue -> the bytes that R's `unserialize` and `readRDS` take, through rdata's writer."""

from typing import Any

import numpy as np
from rdata.conversion import convert_python_to_r_data
from rdata.conversion.to_r import build_r_object
from rdata.missing import R_FLOAT_NA
from rdata.parser import CharFlags, RObject, RObjectType
from rdata.unparser import unparse_data

from pymldr.core.errors import show
from pymldr.formats.rlang.values import RValue, Strings

_TYPES = {"b": RObjectType.LGL, "i": RObjectType.INT, "f": RObjectType.REAL}


def unparse(value: RValue) -> bytes:
    return unparse_data(convert_python_to_r_data(value, constructor_dict={RValue: _construct}))


def _construct(value: RValue, converter: Any) -> RObject:
    values = value.values
    if values is None:
        return build_r_object(RObjectType.NILVALUE)
    if isinstance(values, Strings):
        letters = [_letters(text) for text in (*values.texts, None)]
        kind, values = RObjectType.STR, [letters[code] for code in values.codes.tolist()]
    elif isinstance(values, list):
        kind, values = RObjectType.VEC, [_construct(element, converter) for element in values]
    else:
        kind = _TYPES[values.dtype.kind]
        if kind is RObjectType.REAL:
            values = np.where(np.isnan(values), R_FLOAT_NA, values)
    # After the elements: a symbol must be written in full where the bytes first hold it.
    attributes = converter.convert_to_r_attributes(value.attributes) if value.attributes else None
    return build_r_object(kind, value=values, is_object="class" in value.attributes, attributes=attributes)


def _letters(text: str | None) -> RObject:
    if text is None:
        return build_r_object(RObjectType.CHAR)
    if "\0" in text:
        raise ValueError(f"R cannot hold the NUL character in {show(text)}; remove it from the text.")
    return build_r_object(
        RObjectType.CHAR, value=text.encode(), gp=CharFlags.ASCII if text.isascii() else CharFlags.UTF8
    )
