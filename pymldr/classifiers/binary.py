"""One binary classifier for each label, which also sees other labels."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, ClassVar, Literal

import numpy as np

from pymldr.core.arrays import by_falling
from pymldr.core.docstrings import borrowing
from pymldr.core.selection import named_positions
from pymldr.learning.base import WithInnerFolds, Wrapper
from pymldr.learning.binary_relevance import BinaryRelevance
from pymldr.learning.members import Member, positives
from pymldr.learning.parameters import BOOLEAN, FOLDS, SEQUENCE, Rule, one_of
from pymldr.learning.seeding import draw_seed
from pymldr.model_selection.folds import make_folds
from pymldr.model_selection.out_of_fold import CrossValidation, cross_predict


@borrowing()
class ClassifierChain(Wrapper):
    """Each label's classifier also sees the labels before it (Read, Pfahringer, Holmes and Frank 2009).

    Parameters
    ----------
    order : str or list, default="given"
        ``"given"``, ``"random"``, ``"frequency"`` (the commonest first), or all the labels' names or positions.

    Attributes
    ----------
    order_ : array
        The labels' positions, in the order of the chain.

    Examples
    --------
    >>> X, Y = pymldr.load("emotions").to_xy()
    >>> model = pymldr.classifiers.ClassifierChain(order="frequency").fit(X[::2], Y[::2])
    >>> int(model.order_[0])
    2
    """

    _rules: ClassVar[dict[str, Rule]] = {"order": one_of("given", "random", "frequency") | SEQUENCE}

    def __init__(
        self,
        estimator: Any = None,
        *,
        order: Literal["given", "random", "frequency"] | Sequence[int | str] = "given",
        random_state: Any = None,
        n_jobs: int | None = None,
    ) -> None:
        self.estimator = estimator
        self.order = order
        self.random_state = random_state
        self.n_jobs = n_jobs

    def _fit(self, X: Any, Y: np.ndarray, rng: np.random.Generator) -> None:
        n_labels = Y.shape[1]
        if isinstance(self.order, str):
            orders = {
                "given": np.arange(n_labels),
                "random": rng.permutation(n_labels),
                "frequency": by_falling(Y.sum(axis=0)),
            }
            self.order_ = orders[self.order]
        else:
            self.order_ = named_positions(self.order, self.label_names_ or list(map(str, range(n_labels))), "label")
        if len(self.order_) != n_labels:
            raise ValueError(f"ClassifierChain: order must list all {n_labels:,} labels, got {len(self.order_):,}.")
        tasks = [(link, draw_seed(rng)) for link in range(n_labels)]
        self._members = self._each(_fit_link, (X, Y[:, self.order_], self._base()), tasks)

    def _scores(self, X: Any) -> np.ndarray:
        scores = np.empty((X.shape[0], len(self._members)))
        for link, member in enumerate(self._members):
            scores[:, link] = member.positive(X, (scores[:, :link] >= 0.5) * 1.0)
        return scores[:, np.argsort(self.order_)]


def _fit_link(X: Any, Y: np.ndarray, estimator: Any, link: int, seed: int) -> Member:
    return Member(X, Y[:, link], estimator, seed, extra=Y[:, :link] * 1.0)


@borrowing()
class StackedBinaryRelevance(WithInnerFolds, Wrapper):
    """A second binary relevance learns from the first's out-of-fold scores of all labels (Godbole and Sarawagi 2004).

    Parameters
    ----------
    cv : int or splitter, default=3
        The number of stratified folds, or a splitter whose test parts cover the rows.
    passthrough : bool, default=True
        Whether the second level also sees the features.

    Examples
    --------
    >>> X, Y = pymldr.load("emotions").to_xy()
    >>> model = pymldr.classifiers.StackedBinaryRelevance(random_state=0).fit(X[::2], Y[::2])
    >>> round(pymldr.metrics.micro_fmeasure(Y[1::2], model.predict(X[1::2])), 1)
    0.6
    """

    _rules: ClassVar[dict[str, Rule]] = {"cv": FOLDS, "passthrough": BOOLEAN}

    def __init__(
        self,
        estimator: Any = None,
        *,
        cv: Any = 3,
        passthrough: bool = True,
        random_state: Any = None,
        n_jobs: int | None = None,
    ) -> None:
        self.estimator = estimator
        self.cv = cv
        self.passthrough = passthrough
        self.random_state = random_state
        self.n_jobs = n_jobs

    def _fit(self, X: Any, Y: np.ndarray, rng: np.random.Generator) -> None:
        examples = replace(self._examples.with_twins() if isinstance(self.cv, int) else self._examples, X=X)
        validation = CrossValidation(examples, make_folds(self.cv, examples, draw_seed(rng)))
        first = BinaryRelevance(self._base(), random_state=draw_seed(rng), n_jobs=self.n_jobs)
        held_out = cross_predict(first, validation).by_row().comparison.scores
        if len(held_out) < len(Y):
            raise ValueError("StackedBinaryRelevance: cv must put every row in a test part, as k-fold splitters do.")
        self._first = self._for_each_column(X, Y, rng)
        self._second = self._for_each_column(X if self.passthrough else None, Y, rng, held_out)

    def _scores(self, X: Any) -> np.ndarray:
        return positives(self._second, X if self.passthrough else None, positives(self._first, X))
