"""What RAkEL and the evolutionary ensemble share: label powersets on subsets of the labels, and their vote."""

from dataclasses import replace
from typing import TYPE_CHECKING, Any

import numpy as np

from pymldr.classifiers import C45Classifier
from pymldr.core.capabilities import Capabilities, capabilities_of
from pymldr.core.docstrings import borrowing
from pymldr.ensembles.subsets import Subset
from pymldr.ensembles.voting import is_soft, vote
from pymldr.learning.base import MultiLabelClassifier
from pymldr.learning.members import PowersetMember
from pymldr.learning.state import WithPlainState

if TYPE_CHECKING:
    from matplotlib.axes import Axes


class SubsetEnsemble(WithPlainState, MultiLabelClassifier):
    """Label powersets that each vote on some labels.

    Parameters
    ----------
    estimator : classifier
        Any of scikit-learn's kind. By default `pymldr.classifiers.C45Classifier`, whose trees share one preparation of
        the features.
    n_estimators : int
        The number of members, by default twice that of the labels. Their subsets are distinct while enough exist.
    cover : bool
        Make sure that every label has a member. A label without one scores 0.
    threshold : float
        A label is predicted if its score reaches this.
    """

    estimator: Any
    voting: str
    cover: bool
    subsets_: list[Subset]

    @borrowing()
    def plot_subsets(self, *, ax: "Axes | None" = None, title: str = "The labels of each member") -> "Axes":
        """Draw a grid of labels by members, with the number of members that each label has.

        Returns
        -------
        Axes
        """
        from pymldr.ensembles.subset_plots import draw_subsets

        names = self.label_names_ or [f"label {place}" for place in range(len(self.classes_))]
        return draw_subsets(self.subsets_, names, ax, title)

    def _tree(self) -> C45Classifier | None:
        estimator = C45Classifier() if self.estimator is None else self.estimator
        return estimator if type(estimator) is C45Classifier else None

    def _conversion(self, X: Any) -> Any:
        return (tree := self._tree()) and tree._coder_for(X)

    @property
    def capabilities(self) -> Capabilities:
        """What it can do."""
        return replace(super().capabilities, inputs=capabilities_of(self._tree() or self.estimator).inputs)

    def _base(self) -> Any:
        return tree._grower() if (tree := self._tree()) else self.estimator

    def _prefers_threads(self) -> bool:
        return self._tree() is not None

    def _check_cover(self, count: int, k: int, n_labels: int) -> None:
        if self.cover and count * k < n_labels:
            raise ValueError(
                f"{type(self).__name__}: {count} members of {k} labels cannot cover {n_labels:,}; "
                "raise n_estimators or k."
            )

    def _fit_members(self, X: Any, Y: np.ndarray, seed: int) -> None:
        distinct = list(dict.fromkeys(self.subsets_))
        members = self._each(fit_subset, (X, Y, self._base(), seed), [(subset,) for subset in distinct])
        self._members = dict(zip(distinct, members, strict=True))
        self._weights: dict[Subset, Any] = {}

    def _scores(self, X: Any) -> np.ndarray:
        ballots = (
            (list(subset), ballot(self._members[subset], X, self.voting), self._weights.get(subset, 1))
            for subset in self.subsets_
        )
        return vote(ballots, (X.shape[0], len(self.classes_)))


def fit_subset(X: Any, Y: np.ndarray, estimator: Any, seed: int, subset: Subset) -> PowersetMember:
    """The subset decides the member's seed, so it is the same model whenever and wherever it is fitted."""
    return PowersetMember(X, Y[:, subset], estimator, hash((seed, *subset)) % 2**31)


def ballot(member: PowersetMember, X: Any, voting: str) -> np.ndarray:
    return member.scores(X) if is_soft(voting) else member.predict(X)
