"""Random k-labelsets."""

from typing import Any, ClassVar

import numpy as np

from pymldr.core.docstrings import borrowing
from pymldr.ensembles.subset_ensemble import SubsetEnsemble
from pymldr.ensembles.subsets import disjoint_subsets, overlapping_subsets
from pymldr.ensembles.voting import VOTING, Voting
from pymldr.learning.parameters import BOOLEAN, NONE, Rule, whole
from pymldr.learning.seeding import draw_seed


@borrowing()
class RAkEL(SubsetEnsemble):
    """Label powersets on random subsets of k labels (Tsoumakas, Katakis and Vlahavas 2011).

    Parameters
    ----------
    k : int, default=3
        The labels of each member; all, if there are fewer.
    disjoint : bool, default=False
        Part the labels instead, so that each has one member (RAkELd).
    voting : {"soft", "hard"}, default="majority"
        A label's score is the mean of the members' scores, or of their predictions. ``"confidence"`` and ``"majority"``
        are other names for the two.

    Attributes
    ----------
    subsets_ : list of tuples
        The label positions of each member.

    Examples
    --------
    >>> X, Y = pymldr.load("emotions").to_xy()
    >>> model = pymldr.ensembles.RAkEL(k=3, random_state=0).fit(X[::2], Y[::2])
    >>> round(pymldr.metrics.micro_fmeasure(Y[1::2], model.predict(X[1::2])), 1)
    0.6
    >>> model.plot_subsets().figure.savefig("subsets.png")
    """

    _rules: ClassVar[dict[str, Rule]] = {
        "k": whole(1),
        "n_estimators": NONE | whole(1),
        "disjoint": BOOLEAN,
        "cover": BOOLEAN,
        "voting": VOTING,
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
