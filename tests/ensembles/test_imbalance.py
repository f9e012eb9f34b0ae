import numpy as np
import pytest
from sklearn.base import BaseEstimator
from sklearn.datasets import make_classification
from sklearn.metrics import balanced_accuracy_score, recall_score
from sklearn.naive_bayes import GaussianNB

from pymldr import metrics
from pymldr.classifiers import BinaryRelevance
from pymldr.ensembles import EasyEnsemble, MLEnsemble, MMEnsemble, MUEnsemble
from pymldr.ensembles.imbalance import weights
from pymldr.model_selection import split
from tests.plots.test_plots import assert_legible

ALL = [EasyEnsemble, MLEnsemble, MUEnsemble, MMEnsemble, MMEnsemble.paper]


@pytest.fixture(scope="module")
def data():
    return make_classification(900, 6, weights=[0.92], flip_y=0, class_sep=1.5, random_state=0)


def test_the_worked_example_of_asset_weights():
    is_right = np.array([[1, 1, 1, 0], [1, 1, 0, 0], [1, 0, 0, 0]]) == 1
    assert weights.asset_weights(is_right, 1).tolist() == pytest.approx([11 / 18, 5 / 18, 2 / 18])
    assert weights.asset_weights(is_right, 0).tolist() == pytest.approx([3 / 6, 2 / 6, 1 / 6])
    assert weights.asset_weights(is_right & False, 1).tolist() == pytest.approx([1 / 3] * 3)


def test_gaussian_weights_take_a_variance(data):
    model = MUEnsemble(GaussianNB(), ratios=[0.5, 1, 2], weighting="gaussian", variance=0.2).fit(*data)
    expected = np.exp([-0.625, 0, -2.5])
    np.testing.assert_allclose(model.weights_, expected / expected.sum())
    assert model.weights_.index.tolist() == [0.5, 1, 2]


class Prior(BaseEstimator):
    """Scores every row with the minority's share of its subsample, which it records."""

    def fit(self, X, y):
        self.counts_, self.distinct_ = np.bincount(y), len(np.unique(X, axis=0))
        return self

    def predict_proba(self, X):
        return np.tile(self.counts_ / self.counts_.sum(), (len(X), 1))

    def predict(self, X):
        return self.predict_proba(X).argmax(axis=1)


def subsamples(model):
    return [learner._members[0].estimator for learner in model._ensembles[0]._learners]


def test_subsamples_and_their_weighted_mean():
    X, y = np.arange(110.0)[:, None], np.arange(110) < 10
    model = MUEnsemble(Prior(), ratios=[0.2, 1.5, 50], n_estimators=2, weighting="uniform").fit(X, y)
    assert [each.counts_.tolist() for each in subsamples(model)[::2]] == [[4, 10], [15, 10], [100, 10]]
    assert all(each.distinct_ == each.counts_.sum() for each in subsamples(model))
    assert model.predict_proba(X)[0, 1] == pytest.approx((10 / 14 + 10 / 25 + 10 / 110) / 3)
    assert model.set_params(voting="hard").fit(X, y).predict_proba(X)[0, 1] == pytest.approx(1 / 3)


@pytest.mark.parametrize(("weighting", "expected"), [("asset", [2 / 22, 20 / 22]), ("balanced_asset", [0.5, 0.5])])
@pytest.mark.parametrize("refit", [False, True])
def test_validation_rows_give_the_weights_and_bypass_the_sampling(weighting, expected, refit):
    X, y = np.arange(110.0)[:, None], np.arange(110) < 10
    model = MUEnsemble(Prior(), ratios=[0.5, 2], weighting=weighting, refit=refit).fit(X, y)
    assert model.weights_.tolist() == pytest.approx(expected)
    assert subsamples(model)[0].counts_[1] == (10 if refit else 8)


def test_k_and_the_variance_are_chosen_by_g_mean(data):
    scores, is_minority = np.array([[0.9, 0.8], [0.6, 0.1]]), np.array([True, False])
    assert weights.best_weights(np.array([[1, 0], [0.2, 0.8], [0, 1]]), scores, is_minority) == 1
    model = MUEnsemble(GaussianNB(), weighting="gaussian", variance="auto", random_state=0).fit(*data)
    np.testing.assert_allclose(
        model.weights_, weights.gaussian_weights(model.weights_.index.to_numpy(), model.variance_)
    )
    assert model.set_params(weighting="asset", k="auto").fit(*data).k_ in weights.K_GRID


@pytest.mark.parametrize("make", ALL)
@pytest.mark.parametrize("names", [["fine", "odd"], ["z", "a"]])
def test_any_two_classes_with_five_minority_rows(data, make, names):
    X, y = data
    train = np.append(np.flatnonzero(y == 1)[:5], np.flatnonzero(y == 0)[:300])
    named = np.array(names)[y]
    model = make(n_estimators=2, random_state=0).fit(X[train], named[train])
    assert model.classes_.tolist() == sorted(names)
    test = np.delete(np.arange(900), train)
    assert balanced_accuracy_score(named[test], model.predict(X[test])) > 0.75
    np.testing.assert_array_equal(model.classes_[model.predict_proba(X).argmax(axis=1)], model.predict(X))


def test_rare_labels_of_an_mld_are_found(birds):
    train, test = (
        part.select(features=range(40)).to_frames() for part in split(birds[:, :4], [0.6, 0.4], random_state=0)
    )
    model = MUEnsemble(n_estimators=1, random_state=0).fit(*train)
    plain = recall_score(test[1], BinaryRelevance().fit(*train).predict(test[0]), average="macro")
    assert metrics.macro_recall(test[1], model.predict(test[0])) > plain + 0.3
    assert model.weights_.columns.tolist() == birds.label_names[:4]
    ax = model.plot_weights()
    assert_legible(ax)
    assert sum(bar.get_height() for bar in ax.patches) == pytest.approx(1)
