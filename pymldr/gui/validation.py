"""`compare`, reporting its progress, in a process that can be stopped at once."""

import threading
import warnings
from collections.abc import Sequence
from concurrent.futures import wait
from typing import Any

import pandas as pd

from pymldr.experiments.results import Results
from pymldr.experiments.runner import prepared_study
from pymldr.experiments.study import Plan, Study, failure
from pymldr.learning.sandbox import StoppableWorkers, described
from pymldr.mld import MLD
from pymldr.model.catalog import parse_estimator

# By name: the package and the call.
CLASSIFIERS = {
    "Binary relevance": ("classifiers", "BinaryRelevance()"),
    "Classifier chain": ("classifiers", "ClassifierChain()"),
    "Label powerset": ("classifiers", "LabelPowerset()"),
    "MLkNN": ("classifiers", "MLkNN()"),
    "RAkEL": ("ensembles", "RAkEL()"),
    "Ensemble of chains": ("ensembles", "ECC()"),
}
METRICS = {
    "macro_fmeasure": "macro F",
    "micro_fmeasure": "micro F",
    "subset_accuracy": "subset accuracy",
    "hamming_loss": "Hamming loss",
    "macro_auc": "macro AUC",
}


class Validation:
    def __init__(self, mld: MLD, names: Sequence[str], n_folds: int) -> None:
        self._mld, self._names, self._n_folds = mld, [name for name in CLASSIFIERS if name in names], n_folds
        if not self._names:
            raise ValueError("Choose at least one classifier.")
        self.done, self.total, self.current = 0, len(self._names) * n_folds, self._names[0]
        self.cancelled = threading.Event()
        self._study: Study | None = None

    def run(self) -> None:
        learners = {name: parse_estimator(CLASSIFIERS[name][1]) for name in self._names}
        self._study = study = prepared_study(
            learners, self._mld, cv=self._n_folds, metrics=list(METRICS), absent_labels="skip"
        )
        self.total = len(study.pending())
        with StoppableWorkers((study.plan,), 1, timed=True) as workers:
            for cell in study.pending():
                self.current, future = cell.estimator, workers.submit(_run, cell)
                while not wait([future], 0.1).done or self.cancelled.is_set():
                    if self.cancelled.is_set():
                        return
                error = future.exception()
                study.record(*(future.result() if error is None else (cell, failure(described(error)), None)))
                self.done += 1

    @property
    def results(self) -> Results | None:
        return None if self._study is None else self._study.results()

    @property
    def failures(self) -> dict[str, str]:
        failed = [] if (results := self.results) is None else results.failures[["estimator", "error"]].to_numpy()
        return {name: error for name, error in failed if error != "not run"}

    def table(self) -> pd.DataFrame:
        """The means of the classifiers that have finished all their folds."""
        if (results := self.results) is None:
            return pd.DataFrame()
        means = pd.DataFrame({column: results.table(name).iloc[0] for name, column in METRICS.items()}).dropna(
            how="all"
        )
        means["seconds a fit"] = (
            results.cells.astype({"fit_seconds": float}).groupby("estimator")["fit_seconds"].mean().reindex(means.index)
        )
        return means.rename_axis("classifier").reset_index()

    def code(self) -> str:
        calls = [f"    {name!r}: pymldr.{'.'.join(CLASSIFIERS[name])}," for name in self.table().get("classifier", ())]
        compare = f"results = pymldr.experiments.compare(classifiers, mld, cv={self._n_folds}, absent_labels='skip')"
        return "\n".join(["classifiers = {", *calls, "}", compare]) if calls else ""


def _run(plan: Plan, seconds: None, *cell: Any) -> Any:
    with warnings.catch_warnings(action="ignore"):
        return plan.run(*cell)
