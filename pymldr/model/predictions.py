"""What a model says about some rows."""

import itertools
from collections.abc import Callable, Sequence
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.sparse import csr_array

from pymldr.core.arrays import Matrix, dense
from pymldr.core.errors import counted
from pymldr.core.numeric import label_array
from pymldr.core.to_frames import sparse_column

_ROWS_SHOWN = 10


class Predictions:
    """The tags of some rows, in their order and with their index. `Model.predict` gives one.

    Examples
    --------
    >>> emotions = pymldr.load("emotions")
    >>> found = pymldr.train(emotions[3:], pymldr.classifiers.MLkNN()).predict(emotions[:3])
    >>> found.tags[1]
    ['angry-aggresive', 'amazed-suprised']
    >>> found.scores.shape
    (3, 6)
    """

    def __init__(
        self,
        names: Sequence[str],
        chosen: Matrix,
        scores: Matrix | None,
        index: pd.Index,
        columns: Callable[[], pd.DataFrame],
    ) -> None:
        self._names, self._chosen, self._scores = list(names), csr_array(chosen), scores
        self._index, self._columns = index, columns

    @property
    def tags(self) -> pd.Series:
        """A list of names for each row, best first."""
        return self._by_row(np.array(self._names, object)[self._ranked[0]], "tags")

    @property
    def scores(self) -> pd.DataFrame:
        """Rows × labels, from 0 to 1. It is sparse if the learner scores only each row's best labels."""
        if self._scores is None:
            raise ValueError("this model's learner gives no scores, only tags; use one that has predict_proba.")
        if not sparse.issparse(self._scores):
            return pd.DataFrame(self._scores, self._index, self._names, copy=True)
        by_label = sparse.csc_array(self._scores, dtype=float)
        columns = {name: sparse_column(by_label, place) for place, name in enumerate(self._names)}
        return pd.DataFrame(columns, self._index)

    @property
    def indicators(self) -> pd.DataFrame:
        """Rows × labels, 1 for a predicted tag and else 0."""
        return pd.DataFrame(label_array(self._chosen, sparse=False), self._index, self._names)

    def to_frame(self) -> pd.DataFrame:
        """The rows' own columns, identifiers among them, followed by their tags and the scores of those.

        Returns
        -------
        DataFrame
            With the new columns ``tags`` and ``scores``, or ``predicted_tags`` and so on if a name is taken.
        """
        frame = self._columns().set_axis(self._index)
        added = {"tags": self.tags} | (
            {} if self._scores is None else {"scores": self._by_row(self._ranked[1], "scores")}
        )
        taken = {str(name).casefold() for name in frame.columns}
        while taken & added.keys():
            added = {f"predicted_{name}": column for name, column in added.items()}
        return frame.assign(**{name: column.to_numpy() for name, column in added.items()})

    def __len__(self) -> int:
        return len(self._index)

    def __repr__(self) -> str:
        rows = [f"{at}  {'; '.join(map(repr, tags))}" for at, tags in self.tags.head(_ROWS_SHOWN).items()]
        return "\n".join([f"Predictions for {counted(len(self), 'row')}", *rows, *["..."] * (len(self) > _ROWS_SHOWN)])

    @cached_property
    def _ranked(self) -> tuple[np.ndarray, np.ndarray]:
        """The chosen labels and their scores, by row and then best first."""
        rows, labels = self._chosen.nonzero()
        has_scores = self._scores is not None and len(rows)
        scores = np.ravel(dense(self._scores[rows, labels])).astype(float) if has_scores else np.ones(len(rows))  # type: ignore[index]
        order = np.lexsort((labels, -scores, rows))
        return labels[order], scores[order]

    def _by_row(self, values: np.ndarray, name: str) -> pd.Series:
        flat: list[Any] = values.tolist()
        lists = [flat[start:stop] for start, stop in itertools.pairwise(self._chosen.indptr.tolist())]
        return pd.Series(lists, self._index, object, name)
