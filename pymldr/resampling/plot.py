"""What a resampling did to the labels."""

from typing import TYPE_CHECKING

import numpy as np

from pymldr.core.arrays import by_falling
from pymldr.core.docstrings import borrowing
from pymldr.mld import MLD

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_MOST_LABELS = 40


@borrowing()
def plot_resampling(before: MLD, after: MLD, *, ax: "Axes | None" = None, title: str | None = None) -> "Axes":
    """Draw each label's instances before and after, and the change in rows, meanIR and SCUMBLE.

    Of more than 40 labels, the 20 commonest and the 20 rarest are shown.

    Parameters
    ----------
    before : MLD
        The sampler's input.
    after : MLD
        Its result.

    Returns
    -------
    Axes

    Examples
    --------
    >>> birds = pymldr.load("birds")
    >>> after = pymldr.resampling.MLROS(random_state=0).resample(birds)
    >>> pymldr.resampling.plot_resampling(birds, after).figure.savefig("resampled.png")
    """

    from pymldr.plots import style

    if before.label_names != after.label_names:
        raise ValueError("before and after must have the same labels; pass a data set and its resampling.")
    old, new = before._data.statistics.counts, after._data.statistics.counts
    order, half = by_falling(old), _MOST_LABELS // 2
    shown = order if len(order) <= _MOST_LABELS else np.append(order[:half], order[-half:])
    ax = ax or style.new_axes(7.2, 1.5 + max(1.3, 0.22 * len(shown)))
    levels = np.arange(len(shown))
    bars = [
        ax.barh(levels + shift, counts[shown], 0.4, color=color)
        for shift, counts, color in ((-0.2, old, style.GREY), (0.2, new, style.BLUE))
    ]
    style.plain_frame(ax, grid="x")
    ax.set_yticks(levels, [style.one_line(before.label_names[label]) for label in shown], fontsize=8.5, **style.LITERAL)
    ax.set(xlabel="Instances", ylim=(len(shown) - 0.4, -0.6))
    style.whole_ticks(ax.xaxis)
    style.side_legend(ax, bars, ["before", "after"])
    one, other = before.measures, after.measures
    note = f"Rows {len(before):,} → {len(after):,}; meanIR {one.meanIR:.2f} → {other.meanIR:.2f}; "
    note += f"SCUMBLE {one.scumble:.3f} → {other.scumble:.3f}."
    note += f" The {half} commonest and {half} rarest of {len(order):,} labels." * (len(shown) < len(order))
    style.set_heading(ax, f"{before.name}: before and after resampling" if title is None else title, note)
    return ax
