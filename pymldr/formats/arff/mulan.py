"""MULAN's XML file, which lists the labels and may nest them."""

import io
import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

from pymldr.core.errors import FormatError, show
from pymldr.core.messages import Message
from pymldr.core.schema import Attribute
from pymldr.formats.files import uncompressed_name
from pymldr.formats.limits import Limits, check_limit
from pymldr.formats.source import Source

_SPLIT_SUFFIX = re.compile(r"[-_.](?:train|test)$", re.IGNORECASE)
_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


def own_xml(arff: Path, suffix: str = ".xml") -> Path:
    return uncompressed_name(arff).with_suffix(suffix)


def find_xml(arff: Path) -> Path | None:
    """The XML file of the same stem, or else the x.xml that x-train.arff and x-test.arff share."""
    own = [own_xml(arff, suffix) for suffix in (".xml", ".XML")]
    shared = [path.with_name(_SPLIT_SUFFIX.sub("", path.stem) + path.suffix) for path in own]
    return next((path for path in own + shared if path.is_file()), None)


def read_xml(source: Source) -> dict[str, str | None]:
    """Each label's parent, by name."""
    from defusedxml import DefusedXmlException, ElementTree

    try:
        text = source.text()
        parents = _parents(ElementTree.iterparse(io.StringIO(text.lstrip()), ("start", "end")), source.limits)
    except ElementTree.ParseError as error:
        line = error.position[0] + text[: len(text) - len(text.lstrip())].count("\n")
        problem = (
            f"this is not well-formed XML ({str(error).split(':')[0]}); in a name, write & as &amp; and < as &lt;."
        )
        raise FormatError(problem, path=source.path, line=line) from None
    except DefusedXmlException:
        raise FormatError(
            "it defines XML entities, which are not read; write the names out.", path=source.path
        ) from None
    except FormatError as error:
        error.path = source.path
        raise
    return parents


def _parents(events: Iterable[tuple[str, Any]], limits: Limits) -> dict[str, str | None]:
    parents: dict[str, str | None] = {}
    enclosing: list[str | None] = [None]  # for each open element, the label that it is or stands in
    for event, element in events:
        if event == "end":
            enclosing.pop()
            continue
        check_limit(limits, "xml_depth", len(enclosing), f"its elements nest {len(enclosing):,} deep or more")
        name = enclosing[-1]
        if element.tag.rpartition("}")[2].lower() == "label":
            if (name := element.get("name")) is None:
                raise FormatError('a <label> has no name; write <label name="...">.')
            parents.setdefault(name, enclosing[-1])
        enclosing.append(name)
    if not parents:
        raise FormatError('it lists no label; write <label name="..."/> for each inside <labels>.')
    return parents


def xml_text(labels: Sequence[Attribute]) -> str:
    from xml.sax.saxutils import quoteattr

    names = {label.name for label in labels}
    children: defaultdict[str | None, list[str]] = defaultdict(list)
    for label in labels:
        if _NOT_IN_XML.search(label.name):
            raise ValueError(
                Message(
                    f"XML cannot hold the control character in the label {show(label.name)};", 'use {format="meka"}.'
                )
            )
        children[label.parent if label.parent in names else None].append(label.name)
    lines = ['<?xml version="1.0" encoding="utf-8"?>', '<labels xmlns="http://mulan.sourceforge.net/labels">']
    open_levels = [iter(children[None])]
    while open_levels:
        indent = "  " * len(open_levels)
        name = next(open_levels[-1], None)
        if name is None:
            open_levels.pop()
            lines.append(f"{indent[2:]}</label{'' if open_levels else 's'}>")
        elif name in children:
            lines.append(f"{indent}<label name={quoteattr(name)}>")
            open_levels.append(iter(children[name]))
        else:
            lines.append(f"{indent}<label name={quoteattr(name)}></label>")
    return "\n".join(lines) + "\n"
