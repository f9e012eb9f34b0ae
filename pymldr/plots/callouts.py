"""Upright names around a circle, moved apart where they would collide and tied to their places by thin lines."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.text import Text
from scipy.optimize import isotonic_regression

from pymldr.plots import style

_NAME_RADIUS = 1.13
_HALF_HEIGHT = 1.3
_SMALLEST_RADIUS = 30  # points


def name_around_circle(ax: Axes, angles: np.ndarray, names: list[str], size: float) -> list[Text]:
    """Name places on the unit circle, given clockwise from the top, and set the limits so that all the names fit."""
    on_right = angles < np.pi
    widths = np.array([style.text_width(name, size) for name in names]) + 6
    margins = [widths[side].max(initial=0) for side in (~on_right, on_right)]
    width, height = style.size_in_points(ax)
    radius = max(_SMALLEST_RADIUS, min((width - sum(margins)) / (2 * _NAME_RADIUS), height / (2 * _HALF_HEIGHT)))
    heights = np.array([style.line_count(name) for name in names]) * size * 1.35 / radius
    limit = max(_HALF_HEIGHT, *(heights[side].sum() / 2 for side in (on_right, ~on_right)))

    texts = {}
    for side, sign in ((on_right, 1), (~on_right, -1)):
        bottom_up = np.flatnonzero(side)[np.argsort(np.cos(angles[side]))]
        levels = _spread(_NAME_RADIUS * np.cos(angles[bottom_up]), heights[bottom_up], limit)
        for place, y in zip(bottom_up, levels, strict=True):
            # The corner of the name that is nearest to the circle has to clear it.
            nearest = max(0, abs(y) - heights[place] * 0.35)
            x = np.sqrt(max(_NAME_RADIUS**2 - nearest**2, 0.01))
            if nearest > _NAME_RADIUS * 0.98:
                x = max(0.1, abs(np.sin(angles[place])) * 0.5)
            turn = np.linspace(abs(angles[place] - 2 * np.pi * (sign < 0)), np.arctan2(x, y), 16)
            reach = 1.005 + (np.hypot(x, y) - 1.005) * np.linspace(0, 1, 16) ** 0.7
            ax.plot(sign * reach * np.sin(turn), reach * np.cos(turn), color="#999999", linewidth=0.5, clip_on=False)
            texts[place] = ax.text(
                sign * (x + 2.5 / radius),
                y,
                names[place],
                ha="left" if sign > 0 else "right",
                va="center",
                fontsize=size,
                linespacing=1.1,
                **style.LITERAL,
            )
    left, right = (_NAME_RADIUS + margin / radius for margin in margins)
    spare = max(0, width / radius - left - right)
    shift = np.clip(right - left, -spare, spare)  # centre the circle as far as there is room
    ax.set(xlim=(-left - max(shift, 0), right + max(-shift, 0)), ylim=(-limit, limit), aspect="equal")
    ax.set_axis_off()
    return [texts[place] for place in range(len(names))]


def _spread(wanted: np.ndarray, heights: np.ndarray, limit: float) -> np.ndarray:
    """The levels nearest to the rising `wanted` ones at which texts of these heights stay apart and within ±limit."""
    if not wanted.size:
        return wanted
    stacked = np.cumsum(heights) - heights / 2
    return np.clip(isotonic_regression(wanted - stacked).x, -limit, limit - heights.sum()) + stacked
