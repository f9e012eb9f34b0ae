"""The options that give MULAN's conventions, each against a direct version of the rule."""

import itertools

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn.linear_model import LogisticRegression

import pymldr
from pymldr.classifiers import BRkNN, CalibratedLabelRanking


@pytest.mark.parametrize("form", [np.asarray, sparse.csr_array])
def test_the_ranking_metrics(form):
    rng = np.random.default_rng(0)
    truth, scores = rng.random((200, 5)) < 0.4, rng.integers(4, size=(200, 5)) / 4
    ranks = 5 - scores.argsort(axis=1, kind="stable").argsort(axis=1)
    rows = [(own[true], own[~true]) for own, true in zip(ranks, truth, strict=True)]
    expected = {
        "one_error": np.mean([1 not in true for true, _ in rows]),
        "coverage": np.mean([max(true, default=1) - 1 for true, _ in rows]),
        "ranking_loss": np.mean(
            [np.greater.outer(true, false).mean() if 0 < len(true) < 5 else 0 for true, false in rows]
        ),
        "average_precision": np.mean(
            [np.mean([(true <= each).sum() / each for each in true]) for true, _ in rows if len(true)]
        ),
    }
    assert pymldr.evaluate(truth, form(scores), metrics=expected, convention="mulan").to_dict() == pytest.approx(
        expected
    )
    assert (pymldr.evaluate(truth, scores, metrics=expected) != pd.Series(expected)).sum() >= 3


def test_nominal_distances_and_a_vote_of_one_half():
    rng = np.random.default_rng(0)
    numbers, codes, Y = rng.random((80, 2)), rng.integers([4, 3, 2], size=(80, 3)), rng.integers(2, size=(80, 3))
    frame = pd.DataFrame(numbers, columns=["a", "b"]).join(pd.DataFrame(codes, columns=list("cde")).astype("category"))
    mld = pymldr.MLD(frame.join(pd.DataFrame(Y, columns=list("xyz"))), list("xyz"))
    scaled = numbers / np.ptp(numbers[:60], axis=0)
    distances = ((scaled[60:, None] - scaled[:60]) ** 2).sum(axis=2) + (codes[60:, None] != codes[:60]).sum(axis=2)
    counts, learner = Y[distances.argsort(axis=1)[:, :10]].sum(axis=1), BRkNN(nominal_distance=1, threshold=0.51)
    assert (counts == 5).any()
    found = pymldr.train(mld[:60], learner, cv=None).predict(mld[60:])
    np.testing.assert_allclose(found.scores, counts / 10)
    assert (found.indicators == ((counts + 1 / 60) / (10 + 3 / 60) >= 0.5)).all(axis=None)
    np.testing.assert_allclose(learner.fit(frame[:60], Y[:60]).predict_proba(frame[60:]), counts / 10)
    assert not np.allclose(BRkNN().fit(frame[:60], Y[:60]).predict_proba(frame[60:]), counts / 10)


def test_a_tie_with_the_neutral_label():
    rng = np.random.default_rng(0)
    X, Y = rng.normal(size=(100, 4)), rng.integers(2, size=(100, 4))
    votes = np.column_stack([LogisticRegression().fit(X, each).predict(X) for each in Y.T])
    neutral = 4 - votes.sum(axis=1, keepdims=True)
    for a, b in itertools.combinations(range(4), 2):
        won = LogisticRegression().fit(X[differ := Y[:, a] != Y[:, b]], Y[differ, a]).predict(X)
        votes[:, [a, b]] += np.column_stack([won, 1 - won])
    assert (
        CalibratedLabelRanking(LogisticRegression(), ties="predicted").fit(X, Y).predict(X) == (votes >= neutral)
    ).all()
    assert (CalibratedLabelRanking(LogisticRegression()).fit(X, Y).predict(X) != (votes >= neutral)).any()
