"""The chord diagram of labels that occur together."""

import itertools
from collections.abc import Mapping
from typing import Any

import matplotlib
import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.text import Text

from pymldr.core.arrays import by_falling
from pymldr.core.concurrence import joint_counts
from pymldr.core.data import Data
from pymldr.core.selection import named_positions
from pymldr.plots import style
from pymldr.plots.callouts import name_around_circle
from pymldr.plots.display import Display, commonest_note

_ALL_LABELS_UP_TO = 30
_OTHERWISE = 15
_MOST_LABELS = 200
_RIM = 1.05  # pycirclize leaves this margin around its circle


class ConcurrenceDisplay(Display):
    """The plot LC: an arc per label and a band per pair, as wide as the number of instances that have both.

    Attributes
    ----------
    counts : DataFrame
        Labels × labels, with each label's own count on the diagonal.
    alone : Series
        The instances with no other of the labels shown.
    arcs : Series
        That plus the label's bands.

    Examples
    --------
    >>> display = pymldr.plots.ConcurrenceDisplay.from_mld(pymldr.load("emotions"))
    >>> int(display.counts.loc["quiet-still", "sad-lonely"])
    105
    """

    subject = "label concurrence"
    takes_top = True
    counts: pd.DataFrame
    alone: pd.Series
    arcs: pd.Series
    texts_: list[Text]

    def _compute(self, data: Data, top: int | None, ax: Axes | None) -> None:
        label_counts = data.statistics.counts
        occurring = int(np.count_nonzero(label_counts))
        if top is None:
            room = _ALL_LABELS_UP_TO if ax is None else max(4, int(min(style.size_in_points(ax)) / 20))
            top = occurring if occurring <= min(room, _ALL_LABELS_UP_TO) else min(room, _OTHERWISE)
        shown = by_falling(label_counts)[: min(top, occurring)]
        if len(shown) > _MOST_LABELS:
            raise ValueError(f"a chord diagram can show {_MOST_LABELS} labels, not {len(shown):,}; choose fewer.")
        names = [data.schema.label_names[label] for label in shown]
        self.counts = pd.DataFrame(joint_counts(data.labels, shown, shown).toarray(), index=names, columns=names)
        chosen = data.labels[:, shown]
        single = chosen[np.diff(chosen.indptr) == 1]
        self.alone = pd.Series(np.bincount(single.indices, minlength=len(shown)), index=names)
        self.arcs = self.alone + self.counts.sum(axis="columns") - label_counts[shown]
        letters = 36 if ax is None else int(np.clip(style.size_in_points(ax)[0] / 18, 12, 36))
        self._names = [style.wrapped(f"{n} ({c:,})", letters) for n, c in zip(names, label_counts[shown], strict=True)]
        self.note = commonest_note(len(shown), len(label_counts), "labels")
        if self.note and len(shown) == occurring:
            self.note = f"{occurring:,} of {len(label_counts):,} labels; the others never occur."
        if len(shown) and (self.arcs == self.alone).all():
            self.note = f"{self.note} There are no bands, as no instance has two of these labels.".strip()

    def _why_empty(self, data: Data) -> str | None:
        return super()._why_empty(data) or (None if len(self.counts) else "no instance has a label.")

    def _figure_size(self) -> tuple[float, float]:
        lines = sum(map(style.line_count, self._names))
        height = max(4.8 if lines <= 10 else 5.6, lines * 0.17)
        return height * 0.85 + 1.7 * max(style.text_width(name, 9) for name in self._names) / 72 + 0.2, height

    def _draw(self, ax: Axes, color: Any) -> None:
        if ax.name == "polar":
            raise ValueError("the chord diagram makes its own polar Axes; pass an ordinary one as ax.")
        with matplotlib.rc_context():  # importing pycirclize changes the global settings
            from pycirclize import Circos

        size = len(self.arcs)
        fill = style.colors(color, size, style.PALETTE)
        if color is None and size > 1 and fill[-1] == fill[0]:
            fill[-1] = style.PALETTE[4]
        # The smallest arcs come last. Ending at the side, not the top, leaves room to stack their names.
        arcs = {str(place): int(arc) for place, arc in enumerate(self.arcs)}
        circos = Circos(arcs, start=-70, end=290, space=min(3, 50 / size))
        for sector, each in zip(circos.sectors, fill, strict=True):
            sector.add_track((94, 100)).axis(fc=each, ec=each, lw=0.3)
        joint, spans = self.counts.to_numpy(), self._band_spans()
        for first, second in itertools.combinations(range(size), 2):
            if joint[first, second]:
                ends = (str(first), *spans[first, second]), (str(second), *spans[second, first])
                # A band has the rarer label's colour, so that a rare label's partners are easy to follow.
                circos.link(*ends, r1=93, r2=93, color=fill[second], alpha=0.6, allow_twist=False, lw=0.15)
        polar = ax.inset_axes((-_RIM, -_RIM, 2 * _RIM, 2 * _RIM), transform=ax.transData, projection="polar")
        circos.plotfig(ax=polar)  # type: ignore[arg-type]
        polar.set_in_layout(False)
        middles = np.array([np.mean(sector.rad_lim) for sector in circos.sectors]) % (2 * np.pi)
        font = 9 if size <= 20 else 8
        self.texts_ = name_around_circle(ax, middles, self._names, font if min(style.size_in_points(ax)) > 260 else 7)

    def _band_spans(self) -> dict[tuple[int, int], tuple[float, float]]:
        """Where on a label's arc the band to each other lies: in an order in which they do not cross each other."""
        joint, spans = self.counts.to_numpy(), {}
        for label in range(len(joint)):
            start = float(self.alone.iloc[label]) / 2
            for step in range(1, len(joint)):
                other = (label - step) % len(joint)
                spans[label, other] = (start, start + joint[label, other])
                start += joint[label, other]
        return spans


def draw_interactions(data: Data, interactions: Mapping[str, pd.Series], ax: Axes | None) -> Axes:
    """The minority labels of a concurrence report, and as many of their commonest partners as stay legible."""
    if not interactions:
        return ConcurrenceDisplay()._show(data, ax, None, None, None).ax_
    minority = list(interactions)[: _ALL_LABELS_UP_TO // 3]
    shared = pd.concat([interactions[label] for label in minority]).groupby(level=0, sort=False).sum()
    partners = shared.sort_values(ascending=False, kind="stable").index[: _ALL_LABELS_UP_TO - len(minority)]
    positions = named_positions([*minority, *partners], data.schema.label_names, "label")
    involved = len({*interactions, *(name for counts in interactions.values() for name in counts.index)})
    part = f" ({len(positions)} of {involved:,})" if len(positions) < involved else ""
    title = f"{data.name}: the labels in the interactions{part}"
    return ConcurrenceDisplay()._show(data.take_columns(labels=positions), ax, title, None, len(positions)).ax_
