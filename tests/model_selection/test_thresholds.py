import numpy as np
import pytest
from scipy.sparse import csr_array
from sklearn.ensemble import ExtraTreesClassifier
from sklearn.pipeline import make_pipeline

from pymldr import metrics
from pymldr.classifiers import BinaryRelevance
from pymldr.metrics.comparison import Comparison
from pymldr.metrics.registry import METRICS
from pymldr.model_selection import ThresholdTuner, cutoffs, split


def noisy(seed, rates):
    rng = np.random.default_rng(seed)
    truth = rng.random((300, len(rates))) < rates
    return truth, np.round(0.15 * truth + rng.random(truth.shape) * np.linspace(0.3, 0.8, len(rates)), 2)


@pytest.mark.parametrize(
    "name", ["macro_fmeasure", "micro_fmeasure", "accuracy", "subset_accuracy", "hamming_loss", "macro_gmean"]
)
def test_no_single_threshold_can_be_bettered(name, monkeypatch):
    monkeypatch.setattr(cutoffs, "_PRIOR_ROWS", 0)
    monkeypatch.setattr(cutoffs, "_SWEEPS", 10)
    truth, scores = noisy(0, [0.3, 0.5, 0.2])
    thresholds = cutoffs.label_thresholds(Comparison(truth, scores=scores), METRICS[name], {}, 1)

    def merit(values):
        return METRICS[name].sign * getattr(metrics, name)(truth, scores >= values)

    for label in range(3):
        others = [merit(np.where(np.arange(3) == label, each, thresholds)) for each in np.unique(scores)]
        assert merit(thresholds) >= max(others) - 1e-12


def test_labels_with_a_handful_of_instances_keep_the_global_threshold():
    truth, scores = noisy(0, [0.3, 0.01, 0, 0.4])
    tuning = Comparison(truth, scores=scores), METRICS["macro_fmeasure"], {"absent_labels": "count"}
    shared = cutoffs.global_threshold(*tuning)
    thresholds = cutoffs.label_thresholds(*tuning, 10)
    assert (thresholds == shared).tolist() == [False, True, True, False]


@pytest.mark.parametrize("name", ["macro_fmeasure", "micro_fmeasure", "accuracy"])
def test_sparse_scores_give_the_same_decisions(name):
    truth, scores = noisy(1, [0.1, 0.2, 0.05])
    scores = (scores + 0.3 * truth) * (scores > 0.12)
    one, other = (
        cutoffs.label_thresholds(Comparison(form(truth), scores=form(scores)), METRICS[name], {}, 1)
        for form in (np.asarray, csr_array)
    )
    np.testing.assert_array_equal(scores >= one, scores >= other)


def test_cardinality_is_matched():
    truth, scores = noisy(0, [0.3, 0.1])
    scores += np.random.default_rng(0).random(scores.shape) / 1000
    assert (scores >= cutoffs.cardinality_threshold(Comparison(truth, scores=scores))).sum() == truth.sum()


@pytest.mark.parametrize("strategy", ["per_label", "global", "cardinality"])
def test_it_helps_a_forest_that_is_perfect_on_its_training_rows(birds, strategy):
    train, test = (part.to_xy() for part in split(birds, random_state=0))
    tuner = ThresholdTuner(ExtraTreesClassifier(30), strategy=strategy, cv=3, random_state=0).fit(*train)
    assert tuner.thresholds_.max() < 0.5
    score = metrics.scorer("macro_fmeasure")
    assert score(tuner, *test) > score(tuner.estimator_, *test) + 0.1


def test_it_wraps_a_pipeline_on_raw_frames_and_takes_groups(birds):
    X, Y = birds[:, :3].to_frames()
    tuner = ThresholdTuner(
        make_pipeline(birds.encoder(), BinaryRelevance()), scoring=metrics.scorer("macro_fbeta", beta=4), cv=2
    )
    assert tuner.fit(X, Y, groups=X["location"]).predict(X).shape == (645, 3)
    with pytest.raises(ValueError, match="does not depend on a threshold"):
        tuner.set_params(scoring="macro_auc").fit(X, Y)
