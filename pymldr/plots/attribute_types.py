"""The share of each type among the attributes."""

from collections import Counter
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.patches import Wedge

from pymldr.core.data import Data
from pymldr.plots import style
from pymldr.plots.callouts import name_around_circle
from pymldr.plots.display import Display

# A type has the same colour in every plot.
_COLORS = {
    "numeric": style.BLUE,
    "nominal": "#66CCEE",
    "string": "#228833",
    "date": "#CCBB44",
    "relational": "#AA3377",
    "label": "#EE6677",
}


class AttributeTypesDisplay(Display):
    """The plot AT: the attributes by type, labels being one type.

    Attributes
    ----------
    counts : Series
        By type.

    Examples
    --------
    >>> pymldr.plots.AttributeTypesDisplay.from_mld(pymldr.load("birds")).counts.to_dict()
    {'numeric': 258, 'nominal': 2, 'label': 19}
    """

    subject = "attributes by type"
    counts: pd.Series
    wedges_: list[Wedge]

    def _compute(self, data: Data, top: int | None, ax: Axes | None) -> None:
        kinds = Counter[str](feature.kind for feature in data.schema.features)
        kinds["label"] = len(data.schema.labels)
        self.counts = pd.Series({kind: kinds[kind] for kind in _COLORS if kinds[kind]}, name="attributes")

    def _why_empty(self, data: Data) -> None:
        return None

    def _draw(self, ax: Axes, color: Any) -> None:
        shares = self.counts.to_numpy() / self.counts.sum()
        ends = np.cumsum(shares)
        fill = style.colors(color, len(shares), tuple(_COLORS[kind] for kind in self.counts.index))
        self.wedges_ = [
            Wedge((0, 0), 1, 90 - 360 * end, 90 - 360 * (end - share), facecolor=each, edgecolor="white", linewidth=0.6)
            for share, end, each in zip(shares, ends, fill, strict=True)
        ]
        for wedge in self.wedges_:
            ax.add_patch(wedge)
        names = [
            f"{kind}: {count:,}\n({f'{share:.1%}' if share >= 0.001 else 'under 0.1%'})"
            for (kind, count), share in zip(self.counts.items(), shares, strict=True)
        ]
        name_around_circle(ax, 2 * np.pi * (ends - shares / 2), names, 9)
