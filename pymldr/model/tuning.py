"""The fits on the training rows and on their inner folds, by which a learner and its thresholds are chosen."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from pymldr.auto.start import Chooser, Split, Start, first_choices
from pymldr.core.arrays import Matrix, dense, stack_rows
from pymldr.core.data import Data, refuse_unknown
from pymldr.core.errors import counted
from pymldr.learning.base import fitted
from pymldr.learning.features import take_rows
from pymldr.learning.parallel import each_result
from pymldr.learning.seeding import seeded
from pymldr.metrics.comparison import Comparison, reaching
from pymldr.metrics.frequencies import Frequencies
from pymldr.metrics.outputs import kept_scores
from pymldr.metrics.scoring import tuning_metric
from pymldr.model.parts import outputs_of
from pymldr.model.preparation import Preparation
from pymldr.model_selection.cutoffs import label_thresholds, merit
from pymldr.model_selection.splitters import folds
from pymldr.model_selection.thresholds import threshold_metric

USUAL_SCORING = "micro_fmeasure"
_ROWS_KEPT = 20_000  # in the encoded folds on which settings are compared
_LEAST_ROWS = 10  # of a label, for a threshold of its own


class Tuned(NamedTuple):
    learner: Any  # yet to be fitted
    thresholds: np.ndarray | None
    notes: list[str]
    held_out: Callable[[], "Rehearsal"] | None = None


class Rehearsal(NamedTuple):
    """Training `rows`, with the scores and decisions of fits that saw neither them nor their labels."""

    rows: np.ndarray
    comparison: Comparison


@dataclass(frozen=True)
class TrainingRows:
    data: Data
    X: Any
    left_out: list[str]
    groups: np.ndarray | None
    preparation: Preparation
    sampler: Any
    _folds: dict[bytes, tuple["TrainingRows", Any]] = field(default_factory=dict)

    def fit(self, learner: Any, rows: np.ndarray | None = None) -> Any:
        """On these rows, resampled. Rows that grew from one row share a group, so no later fold parts them."""
        X, Y, groups = (take_rows(each, rows) for each in (self.X, self.data.label_values, self.groups))
        if self.sampler is not None:
            sampler = seeded(self.sampler, 0)
            refuse_unknown(self.data.unknown, type(sampler).__name__)
            if hasattr(sampler, "resample"):
                used = np.flatnonzero(~np.isin(self.data.schema.feature_names, self.left_out))
                data = self.data if rows is None else self.data.take_rows(rows)
                sample = sampler._run(data.take_columns(features=used))
                if not len(sample.data):
                    raise ValueError(f"{type(sampler).__name__} left no rows to learn from; make it gentler.")
                X = self.preparation(sample.data.feature_table) if sample.made.any() else take_rows(X, sample.sources)
                Y = sample.data.labels
            else:
                X, Y = sampler.fit_resample(X, dense(Y).astype(np.int64))
            sources = getattr(sampler, "sample_indices_", None)
            groups = sources if groups is None or sources is None else groups[sources]
        return fitted(seeded(learner, 0), X, Y, self.data.schema.label_names, groups)

    def start(self, scoring: Any, splits: Sequence[Split], seed: int, n_jobs: int | None) -> Start:
        metric, options = tuning_metric(scoring)
        return Chooser(
            splits,
            lambda choice, *split: self._held_out_scores(choice.build(random_state=seed, n_jobs=n_jobs), *split),
            lambda rows, scores: merit(self._compared(rows, scores), metric, options),
        ).start(first_choices(self.X, self.data.labels.shape[1], has_words=self.preparation.has_words))

    def chosen(self, scoring: Any, cv: Any, seed: int, n_jobs: int | None) -> Tuned:
        metric, start = tuning_metric(scoring)[0], self.start(scoring, self.splits(cv, seed), seed, n_jobs)
        learner = start.choice.build(random_state=seed, n_jobs=n_jobs)
        note = f"Chose {start.choice}, the best in {metric.name} of {counted(start.n_tried, 'setting')} on inner folds."
        scoring = USUAL_SCORING if metric.formula is None else scoring
        tuned = self._tuned(learner, *tuning_metric(scoring), start.splits, start.scores)
        return tuned._replace(notes=[note, *tuned.notes])

    def with_thresholds(self, learner: Any, scoring: Any, cv: Any, seed: int, n_jobs: int | None) -> Tuned:
        metric, options = threshold_metric("train", scoring, learner)
        splits, outer_jobs = self.splits(cv, seed), 1 if _takes_jobs(learner) else n_jobs
        learner = with_jobs(learner, n_jobs)
        scores = each_result(TrainingRows._held_out_scores, (self, learner), splits, n_jobs=outer_jobs)
        return self._tuned(learner, metric, options, splits, stack_rows(scores))

    def splits(self, cv: Any, seed: int) -> list[Split]:
        return folds(cv, self.data.labels, self.data.labels, seed, self.groups)

    def _held_out_scores(self, learner: Any, train: np.ndarray, test: np.ndarray) -> Matrix:
        return kept_scores(*self.of_fold(learner, train, test)[:2], use="thresholds")

    def of_fold(self, learner: Any, train: np.ndarray, test: np.ndarray) -> tuple[Any, Any, Preparation]:
        """The learner fitted on one part, the X of the other, and what made that.

        Words are learned anew too. A held-out text whose rare words were all known would score lower than a new one.
        """
        if not self.preparation.has_words:
            return self.fit(learner, train), take_rows(self.X, test), self.preparation
        if (found := self._folds.get(key := train.tobytes())) is None:
            data = self.data.take_rows(train)
            preparation, X = self.preparation.refitted(data.feature_table)
            if not preparation.has_words:
                return self.fit(learner, train), take_rows(self.X, test), self.preparation
            own = TrainingRows(data, X, self.left_out, take_rows(self.groups, train), preparation, self.sampler)
            found = own, preparation(self.data.feature_table[test])
            if len(self._folds) * len(train) < _ROWS_KEPT:
                self._folds[key] = found
        return found[0].fit(learner), found[1], found[0].preparation

    def tried(self, learner: Any, cv: Any, seed: int, n_jobs: int | None) -> Rehearsal:
        """Of a learner that makes its own decisions."""
        splits, outer_jobs = self.splits(cv, seed), 1 if hasattr(learner, "n_jobs") else n_jobs
        decisions, scores = zip(
            *each_result(TrainingRows._held_out_outputs, (self, learner), splits, n_jobs=outer_jobs), strict=True
        )
        rows = np.concatenate([test for _, test in splits])
        all_scores = None if scores[0] is None else stack_rows(list(scores))
        return Rehearsal(rows, self._compared(rows, all_scores, stack_rows(list(decisions))))

    def searched(self, ensemble: Any, scoring: Any) -> Rehearsal:
        """Of a fitted AutoEnsemble, from the folds of its search."""
        rows, scores = ensemble.held_out_rows_, ensemble._fused_held_out()
        metric, options = tuning_metric(scoring)
        metric, options = tuning_metric("macro_fmeasure") if metric.formula is None else (metric, options)
        return _with_decisions(Rehearsal(rows, self._compared(rows, scores)), np.arange(len(rows)) % 3, metric, options)

    def _held_out_outputs(self, learner: Any, train: np.ndarray, test: np.ndarray) -> tuple[Matrix, Matrix | None]:
        fitted, X, _ = self.of_fold(learner, train, test)
        return outputs_of(fitted, None, X)[:2]

    def _compared(self, rows: np.ndarray, scores: Matrix | None, decisions: Matrix | None = None) -> Comparison:
        held_out = Comparison.of(self.data.label_values[rows], y_score=scores, y_pred=decisions)
        return held_out.replace(frequencies=Frequencies.of(self.data.labels))

    def _tuned(self, learner: Any, metric: Any, options: Any, splits: Sequence[Split], scores: Matrix) -> Tuned:
        rows, sizes = np.concatenate([test for _, test in splits]), [len(test) for _, test in splits]
        held_out = self._compared(rows, scores)
        parts = np.repeat(np.arange(len(sizes)), sizes) % 3 if len(splits) > 1 else np.arange(len(rows)) % 3
        note = f"Tuned the thresholds for {metric.name} on {counted(len(splits), 'inner fold')}."
        trial = partial(_with_decisions, Rehearsal(rows, held_out), parts, metric, options)
        return Tuned(learner, label_thresholds(held_out, metric, options, _LEAST_ROWS), [note], trial)


def _with_decisions(trial: Rehearsal, parts: np.ndarray, metric: Any, options: Any) -> Rehearsal:
    """Each part of the rows is decided by thresholds that were tuned on the others, as new rows will be."""
    whole, decisions = trial.comparison, []
    for part in np.unique(parts):
        others = whole.part(np.flatnonzero(parts != part))
        thresholds = label_thresholds(others, metric, options, _LEAST_ROWS) if others.truth.shape[0] else 0.5
        decisions.append(reaching(whole.scores[np.flatnonzero(parts == part)], thresholds))
    predicted = stack_rows(decisions)[np.argsort(np.argsort(parts, kind="stable"))]
    return trial._replace(comparison=whole.replace(predicted=predicted))


def with_jobs(learner: Any, n_jobs: int | None) -> Any:
    return learner.set_params(n_jobs=n_jobs) if _takes_jobs(learner) and n_jobs is not None else learner


def _takes_jobs(learner: Any) -> bool:
    return getattr(learner, "n_jobs", 0) is None
