"""Figures -> the bytes of a file."""

import io
import itertools
import textwrap
from collections.abc import Callable
from pathlib import Path
from typing import Any

import matplotlib
from matplotlib.axes import Axes
from matplotlib.backends.backend_pdf import PdfPages
from matplotlib.figure import Figure

from pymldr.plots import style
from pymldr.plots.fonts import covering_fonts

_IMAGE_FORMATS = ("png", "svg", "pdf", "jpg", "jpeg", "tif", "tiff", "webp")
_EMBEDDED_FONTS: Any = {"pdf.fonttype": 42}  # journals refuse matplotlib's default, Type 3
_A4 = (8.27, 11.69)
_LINES_PER_PAGE = 68
_LETTERS_PER_LINE = 104


def image_format(path: Path) -> str:
    suffix = path.suffix.lower().removeprefix(".")
    if suffix not in _IMAGE_FORMATS:
        raise ValueError(f"cannot tell which format {path} should have; end its name in .png, .svg or .pdf.")
    return suffix


def image_bytes(figure: Figure, format: str) -> bytes:
    buffer = io.BytesIO()
    with matplotlib.rc_context(_EMBEDDED_FONTS), covering_fonts(figure):
        figure.savefig(buffer, format=format, dpi=200)
    return buffer.getvalue()


def svg_for_a_page(figure: Figure) -> bytes:
    """Its text is left to the browser, which has fonts for every script. The same figure gives the same bytes."""
    buffer, settings = io.BytesIO(), {"svg.fonttype": "none", "svg.hashsalt": "pymldr"}
    with matplotlib.rc_context(settings):  # type: ignore[arg-type]
        figure.savefig(buffer, format="svg", metadata={"Date": None, "Creator": None})
    return buffer.getvalue()


def text_and_plot(text: str, draw: Callable[[Axes], object]) -> bytes:
    """A PDF of A4 pages. The first has the plot, and the text starts below it."""
    lines = iter([part for line in text.split("\n") for part in _folded(line)])
    buffer = io.BytesIO()
    with matplotlib.rc_context(_EMBEDDED_FONTS), PdfPages(buffer) as pdf:
        page = Figure(_A4)
        draw(page.add_axes((0.06, 0.53, 0.88, 0.39)))
        first_line = _LINES_PER_PAGE // 2 + 1
        while chunk := list(itertools.islice(lines, _LINES_PER_PAGE - first_line)):
            for row, line in enumerate(chunk, first_line):
                level = 0.94 - 0.89 * row / _LINES_PER_PAGE
                page.text(0.08, level, line, family="monospace", fontsize=8, **style.LITERAL)
            with covering_fonts(page):
                pdf.savefig(page)
            page, first_line = Figure(_A4), 0
    return buffer.getvalue()


def _folded(line: str) -> list[str]:
    return textwrap.wrap(line, _LETTERS_PER_LINE, subsequent_indent="    ") or [""]
