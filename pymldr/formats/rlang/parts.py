"""Finding an mldr object in a workspace or in nested lists, such as the folds of mldr.datasets."""

from collections.abc import Iterator

from pymldr.core.errors import FormatError, listing, show
from pymldr.core.messages import Message, Remedy
from pymldr.formats.rlang.mldr_object import is_mldr
from pymldr.formats.rlang.values import RValue


def chosen_part(whole: RValue, name: str | None) -> tuple[str, RValue]:
    """A name is a path such as "1/train", in which an element that has no name of its own counts from 1, as in R."""
    parts = dict(_parts(whole, ()))
    objects = [path for path, part in parts.items() if is_mldr(part)]
    outermost = [path for path in objects if "/" not in path]
    if name is None and len(only := outermost or objects) == 1:
        name = only[0]
    if name in objects:
        return name, parts[name]
    if objects == [""]:
        raise FormatError(Message("it holds just one mldr object;", "leave out {object_name}."))
    if objects:
        wrong = "" if name is None else f"{show(name)} names no mldr object; "
        cause = f"{wrong}it holds the mldr objects {listing(objects, 30)};"
        raise FormatError(Message(cause, "choose one with {object_name}."))
    if "" not in parts and parts and all(map(_is_row_numbers, parts.values())):
        in_r = "Make the partitions in R with get.indices = FALSE, and save those."
        remedy = Remedy.in_python(
            "Read the whole data set, load the numbers with rdata.read_rds or read_rda, and take mld.take(rows - 1).",
            otherwise=in_r,
        )
        raise FormatError(Message(f"it holds only row numbers, in {listing(list(parts), 4)}, and no data.", remedy))
    raise FormatError("it holds no named mldr object; make one with mldr_from_dataframe, and save it with saveRDS.")


def _parts(value: RValue, path: tuple[str, ...]) -> Iterator[tuple[str, RValue]]:
    if is_mldr(value) or "data.frame" in value.classes or not isinstance(value.stored, list):
        yield "/".join(path), value
        return
    names, seen = dict(enumerate(value.attribute_texts("names"), 1)), {None, ""}
    for place, element in enumerate(value.stored, 1):
        name = names.get(place)
        yield from _parts(element, (*path, str(place if name in seen else name)))
        seen.add(name)


def _is_row_numbers(value: RValue) -> bool:
    if value.stored is None or isinstance(value.stored, list) or value.as_strings() is not None:
        return False
    numbers = value.as_floats()
    return bool(((numbers >= 1) & (numbers == numbers.round())).all())
