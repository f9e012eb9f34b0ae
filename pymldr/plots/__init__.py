"""Plots. A display computes its numbers, draws them, and keeps both; `MLD.plot` is the short way to any of them."""

from pymldr.plots.attribute_types import AttributeTypesDisplay
from pymldr.plots.bars import LabelBarsDisplay, LabelsetBarsDisplay
from pymldr.plots.concurrence import ConcurrenceDisplay
from pymldr.plots.histograms import CardinalityDisplay, LabelHistogramDisplay, LabelsetHistogramDisplay

__all__ = [
    "AttributeTypesDisplay",
    "CardinalityDisplay",
    "ConcurrenceDisplay",
    "LabelBarsDisplay",
    "LabelHistogramDisplay",
    "LabelsetBarsDisplay",
    "LabelsetHistogramDisplay",
]
