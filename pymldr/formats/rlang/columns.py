"""One column of an mldr object's data.frame <-> an attribute and its stored values."""

import itertools
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from pymldr.core.arrays import all_whole
from pymldr.core.columns import date_patterns
from pymldr.core.columns.cells import typed_text
from pymldr.core.errors import FormatError, show
from pymldr.core.schema import Attribute, truth_of
from pymldr.formats.arff.header import declared_type, parse_type
from pymldr.formats.arff.tokens import split, unquote
from pymldr.formats.rlang.values import AS_CHARACTER, RValue, Strings, character, vector

_DAY = 86_400_000
_FURTHEST_MOMENT = 2**53  # in milliseconds; R also allows Inf
_MISSING_AS_TEXT = ("?", "NA", "")


def read_label(name: str, column: RValue) -> np.ndarray:
    strings = _checked(name, column).as_strings()
    return column.as_floats() if strings is None else _parse_each(name, strings, _truth, "0 or 1")


def read_feature(name: str, column: RValue, spelling: str | None) -> tuple[Attribute, np.ndarray]:
    """By the declared type, whatever mldr's reader has made of the values; by the R class if there is none."""
    held_as, strings = _class_of(_checked(name, column)), column.as_strings()
    declared = None
    with suppress(ValueError):
        declared = parse_type(name, split(spelling or ""), spelling)
    if held_as.startswith(("Date", "POSIXct")):
        unit, moments = _DAY if held_as == "Date" else 1000, column.as_floats()
        if len(wild := np.flatnonzero(np.abs(moments) > _FURTHEST_MOMENT / unit)):
            raise FormatError(f"row {wild[0] + 1:,} of column {show(name)} is no date that exists; set it to NA in R.")
        values = np.rint(moments * unit)
        keeps = spelling == held_as.split()[0] or (declared and declared.kind == "date")
        return Attribute(name, "date", spelling=spelling if keeps else None, held_as=held_as), values
    if (spelling or "").lstrip().startswith("{") and (nominal := _as_declared(name, column, spelling or "")):
        return replace(nominal[0], held_as=held_as), nominal[1]
    if strings is None:
        spelling = spelling if spelling == held_as or (declared and declared.kind == "numeric") else None
        if held_as == "logical" and not (declared and declared.kind == "numeric"):
            return Attribute(name, "nominal", ("False", "True"), spelling=spelling, held_as=held_as), column.as_floats()
        whole = held_as == "integer" or bool(declared and declared.whole)
        return Attribute(name, whole=whole, spelling=spelling, held_as=held_as), column.as_floats()
    if declared and declared.is_text:
        return Attribute(name, "string", spelling=spelling if declared.kind == "string" else None), strings.to_array()
    if held_as == "character" and declared and declared.kind == "numeric":
        return declared, _parse_each(name, strings, float, "a number")
    if held_as == "character" and declared and declared.kind == "date":
        pattern = declared.date_pattern or date_patterns.ISO_PATTERN
        return declared, _parse_each(
            name, strings, lambda text: date_patterns.milliseconds(unquote(text), pattern), "a date"
        )
    if held_as == "character":
        return typed_text(name, strings.to_array())
    levels = tuple(level for level in strings.texts if level is not None)
    factor = Attribute(name, "nominal", levels, spelling=spelling if spelling == held_as else None, held_as=held_as)
    return factor, _recode(strings, {level: code for code, level in enumerate(levels)})


def write_feature(feature: Attribute, values: np.ndarray, *, factors: bool) -> RValue:
    """In the class that it had in R, if it came from there. Otherwise a nominal is character, or factor if asked."""
    held_as = feature.held_as or ""
    if feature.is_text:
        return character(values)
    if feature.kind == "date":
        if held_as == "Date" and all_whole(values[~np.isnan(values)] / _DAY):
            return vector(values / _DAY, float, class_="Date")
        zone = held_as.removeprefix("POSIXct").strip() if held_as.startswith("POSIXct") else "UTC"
        return vector(values / 1000, float, class_=["POSIXct", "POSIXt"], tzone=zone)
    if feature.kind == "nominal":
        if held_as in ("numeric", "integer", "logical"):
            meanings = np.array([*map(_number, feature.values), np.nan])
            values = meanings[np.nan_to_num(values, nan=-1).astype(np.intp)]
        else:
            kind = {"ordered": ["ordered", "factor"], "factor": ["factor"]}.get(held_as)
            return vector(
                values + 1, int, levels=feature.values, class_=kind or ("factor" if factors else AS_CHARACTER)
            )
    if held_as == "logical" and feature.kind == "nominal":
        return vector(values, bool)
    known = values[~np.isnan(values)]
    is_integer = held_as == "integer" or (feature.whole and not held_as)
    return vector(values, int if is_integer and all_whole(known) and (np.abs(known) < 2**31).all() else float)


