"""Cross-validation that reports its progress and can be stopped at once. It gives what `compare` does."""

import threading
import warnings
from collections.abc import Sequence
from concurrent.futures import wait
from typing import Any

import pandas as pd

from pymldr.catalog import parse_estimator
from pymldr.experiments.problems import Problem
from pymldr.learning.sandbox import StoppableWorkers, described
from pymldr.mld import MLD
from pymldr.model_selection.splitters import folds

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
        self.failures: dict[str, str] = {}
        self._finished: dict[str, dict[str, float]] = {}

    def run(self) -> None:
        problem = Problem.of(self._mld.name, self._mld)
        splits = folds(self._n_folds, problem.X, problem.y, 0)
        self.total = len(self._names) * len(splits)
        with StoppableWorkers((problem,), 1, timed=True) as workers:
            for place, name in enumerate(self._names):
                self.current, outcomes = name, []
                for train, test in splits:
                    future = workers.submit(_fold, (parse_estimator(CLASSIFIERS[name][1]), train, test))
                    while not wait([future], 0.1).done or self.cancelled.is_set():
                        if self.cancelled.is_set():
                            return
                    if error := future.exception():
                        self.failures[name] = described(error)
                        break
                    outcomes.append(future.result())
                    self.done += 1
                else:
                    self._finished[name] = pd.DataFrame(outcomes).mean().to_dict()
                self.done = (place + 1) * len(splits)

    def table(self) -> pd.DataFrame:
        """The means of the classifiers that have finished all their folds."""
        return pd.DataFrame([{"classifier": name, **means} for name, means in self._finished.copy().items()])

    def code(self) -> str:
        calls = [f"    {name!r}: pymldr.{'.'.join(CLASSIFIERS[name])}," for name in self._finished.copy()]
        compare = f"results = pymldr.experiments.compare(classifiers, mld, cv={self._n_folds})"
        return "\n".join(["classifiers = {", *calls, "}", compare]) if calls else ""


def _fold(problem: Problem, seconds: None, estimator: Any, train: Any, test: Any) -> dict[str, float]:
    with warnings.catch_warnings(action="ignore"):
        outcome = problem.outcome(estimator, 0, train, test, {column: (name, {}) for name, column in METRICS.items()})
    return outcome["metrics"] | {"seconds a fit": outcome["fit_seconds"]}
