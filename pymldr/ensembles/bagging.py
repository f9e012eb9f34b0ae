"""Ensembles whose members each learn all labels from a random sample of the rows."""

from abc import abstractmethod
from typing import Any, ClassVar

import numpy as np

from pymldr.classifiers import BinaryRelevance, ClassifierChain, PrunedSets
from pymldr.ensembles.voting import Voting, vote
from pymldr.learning.base import Wrapper
from pymldr.learning.features import take_rows
from pymldr.learning.parameters import BOOLEAN, Rule, between, one_of, whole
from pymldr.learning.seeding import draw_seed


class _Bagging(Wrapper):
    _passes_scores_on = False
    _rules: ClassVar[dict[str, Rule]] = {
        "n_estimators": whole(1),
        "max_samples": between(0, 1, above=True),
        "bootstrap": BOOLEAN,
        "voting": one_of("majority", "confidence"),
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

    def _fit(self, X: Any, Y: np.ndarray, rng: np.random.Generator) -> None:
        size = max(1, round(self.max_samples * len(Y)))
        self.estimators_samples_ = [rng.choice(len(Y), size, replace=self.bootstrap) for _ in range(self.n_estimators)]
        tasks = [(self._member(draw_seed(rng)), rows) for rows in self.estimators_samples_]
        self.estimators_ = self._each(_fit_on_rows, (X, Y), tasks)

    def _scores(self, X: Any) -> np.ndarray:
        method = "predict" if self.voting == "majority" else "predict_proba"
        ballots = ((slice(None), getattr(member, method)(X), 1) for member in self.estimators_)
        return vote(ballots, (X.shape[0], len(self.classes_)))


def _fit_on_rows(X: Any, Y: np.ndarray, member: Any, rows: np.ndarray) -> Any:
    return member.fit(take_rows(X, rows), Y[rows])


class EBR(_Bagging):
    """An ensemble of binary relevance classifiers (Read, Pfahringer, Holmes and Frank 2011).

    Parameters
    ----------
    estimator
        As in `BinaryRelevance`.
    n_estimators
        The number of members.
    max_samples, bootstrap
        The share of the rows that a member gets, and whether they are drawn with replacement.
    voting
        A label's score is the mean of the members' scores (``"confidence"``) or predictions (``"majority"``).
    threshold
        A label is predicted if its score reaches this.

    Attributes
    ----------
    estimators_, estimators_samples_
        The members, and the rows of each.
    """

    def _member(self, seed: int) -> Any:
        return BinaryRelevance(self._base(), random_state=seed)


class ECC(_Bagging):
    """An ensemble of classifier chains in random orders (Read et al. 2011). Its parameters are those of `EBR`."""

    def _member(self, seed: int) -> Any:
        return ClassifierChain(self._base(), order="random", random_state=seed)


class EPS(_Bagging):
    """An ensemble of pruned sets (Read et al. 2008). Its parameters are those of `EBR` and of `PrunedSets`."""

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
