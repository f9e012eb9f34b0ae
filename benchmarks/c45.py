"""C45Classifier against Weka's J48 and scikit-learn's tree, and the paper's whole search on one fold of enron."""

import json
import statistics
import subprocess
import tempfile
from functools import partial
from pathlib import Path

import numpy as np
from sklearn.tree import DecisionTreeClassifier

import pymldr
from benchmarks import weka
from benchmarks.harness import PAPER_SETS, paper_set, peak_megabytes, run_parts, seconds, verdict
from pymldr.ensembles import RAkEL
from pymldr.ensembles.subset_ensemble import fit_subset
from pymldr.model_selection import split

BINARY = ["genbase", "medical", "slashdot", "enron"]
SEARCH = """
import json, sys, time, pymldr
from pymldr.ensembles import EvolutionaryEnsemble
X, Y = pymldr.read(sys.argv[1]).to_xy()
EvolutionaryEnsemble(population_size=2, n_generations=0).fit(X[:50], Y[:50, :3])  # compile, or load the compiled code
start = time.perf_counter()
model = EvolutionaryEnsemble(random_state=0).fit(X, Y)
open(sys.argv[2], "w").write(json.dumps([time.perf_counter() - start, int(model.history_["members"].iloc[-1])]))
"""


def training_part(name: str, n_subsets: int) -> tuple[pymldr.MLD, list[list[int]]]:
    mld, rng = split(paper_set(name), random_state=0)[0], np.random.default_rng(0)
    return mld, [sorted(rng.choice(len(mld.label_names), 3, replace=False).tolist()) for _ in range(n_subsets)]


def j48_seconds(mld: pymldr.MLD, subsets: list[list[int]]) -> float:
    """For one tree. The rows are dense, on which J48 is faster."""
    with tempfile.TemporaryDirectory() as folder:
        files = [Path(folder, f"{place}.arff") for place in range(len(subsets))]
        for subset, file in zip(subsets, files, strict=True):
            weka.write_task(*weka.powerset_task(mld, subset), file, sparse=False)
        printed = subprocess.check_output([*weka.JAVA, Path(__file__).with_name("J48Timing.java"), *files])
    return statistics.mean(map(float, printed.split()))


def agreement() -> None:
    tasks = [*weka.offline_tasks()]
    tasks += [
        (name, *weka.powerset_task(paper_set(name), [0, 4, 9])) for name in ("yeast", "plant", "medical", "enron")
    ]
    shares = {name: weka.agreement(X, y) for name, X, y in tasks}
    print("Below 100 %:", {name: round(share, 3) for name, share in shares.items() if share < 1})
    verdict(f"mean agreement with J48 on {len(shares)} tasks", statistics.mean(shares.values()), at_least=0.97)


def speed() -> None:
    over_scikit_learn, over_j48 = {}, {}
    for name in PAPER_SETS:
        mld, subsets = training_part(name, 4)
        X, Y = mld.to_xy()
        table, grower, tree = RAkEL()._conversion(X)(X), RAkEL()._base(), DecisionTreeClassifier(criterion="entropy")
        ours = statistics.mean(seconds(partial(fit_subset, table, Y > 0, grower, 0, tuple(each))) for each in subsets)
        theirs = statistics.mean(seconds(partial(tree.fit, X, Y[:, each] @ [4, 2, 1]), 2) for each in subsets)
        in_weka = j48_seconds(mld, subsets)
        over_scikit_learn[name], over_j48[name] = theirs / ours, in_weka / ours
        print(
            f"{name:9} ms: pymldr {ours * 1e3:.2f}, scikit-learn {theirs * 1e3:.1f}, J48 {in_weka * 1e3:.0f}",
            flush=True,
        )
    for kind, target in (("numeric", 4), ("binary", 9)):
        ratios = [ratio for name, ratio in over_scikit_learn.items() if (name in BINARY) == (kind == "binary")]
        verdict(f"times as fast as scikit-learn on the {kind} sets", statistics.geometric_mean(ratios), at_least=target)
    verdict("times as fast as J48", statistics.geometric_mean(over_j48.values()), at_least=40)


def search() -> None:
    mld, subsets = training_part("enron", 20)
    with tempfile.TemporaryDirectory() as folder:
        mld.write(Path(folder, "enron.arff"))
        peak = peak_megabytes(SEARCH, Path(folder, "enron.arff"), Path(folder, "result.json"))
        ours, members = json.loads(Path(folder, "result.json").read_text())
    theirs = members * j48_seconds(mld, subsets)
    verdict(f"{members:,} members in {ours:.0f} s on one core, J48 {theirs / 3600:.1f} h", theirs / ours, at_least=100)
    verdict("peak MB", peak, at_most=2000)


if __name__ == "__main__":
    run_parts(__doc__, agreement, speed, search)
