"""The R package's calls that compare learners."""

from collections.abc import Iterator
from contextlib import suppress
from typing import Any

import numpy as np
import pandas as pd

from pymldr.core.messages import worded
from pymldr.r.learning import estimator
from pymldr.r.messages import R
from pymldr.r.pictures import pixels

_FROM_ONE = ("fold", "row")


class _GivenFolds:
    """A splitter of R's folds: the test rows of each, from 1."""

    def __init__(self, tests: list[Any]) -> None:
        self._tests = [np.atleast_1d(each) for each in tests]

    def get_n_splits(self, *_: Any) -> int:
        return len(self._tests)

    def split(self, X: Any, y: Any = None, groups: Any = None) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        rows = np.arange(X.shape[0])
        is_whole = all(test.dtype.kind == "i" for test in self._tests)
        times = np.unique(np.concatenate(self._tests), return_counts=True) if is_whole and self._tests else None
        # A row that is in over half of the folds shows that they list the training rows.
        if times is None or not np.array_equal(times[0], rows + 1) or len(self._tests) < 2 * times[1].max():
            raise ValueError(
                f"cv must list each fold's test rows, which between them are the rows 1 to {len(rows):,}; "
                "folds_mld() gives such a list for one data set."
            )
        for fold, test in enumerate(self._tests, 1):
            is_tested = np.isin(rows + 1, test)
            if groups is not None and np.isin(groups[is_tested], groups[~is_tested]).any():
                raise ValueError(f"fold {fold} of cv parts a group; give group to folds_mld() too.")
            yield rows[~is_tested], rows[is_tested]


def compare(learners: dict[str, Any], datasets: dict[str, Any], seed: int, sampler: Any = None, **options: Any) -> Any:
    from pymldr import experiments

    made = {name: estimator(each) for name, each in learners.items()}
    if isinstance(options.get("cv"), list):
        options["cv"] = _GivenFolds(options["cv"])
    return experiments.compare(made, datasets, random_state=seed, sampler=estimator(sampler), **options)


def stored_seed(store: str) -> int | None:
    from pymldr.experiments.store import Store

    with suppress(FileNotFoundError):
        return Store(store).run().get("random_state")
    return None


def read(store: str) -> Any:
    from pymldr.experiments import read_results

    return read_results(store)


def parts(results: Any) -> dict[str, Any]:
    cells = results.cells.astype({"fit_seconds": float, "predict_seconds": float, "error": object})
    chosen = [", ".join(f"{name}={each}" for name, each in own.items()) for own in cells["parameters"]]
    tables = {"frame": results.frame, "cells": cells.assign(parameters=chosen), "pooled": results.pooled}
    tables["failures"] = results.failures.astype({"error": object})
    notes = pd.Series([worded(note, R) for note in results.notes], dtype=object).to_numpy()
    return {name: _for_r(table) for name, table in tables.items()} | {
        "better": pd.Series(results._better),
        "notes": notes,
        "text": worded(results, R),
    }


def rebuilt(frame: pd.DataFrame, cells: pd.DataFrame, pooled: pd.DataFrame, better: dict[str, str]) -> Any:
    """After saveRDS. It has every figure, but no predictions."""
    from pymldr.experiments import Results

    results = Results(frame.assign(fold=frame["fold"] - 1), cells.assign(fold=cells["fold"] - 1), better)
    results.pooled = pooled
    return results


def ask(results: Any, what: str, **options: Any) -> Any:
    """A table, a test or a picture."""
    if what == "plot":
        return pixels(lambda: results.plot(**options))
    found = {name: getattr(results, name) for name in _QUESTIONS}[what](**options)
    if what == "friedman":
        return vars(found)
    if what == "predictions":  # R has no index, so the rows must line up with the data's as they are
        found = found.sort_index(level=["seed", "row"])
    if what == "folds":
        return [each + 1 for each in found]
    return _for_r(found) if isinstance(found, pd.DataFrame) else found


_QUESTIONS = (
    "table",
    "significance",
    "wins",
    "t_test",
    "bayesian",
    "friedman",
    "to_latex",
    "to_markdown",
    "folds",
    "predictions",
)


def _for_r(table: pd.DataFrame) -> pd.DataFrame:
    counted = [name for name in _FROM_ONE if name in table.index.names or (name == "fold" and "estimator" in table)]
    table = table.reset_index(drop=table.index.names == [None])
    return table.assign(**{name: table[name] + 1 for name in counted if name in table})
