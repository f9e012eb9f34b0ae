"""Any scikit-learn classifier as a part of a multi-label one."""

from typing import Any

import numpy as np
from scipy.sparse import csr_array
from scipy.special import expit, softmax
from sklearn.linear_model import LogisticRegression

from pymldr.core.labelsets import Labelsets
from pymldr.learning.features import take_rows
from pymldr.learning.seeding import seeded


class Member:
    """A classifier fitted on the classes 0, 1, ... It need not give probabilities, and there may be a single class."""

    def __init__(self, X: Any, classes: np.ndarray, estimator: Any, seed: int, rows: np.ndarray | None = None) -> None:
        """`rows` chooses the rows of X, and `classes` has one value for each that is chosen."""
        self.classes = np.flatnonzero(np.bincount(classes))
        self.estimator: Any = None
        if len(self.classes) > 1 and hasattr(estimator, "grown"):  # C4.5, on features that an ensemble has prepared
            self.estimator = estimator.grown(X, classes)
        elif len(self.classes) > 1:
            self.estimator = seeded(estimator, seed)
            self.estimator.fit(take_rows(X, rows), classes.astype(np.intp))

    def probabilities(self, X: Any) -> np.ndarray:
        """A column for each of `classes`."""
        if self.estimator is None:
            return np.ones((X.shape[0], len(self.classes)))
        if hasattr(self.estimator, "predict_proba"):
            return np.asarray(self.estimator.predict_proba(X))
        if hasattr(self.estimator, "decision_function"):
            margins = np.asarray(self.estimator.decision_function(X), dtype=float)
            if margins.ndim == 1:
                return expit(np.column_stack([-margins, margins]))
            if getattr(self.estimator, "decision_function_shape", None) != "ovo":
                return softmax(margins, axis=1)
        return (self.predict(X)[:, None] == self.classes) * 1.0

    def positive(self, X: Any) -> np.ndarray:
        """The probability of class 1; 0 if it was never seen."""
        return self.probabilities(X) @ (self.classes == 1)

    def predict(self, X: Any) -> np.ndarray:
        if self.estimator is None:
            return np.full(X.shape[0], self.classes[0])
        return np.asarray(self.estimator.predict(X)).ravel().astype(np.intp)


def positives(members: list[Member], X: Any) -> np.ndarray:
    return np.column_stack([member.positive(X) for member in members])


class PowersetMember:
    """A classifier whose classes are the labelsets of Y."""

    def __init__(self, X: Any, Y: Any, estimator: Any, seed: int, rows: np.ndarray | None = None) -> None:
        self.labelsets, classes = powerset_classes(Y)
        self.member = Member(X, classes, estimator, seed, rows)

    def predict(self, X: Any) -> np.ndarray:
        chosen = self.labelsets[self.member.predict(X)]
        return chosen if isinstance(chosen, np.ndarray) else chosen.toarray()

    def scores(self, X: Any) -> np.ndarray:
        """Each label's probability: the sum of those of its labelsets."""
        return np.clip(self.member.probabilities(X) @ self.labelsets, 0, 1)


def powerset_classes(Y: Any) -> tuple[Any, np.ndarray]:
    """The labelsets, in the order of their bit strings, and each row's position among them."""
    if isinstance(Y, np.ndarray) and Y.shape[1] <= 12:  # the small subsets of an ensemble, by the thousand
        bits = 1 << np.arange(Y.shape[1])[::-1]
        codes = Y @ bits
        present = np.flatnonzero(np.bincount(codes))
        return (present[:, None] & bits) > 0, np.searchsorted(present, codes)
    labelsets = Labelsets.of(csr_array(Y))
    order = labelsets.bit_string_order()
    return labelsets.members[order].astype(bool), np.argsort(order)[labelsets.of_instance]


def logistic_regression(C: float, **options: Any) -> LogisticRegression:
    """From scikit-learn 1.10, the penalty is given as alpha, and C warns."""
    model = LogisticRegression(**options)
    return model.set_params(**{"alpha": 1 / C} if hasattr(model, "alpha") else {"C": C})
