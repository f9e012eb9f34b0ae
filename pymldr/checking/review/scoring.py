"""A score for each row and label, from a fit that has not seen the row: our own, or the user's."""

from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
from scipy import sparse

from pymldr.auto.start import Choice, first_choices
from pymldr.core.arrays import Matrix, stack_rows
from pymldr.core.columns.matching import conformed
from pymldr.core.data import Data
from pymldr.core.errors import PymldrWarning, counted, show, warn
from pymldr.core.messages import Message
from pymldr.core.template import Template
from pymldr.learning.parallel import each_result
from pymldr.learning.seeding import seeded
from pymldr.metrics.frequencies import Frequencies
from pymldr.metrics.inputs import NamedLabels, as_scores, in_row_order, label_names_of, matched
from pymldr.metrics.outputs import gives_scores, kept_scores
from pymldr.metrics.registry import holds_only_0_and_1
from pymldr.model import reasons
from pymldr.model.parts import ModelParts
from pymldr.model.profile import Profile
from pymldr.model.reasons import linear
from pymldr.model.training import Recipe, Roles
from pymldr.model.tuning import USUAL_SCORING, TrainingRows, with_jobs

_MOST_ROWS_TO_TUNE = 10_000  # beyond them, trying other settings would double the time


@dataclass(frozen=True)
class Scored:
    """`readers` has held-out rows with the model that scored them, where that can name words."""

    scores: Matrix
    note: str
    readers: list[tuple[np.ndarray, ModelParts]] = field(default_factory=list)

    def words_for(self, data: Data, rows: np.ndarray, labels: np.ndarray) -> np.ndarray:
        found, profile = np.full(len(rows), "", object), None
        for held_out, parts in self.readers:
            if len(own := np.flatnonzero(np.isin(rows, held_out))):
                table = conformed(data.feature_table[rows[own]], parts.preparation.features)
                profile = profile or Profile.of(conformed(data.feature_table, parts.preparation.features), words=False)
                found[own] = reasons.in_words(replace(parts, profile=profile), table, labels[own], own >= 0)
        return found


def by_folds(data: Data, recipe: Recipe, roles: Roles, seed: int, n_jobs: int | None) -> Scored:
    rows, learner = recipe.rows(data, roles, recipe.learner, seed), recipe.learner
    if learner is not None and not gives_scores(learner):
        raise ValueError(f"{type(learner).__name__} gives only 0 and 1; use a learner with predict_proba, or none.")
    splits = rows.splits(recipe.cv, seed)
    order = np.concatenate([test for _, test in splits])
    if not np.array_equal(np.sort(order), np.arange(len(data))):
        raise ValueError(Message("these folds do not hold out each row just once;", "pass a number as {cv}."))
    folds = f"on {counted(len(splits), 'fold')}."
    if learner is None:
        choice: Choice = first_choices(rows.X, data.labels.shape[1], has_words=rows.preparation.has_words)[0]
        if len(data) <= _MOST_ROWS_TO_TUNE:
            choice, scores = (start := rows.start(USUAL_SCORING, splits, seed, n_jobs)).choice, start.scores
            if not rows.preparation.has_words:
                return Scored(scores[np.argsort(order)], f"The scores are from {choice}, {folds}")
        name, learner = str(choice), choice.build(random_state=seed)
    else:
        name, learner = type(learner).__name__, seeded(learner, seed)
    outer_jobs = 1 if hasattr(learner, "n_jobs") else n_jobs
    found = each_result(_of_fold, (rows, with_jobs(learner, n_jobs)), splits, n_jobs=outer_jobs)
    readers = [(test, parts) for (_, test), (_, parts) in zip(splits, found, strict=True) if parts is not None]
    scores = stack_rows([each for each, _ in found])[np.argsort(order)]
    return Scored(scores, f"The scores are from {name}, {folds}", readers)


def _of_fold(rows: TrainingRows, learner: Any, train: np.ndarray, test: np.ndarray) -> tuple[Matrix, ModelParts | None]:
    fitted, X, preparation = rows.of_fold(learner, train, test)
    template, frequencies = Template(rows.data.schema, {}), Frequencies.of(rows.data.labels)
    parts = ModelParts(template, preparation, fitted, None, frequencies, ())
    return kept_scores(fitted, X, use="thresholds"), parts if preparation.has_words and linear.suits(parts) else None


def of_user(data: Data, scores: Any) -> Scored:
    scores = in_row_order(scores, np.arange(len(data)), "scores")
    names = data.schema.label_names
    if (own := label_names_of(scores)) is not None and (lacking := sorted(set(names).difference(own))):
        raise ValueError(f"scores has no column for the label {show(lacking[0])}; give it one for each label.")
    scores = scores if own is None else matched(NamedLabels(data.labels, names), scores, "scores")
    matrix: Any = as_scores(scores, "scores")
    if matrix.shape != data.labels.shape:
        shapes = [" × ".join(f"{size:,}" for size in each.shape) for each in (data.labels, matrix)]
        raise ValueError(f"scores must be rows × labels, {shapes[0]}, but is {shapes[1]}.")
    values = matrix.data if sparse.issparse(matrix) else matrix
    if (outside := values[(values < 0) | (values > 1)]).size:
        raise ValueError(f"scores must be probabilities, but has {outside[0]:g}; for margins, pass their sigmoid.")
    if holds_only_0_and_1(matrix):
        warn("scores holds only 0 and 1, which say little of how sure a model is; pass probabilities.", PymldrWarning)
    return Scored(matrix, "The scores were given.")
