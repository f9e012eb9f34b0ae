"""Each fusion method on an example worked by hand, and against a literal reading of its definition."""

import itertools

import numpy as np
import pytest
from sklearn.datasets import load_iris
from sklearn.ensemble import RandomForestClassifier, VotingClassifier
from sklearn.exceptions import NotFittedError
from sklearn.linear_model import LogisticRegression
from sklearn.naive_bayes import GaussianNB
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier

from pymldr import metrics
from pymldr.classifiers import BinaryRelevance, MLkNN
from pymldr.ensembles import fusion

METHODS = [name for name in fusion.__all__ if name not in ("Fusion", "decision_profiles")]


def votes(*rows):
    """Crisp profiles from a string of the members' classes for each row."""
    return np.array([[[vote == name for name in "abc"] for vote in row] for row in rows], dtype=float)


# The members are right 6, 4 and 1 times of 8.
VOTES, TRUTH = votes("aab", "aab", "abb", "bba", "aaa", "bac", "ccc", "baa"), list("aaabbbcc")


def untrained(method, profiles, is_multi_label=False):
    profiles = np.array(profiles, dtype=float)
    y = np.zeros(profiles.shape[::2], int) if is_multi_label else [0] * len(profiles)
    return method.fit(profiles, y, classes=range(profiles.shape[2]))


def test_there_are_thirteen():
    assert len(METHODS) == 13


def test_average_always_names_a_class():
    profile = [[[0.5, 0.3, 0.2], [0.1, 0.5, 0.4], [0.3, 0.4, 0.3]]]
    rule = untrained(fusion.Average(), profile)
    np.testing.assert_allclose(rule.predict_proba(profile), [[0.3, 0.4, 0.3]])
    assert rule.predict(profile) == [1]
    weighted = untrained(fusion.Average(weights=[3, 1, 0]), profile)
    np.testing.assert_allclose(weighted.predict_proba(profile), [[0.4, 0.35, 0.25]])


def test_half_is_enough_for_the_average_but_not_for_the_micro_vote():
    profile = [[[1, 1, 0], [1, 1, 0], [1, 0, 1], [0, 0, 0]]]
    assert untrained(fusion.Average(), profile, True).predict(profile).tolist() == [[1, 1, 0]]
    assert untrained(fusion.MicroMajorityVote(), profile, True).predict(profile).tolist() == [[1, 0, 0]]
    assert untrained(fusion.MicroMajorityVote(threshold=0.2), profile, True).predict(profile).tolist() == [[1, 1, 1]]
    assert untrained(fusion.MicroMajorityVote(), votes("bcca")).predict(votes("bcca")) == [2]


def test_the_macro_vote_takes_a_whole_labelset():
    profile = [[[1, 1, 0], [0, 0, 1], [1, 0, 0], [0, 0, 1], [1, 1, 1]]]
    assert untrained(fusion.MacroMajorityVote(), profile, True).predict(profile).tolist() == [[0, 0, 1]]


def test_borda_count_prefers_everyones_second_choice():
    profile = [[[0.6, 0.3, 0.1], [0.1, 0.3, 0.6], [0.1, 0.4, 0.5], [0.5, 0.4, 0.1], [0.3, 0.5, 0.2]]]
    rule = untrained(fusion.BordaCount(), profile)
    np.testing.assert_allclose(rule.predict_proba(profile), [[5 / 15, 6 / 15, 4 / 15]])
    tied = [[[0.2, 0.4, 0.4]] * 5]
    np.testing.assert_allclose(rule.predict_proba(tied), [[0, 0.5, 0.5]])


def test_cosine_similarity_takes_the_member_in_the_middle():
    profiles = [[[1, 0, 0], [1, 1, 0], [0, 1, 0]], [[1, 0, 0], [0, 0, 0], [0, 0, 0]]]
    assert untrained(fusion.CosineSimilarity(), profiles, True).predict(profiles).tolist() == [[1, 1, 0], [0, 0, 0]]


@pytest.mark.parametrize(
    ("weighting", "weights"),
    [
        ("score", [6, 4, 1]),
        ("above_chance", [6, 4, 0]),
        ("best_worst", [1, 0.6, 0]),
        ("squared_best_worst", [1, 0.36, 0]),
        ("log_odds", [np.log(3), 0, 0]),
    ],
)
def test_weighted_vote(weighting, weights):
    rule = fusion.WeightedVote(weighting=weighting).fit(VOTES, TRUTH)
    np.testing.assert_allclose(rule.predict_proba(votes("abc"))[0], np.divide(weights, sum(weights)))


