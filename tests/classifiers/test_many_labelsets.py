import tracemalloc

import numpy as np
import pytest
from sklearn.naive_bayes import GaussianNB

from pymldr import PymldrWarning
from pymldr.classifiers import LabelPowerset, powerset
from pymldr.core import memory


def distinct_rows(n_rows):
    return np.random.default_rng(0).random((n_rows, 3)), (np.arange(n_rows)[:, None] >> np.arange(14)) & 1


def test_very_many_warn_and_for_the_default_classifier_are_refused_beyond_the_memory(monkeypatch):
    monkeypatch.setattr(memory, "machine_memory", lambda: 1e9)
    with pytest.raises(MemoryError, match="12,000 rows × 12,000 labelsets would take 1.2 GB.*RAkEL"):
        LabelPowerset().fit(*distinct_rows(12_000))
    with pytest.raises(PymldrWarning, match="1.2 GB or more"):  # the tests make errors of warnings
        LabelPowerset(GaussianNB()).fit(*distinct_rows(12_000))


@pytest.mark.parametrize("method", ["predict", "predict_proba"])
def test_rows_are_scored_in_blocks_to_the_same_result(method, monkeypatch):
    (X, Y), new = distinct_rows(400), distinct_rows(5001)[0]
    predict = getattr(LabelPowerset(GaussianNB()).fit(X, Y[np.arange(400) // 2]), method)
    whole = predict(new)
    monkeypatch.setattr(powerset, "_CELLS_AT_ONCE", 200 * 500)
    tracemalloc.start()
    in_blocks, peak = predict(new), tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    np.testing.assert_allclose(in_blocks, whole)
    assert peak < 8 * 5001 * 200
