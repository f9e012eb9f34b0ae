"""Metrics, splits and learners, against scikit-learn, iterative-stratification and scikit-multilearn-ng."""

import warnings
from functools import partial

import numpy as np
from iterstrat.ml_stratifiers import MultilabelStratifiedKFold
from scipy import sparse
from sklearn import metrics as sk
from sklearn.naive_bayes import GaussianNB
from sklearn.tree import DecisionTreeClassifier
from skmultilearn import adapt, ensemble, problem_transform

import pymldr
from benchmarks.harness import run_parts, seconds, shared, verdict
from pymldr.classifiers import LabelPowerset, MLkNN
from pymldr.ensembles import RAkEL
from pymldr.model_selection import IterativeStratifiedKFold, split


def with_scikit_learn(truth: np.ndarray, scores: np.ndarray) -> dict[str, float]:
    predicted = scores >= 0.5
    values = {
        "accuracy": sk.jaccard_score(truth, predicted, average="samples"),
        "hamming_loss": sk.hamming_loss(truth, predicted),
        "subset_accuracy": sk.accuracy_score(truth, predicted),
        "one_error": 1 - truth[np.arange(len(truth)), scores.argmax(axis=1)].mean(),
        "coverage": sk.coverage_error(truth, scores) - 1,
        "average_precision": sk.label_ranking_average_precision_score(truth, scores),
        "ranking_loss": sk.label_ranking_loss(truth, scores),
    }
    for prefix, average in (("", "samples"), ("macro_", "macro"), ("micro_", "micro")):
        three = sk.precision_recall_fscore_support(truth, predicted, average=average, zero_division=0)[:3]
        values |= {prefix + name: value for name, value in zip(("precision", "recall", "fmeasure"), three, strict=True)}
        values[f"{prefix or 'example_'}auc"] = sk.roc_auc_score(truth, scores, average=average)
    return values


def metrics() -> None:
    truth = pymldr.read(shared("data/multilabel/bibtex.arff.gz")).to_xy()[1]
    scores = 0.4 * truth + 0.6 * np.random.default_rng(0).random(truth.shape) ** 4
    expected: dict[str, float] = {}
    theirs = seconds(lambda: expected.update(with_scikit_learn(truth, scores)), 1)
    ours = seconds(lambda: pymldr.evaluate(truth, scores, metrics=expected))
    np.testing.assert_allclose(pymldr.evaluate(truth, scores, metrics=expected), list(expected.values()), atol=1e-12)
    verdict(f"{len(expected)} metrics, {ours:.3f} s against {theirs:.1f} s", theirs / ours, at_least=25)


def stratification() -> None:
    rng = np.random.default_rng(0)
    # Label shares fall from 30 % to 0.03 %, and a shared factor makes labels occur together.
    Y = (rng.random((100_000, 100)) < np.geomspace(0.3, 0.0003, 100) * rng.gamma(4, 0.25, (100_000, 1))).astype(int)
    results = []
    for splitter in (
        IterativeStratifiedKFold(random_state=0),
        MultilabelStratifiedKFold(5, shuffle=True, random_state=0),
    ):
        time = seconds(lambda splitter=splitter: list(splitter.split(Y, Y)))
        gaps = np.array([np.abs(Y[test].mean(axis=0) - Y.mean(axis=0)) for _, test in splitter.split(Y, Y)])
        results.append((time, gaps.mean(), (gaps / Y.mean(axis=0)).mean()))
    ours, theirs = results
    verdict(f"stratification, {ours[0]:.3f} s against {theirs[0]:.2f} s", theirs[0] / ours[0], at_least=10)
    for place, what in ((1, "mean"), (2, "mean relative")):
        verdict(
            f"{what} deviation of shares, {ours[place]:.3g} over {theirs[place]:.3g}",
            ours[place] / theirs[place],
            at_most=1,
        )


def learners() -> None:
    tree = DecisionTreeClassifier(random_state=0)
    for name in ("yeast", "medical"):
        train, test = (
            part.to_xy() for part in split(pymldr.read(shared(f"data/multilabel/{name}.arff.gz")), random_state=0)
        )
        if name == "medical":  # scikit-multilearn-ng takes only the older sparse type
            train, test = ((sparse.csr_matrix(X), Y) for X, Y in (train, test))
        members, densely = 2 * train[1].shape[1], [name == "yeast", True]
        pairs = {"MLkNN": (MLkNN(scale=False), adapt.MLkNN(k=10))}
        for base in (tree, GaussianNB()) if name == "yeast" else (tree,):
            kind = type(base).__name__
            pairs[f"LabelPowerset of {kind}"] = LabelPowerset(base), problem_transform.LabelPowerset(base, densely)
            pairs[f"RAkEL of {kind}"] = RAkEL(base, random_state=0), ensemble.RakelO(base, members, 3, densely)
        for what, models in pairs.items():
            # In turns, so that a change in the machine's speed hits both.
            turns = [[seconds(partial(fit_and_predict, model, train, test), 1) for model in models] for _ in range(3)]
            ours, theirs = np.min(turns, axis=0)
            verdict(
                f"{what} on {name}, {ours:.3f} s against {theirs:.3f} s",
                theirs / ours,
                at_least=10 if what == "MLkNN" else 1,
            )


def fit_and_predict(model: object, train: tuple, test: tuple) -> None:
    model.fit(*train)
    model.predict(test[0])


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    run_parts(__doc__, metrics, stratification, learners)
