import itertools

import numpy as np
import pytest
from sklearn.metrics import cohen_kappa_score

from pymldr.ensembles import diversity

# Both are right on 4 rows of 10, only the first on 3, only the second on 1, and neither on 2, once in the same way.
TRUTH, FIRST, SECOND = (list(each) for each in ("xxyyxyzxyz", "xxyyxyzyzx", "xxyyyzxxzy"))
PAIR = [FIRST, SECOND]


@pytest.mark.parametrize(
    ("measure", "expected"),
    [
        (diversity.disagreement, 0.4),
        (diversity.double_fault, 0.2),
        (diversity.q_statistic, (8 - 3) / (8 + 3)),
        (diversity.correlation, (8 - 3) / (7 * 3 * 5 * 5) ** 0.5),
        (diversity.kappa_statistic, 2 * (8 - 3) / (7 * 5 + 5 * 3)),
        (diversity.same_fault, 0.1),
        (diversity.kohavi_wolpert_variance, 4 / (10 * 4)),
        (diversity.interrater_kappa, 1 - 4 / (10 * 2 * 0.6 * 0.4)),
    ],
)
def test_a_worked_example_as_classes_and_as_labels(measure, expected):
    assert measure(TRUTH, PAIR) == pytest.approx(expected)
    assert measure(TRUTH, PAIR[::-1]) == pytest.approx(expected)
    labelsets = {"x": [1, 1], "y": [1, 0], "z": [0, 0]}
    truth, *pair = ([labelsets[name] for name in each] for each in (TRUTH, *PAIR))
    assert measure(truth, pair) == pytest.approx(expected)


def test_the_measures_that_need_no_truth():
    assert diversity.different_predictions(PAIR) == 0.5
    assert diversity.cohen_kappa(PAIR) == pytest.approx((0.5 - 0.36) / (1 - 0.36))
    assert diversity.cohen_kappa([["x"] * 3] * 2) == 1
    assert diversity.euclidean_distance([[[0, 0], [0.5, 0.5]], [[0.3, 0.4], [0.5, 0.5]]]) == pytest.approx(0.25)
    assert diversity.euclidean_distance(PAIR) == pytest.approx(0.5 * 2**0.5)


@pytest.mark.parametrize(
    ("measure", "expected"),
    [("double_fault", 0.8), ("disagreement", 0.4), ("q_statistic", 3 / 11), ("correlation", (1 - 5 / 525**0.5) / 2)],
)
def test_distances_grow_with_diversity(measure, expected):
    matrix = diversity.distances(TRUTH, [FIRST, SECOND, FIRST], measure=measure)
    assert matrix[0, 1] == pytest.approx(expected)
    assert matrix[0, 2] < matrix[0, 1]


@pytest.mark.parametrize("seed", range(5))
def test_against_scikit_learn_and_numpy(seed):
    truth, *members = np.random.default_rng(seed).integers(3, size=(6, 40))
    pairs = list(itertools.combinations(members, 2))
    assert diversity.cohen_kappa(members) == pytest.approx(np.mean([cohen_kappa_score(*pair) for pair in pairs]))
    kappas = [cohen_kappa_score(first == truth, second == truth) for first, second in pairs]
    assert diversity.kappa_statistic(truth, members) == pytest.approx(np.mean(kappas))
    np.testing.assert_allclose(
        diversity.correlation(truth, members, pairwise=True), np.corrcoef(members == truth), atol=1e-12
    )
    # Kuncheva and Whitaker's identity
    assert diversity.kohavi_wolpert_variance(truth, members) == pytest.approx(
        0.4 * diversity.disagreement(truth, members)
    )


def test_a_perfect_member_leaves_some_measures_undefined():
    assert np.isnan(diversity.q_statistic(TRUTH, [TRUTH, FIRST]))
    assert np.isnan(diversity.interrater_kappa(TRUTH, [TRUTH, TRUTH]))
    assert diversity.correlation(TRUTH, [TRUTH, *PAIR]) == diversity.correlation(TRUTH, PAIR)
    assert diversity.distances(TRUTH, [TRUTH, FIRST], measure="q_statistic")[0, 1] == 0


def test_refusals():
    with pytest.raises(ValueError, match="two or more"):
        diversity.double_fault(TRUTH, [FIRST])
    with pytest.raises(ValueError, match="same rows"):
        diversity.double_fault(TRUTH[1:], PAIR)
    with pytest.raises(ValueError, match="not scores"):
        diversity.double_fault([0, 1], [[0.2, 0.7], [0.1, 0.9]])
