"""AutoEnsemble's parts, against brute force and scikit-learn."""

from types import SimpleNamespace

import numpy as np
import optuna
import pandas as pd
import pytest
from scipy import sparse
from scipy.special import expit, softmax
from sklearn.kernel_ridge import KernelRidge as TheirKernelRidge
from sklearn.metrics import roc_auc_score
from sklearn.metrics.pairwise import rbf_kernel

from pymldr.auto.algorithms import ALGORITHMS
from pymldr.auto.combination import Candidate, chosen
from pymldr.auto.member import learner_of
from pymldr.auto.objective import Objective
from pymldr.auto.portfolio import portfolio
from pymldr.auto.run import compact_folds, problem_of
from pymldr.auto.selection import Selection, cluster_leaders, greedy
from pymldr.auto.space import TRANSFORMATIONS, SearchSpace
from pymldr.auto.tasks import quietly
from pymldr.classifiers.calibration import calibration
from pymldr.classifiers.kernel_ridge import KernelRidgeClassifier
from pymldr.encoding.compact import CompactEncoder
from pymldr.ensembles import diversity
from pymldr.ensembles.projection_forest import ProjectionForest
from pymldr.learning.examples import Examples
from pymldr.model_selection.folds import Fold, make_folds
from pymldr.model_selection.out_of_fold import CrossValidation, cross_predict


def problem_with(kind, is_sparse=False, n_rows=150):
    rng = np.random.default_rng(0)
    signal = rng.normal(size=(n_rows, 3)) - [0, 0.8, 1.2]
    if is_sparse:
        X = sparse.csr_array(np.hstack([signal.clip(0), (rng.random((n_rows, 150)) < 0.03) / 10]))
    else:
        X = pd.DataFrame(signal, columns=list("abc")).assign(
            d=rng.choice(list("xyz"), n_rows), e=rng.integers(4, size=n_rows)
        )
    truth = {"labels": signal > 0, "classes": np.eye(3, dtype=bool)[signal.argmax(axis=1)]}
    truth["binary"] = np.column_stack([signal[:, 2] <= 0, signal[:, 2] > 0])
    rows = CrossValidation(Examples(X, sparse.csr_array(truth[kind])), [Fold(np.arange(110), np.arange(110, 150))])
    objective = Objective.of("macro_fmeasure", kind == "labels", truth[kind].shape[1])
    return problem_of(rows, compact_folds(rows), None, None, objective, 0)


def assert_sound(problem, configuration):
    with quietly():
        held_out = cross_predict(learner_of(configuration, problem.shape), problem.folds_for(configuration))
    scores = held_out.comparison.scores
    assert scores.shape == (40, problem.shape.n_outputs), configuration
    assert 0 <= scores.min() <= scores.max() <= 1 + 1e-6, configuration
    return roc_auc_score(problem.truth, scores)


@pytest.mark.parametrize("is_sparse", [False, True])
@pytest.mark.parametrize("kind", ["labels", "classes", "binary"])
def test_every_algorithm_learns_and_random_configurations_run(kind, is_sparse):
    problem = problem_with(kind, is_sparse)
    space = SearchSpace(problem.shape, None)
    aucs = {
        name: assert_sound(problem, space.usual(name, {"min_leaf": 3, "rate": 0.01 if name == "perceptron" else None}))
        for name in space.algorithms
    }
    assert {name: auc for name, auc in aucs.items() if auc < 0.6} == {}
    study = optuna.create_study(sampler=optuna.samplers.RandomSampler(0))
    quick = SearchSpace(problem.shape, ["kernel ridge", "ridge", "linear SVM", "nearest neighbours", "decision tree"])
    for _ in range(40):
        assert_sound(problem, quick.suggested(study.ask()))


def test_the_space_for_labels_holds_this_packages_learners():
    problem = problem_with("labels")
    space = SearchSpace(problem.shape, None)
    assert {"MLkNN", "undersampling ensemble"} <= space.algorithms.keys() <= ALGORITHMS.keys()
    for name in TRANSFORMATIONS:
        configuration = space.usual("logistic regression", {"transformation": name})
        assert configuration.transformation == name
        assert assert_sound(problem, configuration) > 0.9


def test_the_portfolio_follows_the_data():
    def first(*arguments):
        return [each.algorithm for each in portfolio(SearchSpace(problem_with(*arguments).shape, None))]

    assert first("labels", True)[0] == "linear SVM"
    assert "undersampling ensemble" in first("binary")
    assert "kernel ridge" in first("classes")
    assert "kernel ridge" not in first("classes", False, 9000)


