import json
import pickle

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn import metrics as sk
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import RidgeClassifier

import pymldr
from pymldr import metrics
from tests.plots.test_plots import assert_legible
from tests.support import ROOT, TESTS, from_labels

REFERENCE = json.loads((TESTS / "reference/metrics.json").read_text())


@pytest.mark.parametrize("case", REFERENCE)
def test_mldrs_numbers(case):
    truth, scores = np.array(case["y_true"]), np.array(case["scores"])
    groups = [(case["bipartition"] | case["ranking"], {}), (case["undefined_ignore"], {"undefined_value": "ignore"})]
    groups += [(case["undefined_zero"], {"undefined_value": 0})]
    groups += [(values, {"ties_method": method}) for method, values in case["ties"].items()]
    for expected, options in groups:
        together = pymldr.evaluate(truth, scores, threshold=case["threshold"], absent_labels="count", **options)
        for name, value in expected.items():
            given = scores if metrics.list_metrics().loc[name, "needs"] == "scores" else scores >= case["threshold"]
            rule = {"absent_labels": "count"} if name.startswith("macro_") else {}
            assert getattr(metrics, name)(truth, given, **options, **rule) == pytest.approx(value, abs=1e-12), name
            assert together[name] == pytest.approx(value, abs=1e-12), name


def problem(seed, decimals=1):
    """Every row and column has both values, so that scikit-learn defines all that we do."""
    rng = np.random.default_rng(seed)
    truth = rng.random((40, 6)) < 0.3
    rows = np.arange(40)
    truth[rows, rows % 6], truth[rows, (rows + 1) % 6] = True, False
    return truth * 1, np.round(0.25 * truth + 0.75 * rng.random(truth.shape), decimals)


@pytest.mark.parametrize("seed", range(4))
def test_scikit_learns_numbers_with_ties(seed):
    truth, scores = problem(seed)
    predicted = scores >= 0.5
    expected = {
        "accuracy": sk.jaccard_score(truth, predicted, average="samples"),
        "subset_accuracy": sk.accuracy_score(truth, predicted),
        "hamming_loss": sk.hamming_loss(truth, predicted),
        "coverage": sk.coverage_error(truth, scores) - 1,
        "average_precision": sk.label_ranking_average_precision_score(truth, scores),
        "ranking_loss": sk.label_ranking_loss(truth, scores),
        "ndcg_at_k": sk.ndcg_score(truth, scores, k=4),
        "example_auc": sk.roc_auc_score(truth, scores, average="samples"),
    }
    for prefix, average in (("", "samples"), ("macro_", "macro"), ("micro_", "micro")):
        shared = {"average": average, "zero_division": 0}
        expected[f"{prefix}precision"] = sk.precision_score(truth, predicted, **shared)
        expected[f"{prefix}recall"] = sk.recall_score(truth, predicted, **shared)
        expected[f"{prefix}specificity"] = sk.recall_score(1 - truth, ~predicted, **shared)
        expected[f"{prefix}fmeasure"] = sk.f1_score(truth, predicted, **shared)
        expected[f"{prefix}fbeta"] = sk.fbeta_score(truth, predicted, beta=0.5, **shared)
        if prefix:
            expected[f"{prefix}auc"] = sk.roc_auc_score(truth, scores, average=average)
            expected[f"{prefix}auprc"] = sk.average_precision_score(truth, scores, average=average)
    recalls = [sk.recall_score(t, p, average=None) for t, p in zip(truth.T, predicted.T, strict=True)]
    expected["macro_gmean"] = np.sqrt(np.prod(recalls, axis=1)).mean()
    ours = pymldr.evaluate(truth, scores, ties_method="max", beta=0.5, k=4)
    assert ours[list(expected)].to_dict() == pytest.approx(expected, abs=1e-12)


