"""Tagged rows -> the parts of a model, for `train` and for each cell of `compare`. Nothing here sees other rows."""

import time
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from pymldr.auto.estimator import AutoEnsemble, fit_on_folds, search_folds
from pymldr.classifiers.default import Chooser, DefaultLearner, first_choices
from pymldr.core.capabilities import Learner, capabilities_of
from pymldr.core.data import Data
from pymldr.core.errors import counted, listing
from pymldr.core.roles import without_values
from pymldr.core.template import Template
from pymldr.learning.adapter import fit_learner, refuse_unsuited
from pymldr.learning.preparation import Preparation
from pymldr.learning.seeding import seeded
from pymldr.metrics.comparison import Comparison
from pymldr.metrics.frequencies import Frequencies
from pymldr.metrics.scoring import Scoring, scoring_metric
from pymldr.model.columns import doubtful_columns
from pymldr.model.folds import inner_folds, validation_of
from pymldr.model.options import USUAL_SCORING, TrainOptions, tunes_thresholds
from pymldr.model.parts import ModelParts
from pymldr.model.profile import Profile
from pymldr.model.roles import Roles, inputs_of
from pymldr.model_selection.cutoffs import label_thresholds, merit
from pymldr.model_selection.out_of_fold import CrossValidation, OutOfFold, cross_predict
from pymldr.model_selection.thresholds import threshold_metric

_MIN_COUNT = 10  # of a label's rows, for a threshold of its own
_MIN_COLUMN_GAIN = 0.004
_MAX_ROWS_FOR_COLUMNS = 20_000  # beyond them a column of noise does little harm, and each trial is slow


@dataclass(frozen=True, eq=False)
class Fit:
    """The parts, and what their assessment goes on from. `held_out` is there if it was needed for them."""

    parts: ModelParts
    validation: CrossValidation
    learner: Learner  # as it was before the last fit
    held_out: OutOfFold | None


def fit(data: Data, options: TrainOptions, roles: Roles, n_jobs: int | None = None, *, with_folds: bool = False) -> Fit:
    started = time.monotonic()
    seed = options.random_state
    learner = _named_learner(options, n_jobs)
    inputs = inputs_of(learner)
    examples = roles.examples(data, inputs)
    needs_folds = options.cv is not None and (tunes_thresholds(options) or (with_folds and len(data) > 1))
    if needs_folds or (learner is not None and capabilities_of(learner).groups):
        examples = examples.with_twins()
    if learner is not None:
        refuse_unsuited(learner, examples)
    folds = []
    if isinstance(learner, AutoEnsemble):
        folds = search_folds(learner.cv, examples, seed)
    elif needs_folds:
        folds = inner_folds(examples, options)
    validation = validation_of(examples, folds, inputs, options)

    held_out = None
    notes: list[str] = []
    if learner is None:
        validation, default, notes = _chosen(validation, options, roles, n_jobs)
        learner = default.choice.build(seed, n_jobs)
        held_out = default.held_out
    elif tunes_thresholds(options):
        threshold_metric("train", threshold_scoring(options), learner)
        held_out = cross_predict(learner, validation, n_jobs=jobs_for_folds(learner, n_jobs))
    thresholds = None if held_out is None else thresholds_for(options, held_out.comparison)
    if thresholds is not None:
        name = scoring_metric(threshold_scoring(options))[0].name
        notes.append(f"Tuned the thresholds for {name} on {counted(len(folds), 'inner fold')}.")

    # It comes before the last fit, so that a time budget counts it.
    profile = Profile.of(validation.examples.table) if with_folds else None
    if isinstance(learner, AutoEnsemble):
        fitted = seeded(learner, seed)
        held_out, validation = fit_on_folds(fitted, validation, started)
    else:
        fitted = fit_learner(learner, validation.whole.examples)
    preparation = validation.whole.transform
    assert isinstance(preparation, Preparation)
    template = _template(data, preparation)
    frequencies = Frequencies.of(data.labels)
    parts = ModelParts(template, preparation, fitted, thresholds, frequencies, (*notes, *roles.notes), profile=profile)
    return Fit(parts, validation, learner, held_out)


