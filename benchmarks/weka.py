"""Weka's J48 on the same task as C45Classifier. The tests use this too."""

import os
import subprocess
import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn import datasets

import pymldr
from pymldr.classifiers import C45Classifier

JAVA = ["java", "-cp", os.environ.get("WEKA_JAR", "/usr/share/java/weka.jar")]


def write_task(X: pd.DataFrame, y: pd.Categorical, path: Path, *, sparse: bool | None = None) -> None:
    """The class comes last. An MLD needs a label, so a constant one, which no tree can use, comes first."""
    frame = pd.concat(
        [pd.Series(0, X.index, name="not used"), X, pd.Series(y, X.index, name="the class")], axis="columns"
    )
    pymldr.MLD(frame, "not used").write(path, format="meka", sparse=sparse)


def powerset_task(mld: pymldr.MLD, labels: list[int]) -> tuple[pd.DataFrame, pd.Categorical]:
    table = mld.transform("LP", labels=labels)
    return table.drop(columns="classLabel"), pd.Categorical(table["classLabel"])


def j48(X: pd.DataFrame, y: pd.Categorical, train: np.ndarray, test: np.ndarray, *options: str) -> str:
    """What Weka prints. Only the classes of the training rows are declared, as scikit-learn's way knows no others."""
    seen = y[train].remove_unused_categories()
    with tempfile.TemporaryDirectory() as folder:
        files = Path(folder, "train.arff"), Path(folder, "test.arff")
        write_task(X.iloc[train], seen, files[0])
        write_task(X.iloc[test], seen[np.zeros(len(test), int)], files[1])
        command = [*JAVA, "weka.classifiers.trees.J48", "-t", files[0], "-T", files[1], *options]
        return subprocess.check_output(command, text=True)


def agreement(X: pd.DataFrame, y: pd.Categorical) -> float:
    """The share of a held-out third on which the two trees predict the same."""
    test, train = np.split(np.random.default_rng(0).permutation(len(X)), [len(X) // 3])
    lines = [line.split() for line in j48(X, y, train, test, "-p", "0").splitlines()]
    theirs = [int(words[2].partition(":")[0]) - 1 for words in lines if words and words[0].isdigit()]
    model = C45Classifier().fit(X.iloc[train], y[train].remove_unused_categories().codes)
    return float(np.mean(model.predict(X.iloc[test]) == theirs))


def with_gaps(X: pd.DataFrame, share: float) -> pd.DataFrame:
    return X.mask(np.random.default_rng(1).random(X.shape) < share)


def offline_tasks() -> Iterator[tuple[str, pd.DataFrame, pd.Categorical]]:
    """Numeric, nominal, sparse and incomplete tasks, from data that ships with pymldr and scikit-learn."""
    for name in ("iris", "wine", "breast_cancer", "digits"):
        X, y = getattr(datasets, f"load_{name}")(return_X_y=True, as_frame=True)
        X, y = X[:900], pd.Categorical(y[:900])
        binned = X.apply(lambda column: pd.cut(column, 4, labels=list("abcd")))
        yield f"{name}, numeric", X, y
        yield f"{name}, numeric with gaps", with_gaps(X, 0.15), y
        yield f"{name}, nominal", binned, y
        yield f"{name}, nominal with gaps", with_gaps(binned, 0.15), y
    yield "digits, sparse", (X - 3).where(X > 0, 0).astype(pd.SparseDtype(float, 0)), y
    yield "digits, two-valued", (X > 7).astype("category"), y
    for name, labels in (("emotions", [0, 2, 4]), ("birds", [1, 8, 10]), ("genbase", [0, 4, 6])):
        X, y = powerset_task(pymldr.load(name), labels)
        yield name, X, y
        yield f"{name} with gaps", with_gaps(X, 0.05), y
