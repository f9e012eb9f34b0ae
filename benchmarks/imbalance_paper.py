"""The MMEnsemble paper's protocol: 50 stratified splits of 70/30 on twelve sets. A run that is stopped resumes."""

import argparse

import pandas as pd
from imblearn.ensemble import BalancedRandomForestClassifier, EasyEnsembleClassifier
from sklearn.model_selection import StratifiedShuffleSplit
from sklearn.neighbors import KNeighborsClassifier

from benchmarks.harness import RESULTS, imbalanced_sets, verdict
from pymldr.classifiers import LMNN
from pymldr.ensembles import DDAE, IML, EasyEnsemble, MLEnsemble, MMEnsemble, MUEnsemble
from pymldr.experiments import Results, compare

METRICS = ["recall", "gmean", "fbeta", "auc"]
VARIATIONS = {
    "defaults": {},
    "no refit": {"refit": False},
    "uniform weights": {"weighting": "uniform"},
    "Gaussian weights": {"weighting": "gaussian"},
    "the paper's asset weights": {"weighting": "asset"},
    "hard votes": {"voting": "hard"},
    "one member a ratio": {"n_estimators": 1},
    "3-NN": {"estimator": KNeighborsClassifier(3)},
    "LMNN unregularised, 30 iterations": {"metric_learner": LMNN(max_iter=30)},
    "Yeo-Johnson scaling": {"scaling": "power"},
}


def best_of_four(results: Results) -> pd.DataFrame:
    """What one would report who tried four splits and kept the best, for each metric."""
    whole = results.frame[results.frame["fold"] < (results.frame["fold"].max() + 1) // 4 * 4]
    best = whole.groupby(["estimator", "metric", "dataset", whole["fold"] // 4])["value"].max()
    return best.groupby(["estimator", "metric"]).mean().unstack()[METRICS]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--quick", action="store_true", help="vary one setting at a time, on four other splits")
    parser.add_argument("--paper", action="store_true", help="MMEnsemble.paper() and its rivals, IML and DDAE")
    parser.add_argument("--jobs", type=int, default=-1)
    options = parser.parse_args()
    learners = {each.__name__: each() for each in (EasyEnsemble, MLEnsemble, MUEnsemble, MMEnsemble)}
    learners |= {"imblearn EasyEnsemble": EasyEnsembleClassifier(), "imblearn forest": BalancedRandomForestClassifier()}
    if options.quick:
        learners = {name: MMEnsemble(**changes) for name, changes in VARIATIONS.items()}
    if options.paper:
        learners = {"MMEnsemble": MMEnsemble.paper(), "DDAE": DDAE(), "IML": IML()}
    cv = StratifiedShuffleSplit(4 if options.quick else 50, test_size=0.3, random_state=999 if options.quick else 0)
    store = RESULTS / f"imbalance{'-paper' * options.paper}{'-quick' * options.quick}"
    results = compare(
        learners, imbalanced_sets(), cv=cv, metrics=METRICS, store=store, n_jobs=options.jobs, progress=True
    )
    means = pd.DataFrame({metric: results.table(metric).mean(skipna=False) for metric in METRICS})
    print(means.assign(seconds=results.cells.groupby("estimator")["fit_seconds"].mean()).round(3).to_string())
    if options.paper:
        print(f"\nThe best of each four splits\n{best_of_four(results).round(3).to_string()}")
    for metric in () if options.quick else METRICS if options.paper else ("gmean", "auc"):
        print(f"\n{metric}\n{results.table(metric).round(3).to_string()}")
        print(results.significance(metric, control="MMEnsemble").round(4).to_string())
        if not options.paper:
            rival = means.loc["imblearn EasyEnsemble", metric]
            verdict(f"MMEnsemble's mean {metric}", means.loc["MMEnsemble", metric], at_least=rival)


if __name__ == "__main__":
    main()
