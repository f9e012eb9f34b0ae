"""Which code reads and writes which file."""

import inspect
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, fields, is_dataclass, replace
from os import PathLike
from pathlib import Path
from typing import Any, TypeVar

from pymldr.core.data import Data
from pymldr.core.errors import FormatError, listing, show, suggestion
from pymldr.core.indicators import Gaps
from pymldr.core.messages import Message, Remedy
from pymldr.formats.archives import is_archive, unpacked
from pymldr.formats.files import COMPRESSIONS, uncompressed_name
from pymldr.formats.source import STANDARD_STREAM, Source

_Function = TypeVar("_Function", bound=Callable[..., Any])


@dataclass
class _Registry:
    functions: dict[str, Callable[..., Any]] = field(default_factory=dict)
    suffixes: dict[str, str] = field(default_factory=dict)

    def __call__(self, name: str, *suffixes: str) -> Callable[[_Function], _Function]:
        def register(function: _Function) -> _Function:
            self.functions[name] = function
            self.suffixes.update(dict.fromkeys(suffixes, name))
            return function

        return register

    def format_of(self, path: Path) -> str | None:
        return self.suffixes.get(uncompressed_name(path).suffix.lower())

    def takes(self, name: str | None, option: str) -> bool:
        function = self.functions.get((name or "").lower())
        return function is not None and option in inspect.signature(function).parameters

    def advice(self, flag: str) -> Remedy:
        start = "End its name in {0}, or pass "
        return Remedy(start + "{format}.", listing(list(self.suffixes), 30), shell=f"{start}{flag}.")

    def call(self, name: str, arguments: tuple[Any, ...], options: Mapping[str, Any]) -> Any:
        """A parameter whose type is a dataclass takes the options that are its fields."""
        if name.lower() not in self.functions:
            raise ValueError(f"there is no format {show(name)}; {suggestion(name, self.functions)}")
        function = self.functions[name.lower()]
        left, taken = {option: value for option, value in options.items() if value is not None}, {}
        for parameter in list(inspect.signature(function).parameters.values())[len(arguments) :]:
            if isinstance(group := parameter.annotation, type) and is_dataclass(group):
                taken[parameter.name] = group(
                    **{each.name: left.pop(each.name) for each in fields(group) if each.name in left}
                )
            elif parameter.name in left:
                taken[parameter.name] = left.pop(parameter.name)
        if "unlabelled" in left:
            raise ValueError(f"read_rows is for tables; the {name} format always has labels, so use read.")
        if left:
            raise ValueError(f"the {name} format does not take {listing(sorted(left))}; leave that out.")
        return function(*arguments, **taken)


reader = _Registry()
writer = _Registry()
batch_reader = _Registry()  # of rows to tag
batch_writer = _Registry()


def resolved(source: Source, format: str | None, options: Mapping[str, Any]) -> tuple[Path, str, dict[str, Any]]:
    """The file that is meant, its format, and the options that are given or taken over."""
    found = source.path if source.path == STANDARD_STREAM and format else _find(source.path.expanduser())
    format = format or reader.format_of(found) or (source.like.options.get("format") if source.like else None)
    if format is None:
        raise FormatError(Message("its format does not show in its name.", reader.advice("--input-format")), path=found)
    given = {name: value for name, value in options.items() if value is not None}
    if source.like and reader.functions.get(format.lower(), format) is reader.functions.get(
        source.like.options.get("format", "")
    ):
        given = {name: value for name, value in source.like.options.items() if name == "header"} | given
    return found, format, given


def read(source: Source, format: str | None, options: Mapping[str, Any]) -> Data:
    if is_archive(path := source.path.expanduser()):
        try:
            with unpacked(_find(path), options.get("object_name"), reader.format_of, source.limits) as member:
                return read(replace(source, path=member), format, {**options, "object_name": None})
        except FormatError as error:
            error.path = error.path or path
            raise
    found, format, given = resolved(source, format, options)
    if source.like and "unlabelled" not in given:
        given = {name: value for name, value in source.like.options.items() if name in vars(Gaps())} | given
    try:
        data = reader.call(format, (replace(source, path=found),), given)
        remembered: dict[str, Any] = {
            name: given[name] for name in ("sheet", "header", "label_pattern") if name in given
        }
        remembered |= {"format": format.lower(), "encoding": source.encoding, **data.read_options}
        data = replace(data, read_options=remembered)
        return source.like.applied(data) if source.like and "unlabelled" not in given else data
    except FormatError as error:
        error.path = error.path or found
        raise


def write(data: Data, path: str | PathLike[str], format: str | None, options: Mapping[str, Any]) -> None:
    target = Path(path).expanduser()
    format = format or writer.format_of(target)
    if format is None:
        raise ValueError(Message(f"cannot tell which format {target} should have.", writer.advice("--format")))
    writer.call(format, (data, target), options)


def _find(path: Path) -> Path:
    """The file meant by a path whose suffixes may have been left off."""
    suffixes = sorted(reader.suffixes, key=lambda suffix: reader.suffixes[suffix] not in ("arff", "rds", "rda"))
    endings = [suffix + compression for suffix in ("", *suffixes) for compression in ("", *COMPRESSIONS)]
    for ending in endings:
        if (candidate := Path(f"{path}{ending}")).is_file():
            return candidate
    if path.is_dir():
        raise IsADirectoryError(f"{path} is a folder; name a file in it.")
    raise FileNotFoundError(f"there is no file {path}; check the name and the working directory.")
