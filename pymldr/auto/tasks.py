"""What the workers do: try a configuration, refit one, and cross-validate a fusion."""

import copy
import time
import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

import numpy as np

from pymldr.auto.calibration import calibration
from pymldr.auto.member import FittedMember, scores_itself
from pymldr.auto.objective import Objective
from pymldr.auto.space import Configuration
from pymldr.auto.start import Split
from pymldr.auto.table import SearchTable
from pymldr.ensembles.fusion import Average, Fusion
from pymldr.learning.features import take_rows
from pymldr.learning.sandbox import time_limit
from pymldr.learning.seeding import draw_seed
from pymldr.model_selection.splitters import folds

_RESAMPLES = 40
_FUSION_FOLDS = 5
_FIRST_FOLD_SLACK = 1.4


@dataclass(frozen=True)
class Problem:
    table: SearchTable
    objective: Objective
    splits: list[Split]
    rows_are_independent: bool
    held_out: np.ndarray  # the rows that some split holds out
    fusion_splits: list[Split]  # of those rows
    seed: int

    @classmethod
    def of(
        cls,
        table: SearchTable,
        objective: Objective,
        splits: list[Split],
        cv: Any,
        groups: Any,
        rng: np.random.Generator,
    ) -> "Problem":
        y = table.truth if table.is_multi_label else table.truth.argmax(axis=1)
        held_out = np.unique(np.concatenate([test for _, test in splits]))
        groups = None if groups is None else groups[held_out]
        n_folds = min(_FUSION_FOLDS, len(held_out if groups is None else np.unique(groups)))
        fusion_splits = folds(n_folds, y[held_out], y[held_out], draw_seed(rng), groups)
        return cls(table, objective, splits, cv is None and groups is None, held_out, fusion_splits, draw_seed(rng))

    @property
    def truth(self) -> np.ndarray:
        """Of the held-out rows."""
        return self.table.truth[self.held_out]


def splits_of(X: Any, y: Any, cv: Any, groups: Any, seed: int) -> list[Split]:
    n_rows = X.shape[0]
    usual = min(3 if 8000 < n_rows <= 100_000 else 5, n_rows if groups is None else len(np.unique(groups)))
    splits = folds(usual if cv is None else cv, X, y, seed, groups)
    return splits[:1] if cv is None and n_rows > 100_000 else splits


@dataclass(frozen=True)
class Outcome:
    """Of a configuration, on the held-out rows."""

    scores: np.ndarray  # calibrated
    predicted: np.ndarray
    calibration: Callable[[np.ndarray], np.ndarray]
    value: float
    values_without_fold: np.ndarray  # on the training rows of each fusion split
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
    table, start = problem.table, time.perf_counter()
    if problem.rows_are_independent and scores_itself(configuration):
        raw = FittedMember(table, configuration, scoring_itself=True).learner.held_out_scores(table.truth)[
            problem.held_out
        ]
        refit_seconds = time.perf_counter() - start
    else:
        sums, counts = np.zeros(table.truth.shape), np.zeros((table.n_rows, 1))
        for place, (train, test) in enumerate(problem.splits):
            # If the first fold is too slow, so are all together.
            with time_limit(seconds * _FIRST_FOLD_SLACK / len(problem.splits) if seconds and not place else None):
                sums[test] += FittedMember(table, configuration, train).scores(
                    table.X[test], take_rows(table.raw, test)
                )
            counts[test] += 1
        raw = sums[problem.held_out] / counts[problem.held_out]
        growth = table.n_rows / np.mean([len(train) for train, _ in problem.splits])
        refit_seconds = (time.perf_counter() - start) / len(problem.splits) * growth**1.3
    if not np.isfinite(raw).all():
        raise ValueError("some of its scores are not numbers")
    return outcome_of(problem, raw, start, refit_seconds)


def outcome_of(
    problem: Problem, raw: np.ndarray, start: float, refit_seconds: float, *, calibrated: bool = False
) -> Outcome:
    objective, truth = problem.objective, problem.truth
    calibrate: Any = np.asarray if calibrated else calibration(raw.clip(0, 1), truth, objective.is_multi_label)
    scores = calibrate(raw.clip(0, 1))
    predicted = objective.decide(scores, objective.cutoffs(truth, scores))
    parts = [objective.value(truth[rows], scores[rows], predicted[rows]) for rows, _ in problem.fusion_splits]
    value = objective.value(truth, scores, predicted)
    return Outcome(
        scores.astype(np.float32),
        predicted,
        calibrate,
        value,
        np.array(parts),
        time.perf_counter() - start,
        refit_seconds,
    )


@quietly()
def refit(problem: Problem, seconds: float | None, configuration: Configuration) -> FittedMember:
    return FittedMember(problem.table, configuration)


@quietly()
def judge(
    problem: Problem, seconds: float | None, fusion: Fusion, profiles: np.ndarray, weights: np.ndarray
) -> Verdict:
    """`weights` has a row for each fusion split, which is 0 for the members that were not selected without it."""
    objective, truth = problem.objective, problem.truth
    support, predicted = np.zeros(truth.shape), np.zeros(truth.shape, bool)
    for (train, test), own in zip(problem.fusion_splits, weights, strict=True):
        members = profiles[:, own > 0]
        rule = fitted(fusion, own[own > 0], members[train], truth[train], objective.is_multi_label)
        support[test] = rule.predict_proba(members[test])
    if objective.metric.needs == "predictions":
        for train, test in problem.fusion_splits:
            predicted[test] = objective.decide(support[test], objective.cutoffs(truth[train], support[train]))
    rng = np.random.default_rng(problem.seed)
    samples = (rng.integers(len(truth), size=len(truth)) for _ in range(_RESAMPLES))
    resampled = [objective.value(truth[rows], support[rows], predicted[rows]) for rows in samples]
    return Verdict(objective.value(truth, support, predicted), np.array(resampled), objective.cutoffs(truth, support))


def fitted(
    fusion: Fusion, weights: Sequence[float] | np.ndarray, profiles: np.ndarray, truth: np.ndarray, is_multi_label: bool
) -> Fusion:
    rule = Average(weights=np.asarray(weights)) if isinstance(fusion, Average) else copy.copy(fusion)
    if is_multi_label:
        return rule.fit(profiles, truth)
    return rule.fit(profiles, truth.argmax(axis=1), classes=np.arange(truth.shape[1]))