def thresholds_for(options: TrainOptions, held_out: Comparison) -> np.ndarray:
    return label_thresholds(held_out, *scoring_metric(threshold_scoring(options)), _MIN_COUNT)


def threshold_scoring(options: TrainOptions) -> Scoring:
    """A learner may be chosen by a metric that no threshold moves."""
    scoring = options.scoring or USUAL_SCORING
    return USUAL_SCORING if options.learner is None and scoring_metric(scoring)[0].formula is None else scoring


def default_learner(validation: CrossValidation, scoring: Scoring, seed: int, n_jobs: int | None) -> DefaultLearner:
    examples, preparation = validation.whole
    assert isinstance(preparation, Preparation)
    firsts = first_choices(examples.X, examples.labels.shape[1], has_words=preparation.has_words)
    return Chooser(validation, partial(_merit, scoring), seed, n_jobs).choose(firsts)


def with_jobs(learner: Learner, n_jobs: int | None) -> Learner:
    if n_jobs is not None and hasattr(learner, "set_params") and getattr(learner, "n_jobs", 0) is None:
        learner.set_params(n_jobs=n_jobs)
    return learner


def jobs_for_folds(learner: Learner, n_jobs: int | None) -> int | None:
    return n_jobs if capabilities_of(learner).any_process and not hasattr(learner, "n_jobs") else 1


def _named_learner(options: TrainOptions, n_jobs: int | None) -> Learner | None:
    learner = options.learner
    if options.time_budget is not None:
        cv = 3 if options.cv == "auto" else options.cv
        learner = AutoEnsemble(time_budget=options.time_budget, scoring=options.scoring or USUAL_SCORING, cv=cv)
    return None if learner is None else with_jobs(seeded(learner, options.random_state), n_jobs)


def _chosen(
    validation: CrossValidation, options: TrainOptions, roles: Roles, n_jobs: int | None
) -> tuple[CrossValidation, DefaultLearner, list[str]]:
    """The default learner, on the columns that do it no harm."""
    scoring = options.scoring or USUAL_SCORING
    name = scoring_metric(scoring)[0].name
    default = default_learner(validation, scoring, options.random_state, n_jobs)
    harmful = []
    may_choose = not roles.are_named and len(validation.examples) <= _MAX_ROWS_FOR_COLUMNS
    for column in doubtful_columns(validation.examples) if may_choose else ():
        table = validation.examples.table
        others = table.take([place for place, each in enumerate(table.attributes) if each.name != column])
        if options.text is not None and not others.texts:
            continue
        without = validation_of(replace(validation.examples, X=others), list(validation.folds), "numbers", options)
        held_out = cross_predict(default.choice.build(options.random_state, n_jobs), without)
        gain = _merit(scoring, held_out.comparison) - _merit(scoring, default.held_out.comparison)
        if gain > _MIN_COLUMN_GAIN + 1 / len(held_out.rows):  # one row may be luck
            harmful.append(column)
            validation = without
            default = default._replace(held_out=held_out)
    if harmful:
        default = default_learner(validation, scoring, options.random_state, n_jobs)
    notes = [f"Chose {default.choice}, the best in {name} of {counted(default.n_tried, 'setting')} on inner folds."]
    if harmful:
        notes.append(f"Left out {listing(harmful)}, which lowered {name} on inner folds.")
    return validation, default, notes


def _merit(scoring: Scoring, held_out: Comparison) -> float:
    return merit(held_out, *scoring_metric(scoring))


def _template(data: Data, preparation: Preparation) -> Template:
    """It knows the other columns by name and kind, and holds none of their values."""
    learned = {each.name for each in preparation.features}
    schema = without_values(data.schema, preparation.features)
    options = {name: value for name, value in data.read_options.items() if name != "features"}
    return Template(schema, options, frozenset(schema.feature_names) - learned, keeps_columns=True)