def test_equal_members_get_equal_best_worst_weights():
    rule = fusion.WeightedVote(weighting="best_worst").fit(VOTES[:, [0, 0, 0]], TRUTH)
    np.testing.assert_allclose(rule.predict_proba(votes("abb")), [[1 / 3, 2 / 3, 0]])


def test_weighted_vote_by_macro_recall():
    rule = fusion.WeightedVote(score="macro_recall").fit(VOTES, TRUTH)
    recalls = np.array([1 + 2 / 3 + 1 / 2, 2 / 3 + 1 / 3 + 1 / 2, 1 / 2])
    np.testing.assert_allclose(rule.predict_proba(votes("abc"))[0], recalls / recalls.sum())


def test_naive_bayes():
    # For the votes "bab", the three members' counts are 0, 2, 3 in class a; 2, 2, 0 in b; and 1, 1, 0 in c.
    counts, sizes = np.array([[0, 2, 3], [2, 2, 0], [1, 1, 0]]), np.array([3, 3, 2])
    expected = sizes * ((counts + 1 / 3) / (sizes[:, None] + 1)).prod(axis=1)
    np.testing.assert_allclose(
        fusion.NaiveBayes().fit(VOTES, TRUTH).predict_proba(votes("bab"))[0], expected / sum(expected)
    )


def test_behaviour_knowledge_space_looks_up_and_else_votes():
    rule = fusion.BehaviourKnowledgeSpace().fit(VOTES, TRUTH)
    assert rule.predict(votes("aaa", "baa", "aab", "cbc", "bbb")).tolist() == ["b", "c", "a", "c", "b"]


# Two members and two classes, with the templates [[.8, .2], [.6, .4]] and [[.3, .7], [.5, .5]].
SOFT = np.array(
    [[[0.9, 0.1], [0.8, 0.2]], [[0.7, 0.3], [0.4, 0.6]], [[0.1, 0.9], [0.5, 0.5]], [[0.5, 0.5], [0.5, 0.5]]]
)
NEW = [[[0.6, 0.4], [0.2, 0.8]]]


@pytest.mark.parametrize(
    ("distance", "expected"),
    [
        ("euclidean", [0.4**0.5, 0.6]),
        ("manhattan", [1.2, 1.2]),
        ("cosine", [1 - 1 / 1.2, 1 - 0.96 / (1.2 * 1.08) ** 0.5]),
        ("symmetric_difference", [0.5, 0.55]),
    ],
)
def test_decision_templates(distance, expected):
    rule, closeness = fusion.DecisionTemplates(distance=distance).fit(SOFT, [0, 0, 1, 1]), np.power(expected, -2.0)
    np.testing.assert_allclose(rule.predict_proba(NEW)[0], closeness / closeness.sum())
    assert rule.predict(SOFT[[0, 2]]).tolist() == [0, 1]


def test_dempster_shafer():
    distances = np.sqrt(2) * np.array([[0.2, 0.3], [0.4, 0.3]])  # member × class
    proximity = 1 / (1 + distances) / (1 / (1 + distances)).sum(axis=1, keepdims=True)
    rest = 1 - proximity[:, ::-1]
    beliefs = (proximity * rest / (1 - proximity * (1 - rest))).prod(axis=0)
    np.testing.assert_allclose(
        fusion.DempsterShafer().fit(SOFT, [0, 0, 1, 1]).predict_proba(NEW)[0], beliefs / sum(beliefs)
    )


def test_maximum_likelihood():
    # Each member's two entries are alike. Deviations: .1 and .2 in class 0; .2 and, at the floor, .1 in class 1.
    likelihoods = np.exp([-(2**2 + 2**2), -(1.5**2 + 3**2)])
    rule = fusion.MaximumLikelihood().fit(SOFT, [0, 0, 1, 1])
    np.testing.assert_allclose(rule.predict_proba(NEW)[0], likelihoods / likelihoods.sum())


def test_one_unexpected_vote_is_no_veto():
    rule = fusion.MaximumLikelihood().fit(votes("aaaaa", "aaaaa", "bbbbb", "acacb"), list("aabb"), classes=list("abc"))
    assert rule.predict(votes("aaaab")) == ["a"]


def test_nearest_neighbors():
    rule = fusion.NearestNeighbors(n_neighbors=3).fit(SOFT, [0, 0, 1, 1])
    np.testing.assert_allclose(rule.predict_proba(NEW), [[1 / 3, 2 / 3]])  # all but the first row


