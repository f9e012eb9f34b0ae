import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn.metrics import f1_score

import pymldr
from pymldr import metrics


def case(seed):
    rng = np.random.default_rng(seed)
    train, truth = rng.random((2, 60, 25)) < np.geomspace(0.5, 0.01, 25)
    truth[np.arange(60), rng.integers(25, size=60)] = True
    return train, truth, rng.random(truth.shape) + 0.4 * truth


def ours(train, truth, scores, k):
    names = ["recall_at_k", "label_coverage_at_k", "propensity_precision_at_k", "propensity_ndcg_at_k"]
    return pymldr.evaluate(truth, scores, y_train=train, k=k, metrics=names).tolist()


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("k", [1, 4])
def test_against_the_definitions(seed, k):
    train, truth, scores = case(seed)
    gains = truth * (1 + (np.log(60) - 1) * 2.5**0.55 * (train.sum(axis=0) + 1.5) ** -0.55)
    top, discounts = np.argsort(-scores)[:, :k], 1 / np.log2(np.arange(k) + 2)
    reached, best = np.take_along_axis(gains, top, 1), -np.sort(-gains)[:, :k]
    perfect = (best > 0) @ discounts
    expected = [
        ((reached > 0).sum(axis=1) / truth.sum(axis=1)).mean(),
        len(set(top[reached > 0])) / truth.any(axis=0).sum(),
        reached.sum() / best.sum(),
        (reached @ discounts / perfect).sum() / (best @ discounts / perfect).sum(),
    ]
    only_top = sparse.csr_array(scores * (scores >= np.sort(scores)[:, [-k]]))
    assert ours(train, truth, scores, k) == pytest.approx(expected)
    assert ours(sparse.csr_array(train), sparse.csr_array(truth), only_top, k) == pytest.approx(expected)


def test_against_napkinxc():
    """What recall_at_k, coverage_at_k, psprecision_at_k and psndcg_at_k of napkinXC 0.7.2 give for this case."""
    train, truth, scores = case(0)
    expected = [0.462876984, 0.96, 0.632174733, 0.639181527]
    assert ours(train, truth, scores, 3) == pytest.approx(expected)


def test_head_middle_and_tail_hold_a_third_of_the_tags_each():
    train = np.arange(12)[:, None] < [3, 12, 6, 3, 6, 2, 2, 2, 0]
    truth, predicted = np.random.default_rng(0).random((2, 40, 9)) < 0.4
    for name, labels in {"head": [1], "middle": [2, 4], "tail": [0, 3, 5, 6, 7, 8]}.items():
        value = getattr(metrics, f"{name}_fmeasure")(truth, predicted, y_train=train)
        assert value == pytest.approx(f1_score(truth[:, labels].ravel(), predicted[:, labels].ravel()))


def test_the_training_labels_are_matched_by_name_and_never_guessed():
    train, truth, scores = (pd.DataFrame(each).add_prefix("tag") for each in case(0))
    train["tag3"] = False
    expected = ours(train, truth, scores, 3)
    assert ours(train.drop(columns="tag3").iloc[:, ::-1].assign(other=True), truth, scores, 3) == expected
    assert "tail_fmeasure" in pymldr.evaluate(truth, scores, y_train=train, absent_labels="skip")
    assert "tail_fmeasure" not in pymldr.evaluate(truth, scores, absent_labels="skip")
    with pytest.raises(ValueError, match="pass those as y_train"):
        pymldr.evaluate(truth, scores, metrics="propensity_precision_at_k")
    with pytest.raises(ValueError, match="y_train has 24"):
        metrics.propensity_ndcg_at_k(truth, scores, y_train=train.to_numpy()[:, 1:])
