import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn import metrics as theirs

import pymldr
from pymldr import metrics
from pymldr.classifiers import MLkNN
from pymldr.metrics import ranks
from tests.support import random_labels

COUNT = {"absent_labels": "count"}


def scores_for(truth, seed):
    """With many ties, and many zeros."""
    rng = np.random.default_rng(seed)
    return np.round(rng.random(truth.shape) * 0.8 + 0.2 * truth, 1) * (rng.random(truth.shape) < 0.6)


@pytest.mark.parametrize("seed", range(5))
def test_a_weight_counts_as_so_many_rows(seed):
    truth, counts = random_labels(seed), np.random.default_rng(seed).integers(0, 4, 60)
    scores = scores_for(truth, seed)
    expected = pymldr.evaluate(truth.repeat(counts, axis=0), scores.repeat(counts, axis=0), **COUNT)
    for form in (np.asarray, sparse.csr_array):
        pd.testing.assert_series_equal(
            pymldr.evaluate(truth, form(scores), sample_weight=counts / 7, **COUNT), expected
        )
    assert metrics.macro_fmeasure(truth, scores >= 0.5, sample_weight=counts) == pytest.approx(
        expected["macro_fmeasure"]
    )
    assert expected["micro_auc"] == pytest.approx(
        theirs.roc_auc_score(truth, scores, average="micro", sample_weight=counts)
    )


@pytest.mark.parametrize("ties_method", ["last", "first", "average", "max"])
@pytest.mark.parametrize("seed", range(4))
def test_sparse_scores_and_small_blocks_change_nothing(seed, ties_method, monkeypatch):
    scores = scores_for(truth := random_labels(seed), seed)
    expected, curve = pymldr.evaluate(truth, scores, ties_method=ties_method, **COUNT), metrics.roc(truth, scores)
    monkeypatch.setattr(ranks, "_CELLS_AT_ONCE", 50)
    frame = pd.DataFrame(scores).astype(pd.SparseDtype(float, 0))
    for form in (scores, sparse.csr_array(scores), frame):
        pd.testing.assert_series_equal(
            pymldr.evaluate(sparse.csr_array(truth), form, ties_method=ties_method, **COUNT), expected
        )
        pd.testing.assert_frame_equal(metrics.roc(truth, form), curve)


def test_the_rules_for_a_label_that_is_nowhere():
    truth = np.array([[1, 0, 0, 1], [1, 0, 0, 0], [0, 0, 0, 0]])
    scores = np.array([[0.9, 0.1, 0.6, 0.2], [0.4, 0.1, 0.2, 0.1], [0.1, 0.2, 0.3, 0.3]])
    assert pymldr.evaluate(truth, scores, absent_labels="count")["macro_fmeasure"] == pytest.approx((2 / 3 + 1) / 4)
    skipped = pymldr.evaluate(truth, scores)
    assert skipped[["macro_fmeasure", "macro_precision", "macro_auc"]].tolist() == pytest.approx([2 / 9, 1 / 3, 0.75])
    for value in (0, 1):
        for name, average in (("macro_fmeasure", "macro"), ("fmeasure", "samples")):
            expected = theirs.f1_score(truth, scores >= 0.5, average=average, zero_division=value)
            assert pymldr.evaluate(truth, scores, undefined_value=value)[name] == pytest.approx(expected)
    with pytest.raises(ValueError, match="'count' or 'skip'"):
        metrics.macro_recall(truth, truth, absent_labels="ignore")


def test_names_count_wherever_they_are(emotions):
    X, Y = emotions.to_frames()
    model = MLkNN().fit(X, Y)
    for name in ("macro_auc", "accuracy"):
        assert metrics.scorer(name)(model, X, Y.iloc[:, ::-1]) == pytest.approx(metrics.scorer(name)(model, X, Y))
    scores, predicted = (pd.DataFrame(each, columns=Y.columns) for each in (model.predict_proba(X), model.predict(X)))
    expected = pymldr.evaluate(Y, scores)
    pd.testing.assert_series_equal(pymldr.evaluate(Y.to_numpy(), scores, y_pred=predicted.iloc[:, ::-1]), expected)
    with pytest.raises(ValueError, match="lacks 'sad-lonely' and also has 'sad'"):
        pymldr.evaluate(emotions, scores.rename(columns={"sad-lonely": "sad"}))
