"""Plots of an ensemble's label subsets, and of the search for them."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from pymldr.core.arrays import by_falling
from pymldr.ensembles.subsets import Subset
from pymldr.plots import style

_MOST_LABELS = 60


def draw_subsets(subsets: list[Subset], names: list[str], ax: Axes | None, title: str) -> Axes:
    uses = np.bincount(np.concatenate(subsets), minlength=len(names))
    shown = by_falling(uses)[:_MOST_LABELS].tolist()
    level = {label: place for place, label in enumerate(shown)}
    members = sorted(filter(None, (sorted(level[label] for label in subset if label in level) for subset in subsets)))
    ax = ax or style.new_axes(min(13, max(6, 3 + 0.12 * len(members))), 1.5 + max(1.3, 0.16 * len(shown)))
    size = min(6.0, 0.8 * style.size_in_points(ax)[0] / len(members))
    for place, levels in enumerate(members, 1):
        ax.plot(
            [place] * len(levels), levels, color=style.GREY, linewidth=0.7, marker="o", ms=size, mfc=style.BLUE, mew=0
        )
    style.plain_frame(ax, grid="y")
    ticks = [f"{style.one_line(names[label])} ({uses[label]})" for label in shown]
    ax.set_yticks(range(len(shown)), ticks, fontsize=8, **style.LITERAL)
    ax.set(xlabel="Member", xlim=(0.3, len(members) + 0.7), ylim=(len(shown) - 0.4, -0.6))
    style.whole_ticks(ax.xaxis)
    style.set_heading(
        ax, title, f"The {len(shown)} most used of {len(names):,} labels." if len(shown) < len(names) else ""
    )
    return ax


def draw_history(history: pd.DataFrame, metric: str, ax: Axes | None, title: str) -> Axes:
    ax = ax or style.new_axes(6.5, 3.8)
    marker = "o" if len(history) < 12 else None
    lines = [
        ax.plot(history[name], color=color, marker=marker)[0]
        for name, color in (("best", style.BLUE), ("mean", "#CC6677"))
    ]
    style.plain_frame(ax, grid="y")
    ax.set(xlabel="Generation", ylabel=metric)
    style.whole_ticks(ax.xaxis)
    style.side_legend(ax, lines, ["best", "mean"])
    style.set_heading(ax, title)
    return ax
