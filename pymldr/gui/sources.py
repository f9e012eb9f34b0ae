"""Where a tab's data comes from: a bundled set, the caller, or files."""

import re
import shutil
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache
from os import PathLike
from pathlib import Path
from typing import Any, Self

from pymldr.core.errors import EXPECTED_ERRORS, FormatError, message_of
from pymldr.core.label_hints import LabelHints, LabelsNeeded
from pymldr.datasets import BUNDLED, load
from pymldr.formats.limits import Limits
from pymldr.gui.steps import Step, call
from pymldr.mld import MLD
from pymldr.mld.reading import read
from pymldr.report.summaries import Summaries


@cache
def bundled(name: str) -> Step:
    return Step(f"Loaded {name}", f"mld = {call('pymldr.load', name)}", Summaries(load(name)))


@dataclass(frozen=True)
class Files:
    """A data file that is yet to be read, and what the last attempt said."""

    path: Path
    name: str  # as the user knows it
    xml: Path | None = None
    hints: LabelHints | None = None
    problem: str = ""

    @classmethod
    def uploaded(cls, uploads: Sequence[Mapping[str, Any]], folder: Path, most_bytes: int) -> Self:
        paths = []
        for upload in uploads:
            name = re.sub(r'[\x00-\x1f/\\:*?"<>|]', "_", upload["name"])[-100:].strip(". ") or "data"
            if Path(upload["datapath"]).stat().st_size != upload["size"]:
                raise ValueError(
                    f"{name} has {upload['size'] / 1e6:,.1f} MB, and uploads may have {most_bytes / 1e6:,g} MB. "
                    "Compress it as .gz, or start the GUI with a larger --max-upload-mb."
                )
            paths.append(Path(shutil.move(upload["datapath"], folder / name)))
        lists = [path for path in paths if path.suffix.lower() == ".xml"]
        if len(paths) - len(lists) != 1 or len(lists) > 1:
            raise ValueError("Choose one data file; with an ARFF file, also its XML file if it has one.")
        (path,) = set(paths) - set(lists)
        return cls(path, path.name, next(iter(lists), None))

    def read(self, options: Mapping[str, Any], limits: Limits | None) -> "Step | Files":
        """The data, or these files with what stands in the way."""
        shown = {**options, **({"xml_file": self.xml.name} if self.xml else {})}
        actual: dict[str, Any] = (
            shown | ({"xml_file": self.xml} if self.xml else {}) | {"limits": limits, "progress": False}
        )
        try:
            return _read_step(read(self.path, **actual), self.name, shown | {"limits": limits})
        except LabelsNeeded as error:
            return replace(self, hints=error.hints, problem="")
        except EXPECTED_ERRORS as error:
            if isinstance(error, FormatError) and error.path:
                error.path = Path(error.path.name)
            return replace(self, problem=message_of(error))


def _read_step(mld: MLD, name: str, options: Mapping[str, Any]) -> Step:
    literal = {
        key: str(value) if isinstance(value, PathLike) else value for key, value in options.items() if value is not None
    }
    limits = literal.pop("limits", None)
    code = f"mld = {call('pymldr.read', name, **literal)}"
    if limits is not None:
        code = f"{code[:-1]}, limits=pymldr.{repr(limits).replace('inf', '1e999')})"
    return Step(f"Read {Path(name).name}", code, Summaries(mld))


def starting_point(data: MLD | str | PathLike[str] | None, options: Mapping[str, Any]) -> Step | Files:
    """A file whose labels are not known is left for the page to ask about."""
    if isinstance(data, MLD):
        return Step("Opened from Python", "# mld is the data set that was passed to launch", Summaries(data))
    if data is None or (isinstance(data, str) and data in BUNDLED):
        return bundled(data or "emotions")
    if not isinstance(data, str | PathLike):
        raise TypeError(
            f"launch takes an MLD, a file or a bundled name, not {type(data).__name__}; use pymldr.MLD(frame, ...)."
        )
    try:
        return _read_step(read(data, **options), str(data), options)
    except LabelsNeeded as error:
        return Files(Path(data).expanduser().absolute(), str(data), hints=error.hints)
