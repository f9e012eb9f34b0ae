"""mldr objects in R's own files, .rds and .rda, with no R needed."""

import gzip
from pathlib import Path

from pymldr.core.data import Data
from pymldr.core.errors import FormatError, listing, show
from pymldr.core.indicators import Gaps
from pymldr.core.messages import Message
from pymldr.formats.files import COMPRESSIONS, write_whole
from pymldr.formats.registry import reader, writer
from pymldr.formats.source import Source


@reader("rda", ".rda", ".rdata")
@reader("rds", ".rds")
def read_r_file(source: Source, *, object_name: str | None = None, gaps: Gaps) -> Data:
    from pymldr.formats.rlang.mldr_object import from_object, is_mldr
    from pymldr.formats.rlang.parsing import parse

    value, name = parse(source.content(), source.encoding, source.limits), source.stem
    if object_name is not None or not is_mldr(value):  # a workspace, or a list such as list(train = , test = )
        objects = {key: member for key, member in value.members().items() if is_mldr(member)}
        if not objects:
            raise FormatError(
                Message("it holds no named mldr object;", "save one with saveRDS, or leave out {object_name}.")
            )
        if object_name is None and len(objects) > 1:
            raise FormatError(
                Message(f"it holds the mldr objects {listing(list(objects))};", "choose one with {object_name}.")
            )
        name = next(iter(objects)) if object_name is None else object_name
        if name not in objects:
            raise FormatError(f"it holds no mldr object {show(name)}; choose from {listing(list(objects))}.")
        value = objects[name]
    data = from_object(value, default_name=name, gaps=gaps)
    source.limits._check("attributes", len(data.schema.columns), f"it has {len(data.schema.columns):,} attributes")
    return data


@writer("rds", ".rds")
def write_rds(data: Data, path: Path) -> None:
    from pymldr.formats.rlang.mldr_object import to_object
    from pymldr.formats.rlang.unparsing import unparse

    raw = unparse(to_object(data, factors=True))
    write_whole({path: [raw if path.suffix.lower() in COMPRESSIONS else gzip.compress(raw, 4, mtime=0)]})
