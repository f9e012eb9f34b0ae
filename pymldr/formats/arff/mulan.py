"""MULAN's XML file, which lists the labels and may nest them."""

import re
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

from pymldr.core.errors import FormatError, show
from pymldr.core.schema import Attribute
from pymldr.formats.files import read_text, uncompressed_name

_SPLIT_SUFFIX = re.compile(r"[-_.](?:train|test)$", re.IGNORECASE)
_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


def own_xml(arff: Path, suffix: str = ".xml") -> Path:
    return uncompressed_name(arff).with_suffix(suffix)


def find_xml(arff: Path) -> Path | None:
    """The XML file of the same stem, or else the x.xml that x-train.arff and x-test.arff share."""
    own = [own_xml(arff, suffix) for suffix in (".xml", ".XML")]
    shared = [path.with_name(_SPLIT_SUFFIX.sub("", path.stem) + path.suffix) for path in own]
    return next((path for path in own + shared if path.is_file()), None)


def read_xml(path: Path, encoding: str | None) -> dict[str, str | None]:
    """Each label's parent, by name."""
    from defusedxml import DefusedXmlException, ElementTree

    text = read_text(path, encoding)
    try:
        root = ElementTree.fromstring(text.lstrip())
    except ElementTree.ParseError as error:
        line = error.position[0] + text[: len(text) - len(text.lstrip())].count("\n")
        problem = (
            f"this is not well-formed XML ({str(error).split(':')[0]}); in a name, write & as &amp; and < as &lt;."
        )
        raise FormatError(problem, path=path, line=line) from None
    except DefusedXmlException:
        raise FormatError("it defines XML entities, which are not read; write the names out.", path=path) from None
    parents: dict[str, str | None] = {}
    pending = [(root, None)]
    while pending:
        element, parent = pending.pop()
        if element.tag.rpartition("}")[2].lower() == "label":
            name = element.get("name")
            if name is None:
                raise FormatError('a <label> has no name; write <label name="...">.', path=path)
            parents.setdefault(name, parent)
            parent = name
        pending += [(child, parent) for child in reversed(element)]
    if not parents:
        raise FormatError('it lists no label; write <label name="..."/> for each inside <labels>.', path=path)
    return parents


def xml_text(labels: Sequence[Attribute]) -> str:
    from xml.sax.saxutils import quoteattr

    names = {label.name for label in labels}
    children: defaultdict[str | None, list[str]] = defaultdict(list)
    for label in labels:
        if _NOT_IN_XML.search(label.name):
            raise ValueError(
                f'XML cannot hold the control character in the label {show(label.name)}; use format="meka".'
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
