"""Binary relevance, which is also how the adapter fits a classifier that learns one label at a time."""

from dataclasses import replace

import numpy as np

from pymldr.core.capabilities import Capabilities, Features, Learner
from pymldr.core.docstrings import borrowing
from pymldr.learning.base import Wrapper
from pymldr.learning.members import positives
from pymldr.learning.seeding import RandomState


@borrowing()
class BinaryRelevance(Wrapper):
    """An independent classifier for each label, fitted on the rows in which that label is known, which is not NaN.

    Examples
    --------
    >>> X, Y = pymldr.load("emotions").to_xy()
    >>> model = pymldr.classifiers.BinaryRelevance().fit(X[::2], Y[::2])
    >>> round(pymldr.metrics.micro_fmeasure(Y[1::2], model.predict(X[1::2])), 1)
    0.6
    """

    def __init__(
        self, estimator: Learner | None = None, *, random_state: RandomState = None, n_jobs: int | None = None
    ) -> None:
        self.estimator = estimator
        self.random_state = random_state
        self.n_jobs = n_jobs

    @property
    def capabilities(self) -> Capabilities:
        """What it can do."""
        return replace(super().capabilities, unknown_labels=True)

    @property
    def estimators_(self) -> list[Learner | None]:
        """The fitted classifier of each label; None for one that was constant."""
        return [member.estimator for member in self._members]

    def _fit(self, X: Features, Y: np.ndarray, rng: np.random.Generator) -> None:
        self._members = self._for_each_column(X, Y, rng)

    def _scores(self, X: Features) -> np.ndarray:
        return positives(self._members, X)
