"""What a model is made of, and its way from typed rows to scores."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from pymldr.core.arrays import Matrix
from pymldr.core.errors import show
from pymldr.core.feature_table import FeatureTable
from pymldr.core.template import Template
from pymldr.metrics.comparison import reaching
from pymldr.metrics.frequencies import Frequencies
from pymldr.metrics.inputs import as_indicators
from pymldr.metrics.outputs import gives_scores, kept_scores, label_scores, sparse_scores
from pymldr.model.preparation import Preparation
from pymldr.model.profile import Profile
from pymldr.model.promises import HeldOut


@dataclass(frozen=True, eq=False)
class ModelParts:
    """The last three are only for a model that is handed to a user, not for one of a fold."""

    template: Template
    preparation: Preparation
    learner: Any
    thresholds: np.ndarray | None  # None if the learner decides
    frequencies: Frequencies
    notes: tuple[str, ...]
    held_out: HeldOut | None = None
    profile: Profile | None = None
    record: Mapping[str, Any] | None = None  # of its training, in JSON's types

    def outputs(self, table: FeatureTable, *, every_score: bool = False) -> tuple[Matrix, Matrix | None, Matrix | None]:
        if not len(table):
            nothing = np.zeros((0, len(self.template.schema.labels)))
            return nothing > 0, *[nothing if gives_scores(self.learner) else None] * 2  # type: ignore[return-value]
        if self.preparation.kind == "numbers" and (places := (abs(table.matrix) == np.inf).nonzero()[1]).size:
            name = table.attributes[places[0]].name
            raise ValueError(f"the column {show(name)} holds an infinite number; correct it, or leave the cell empty.")
        return outputs_of(self.learner, self.thresholds, self.preparation(table), every_score=every_score)

    def scores(self, table: FeatureTable) -> Matrix:
        """0 and 1 if the learner has no others."""
        return kept_scores(self.learner, self.preparation(table), use="tags")


def outputs_of(
    learner: Any, thresholds: np.ndarray | None, X: Any, *, every_score: bool = False
) -> tuple[Matrix, Matrix | None, Matrix | None]:
    """The decisions; the scores that they rest on, if there are any; and those again, or `every_score`."""
    if (best := sparse_scores(learner, X, use="tags")) is not None:
        decisions = reaching(best, getattr(learner, "thresholds_", 0.5) if thresholds is None else thresholds)
        return decisions, best, kept_scores(learner, X) if every_score else best
    scores = label_scores(learner, X) if gives_scores(learner) or thresholds is not None else None
    if thresholds is None:
        predicted = learner.predict(X)
        decisions = as_indicators(predicted.reshape(predicted.shape[0], -1), "the learner's predictions")
    else:
        decisions = reaching(scores, thresholds)
    scores = scores if gives_scores(learner) else None
    return decisions, scores, scores
