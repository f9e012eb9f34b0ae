"""The argument and options that name a command's data."""

import csv
import functools
import inspect
import re
from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any

import typer

from pymldr import MLD, load, read
from pymldr.datasets import BUNDLED


def split_names(text: str | None) -> list[str] | None:
    """Names parted by commas; one that holds a comma goes in double quotes."""
    return None if text is None else [name.strip() for name in next(csv.reader([text], skipinitialspace=True))]


def file_stem(mld: MLD) -> str:
    """The data set's name, made safe as the start of a file's."""
    return re.sub(r"\W+", "-", mld.name).strip("-")[:60] or "data"


def _positions(text: str | None) -> list[int] | None:
    if text is None:
        return None
    try:
        return [int(position) for position in text.split(",")]
    except ValueError:
        raise typer.BadParameter(f"{text!r} is not a list such as 0,1,2.", param_hint="--label-indices") from None


def open_data(
    data: Annotated[str, typer.Argument(metavar="DATA", help="A file, or birds, emotions or genbase.")],
    xml_file: Annotated[Path | None, typer.Option(help="MULAN's list of the labels.")] = None,
    label_amount: Annotated[int | None, typer.Option(help="The last so many attributes are the labels.")] = None,
    label_names: Annotated[str | None, typer.Option(help="The labels' names: a,b,c.")] = None,
    label_indices: Annotated[str | None, typer.Option(help="The labels' positions, from 0: 0,1,2.")] = None,
    object_name: Annotated[str | None, typer.Option(help="Which object of an R file that holds several.")] = None,
    missing_labels: Annotated[
        str | None, typer.Option(help="For a ? label: zero (the default), drop or error.")
    ] = None,
    encoding: Annotated[str | None, typer.Option(help="If not UTF-8, UTF-16 or Windows-1252.")] = None,
) -> MLD:
    options: dict[str, Any] = {
        "xml_file": xml_file,
        "label_amount": label_amount,
        "label_names": split_names(label_names),
        "label_indices": _positions(label_indices),
        "object_name": object_name,
        "missing_labels": missing_labels,
        "encoding": encoding,
    }
    given = {name: value for name, value in options.items() if value is not None}
    if data not in BUNDLED:
        return read(data, **given)
    if given:
        raise typer.BadParameter(f"{data} is a bundled set, which takes no reading options; for a file write ./{data}.")
    return load(data)


def takes_data(command: Callable[..., None]) -> Callable[..., None]:
    """Replace a command's first parameter, an MLD, by DATA and the reading options."""
    data, *options = inspect.signature(open_data).parameters.values()
    _, *own = inspect.signature(command).parameters.values()

    @functools.wraps(command)
    def run(**arguments: Any) -> None:
        command(open_data(**{each.name: arguments.pop(each.name) for each in (data, *options)}), **arguments)

    parameters = [data, *own, *options]
    run.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    run.__annotations__ = {each.name: each.annotation for each in parameters}
    return run