def test_curves_agree_with_scikit_learn():
    truth, scores = problem(0, decimals=2)
    roc, pr = metrics.roc(truth, scores), metrics.precision_recall(truth, scores)
    theirs = set(zip(*sk.roc_curve(truth.ravel(), scores.ravel(), drop_intermediate=False), strict=True))
    assert set(zip(roc["fpr"], roc["tpr"], roc["threshold"], strict=True)) <= theirs
    assert np.trapezoid(roc["tpr"], roc["fpr"]) == pytest.approx(sk.roc_auc_score(truth, scores, average="micro"))
    assert (pr["recall"].diff() * pr["precision"]).sum() == pytest.approx(metrics.micro_auprc(truth, scores))


def test_precision_at_k_shares_tied_places():
    assert metrics.precision_at_k([[1, 0, 1, 0]], [[0.9, 0.5, 0.5, 0.1]], k=2) == 0.75
    assert metrics.precision_at_k([[1, 0]], [[0.1, 0.9]], k=5) == 0.5


def test_random_ties_are_seeded_and_lie_between_the_extremes():
    truth, scores = problem(0)
    low, high = (metrics.coverage(truth, scores, ties_method=method) for method in ("min", "max"))
    values = [metrics.coverage(truth, scores, ties_method="random", random_state=seed) for seed in (0, 0, 1)]
    assert low < values[0] == values[1] < high
    assert values[0] != values[2]


def test_undefined_values():
    truth, predicted = [[1, 0, 1], [0, 0, 1]], [[0, 0, 1], [0, 0, 1]]
    values = [metrics.macro_precision(truth, predicted, undefined_value=v) for v in ("diagnose", "ignore", 0.25)]
    assert values == [0.5, 1, 0.5]
    assert metrics.macro_precision(truth, predicted, absent_labels="count") == 2 / 3
    assert np.isnan(metrics.macro_precision(truth, predicted, undefined_value="na"))
    assert metrics.macro_precision(truth, predicted, undefined_value=lambda tp, fp, tn, fn: tn / 10) == pytest.approx(
        1.3 / 3
    )
    scores = [[0.9, 0, 0], [0.1, 0, 0]]
    rules = [{}, {"absent_labels": "count"}, {"undefined_value": 0.5}, {"undefined_value": "ignore"}]
    assert [metrics.macro_auc(truth, scores, **each) for each in rules] == [0.75, 2 / 3, 2 / 3, 1]


def test_perfectly_wrong_scores_have_an_auc_of_zero():
    truth, _ = problem(0)
    assert pymldr.evaluate(truth, 0.9 - 0.8 * truth)[["example_auc", "macro_auc", "micro_auc"]].tolist() == [0, 0, 0]


def test_every_kind_of_table_gives_the_same():
    truth, scores = problem(1)
    names, expected = list("abcdef"), pymldr.evaluate(truth, scores)
    reversed_frame = pd.DataFrame(scores, columns=names).iloc[:, ::-1]
    for kind in (from_labels(truth, names), pd.DataFrame(truth, columns=names)):
        pd.testing.assert_series_equal(pymldr.evaluate(kind, reversed_frame), expected)
    stored = sparse.csr_matrix(truth)
    pd.testing.assert_series_equal(pymldr.evaluate(stored, scores, y_pred=sparse.coo_array(scores >= 0.5)), expected)
    thresholds = pd.Series([2, 0.5, 0.5, 0.5, 0.5, 0.5], index=names[::-1])
    assert metrics.evaluate_labels(from_labels(truth, names), scores, threshold=thresholds).loc["f", "tp"] == 0


def test_sparse_predictions_stay_sparse():
    huge = sparse.eye_array(300_000, format="csr")
    assert metrics.macro_fmeasure(huge, huge) == metrics.subset_accuracy(huge, huge) == 1


def test_the_table_by_label_averages_to_the_macro_metrics():
    truth, scores = problem(2)
    table, overall = metrics.evaluate_labels(truth, scores), pymldr.evaluate(truth, scores)
    assert table["count"].tolist() == truth.sum(axis=0).tolist()
    for name in ("precision", "recall", "fmeasure", "specificity", "gmean", "auc", "auprc"):
        assert table[name].mean() == pytest.approx(overall[f"macro_{name}"])


