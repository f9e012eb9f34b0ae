import numpy as np
import pytest
from scipy import sparse

from pymldr import PymldrWarning
from pymldr.classifiers import LMNN, MLkNN
from pymldr.learning.neighbors import nearest
from pymldr.resampling import MLSMOTE, MLeNN

huge = pytest.mark.parametrize("value", [1e160, -1e160, 1e308])
kinds = pytest.mark.parametrize("kind", [np.array, sparse.csr_array])
TOO_LARGE = "too large to find nearest neighbours.*scale that feature down"


def data(value, row=0):
    rng = np.random.default_rng(0)
    X, Y = rng.random((60, 3)), (rng.random((60, 3)) < [0.6, 0.5, 0.15]) * 1
    X[row, 0], Y[row] = value, 1
    return X, Y


@kinds
@pytest.mark.parametrize("value", [1e160, -1e308, np.inf, np.nan, np.float32(1e20)])
def test_distances_that_would_overflow_are_refused(kind, value):
    bad, good = (kind(data(each)[0].astype(type(value))) for each in (value, 1))
    for arguments in [(bad, 3), (bad, 3, good), (good, 3, bad)]:
        with pytest.raises(ValueError, match=TOO_LARGE):
            nearest(*arguments)


@kinds
@pytest.mark.parametrize("row", [0, 30])
@pytest.mark.parametrize("value", [1e12, -1e150])
def test_an_outlier_does_not_change_the_others_neighbours(kind, value, row):
    X = data(value, row)[0]
    others = np.delete(np.arange(len(X)), row)
    distances = ((X[others, None] - X) ** 2).sum(axis=2)
    np.testing.assert_array_equal(nearest(kind(X), 4)[others], distances.argsort(axis=1)[:, 1:5])


@kinds
def test_values_just_within_the_limit(kind):
    X = np.array([[-1.0], [-0.9], [-0.7], [0.6], [1]]) * 3e153
    assert nearest(kind(X), 4).tolist() == nearest(kind(X / 3e153), 4).tolist()


@huge
@kinds
def test_mlknn_scales_a_huge_value_or_refuses_it(kind, value):
    X, Y = data(value)
    moderate = data(np.sign(value) * 1e30)[0]
    np.testing.assert_allclose(*(MLkNN().fit(kind(each), Y).predict_proba(kind(each)) for each in (X, moderate)))
    with pytest.raises(ValueError, match=TOO_LARGE):
        MLkNN(scale=False).fit(kind(X), Y)
    with pytest.raises(ValueError, match=TOO_LARGE):
        MLkNN().fit(kind(X[1:]), Y[1:]).predict(kind(X))


@huge
@kinds
@pytest.mark.parametrize("sampler", [MLSMOTE(random_state=0), MLeNN()])
def test_samplers_measure_a_huge_value_by_its_range(sampler, kind, value):
    X, Y = data(value)
    features, labels = sampler.fit_resample(kind(X), Y)
    assert len(labels) != len(Y)
    assert np.isfinite(sparse.csr_array(features).data).all()
    np.testing.assert_array_equal(labels, sampler.fit_resample(kind(data(np.sign(value) * 1e30)[0]), Y)[1])


@huge
def test_lmnn_refuses_a_huge_value(value):
    X, Y = data(value)
    with pytest.raises(ValueError, match=TOO_LARGE):
        LMNN().fit(X, Y[:, 0])


@pytest.mark.parametrize("fit", [MLkNN().fit, MLeNN().fit_resample])
def test_a_search_among_very_many_rows_warns_before_it_starts(fit):
    rng = np.random.default_rng(0)
    with pytest.raises(PymldrWarning, match="100,001 × 100,001 rows"):  # the tests make errors of warnings
        fit(rng.random((100_001, 2)), (rng.random((100_001, 2)) < [0.5, 0.1]) * 1)
