import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn.datasets import load_digits, load_iris

from benchmarks import weka as j48
from pymldr.classifiers import C45Classifier
from tests.support import weka

WEATHER = pd.DataFrame(
    {
        "outlook": ["sunny"] * 5 + ["overcast"] * 4 + ["rainy"] * 5,
        "humidity": [85, 90, 95, 70, 70, 86, 65, 90, 75, 96, 80, 70, 80, 91],
        "windy": ["yes" if digit == "1" else "no" for digit in "01001011000101"],
        "play": ["yes" if digit == "1" else "no" for digit in "00011111111010"],
    }
)


def test_quinlans_weather_tree():
    model = C45Classifier().fit(WEATHER.drop(columns="play"), WEATHER["play"])
    assert model.export_text().splitlines() == [
        "outlook = overcast: yes (4.0)",
        "outlook = rainy",
        "|   windy = no: yes (3.0)",
        "|   windy = yes: no (2.0)",
        "outlook = sunny",
        "|   humidity <= 75: yes (2.0)",
        "|   humidity > 75: no (3.0)",
    ]
    assert (model.n_leaves_, model.n_nodes_) == (5, 8)
    unknown = pd.DataFrame({"outlook": [None, "foggy"], "humidity": 90, "windy": "no"})
    np.testing.assert_allclose(model.predict_proba(unknown), [[5 / 14, 9 / 14]] * 2)


def test_predictions_agree_with_j48():
    weka("weka.core.Version")
    shares = [j48.agreement(X, y) for _, X, y in j48.offline_tasks()]
    assert len(shares) >= 20
    assert np.mean(shares) >= 0.99
    assert min(shares) >= 0.95


@pytest.mark.parametrize(
    ("flags", "options"),
    [
        ([], {}),
        (["-S"], {"subtree_raising": False}),
        (["-U"], {"prune": False}),
        (["-C", "0.05", "-M", "5"], {"confidence": 0.05, "min_samples_leaf": 5}),
    ],
)
def test_the_whole_tree_is_j48s(emotions, flags, options):
    weka("weka.core.Version")
    X, y = j48.powerset_task(emotions, [0, 1, 3])
    X = (X * 1e6).round()  # whether J48 parts values exactly 1e-5 apart depends on rounding errors
    rows = np.arange(len(X))
    theirs = j48.j48(X, y, rows, rows[:1], *flags).split("------------------\n\n")[1].split("\n\nNumber")[0]
    assert C45Classifier(**options).fit(X, np.asarray(y)).export_text() == theirs


@pytest.mark.parametrize("gaps", [0, 0.1])
def test_sparse_and_dense_input_give_one_tree(gaps):
    X, y = load_digits(return_X_y=True)
    X = np.where(X > 9, X - 13, 0)[:400]
    X[:, 20:30] = X[:, 20:30] > 0
    X[np.random.default_rng(0).random(X.shape) < gaps] = np.nan
    one, other = (C45Classifier().fit(kind(X[:300]), y[:300]) for kind in (np.array, sparse.csr_array))
    assert one.export_text() == other.export_text()
    np.testing.assert_allclose(one.predict_proba(sparse.coo_matrix(X)), other.predict_proba(X))


def test_weights_count_as_rows():
    X, y = load_iris(return_X_y=True)
    weights = np.random.default_rng(0).integers(1, 4, len(y))
    repeated = C45Classifier().fit(X.repeat(weights, axis=0), y.repeat(weights))
    assert C45Classifier().fit(X, y, sample_weight=weights).export_text() == repeated.export_text()


@pytest.mark.parametrize("kind", [np.array, sparse.csr_array])
def test_numbers_can_be_declared_nominal(kind):
    X, y = kind(np.repeat([[10.0], [0], [30]], 4, axis=0)), np.repeat([0, 1, 0], 4)
    model = C45Classifier(categorical_features=[0]).fit(X, y)
    assert model.export_text() == "x0 = 0: 1 (4.0)\nx0 = 10: 0 (4.0)\nx0 = 30: 0 (4.0)"
    np.testing.assert_allclose(model.predict_proba(kind([[20.0]])), [[2 / 3, 1 / 3]])


def test_a_very_deep_tree():
    X = sparse.csr_array(sparse.vstack([sparse.eye_array(1500)] * 2 + [sparse.csr_array((9000, 1500))]))
    y = np.arange(12_000) < 3000
    model = C45Classifier(prune=False).fit(X, y)
    assert model.n_leaves_ == 1501
    assert model.score(X, y) == 1
    assert len(model.export_text().splitlines()) == 3000
