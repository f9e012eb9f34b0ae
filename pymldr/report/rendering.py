"""Summaries -> HTML and images. Templates escape everything that they are given."""

import base64
import math
import threading
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache
from numbers import Integral
from pathlib import Path
from typing import Any, NamedTuple

import pandas as pd

ASSETS = Path(__file__).parent / "assets"

_DRAWING = threading.Lock()  # matplotlib's fonts and settings are shared by all threads


class Picture(NamedTuple):
    address: str
    description: str
    width: int  # in CSS pixels
    height: int


def figure(value: Any, decimals: int | None = None) -> str:
    """A number for reading: a count, with so many decimals, or with at least four digits."""
    if isinstance(value, str):
        return value
    if isinstance(value, Integral):
        return f"{value:,}"
    if math.isnan(value):
        return "–"
    if decimals is not None:
        return f"{value:,.{decimals}f}"
    if not 100 <= abs(value) < 1e15:
        return f"{value:.4g}"
    return f"{value:.2f}".rstrip("0").rstrip(".")  # without commas, as it may be a year


def _filled_columns(frame: pd.DataFrame) -> pd.Index:
    return frame.columns[(frame.notna() & (frame != "")).any()] if len(frame) else frame.columns


def _cells(frame: pd.DataFrame) -> list[list[str]]:
    return [[figure(cell, 3) for cell in row] for row in frame.itertuples(index=False)]


@cache
def templates() -> Any:
    import jinja2

    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(ASSETS),
        autoescape=True,
        trim_blocks=True,
        lstrip_blocks=True,
        undefined=jinja2.StrictUndefined,
    )
    environment.filters["figure"] = figure
    environment.filters["filled_columns"] = _filled_columns
    environment.filters["cells"] = _cells
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":"), "ensure_ascii": False}
    environment.tests["numeric"] = pd.api.types.is_numeric_dtype
    return environment


def part(name: str, *arguments: Any, **options: Any) -> str:
    """One of the macros in parts.html."""
    return str(getattr(templates().get_template("parts.html").module, name)(*arguments, **options))


@contextmanager
def drawing() -> Iterator[None]:
    """Apart from pyplot, so that no window opens and no notebook shows the figure."""
    from pymldr.plots import style

    with _DRAWING, style.apart_from_pyplot(), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")  # the browser has the font, or saving looks for one
        yield


def image(draw: Callable[[], Any], format: str) -> bytes:
    from pymldr.plots.saving import image_bytes, svg_for_a_page

    with drawing():
        return svg_for_a_page(draw().figure) if format == "svg" else image_bytes(draw().figure, format)


def picture(draw: Callable[[], Any]) -> Picture:
    from pymldr.plots.saving import svg_for_a_page

    with drawing():
        ax = draw()
        content = svg_for_a_page(ax.figure)
    width, height = (round(96 * inches) for inches in ax.figure.get_size_inches())
    address = f"data:image/svg+xml;base64,{base64.b64encode(content).decode()}"
    return Picture(address, " ".join(ax.get_title().split()), width, height)
