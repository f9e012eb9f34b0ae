"""The arguments of `read` that choose label columns."""

import fnmatch
import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from pymldr.core.errors import FormatError, counted, listing
from pymldr.core.selection import checked_positions, named_positions
from pymldr.core.template import Template


@dataclass(frozen=True)
class LabelChoice:
    """The first that is given counts."""

    label_indices: Any = None
    label_names: Any = None
    label_amount: int | None = None
    label_pattern: str | re.Pattern[str] | None = None

    @property
    def option(self) -> str | None:
        return next((name for name, value in vars(self).items() if value is not None), None)

    @property
    def names(self) -> list[str]:
        """Those that the header must have."""
        given = [self.label_names] if isinstance(self.label_names, str) else self.label_names
        return [name for name in given if isinstance(name, str)] if self.option == "label_names" else []

    def positions(self, names: list[str], noun: str = "attribute") -> list[int]:
        try:
            positions = self._positions(names, noun)
        except (LookupError, ValueError) as error:
            raise FormatError(f"{self.option} does not fit this file: " + error.args[0]) from None
        if not len(positions):
            raise FormatError(f"{self.option} is empty; name at least one label.")
        return sorted(map(int, positions))

    def like(self, template: Template | None, names: list[str], declared: Sequence[int] = ()) -> "LabelChoice":
        """If nothing is chosen, the labels of a first file, and those that this one has `declared`."""
        if self.option or template is None:
            return self
        if pattern := template.options.get("label_pattern"):
            declared = [*declared, *(place for place, name in enumerate(names) if _matches(pattern, name))]
        return LabelChoice(template.label_places(names, declared) or None)

    def _positions(self, names: list[str], noun: str) -> Any:
        if self.label_indices is not None:
            return named_positions(checked_positions(self.label_indices, len(names), noun), names, noun)
        if self.label_names is not None:
            return named_positions(self.label_names, names, noun)
        if self.label_amount is not None:
            if not (isinstance(self.label_amount, int | np.integer) and 0 < self.label_amount <= len(names)):
                raise ValueError(f"it must be a whole number from 1 to the {counted(len(names), noun)}.")
            return range(len(names) - self.label_amount, len(names))
        if not (found := [place for place, name in enumerate(names) if _matches(self.label_pattern, name)]):
            raise ValueError(f"it matches none of {listing(names)}. Write * for any text, as in 'topic_*'.")
        return found


def _matches(pattern: Any, name: str) -> bool:
    return bool(pattern.search(name)) if isinstance(pattern, re.Pattern) else fnmatch.fnmatchcase(name, str(pattern))
