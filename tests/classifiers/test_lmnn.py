import itertools
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from scipy.optimize import approx_fprime
from scipy.spatial.distance import cdist
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from threadpoolctl import threadpool_info

from pymldr.classifiers import LMNN
from pymldr.classifiers.lmnn import loss_and_gradient, target_neighbors


@pytest.mark.parametrize(("push", "alpha"), [(0.5, 0), (0.8, 0.3)])
def test_the_loss_is_the_papers_and_the_gradient_its_own(push, alpha):
    rng = np.random.default_rng(0)
    X, y, transform = rng.normal(size=(21, 4)), np.arange(21) % 3, rng.normal(size=(4, 4)) / 2
    arguments = (X, y, target_neighbors(X, y, 2), push, alpha)
    d, expected = (
        cdist(X @ transform.T, X @ transform.T, "sqeuclidean"),
        alpha * 42 * ((transform - np.eye(4)) ** 2).sum(),
    )
    for i in range(21):
        targets = [j for j in np.argsort(cdist(X, X)[i])[1:] if y[j] == y[i]][:2]
        expected += (1 - push) * d[i, targets].sum()
        expected += push * sum(
            max(0, 1 + d[i, j] - d[i, other]) for j, other in itertools.product(targets, np.flatnonzero(y != y[i]))
        )
    loss, gradient = loss_and_gradient(transform.ravel(), *arguments)
    assert loss == pytest.approx(expected)
    np.testing.assert_allclose(
        gradient, approx_fprime(transform.ravel(), lambda flat: loss_and_gradient(flat, *arguments)[0]), atol=1e-3
    )


def test_it_shrinks_the_directions_of_noise():
    rng = np.random.default_rng(0)
    y = np.arange(300) % 2
    X = np.column_stack([y + rng.normal(0, 0.2, 300), rng.normal(0, 2, (300, 6))])
    plain, learned = (
        model.fit(X[:150], y[:150]).score(X[150:], y[150:])
        for model in (KNeighborsClassifier(3), make_pipeline(LMNN(), KNeighborsClassifier(3)))
    )
    assert plain < 0.75 < 0.95 < learned


def test_wide_data_and_a_class_of_one_row():
    X = np.random.default_rng(0).normal(size=(6, 40))
    mapped = LMNN().fit_transform(X, [0, 0, 0, 0, 0, 1])
    assert mapped.shape == (6, 6)
    np.testing.assert_allclose(cdist(mapped, mapped), cdist(X, X))


def test_fits_in_threads_leave_the_thread_pools_as_they_were():
    X, before = np.random.default_rng(0).normal(size=(60, 5)), threadpool_info()
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda _: LMNN(max_iter=5).fit(X, np.arange(60) % 2), range(12)))
    assert threadpool_info()[: len(before)] == before
