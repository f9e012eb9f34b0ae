"""Which columns of a table look like its labels, for the error that asks for them."""

import re
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from pymldr.core.errors import FormatError, listing
from pymldr.core.indicators import marked
from pymldr.core.tags import SEPARATORS

SAMPLE_ROWS = 500

_TELLING_NAME = re.compile("tag|label|topic|categor|genre|keyword|class", re.IGNORECASE)
_BETWEEN_TAGS = re.compile("|".join(map(re.escape, SEPARATORS)))


class LabelHints(NamedTuple):
    columns: list[str]
    indicators: list[str]
    tags: list[str]  # the likeliest first
    may_have_tags: bool = True

    @classmethod
    def of(cls, samples: Mapping[str, Sequence[str]]) -> "LabelHints":
        """From some cells of each column, as text, and empty where missing."""
        filled = {name: [cell for cell in cells if cell.strip()] for name, cells in samples.items()}
        indicators = [name for name, cells in filled.items() if cells and None not in map(marked, set(cells))]
        tags = [name for name, cells in filled.items() if name not in indicators and _look_like_tags(name, cells)]
        return cls(list(samples), indicators, sorted(tags, key=lambda name: not _TELLING_NAME.search(name)))

    def advice(self, names: str = "label_names", amount: str | None = "label_amount") -> str:
        """In terms of the arguments that take the labels' names and their number."""
        hints = [f"For the tags in {name!r}, pass tags={name!r}." for name in self.tags[:3]]
        if self.indicators:
            how = f"{names}={self.indicators!r}" if len(self.indicators) <= 6 else f"them as {names}="
            if amount and self.columns[-len(self.indicators) :] == self.indicators:
                how = f"{amount}={len(self.indicators)}"
            hints.append(f"For the yes/no columns {listing(self.indicators, 6)}, pass {how}.")
        if not hints:
            hints = [f"Pass tags= for a column of tags, or {names}= for yes/no columns, from {listing(self.columns)}."]
        return f"nothing says which columns are the labels. {' '.join(hints)}"


class LabelsNeeded(FormatError):
    """A file was read without saying which columns are its labels."""

    hints: LabelHints

    @classmethod
    def among(cls, hints: LabelHints, problem: str | None = None) -> "LabelsNeeded":
        error = cls(problem or hints.advice())
        error.hints = hints
        return error


def _look_like_tags(name: str, cells: list[str]) -> bool:
    parts = [part.strip(" []'\"").casefold() for cell in cells for part in _BETWEEN_TAGS.split(cell)]
    if not parts or max(len(part.split()) for part in parts) > 6:
        return False
    are_words = any(letter.isalpha() for part in parts[:50] for letter in part)
    return bool(_TELLING_NAME.search(name)) or (are_words and len(parts) > len(cells) and len(set(parts)) < len(parts))
