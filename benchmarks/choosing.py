"""The usual learners side by side, as they come and with tuned thresholds. A run that is stopped resumes."""

import argparse

import pandas as pd

from benchmarks.harness import RESULTS, paper_set
from pymldr.experiments import compare

SETS = ["enron", "medical", "yeast", "scene", "birds", "emotions"]  # the slowest first
LEARNERS = ["LinearClassifier", "BinaryRelevance", "ClassifierChain", "ECC", "LabelPowerset", "MLkNN", "RAkEL", "RFPCT"]
METRICS = ["micro_fmeasure", "macro_fmeasure", "subset_accuracy", "average_precision"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--quick", action="store_true", help="two small sets, on other folds")
    parser.add_argument("--jobs", type=int, default=-1)
    options = parser.parse_args()
    learners = {"train's choice": None} | {name: name for name in LEARNERS}
    datasets = {name: paper_set(name) for name in (SETS[-2:] if options.quick else SETS)}
    for scoring in (None, "macro_fmeasure"):
        results = compare(
            learners,
            datasets,
            cv=3,
            metrics=METRICS,
            scoring=scoring,
            random_state=int(options.quick),
            store=RESULTS / "choosing",
            n_jobs=options.jobs,
        )
        table = pd.DataFrame({metric: results.table(metric).mean(skipna=False) for metric in METRICS})
        seconds = results.cells.groupby("estimator")["fit_seconds"].sum()
        table["time"] = seconds / seconds["BinaryRelevance"]
        print(
            f"scoring={scoring}; BinaryRelevance took {seconds['BinaryRelevance']:.1f} s",
            table.round(3).to_string(),
            sep="\n",
        )
        print(results.table("macro_fmeasure" if scoring else "micro_fmeasure").T.round(3).to_string(), end="\n\n")


if __name__ == "__main__":
    main()
