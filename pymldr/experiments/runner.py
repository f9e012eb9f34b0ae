"""Estimators × data sets × folds × seeds."""

import itertools
from collections.abc import Iterable, Mapping, Sequence
from os import PathLike
from typing import Any, NamedTuple

import numpy as np
from tqdm import tqdm

from pymldr.core.errors import PymldrWarning, counted, show, warn
from pymldr.experiments.fingerprint import fingerprint
from pymldr.experiments.problems import Measured, Problem
from pymldr.experiments.results import Results
from pymldr.experiments.store import Store
from pymldr.learning.parallel import Workers
from pymldr.learning.parameters import ESTIMATOR, FOLDS, SEQUENCE, check_values, whole
from pymldr.metrics.registry import metric_suggestion
from pymldr.metrics.scoring import scoring_metric
from pymldr.mld import MLD


class _Cell(NamedTuple):
    dataset: str
    estimator: str
    fold: int
    seed: int


def compare(
    estimators: Mapping[str, Any] | Sequence[Any],
    datasets: Mapping[str, Any] | Sequence[MLD] | MLD,
    *,
    cv: Any = 5,
    seeds: int | Sequence[int] = 1,
    metrics: Iterable[Any] | str | None = None,
    store: str | PathLike[str] | None = None,
    random_state: int = 0,
    n_jobs: int | None = None,
    progress: bool = False,
) -> Results:
    """Cross-validate each estimator on each data set, all on the same splits. A cell that fails is recorded.

    Parameters
    ----------
    estimators
        By name, or a list, which takes the classes' names.
    datasets
        MLDs, or by name MLDs and pairs (X, y), where y is a label table or a class for each row. Two MLDs
        (train, test) keep their split, whatever `cv` is.
    cv
        The number of stratified folds, or a splitter.
    seeds
        How many, or which. Each fold is fitted once with each, as every `random_state` that is None.
    metrics
        Names or `pymldr.metrics.scorer` objects. By default all that apply.
    store
        A folder in which each cell is saved as it finishes. A rerun computes only what is missing, failed or changed.
    random_state
        Decides the folds when `cv` is a number.
    """
    learners = _named(estimators, "estimator", lambda each: type(each).__name__)
    check_values("compare", {f"the estimator {name!r}": (each, ESTIMATOR) for name, each in learners.items()})
    check_values(
        "compare", {"cv": (cv, FOLDS), "seeds": (seeds, whole(1) | SEQUENCE), "random_state": (random_state, whole(0))}
    )
    named = _named([datasets] if isinstance(datasets, MLD) else datasets, "data set", _name_of_data)
    problems = {name: Problem.of(name, data) for name, data in named.items()}
    seed_list = list(dict.fromkeys(map(int, seeds))) if isinstance(seeds, Iterable) else list(range(seeds))
    asked = None if metrics is None else [metrics] if isinstance(metrics, str) else list(metrics)
    wanted = {name: _measured(problem, asked) for name, problem in problems.items()}
    splits = {name: problem.splits(cv, random_state) for name, problem in problems.items()}

    keys = _keys(learners, problems, splits, seed_list)
    lower = {c: problems[d].metrics()[n].minimize for d, each in wanted.items() for c, (n, _) in each.items()}
    run = {
        "metrics": {column: "lower" if is_loss else "higher" for column, is_loss in lower.items()},
        "cells": [cell._asdict() | {"key": key} for cell, key in keys.items()],
    }
    saved = None if store is None else Store(store)
    outcomes = {}
    if saved:
        saved.start(run)
        found = {key: saved.load(key) for key in keys.values()}
        outcomes = {
            key: each
            for cell, key in keys.items()
            if (each := found[key]) and wanted[cell.dataset].keys() <= each["metrics"].keys()
        }

    # All the usual metrics are kept, so that asking for others later needs no new fit.
    measured = {name: {**_measured(problem, None), **wanted[name]} for name, problem in problems.items()}
    pending = {key: cell for cell, key in keys.items() if key not in outcomes}
    if pending:
        with Workers((learners, problems, splits, measured), n_jobs) as workers:
            finished = workers.map(_run_cell, [tuple(cell) for cell in pending.values()], ordered=False)
            for cell, outcome in tqdm(finished, total=len(pending), disable=not progress, unit="fit"):
                outcomes[keys[cell]] = outcome
                if saved:
                    saved.save(keys[cell], cell._asdict() | outcome)
    results = Results._of_run(run, outcomes)
    if len(failures := results.failures):
        first = failures.iloc[0]
        warn(
            f"{len(failures):,} of {counted(len(keys), 'cell')} failed, the first being {first['estimator']} on "
            f"{first['dataset']}: {first['error']} (the results' failures table has them all).",
            PymldrWarning,
        )
    return results


def _run_cell(learners: Any, problems: Any, splits: Any, measured: Any, *position: Any) -> tuple[_Cell, dict[str, Any]]:
    cell = _Cell(*position)
    train, test = splits[cell.dataset][cell.fold]
    try:
        return cell, problems[cell.dataset].outcome(
            learners[cell.estimator], cell.seed, train, test, measured[cell.dataset]
        )
    except Exception as error:
        wants_classes = problems[cell.dataset].y.ndim == 2 and "y should be a 1d array" in str(error)  # scikit-learn's
        advice = " It learns one label at a time; wrap it in BinaryRelevance." if wants_classes else ""
        return cell, {"metrics": {}, "fit_seconds": None, "error": f"{type(error).__name__}: {error}{advice}"}


def _keys(
    learners: Mapping[str, Any], problems: Mapping[str, Problem], splits: Any, seeds: list[int]
) -> dict[_Cell, str]:
    """A key depends on all that decides the cell's result, and not on what anything is called."""
    of_learner, keys = {name: fingerprint(each) for name, each in learners.items()}, {}
    for dataset, problem in problems.items():
        of_data = fingerprint(problem.X, problem.y, problem.encoder, Problem)
        for fold, rows in enumerate(splits[dataset]):
            of_fold = fingerprint(of_data, [np.asarray(part, np.int64) for part in rows])
            for estimator, seed in itertools.product(learners, seeds):
                keys[_Cell(dataset, estimator, fold, seed)] = fingerprint(of_learner[estimator], of_fold, seed)
    return keys


def _measured(problem: Problem, asked: list[Any] | None) -> Measured:
    known, measured = problem.metrics(), {}
    for each in known if asked is None else asked:
        name, options = (each, {}) if isinstance(each, str) else (scoring_metric(each)[0].name, scoring_metric(each)[1])
        if name not in known:
            kind = "multi-label data" if problem.y.ndim == 2 else "a target of classes"
            raise ValueError(f"there is no metric {show(name)} for {kind}; {metric_suggestion(name, known)}")
        settings = ", ".join(
            f"{key}={fingerprint(value)[:8] if callable(value) else value!r}" for key, value in options.items()
        )
        measured[f"{name}({settings})" if settings else name] = (name, options)
    return measured


def _named(things: Any, noun: str, name_of: Any) -> dict[str, Any]:
    pairs = (
        [(str(name), each) for name, each in things.items()]
        if isinstance(things, Mapping)
        else [(name_of(each), each) for each in things]
    )
    if not pairs or len(dict(pairs)) < len(pairs):
        raise ValueError(
            f"compare needs at least one {noun}, each with a name of its own; pass a dict of them by name."
        )
    return dict(pairs)


def _name_of_data(data: Any) -> str:
    if not isinstance(data, MLD):
        raise TypeError("only MLDs have names of their own; pass other data sets as a dict, such as {'iris': (X, y)}.")
    return data.name
