import platform
import re
import tracemalloc

import numba
import numpy as np
import pytest
from scipy import sparse
from sklearn.metrics import brier_score_loss
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.svm import LinearSVC

from pymldr import metrics
from pymldr.classifiers import KernelClassifier, LabelTree, LinearClassifier
from pymldr.classifiers.linear import descent
from pymldr.core.arrays import with_narrow_indices
from pymldr.learning.kernels import Kernel
from tests.support import tagged_words

EXACT = {"scale": False, "prune": 0, "tol": 1e-4, "max_iter": 1000, "random_state": 0}


@pytest.fixture(scope="module")
def words():
    X, Y = tagged_words(3000, 150, seed=0)
    return X[:2000], Y[:2000], X[2000:], Y[2000:]


def objective(X, y, weights, bias, costs):
    losses = np.maximum(0, 1 - (2 * y - 1) * (X @ weights + bias)) ** 2
    return (weights @ weights + bias**2) / 2 + (costs * losses).sum()


@pytest.mark.parametrize(("C", "is_weighted"), [(0.1, False), (3, False), (1, True)])
def test_the_objective_is_liblinears(C, is_weighted):
    X, Y = tagged_words(400, 70, seed=1)
    Y, weights = Y.toarray(), np.random.default_rng(0).uniform(0.1, 3, 400) if is_weighted else np.ones(400)
    model = LinearClassifier(C=C, **EXACT).fit(X, Y, sample_weight=weights)
    for y, coef, bias in zip(Y.T, model.coef_.toarray(), model.intercept_, strict=True):
        if y.any():
            theirs = LinearSVC(C=C, tol=1e-6, max_iter=10_000).fit(with_narrow_indices(X), y, sample_weight=weights)
            best = objective(X, y, theirs.coef_[0], theirs.intercept_[0], C * weights)
            assert objective(X, y, coef, bias, C * weights) == pytest.approx(best, rel=1e-3)


def test_an_unknown_label_is_a_row_left_out_for_that_label():
    X, Y = tagged_words(300, 5, seed=2)
    Y = np.where(np.random.default_rng(0).random(Y.shape) < 0.3, np.nan, Y.toarray())
    margins = LinearClassifier(**EXACT).fit(X, Y).decision_function(X)
    for label, y in enumerate(Y.T):
        known = np.flatnonzero(~np.isnan(y))
        alone = LinearClassifier(**EXACT).fit(X[known], y[known, None])
        np.testing.assert_allclose(margins[:, label], alone.decision_function(X)[:, 0], atol=5e-3)


@pytest.mark.parametrize("kind", [LinearClassifier, LabelTree])
def test_unknown_labels_do_not_lower_the_probabilities(words, kind):
    X, Y, X_test, Y_test = words
    hidden = np.where(np.random.default_rng(0).random(Y.shape) < 0.4, np.nan, Y.toarray())
    total = kind(random_state=0).fit(X, hidden).predict_proba(X_test).sum()
    assert total == pytest.approx(Y_test.sum(), rel=0.2)


@pytest.mark.skipif(platform.machine() not in ("x86_64", "AMD64"), reason="it knows the instructions of x86")
def test_the_inner_loop_is_vector_instructions(words):
    LinearClassifier().fit(*words[:2])
    fresh = numba.njit(descent.solve.signatures[0])(descent.solve.py_func)  # cached code cannot be inspected
    code = fresh.inspect_asm(fresh.signatures[0])
    packed, scalar = (len(re.findall(rf"\b(?:v?mul|vfmadd\d+){kind}\b", code)) for kind in ("ps", "ss"))
    assert packed >= 8
    assert packed > 3 * scalar


def test_the_weights_give_the_margins_of_unscaled_features():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(200, 6)) * [1, 1e4, 1e-4, 5, 1, 0] + [0, 1e5, 0, -3, 0, 7]
    Y = np.column_stack([X[:, 1] > 1e5, X[:, 2] > 0, np.zeros(200)])
    model = LinearClassifier(random_state=0).fit(X, Y)
    np.testing.assert_allclose(X @ model.coef_.T + model.intercept_, model.decision_function(X), atol=1e-4)
    assert (model.predict(X) == Y).mean() > 0.97


@pytest.mark.parametrize(("kind", "slack"), [(LinearClassifier, 0.08), (LabelTree, 0.25)])  # its nodes are, one by one
def test_probabilities_are_calibrated(words, kind, slack):
    X, Y, X_test, Y_test = words
    scores, truth = kind(random_state=0).fit(X, Y).predict_proba(X_test).ravel(), Y_test.toarray().ravel()
    for low, high in [(0.02, 0.2), (0.2, 0.6), (0.6, 1)]:
        chosen = (low < scores) & (scores <= high)
        assert truth[chosen].mean() == pytest.approx(scores[chosen].mean(), abs=slack)
    assert brier_score_loss(truth, scores) < 0.35 * truth.mean()


def test_noise_gets_the_share_of_each_label():
    rng = np.random.default_rng(0)
    X, Y = sparse.random_array((1500, 3000), density=0.01, rng=rng, format="csr"), rng.random((1500, 2)) < [0.1, 0.6]
    scores = LinearClassifier(C=10, random_state=0).fit(X[:1000], Y[:1000]).predict_proba(X[1000:])
    np.testing.assert_allclose(np.quantile(scores, [0.1, 0.9], axis=0), [[0.1, 0.6]] * 2, atol=0.1)


