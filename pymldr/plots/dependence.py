"""The heat map of how labels depend on each other."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.colors import LinearSegmentedColormap, to_rgb
from matplotlib.image import AxesImage

from pymldr.core.arrays import by_falling
from pymldr.core.data import Data
from pymldr.core.dependence import dependence_table
from pymldr.plots import style
from pymldr.plots.display import Display, commonest_note

_USUAL_LABELS, _MOST_LABELS, _NUMBERED_UP_TO = 30, 200, 14
_SCALES = {"phi": "Phi", "chi2": "Chi-square", "jaccard": "Jaccard index", "conditional": "P(column | row)"}


class DependenceDisplay(Display):
    """The plot LD: a cell for each pair of labels, with like labels side by side.

    Attributes
    ----------
    counts : DataFrame
        The measure, labels × labels.

    Examples
    --------
    >>> pymldr.plots.DependenceDisplay.from_mld(pymldr.load("emotions"), measure="jaccard").counts.shape
    (6, 6)
    """

    subject = "label dependence"
    takes_top = takes_measure = True
    counts: pd.DataFrame
    image_: AxesImage

    def _compute(self, data: Data, top: int | None, ax: Axes | None) -> None:
        counts = data.statistics.counts
        room = _USUAL_LABELS if ax is None else int(np.clip(min(style.size_in_points(ax)) / 16, 3, _USUAL_LABELS))
        varying = np.flatnonzero((counts > 0) & (counts < len(data)))
        shown = varying[by_falling(counts[varying])][: top or room]
        if len(shown) > _MOST_LABELS:
            raise ValueError(f"a heat map can show {_MOST_LABELS} labels, not {len(shown):,}; choose fewer.")
        if len(shown) > 2:
            from scipy.cluster.hierarchy import leaves_list, linkage

            distances = 1 - dependence_table(data, "phi", shown).to_numpy()[np.triu_indices(len(shown), 1)]
            shown = shown[leaves_list(linkage(distances.clip(0), "average"))]
        self.counts = dependence_table(data, self._measure, shown)
        self._names = [style.shortened(name, 40 if ax is None else 20) for name in self.counts.index]
        self.note = commonest_note(len(shown), len(counts), "labels")
        if self.note and len(shown) == len(varying):
            self.note = f"{len(shown):,} of {len(counts):,} labels; the others never vary."

    def _why_empty(self, data: Data) -> str | None:
        return super()._why_empty(data) or (None if len(self.counts) > 1 else "fewer than two labels vary.")

    def _figure_size(self) -> tuple[float, float]:
        names = max(style.text_width(name, 8) for name in self._names) / 72
        side = max(3.2, len(self._names) * (0.36 if len(self._names) <= _NUMBERED_UP_TO else 0.17))
        return side + names + 1.4, side + 0.75 * names + 0.9

    def _draw(self, ax: Axes, color: Any) -> None:
        values = self.counts.to_numpy(copy=True)
        np.fill_diagonal(values, np.nan)
        high, low = style.colors(color, 2, ("#2166AC", "#B2182B"))
        signed, largest = self._measure == "phi", max(np.nanmax(np.abs(values)), 0.1)
        ends = [low if to_rgb(low) != to_rgb(high) else style.QUIET] * signed + ["white", high]
        shades = LinearSegmentedColormap.from_list("", ends).with_extremes(bad="#E6E6E6")
        self.image_ = ax.imshow(values, cmap=shades, vmin=-largest * signed, vmax=largest, interpolation="nearest")
        ax.grid(False)
        ax.spines[:].set_visible(False)
        ax.tick_params(length=0)
        places = range(len(values))
        ax.set_xticks(places, self._names, fontsize=8, rotation=45, ha="right", rotation_mode="anchor", **style.LITERAL)
        ax.set_yticks(places, self._names, fontsize=8, **style.LITERAL)
        scale = ax.figure.colorbar(self.image_, cax=ax.inset_axes((1.03, 0.15, 0.035, 0.7)))
        scale.ax.tick_params(labelsize=8)
        scale.set_label(_SCALES[self._measure], fontsize=8.5)
        if len(values) <= _NUMBERED_UP_TO and min(style.size_in_points(ax)) / len(values) > 26:
            for (row, column), value in np.ndenumerate(values):
                if row != column:
                    text = f"{value:.0f}" if self._measure == "chi2" else f"{value:z.2f}".replace("-", "−")
                    ink = "white" if abs(value) > 0.65 * largest else "black"
                    ax.text(column, row, text, ha="center", va="center", fontsize=7, color=ink)
