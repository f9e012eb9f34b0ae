"""Each baseline against a brute-force version, a numerical gradient, or scikit-learn."""

import itertools

import numpy as np
import pytest
from scipy import stats
from scipy.optimize import approx_fprime
from sklearn.feature_selection import chi2, mutual_info_classif
from sklearn.linear_model import LogisticRegression
from sklearn.preprocessing import FunctionTransformer, StandardScaler
from sklearn.svm import SVC, LinearSVC

import pymldr
from pymldr.classifiers import BPMLL, LIFT, LMNN, MLC45, ClassifierChain, ProbabilisticChain, RankSVM
from pymldr.classifiers.rankers import best_cuts
from pymldr.ensembles import DDAE, IML, RFPCT
from pymldr.ensembles.imbalance.rivals import vote_weights
from pymldr.feature_selection import SelectForLabels
from pymldr.model.catalog import SHORT_NAMES, parse_estimator


@pytest.fixture(scope="module")
def data():
    rng = np.random.default_rng(0)
    X = StandardScaler().fit_transform(rng.normal(size=(120, 5)))
    Y = X @ rng.normal(size=(5, 4)) + rng.normal(size=(120, 1)) + rng.normal(size=(120, 4)) > 0.5
    return X, Y


def best_split(X, Y, impurity):
    cuts = [(column, value) for column in range(X.shape[1]) for value in np.sort(X[:, column])[1:-2]]
    cost = [sum(side.sum() * impurity(Y[side]) for side in (X[:, c] <= v, X[:, c] > v)) for c, v in cuts]
    column, value = cuts[np.argmin(cost)]
    return X[:, column] <= value


def test_mlc45_splits_by_summed_entropy_and_prunes_by_expected_errors(data):
    X, Y = data

    def grown(rows):
        """The leaves' rows, and their expected errors."""
        errors, cells = np.minimum(Y[rows].sum(axis=0), (~Y[rows]).sum(axis=0)).sum(), Y[rows].size
        own = cells * stats.binomtest(errors, cells, alternative="less").proportion_ci(0.75).high
        node = np.flatnonzero(paths[rows].all(axis=0))[-1]
        if tree.children_left[node] < 0:
            return [rows], own
        below = [grown(rows[paths[rows, child]]) for child in (tree.children_left[node], tree.children_right[node])]
        total = below[0][1] + below[1][1]
        return ([rows], own) if own <= total else (below[0][0] + below[1][0], total)

    model = MLC45(random_state=0).fit(X, Y)
    tree, paths = model._tree.tree_, model._tree.decision_path(X).toarray() > 0
    assert (paths[:, 1] == best_split(X, Y, lambda own: stats.bernoulli.entropy(own.mean(axis=0)).sum())).all()
    leaves = grown(np.arange(120))[0]
    assert 1 < model.n_leaves_ == len(leaves) < MLC45(prune=False).fit(X, Y).n_leaves_
    for rows in leaves:
        np.testing.assert_allclose(model.predict_proba(X[rows]), np.tile(Y[rows].mean(axis=0), (len(rows), 1)))


def test_rfpct_splits_by_summed_variance(data, emotions):
    X, Y = data
    forest = RFPCT(1, max_features=1.0, random_state=0).fit(X, Y)._forest
    rows = forest.estimators_samples_[0]
    goes_left = forest.estimators_[0].decision_path(X[rows]).toarray()[:, 1] > 0
    assert (goes_left == best_split(X[rows], Y[rows], lambda own: own.var(axis=0).sum() if len(own) else 0)).all()
    assert RFPCT(1).fit(*emotions.to_xy())._forest.max_features == 8


