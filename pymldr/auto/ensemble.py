"""The chosen members, refitted on all rows, with their fusion and cutoffs."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from pymldr.auto.combination import Candidate, profiles_of
from pymldr.auto.objective import Objective
from pymldr.auto.search import Trial
from pymldr.auto.tasks import fitted, quietly
from pymldr.core.arrays import Matrix
from pymldr.ensembles.fusion import Average
from pymldr.learning.features import take_rows

_CELLS_AT_ONCE = 2**22


class Ensemble:
    """A member that was not refitted is left out; the others are then averaged, as the fusion was chosen for all."""

    def __init__(
        self,
        candidate: Candidate,
        pool: list[Trial],
        models: Mapping[int, Any],
        truth: np.ndarray,
        objective: Objective,
    ) -> None:
        places = [place for place in candidate.selection.members if pool[place].number in models]
        self.n_left_out = len(candidate.selection.members) - len(places)
        self.trials, self.objective = [pool[place] for place in places], objective
        self.models = {each.number: models[each.number] for each in self.trials}
        self.weights = candidate.selection.weights[places] / candidate.selection.weights[places].sum()
        profiles, method = profiles_of(self.trials), Average() if self.n_left_out else candidate.fusion
        with quietly():
            self.fusion = fitted(method, self.weights, profiles, truth, objective.is_multi_label)
        self.held_out: Any = self.fusion.predict_proba(profiles) if isinstance(self.fusion, Average) else None
        if self.held_out is not None:
            self.cutoffs = objective.cutoffs(truth, self.held_out)
        else:  # on its own training rows a trained fusion is too sure of itself
            self.cutoffs = candidate.verdict.cutoffs

    def cross_fitted(self, truth: np.ndarray) -> np.ndarray:
        """Its scores of the held-out rows. A trained fusion scores each third of them after a fit on the others."""
        if self.held_out is not None:
            return self.held_out
        profiles, scores = profiles_of(self.trials), np.empty(truth.shape)
        for own in np.arange(len(truth)) % 3 == np.arange(3)[:, None]:
            with quietly():
                fusion = fitted(self.fusion, self.weights, profiles[~own], truth[~own], self.objective.is_multi_label)
                scores[own] = fusion.predict_proba(profiles[own])
        return scores

    def scores(self, X: Matrix, raw: Any) -> np.ndarray:
        step = max(1, _CELLS_AT_ONCE // (len(self.trials) * self.objective.n_outputs))
        parts = [slice(start, start + step) for start in range(0, X.shape[0], step)]
        return np.vstack([self.fusion.predict_proba(self._profiles(X[part], take_rows(raw, part))) for part in parts])

    def _profiles(self, X: Matrix, rows: Any) -> np.ndarray:
        raw = [np.nan_to_num(self.models[each.number].scores(X, rows)).clip(0, 1) for each in self.trials]
        return np.stack(
            [each.outcome.calibration(scores) for each, scores in zip(self.trials, raw, strict=True)], axis=1
        )
