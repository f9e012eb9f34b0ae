"""What the workers do: try a configuration, refit one, and cross-validate a fusion."""

import copy
import time
import warnings
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from pymldr.auto.member import learner_of, on_labels, with_sampler
from pymldr.auto.objective import Objective
from pymldr.auto.shape import Shape
from pymldr.auto.space import Configuration
from pymldr.auto.start import columns_of
from pymldr.classifiers.calibration import calibration
from pymldr.core.arrays import dense
from pymldr.core.capabilities import Learner
from pymldr.ensembles.fusion import Average, Fusion
from pymldr.learning.adapter import fit_learner
from pymldr.learning.sandbox import time_limit
from pymldr.model_selection.folds import Fold
from pymldr.model_selection.out_of_fold import CrossValidation, OutOfFold, cross_predict

_RESAMPLES = 40
_FIRST_FOLD_SLACK = 1.4


@dataclass(frozen=True, eq=False)
class Problem:
    """`held_out` has each row that a trial scores, once."""

    encodings: Mapping[str, CrossValidation]
    labels: np.ndarray | None  # those that are searched for, if not all
    shape: Shape
    objective: Objective
    held_out: OutOfFold
    fusion_folds: list[Fold]  # of those rows
    seed: int

    @cached_property
    def truth(self) -> np.ndarray:
        return columns_of(self.held_out.comparison.truth, self.labels)

    def folds_for(self, configuration: Configuration) -> CrossValidation:
        return with_sampler(on_labels(self.encodings[configuration.encoding], self.labels), configuration)


@dataclass(frozen=True)
class Outcome:
    """Of a configuration, on the held-out rows."""

    scores: np.ndarray  # calibrated
    predicted: np.ndarray
    calibration: Callable[[np.ndarray], np.ndarray]
    value: float
    values_without_fold: np.ndarray  # on the training rows of each fusion fold
    seconds: float
    refit_seconds: float  # a guess


@dataclass(frozen=True)
class Verdict:
    """Of an ensemble, on rows that neither chose its members nor fitted its fusion or cutoffs."""

    value: float
    resampled_values: np.ndarray  # on the same bootstrap samples for every ensemble
    cutoffs: np.ndarray


@contextmanager
def quietly() -> Iterator[None]:
    """A search tries bad settings on purpose; its leaderboard says how they did."""
    with warnings.catch_warnings(action="ignore"), np.errstate(all="ignore"):
        warnings.filterwarnings("error", "Training interrupted by user")  # scikit-learn's perceptron swallows Ctrl-C
        try:
            yield
        except UserWarning as warning:
            raise (warning.__context__ or warning) from None


@quietly()
def attempt(problem: Problem, seconds: float | None, configuration: Configuration) -> Outcome:
    learner = learner_of(configuration, problem.shape)
    validation = problem.folds_for(configuration)
    first, *rest = problem.held_out.places
    # If the first fold is too slow, so are all together.
    with time_limit(seconds * _FIRST_FOLD_SLACK / (1 + len(rest)) if seconds else None):
        held_out = cross_predict(learner, validation, [first])
    held_out = OutOfFold.joined([held_out, *(cross_predict(learner, validation, [place]) for place in rest)])
    growth = problem.shape.n_rows / len(validation.folds[first].train)
    refit_seconds = held_out.seconds / (1 + len(rest)) * growth**1.3
    return outcome_of(problem, dense(held_out.by_row().comparison.scores), held_out.seconds, refit_seconds)


def outcome_of(
    problem: Problem, raw: np.ndarray, seconds: float, refit_seconds: float, *, is_calibrated: bool = False
) -> Outcome:
    started = time.perf_counter()
    objective = problem.objective
    truth = problem.truth
    raw = objective.as_scores(raw)
    calibrate = np.asarray if is_calibrated else calibration(raw, truth, objective.is_multi_label)
    scores = calibrate(raw)
    predicted = objective.decide(scores, objective.cutoffs(truth, scores))
    parts = [objective.value(truth[rows], scores[rows], predicted[rows]) for rows, _ in problem.fusion_folds]
    value = objective.value(truth, scores, predicted)
    seconds += time.perf_counter() - started
    return Outcome(scores.astype(np.float32), predicted, calibrate, value, np.array(parts), seconds, refit_seconds)


@quietly()
def refit(problem: Problem, seconds: float | None, configuration: Configuration) -> Learner:
    return fit_learner(learner_of(configuration, problem.shape), problem.folds_for(configuration).whole.examples)


@quietly()
def judge(
    problem: Problem, seconds: float | None, fusion: Fusion, profiles: np.ndarray, weights: np.ndarray
) -> Verdict:
    objective = problem.objective
    truth = problem.truth
    support = cross_fused(problem, fusion, profiles, weights)
    predicted = np.zeros(truth.shape, bool)
    if objective.metric.needs == "predictions":
        for train, test in problem.fusion_folds:
            predicted[test] = objective.decide(support[test], objective.cutoffs(truth[train], support[train]))
    rng = np.random.default_rng(problem.seed)
    samples = (rng.integers(len(truth), size=len(truth)) for _ in range(_RESAMPLES))
    resampled = [objective.value(truth[rows], support[rows], predicted[rows]) for rows in samples]
    return Verdict(objective.value(truth, support, predicted), np.array(resampled), objective.cutoffs(truth, support))


@quietly()
def cross_fused(problem: Problem, fusion: Fusion, profiles: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """`weights` has a row for each fusion fold, which is 0 for the members that were not selected without it."""
    support = np.zeros(problem.truth.shape)
    for (train, test), own in zip(problem.fusion_folds, weights, strict=True):
        members = profiles[:, own > 0]
        rule = fit_fusion(fusion, own[own > 0], members[train], problem.truth[train], problem.objective)
        support[test] = rule.predict_proba(members[test])
    return support


def fit_fusion(
    fusion: Fusion, weights: np.ndarray, profiles: np.ndarray, truth: np.ndarray, objective: Objective
) -> Fusion:
    rule = Average(weights=weights) if isinstance(fusion, Average) else copy.copy(fusion)
    if objective.is_multi_label:
        return rule.fit(profiles, truth)
    return rule.fit(profiles, truth.argmax(axis=1), classes=np.arange(truth.shape[1]))
