"""What a comparison found."""

import itertools
from collections.abc import Mapping
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

import numpy as np
import pandas as pd

from pymldr.core.errors import counted, listing, show, suggestion
from pymldr.core.messages import PYTHON, Wording, worded
from pymldr.experiments import tables
from pymldr.experiments.significance import Friedman, corrected_t, friedman, holm, wilcoxon
from pymldr.experiments.store import Store
from pymldr.formats.files import suffix_among, write_whole
from pymldr.learning.parameters import NONE, Rule, check_values
from pymldr.metrics.registry import metric_suggestion

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_CELL = ["dataset", "estimator", "fold", "seed"]
_SHARE = Rule("a share between 0 and 1", lambda value: isinstance(value, float) and 0 < value < 1)


class Results:
    """What a comparison found. `compare` gives one.

    Wherever a metric is left out, it is macro F if that was measured, else the first.

    Attributes
    ----------
    frame
        The tidy table: dataset, estimator, fold, seed, metric, value.
    cells
        For each dataset, estimator, fold and seed: fit_seconds, and the error if it failed or has not run.
    pooled
        The metrics of all folds' predictions taken together: dataset, estimator, seed, metric, value. Unlike a mean
        over folds, they do not depend on which labels a fold happens to lack.
    notes
        What was left out or is missing, and why.
    """

    def __init__(self, frame: pd.DataFrame, cells: pd.DataFrame, better: Mapping[str, str]) -> None:
        self.frame, self.cells, self._better = frame, cells, better
        self.pooled: pd.DataFrame = frame.iloc[:0].drop(columns="fold")
        self.notes: list[str] = []

    @classmethod
    def _of_run(cls, run: Mapping[str, Any], outcomes: Mapping[str, Any]) -> "Results":
        values, cells = [], []
        for cell in run["cells"]:
            position = [cell[name] for name in _CELL]
            outcome = outcomes.get(cell["key"]) or {"metrics": {}, "fit_seconds": None, "error": "not run"}
            cells.append([*position, outcome["fit_seconds"], outcome["error"]])
            values += [
                [*position, name, outcome["metrics"][name]] for name in run["metrics"] if name in outcome["metrics"]
            ]
        frame = pd.DataFrame(values, columns=[*_CELL, "metric", "value"]).astype({"value": float})
        results = cls(frame, pd.DataFrame(cells, columns=[*_CELL, "fit_seconds", "error"]), run["metrics"])
        whole = ["dataset", "estimator", "seed"]
        pooled = {tuple(each[name] for name in whole): each["metrics"] for each in run.get("pooled", ())}
        in_order = results.cells[whole].drop_duplicates().itertuples(index=False, name=None)
        rows = [[*position, *pair] for position in in_order for pair in pooled.get(position, {}).items()]
        results.pooled = pd.DataFrame(rows, columns=[*whole, "metric", "value"]).astype({"value": float})
        results.notes = list(run.get("notes", ()))
        return results

    @property
    def failures(self) -> pd.DataFrame:
        """The cells without a result, each with its error."""
        return self.cells[self.cells["error"].notna()].drop(columns="fit_seconds")

    def table(
        self, metric: str | None = None, *, statistic: Literal["mean", "median", "std", "pooled"] = "mean"
    ) -> pd.DataFrame:
        """Data sets × estimators, over folds and seeds. NaN if a cell has no value, as the rest would mislead.

        ``"pooled"`` is the mean over the seeds of the `pooled` figures.
        """
        frame, cells, how = self.frame, self.cells, statistic
        if statistic == "pooled":
            frame, cells, how = self.pooled, cells.drop_duplicates(["dataset", "estimator", "seed"]), "mean"
        values = frame[frame["metric"] == self._metric(metric)].groupby(_CELL[:2])["value"]
        due = cells.groupby(_CELL[:2]).size()
        whole = values.agg(how).reindex(due.index).where(values.count().reindex(due.index) == due)
        order = {name: pd.Index(self.cells[name].unique(), name=name) for name in _CELL[:2]}
        return whole.unstack().reindex(index=order["dataset"], columns=order["estimator"])

    def significance(
        self, metric: str | None = None, *, control: str | None = None, method: Literal["normal", "exact"] = "normal"
    ) -> pd.DataFrame:
        """Wilcoxon's test over the data sets for each pair, or each pair with `control`, with Holm's correction."""
        table = self.table(metric)
        rows = []
        for pair in self._pairs(control):
            both = table[list(pair)].dropna()
            if len(both) < 2:
                raise ValueError(
                    f"a test needs at least 2 data sets on which {pair[0]} and {pair[1]} both have results."
                )
            rows.append(
                [*pair, len(both), *wilcoxon(*both.to_numpy().T, minimize=self._minimize(metric), method=method)]
            )
        tests = pd.DataFrame(rows, columns=["first", "second", "datasets", "r_plus", "r_minus", "p"])
        return tests.assign(p_holm=holm(tests["p"]))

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
            The share of the rows that a fold tests. By default one over the number of folds; give it for a splitter
            that repeats or shuffles.

        Returns
        -------
        DataFrame
            For each `dataset`, `first` and `second`: the mean `difference` with its 95% interval from `low` to `high`,
            `t`, `p`, and `p_holm` among that data set's pairs. They are NaN if a fold has no value.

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
            rows = [
                [
                    dataset,
                    first,
                    second,
                    *corrected_t((folds[first] - folds[second]).to_numpy(), test_share or 1 / len(folds)),
                ]
                for first, second in self._pairs(control)
            ]
            table = pd.DataFrame(rows, columns=["dataset", "first", "second", "difference", "low", "high", "t", "p"])
            table.loc[table["difference"].isna(), ["t", "p"]] = np.nan
            tables.append(table.assign(p_holm=holm(table["p"])))
        return pd.concat(tables, ignore_index=True)

    def _pairs(self, control: str | None) -> list[tuple[str, str]]:
        names = list(self.cells["estimator"].unique())
        if control is None:
            return list(itertools.combinations(names, 2))
        if control not in names:
            raise ValueError(f"there is no estimator {show(control)}; {suggestion(control, names)}")
        return [(control, each) for each in names if each != control]

    def friedman(self, metric: str | None = None, *, alpha: float = 0.05) -> Friedman:
        """Friedman's and Nemenyi's tests, over the data sets on which every estimator has a result."""
        table = self.table(metric)
        if len(table.dropna()) < 2 <= len(table):
            raise ValueError(
                f"Friedman's test needs 2 data sets with every estimator's result, but some are missing for "
                f"{listing(list(table.columns[table.isna().any()]))}. See failures, or compare again without them."
            )
        return friedman(table.dropna(), minimize=self._minimize(metric), alpha=alpha)

    def plot(
        self, metric: str | None = None, *, alpha: float = 0.05, ax: "Axes | None" = None, title: str | None = None
    ) -> "Axes":
        """The critical-difference diagram of `friedman`."""
        from pymldr.experiments.diagram import draw_critical_difference

        default = f"{self._metric(metric)} on {counted(len(self.table(metric).dropna()), 'data set')}"
        return draw_critical_difference(
            self.friedman(metric, alpha=alpha), alpha, ax, default if title is None else title
        )

    def to_markdown(self, metric: str | None = None, *, digits: int = 3, std: bool = False, ranks: bool = False) -> str:
        """`table`, with each row's best in bold.

        Parameters
        ----------
        std
            Whether to add ± the sample standard deviation over folds and seeds.
        ranks
            Whether to add a row with the mean ranks of `friedman`.
        """
        return self._typeset(metric, digits, std, ranks).markdown()

    def to_latex(self, metric: str | None = None, *, digits: int = 3, std: bool = False, ranks: bool = False) -> str:
        """As `to_markdown`, for the booktabs package."""
        return self._typeset(metric, digits, std, ranks).latex()

    def to_csv(self, metric: str | None = None) -> str:
        """One metric's `table`, or by default the whole tidy `frame`."""
        return tables.csv(self.frame if metric is None else self.table(metric).reset_index())

    def save(self, path: str | PathLike[str], metric: str | None = None, **options: Any) -> None:
        """Write `to_markdown`, `to_latex` or `to_csv`, by the suffix .md, .tex or .csv, and with its options."""
        target = Path(path).expanduser()
        ways: dict[str, Any] = {".md": self.to_markdown, ".tex": self.to_latex, ".csv": self.to_csv}
        suffix = suffix_among(target, *ways)
        if options and suffix == ".csv":
            raise ValueError(
                f"a CSV file holds plain numbers; leave out {listing(list(options))}, or save as .md or .tex."
            )
        write_whole({target: [ways[suffix](metric, **options).encode()]})

    def __repr__(self) -> str:
        return self._text(PYTHON)

    def _text(self, wording: Wording) -> str:
        failed = f"; {counted(len(self.failures), 'cell')} without a result" if len(self.failures) else ""
        lines = [f"Mean {self._metric(None)} of {counted(len(self.cells), 'fit')}{failed}", str(self.table().round(3))]
        if len(self.pooled) and self.cells["fold"].any():
            lines += ["", "Pooled over the folds", str(self.table(statistic="pooled").round(3))]
        return "\n".join([*lines, *([""] if self.notes else []), *(worded(note, wording) for note in self.notes)])

    def _typeset(self, metric: str | None, digits: int, std: bool, ranks: bool) -> tables.Table:
        deviations = self.table(metric, statistic="std") if std else None
        mean_ranks = self.friedman(metric).ranks if ranks else None
        return tables.Table(self.table(metric), self._minimize(metric), digits, deviations, mean_ranks)

    def _metric(self, metric: str | None) -> str:
        if metric is None:
            return "macro_fmeasure" if "macro_fmeasure" in self._better else next(iter(self._better))
        if metric not in self._better:
            raise ValueError(f"{show(metric)} was not measured; {metric_suggestion(metric, self._better)}")
        return metric

    def _minimize(self, metric: str | None) -> bool:
        return self._better[self._metric(metric)] == "lower"


def read_results(store: str | PathLike[str]) -> Results:
    """The last comparison in a store, as far as it has come. Nothing is computed."""
    saved = Store(store)
    run = saved.run()
    return Results._of_run(run, {cell["key"]: saved.load(cell["key"]) for cell in run["cells"]})
