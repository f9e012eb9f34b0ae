"""What a comparison found."""

import itertools
from collections.abc import Iterable, Mapping, Sequence
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

import numpy as np
import pandas as pd

from pymldr.core.arrays import dense
from pymldr.core.docstrings import borrowing
from pymldr.core.errors import counted, listing, show, suggestion
from pymldr.core.messages import Message, Worded, Wording, worded
from pymldr.experiments import tables
from pymldr.experiments.run import Run
from pymldr.experiments.significance import Friedman, bayesian_signed_rank, corrected_t, friedman, holm, wilcoxon
from pymldr.experiments.store import Store
from pymldr.formats.files import suffix_among, write_whole
from pymldr.learning.parameters import NONE, Rule, check_values
from pymldr.metrics.registry import metric_suggestion

if TYPE_CHECKING:
    from matplotlib.axes import Axes

Metrics = str | Sequence[str] | None

_CELL = ["dataset", "estimator", "fold", "seed"]
_SHARE = Rule("a share between 0 and 1", lambda value: isinstance(value, float) and 0 < value < 1)
_TABLES_AND_TESTS = """
Parameters
----------
metric : str
    By default macro F if that was measured, else the first.
dataset : str
    Its name in the comparison.
control : str
    Take only the pairs with this estimator.
alpha : float
    The level of the critical difference.
"""


