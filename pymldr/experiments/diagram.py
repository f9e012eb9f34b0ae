"""Demšar's critical-difference diagram."""

import numpy as np
from matplotlib.axes import Axes

from pymldr.experiments.significance import Friedman
from pymldr.plots import style


def cliques(ranks: np.ndarray, critical: float) -> list[tuple[int, int]]:
    """The first and last of each longest run of rising ranks that lie within the critical difference."""
    lasts = np.searchsorted(ranks, ranks + critical, side="left") - 1
    return [
        (first, int(last))
        for first, last in enumerate(lasts)
        if last > first and (not first or last > lasts[first - 1])
    ]


def draw_critical_difference(test: Friedman, alpha: float, ax: Axes | None, title: str) -> Axes:
    ranks, k = test.ranks.to_numpy(), len(test.ranks)
    names = [f"{style.wrapped(str(name), 34)} ({rank:.2f})" for name, rank in test.ranks.items()]
    bars, n_left = cliques(ranks, test.critical_difference), (k + 1) // 2
    step = max(map(style.line_count, names))
    first_name = 1.2 + 0.45 * len(bars)
    depth, margin = first_name + step * n_left, max(style.text_width(name, 9) for name in names) + 8
    ax = ax or style.new_axes(4 + 2 * margin / 72, 1.3 + 0.24 * depth)
    end = max(k, 1 + test.critical_difference)
    pad = (end - 1) * 0.05

    ax.plot([1, k], [0, 0], color="black", linewidth=1)
    for tick in range(1, k + 1, 1 + k // 16):
        ax.plot([tick, tick], [0, -0.25], color="black", linewidth=1)
        ax.text(tick, -0.35, str(tick), ha="center", va="bottom", fontsize=9)
    ax.plot([1, 1 + test.critical_difference], [-1.6, -1.6], color=style.QUIET, marker="|", linewidth=1)
    ax.text(1 + test.critical_difference / 2, -1.75, f"CD = {test.critical_difference:.2f}", ha="center", fontsize=8)
    for place, (rank, name) in enumerate(zip(ranks, names, strict=True)):
        on_left = place < n_left
        x, y = 1 - pad if on_left else k + pad, first_name + step * (place if on_left else k - 1 - place)
        ax.plot([rank, rank, x], [0, y, y], color=style.BLUE, linewidth=1)
        side = "right" if on_left else "left"
        ax.text(x + (-0.3 if on_left else 0.3) * pad, y, name, ha=side, va="center", fontsize=9, **style.LITERAL)
    for place, (first, last) in enumerate(bars):
        ends = [ranks[first] - pad / 4, ranks[last] + pad / 4]  # overhanging, so that a tie has a bar too
        ax.plot(ends, [0.55 + 0.45 * place] * 2, color="black", linewidth=3, solid_capstyle="round")

    room = (end - 1 + 2 * pad) * margin / max(style.size_in_points(ax)[0] - 2 * margin, 60)
    ax.set(xlim=(1 - pad - room, max(end, k + pad + room)), ylim=(depth - step / 2, -2.6))
    ax.set_axis_off()
    note = f"Mean ranks; Friedman's p = {test.p:.2g}. A bar joins those that do not differ (Nemenyi, α={alpha:g})."
    style.set_heading(ax, title, note)
    return ax