def test_how_the_features_came_does_not_matter(genbase):
    X = genbase.drop(features=["protein"]).to_xy()[0]
    read = CompactEncoder().fit(X).transform(X)
    assert sparse.issparse(read)
    assert read.shape[1] == (X.std(axis=0) > 0).sum()
    assert (CompactEncoder().fit(sparse.csr_array(X)).transform(sparse.csr_array(X)) != read).nnz == 0


def test_kernel_ridge_is_scikit_learns():
    rng = np.random.default_rng(0)
    X, truth = rng.normal(size=(30, 4)), rng.random((30, 3)) < 0.4
    gram = 1 + rbf_kernel(X, gamma=1 / X.var(axis=0).sum())
    theirs = TheirKernelRidge(0.3, kernel="precomputed").fit(gram, truth * 1.0).predict(gram)
    np.testing.assert_allclose(
        KernelRidgeClassifier("rbf", 2.0, 0.3).fit(X, truth).predict_proba(X), expit(4 * theirs - 2)
    )


def test_a_forests_held_out_scores_do_not_see_their_rows():
    rng = np.random.default_rng(0)
    X, truth = rng.normal(size=(300, 4)), rng.random((300, 20)) < 0.3
    forest = ProjectionForest(30, feature_power=0.5, random_state=0)
    assert roc_auc_score(truth, forest.fit(X, truth).predict_proba(X)) > 0.99
    examples = Examples(X, sparse.csr_array(truth))
    held_out = cross_predict(forest, CrossValidation(examples, make_folds(3, examples, 0))).by_row()
    assert roc_auc_score(truth, held_out.comparison.scores) == pytest.approx(0.5, abs=0.04)


def test_calibration_recovers_the_probabilities():
    rng = np.random.default_rng(0)
    margins = rng.normal(size=(5000, 3)) - [0, 1, 2]
    truth, distorted = rng.random((5000, 3)) < expit(margins), expit(margins / 3 + 1)
    assert np.abs(calibration(distorted, truth, True)(distorted) - expit(margins)).mean() < 0.015
    truth, distorted = (
        np.eye(3, dtype=bool)[(margins + rng.gumbel(size=(5000, 3))).argmax(axis=1)],
        softmax(margins / 3, axis=1),
    )
    assert np.abs(calibration(distorted, truth, False)(distorted) - softmax(margins, axis=1)).mean() < 0.015


def test_the_best_of_each_cluster():
    wrong = ["1111000000", "1110000000", "0000111100", "0000011100", "0000000011"]
    predictions = [[int(each) for each in row] for row in wrong]
    distances, values = diversity.distances([0] * 10, predictions), np.array([[6, 7, 6, 7, 8], [9, 7, 6, 7, 8]])
    three, every = (list(cluster_leaders(distances, values, range(size, size + 1))) for size in (3, 9))
    assert three[0].tolist() == [[0, 1, 0, 1, 1], [1, 0, 0, 1, 1]]
    assert every[0].all()


@pytest.mark.parametrize("seed", range(3))
def test_greedy_selection_against_a_literal_one(seed):
    errors = np.random.default_rng(seed).normal(size=(6, 30)) * np.linspace(0.5, 2, 6)[:, None]
    members, history = [], []
    for _ in range(10):
        members = min(
            ([*members, each] for each in range(6)), key=lambda tried: (errors[tried].mean(axis=0) ** 2).sum()
        )
        history.append(members)
    best = min(history, key=lambda tried: (errors[tried].mean(axis=0) ** 2).sum())
    np.testing.assert_allclose(
        greedy(errors @ errors.T, 10, np.ones(6, bool)), np.bincount(best, minlength=6) / len(best)
    )


def test_only_a_clear_gain_replaces_the_blend():
    def candidate(value, noise, size):
        verdict = SimpleNamespace(value=value, resampled_values=value + noise * np.array([-1, 1] * 10))
        return Candidate(Selection("", np.ones(size), None), None, verdict)

    blend, lucky = candidate(0.7, 0, 10), candidate(0.75, 0.05, 2)
    assert chosen([blend, lucky]) == 0
    assert chosen([blend, lucky, candidate(0.73, 0.01, 5), candidate(0.73, 0.01, 3)]) == 3
