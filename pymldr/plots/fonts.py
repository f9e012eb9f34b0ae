"""Installed fonts for the letters that a figure's own font lacks, such as Chinese or emoji."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cache

from matplotlib import font_manager
from matplotlib.figure import Figure
from matplotlib.text import Text

from pymldr.core.errors import LossWarning, listing, warn


@contextmanager
def covering_fonts(figure: Figure) -> Iterator[None]:
    lacking = set[str]()
    for text in figure.findobj(Text):
        if not text.get_text().isascii():
            own = font_manager.get_font(font_manager.findfont(text.get_fontproperties()))
            letters = [each for each in text.get_text() if each.isprintable() and not own.get_char_index(ord(each))]
            lacking.update(each for each in letters if not _family_with(each))
            text.set_fontfamily(
                list(dict.fromkeys([*text.get_fontfamily(), *filter(None, map(_family_with, letters))]))
            )
    if lacking:
        warn(
            f"no font on this computer has {listing(sorted(lacking), 3)}; install one, or it shows as a box.",
            LossWarning,
        )
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")
        yield


@cache
def _family_with(letter: str) -> str | None:
    return next((name for name, letters in _installed().items() if ord(letter) in letters), None)


@cache
def _installed() -> dict[str, frozenset[int]]:
    """The letters of each family that matplotlib knows, those without serifs first. Its last resort has only boxes."""
    found = {}
    for entry in sorted(font_manager.fontManager.ttflist, key=lambda each: ("Sans" not in each.name, each.name)):
        if (
            entry.name not in found
            and (entry.style, entry.weight) == ("normal", 400)
            and "Last Resort" not in entry.name
        ):
            with suppress(RuntimeError, OSError):  # as for a font of coloured bitmaps
                found[entry.name] = frozenset(font_manager.get_font(entry.fname).get_charmap())
    return found
