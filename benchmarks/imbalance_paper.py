"""The MMEnsemble paper's protocol: 50 stratified splits of 70/30 on twelve sets. A run that is stopped resumes."""

import argparse

import pandas as pd
from imblearn.ensemble import BalancedRandomForestClassifier, EasyEnsembleClassifier
from sklearn.model_selection import StratifiedShuffleSplit
from sklearn.neighbors import KNeighborsClassifier

from benchmarks.harness import RESULTS, imbalanced_sets, verdict
from pymldr.classifiers import LMNN
from pymldr.ensembles import EasyEnsemble, MLEnsemble, MMEnsemble, MUEnsemble
from pymldr.experiments import compare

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


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--quick", action="store_true", help="vary one setting at a time, on four other splits")
    parser.add_argument("--paper", action="store_true", help="also MMEnsemble.paper(), which is several times as slow")
    parser.add_argument("--jobs", type=int, default=-1)
    options = parser.parse_args()
    learners = {each.__name__: each() for each in (EasyEnsemble, MLEnsemble, MUEnsemble, MMEnsemble)}
    learners |= {"imblearn EasyEnsemble": EasyEnsembleClassifier(), "imblearn forest": BalancedRandomForestClassifier()}
    if options.quick:
        learners = {name: MMEnsemble(**changes) for name, changes in VARIATIONS.items()}
    if options.paper:
        learners["MMEnsemble.paper()"] = MMEnsemble.paper()
    cv = StratifiedShuffleSplit(4 if options.quick else 50, test_size=0.3, random_state=999 if options.quick else 0)
    store = RESULTS / ("imbalance-quick" if options.quick else "imbalance")
    results = compare(
        learners, imbalanced_sets(), cv=cv, metrics=METRICS, store=store, n_jobs=options.jobs, progress=True
    )
    means = pd.DataFrame({metric: results.table(metric).mean(skipna=False) for metric in METRICS})
    print(means.assign(seconds=results.cells.groupby("estimator")["fit_seconds"].mean()).round(3).to_string())
    for metric in () if options.quick else ("gmean", "auc"):
        print(f"\n{metric}\n{results.table(metric).round(3).to_string()}")
        print(results.significance(metric, control="MMEnsemble", method="exact").round(4).to_string())
        verdict(
            f"MMEnsemble's mean {metric}",
            means.loc["MMEnsemble", metric],
            at_least=means.loc["imblearn EasyEnsemble", metric],
        )


if __name__ == "__main__":
    main()
