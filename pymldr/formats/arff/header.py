"""The @relation and @attribute lines, read and written."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass

from pymldr.core.columns import date_patterns
from pymldr.core.errors import FormatError, listing, show
from pymldr.core.schema import Attribute
from pymldr.formats.arff.tokens import quote, quote_name, split, unquote
from pymldr.formats.limits import Limits, check_limit

Lines = Iterator[tuple[int, str]]

_RANGE = re.compile(r"[\[(].*")
_TYPES = "numeric, integer, real, string, date, relational or {a,list,of,values}"


@dataclass(frozen=True)
class Header:
    relation: str
    attributes: list[Attribute]
    lines: list[int]  # where each attribute is declared


def read_header(lines: Lines, limits: Limits) -> Header:
    """Consume the lines up to and including @data."""
    statements = ((number, line, tokens) for number, line in lines if (tokens := split(line, number)))
    number, line, tokens = next(statements, (None, "", []))
    if not tokens:
        raise FormatError("the file is empty, or holds only comments; an ARFF file starts with @relation.")
    if tokens[0].lower() != "@relation":
        raise FormatError(f"an ARFF file starts with @relation, not {show(line)}; check its format.", line=number)
    relation = " ".join(map(unquote, tokens[1:]))
    attributes, numbers = _read_attributes(statements, limits, inside=None)
    return Header(relation, attributes, numbers)


def parse_type(name: str, tokens: list[str], spelling: str | None) -> Attribute:
    """The attribute declared by the tokens after its name. ValueError if they are no type."""
    if tokens[:1] == ["{"]:
        if tokens[-1] != "}" or "{" in tokens[1:] or "}" in tokens[:-1]:
            raise ValueError("its values must stand in one pair of braces, on one line; quote any that hold { } or %.")
        values = tuple(map(unquote, tokens[1:-1]))
        if len(set(values)) < len(values):
            repeated = [value for value, count in Counter(values).items() if count > 1]
            raise ValueError(f"it lists {listing(repeated)} twice; list each once, and quote values that hold blanks.")
        return Attribute(name, "nominal", values, spelling=spelling)
    word = _RANGE.sub("", " ".join(tokens)).strip().lower()
    if word in ("numeric", "real", "integer"):
        return Attribute(name, whole=word == "integer", spelling=spelling)
    if word in ("string", "relational"):
        return Attribute(name, "string" if word == "string" else "relational", spelling=spelling)
    if tokens and tokens[0].lower() == "date":
        pattern = " ".join(map(unquote, tokens[1:])) or date_patterns.ISO_PATTERN
        date_patterns.compile_pattern(pattern)
        return Attribute(name, "date", date_pattern=pattern, spelling=spelling)
    raise ValueError(f"{show(' '.join(tokens))} is not a type. Write {_TYPES}, and quote a name that holds blanks.")


def declared_type(attribute: Attribute) -> str:
    if attribute.kind == "nominal":
        return "{" + ",".join(map(quote, attribute.values)) + "}"
    if attribute.kind == "date" and attribute.date_pattern not in (None, date_patterns.ISO_PATTERN):
        return f"date {quote_name(attribute.date_pattern or '')}"
    return "integer" if attribute.whole else attribute.kind


def declaration_lines(attribute: Attribute) -> Iterator[str]:
    yield f"@attribute {quote_name(attribute.name)} {declared_type(attribute)}"
    if attribute.kind == "relational":
        for member in attribute.members:
            yield from (f"  {line}" for line in declaration_lines(member))
        yield f"@end {quote_name(attribute.name)}"


def _read_attributes(
    statements: Iterator[tuple[int, str, list[str]]], limits: Limits, inside: str | None
) -> tuple[list[Attribute], list[int]]:
    closing = "@data" if inside is None else "@end"
    attributes: list[Attribute] = []
    declared_on: dict[str, int] = {}
    for number, line, tokens in statements:
        keyword = tokens[0].lower()
        if keyword == closing and attributes:
            if inside is None and len(tokens) > 1:
                raise FormatError("there is more after @data; start the rows on the next line.", line=number)
            return attributes, list(declared_on.values())
        if keyword != "@attribute" or len(tokens) < 2 or tokens[1] in "{}":
            expected = f"@attribute NAME TYPE{f' or {closing}' if attributes else ''}"
            raise FormatError(f"expected {expected}, not {show(line)}; start a comment with %.", line=number)
        name = unquote(tokens[1])
        if name in declared_on:
            raise FormatError(f"line {declared_on[name]} declares it too; rename one.", line=number, attribute=name)
        try:
            attribute = parse_type(name, tokens[2:], _spelling(line, tokens))
        except ValueError as error:
            raise FormatError(str(error), line=number, attribute=name) from None
        if attribute.kind == "relational":
            if inside is not None:
                raise FormatError(
                    "a relational attribute cannot hold another; flatten it.", line=number, attribute=name
                )
            attribute = Attribute(
                name, "relational", members=tuple(_read_attributes(statements, limits, inside=name)[0])
            )
        attributes.append(attribute)
        declared_on[name] = number
        if len(attributes) > limits.attributes:
            check_limit(limits, "attributes", len(attributes), f"it has {len(attributes):,} attributes or more", number)
    raise FormatError(f"the file ends before {closing}; it may have been cut short.", attribute=inside)


def _spelling(line: str, tokens: list[str]) -> str | None:
    after_name = line.index(tokens[1], line.index(tokens[0]) + len(tokens[0])) + len(tokens[1])
    return None if "%" in line[after_name:] else line[after_name:].strip()
