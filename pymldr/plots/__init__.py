"""Plots, as displays that compute their numbers, draw them, and keep both. `MLD.plot` is the short way to any."""

from pymldr.plots.attribute_types import AttributeTypesDisplay
from pymldr.plots.bars import LabelBarsDisplay, LabelsetBarsDisplay
from pymldr.plots.concurrence import ConcurrenceDisplay
from pymldr.plots.dependence import DependenceDisplay
from pymldr.plots.histograms import CardinalityDisplay, LabelHistogramDisplay, LabelsetHistogramDisplay
from pymldr.plots.upset import UpSetDisplay

__all__ = [
    "AttributeTypesDisplay",
    "CardinalityDisplay",
    "ConcurrenceDisplay",
    "DependenceDisplay",
    "LabelBarsDisplay",
    "LabelHistogramDisplay",
    "LabelsetBarsDisplay",
    "LabelsetHistogramDisplay",
    "UpSetDisplay",
]
