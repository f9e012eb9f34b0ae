"""Ensembles whose members each learn all labels from a random sample of the rows."""

from abc import abstractmethod
from dataclasses import replace
from typing import Any, ClassVar

import numpy as np

from pymldr.classifiers import BinaryRelevance, ClassifierChain, PrunedSets
from pymldr.core.capabilities import Capabilities
from pymldr.core.docstrings import borrowing
from pymldr.ensembles.voting import VOTING, Voting, is_soft, vote
from pymldr.learning.base import Wrapper
from pymldr.learning.features import take_rows
from pymldr.learning.parameters import BOOLEAN, Rule, between, whole
from pymldr.learning.seeding import draw_seed


class _Bagging(Wrapper):
    """Members that each learn from a sample of the rows.

    Parameters
    ----------
    n_estimators : int
        The number of members.
    max_samples : float
        The share of the rows that a member gets.
    bootstrap : bool
        Whether they are drawn with replacement.
    voting : {"soft", "hard"}
        A label's score is the mean of the members' scores, or of their predictions. ``"confidence"`` and ``"majority"``
        are other names for the two.
    threshold : float
        A label is predicted if its score reaches this.
    """

    _rules: ClassVar[dict[str, Rule]] = {
        "n_estimators": whole(1),
        "max_samples": between(0, 1, above=True),
        "bootstrap": BOOLEAN,
        "voting": VOTING,
    }

    def __init__(
        self,
        estimator: Any = None,
        *,
        n_estimators: int = 10,
        max_samples: float = 1.0,
        bootstrap: bool = True,
        voting: Voting = "confidence",
        threshold: float = 0.5,
        random_state: Any = None,
        n_jobs: int | None = None,
        progress: bool = False,
    ) -> None:
        self.estimator = estimator
        self.n_estimators = n_estimators
        self.max_samples = max_samples
        self.bootstrap = bootstrap
        self.voting = voting
        self.threshold = threshold
        self.random_state = random_state
        self.n_jobs = n_jobs
        self.progress = progress

    @abstractmethod
    def _member(self, seed: int) -> Any: ...

    @property
    def capabilities(self) -> Capabilities:
        """What it can do."""
        return replace(super().capabilities, scores=True)  # its votes, whatever the estimator gives

    def _fit(self, X: Any, Y: np.ndarray, rng: np.random.Generator) -> None:
        size = max(1, round(self.max_samples * len(Y)))
        self.estimators_samples_ = [rng.choice(len(Y), size, replace=self.bootstrap) for _ in range(self.n_estimators)]
        tasks = [(self._member(draw_seed(rng)), rows) for rows in self.estimators_samples_]
        self.estimators_ = self._each(_fit_on_rows, (X, Y), tasks)

    def _scores(self, X: Any) -> np.ndarray:
        method = "predict_proba" if is_soft(self.voting) else "predict"
        ballots = ((slice(None), getattr(member, method)(X), 1) for member in self.estimators_)
        return vote(ballots, (X.shape[0], len(self.classes_)))


def _fit_on_rows(X: Any, Y: np.ndarray, member: Any, rows: np.ndarray) -> Any:
    return member.fit(take_rows(X, rows), Y[rows])


@borrowing()
class EBR(_Bagging):
    """An ensemble of binary relevance classifiers (Read, Pfahringer, Holmes and Frank 2011).

    Attributes
    ----------
    estimators_ : list
        The members.
    estimators_samples_ : list of arrays
        The rows of each.

    Examples
    --------
    >>> X, Y = pymldr.load("emotions").to_xy()
    >>> model = pymldr.ensembles.EBR(n_estimators=3, random_state=0).fit(X[::2], Y[::2])
    >>> round(pymldr.metrics.micro_fmeasure(Y[1::2], model.predict(X[1::2])), 1)
    0.6
    """

    def _member(self, seed: int) -> Any:
        return BinaryRelevance(self._base(), random_state=seed)


@borrowing()
class ECC(_Bagging):
    """An ensemble of classifier chains in random orders (Read, Pfahringer, Holmes and Frank 2011).

    Examples
    --------
    >>> X, Y = pymldr.load("emotions").to_xy()
    >>> model = pymldr.ensembles.ECC(n_estimators=3, random_state=0).fit(X[::2], Y[::2])
    >>> round(pymldr.metrics.micro_fmeasure(Y[1::2], model.predict(X[1::2])), 1)
    0.6
    """

    def _member(self, seed: int) -> Any:
        return ClassifierChain(self._base(), order="random", random_state=seed)


@borrowing(PrunedSets)
class EPS(_Bagging):
    """An ensemble of pruned sets (Read, Pfahringer and Holmes 2008).

    Examples
    --------
    >>> X, Y = pymldr.load("emotions").to_xy()
    >>> model = pymldr.ensembles.EPS(n_estimators=3, random_state=0).fit(X[::2], Y[::2])
    >>> round(pymldr.metrics.micro_fmeasure(Y[1::2], model.predict(X[1::2])), 1)
    0.6
    """

    _rules: ClassVar[dict[str, Rule]] = PrunedSets._rules

    def __init__(
        self,
        estimator: Any = None,
        *,
        min_count: int = 3,
        n_subsets: int = 2,
        n_estimators: int = 10,
        max_samples: float = 0.63,
        bootstrap: bool = False,
        voting: Voting = "majority",
        threshold: float = 0.5,
        random_state: Any = None,
        n_jobs: int | None = None,
        progress: bool = False,
    ) -> None:
        super().__init__(
            estimator,
            n_estimators=n_estimators,
            max_samples=max_samples,
            bootstrap=bootstrap,
            voting=voting,
            threshold=threshold,
            random_state=random_state,
            n_jobs=n_jobs,
            progress=progress,
        )
        self.min_count = min_count
        self.n_subsets = n_subsets

    def _member(self, seed: int) -> Any:
        return PrunedSets(self._base(), min_count=self.min_count, n_subsets=self.n_subsets, random_state=seed)
