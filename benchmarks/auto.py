"""AutoEnsemble on held-out rows, on two cores. The full run takes about two hours, and resumes if it is stopped."""

import argparse
import json
import time
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
import pandas as pd
from sklearn.metrics import accuracy_score, balanced_accuracy_score, f1_score, roc_auc_score
from sklearn.model_selection import KFold, StratifiedShuffleSplit, train_test_split

from benchmarks.harness import PAPER_SETS, RESULTS, imbalanced_sets, paper_set, shared, verdict
from pymldr import metrics
from pymldr.ensembles import AutoEnsemble
from pymldr.formats.files import write_whole

JOBS = 2
OURS = "AutoEnsemble"
RULES = ("count", "skip")  # for labels that a fold lacks
# The paper's comparison: of each kind of ensemble, the one that did best on the training rows.
KINDS = {
    "best single model": "selection == 'single'",
    "clusters, fixed fusion": "selection == 'clusters' and fusion == 'Average'",
    "clusters, optimised fusion": "selection == 'clusters'",
}


class Run:
    def __init__(self, quick: bool) -> None:
        self.quick, self.seed, self.time_share = quick, 999 if quick else 0, 0.25 if quick else 1

    def kept(self, name: str, compute: Callable[[], dict[str, Any]]) -> dict[str, Any]:
        path = RESULTS / "auto" / f"{name}.json"
        if self.quick:
            return compute()
        if not path.exists():
            path.parent.mkdir(parents=True, exist_ok=True)
            write_whole({path: [json.dumps(compute()).encode()]})
        return json.loads(path.read_text())

    def fit(self, X: Any, y: Any, budget: float, scoring: str, measure: Callable[[Any], Any]) -> dict[str, Any]:
        budget, start = budget * self.time_share, time.perf_counter()
        model = AutoEnsemble(time_budget=budget, scoring=scoring, random_state=0, n_jobs=JOBS).fit(X, y)
        row = {"time / budget": (time.perf_counter() - start) / budget, "trials": len(model.leaderboard_)}
        row |= {"chosen": " ".join(map(str, model.ensembles_.query("chosen").iloc[0, :3])), OURS: measure(model)}
        for kind, condition in KINDS.items():
            found = model.ensembles_.query(condition)
            row[kind] = measure(model.alternative(found.index[0], X, y)) if len(found) else None
        return row

    def multi_label(self) -> None:
        def rows() -> Iterator[dict[str, Any]]:
            for name in PAPER_SETS:
                X, Y = paper_set(name).to_xy()
                splits = list(KFold(5, shuffle=True, random_state=self.seed).split(Y))
                for fold, (train, test) in enumerate(splits[: 1 if self.quick else 5]):
                    yield {"data": name} | self._split(f"{name}-{fold}", X, Y, train, test, 60, "macro_fmeasure")

        table, means = pd.DataFrame(rows()), {}
        for place, rule in enumerate(RULES):
            print(f"Macro F, absent_labels={rule!r}")
            means[rule] = _report(
                table.assign(**{kind: table[kind].str[place].astype(float) for kind in (OURS, *KINDS)})
            )
        verdict("Mean macro F", means["count"], at_least=0.579)

    def imbalanced(self) -> None:
        def rows() -> Iterator[dict[str, Any]]:
            splitter = StratifiedShuffleSplit(1 if self.quick else 5, test_size=0.3, random_state=self.seed)
            for name, (X, y) in imbalanced_sets().items():
                for split, (train, test) in enumerate(splitter.split(X, y)):
                    yield {"data": name} | self._split(f"{name}-{split}", X, y, train, test, 20, "auc")

        verdict("Mean AUC", _report(pd.DataFrame(rows())), at_least=0.85)

    def _split(self, name: str, X: Any, y: Any, train: Any, test: Any, budget: float, scoring: str) -> dict[str, Any]:
        def measure(model: Any) -> float | list[float]:
            if scoring == "auc":
                return roc_auc_score(y[test], model.predict_proba(X[test])[:, 1])
            predicted = model.predict(X[test])
            return [metrics.macro_fmeasure(y[test], predicted, absent_labels=rule) for rule in RULES]

        return self.kept(name, lambda: self.fit(X[train], y[train], budget, scoring, measure))

    def kropt(self) -> None:
        X = pd.read_csv(shared("data/multiclass/kropt.csv.gz"))
        y = X.pop("class").to_numpy(object)
        X, X_test, y, y_test = train_test_split(X, y, test_size=0.2, stratify=y, random_state=0)
        if self.quick:  # within the training rows
            X, X_test, y, y_test = train_test_split(X, y, test_size=0.2, stratify=y, random_state=self.seed)

        def measure(model: Any) -> list[float]:
            predicted = model.predict(X_test)
            macro_f = f1_score(y_test, predicted, average="macro")
            return [
                100 * each
                for each in (accuracy_score(y_test, predicted), macro_f, balanced_accuracy_score(y_test, predicted))
            ]

        def flaml() -> dict[str, Any]:
            from flaml import AutoML

            model, budget, start = AutoML(), 1200 * self.time_share, time.perf_counter()
            model.fit(
                X.copy(),
                y,
                task="classification",
                metric="macro_f1",
                time_budget=budget,
                n_jobs=JOBS,
                seed=0,
                verbose=0,
            )
            return {
                "time / budget": (time.perf_counter() - start) / budget,
                "chosen": model.best_estimator,
                "scores": measure(model),
            }

        rival = self.kept("kropt-flaml", flaml)
        ours = self.kept("kropt", lambda: self.fit(X, y, 1200, "macro_fmeasure", measure))
        table = {name: ours[name] or [np.nan] * 3 for name in (OURS, *KINDS)} | {"FLAML": rival["scores"]}
        print(pd.DataFrame(table, index=["accuracy", "macro F", "balanced accuracy"]).T.round(2).to_string())
        for name, row in ((OURS, ours), ("FLAML", rival)):
            print(f"{name} chose {row['chosen']}, in {row['time / budget']:.2f} of the budget")
        verdict("Accuracy", ours[OURS][0], at_least=90)
        verdict("Macro F", ours[OURS][1], at_least=90)
        verdict("Time / budget", ours["time / budget"], at_most=1.15)


def _report(rows: pd.DataFrame) -> float:
    means = rows.groupby("data", sort=False)[[OURS, *KINDS, "trials"]].mean()
    means.loc["mean"] = means.mean(skipna=False)
    print(means.round(3).to_string())
    print("Chosen:", rows["chosen"].str.replace(r" \d+ ", ", ", regex=True).value_counts().to_dict())
    print("Fits with no time to judge a kind:", rows[list(KINDS)].isna().sum().to_dict())
    verdict("Least time / budget", rows["time / budget"].min(), at_least=0.85)
    verdict("Most time / budget", rows["time / budget"].max(), at_most=1.15)
    return means.loc["mean", OURS]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--quick", action="store_true", help="a quarter of the time, on one other split")
    parser.add_argument("--only", choices=["multi_label", "imbalanced", "kropt"])
    options = parser.parse_args()
    for part in [options.only] if options.only else ["kropt", "multi_label", "imbalanced"]:
        getattr(Run(options.quick), part)()


if __name__ == "__main__":
    main()
