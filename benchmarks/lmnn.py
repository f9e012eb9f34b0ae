"""LMNN against metric-learn's, on 250 balanced and standardised rows of pc4."""

import argparse
import subprocess
import tempfile
from pathlib import Path

import numpy as np
from sklearn.preprocessing import scale

from benchmarks.harness import imbalanced_sets, seconds, verdict
from pymldr.classifiers import LMNN
from pymldr.classifiers.lmnn import loss_and_gradient, target_neighbors

THEIRS = """
import sys, time, numpy as np, metric_learn
data = np.load(sys.argv[1])
start = time.perf_counter()
model = metric_learn.LMNN(n_neighbors=3, init="identity").fit(data["X"], data["y"])
np.savez(sys.argv[1], seconds=time.perf_counter() - start, components=model.components_)
"""


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("python", help="a Python with metric-learn 0.7 and scikit-learn 1.5")
    python = parser.parse_args().python
    X, y = imbalanced_sets()["pc4"]
    rows = np.concatenate(
        [np.random.default_rng(0).choice(np.flatnonzero(y == each), 125, replace=False) for each in (0, 1)]
    )
    X, y, model = scale(X[rows]), y[rows], LMNN()
    ours = seconds(lambda: model.fit(X, y))
    with tempfile.TemporaryDirectory() as folder:
        np.savez(file := Path(folder, "exchange.npz"), X=X, y=y)
        subprocess.run([python, "-c", THEIRS, file], check=True)
        theirs = dict(np.load(file))
    objective = loss_and_gradient(theirs["components"].ravel(), X, y, target_neighbors(X, y, 3), 0.5, 0)[0]
    verdict(f"times as fast, {ours:.3f} s against {theirs['seconds']:.1f} s", theirs["seconds"] / ours, at_least=30)
    verdict(f"objective, {model.objective_:.0f} over {objective:.0f}", model.objective_ / objective, at_most=1)


if __name__ == "__main__":
    main()
