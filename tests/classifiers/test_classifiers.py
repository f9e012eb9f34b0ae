import itertools

import numpy as np
import pytest
from scipy import sparse
from scipy.spatial.distance import cdist
from sklearn import multioutput
from sklearn.linear_model import LogisticRegression
from sklearn.neighbors import KNeighborsClassifier
from sklearn.preprocessing import minmax_scale, scale

from pymldr import classifiers as c
from pymldr.classifiers.powerset import prune
from pymldr.learning import neighbors


@pytest.fixture(scope="module")
def data(emotions):
    X, Y = emotions.to_xy()
    X = scale(X[:, :12])
    return X[:150], Y[:150], X[150:200]


def brute_neighbors(reference, k, queries=None):
    distances = cdist(reference if queries is None else queries, reference, "sqeuclidean")
    if queries is None:
        np.fill_diagonal(distances, np.inf)
    return np.argsort(distances.round(9), axis=1, kind="stable")[:, :k]


@pytest.mark.parametrize("kind", [np.array, sparse.csr_array])
@pytest.mark.parametrize("seed", range(3))
def test_neighbours_with_ties_and_duplicates(kind, seed, monkeypatch):
    monkeypatch.setattr(neighbors, "_CELLS_AT_ONCE", 500)
    X = np.random.default_rng(seed).integers(0, 3, (80, 3)) / 7
    np.testing.assert_array_equal(neighbors.nearest(kind(X), 6), brute_neighbors(X, 6))
    np.testing.assert_array_equal(neighbors.nearest(kind(X[:50]), 6, kind(X[50:])), brute_neighbors(X[:50], 6, X[50:]))


def test_mlknn_matches_the_papers_loops(data):
    X, Y, new = data
    k, s = 5, 0.7
    own, near = brute_neighbors(X, k), brute_neighbors(X, k, new)
    expected = np.empty((len(new), 6))
    for label in range(6):
        prior = (s + Y[:, label].sum()) / (2 * s + len(Y))
        seen = np.zeros((2, k + 1))
        for row in range(len(Y)):
            seen[Y[row, label], Y[own[row], label].sum()] += 1
        for row in range(len(new)):
            without, with_ = ((s + seen[v, Y[near[row], label].sum()]) / (s * (k + 1) + seen[v].sum()) for v in (0, 1))
            expected[row, label] = prior * with_ / (prior * with_ + (1 - prior) * without)
    np.testing.assert_allclose(c.MLkNN(k, smoothing=s, scale=False).fit(X, Y).predict_proba(new), expected)
    ranged = c.MLkNN(scale=False).fit(minmax_scale(X), Y).predict_proba(minmax_scale(X))
    np.testing.assert_allclose(c.MLkNN().fit(X, Y).predict_proba(X), ranged)


def test_brknn_matches_scikit_learn_and_its_variants_their_rules(data):
    X, Y, new = data
    theirs = np.column_stack([each[:, 1] for each in KNeighborsClassifier(7).fit(X, Y).predict_proba(new)])
    plain, a, b = (c.BRkNN(7, variant=variant, scale=False).fit(X, Y) for variant in (None, "a", "b"))
    np.testing.assert_allclose(plain.predict_proba(new), theirs)
    assert (plain.predict(new).sum(axis=1) == 0).any()
    np.testing.assert_array_equal(a.predict(new).sum(axis=1), np.maximum(plain.predict(new).sum(axis=1), 1))
    np.testing.assert_array_equal(b.predict(new).sum(axis=1), np.rint(theirs.sum(axis=1)))


def test_iblr_leaves_a_row_out_of_its_own_evidence(data):
    X, Y, new = data
    own, near = ((2 * Y - 1)[brute_neighbors(X, 10, queries)].mean(axis=1) for queries in (None, new))
    expected = np.column_stack([LogisticRegression().fit(own, column).predict_proba(near)[:, 1] for column in Y.T])
    np.testing.assert_allclose(c.IBLR(scale=False).fit(X, Y).predict_proba(new), expected, atol=1e-8)


