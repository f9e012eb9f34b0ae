"""A chain that is searched for its likeliest labelset."""

from collections.abc import Sequence
from typing import Any, ClassVar, Literal

import numpy as np

from pymldr.classifiers.binary import ClassifierChain
from pymldr.core.docstrings import borrowing
from pymldr.learning.features import take_rows
from pymldr.learning.parameters import Rule, one_of, whole

_EXACT_UP_TO, _USUAL_BEAM = 10, 16
_ROWS_AT_ONCE = 2**14


@borrowing()
class ProbabilisticChain(ClassifierChain):
    """PCC: a chain gives each labelset a probability, and that is searched (Dembczyński, Cheng and Hüllermeier 2010).

    `predict_proba` gives each label's marginal probability. In a beam it is taken over the paths that reach the label.

    Parameters
    ----------
    beam_width : int or "auto", default="auto"
        The paths that are followed for each row. By default all for up to 10 labels, which is exact, and else 16. A
        beam of one is the ordinary chain.
    loss : {"subset", "hamming"}, default="subset"
        Whether `predict` gives the likeliest labelset, or the labels whose marginal is at least a half.

    Examples
    --------
    >>> X, Y = pymldr.load("emotions").to_xy()
    >>> model = pymldr.classifiers.ProbabilisticChain().fit(X[::2], Y[::2])
    >>> model.predict(X[1::2]).shape
    (296, 6)
    """

    _rules: ClassVar[dict[str, Rule]] = {"beam_width": one_of("auto") | whole(1), "loss": one_of("subset", "hamming")}

    def __init__(
        self,
        estimator: Any = None,
        *,
        order: Literal["given", "random", "frequency"] | Sequence[int | str] = "given",
        beam_width: int | Literal["auto"] = "auto",
        loss: Literal["subset", "hamming"] = "subset",
        random_state: Any = None,
        n_jobs: int | None = None,
    ) -> None:
        super().__init__(estimator, order=order, random_state=random_state, n_jobs=n_jobs)
        self.beam_width = beam_width
        self.loss = loss

    def _scores(self, X: Any) -> np.ndarray:
        return self._searched(X)[0]

    def _decide(self, X: Any) -> np.ndarray:
        marginals, modes = self._searched(X)
        return modes if self.loss == "subset" else marginals >= 0.5

    def _searched(self, X: Any) -> np.ndarray:
        n_labels = len(self._members)
        usual = 2**n_labels if n_labels <= _EXACT_UP_TO else _USUAL_BEAM
        width = usual if self.beam_width == "auto" else min(self.beam_width, 2**n_labels)
        parts = np.array_split(np.arange(X.shape[0]), min(X.shape[0], 1 + X.shape[0] * width // _ROWS_AT_ONCE))
        return np.concatenate([self._beam(X, rows, width) for rows in parts], axis=1)[:, :, np.argsort(self.order_)]

    def _beam(self, X: Any, rows: np.ndarray, width: int) -> np.ndarray:
        """The marginals and the modes, in the order of the chain."""
        paths, weights, marginals = np.empty((len(rows), 1, 0)), np.ones((len(rows), 1)), []
        for member in self._members:
            chances = member.positive(take_rows(X, np.repeat(rows, weights.shape[1])), paths.reshape(weights.size, -1))
            chances = chances.reshape(weights.shape)
            marginals.append(np.clip((weights * chances).sum(axis=1) / weights.sum(axis=1), 0, 1))
            longer = np.hstack([weights * chances, weights * (1 - chances)])
            kept = np.argsort(-longer, axis=1, kind="stable")[:, :width]
            is_absent, origins = np.divmod(kept, weights.shape[1])
            paths = np.dstack([np.take_along_axis(paths, origins[..., None], axis=1), 1 - is_absent])
            weights = np.take_along_axis(longer, kept, axis=1)
            weights /= weights.sum(axis=1, keepdims=True)  # a product over many labels would underflow
        return np.array([np.column_stack(marginals), paths[:, 0]])
