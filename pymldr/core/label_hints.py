"""Which columns of a table look like its labels, for the error that asks for them."""

import re
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from pymldr.core.errors import FormatError, listing, show
from pymldr.core.indicators import marked
from pymldr.core.messages import Message, Remedy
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

    def advice(self, names: str = "label_names", amount: str | None = "label_amount") -> Message:
        """In terms of the arguments that take the labels' names and their number."""
        hints = [
            Remedy("For the tags in {0}, pass {tags}.", show(name), values={"tags": name}) for name in self.tags[:3]
        ]
        if self.indicators:
            how: str = f"{{{names}}}" if len(self.indicators) <= 6 else f"them as {{{names}}}"
            values: dict[str, Any] = {names: self.indicators} if len(self.indicators) <= 6 else {}
            if amount and self.columns[-len(self.indicators) :] == self.indicators:
                how, values = f"{{{amount}}}", {amount: len(self.indicators)}
            hints.append(
                Remedy(f"For the yes/no columns {{0}}, pass {how}.", listing(self.indicators, 6), values=values)
            )
        if not hints:
            sentence = f"Pass {{tags}} for a column of tags, or {{{names}}} for yes/no columns, from {{0}}."
            hints = [Remedy(sentence, listing(self.columns))]
        return Message("nothing says which columns are the labels.", *hints)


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
