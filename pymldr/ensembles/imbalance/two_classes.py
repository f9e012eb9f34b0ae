"""What the learners for a rare class share."""

from typing import Any, ClassVar, Self

import numpy as np

from pymldr.learning.base import MultiLabelClassifier, checked_classes
from pymldr.learning.features import InputKind, as_numbers
from pymldr.learning.parameters import Rule, one_of
from pymldr.metrics.inputs import NamedLabels


class TwoClassesOrLabels(MultiLabelClassifier):
    """Two classes are learned as one label, from encoded and scaled features."""

    _rules: ClassVar[dict[str, Rule]] = {"scaling": one_of("power", "standard", "range", None)}
    scaling: Any

    def fit(self, X: Any, y: Any) -> Self:
        """Learn two classes of any names from a vector, or each label of a 0/1 table."""
        y = y if y is None or hasattr(y, "ndim") or isinstance(y, NamedLabels) else np.asarray(y)
        if isinstance(y, NamedLabels) or getattr(y, "ndim", 0) == 2:
            return super().fit(X, y)
        classes, codes = checked_classes(self, X, y)
        if len(classes) != 2:
            raise ValueError(
                f"Only binary classification is supported. y has {len(classes)} class{'es' * (len(classes) != 1)}; "
                "for more than two, pass a 0/1 table or wrap this in OneVsRestClassifier."
            )
        super().fit(X, codes[:, None])
        self.classes_ = classes
        self._as_one_label()
        return self

    def predict_proba(self, X: Any) -> np.ndarray:
        """A column for each of two classes, or each label's score."""
        scores = super().predict_proba(X)
        return np.hstack([1 - scores, scores]) if self.classes_.ndim == 1 else scores

    def predict(self, X: Any) -> np.ndarray:
        """Each row's class, or 0 and 1 as instances × labels."""
        predicted = super().predict(X)
        return self.classes_[predicted[:, 0]] if self.classes_.ndim == 1 else predicted

    def _as_one_label(self) -> None:
        """Called after a fit on two classes."""

    def _conversion(self, X: Any) -> Any:
        return as_numbers(X, self.scaling)

    def _input_kind(self) -> InputKind:
        return "numbers"

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = tags.input_tags.allow_nan = tags.target_tags.single_output = True
        return tags
