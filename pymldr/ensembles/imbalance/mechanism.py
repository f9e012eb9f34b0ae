"""The one mechanism of the four ensembles, for one binary target."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from sklearn.base import clone

from pymldr.ensembles.imbalance import weights
from pymldr.learning.members import Member, positives
from pymldr.learning.seeding import draw_seed, seeded

_FEWEST_MAJORITY_ROWS = 4  # three neighbours and the row itself


@dataclass(frozen=True)
class Blueprint:
    estimators: tuple[Any, ...]
    metric_learner: Any
    ratios: np.ndarray
    n_estimators: int
    is_hard: bool
    weighting: str
    k: Any
    variance: Any
    validation_size: float
    refit: bool

    @property
    def needs_validation(self) -> bool:
        return "asset" in self.weighting or (self.weighting == "gaussian" and self.variance == "auto")


class WeakLearner:
    """The mean of one or more classifiers on one subsample, behind a metric learned on the same."""

    def __init__(self, X: Any, is_minority: np.ndarray, recipe: Blueprint, rows: np.ndarray, seed: int) -> None:
        X, y = X[rows], is_minority[rows]
        self._metric = recipe.metric_learner and seeded(recipe.metric_learner, seed).fit(X, y)
        mapped, self._is_hard = self._mapped(X), recipe.is_hard
        self._members = [Member(mapped, y, _fitting(each, len(rows)), seed) for each in recipe.estimators]

    def score(self, X: Any) -> np.ndarray:
        score = positives(self._members, self._mapped(X)).mean(axis=1)
        return score >= 0.5 if self._is_hard else score

    def _mapped(self, X: Any) -> Any:
        return X if self._metric is None else self._metric.transform(X)


def _fitting(estimator: Any, n_rows: int) -> Any:
    """A subsample may have fewer rows than a classifier wants neighbours."""
    return (
        clone(estimator).set_params(n_neighbors=n_rows) if getattr(estimator, "n_neighbors", 0) > n_rows else estimator
    )


class RatioEnsemble:
    """An ensemble of weak learners at each ratio of majority to minority rows, and their weighted mean."""

    def __init__(
        self, X: Any, y: np.ndarray, recipe: Blueprint, rng: np.random.Generator, each: Callable[..., Any]
    ) -> None:
        self._recipe, self._minority_value = recipe, 2 * y.sum() <= len(y)
        is_minority = y == self._minority_value
        self.weights = np.full(len(recipe.ratios), 1 / len(recipe.ratios))
        self.k, self.variance = (np.nan if value == "auto" else value for value in (recipe.k, recipe.variance))
        self._learners: list[WeakLearner] = []
        if not is_minority.any():
            return
        held_out = np.zeros(len(y), bool)
        if recipe.needs_validation and is_minority.sum() > 1:
            for rows in (np.flatnonzero(is_minority), np.flatnonzero(~is_minority)):
                held_out[
                    rng.choice(
                        rows, np.clip(round(recipe.validation_size * len(rows)), 1, len(rows) - 1), replace=False
                    )
                ] = True
        self._learners = self._fitted(X, is_minority, ~held_out, rng, each)
        if held_out.any():
            self._weigh(self._ratio_scores(X[np.flatnonzero(held_out)]), is_minority[held_out])
            if recipe.refit:
                self._learners = self._fitted(X, is_minority, np.ones(len(y), bool), rng, each)
        elif recipe.weighting == "gaussian" and recipe.variance != "auto":
            self.weights = weights.gaussian_weights(recipe.ratios, recipe.variance)

    def positive(self, X: Any) -> np.ndarray:
        minority = np.clip(self.weights @ self._ratio_scores(X), 0, 1) if self._learners else np.zeros(X.shape[0])
        return minority if self._minority_value else 1 - minority

    def _fitted(
        self, X: Any, is_minority: np.ndarray, usable: np.ndarray, rng: np.random.Generator, each: Callable[..., Any]
    ) -> list[WeakLearner]:
        minority, majority = np.flatnonzero(usable & is_minority), np.flatnonzero(usable & ~is_minority)
        sizes = np.minimum(
            len(majority), np.maximum(_FEWEST_MAJORITY_ROWS, np.rint(self._recipe.ratios * len(minority)))
        )
        tasks = [
            (np.append(minority, rng.choice(majority, size, replace=False)), draw_seed(rng))
            for size in np.repeat(sizes.astype(int), self._recipe.n_estimators)
        ]
        return each(WeakLearner, (X, is_minority, self._recipe), tasks)

    def _ratio_scores(self, X: Any) -> np.ndarray:
        """Ratios × rows."""
        scores = np.zeros((len(self._recipe.ratios), X.shape[0]))
        for place, learner in enumerate(self._learners):
            scores[place // self._recipe.n_estimators] += learner.score(X)
        return scores / self._recipe.n_estimators

    def _weigh(self, scores: np.ndarray, is_minority: np.ndarray) -> None:
        recipe = self._recipe
        if recipe.weighting == "gaussian":
            grid = weights.VARIANCE_GRID
            candidates = np.array([weights.gaussian_weights(recipe.ratios, variance) for variance in grid])
        else:
            grid = weights.K_GRID if recipe.k == "auto" else np.array([recipe.k])
            by_row = 1 / np.bincount(is_minority)[is_minority * 1] if recipe.weighting == "balanced_asset" else 1.0
            candidates = np.array([weights.asset_weights((scores >= 0.5) == is_minority, k, by_row) for k in grid])
        best = weights.best_weights(candidates, scores, is_minority)
        self.weights = candidates[best]
        setattr(self, "variance" if recipe.weighting == "gaussian" else "k", float(grid[best]))
