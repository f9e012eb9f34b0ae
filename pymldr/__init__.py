"""Read, measure, plot and learn from multi-label data."""

import importlib
from typing import Any

from pymldr.concurrence_report import ConcurrenceReport
from pymldr.core.errors import AbsentLabelsWarning, FormatError, LossWarning, MissingLabelsWarning, PymldrWarning
from pymldr.core.measures import Measures
from pymldr.datasets import load
from pymldr.fetching import fetch
from pymldr.formats.limits import Limits
from pymldr.metrics import evaluate
from pymldr.mld import MLD
from pymldr.overview import side_by_side
from pymldr.reading import read, read_rows

__version__ = "0.1.0"

__all__ = [
    "MLD",
    "AbsentLabelsWarning",
    "ConcurrenceReport",
    "FormatError",
    "Limits",
    "LossWarning",
    "Measures",
    "MissingLabelsWarning",
    "PymldrWarning",
    "evaluate",
    "fetch",
    "load",
    "read",
    "read_rows",
    "side_by_side",
]

# These bring in heavy libraries, so they are imported when first used.
_SUBPACKAGES = (
    "classifiers",
    "encoding",
    "ensembles",
    "experiments",
    "gui",
    "model_selection",
    "plots",
    "r",
    "report",
    "resampling",
)


def __getattr__(name: str) -> Any:
    if name in _SUBPACKAGES:
        return importlib.import_module(f"{__name__}.{name}")
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def __dir__() -> list[str]:
    return [*__all__, *_SUBPACKAGES, "metrics"]
