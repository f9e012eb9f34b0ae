"""The learners whose cost grows fastest, at a usual size and at ten times that."""

import pickle
import tempfile
import time
import warnings
from pathlib import Path

import numpy as np

import pymldr
from benchmarks.harness import paper_set, peak_megabytes, run_parts, seconds, shared
from pymldr.classifiers import LabelPowerset, MLkNN
from pymldr.ensembles import AutoEnsemble
from pymldr.resampling import MLeNN

POWERSET = """
import sys, warnings, numpy, pymldr
from sklearn.neighbors import KNeighborsClassifier
warnings.simplefilter("ignore")
X, Y = pymldr.read(sys.argv[1]).to_xy()
model = pymldr.classifiers.LabelPowerset(KNeighborsClassifier()).fit(X, Y)
model.predict_proba(X)
"""


def grown(name: str, n_rows: int) -> tuple[np.ndarray, np.ndarray]:
    """Rows drawn from a data set, with a little noise."""
    (X, Y), rng = paper_set(name).to_xy(), np.random.default_rng(0)
    rows = rng.integers(len(X), size=n_rows)
    return X[rows] + rng.normal(size=(n_rows, X.shape[1])) * X.std(axis=0) / 2, Y[rows]


def powerset() -> None:
    path = shared("data/multilabel/delicious.arff.gz")
    print(f"delicious, nearest neighbours, fitted and scored: {peak_megabytes(POWERSET, path):,.0f} MB")
    mld = pymldr.read(path)
    X, Y = mld.take(np.tile(np.arange(len(mld)), 10)).to_xy(sparse_labels=True)
    start = time.perf_counter()
    try:
        LabelPowerset().fit(X, Y)
    except MemoryError as error:
        print(f"Ten times its rows, logistic regression: refused in {time.perf_counter() - start:.1f} s. {error}")


def neighbours() -> None:
    MLkNN().fit(*grown("yeast", 100))
    for n_rows in (11_000, 110_000):
        X, Y = grown("yeast", n_rows)
        for fit in (MLkNN().fit, MLeNN().fit_resample):
            with warnings.catch_warnings(record=True, action="always") as told:
                taken = seconds(lambda: fit(X, Y), 1)  # noqa: B023
            print(f"{type(fit.__self__).__name__}, {n_rows:,} rows: {taken:.1f} s, {len(told)} warnings")


def auto() -> None:
    for n_rows in (600, 6000):
        mld = pymldr.MLD.from_arrays(*grown("emotions", n_rows))
        model = pymldr.train(mld, AutoEnsemble(time_budget=30, n_jobs=2), cv=None)
        with tempfile.TemporaryDirectory() as folder:
            model.save(path := Path(folder, "auto.pymldr"))
            sizes = len(pickle.dumps(model.learner)) / 1e6, path.stat().st_size / 1e6
        print(f"AutoEnsemble, {n_rows:,} rows: {sizes[0]:.1f} MB in memory, {sizes[1]:.1f} MB as a model file")


if __name__ == "__main__":
    run_parts(__doc__, powerset, neighbours, auto)