@pytest.mark.parametrize(
    ("call", "words"),
    [
        (lambda: metrics.recall([[1, 0]], [[0.7, 0.1]]), "scores >= 0.5"),
        (lambda: metrics.recall([[1, 2]], [[1, 0]]), "y_true must hold only 0 and 1"),
        (lambda: metrics.macro_auc([[1, 0]], [[np.nan, 0]]), "NaN, first in row 0"),
        (lambda: metrics.recall([[1, 0]], [[1], [0]]), "transpose"),
        (lambda: metrics.recall([1, 0], [1, 0]), "reshape"),
        (lambda: metrics.recall(np.zeros((0, 2)), np.zeros((0, 2))), "at least 1 × 1"),
        (lambda: metrics.recall([["a"]], [[1]]), "table of numbers"),
        (lambda: metrics.recall(pd.DataFrame({"a": [1]}), pd.DataFrame({"b": [1]})), "lacks 'a' and also has 'b'"),
        (
            lambda: metrics.recall(pd.DataFrame({"a": [1, 0]}), pd.DataFrame({"a": [0, 1]}, index=[1, 0])),
            "different orders",
        ),
        (lambda: metrics.recall([[1]], [[1]], undefined_value="skip"), "'diagnose'"),
        (lambda: metrics.coverage([[1]], [[1]], ties_method="dense"), "'last'"),
        (lambda: metrics.fmeasure([[1]], [[1]], beta=2), "no option 'beta'"),
        (lambda: pymldr.evaluate([[1]], [[1]], treshold=1), "no metric has the option"),
        (lambda: pymldr.evaluate([[1]], [[1]], threshold=[1, 2]), "one for each"),
        (lambda: metrics.scorer("macro_fmesure"), "did you mean 'macro_fmeasure'"),
    ],
)
def test_errors(call, words):
    with pytest.raises((ValueError, TypeError), match=words):
        call()


def test_scorers_work_on_scikit_learns_own_classifiers(emotions):
    X, Y = emotions.to_xy()
    Y[:, 0] = 0
    forest = RandomForestClassifier(5, random_state=0).fit(X[:300], Y[:300])
    scores = np.column_stack([np.zeros(593), *(each[:, 1] for each in forest.predict_proba(X)[1:])])
    assert pickle.loads(pickle.dumps(metrics.scorer("ranking_loss")))(forest, X, Y) == -metrics.ranking_loss(Y, scores)
    assert metrics.scorer("macro_fbeta", beta=3)(forest, X, Y) == metrics.macro_fbeta(Y, forest.predict(X), beta=3)
    ridge = RidgeClassifier().fit(X, Y[:, 1:])
    assert metrics.scorer("micro_auc")(ridge, X, Y[:, 1:]) == pytest.approx(
        metrics.micro_auc(Y[:, 1:], ridge.decision_function(X))
    )


@pytest.mark.parametrize(
    ("plot", "area"), [(metrics.plot_roc, metrics.micro_auc), (metrics.plot_precision_recall, metrics.micro_auprc)]
)
def test_plots(plot, area):
    truth, scores = problem(0)
    ax = plot(from_labels(truth, ["_a", r"$\b$", *"cdef"]), scores, labels=[0, 1])
    assert_legible(ax)
    entries = [text.get_text() for text in ax.get_legend().get_texts()]
    assert entries[0] == f"all labels (micro): {area(truth, scores):.3f}"
    assert [entry.split(":")[0] for entry in entries[1:]] == ["_a", r"$\b$"]
    assert "Nothing to draw" in plot([[0]], [[1]]).texts[0].get_text()


def test_the_manual_lists_the_registry():
    page = (ROOT / "docs/metrics.md").read_text(encoding="utf-8")
    for name in metrics.list_metrics().index:
        assert f"`{name}`" in page or f"`{name[6:]}`" in page.partition("each also with")[0]
        assert name in metrics.__all__
