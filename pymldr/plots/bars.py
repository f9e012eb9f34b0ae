"""Instances per label and per labelset, as horizontal bars, which leave room for full names."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.container import BarContainer

from pymldr.core.arrays import by_falling
from pymldr.core.data import Data
from pymldr.core.errors import counted
from pymldr.plots import style
from pymldr.plots.display import Display, commonest_note

_MOST_BARS = 50
_FONT_SIZE = 8.5
_SMALLEST_FONT = 6.5
_GAP = 0.3  # between two names, in lines
_LINES_ON_A_PAGE = 66


class _Bars(Display):
    takes_top = True
    counts: pd.Series
    bars_: BarContainer
    _names: list[str]
    _has_rest = False

    def _heights(self) -> np.ndarray:
        return np.array([style.line_count(name) + _GAP for name in self._names])

    def _figure_size(self) -> tuple[float, float]:
        names = max(style.text_width(name, _FONT_SIZE) for name in self._names) / 72
        return max(6, names + 4.2), 1.3 + max(1.2, self._heights().sum() * 10 / 72)

    def _draw(self, ax: Axes, color: Any) -> None:
        heights, counts = self._heights(), self.counts.to_numpy()
        middles = np.cumsum(heights) - heights / 2
        fill = style.colors(color, len(counts), (style.BLUE,))
        longest = max(counts.max(), 1)
        if self._has_rest:
            fill[-1] = style.GREY
            if counts[-1] > 2 * counts[0]:  # drawn to scale, it would flatten all the others
                longest = counts[0]
        self.bars_ = ax.barh(middles, counts, height=0.95, color=fill)
        size = min(_FONT_SIZE, max(_SMALLEST_FONT, style.size_in_points(ax)[1] / heights.sum()))
        style.plain_frame(ax, grid="x")
        ax.set_yticks(middles, self._names, fontsize=size, linespacing=1.0, **style.LITERAL)
        ax.tick_params(axis="y", length=0)
        end = longest * 1.14
        ax.set(xlim=(0, end), ylim=(heights.sum() + 0.2, -0.2), xlabel="Instances")
        style.whole_ticks(ax.xaxis)
        for middle, count in zip(middles, counts, strict=True):
            cut = count > end
            ax.annotate(
                f"{count:,}, off the scale →" if cut else f"{count:,}",
                (min(count, end), middle),
                xytext=(-3 if cut else 3, 0),
                textcoords="offset points",
                ha="right" if cut else "left",
                va="center_baseline",
                fontsize=size - 1,
                annotation_clip=False,
            )


def _bars_that_fit(ax: Axes | None) -> int:
    room = _MOST_BARS + 1 if ax is None else style.size_in_points(ax)[1] / (_SMALLEST_FONT * (1.15 + _GAP))
    return max(2, int(room))


def _name_width(ax: Axes | None, most: int) -> int:
    """In letters."""
    return most if ax is None else min(most, max(24, int(style.size_in_points(ax)[0] / 7)))


class LabelBarsDisplay(_Bars):
    """The plot LB: the instances of each label.

    Attributes
    ----------
    counts : Series
        By label name, the commonest first.

    Examples
    --------
    >>> pymldr.plots.LabelBarsDisplay.from_mld(pymldr.load("emotions"), top=2).counts.to_dict()
    {'relaxing-calm': 264, 'angry-aggresive': 189}
    """

    subject = "instances per label"

    def _compute(self, data: Data, top: int | None, ax: Axes | None) -> None:
        counts = pd.Series(data.statistics.counts, index=data.schema.label_names, name="instances")
        self.counts = counts.iloc[by_falling(counts.to_numpy())[: top or min(_MOST_BARS, _bars_that_fit(ax))]]
        self._names = [style.wrapped(name, _name_width(ax, 50)) for name in self.counts.index]
        if ax is not None and top is None:  # a name on two lines takes the room of two
            fitting = max(1, int((np.cumsum(self._heights()) <= _bars_that_fit(ax) * (1 + _GAP) + 1e-9).sum()))
            self.counts, self._names = self.counts.iloc[:fitting], self._names[:fitting]
        self.note = commonest_note(len(self.counts), len(counts), "labels")


class LabelsetBarsDisplay(_Bars):
    """The plot LSB: the instances of the commonest labelsets, and one bar for the rest.

    Attributes
    ----------
    counts : Series
        By bar. They add up to the instances.

    Examples
    --------
    >>> pymldr.plots.LabelsetBarsDisplay.from_mld(pymldr.load("emotions"), top=2).counts.tolist()
    [81, 74, 438]
    """

    subject = "instances per labelset"

    @staticmethod
    def _top_for_chosen(n_labels: int) -> None:
        return None

    def _compute(self, data: Data, top: int | None, ax: Axes | None) -> None:
        labelsets, label_counts = data.statistics.labelsets, data.statistics.counts
        shown = by_falling(labelsets.counts)[: top or min(_MOST_BARS, _bars_that_fit(ax) - 1)]
        # The rarest labels lead, as they tell labelsets apart where a name has to be cut.
        rarest_first = [p[np.argsort(label_counts[p], kind="stable")] for p in map(labelsets.positions, shown)]
        members = [[data.schema.label_names[label] for label in positions] for positions in rarest_first]
        width = _name_width(ax, 72)
        room = _LINES_ON_A_PAGE if ax is None else _bars_that_fit(ax) - 1
        self._names = [_labelset_name(names, width, most_lines=3) for names in members]
        if sum(map(style.line_count, self._names)) > room:
            self._names = [_labelset_name(names, width, most_lines=1) for names in members]
        index, counts = [" + ".join(names) or "(no label)" for names in members], labelsets.counts[shown].tolist()
        self._has_rest = len(shown) < len(labelsets)
        if self._has_rest:
            rest = f"({counted(len(labelsets) - len(shown), 'other labelset')})"
            index, counts = [*index, rest], [*counts, len(data) - sum(counts)]
            self._names.append(rest)
        self.counts = pd.Series(counts, index=index, name="instances", dtype=int)
        self.note = commonest_note(len(shown), len(labelsets), "labelsets")


def _labelset_name(labels: list[str], width: int, most_lines: int) -> str:
    """The labels joined by +. Lines break between labels, and those that do not fit are counted, never cut."""
    if not labels:
        return "(no label)"
    lines = [style.one_line(labels[0])]
    for place, label in enumerate(map(style.one_line, labels[1:]), 1):
        last_line = len(lines) == most_lines
        reserve = 10 if last_line and place < len(labels) - 1 else 0
        if len(lines[-1]) + len(label) + 3 + reserve <= width:
            lines[-1] += f" + {label}"
        elif last_line:
            lines[-1] += f" + {len(labels) - place:,} more"
            break
        else:
            lines.append(f"+ {label}")
    return "\n".join(lines)