def test_binary_relevance_and_chains_match_scikit_learn(data):
    X, Y, new = data
    base, order = LogisticRegression(), [3, 0, 5, 1, 4, 2]
    np.testing.assert_array_equal(
        c.BinaryRelevance(base).fit(X, Y).predict(new), multioutput.MultiOutputClassifier(base).fit(X, Y).predict(new)
    )
    theirs = multioutput.ClassifierChain(base, order=order).fit(X, Y).predict_proba(new)
    np.testing.assert_allclose(c.ClassifierChain(base, order=order).fit(X, Y).predict_proba(new), theirs, atol=1e-8)


@pytest.mark.parametrize("copies", [1, 3], ids=["few labels", "many labels"])
def test_label_powerset_matches_a_classifier_of_bit_strings(data, copies):
    X, Y, new = data
    Y = np.tile(Y, copies)
    theirs = LogisticRegression().fit(X, ["".join(map(str, row)) for row in Y])
    bits = np.array([list(each) for each in theirs.classes_], dtype=int)
    ours = c.LabelPowerset(LogisticRegression()).fit(X, Y)
    np.testing.assert_allclose(ours.predict_proba(new), theirs.predict_proba(new) @ bits)
    assert ["".join(map(str, row)) for row in ours.predict(new)] == theirs.predict(new).tolist()


def test_pruning_on_a_worked_example():
    strings = ["1100"] * 2 + ["1000"] * 3 + ["0010"] * 2 + ["1110", "0001"]
    Y = np.array([list(each) for each in strings], dtype=int) == 1
    rows, labels = prune(Y, min_count=2, n_subsets=2)
    assert rows.tolist() == [0, 1, 2, 3, 4, 5, 6, 7, 7]
    assert ["".join(map(str, row)) for row in labels.toarray()] == [*strings[:7], "1100", "1000"]
    assert prune(Y, min_count=9, n_subsets=2)[0].tolist() == list(range(9))


def test_calibrated_label_ranking_matches_counted_votes(data):
    X, Y, new = data
    votes = np.column_stack([LogisticRegression().fit(X, column).predict(new) for column in Y.T])
    neutral = (1 - votes).sum(axis=1, keepdims=True)
    for first, second in itertools.combinations(range(6), 2):
        rows = Y[:, first] != Y[:, second]
        won = LogisticRegression().fit(X[rows], Y[rows, first]).predict(new)
        votes[:, first] += won
        votes[:, second] += 1 - won
    predicted = c.CalibratedLabelRanking(LogisticRegression()).fit(X, Y).predict(new)
    np.testing.assert_array_equal(predicted[votes != neutral], (votes > neutral)[votes != neutral])


def test_homer_groups_labels_that_occur_together(data):
    X, Y, new = data
    model = c.HOMER(n_branches=2, random_state=0).fit(X, Y[:, [0, 3, 0, 3]])
    assert sorted(branch.tolist() for branch in model.branches_[:2]) == [[0, 2], [1, 3]]
    flat = c.HOMER(n_branches=6).fit(X, Y)
    np.testing.assert_allclose(flat.predict_proba(new), c.BinaryRelevance().fit(X, Y).predict_proba(new))


def test_stacking_is_not_fooled_by_a_first_level_that_memorises():
    rng = np.random.default_rng(0)
    X, Y = rng.normal(size=(200, 3)), rng.random((200, 2)) < 0.5
    model = c.StackedBinaryRelevance(
        KNeighborsClassifier(15, weights="distance"), passthrough=False, random_state=0
    ).fit(X, Y)
    assert (model.predict(X) == Y).mean() < 0.8


def test_messages(emotions):
    X, Y = emotions.to_frames()
    for model, features, words in [
        (c.MLkNN(0), X, "MLkNN: n_neighbors must be a whole number of at least 1, got 0"),
        (c.BinaryRelevance(LogisticRegression), X, "such as LogisticRegression"),
        (c.ClassifierChain(order=["sad-lonely"]), X, "all 6 labels"),
        (c.MLkNN(), emotions, "to_xy"),
        (c.MLkNN(), emotions.dataset, "gives the answer away"),
    ]:
        with pytest.raises((ValueError, TypeError), match=words):
            model.fit(features, Y)
