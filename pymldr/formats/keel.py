"""KEEL's .dat files: ARFF with ranges, and with @inputs and @outputs to tell features from labels."""

import itertools
import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from pymldr.core.arrays import all_whole, dense
from pymldr.core.data import Data
from pymldr.core.errors import FormatError, listing, suggestion
from pymldr.core.indicators import Gaps
from pymldr.core.messages import Message
from pymldr.core.schema import Attribute
from pymldr.formats.arff.header import Lines, declared_type, read_header
from pymldr.formats.arff.reading import data_under, numbered_lines
from pymldr.formats.arff.tokens import quote, quote_name, unquote
from pymldr.formats.arff.writing import row_lines
from pymldr.formats.files import announce_losses, require_room_for_cells, write_whole
from pymldr.formats.label_choice import LabelChoice
from pymldr.formats.registry import reader, writer
from pymldr.formats.source import Source
from pymldr.formats.words import spelled

_ROLE = re.compile(r"\s*@(input|output)s?\b(.*)", re.IGNORECASE | re.DOTALL)
_QUOTED = r"""(?:'(?:[^'\\]|\\.)*+'|"(?:[^"\\]|\\.)*+")"""
_NULL = re.compile(rf"({_QUOTED})|(?<![^\s,])<null>(?![^\s,}}])", re.IGNORECASE)
_FIELD = re.compile(rf"({_QUOTED})(?=\s*+(?:,|$))|([^\s,][^,]*+)")
_RELATION = re.compile(r"""\s*@relation\s++([^'"].*)""", re.IGNORECASE)
_ATTRIBUTE = re.compile(
    rf"\s*@attribute\s++(?:(?P<quoted>{_QUOTED})|(?P<bare>[^{{]*?[^\s{{]))"
    r"(?:\s*+\{(?P<values>.*)\}|\s++(?P<type>real|integer|numeric|string)\s*+(?:\[[^][]*+\])?)\s*+(?:%.*)?",
    re.IGNORECASE,
)


@reader("keel", ".dat")
def read_keel(source: Source, *, choice: LabelChoice, gaps: Gaps) -> Data:
    lines, roles = numbered_lines(source), dict[str, list[str]]()
    header = read_header(_as_arff_header(lines, roles), source.limits)
    names = [attribute.name for attribute in header.attributes]
    if unknown := sorted({*roles.get("input", ()), *roles.get("output", ())} - set(names)):
        raise FormatError(
            f"@inputs or @outputs names {listing(unknown)}, which is no attribute; {suggestion(unknown[0], names)}"
        )
    inputs = set(roles.get("input", names))
    outputs = set(roles.get("output", set(names) - inputs))
    choice = choice.like(source.like, names, [place for place, name in enumerate(names) if name in outputs])
    if not (outputs or choice.option):
        raise FormatError(
            Message("nothing says which attributes are the labels;", "add @outputs, or pass {label_amount}.")
        )
    positions = (
        choice.positions(names) if choice.option else [place for place, name in enumerate(names) if name in outputs]
    )
    # R's mldr would not know a type that is spelled with its range.
    header = replace(header, attributes=[replace(each, spelling=None) for each in header.attributes])
    rows = _as_arff_rows(lines, header.attributes)
    data = data_under(header, positions, rows, header.relation or source.stem, gaps)
    used = np.flatnonzero([name in inputs or name in outputs for name in data.schema.feature_names])
    return data if len(used) == len(data.schema.features) else data.take_columns(features=used)


def _as_arff_header(lines: Lines, roles: dict[str, list[str]]) -> Lines:
    """Quotes what KEEL leaves bare, and moves @inputs and @outputs to `roles`."""
    for number, line in lines:
        if match := _ROLE.match(line):
            roles.setdefault(match[1].lower(), []).extend(map(unquote, _tokens(match[2])))
        elif match := _RELATION.match(line):
            yield number, f"@relation {quote(match[1].strip())}"
        elif match := _ATTRIBUTE.fullmatch(line):
            declared = match["type"] or "{" + ",".join(_tokens(match["values"])) + "}"
            yield number, f"@attribute {match['quoted'] or _token(match['bare'])} {declared}"
        else:
            yield number, line


def _as_arff_rows(lines: Lines, attributes: list[Attribute]) -> Lines:
    needs_quotes = any(each.is_text or any(quote(value) != value for value in each.values) for each in attributes)
    for number, line in lines:
        if needs_quotes and not line.lstrip().startswith(("%", "{")):
            line = ",".join(_tokens(line))
        yield number, _NULL.sub(lambda match: match[1] or "?", line) if "<" in line else line


def _tokens(text: str) -> list[str]:
    """In KEEL only a comma parts values. Quotes count around a whole value, as converters from ARFF leave them."""
    return [quoted or _token(bare.strip()) for quoted, bare in _FIELD.findall(text)]


def _token(bare: str) -> str:
    return bare if bare == "?" else quote(bare.replace("\\'", "'"))


@writer("keel", ".dat")
def write_keel(data: Data, path: Path) -> None:
    require_room_for_cells(len(data), len(data.schema.columns), path)
    plain = _in_keels_types(data)
    write_whole({path: itertools.chain([("\n".join(_header(plain)) + "\n").encode()], row_lines(plain, sparse=False))})
    changed = [each.name for each in data.schema.features if each.kind not in ("numeric", "nominal")]
    types = f"{listing(changed)} as such: text is nominal, and a date seconds since 1970"
    announce_losses(path, {types: changed, "the weights": data.weights is not None})


def _in_keels_types(data: Data) -> Data:
    features, matrix = list(data.schema.features), np.array(dense(data.features))
    for place, feature in enumerate(features):
        if feature.is_text:
            codes, values = pd.factorize(data.texts[feature.name], sort=True)
            features[place] = Attribute(feature.name, "nominal", tuple(values))
            matrix[:, place] = np.where(codes < 0, np.nan, codes)
        elif feature.kind == "date":
            features[place] = Attribute(feature.name)
            matrix[:, place] /= 1000
    schema = replace(data.schema, features=tuple(features))
    return replace(data, schema=schema, features=matrix, texts={}, weights=None)


def _header(data: Data) -> Iterator[str]:
    types = {label.name: declared_type(label) for label in data.schema.labels}
    for feature, column in zip(data.schema.features, data.features.T, strict=True):
        known = column[~np.isnan(column)]
        low, high = spelled(np.array([known.min(), known.max()] if known.size else [0.0, 0.0]), "Infinity")
        number = f"{'integer' if feature.whole and all_whole(known) else 'real'} [{low}, {high}]"
        types[feature.name] = number if feature.kind == "numeric" else declared_type(feature)
    yield f"@relation {quote_name(data.name)}"
    yield from (f"@attribute {quote_name(each.name)} {types[each.name]}" for each in data.schema.columns)
    yield f"@inputs {', '.join(map(quote_name, data.schema.feature_names))}"
    yield f"@outputs {', '.join(map(quote_name, data.schema.label_names))}"
    yield "@data"
