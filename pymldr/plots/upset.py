"""The UpSet plot of labelsets (Lex et al. 2014)."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.container import BarContainer

from pymldr.core.arrays import by_falling
from pymldr.core.data import Data
from pymldr.core.labelsets import Labelsets
from pymldr.plots import style
from pymldr.plots.display import Display, commonest_note

_USUAL_LABELSETS, _USUAL_LABELS, _MOST = 25, 20, 200


class UpSetDisplay(Display):
    """The plot US: a bar for each of the commonest labelsets, above dots that say which labels it has.

    Of many labels the commonest are taken, and labelsets that differ only in the others are counted as one.

    Attributes
    ----------
    counts : Series
        The instances of each labelset.
    members : DataFrame
        The dots, labels × labelsets.

    Examples
    --------
    >>> pymldr.plots.UpSetDisplay.from_mld(pymldr.load("emotions"), top=3).counts.tolist()
    [81, 74, 72]
    """

    subject = "commonest labelsets"
    takes_top = True
    counts: pd.Series
    members: pd.DataFrame
    bars_: BarContainer

    @staticmethod
    def _top_for_chosen(n_labels: int) -> None:
        return None

    def _compute(self, data: Data, top: int | None, ax: Axes | None) -> None:
        counts = data.statistics.counts
        width, height = (np.inf, np.inf) if ax is None else style.size_in_points(ax)
        n_labels = len(counts) if self._labels_are_chosen else int(np.clip(height / 20, 2, _USUAL_LABELS))
        labels = by_falling(counts)[: min(n_labels, np.count_nonzero(counts))]
        labelsets = Labelsets.of(data.labels[:, labels].sorted_indices())
        is_cut = len(labels) < int(np.count_nonzero(counts))
        order = by_falling(labelsets.counts)
        if is_cut:  # the instances with none of these labels would dwarf the others
            order = order[np.diff(labelsets.members.indptr)[order] > 0]
        shown = order[: top or int(np.clip(width / 22, 3, _USUAL_LABELSETS))]
        if max(len(shown), len(labels)) > _MOST:
            raise ValueError(f"an UpSet plot can show {_MOST} labels and as many labelsets; choose fewer.")
        names, dots = (
            np.array([data.schema.label_names[label] for label in labels], object),
            labelsets.members[shown].toarray() > 0,
        )
        sets = [" + ".join(names[row]) or "(no label)" for row in dots]
        self.counts = pd.Series(labelsets.counts[shown], index=sets, name="instances")
        self.members = pd.DataFrame(dots.T, index=names, columns=sets)
        letters = 40 if ax is None else 20
        self._names = [
            f"{style.shortened(name, letters)} ({count:,})" for name, count in zip(names, counts[labels], strict=True)
        ]
        notes = [f"Counting only the {len(labels)} commonest of {len(counts):,} labels."] * is_cut
        self.note = " ".join([*notes, commonest_note(len(shown), len(order), "labelsets")]).strip()

    def _why_empty(self, data: Data) -> str | None:
        return super()._why_empty(data) or (None if self._names else "no instance has a label.")

    def _figure_size(self) -> tuple[float, float]:
        names = max(style.text_width(name, 8.5) for name in self._names) / 72
        return max(5.5, names + 0.6 + 0.26 * len(self.counts)), 3 + 0.2 * len(self._names)

    def _draw(self, ax: Axes, color: Any) -> None:
        """The bars stand above 0 and the dots hang below it, so that one Axes holds both."""
        counts, dots, places = self.counts.to_numpy(), self.members.to_numpy(), np.arange(len(self.counts))
        step = counts.max() / max(6, min(11, len(dots) * 1.5))
        levels = -step * (np.arange(len(dots)) + 0.8)
        self.bars_ = ax.bar(places, counts, width=0.7, color=style.colors(color, len(counts), (style.BLUE,)))
        printed, room = [f"{count:,}" for count in counts], 0.7 * style.size_in_points(ax)[0] / len(counts)
        upright = max(style.text_width(text, 7.5) for text in printed) < room
        ax.bar_label(self.bars_, printed, padding=2, fontsize=7.5, rotation=0 if upright else 90)
        for level in levels[::2]:
            ax.axhspan(level - step / 2, level + step / 2, color="#F3F3F3", linewidth=0, zorder=0)
        rows, columns = np.nonzero(~dots)
        ax.plot(columns, levels[rows], "o", color="#DDDDDD", markersize=5.5)
        for place, column in zip(places, dots.T, strict=True):
            ax.plot([place] * column.sum(), levels[column], "o-", color="#222222", markersize=6, linewidth=1.3)
        ax.grid(False)
        ax.spines[:].set_visible(False)
        ax.set_yticks(levels, self._names, fontsize=8.5, **style.LITERAL)
        ax.tick_params(length=0)
        spare = max(0, 8 - len(counts))
        ax.set(
            xticks=[],
            xlim=(-0.7, len(counts) - 0.3 + spare),
            ylim=(levels[-1] - 0.6 * step, counts.max() * (1.12 if upright else 1.3)),
        )
        beside: dict[str, Any] = {
            "xycoords": ("axes fraction", "data"),
            "xytext": (-4, 0),
            "textcoords": "offset points",
        }
        ax.annotate("Instances", (0, counts.max() / 2), rotation=90, ha="right", va="center", fontsize=9, **beside)
