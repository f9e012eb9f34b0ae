import math

import numpy as np
import pytest
from sklearn.naive_bayes import GaussianNB

from pymldr.classifiers import LabelPowerset
from pymldr.ensembles import EBR, ECC, EPS, RAkEL
from pymldr.ensembles.subsets import overlapping_subsets


@pytest.fixture(scope="module")
def data(emotions):
    X, Y = emotions.to_xy()
    return X[:200, :10], Y[:200], X[200:260, :10]


@pytest.mark.parametrize(("voting", "method"), [("majority", "predict"), ("confidence", "predict_proba")])
@pytest.mark.parametrize("options", [{}, {"disjoint": True, "k": 4}, {"n_estimators": 1, "cover": False}])
def test_rakel_matches_a_counted_vote(data, voting, method, options):
    X, Y, new = data
    model = RAkEL(GaussianNB(), voting=voting, random_state=0, **options).fit(X, Y)
    ballots = [[] for _ in range(6)]
    for subset in model.subsets_:
        for label, votes in zip(
            subset, getattr(LabelPowerset(GaussianNB()).fit(X, Y[:, subset]), method)(new).T, strict=True
        ):
            ballots[label].append(votes)
    expected = np.column_stack([np.mean(each, axis=0) if each else np.zeros(60) for each in ballots])
    np.testing.assert_allclose(model.predict_proba(new), expected)
    np.testing.assert_array_equal(model.predict(new), expected >= 0.5)
    assert not options.get("disjoint") or list(map(len, ballots)) == [1] * 6


@pytest.mark.parametrize("ensemble", [EBR, ECC, EPS])
@pytest.mark.parametrize(("voting", "method"), [("majority", "predict"), ("confidence", "predict_proba")])
def test_bagging_is_the_mean_of_its_members(data, ensemble, voting, method):
    X, Y, new = data
    model = ensemble(GaussianNB(), n_estimators=3, voting=voting, threshold=0.3, random_state=0).fit(X, Y)
    members = [
        type(member)(**member.get_params(deep=False)).fit(X[rows], Y[rows])
        for member, rows in zip(model.estimators_, model.estimators_samples_, strict=True)
    ]
    expected = np.mean([getattr(member, method)(new) for member in members], axis=0)
    np.testing.assert_allclose(model.predict_proba(new), expected)
    np.testing.assert_array_equal(model.predict(new), expected >= 0.3)
    assert ensemble is not ECC or len({tuple(member.order_) for member in members}) == 3


@pytest.mark.parametrize(
    ("labels", "k", "count"), [(6, 3, 12), (4, 3, 8), (7, 3, 3), (3, 3, 6), (50, 4, 13), (1, 1, 2)]
)
@pytest.mark.parametrize("seed", range(3))
def test_subsets_are_distinct_while_they_can_be_and_cover_the_labels(labels, k, count, seed):
    subsets = overlapping_subsets(labels, k, count, np.random.default_rng(seed), cover=True)
    assert [len(set(subset)) for subset in subsets] == [k] * count
    assert len(set(subsets)) == min(count, math.comb(labels, k))
    assert set().union(*subsets) == set(range(labels))


def test_processes_give_the_same_as_one(data):
    X, Y, new = data
    one, two = (ECC(n_estimators=2, random_state=0, n_jobs=n_jobs).fit(X, Y).predict_proba(new) for n_jobs in (1, 2))
    np.testing.assert_allclose(one, two, atol=1e-9)
