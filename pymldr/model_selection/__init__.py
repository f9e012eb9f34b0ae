"""Splits that keep the labels' shares, and thresholds chosen on held-out scores."""

from pymldr.model_selection.parts import SplitReport, split, split_report
from pymldr.model_selection.splitters import (
    IterativeStratifiedKFold,
    IterativeStratifiedShuffleSplit,
    LabelsetStratifiedKFold,
    LabelsetStratifiedShuffleSplit,
    RepeatedIterativeStratifiedKFold,
    RepeatedLabelsetStratifiedKFold,
)
from pymldr.model_selection.thresholds import ThresholdTuner

__all__ = [
    "IterativeStratifiedKFold",
    "IterativeStratifiedShuffleSplit",
    "LabelsetStratifiedKFold",
    "LabelsetStratifiedShuffleSplit",
    "RepeatedIterativeStratifiedKFold",
    "RepeatedLabelsetStratifiedKFold",
    "SplitReport",
    "ThresholdTuner",
    "split",
    "split_report",
]
