"""Anything with fit, and predict or predict_proba, works wherever a learner does."""

import numpy as np
import pandas as pd
import pytest
from sklearn.base import BaseEstimator
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.svm import LinearSVC

import pymldr
from pymldr import MLD, train
from pymldr.classifiers import Capabilities, MLkNN
from pymldr.experiments import compare
from tests.support import with_weights


class Regression:
    """It inherits from nothing, takes no sparse rows, and its fit returns nothing."""

    def fit(self, X, Y):
        self.ridge = Ridge(0.1).fit(np.asarray(X, float), Y)

    def regressed(self, X):
        return self.ridge.predict(np.asarray(X, float)).clip(0, 1)


class OnlyDecides(Regression):
    def predict(self, X):
        return self.regressed(X) > 0.5


class OnlyScores(Regression):
    def predict_proba(self, X):
        return self.regressed(X)


class GivesLists(OnlyScores):
    def predict(self, X):
        return (self.regressed(X) > 0.5).astype(int).tolist()


class OneLabel(BaseEstimator):
    def fit(self, X, y):
        self.model_ = LogisticRegression(C=100).fit(X, y)
        self.classes_ = self.model_.classes_
        return self

    def predict_proba(self, X):
        return self.model_.predict_proba(X)


LEARNERS = [
    OnlyDecides(),
    OnlyScores(),
    GivesLists(),
    OneLabel(),
    LinearSVC(),
    HistGradientBoostingClassifier(max_iter=9),
]


@pytest.fixture(scope="module")
def posts(helpdesk):
    return helpdesk.drop(features=["Team", "Opened", "Hours"], labels=["weekend", "mobile"])


@pytest.mark.parametrize("learner", LEARNERS, ids=lambda each: type(each).__name__)
def test_train_and_compare_take_it(posts, learner):
    before = dict(vars(learner))
    model = train(posts[::2], learner)
    found = model.evaluate(posts[1::2], metrics="micro_fmeasure").item()
    assert found > 0.9
    assert model.summary().scores["micro_fmeasure"] > 0.6
    assert repr(model).startswith(f"Model: {type(learner).__name__}") or "BinaryRelevance" in repr(model)
    results = compare([learner], {"posts": (posts[::2], posts[1::2])}, metrics="micro_fmeasure")
    assert results.frame["value"].item() == found
    assert vars(learner) == before


def test_arrays_and_thresholds_and_files(emotions, tmp_path):
    X, Y = emotions.to_xy()
    results = compare([OnlyDecides(), OnlyScores(), OneLabel()], {"xy": (X[:, :9], Y)}, cv=2, metrics="hamming_loss")
    assert results.failures.empty
    assert (results.frame["value"] < 0.3).all()
    model = train(emotions, OnlyScores(), scoring="macro_fmeasure")
    model.save(tmp_path / "m.pymldr")
    loaded = pymldr.load_model(tmp_path / "m.pymldr", trusted=[OnlyScores])
    assert loaded.predict(emotions, recall=0.9).tags.equals(model.predict(emotions, recall=0.9).tags)


class Demanding:
    capabilities = Capabilities(inputs="frame", unknown_labels=True, groups=True, weights=True)

    def fit(self, X, Y, groups, sample_weight):
        self.given = X, Y, groups, sample_weight

    def predict_proba(self, X):
        return np.full((len(X), 2), 0.5)


def test_it_gets_what_it_declares(tmp_path):
    frame = pd.DataFrame(
        {"team": list("uvwxyz") * 2, "size": np.arange(12.0) % 5, "a": [1, 0, np.nan] * 4, "b": [0, 1] * 6}
    )
    data = MLD(frame, ["a", "b"], missing_labels="keep")
    X, Y, groups, weights = train(
        with_weights(data, np.arange(1, 13), tmp_path), Demanding(), group="team"
    ).learner.given
    assert list(X) == ["team", "size"]
    assert np.isnan(Y[2::3, 0]).all()
    assert groups.tolist() == [0, 1, 2, 3, 4, 5] * 2
    np.testing.assert_allclose(weights, np.arange(1, 13) / 6.5)


@pytest.mark.parametrize(
    ("scores", "message"),
    [
        (lambda X: np.zeros((len(X), 1)), "must give a table of rows × labels"),
        (lambda X: X[:, :6] * np.nan, "not numbers"),
    ],
)
def test_a_wrong_answer_is_named(emotions, scores, message):
    learner = type("Odd", (Regression,), {"predict_proba": lambda _, X: scores(X)})()
    with pytest.raises(ValueError, match=message):
        train(emotions, learner, scoring="micro_fmeasure")


def test_what_is_no_learner_is_refused(emotions):
    for learner in (Regression(), MLkNN, 3):
        with pytest.raises(ValueError, match="learner must be"):
            train(emotions, learner)


class SeededItsOwnWay:
    """As CatBoost, whose parameters list only what was given."""

    def __init__(self, random_seed=None):
        self.random_seed = random_seed

    def get_params(self, deep=True):
        return {} if self.random_seed is None else {"random_seed": self.random_seed}

    def set_params(self, **parameters):
        vars(self).update(parameters)
        return self

    def fit(self, X, Y):
        return self

    def predict_proba(self, X):
        return np.random.default_rng(self.random_seed or 0).random((len(X), 6))


def test_each_seed_reaches_it_or_a_note_says_that_none_does(emotions):
    pair = {"emotions": (emotions[::2], emotions[1::2])}
    results = compare([SeededItsOwnWay(), OnlyScores()], pair, seeds=3, metrics="ranking_loss")
    assert results.frame.groupby("estimator")["value"].nunique().to_dict() == {"SeededItsOwnWay": 3, "OnlyScores": 1}
    (note,) = results.notes
    assert "OnlyScores" in note
    assert "seed" in note
