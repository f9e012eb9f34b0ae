"""Random k-labelsets."""

from typing import Any, ClassVar

import numpy as np

from pymldr.ensembles.subsets import Subset, disjoint_subsets, overlapping_subsets
from pymldr.ensembles.voting import Voting, vote
from pymldr.learning.base import Wrapper
from pymldr.learning.members import PowersetMember
from pymldr.learning.parameters import BOOLEAN, NONE, Rule, one_of, whole
from pymldr.learning.seeding import draw_seed


class RAkEL(Wrapper):
    """Label powersets on random subsets of k labels (Tsoumakas, Katakis and Vlahavas 2011).

    Parameters
    ----------
    estimator
        As in `BinaryRelevance`.
    k
        The labels of each member; all, if there are fewer.
    n_estimators
        The number of members, by default twice that of the labels. Their subsets are distinct while enough exist.
    disjoint
        Part the labels instead, so that each has one member (RAkELd).
    cover
        Make sure that every label has a member. A label without one scores 0.
    voting
        A label's score is the mean of its members' predictions (``"majority"``) or scores (``"confidence"``).
    threshold
        A label is predicted if its score reaches this.

    Attributes
    ----------
    subsets_
        The label positions of each member.
    """

    _rules: ClassVar[dict[str, Rule]] = {
        "k": whole(1),
        "n_estimators": NONE | whole(1),
        "disjoint": BOOLEAN,
        "cover": BOOLEAN,
        "voting": one_of("majority", "confidence"),
    }

    def __init__(
        self,
        estimator: Any = None,
        *,
        k: int = 3,
        n_estimators: int | None = None,
        disjoint: bool = False,
        cover: bool = True,
        voting: Voting = "majority",
        threshold: float = 0.5,
        random_state: Any = None,
        n_jobs: int | None = None,
        progress: bool = False,
    ) -> None:
        self.estimator = estimator
        self.k = k
        self.n_estimators = n_estimators
        self.disjoint = disjoint
        self.cover = cover
        self.voting = voting
        self.threshold = threshold
        self.random_state = random_state
        self.n_jobs = n_jobs
        self.progress = progress

    def _fit(self, X: Any, Y: np.ndarray, rng: np.random.Generator) -> None:
        n_labels = Y.shape[1]
        k, count = min(self.k, n_labels), self.n_estimators or 2 * n_labels
        if self.disjoint:
            self.subsets_ = disjoint_subsets(n_labels, k, rng)
        elif self.cover and count * k < n_labels:
            raise ValueError(
                f"RAkEL: {count} members of {k} labels cannot cover {n_labels:,}; raise n_estimators or k."
            )
        else:
            self.subsets_ = overlapping_subsets(n_labels, k, count, rng, cover=self.cover)
        self._members = self._each(
            _fit_subset, (X, Y, self._base()), [(each, draw_seed(rng)) for each in self.subsets_]
        )

    def _scores(self, X: Any) -> np.ndarray:
        ballots = (
            (list(subset), member.predict(X) if self.voting == "majority" else member.scores(X), 1)
            for subset, member in zip(self.subsets_, self._members, strict=True)
        )
        return vote(ballots, (X.shape[0], len(self.classes_)))


def _fit_subset(X: Any, Y: np.ndarray, estimator: Any, subset: Subset, seed: int) -> PowersetMember:
    return PowersetMember(X, Y[:, subset], estimator, seed)