def type_in_r(attribute: Attribute) -> str:
    """As its source spelled it, since mldr's == and + compare the letters, unless that would not read back."""
    spelling = attribute.spelling
    if attribute.kind == "relational":
        return "string"
    if spelling and attribute.kind == "nominal" and spelling.startswith("{"):
        spelling = spelling if attribute.values in itertools.islice(_declared_values(spelling), 1) else None
    return spelling or declared_type(attribute)


def _checked(name: str, column: RValue) -> RValue:
    if not isinstance(column.values, np.ndarray | Strings) or "integer64" in column.classes:
        raise FormatError(
            "it is not a plain column; make it numeric, logical, character, a factor, Date or POSIXct.", attribute=name
        )
    if "factor" in column.classes:
        codes: Any = column.values
        levels = column.attribute_texts("levels")
        known = isinstance(codes, np.ndarray) and codes.dtype.kind == "i" and len(set(levels)) == len(levels)
        if not known or not np.isin(np.ma.compressed(codes), np.arange(len(levels)) + 1).all():
            raise FormatError("it is a malformed factor; rebuild it with factor().", attribute=name)
    return column


def _class_of(column: RValue) -> str:
    if "POSIXct" in column.classes:
        return " ".join(["POSIXct", *column.attribute_texts("tzone")[:1]])
    if known := [name for name in ("ordered", "factor", "Date") if name in column.classes]:
        return known[0]
    if isinstance(column.values, Strings):
        return "character"
    return {"b": "logical", "i": "integer", "f": "numeric"}[column.values.dtype.kind]


def _declared_values(spelling: str) -> Iterator[tuple[str, ...]]:
    """The readings of {a,b}: by ARFF's rules, and as mldr pastes a data.frame's values together, unquoted."""
    readings = []
    with suppress(ValueError):
        readings.append(parse_type("", split(spelling), None).values)
    if inside := spelling.strip()[1:-1].strip():
        pasted = tuple(value.strip() for value in inside.split(","))
        readings.insert(len(readings) if "'" in inside or '"' in inside else 0, pasted)
    return (values for values in readings if len(set(values)) == len(values))


def _as_declared(name: str, column: RValue, spelling: str) -> tuple[Attribute, np.ndarray] | None:
    """None if the declared values do not cover the column, as when a user has changed it."""
    strings = column.as_strings()
    for values in _declared_values(spelling):
        with suppress(KeyError, ValueError):
            if strings is None:
                places = {_number(value): code for code, value in enumerate(values)}
                codes, numbers = pd.factorize(column.as_floats())
                stored = np.array([*(places[number] for number in numbers), np.nan])[codes]
            else:
                stored = _recode(strings, _Forgiving({value: code for code, value in enumerate(values)}))
            return Attribute(name, "nominal", values, spelling=spelling), stored
    return None


class _Forgiving(dict[str, float]):
    """Also finds a value that mldr's reader has left with blanks or quotes around it."""

    def __missing__(self, text: str) -> float:
        bare = text.strip()
        if bare == "?":
            return np.nan
        spellings = [bare, *([unquote(bare)] if len(bare) > 1 and bare[0] == bare[-1] else [])]
        for spelling in spellings:
            if spelling in self:
                return self[spelling]
        raise KeyError(text)


def _recode(strings: Strings, codes: dict[str, Any]) -> np.ndarray:
    used = np.bincount(strings.codes + 1, minlength=len(strings.texts) + 1)[1:]
    meanings = [
        codes[text] if count and text is not None else np.nan for text, count in zip(strings.texts, used, strict=True)
    ]
    return np.array([*meanings, np.nan], dtype=float)[strings.codes]


def _parse_each(name: str, strings: Strings, parse: Callable[[str], float], what: str) -> np.ndarray:
    numbers = {}
    for text in filter(None, strings.texts):
        try:
            numbers[text] = np.nan if text.strip() in _MISSING_AS_TEXT else parse(text.strip())
        except ValueError:
            raise FormatError(f"{show(text)} is not {what}; correct it, or make it NA.", attribute=name) from None
    return _recode(strings, {"": np.nan, **numbers})


def _truth(text: str) -> float:
    if (truth := truth_of(text)) is None:
        raise ValueError(text)
    return truth


def _number(text: str) -> float:
    truth = truth_of(text)
    return float(text) if truth is None else truth