class Results(Worded):
    """What a comparison found. `compare` gives one.

    Attributes
    ----------
    frame : DataFrame
        The tidy table: dataset, estimator, fold, seed, metric, value.
    cells : DataFrame
        For each dataset, estimator, fold and seed: fit_seconds, the error if it failed or has not run, predict_seconds,
        the parameters that a search or `pymldr.train` chose, and the test_share of the split's rows.
    pooled : DataFrame
        The metrics of all folds' predictions taken together: dataset, estimator, seed, metric, value. Unlike a mean
        over folds, they do not depend on which labels a fold happens to lack.
    notes : list of str
        What was left out or is missing, and why.

    Examples
    --------
    >>> results = pymldr.experiments.compare(["MLkNN", "BRkNN"], pymldr.load("emotions"), cv=2, metrics="accuracy")
    >>> list(results.frame)
    ['dataset', 'estimator', 'fold', 'seed', 'metric', 'value']
    """

    def __init__(self, frame: pd.DataFrame, cells: pd.DataFrame, better: Mapping[str, str]) -> None:
        self.frame, self.cells, self._better = frame, cells, better
        self.pooled: pd.DataFrame = frame.iloc[:0].drop(columns="fold")
        self.notes: list[str] = []
        self._run = Run({"metrics": better, "cells": []}, {}, {})

    @classmethod
    def _of_run(cls, whole_run: Run) -> "Results":
        run, values, cells = whole_run.content, [], []
        shares = run.get("test_shares")
        for cell in run["cells"]:
            position = {name: cell[name] for name in _CELL}
            outcome = whole_run.outcomes.get(cell["key"]) or {"metrics": {}, "error": "not run"}
            share = shares[cell["dataset"]][cell["fold"]] if shares else np.nan
            cells.append(
                {
                    "fit_seconds": None,
                    "predict_seconds": None,
                    "parameters": {},
                    **outcome,
                    **position,
                    "test_share": share,
                }
            )
            measured = outcome["metrics"]
            values += [
                {**position, "metric": name, "value": measured[name]} for name in run["metrics"] if name in measured
            ]
        results = cls(
            pd.DataFrame(values, columns=[*_CELL, "metric", "value"]).astype({"value": float}),
            pd.DataFrame(
                cells, columns=[*_CELL, "fit_seconds", "error", "predict_seconds", "parameters", "test_share"]
            ),
            run["metrics"],
        )
        whole = ["dataset", "estimator", "seed"]
        pooled = {tuple(each[name] for name in whole): each["metrics"] for each in run.get("pooled", ())}
        in_order = results.cells[whole].drop_duplicates().itertuples(index=False, name=None)
        rows = [[*position, *pair] for position in in_order for pair in pooled.get(position, {}).items()]
        results.pooled = pd.DataFrame(rows, columns=[*whole, "metric", "value"]).astype({"value": float})
        results.notes, results._run = list(run.get("notes", ())), whole_run
        return results

    @property
    def failures(self) -> pd.DataFrame:
        """The cells without a result, each with its error."""
        return self.cells.loc[self.cells["error"].notna(), [*_CELL, "error"]]

    @borrowing(_TABLES_AND_TESTS)
    def table(
        self, metric: Metrics = None, *, statistic: Literal["mean", "median", "std", "pooled"] = "mean"
    ) -> pd.DataFrame:
        """Give a figure for each data set and estimator, over the folds and seeds.

        Parameters
        ----------
        metric : str or list of str, optional
            By default macro F if that was measured, else the first. With a list, the rows go by metric and then by data
            set.
        statistic : {"mean", "median", "std", "pooled"}, default="mean"
            The last is the mean over the seeds of the ``pooled`` figures.

        Returns
        -------
        DataFrame
            Data sets × estimators. It is NaN if a cell has no value, as the rest would mislead.

        Examples
        --------
        >>> results = pymldr.experiments.compare(["MLkNN", "BRkNN"], pymldr.load("emotions"), cv=2, metrics="accuracy")
        >>> results.table().round(1).to_dict("index")
        {'emotions': {'MLkNN': 0.5, 'BRkNN': 0.5}}
        """
        if not isinstance(metric, str | None):
            return pd.concat({each: self.table(each, statistic=statistic) for each in metric}, names=["metric"])
        frame, cells, how = self.frame, self.cells, statistic
        if statistic == "pooled":
            frame, cells, how = self.pooled, cells.drop_duplicates(["dataset", "estimator", "seed"]), "mean"
        values = frame[frame["metric"] == self._metric(metric)].groupby(_CELL[:2])["value"]
        due = cells.groupby(_CELL[:2]).size()
        whole = values.agg(how).reindex(due.index).where(values.count().reindex(due.index) == due)
        order = {name: pd.Index(self.cells[name].unique(), name=name) for name in _CELL[:2]}
        return whole.unstack().reindex(index=order["dataset"], columns=order["estimator"])

    @borrowing(_TABLES_AND_TESTS, wilcoxon)
    def significance(
        self, metric: str | None = None, *, control: str | None = None, method: Literal["exact", "normal"] = "exact"
    ) -> pd.DataFrame:
        """Test each pair of estimators over the data sets by `wilcoxon`, with Holm's correction.

        Returns
        -------
        DataFrame
            For each ``first`` and ``second``: the rank sums, ``p`` and ``p_holm``.

        Examples
        --------
        >>> emotions = pymldr.load("emotions")
        >>> datasets = {"first": emotions[:200], "second": emotions[200:400], "third": emotions[400:]}
        >>> results = pymldr.experiments.compare(["MLkNN", "BRkNN"], datasets, cv=2, metrics="accuracy")
        >>> list(results.significance())
        ['first', 'second', 'datasets', 'r_plus', 'r_minus', 'p', 'p_holm']
        """
        rows = [
            [*both, len(both), *wilcoxon(*both.to_numpy().T, minimize=self._minimize(metric), method=method)]
            for both in self._paired(metric, control, 2)
        ]
        tests = pd.DataFrame(rows, columns=["first", "second", "datasets", "r_plus", "r_minus", "p"])
        return tests.assign(p_holm=holm(tests["p"]))

    @borrowing(_TABLES_AND_TESTS)
    def t_test(
        self, metric: str | None = None, *, control: str | None = None, test_share: float | None = None
    ) -> pd.DataFrame:
        """Whether estimators differ on a single data set: the corrected resampled t-test (Nadeau and Bengio 2003).

        Parameters
        ----------
        metric : str, optional
            Its values on a fold are averaged over the seeds, which bring no new rows.
        control : str, optional
            Test only the pairs with this estimator.
        test_share : float, optional
            The share of a split's rows that are tested. By default the mean of the splits' own.

        Returns
        -------
        DataFrame
            For each ``dataset``, ``first`` and ``second``: the mean ``difference`` with its 95% interval from ``low``
            to ``high``, ``t``, ``p``, and ``p_holm`` among that data set's pairs. They are NaN if a fold has no value.

        Examples
        --------
        >>> learners = [pymldr.classifiers.MLkNN(), pymldr.classifiers.BRkNN()]
        >>> pymldr.experiments.compare(learners, pymldr.load("emotions")).t_test()[["first", "second"]].values.tolist()
        [['MLkNN', 'BRkNN']]
        """
        check_values("t_test", {"test_share": (test_share, NONE | _SHARE)})
        measured, tables = self.frame[self.frame["metric"] == self._metric(metric)], []
        for dataset, cells in self.cells.groupby("dataset", sort=False):
            values = cells.merge(measured, "left", _CELL).set_index(["fold", "estimator", "seed"])["value"]
            folds = values.unstack("seed").mean(axis="columns", skipna=False).unstack("estimator")
            if len(folds) < 2:
                raise ValueError(f"a t-test needs at least 2 folds, but {dataset} has one split; cross-validate it.")
            if np.isnan(share := test_share or np.mean(cells.get("test_share", np.nan))):
                cause = (
                    "these results do not say how large their test folds were, as in a store from an earlier pymldr."
                )
                raise ValueError(
                    Message(cause, "Pass their share of the rows, such as {test_share=0.2} for five folds.")
                )
            rows = [
                [dataset, first, second, *corrected_t((folds[first] - folds[second]).to_numpy(), share)]
                for first, second in self._pairs(control)
                if first in folds and second in folds  # another tool may not have been run on each data set
            ]
            table = pd.DataFrame(rows, columns=["dataset", "first", "second", "difference", "low", "high", "t", "p"])
            table.loc[table["difference"].isna(), ["t", "p"]] = np.nan
            tables.append(table.assign(p_holm=holm(table["p"])))
        return pd.concat([each for each in tables if len(each)] or tables, ignore_index=True)

    @borrowing(_TABLES_AND_TESTS)
    def wins(self, metric: str | None = None, *, control: str | None = None, digits: int = 3) -> pd.DataFrame:
        """Count on how many data sets the first of each pair of estimators wins, ties and loses.

        Parameters
        ----------
        digits : int, default=3
            Figures tie if they are equal to so many decimals, as in a printed table.

        Returns
        -------
        DataFrame
            A row for each pair.

        Examples
        --------
        >>> emotions = pymldr.load("emotions")
        >>> datasets = {"first": emotions[:200], "second": emotions[200:400], "third": emotions[400:]}
        >>> pymldr.experiments.compare(["MLkNN", "BRkNN"], datasets, cv=2, metrics="accuracy").wins().to_dict("records")
        [{'first': 'MLkNN', 'second': 'BRkNN', 'wins': 0, 'ties': 0, 'losses': 3}]
        """
        rows, sign = [], -1 if self._minimize(metric) else 1
        for both in self._paired(metric, control, 1):
            gaps = sign * np.subtract(*both.round(digits).to_numpy().T)
            rows.append([*both, int((gaps > 0).sum()), int((gaps == 0).sum()), int((gaps < 0).sum())])
        return pd.DataFrame(rows, columns=["first", "second", "wins", "ties", "losses"])

    @borrowing(_TABLES_AND_TESTS)
    def bayesian(self, metric: str | None = None, *, control: str | None = None, rope: float = 0.01) -> pd.DataFrame:
        """Give the chances that either of a pair of estimators is better, or neither, by `bayesian_signed_rank`.

        Parameters
        ----------
        rope : float, default=0.01
            The largest difference that does not matter in practice.

        Returns
        -------
        DataFrame
            A row for each pair.

        Examples
        --------
        >>> emotions = pymldr.load("emotions")
        >>> datasets = {"first": emotions[:200], "second": emotions[200:400], "third": emotions[400:]}
        >>> results = pymldr.experiments.compare(["MLkNN", "BRkNN"], datasets, cv=2, metrics="accuracy")
        >>> results.bayesian(rope=0.2).round(1).to_dict("records")
        [{'first': 'MLkNN', 'second': 'BRkNN', 'first_better': 0.0, 'equivalent': 1.0, 'second_better': 0.0}]
        """
        rows = [
            [*both, *bayesian_signed_rank(*both.to_numpy().T, rope=rope, minimize=self._minimize(metric))]
            for both in self._paired(metric, control, 2)
        ]
        return pd.DataFrame(rows, columns=["first", "second", "first_better", "equivalent", "second_better"])

    @borrowing(_TABLES_AND_TESTS)
    def folds(self, dataset: str) -> list[np.ndarray]:
        """Give the splits, so that another tool can be run on them.

        Returns
        -------
        list of arrays
            The positions of each fold's test rows.

        Examples
        --------
        >>> results = pymldr.experiments.compare(["MLkNN", "BRkNN"], pymldr.load("emotions"), cv=2, metrics="accuracy")
        >>> sorted(map(len, results.folds("emotions")))
        [296, 297]
        """
        return [each.rows.copy() for each in self._run.folds(dataset)]

    @borrowing(_TABLES_AND_TESTS)
    def predictions(self, dataset: str, estimator: str, *, scores: bool = False) -> pd.DataFrame:
        """Give what an estimator predicted for the test rows.

        Parameters
        ----------
        estimator : str
            Its name in the comparison.
        scores : bool, default=False
            Give the scores instead.

        Returns
        -------
        DataFrame
            By seed, fold and row, a column of 0 and 1 for each label or class.

        Examples
        --------
        >>> results = pymldr.experiments.compare(["MLkNN", "BRkNN"], pymldr.load("emotions"), cv=2, metrics="accuracy")
        >>> results.predictions("emotions", "MLkNN").shape
        (593, 6)
        """
        parts = {}
        for cell in self._run.finished(dataset=dataset, estimator=estimator):
            tested = self._run.tested(cell)
            if scores and tested.comparison.scores is None:
                raise ValueError(f"{estimator} gave no scores, only 0 and 1; leave out scores.")
            values = dense(tested.comparison.scores if scores else tested.comparison.predicted * 1)
            parts[cell["seed"], cell["fold"]] = pd.DataFrame(
                values, pd.Index(tested.rows, name="row"), list(tested.names)
            )
        if not parts:
            raise ValueError(f"{estimator} has no result on {dataset}; see failures.")
        return pd.concat(parts, names=["seed", "fold"]).sort_index()

    def with_metrics(self, metrics: Iterable[Any] | str) -> "Results":
        """With more metrics, worked out from the kept predictions. Nothing is fitted, and the store is not changed.

        Parameters
        ----------
        metrics : list
            As in `compare`, under its rule for absent labels.

        Returns
        -------
        Results

        Examples
        --------
        >>> emotions = pymldr.load("emotions")
        >>> results = pymldr.experiments.compare([pymldr.classifiers.MLkNN()], emotions, metrics="accuracy")
        >>> results.with_metrics("coverage").table(["accuracy", "coverage"]).shape
        (2, 1)
        """
        return self._of_run(self._run.with_metrics([metrics] if isinstance(metrics, str) else metrics))

    def with_predictions(self, estimator: str, tables: Mapping[str, Any], *, threshold: float = 0.5) -> "Results":
        """With another tool's predictions as one more estimator. It must have been run on the same `folds`.

        Parameters
        ----------
        estimator : str
            Its name.
        tables : dict
            By data set, scores or 0/1 predictions: one table in the order of the rows, or a list with one for each
            fold. A DataFrame's columns are matched by name. Of classes, a class for each row will also do.
        threshold : float, default=0.5
            The least score at which a label is predicted.

        Returns
        -------
        Results

        Examples
        --------
        >>> emotions = pymldr.load("emotions")
        >>> results = pymldr.experiments.compare([pymldr.classifiers.MLkNN()], emotions, metrics="accuracy")
        >>> float(results.with_predictions("oracle", {"emotions": emotions.to_frames()[1]}).table().iloc[0, 1])
        1.0
        """
        return self._of_run(self._run.with_predictions(estimator, tables, threshold))

    def _paired(self, metric: str | None, control: str | None, least: int) -> list[pd.DataFrame]:
        table = self.table(metric)
        pairs = [table[list(pair)].dropna() for pair in self._pairs(control)]
        for first, second in (both.columns for both in pairs if len(both) < least):
            raise ValueError(
                f"a test needs at least {counted(least, 'data set')} on which {first} and {second} both have results."
            )
        return pairs

    def _pairs(self, control: str | None) -> list[tuple[str, str]]:
        names = list(self.cells["estimator"].unique())
        if control is None:
            return list(itertools.combinations(names, 2))
        if control not in names:
            raise ValueError(f"there is no estimator {show(control)}; {suggestion(control, names)}")
        return [(control, each) for each in names if each != control]

    @borrowing(_TABLES_AND_TESTS)
    def friedman(self, metric: str | None = None, *, alpha: float = 0.05) -> Friedman:
        """Run Friedman's and Nemenyi's tests, over the data sets on which every estimator has a result.

        Returns
        -------
        Friedman

        Examples
        --------
        >>> emotions = pymldr.load("emotions")
        >>> datasets = {"first": emotions[:200], "second": emotions[200:400], "third": emotions[400:]}
        >>> results = pymldr.experiments.compare(["MLkNN", "BRkNN"], datasets, cv=2, metrics="accuracy")
        >>> round(results.friedman().critical_difference, 2)
        1.13
        """
        table = self.table(metric)
        if len(table.dropna()) < 2 <= len(table):
            raise ValueError(
                f"Friedman's test needs 2 data sets with every estimator's result, but some are missing for "
                f"{listing(list(table.columns[table.isna().any()]))}. See failures, or compare again without them."
            )
        return friedman(table.dropna(), minimize=self._minimize(metric), alpha=alpha)

    @borrowing(_TABLES_AND_TESTS)
    def plot(
        self, metric: str | None = None, *, alpha: float = 0.05, ax: "Axes | None" = None, title: str | None = None
    ) -> "Axes":
        """Draw the critical-difference diagram of `friedman` (Demšar 2006).

        Returns
        -------
        Axes

        Examples
        --------
        >>> emotions = pymldr.load("emotions")
        >>> datasets = {"first": emotions[:200], "second": emotions[200:400], "third": emotions[400:]}
        >>> results = pymldr.experiments.compare(["MLkNN", "BRkNN"], datasets, cv=2, metrics="accuracy")
        >>> results.plot().figure.savefig("ranks.png")
        """
        from pymldr.experiments.diagram import draw_critical_difference

        default = f"{self._metric(metric)} on {counted(len(self.table(metric).dropna()), 'data set')}"
        return draw_critical_difference(
            self.friedman(metric, alpha=alpha), alpha, ax, default if title is None else title
        )

    @borrowing(table)
    def to_markdown(self, metric: Metrics = None, *, digits: int = 3, std: bool = False, ranks: bool = False) -> str:
        """Give `table` as Markdown, with each row's best in bold.

        Parameters
        ----------
        digits : int, default=3
            The decimals.
        std : bool, default=False
            Whether to add ± the sample standard deviation over folds and seeds.
        ranks : bool, default=False
            Whether to add a row with the mean ranks of `friedman`.

        Returns
        -------
        str

        Examples
        --------
        >>> results = pymldr.experiments.compare(["MLkNN", "BRkNN"], pymldr.load("emotions"), cv=2, metrics="accuracy")
        >>> results.to_markdown().splitlines()[0]
        '| dataset | MLkNN | BRkNN |'
        """
        return self._typeset(metric, digits, std, ranks).markdown()

    @borrowing(to_markdown)
    def to_latex(self, metric: Metrics = None, *, digits: int = 3, std: bool = False, ranks: bool = False) -> str:
        r"""Give `table` as LaTeX for the booktabs package, with each row's best in bold.

        Returns
        -------
        str

        Examples
        --------
        >>> results = pymldr.experiments.compare(["MLkNN", "BRkNN"], pymldr.load("emotions"), cv=2, metrics="accuracy")
        >>> print(results.to_latex(std=True).splitlines()[0])
        \begin{tabular}{lrr}
        """
        return self._typeset(metric, digits, std, ranks).latex()

    def to_csv(self, metric: Metrics = None) -> str:
        """Give the figures as CSV.

        Parameters
        ----------
        metric : str or list of str, optional
            Its `table` is given. By default the whole tidy ``frame`` is.

        Returns
        -------
        str

        Examples
        --------
        >>> results = pymldr.experiments.compare(["MLkNN", "BRkNN"], pymldr.load("emotions"), cv=2, metrics="accuracy")
        >>> results.to_csv().splitlines()[0]
        'dataset,estimator,fold,seed,metric,value'
        """
        return tables.csv(self.frame if metric is None else self.table(metric).reset_index())

    def save(self, path: str | PathLike[str], metric: Metrics = None, **options: Any) -> None:
        """Write `to_markdown`, `to_latex` or `to_csv` to a file.

        Parameters
        ----------
        path : path
            Its suffix, .md, .tex or .csv, chooses among them.
        metric : str or list of str, optional
            As there.
        **options
            Theirs, such as ``std``.

        Examples
        --------
        >>> results = pymldr.experiments.compare(["MLkNN", "BRkNN"], pymldr.load("emotions"), cv=2, metrics="accuracy")
        >>> results.save("table.tex", std=True)
        """
        target = Path(path).expanduser()
        ways: dict[str, Any] = {".md": self.to_markdown, ".tex": self.to_latex, ".csv": self.to_csv}
        suffix = suffix_among(target, *ways)
        if options and suffix == ".csv":
            raise ValueError(
                f"a CSV file holds plain numbers; leave out {listing(list(options))}, or save as .md or .tex."
            )
        write_whole({target: [ways[suffix](metric, **options).encode()]})

    def _text(self, wording: Wording) -> str:
        failed = f"; {counted(len(self.failures), 'cell')} without a result" if len(self.failures) else ""
        lines = [f"Mean {self._metric(None)} of {counted(len(self.cells), 'fit')}{failed}"]
        lines += [self.table().round(3).to_string()]
        if len(self.pooled) and self.cells["fold"].any():
            lines += ["", "Pooled over the folds", self.table(statistic="pooled").round(3).to_string()]
        return "\n".join([*lines, *([""] if self.notes else []), *(worded(note, wording) for note in self.notes)])

    def _typeset(self, metric: Metrics, digits: int, std: bool, ranks: bool) -> tables.PrintedTable:
        names = [self._metric(metric)] if isinstance(metric, str | None) else metric
        blocks = [
            tables.MetricBlock(
                name,
                self.table(name),
                self._minimize(name),
                self.table(name, statistic="std") if std else None,
                self.friedman(name).ranks if ranks else None,
            )
            for name in names
        ]
        return tables.PrintedTable(blocks, digits, names_metrics=not isinstance(metric, str | None))

    def _metric(self, metric: str | None) -> str:
        if metric is None:
            return "macro_fmeasure" if "macro_fmeasure" in self._better else next(iter(self._better))
        if metric not in self._better:
            raise ValueError(f"{show(metric)} was not measured; {metric_suggestion(metric, self._better)}")
        return metric

    def _minimize(self, metric: str | None) -> bool:
        return self._better[self._metric(metric)] == "lower"


def read_results(store: str | PathLike[str]) -> Results:
    """Open the last comparison in a store, as far as it has come. Nothing is computed.

    Parameters
    ----------
    store : path
        The folder that `compare` was given.

    Returns
    -------
    Results

    Examples
    --------
    >>> _ = pymldr.experiments.compare(["MLkNN"], pymldr.load("emotions"), cv=2, store="runs")
    >>> len(pymldr.experiments.read_results("runs").cells)
    2
    """
    saved = Store(store)
    run = saved.run()
    return Results._of_run(Run(run, {cell["key"]: saved.load(cell["key"]) for cell in run["cells"]}, {}, saved))