def test_lift_learns_from_distances_to_each_sides_centres(data):
    X, Y = data
    model = LIFT(scale=False, random_state=0).fit(X, Y)
    for has, centres, predicted in zip(Y.T, model.centres_, model.predict(X).T, strict=True):
        assert len(centres) == 2 * -(-min(has.sum(), (~has).sum()) // 10)
        distances = np.linalg.norm(X[:, None] - centres, axis=2)
        for side, own in zip((has, ~has), np.split(np.arange(len(centres)), 2), strict=True):
            closest = own[distances[side][:, own].argmin(axis=1)]
            np.testing.assert_allclose([X[side][closest == each].mean(axis=0) for each in own], centres[own])
        assert (SVC(kernel="linear").fit(distances, has).predict(distances) == predicted).all()


def test_the_probabilistic_chain_is_the_joint_distribution(data):
    X, Y = data
    order, sets = [2, 0, 3, 1], np.array(list(itertools.product([0, 1], repeat=4)))
    joint = np.ones((120, 16))
    for link, label in enumerate(order):
        fitted = LogisticRegression().fit(np.hstack([X, Y[:, order[:link]]]), Y[:, label])
        for place, each in enumerate(sets):
            joint[:, place] *= fitted.predict_proba(np.hstack([X, np.tile(each[order[:link]], (120, 1))]))[
                :, each[label]
            ]
    model = ProbabilisticChain(LogisticRegression(), order=order).fit(X, Y)
    np.testing.assert_allclose(model.predict_proba(X), joint @ sets, atol=1e-6)
    assert (model.predict(X) == sets[joint.argmax(axis=1)]).all()
    assert (model.set_params(loss="hamming").predict(X) == (joint @ sets >= 0.5)).all()
    plain = ClassifierChain(LogisticRegression(), order=order).fit(X, Y)
    np.testing.assert_allclose(model.set_params(loss="subset", beam_width=1).predict_proba(X), plain.predict_proba(X))
    assert (model.predict(X) == plain.predict(X)).all()


@pytest.mark.parametrize("model", [BPMLL(3, alpha=0.3), RankSVM(0.7)], ids=["BPMLL", "RankSVM"])
def test_the_rankers_loss_and_gradient(model, data):
    usable = data[1].any(axis=1) & ~data[1].all(axis=1)
    (X, Y), rng = (each[usable] for each in data), np.random.default_rng(0)
    model._weights = weights = rng.normal(size=len(model._start(5, 4, rng)))
    loss, gradient = model._objective(weights, X, Y)
    np.testing.assert_allclose(
        gradient, approx_fprime(weights, lambda w: model._objective(w, X, Y)[0], 1e-7), atol=1e-3
    )
    gaps = [np.subtract.outer(own[true], own[~true]) for own, true in zip(model._outputs(X, 4), Y, strict=True)]
    if isinstance(model, BPMLL):
        assert loss == pytest.approx(
            sum(np.exp(-each).mean() for each in gaps)
            + 0.15 * (np.delete(weights, [15, 16, 17, 30, 31, 32, 33]) ** 2).sum()
        )
    else:
        assert loss == pytest.approx(
            0.7 * sum(np.maximum(1 - each, 0).mean() for each in gaps) + (weights[:20] ** 2).sum() / 2, rel=0.01
        )


def test_rank_svm_is_liblinear_on_the_pairs(data):
    X, Y = data
    pairs = [
        (row, true, false)
        for row, own in enumerate(Y)
        for true in np.flatnonzero(own)
        for false in np.flatnonzero(~own)
    ]
    differences = np.array(
        [np.outer([*X[row], 30], np.eye(4)[true] - np.eye(4)[false]).ravel() for row, true, false in pairs]
    )
    signs, costs = np.resize([1, -1], len(pairs)), [1 / (Y[row].sum() * (~Y[row]).sum()) for row, *_ in pairs]
    theirs = LinearSVC(loss="hinge", fit_intercept=False, max_iter=10**6, tol=1e-3).fit(
        differences * signs[:, None], signs, costs
    )
    np.testing.assert_allclose(RankSVM().fit(X, Y)._weights[:20], theirs.coef_[0, :20], atol=0.03)


def test_a_rows_cut_makes_the_fewest_errors(data):
    outputs, Y = data[0][:, :4], data[1]
    fewest = [min(((own >= cut) != true).sum() for cut in [*own, np.inf]) for own, true in zip(outputs, Y, strict=True)]
    assert ((outputs > best_cuts(outputs, Y)[:, None]) != Y).sum(axis=1).tolist() == fewest


def test_iml_stops_for_each_row_when_its_selection_settles(data):
    X, has, learner = data[0], data[1][:80, 0], LMNN(max_iter=2)
    spaces = [X]
    for _ in range(4):
        spaces.append(learner.fit(spaces[-1][:80], has).transform(spaces[-1]))
    expected, stops = [], set()
    for row in range(80, 120):
        before = set()
        for stop, space in enumerate(spaces[1:]):  # noqa: B007
            order = np.linalg.norm(space[:80] - space[row], axis=1).argsort()
            chosen = {*order[has[order]][:5], *order[~has[order]][:5]}
            if len(chosen & before) / len(chosen | before) >= 0.8:
                break
            before = chosen
        expected.append(has[order[:3]].mean())
        stops.add(stop)
    assert len(stops) > 1
    np.testing.assert_allclose(
        IML(max_rounds=4, metric_learner=learner, scaling=None).fit(X[:80], has).predict_proba(X[80:])[:, 1], expected
    )


def test_ddae_by_hand(data):
    X, has = data[0], data[0][:, 0] + data[0][::-1, 1] > 1.2
    model = DDAE(metric_learner=FunctionTransformer(), scaling=None, random_state=0).fit(X, has)
    blocks, votes, sides = model._blocks[0], np.zeros(120), []
    assert len(blocks) == round((~has).sum() / has.sum())
    assert sorted(value for each in blocks for value in each.rows[~each.has, 0]) == sorted(X[~has, 0])
    for block in blocks:
        assert block.has.sum() == has.sum()
        votes += (
            block.has[np.linalg.norm(X[:, None] + 0.1 - block.rows, axis=2).argsort(axis=1)[:, :3]].sum(axis=1) >= 2
        )
        own = block.has[np.linalg.norm(block.rows[:, None] - block.rows, axis=2).argsort(axis=1)[:, 1:4]].sum(axis=1)
        tp, fn, fp, tn = (((own == count) & (block.has == truth)).sum() for truth in (True, False) for count in (2, 1))
        gains = [2 * (tp - fn) + tn - fp, tn + fp - 2 * (tp + fn), 2 * (tp + fn) - tn - fp]
        sides.append([None, 0, 1][np.argmax(gains)])
    against, in_favour = vote_weights(sides)
    assert in_favour > 1
    np.testing.assert_allclose(
        model.predict_proba(X + 0.1)[:, 1], in_favour * votes / (in_favour * votes + against * (len(blocks) - votes))
    )
    np.testing.assert_allclose(model.predict_proba(X)[:, 1], model.fit(X, ~has).predict_proba(X)[:, 0])
    for sides, expected in [
        ([1, 1, 0, *[None] * 3], [1, 2.01]),
        ([0, *[None] * 4], [1.51, 1]),
        ([1, *[None] * 5], [1, 1]),
    ]:
        assert vote_weights(sides) == pytest.approx(expected)


def test_selecting_features(data):
    X, Y = data
    scores = np.array([chi2(X - X.min(axis=0), each)[0] for each in Y.T])
    for combine, merit in [
        ("max", scores.max(axis=0)),
        ("mean", scores.mean(axis=0)),
        ("powerset", chi2(X - X.min(axis=0), Y @ [1, 2, 4, 8])[0]),
    ]:
        assert set(SelectForLabels(2, combine=combine).fit(X, Y).get_support(True)) == set(np.argsort(-merit)[:2])
    left, turns = set(range(5)), []
    for label in [0, 1, 2, 3, 0]:
        left.remove(best := max(left, key=scores[label].__getitem__))
        turns.append(best)
    assert SelectForLabels(combine="round_robin").fit(X, Y).ranking_.tolist() == turns
    ours = SelectForLabels(0.5, score_func="mutual_info", random_state=0).fit(X, Y)
    np.testing.assert_allclose(ours.scores_, [mutual_info_classif(X, each, random_state=1) for each in Y.T], atol=0.01)
    assert ours.transform(X).shape == (120, 3)


@pytest.mark.parametrize(
    "text",
    [
        "ML-C4.5",
        "RFPCT(n_estimators=3)",
        "lift",
        "PCC",
        "BP-MLL",
        "Rank-SVM",
        "IML(max_rounds=1)",
        "DDAE",
        "make_pipeline(SelectForLabels(k=9), BR(J48))",
    ],
)
def test_each_is_found_by_name_and_can_be_saved(text, emotions, tmp_path):
    model = pymldr.train(emotions[:60], text, cv=None)
    model.save(tmp_path / "m.pymldr")
    assert (
        pymldr.load_model(tmp_path / "m.pymldr")
        .predict(emotions[60:90])
        .scores.equals(model.predict(emotions[60:90]).scores)
    )


def test_the_short_names():
    assert {short: type(parse_estimator(short)).__name__ for short in SHORT_NAMES} == SHORT_NAMES
