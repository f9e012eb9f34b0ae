"""A date as numbers of an ordinary size: how late it is, and where it stands in the year, the week and the day."""

from dataclasses import dataclass
from typing import Self

import numpy as np

_DAY = 86_400_000
_PERIODS = {"year": 365.2425 * _DAY, "day": _DAY}
_WEEKDAYS = ("Thursday", "Friday", "Saturday", "Sunday", "Monday", "Tuesday", "Wednesday")  # from 1 January 1970


@dataclass(frozen=True)
class DateParts:
    """All values are milliseconds. `cycles` are those that the training rows go through."""

    first: float
    last: float
    centre: float
    spread: float
    cycles: tuple[str, ...]

    @classmethod
    def of(cls, moments: np.ndarray) -> Self:
        known = moments[~np.isnan(moments)] if not np.isnan(moments).all() else np.zeros(1)
        days = np.ptp(known) / _DAY
        shown = {"year": days >= 180, "week": days >= 6, "day": days >= 0.5 and np.ptp(known % _DAY) > 0}
        cycles = tuple(name for name, is_shown in shown.items() if is_shown)
        return cls(float(known.min()), float(known.max()), float(np.median(known)), float(known.std()) or 1.0, cycles)

    def trend(self, moments: np.ndarray) -> np.ndarray:
        """A later date counts as the last that was seen, as a trend that goes on would in time outweigh all else."""
        return (moments.clip(self.first, self.last) - self.centre) / self.spread

    def phases(self, moments: np.ndarray) -> np.ndarray:
        """All are 0 for a missing date."""
        columns = [np.empty((len(moments), 0))]
        for cycle in self.cycles:
            if cycle == "week":
                columns.append((moments // _DAY % 7)[:, None] == np.arange(7))
            else:
                angles = 2 * np.pi * (moments % _PERIODS[cycle]) / _PERIODS[cycle]
                columns.append(np.column_stack([np.sin(angles), np.cos(angles)]))
        return np.nan_to_num(np.hstack(columns))

    def phase_names(self) -> list[str]:
        waves = {cycle: (f"time of {cycle} (sine)", f"time of {cycle} (cosine)") for cycle in _PERIODS}
        return [name for cycle in self.cycles for name in waves.get(cycle, _WEEKDAYS)]
