"""Whether the parts from a file fit together. Compiled loops check no index, so theirs are checked here."""

from typing import Any

import numpy as np

from pymldr.classifiers.linear.estimators import LabelTree, LinearClassifier
from pymldr.classifiers.linear.lanes import LANES
from pymldr.classifiers.linear.levels import Level
from pymldr.learning.parameters import check_parameters
from pymldr.model.parts import ModelParts


def check_parts(parts: ModelParts) -> None:
    n_labels, learner, held_out = len(parts.template.schema.labels), parts.learner, parts.held_out
    by_label = (parts.frequencies.counts, parts.thresholds)
    _require(all(each is None or each.shape == (n_labels,) for each in by_label), "labels")
    _require(
        parts.profile is not None and parts.profile.quantiles.shape == (5, len(parts.preparation.features)), "columns"
    )
    if held_out is not None:
        shapes = {each.shape for each in (held_out.truth, held_out.chosen, held_out.scores)}
        _require(shapes == {(len(held_out.is_blank), n_labels)}, "held-out scores")
    if isinstance(learner, LinearClassifier | LabelTree):
        check_parameters(learner)
        _require(len(learner.classes_) == n_labels and learner._n_best >= 1, "labels")
        _require(learner._scaling.factors.shape == (learner.n_features_in_,), "features")
        for level in (level for levels in learner._trees for level in levels):
            _require(_is_sound(level, learner.n_features_in_, n_labels), "weights")


def _is_sound(level: Level, n_features: int, n_labels: int) -> bool:
    shape, ends = (len(level.parents), LANES), np.append(0, np.cumsum(level.counts, dtype=np.int64))
    tables = (level.bias, level.slopes, level.offsets, level.bends)
    return (
        all(each.shape == shape and each.dtype == np.float32 and each.flags.c_contiguous for each in tables)
        and level.nodes.shape == shape
        and _are_within(level.nodes.ravel(), -1, n_labels - 1, level.nodes.size)
        and _are_within(level.parents, 0, n_labels, shape[0], rising=True)
        and _are_within(level.features, 0, n_features - 1, len(level.counts))
        and _are_within(level.counts, 0, LANES, len(level.counts))
        and _are_within(level.lanes, 0, LANES - 1, ends[-1])
        and level.values.shape == (ends[-1],)
        and _are_within(level.feature_starts, 0, len(level.features), shape[0] + 1, rising=True)
        and np.array_equal(level.weight_starts, ends[level.feature_starts])
    )


def _are_within(numbers: np.ndarray, least: int, most: int, size: Any, *, rising: bool = False) -> bool:
    if numbers.dtype.kind not in "iu" or numbers.shape != (size,) or (rising and (numbers[1:] < numbers[:-1]).any()):
        return False
    return not size or bool(least <= int(numbers.min()) and int(numbers.max()) <= most)


def _require(holds: bool, what: str) -> None:
    if not holds:
        raise ValueError(f"its {what} do not fit its other parts")
