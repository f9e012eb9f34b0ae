"""The experiment of Moyano et al.: the evolutionary ensemble against RAkEL. A run that is stopped resumes."""

import argparse
from pathlib import Path

import pandas as pd

from benchmarks.harness import PAPER_SETS, RESULTS, paper_set, verdict
from pymldr.ensembles import EvolutionaryEnsemble, RAkEL
from pymldr.experiments import compare
from pymldr.metrics import scorer
from pymldr.model_selection import IterativeStratifiedShuffleSplit, RepeatedIterativeStratifiedKFold

PAPER = Path(__file__).parents[1] / "tests/reference/evolutionary-paper.csv"
PRESENT = "macro_fmeasure(absent_labels='skip')"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--quick", action="store_true", help="one other split, on which to choose the fitness rows")
    parser.add_argument("--seeds", type=int, default=1, help="the paper has 5")
    parser.add_argument("--partitions", type=int, default=1, help="of five folds each; the paper has 5")
    parser.add_argument("--jobs", type=int, default=-1)
    options = parser.parse_args()
    learners = {"evolutionary": EvolutionaryEnsemble(), "rakel": RAkEL()}
    cv = RepeatedIterativeStratifiedKFold(5, n_repeats=options.partitions, random_state=0)
    if options.quick:
        learners = {f"validation_size={size}": EvolutionaryEnsemble(validation_size=size) for size in (None, 0.3)}
        cv = IterativeStratifiedShuffleSplit(1, test_size=0.3, random_state=1234)
    paper = pd.read_csv(PAPER).set_index(["metric", "dataset"])
    results = compare(
        learners,
        {name: paper_set(name) for name in reversed(PAPER_SETS)},  # the slowest first, so that the cores end together
        cv=cv,
        seeds=options.seeds,
        metrics=paper.index.unique("metric"),
        absent_labels="count",
        store=RESULTS / ("evolutionary-quick" if options.quick else "evolutionary"),
        n_jobs=options.jobs,
        progress=True,
    )
    results = results.with_metrics([scorer("macro_fmeasure", absent_labels="skip")])
    table = results.table().join(results.table(PRESENT).add_suffix(", labels present"))
    table = table.join(paper.loc["macro_fmeasure"].add_prefix("paper's ")).loc[PAPER_SETS]
    print(pd.concat([table, table.mean().to_frame("mean").T]).round(3).to_string(), end="\n\n")
    tests = {
        metric: {
            **results.table(metric).mean(),
            **results.significance(metric, method="normal").iloc[0][["r_plus", "r_minus", "p"]],
        }
        for metric in (*paper.index.unique("metric"), PRESENT)
    }
    print(pd.DataFrame(tests).T.round(4).to_string())
    if not options.quick:
        verdict("mean macro F", table["evolutionary"].mean(), at_least=0.475)


if __name__ == "__main__":
    main()
