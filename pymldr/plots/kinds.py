"""The plots by name, and by mldr's code."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes

from pymldr.core.data import HoldsData
from pymldr.core.errors import counted, show
from pymldr.plots.attribute_types import AttributeTypesDisplay
from pymldr.plots.bars import LabelBarsDisplay, LabelsetBarsDisplay
from pymldr.plots.concurrence import ConcurrenceDisplay
from pymldr.plots.dependence import DependenceDisplay
from pymldr.plots.display import Display
from pymldr.plots.histograms import CardinalityDisplay, LabelHistogramDisplay, LabelsetHistogramDisplay
from pymldr.plots.upset import UpSetDisplay

KINDS: dict[str, tuple[str, type[Display]]] = {
    "concurrence": ("LC", ConcurrenceDisplay),
    "label_bars": ("LB", LabelBarsDisplay),
    "label_histogram": ("LH", LabelHistogramDisplay),
    "cardinality": ("CH", CardinalityDisplay),
    "attribute_types": ("AT", AttributeTypesDisplay),
    "labelset_bars": ("LSB", LabelsetBarsDisplay),
    "labelset_histogram": ("LSH", LabelsetHistogramDisplay),
    "dependence": ("LD", DependenceDisplay),
    "upset": ("US", UpSetDisplay),
}


def kind_named(kind: str) -> str:
    wanted = str(kind).lower().replace("-", "_").replace(" ", "_")
    for name, (code, _) in KINDS.items():
        if wanted in (name, code.lower()):
            return name
    choices = ", ".join(f"{name} ({code})" for name, (code, _) in KINDS.items())
    raise ValueError(f"there is no plot {show(kind)}; choose from {choices}.")


def plot(
    mld: HoldsData, kind: str | Sequence[str], *, ax: Any, top: int | None, measure: str | None, **options: Any
) -> Axes | list[Axes]:
    if isinstance(kind, str):
        return KINDS[kind_named(kind)][1].from_mld(mld, ax=ax, top=top, measure=measure, **options).ax_
    displays = [KINDS[kind_named(each)][1] for each in kind]
    axes = [None] * len(displays) if ax is None else list(np.ravel(ax))
    if len(axes) < len(displays):
        raise ValueError(f"{counted(len(displays), 'plot')} need as many Axes, but ax has {len(axes)}.")
    return [
        display.from_mld(
            mld,
            ax=each,
            top=top if display.takes_top else None,
            measure=measure if display.takes_measure else None,
            **options,
        ).ax_
        for display, each in zip(displays, axes, strict=False)
    ]