def test_a_neural_network_learns_what_no_vote_can():
    profiles = np.array([np.eye(2)[list(pair)] for pair in itertools.product([0, 1], repeat=2)] * 25)
    differ = [0, 1, 1, 0] * 25
    rule = fusion.NeuralNetwork(hidden_layer_sizes=[16], random_state=0, max_iter=500).fit(profiles, differ)
    assert rule.predict(profiles).tolist() == differ


@pytest.mark.parametrize("name", ["NaiveBayes", "DempsterShafer", "MaximumLikelihood"])
def test_thousands_of_members_do_not_underflow(name):
    rule = getattr(fusion, name)().fit(np.tile(VOTES[:, :1], (1, 3000, 1)), TRUTH)
    assert rule.predict(np.tile(votes("c", "a"), (1, 3000, 1))).tolist() == ["c", "a"]


@pytest.fixture(scope="module")
def iris():
    X, y = load_iris(return_X_y=True)
    y = np.array(["setosa", "versicolor", "virginica"])[y]
    models = [LogisticRegression(max_iter=500), GaussianNB(), DecisionTreeClassifier(random_state=0), SVC()]
    return [model.fit(X[::3], y[::3]) for model in models], X, y


def make(name):
    return getattr(fusion, name)(**{"random_state": 0} if name == "NeuralNetwork" else {})


@pytest.mark.parametrize("crisp", [False, True])
@pytest.mark.parametrize("name", METHODS)
def test_anyones_classifiers_of_classes(iris, name, crisp):
    models, X, y = iris
    profiles = fusion.decision_profiles(models, X, crisp=crisp)
    rule = make(name).fit(profiles[1::3], y[1::3])
    assert (rule.predict(profiles[2::3]) == y[2::3]).mean() > 0.85
    np.testing.assert_allclose(rule.predict_proba(profiles).sum(axis=1), 1)


def test_the_votes_are_scikit_learns(iris):
    models, X, y = iris
    for voting, method in (("soft", fusion.Average()), ("hard", fusion.MicroMajorityVote())):
        theirs = VotingClassifier(list(zip("abc", models, strict=False)), voting=voting).fit(X[::3], y[::3])
        profiles = fusion.decision_profiles(models[:3], X)
        np.testing.assert_array_equal(method.fit(profiles, y).predict(profiles), theirs.predict(X))


@pytest.fixture(scope="module")
def label_profiles(emotions):
    X, Y = emotions.to_xy()
    models = [BinaryRelevance(), MLkNN(), RandomForestClassifier(20, random_state=0)]
    return fusion.decision_profiles([model.fit(X[::3], Y[::3]) for model in models], X), Y


@pytest.mark.parametrize("name", METHODS)
def test_anyones_classifiers_of_labels(label_profiles, name):
    profiles, Y = label_profiles
    assert metrics.macro_fmeasure(Y[2::3], make(name).fit(profiles[1::3], Y[1::3]).predict(profiles[2::3])) > 0.5


@pytest.mark.parametrize("name", sorted(set(METHODS) - {"NearestNeighbors", "NeuralNetwork"}))
def test_a_labelset_that_was_never_seen_and_a_label_that_never_occurs(name):
    Y = np.array([[1, 0, 0], [0, 1, 0], [0, 0, 0]] * 3)
    rule = make(name).fit(np.stack([Y] * 3, axis=1), Y)
    assert rule.predict([[[1, 1, 0]] * 3]).tolist() == [[1, 1, 0]]


def test_refusals():
    with pytest.raises(NotFittedError, match="call fit"):
        fusion.Average().predict(VOTES)
    with pytest.raises(ValueError, match="pass classes="):
        fusion.NaiveBayes().fit(VOTES[:6], TRUTH[:6])
    with pytest.raises(ValueError, match="not margins"):
        fusion.Average().fit(VOTES - 0.5, TRUTH)
    with pytest.raises(ValueError, match="decision_profiles"):
        fusion.Average().fit(VOTES[:, 0], TRUTH)
    with pytest.raises(ValueError, match="same classifiers"):
        fusion.Average().fit(VOTES, TRUTH).predict(VOTES[:, :2])
    with pytest.raises(ValueError, match="distance must be"):
        fusion.DempsterShafer(distance="far").fit(VOTES, TRUTH)
    with pytest.raises(ValueError, match="each of 3 members"):
        fusion.Average(weights=[1, 2]).fit(VOTES, TRUTH)
