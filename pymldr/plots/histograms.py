"""Histograms of whole numbers: no bin is narrower than one, or splits one."""

import math
from abc import abstractmethod
from typing import Any, ClassVar

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.container import BarContainer

from pymldr.core.data import Data
from pymldr.plots import style
from pymldr.plots.display import Display

_MOST_BINS = 30
_NAMED_BINS = 16  # up to here, each bin has a tick of its own


class _Histogram(Display):
    """`counts` is a Series by closed interval."""

    x_label: ClassVar[str]
    y_label: ClassVar[str]
    counts: pd.Series
    bars_: BarContainer

    @abstractmethod
    def _values(self, data: Data) -> np.ndarray: ...

    def _compute(self, data: Data, top: int | None, ax: Axes | None) -> None:
        values = self._values(data)
        self._doubling = bool(values.size) and values.max() > max(_MOST_BINS, 12 * np.median(values))
        edges = _doubling_edges(values) if self._doubling else _even_edges(values)
        index = pd.IntervalIndex.from_arrays(edges[:-1], edges[1:] - 1, closed="both")
        self.counts = pd.Series(np.histogram(values, edges - 0.5)[0], index=index, name=self.y_label.lower())
        self.note = "The bins double in width." if self._doubling else ""

    def _draw(self, ax: Axes, color: Any) -> None:
        counts, bins = self.counts.to_numpy(), self.counts.index
        fill = style.colors(color, len(counts), (style.BLUE,))
        room = style.size_in_points(ax)[0] / max(len(counts), 4)
        style.plain_frame(ax, grid="y")
        if self._doubling or len(counts) <= _NAMED_BINS:
            self.bars_ = ax.bar(range(len(counts)), counts, width=0.9, color=fill)
            names = [f"{b.left:,}" if b.left == b.right else f"{b.left:,}–{b.right:,}" for b in bins]
            fit = max(style.text_width(name, 9) for name in names) < room * 0.9
            slant: dict[str, Any] = {} if fit else {"rotation": 45, "ha": "right", "rotation_mode": "anchor"}
            ax.set_xticks(range(len(counts)), names, fontsize=9 if room > 14 else 6.5, **slant)
            spare = max(0, 4 - len(counts)) / 2
            ax.set_xlim(-0.7 - spare, len(counts) - 0.3 + spare)
        else:
            self.bars_ = ax.bar(bins.mid, counts, width=(bins.length + 1) * 0.9, color=fill)
            style.whole_ticks(ax.xaxis)
        printed = [f"{count:,}" if count else "" for count in counts]
        upright = max(style.text_width(text, 7.5) for text in printed) < room * 0.95
        if room > 7:
            ax.bar_label(self.bars_, printed, padding=2, fontsize=7.5, rotation=0 if upright else 90)
        ax.set(xlabel=self.x_label, ylabel=self.y_label, ylim=(0, counts.max() * (1.1 if upright else 1.2)))
        style.whole_ticks(ax.yaxis)


class LabelHistogramDisplay(_Histogram):
    """The plot LH: how many labels have how many instances.

    Attributes
    ----------
    counts : Series
        By closed interval.

    Examples
    --------
    >>> int(pymldr.plots.LabelHistogramDisplay.from_mld(pymldr.load("birds")).counts.sum())
    19
    """

    subject = "labels by number of instances"
    x_label, y_label = "Instances with the label", "Labels"

    def _values(self, data: Data) -> np.ndarray:
        return data.statistics.counts


class LabelsetHistogramDisplay(_Histogram):
    """The plot LSH: how many labelsets have how many instances.

    Attributes
    ----------
    counts : Series
        By closed interval.

    Examples
    --------
    >>> int(pymldr.plots.LabelsetHistogramDisplay.from_mld(pymldr.load("emotions")).counts.sum())
    27
    """

    subject = "labelsets by number of instances"
    x_label, y_label = "Instances with the labelset", "Labelsets"

    def _values(self, data: Data) -> np.ndarray:
        return data.statistics.labelsets.counts


class CardinalityDisplay(_Histogram):
    """The plot CH: how many instances have how many labels.

    Attributes
    ----------
    counts : Series
        By closed interval.

    Examples
    --------
    >>> pymldr.plots.CardinalityDisplay.from_mld(pymldr.load("emotions")).counts.tolist()
    [178, 315, 100]
    """

    subject = "labels per instance"
    x_label, y_label = "Labels of the instance", "Instances"

    def _values(self, data: Data) -> np.ndarray:
        return data.statistics.label_count


def _even_edges(values: np.ndarray) -> np.ndarray:
    if not values.size:
        return np.array([0])
    low, high = int(values.min()), int(values.max())
    wanted = _MOST_BINS if high - low < _MOST_BINS else min(_MOST_BINS, max(6, 2 * math.isqrt(len(values))))
    width = next(w for power in range(20) for step in (1, 2, 5) if (w := step * 10**power) * wanted > high - low)
    return np.arange(low // width * width, high + width + 1, width)


def _doubling_edges(values: np.ndarray) -> np.ndarray:
    """0, 1, 2–3, 4–7 and so on: with even bins, a long tail would leave one bar and an empty plot."""
    edges = np.array([0, *(2**power for power in range(int(values.max()).bit_length() + 1))])
    return edges[int(values.min()).bit_length() :]
