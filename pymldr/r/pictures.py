"""A figure as pixels, which R draws on whatever device it has, such as knitr's."""

from collections.abc import Callable
from typing import Any

import numpy as np

_DOTS_AN_INCH = 170


def pixels(draw: Callable[[], Any]) -> dict[str, Any]:
    """Row by row, each a place among the `colors`."""
    from pymldr.plots.fonts import covering_fonts
    from pymldr.report.rendering import drawing

    with drawing():
        if isinstance(ax := draw(), list):
            raise ValueError("one plot is drawn at a time; name one kind.")
        ax.figure.set_dpi(_DOTS_AN_INCH)
        with covering_fonts(ax.figure):
            ax.figure.canvas.draw()
        rgb = np.asarray(ax.figure.canvas.buffer_rgba())[..., :3] @ [2**16, 2**8, 1]
    colors, places = np.unique(rgb.ravel(), return_inverse=True)
    return {
        "width": rgb.shape[1],
        "colors": np.array([f"#{each:06X}" for each in colors.tolist()]),
        "places": places + 1,
    }
