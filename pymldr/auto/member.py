"""A configuration, fitted."""

from typing import Any

import numpy as np

from pymldr.auto.space import TRANSFORMATIONS, Configuration
from pymldr.auto.table import SearchTable
from pymldr.auto.treatment import Treatment, sampled
from pymldr.core.arrays import Matrix, dense
from pymldr.learning.features import input_kind, lone_text, take_rows
from pymldr.learning.members import Member
from pymldr.learning.seeding import draw_seed, seeded
from pymldr.metrics.outputs import label_scores


class FittedMember:
    """Its scores are probabilities, as rows × labels or rows × classes."""

    def __init__(
        self,
        table: SearchTable,
        configuration: Configuration,
        rows: np.ndarray | None = None,
        *,
        scoring_itself: bool = False,
    ) -> None:
        entry, rng = configuration.entry, np.random.default_rng(configuration.seed)
        X, truth = (table.X, table.truth) if rows is None else (table.X[rows], table.truth[rows])
        self._treatment, self._needs_dense, self._n_outputs = Treatment(), entry.needs_dense, table.n_outputs
        self._raw_kind = input_kind(configuration.estimator) if configuration.takes_raw_rows else None
        if self._raw_kind:
            X = self._raw(take_rows(table.raw, rows))
        else:
            X = self._treatment.fit_transform(X, truth, table.category_widths, configuration.treatment, rng)
            X, truth = sampled(X, truth, configuration.treatment.get("rows"), rng)
        X = dense(X) if self._needs_dense else X
        if entry.kind == "joint":
            self.learner = entry.build(table.is_multi_label, **configuration.settings).fit(X, truth, rng)
            if not scoring_itself:
                self.learner.forget_training()
        elif table.is_multi_label:
            estimator = entry.build(**configuration.settings)
            if configuration.transformation is not None:
                estimator = TRANSFORMATIONS[configuration.transformation](estimator)
            self.learner = seeded(estimator, draw_seed(rng)).fit(X, truth)
        else:
            self.learner = Member(X, truth.argmax(axis=1), entry.build(**configuration.settings), draw_seed(rng))

    def _raw(self, X: Any) -> Any:
        return lone_text(X) if self._raw_kind == "text" else X

    def scores(self, X: Matrix, raw: Any = None) -> np.ndarray:
        X = self._raw(raw) if self._raw_kind else self._treatment(X)
        X = dense(X) if self._needs_dense else X
        if not isinstance(self.learner, Member):
            return self.learner.scores(X) if hasattr(self.learner, "scores") else label_scores(self.learner, X)
        table = np.zeros((X.shape[0], self._n_outputs))
        table[:, self.learner.classes] = self.learner.probabilities(X)
        return table


def scores_itself(configuration: Configuration) -> bool:
    """Whether one fit on all rows gives held-out scores: not if a treatment reads the target or copies rows."""
    treatment = configuration.treatment
    untouched = treatment.get("features") != "best" and treatment.get("rows", "all") == "all"
    return untouched and (
        configuration.algorithm == "kernel ridge" or configuration.settings.get("sample", "all") != "all"
    )
