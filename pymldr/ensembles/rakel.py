"""Random k-labelsets."""

from typing import Any, ClassVar

import numpy as np

from pymldr.ensembles.subset_ensemble import SubsetEnsemble
from pymldr.ensembles.subsets import disjoint_subsets, overlapping_subsets
from pymldr.ensembles.voting import Voting
from pymldr.learning.parameters import BOOLEAN, NONE, Rule, one_of, whole
from pymldr.learning.seeding import draw_seed


class RAkEL(SubsetEnsemble):
    """Label powersets on random subsets of k labels (Tsoumakas, Katakis and Vlahavas 2011).

    Parameters
    ----------
    estimator
        Any scikit-learn classifier. By default `C45Classifier`, whose trees share one preparation of the features.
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
        else:
            self._check_cover(count, k, n_labels)
            self.subsets_ = overlapping_subsets(n_labels, k, count, rng, cover=self.cover)
        self._fit_members(X, Y, draw_seed(rng))