@pytest.mark.parametrize("model", [LinearClassifier(), LabelTree(leaf_size=16), LabelTree(leaf_size=16, n_trees=2)])
def test_the_top_labels_are_those_of_all_scores(words, model):
    X, Y, X_test, Y_test = words
    model.set_params(random_state=0).fit(X, Y)
    top, scores = model.predict_top_k(X_test, 3), model.predict_proba(X_test)
    assert (np.diff(top.indptr) == 3).all()
    best = np.sort(top.toarray())[:, -3:], np.sort(scores)[:, -3:]
    assert np.isclose(*best, atol=1e-5).mean() > (0.9999 if getattr(model, "n_trees", 1) == 1 else 0.97)
    assert model.predict_top_k(X_test, 1000, min_score=0.3).data.min() > 0.3
    assert metrics.precision_at_k(Y_test, top, k=1) > 0.95


@pytest.mark.parametrize("kind", [LinearClassifier, LabelTree, KernelClassifier])
def test_threads_and_the_form_of_x_change_nothing(words, kind):
    X, Y, X_test = words[0][:500], words[1][:500], words[2]
    first = kind(random_state=0).fit(X, Y).predict_proba(X_test)
    np.testing.assert_array_equal(kind(random_state=0, n_jobs=2).fit(X, Y).predict_proba(X_test), first)
    as_dense = kind(random_state=0).fit(X.toarray(), Y.toarray()).predict_proba(X_test.toarray())
    np.testing.assert_allclose(as_dense, first, atol=1e-6)


def test_pruning_keeps_few_weights_and_the_ranking(words):
    X, Y, X_test, Y_test = words
    whole, pruned = (LinearClassifier(prune=each, random_state=0).fit(X, Y) for each in (0, 0.1))
    assert pruned.coef_.nnz < whole.coef_.nnz / 3
    scores = [metrics.precision_at_k(Y_test, each.predict_top_k(X_test)) for each in (whole, pruned)]
    assert scores[1] > scores[0] - 0.01


def test_a_deep_tree_needs_no_table_of_rows_and_labels():
    X, Y = tagged_words(20_000, 20_000, seed=0)
    LabelTree().fit(X[:200], Y[:200]).predict_top_k(X[:2])  # compiling takes memory too
    tracemalloc.start()
    model = LabelTree(leaf_size=16, random_state=0).fit(X, Y)
    top = model.predict_top_k(X, 3)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert len(model._trees[0]) == 3
    assert peak < 20_000 * 20_000 / 2
    assert metrics.precision_at_k(Y, top, k=1) > 0.9


def test_labels_with_like_rows_share_a_leaf():
    rng = np.random.default_rng(0)
    topic_of_label, labels = rng.permutation(64) % 4, rng.integers(64, size=2000)
    X = (rng.random((2000, 200)) < 0.2) & (np.arange(200) % 4 == topic_of_label[labels, None])
    leaves = LabelTree(leaf_size=16, random_state=0).fit(X * 1.0, np.eye(64)[labels])._trees[0][-1].nodes[:, :16]
    assert (np.ptp(topic_of_label[leaves], axis=1) == 0).all()


@pytest.mark.parametrize("n_landmarks", [2000, 100])
def test_a_kernel_learns_what_no_plane_parts(n_landmarks):
    X = np.random.default_rng(0).normal(size=(900, 2)) * [1, 1e6]
    Y = np.column_stack([X.prod(axis=1) > 0, np.abs(X[:, 0]) < 0.7])
    kernel, plane = (
        (each.fit(X[:600], Y[:600]).predict(X[600:]) == Y[600:]).mean()
        for each in (KernelClassifier(n_landmarks=n_landmarks, random_state=0), LinearClassifier(random_state=0))
    )
    assert kernel > 0.93
    assert plane < 0.65


def test_gamma_is_relative_to_the_mean_distance():
    X = np.random.default_rng(0).normal(size=(30, 4))
    mean = ((X[:, None] - X) ** 2).sum(axis=2).mean()
    np.testing.assert_allclose(Kernel.of("rbf", 2.5, X)(X[:5]), rbf_kernel(X[:5], X, gamma=2.5 / mean))


def test_the_surest_tags_are_right_as_often_as_they_say():
    """A cause that is always there, and often a false alarm, makes the logit level off."""
    rng = np.random.default_rng(0)
    cues = rng.random((24_000, 12)) < 0.03
    strengths = cues * rng.uniform(0.3, 1, cues.shape)
    Y = rng.random(cues.shape) < np.where(cues, 0.7, 0.003)
    X = sparse.csr_array(np.hstack([strengths, (rng.random((24_000, 150)) < 0.05) * 0.3]))
    scores = LinearClassifier(scale=False, random_state=0).fit(X[:8000], Y[:8000]).predict_proba(X[8000:])
    surest = scores > np.quantile(scores, 0.99)
    assert scores[surest].mean() == pytest.approx(Y[8000:][surest].mean(), abs=0.1)
