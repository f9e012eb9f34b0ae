"""Model: a learner with all that is needed to apply it to raw rows."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.sparse import csr_array

from pymldr.core.arrays import Matrix
from pymldr.core.columns.matching import source_columns
from pymldr.core.data import Data
from pymldr.core.errors import PymldrWarning, counted, listing, warn
from pymldr.core.feature_table import FeatureTable
from pymldr.core.template import Template
from pymldr.metrics.comparison import Comparison, reaching
from pymldr.metrics.evaluation import chosen_metrics, label_table, metric_values
from pymldr.metrics.frequencies import Frequencies
from pymldr.metrics.inputs import as_indicators, as_weights
from pymldr.metrics.outputs import NO_SCORES, Use, gives_scores, kept_scores, label_scores, sparse_scores
from pymldr.model.new_rows import own_columns, rows_to_tag, tagged_rows
from pymldr.model.predictions import Predictions
from pymldr.model.preparation import Preparation

_MANY_LABELS = 100


@dataclass(frozen=True, eq=False)
class ModelParts:
    template: Template
    preparation: Preparation
    learner: Any
    thresholds: np.ndarray | None  # None if the learner decides
    frequencies: Frequencies
    notes: tuple[str, ...]


class Model:
    """A learner with the columns' types, their encoding, the labels' names and the thresholds. `train` makes one.

    It never changes.

    Examples
    --------
    >>> birds = pymldr.load("birds")
    >>> model = pymldr.train(birds[::2], pymldr.classifiers.MLkNN())
    >>> len(model.predict(birds[1::2]))
    322
    >>> round(float(model.evaluate(birds[1::2])["hamming_loss"]), 2)
    0.05
    """

    __slots__ = ("_parts",)

    def __init__(self, parts: ModelParts) -> None:
        self._parts = parts

    @property
    def label_names(self) -> list[str]:
        """In the order of the training data."""
        return list(self._template.schema.label_names)

    @property
    def feature_names(self) -> list[str]:
        """The columns that new rows must have."""
        return source_columns(self._parts.preparation.features)

    @property
    def learner(self) -> Any:
        """The fitted estimator."""
        return self._parts.learner

    @property
    def thresholds(self) -> pd.Series | None:
        """By label, the least score that is predicted. None if the learner makes its own decisions."""
        values = self._parts.thresholds
        values = getattr(self.learner, "thresholds_", None) if values is None else values
        return (
            None
            if values is None
            else pd.Series(values, pd.Index(self.label_names, name="label"), name="threshold", copy=True)
        )

    @property
    def notes(self) -> list[str]:
        """What `train` chose or left out, in plain words."""
        return list(self._parts.notes)

    @property
    def _template(self) -> Template:
        return self._parts.template

    def predict(self, rows: Any) -> Predictions:
        """Tag new rows.

        Parameters
        ----------
        rows : MLD, DataFrame, path or list
            Columns are found by name, and others are carried along. A file is read as the training file was. A list
            holds a dict for each row or, if the model has only a text column, the texts.

        Returns
        -------
        Predictions
        """
        named = rows_to_tag(rows, self, self._parts.preparation.features)
        index = named.index if isinstance(named, pd.DataFrame) else pd.RangeIndex(len(named))
        named = named.copy() if isinstance(named, pd.DataFrame) else named
        return Predictions(self.label_names, *self._outputs(named, "tags"), index, partial(own_columns, named))

    def evaluate(
        self,
        test: Any,
        *,
        metrics: Iterable[str] | str | None = None,
        by_label: bool = False,
        sample_weight: Any = None,
        **options: Any,
    ) -> Any:
        """Score the model's own decisions on tagged rows. Labels are matched by name.

        A tag that the model does not know counts as missed, with a warning. A label that is neither true nor
        predicted in any row is left out of the macro averages, unless ``absent_labels="count"``.

        Parameters
        ----------
        test : MLD, DataFrame or path
            Rows that the model was not trained on.
        metrics : list of str, optional
            By default all, but those that tell rare labels from common ones only beyond 100 labels. Those of scores
            are NaN if the learner has none.
        by_label : bool, default=False
            Give the table of `pymldr.metrics.evaluate_labels` instead.
        sample_weight : array, optional
            A weight for each row.
        **options
            As in `pymldr.evaluate`.

        Returns
        -------
        Series or DataFrame
            Its ``attrs["unseen_labels"]`` lists the tags that the model does not know.
        """
        chosen = chosen_metrics(metrics, options, with_training=len(self.label_names) > _MANY_LABELS)
        data = tagged_rows(test, self)
        if by_label and metrics is not None:
            raise ValueError("the table by label always has the same columns; leave out metrics.")
        comparison, names, notes = self._compared(data)
        comparison = comparison.weighted(as_weights(sample_weight, len(data)))
        if comparison.scores is None and not by_label and any(each.needs == "scores" for each in chosen):
            notes.append(f"{type(self.learner).__name__} {NO_SCORES}")
        for note in notes:
            warn(note, PymldrWarning)
        if by_label:
            result: Any = label_table(comparison, names, **options)
        else:
            result = metric_values(comparison, chosen, {"absent_labels": "skip"} | options)
        result.attrs["unseen_labels"] = sorted(set(names).difference(self.label_names))
        return result

    def __repr__(self) -> str:
        inventory = f"{counted(len(self.feature_names), 'feature')}, {counted(len(self.label_names), 'label')}"
        return "\n".join([f"Model: {type(self.learner).__name__}, {inventory}", *self.notes])

    def _outputs(self, rows: FeatureTable | pd.DataFrame, use: Use) -> tuple[Matrix, Matrix | None]:
        """The decisions, and the scores if there are any."""
        learner, shape = self.learner, (len(rows), len(self.label_names))
        if not len(rows):
            return np.zeros(shape, bool), np.zeros(shape)
        X = self._parts.preparation(rows)
        if (best := sparse_scores(learner, X, use="tags")) is not None:
            decisions = reaching(best, 0.5 if self.thresholds is None else self.thresholds.to_numpy())
            return decisions, best if use == "tags" else kept_scores(learner, X)
        scores = label_scores(learner, X) if gives_scores(learner) or self._parts.thresholds is not None else None
        if self._parts.thresholds is None:
            return as_indicators(learner.predict(X).reshape(shape), "the learner's predictions"), scores
        return reaching(scores, self._parts.thresholds), scores if gives_scores(learner) else None

    def _compared(self, test: Data) -> tuple[Comparison, list[str], list[str]]:
        """Over the model's labels and the others that occur; with their names, and what a reader must know."""
        if not len(test):
            raise ValueError(f"{test.name} has no rows to evaluate on.")
        own_names, test = test.schema.label_names, self._template.with_labels(test)
        names, lacking, notes = list(test.schema.label_names), test.read_options["unscored"], []
        predicted, scores = (_widened(each, len(names)) for each in self._outputs(test.feature_table, "metrics"))
        counts = test.statistics.counts
        if len(lacking) == len(self.label_names):
            raise ValueError(f"{test.name} has none of the model's labels, but {listing(own_names)}; rename them.")
        if lacking:
            notes.append(f"{test.name} has no column for the label {listing(lacking)}, so that is not scored.")
        is_new = np.arange(len(names)) >= len(self.label_names)
        if unseen := [names[place] for place in np.flatnonzero(is_new & (counts > 0))]:
            notes.append(
                f"{test.name} has {counted(len(unseen), 'tag')} that the model never saw, used "
                f"{counted(int(counts[is_new].sum()), 'time')} and counted as missed: {listing(unseen, 5)}. "
                "Correct any that is misspelled, or add training rows that have it."
            )
        kept = np.flatnonzero(np.where(is_new, counts > 0, ~np.isin(names, lacking)))
        whole = Comparison(test.labels.astype(bool), predicted=predicted, scores=scores, unknown=test.unknown)
        whole = whole.replace(frequencies=self._parts.frequencies.of_labels(np.arange(len(names))))
        return whole if len(kept) == len(names) else whole.part(labels=kept), [names[place] for place in kept], notes


def _widened(matrix: Any, width: int) -> Any:
    if matrix is None or matrix.shape[1] == width:
        return matrix
    if sparse.issparse(matrix):
        return csr_array((matrix.data, matrix.indices, matrix.indptr), (matrix.shape[0], width))
    return np.pad(matrix, [(0, 0), (0, width - matrix.shape[1])])
