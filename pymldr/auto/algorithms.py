"""The algorithms that the search may choose, with the range and the usual value of each setting."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import partial
from typing import Any, Literal, NamedTuple

import numpy as np
from sklearn import discriminant_analysis, ensemble, linear_model, naive_bayes, svm
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.tree import DecisionTreeClassifier

from pymldr.auto import learners
from pymldr.auto.start import LADDERS
from pymldr.auto.table import SearchTable
from pymldr.classifiers import KernelClassifier, LabelTree, LinearClassifier, MLkNN
from pymldr.ensembles.imbalance import EasyEnsemble, MMEnsemble, MUEnsemble
from pymldr.learning.kernels import spread_of
from pymldr.learning.members import logistic_regression


class Range(NamedTuple):
    """Of whole numbers if `usual` is one."""

    low: float
    high: float
    usual: float
    log: bool = True


Setting = Range | list[Any]  # of a list, the first is the usual one


@dataclass(frozen=True)
class Algorithm:
    build: Callable[..., Any]
    settings: Mapping[str, Setting] = field(default_factory=dict)
    # "joint": a JointLearner; "labels": takes a label table; "classes": needs a transformation for labels
    kind: Literal["joint", "labels", "classes"] = "classes"
    scaled: bool = True
    needs_dense: bool = False
    suits: Callable[[SearchTable], bool] = lambda table: True


class _KernelSVM(ClassifierMixin, BaseEstimator):
    """An SVC whose gamma is relative to the rows' spread, as in `learners.KernelRidge`."""

    def __init__(self, kernel: str, C: float, gamma: float, balanced: bool) -> None:
        self.kernel, self.C, self.gamma, self.balanced = kernel, C, gamma, balanced

    def fit(self, X: Any, y: np.ndarray) -> "_KernelSVM":
        gamma = self.gamma / (2 * spread_of(X))
        weights = _weights(self.balanced)
        # Without a limit, a run of n_trials could spend hours on one hopeless setting.
        options = {"coef0": 1, "class_weight": weights, "cache_size": 400, "max_iter": 200 * len(y), "random_state": 0}
        self.svm_ = svm.SVC(kernel=self.kernel, C=self.C, gamma=gamma, **options).fit(X, y)
        return self

    def decision_function(self, X: Any) -> np.ndarray:
        return self.svm_.decision_function(X)


def _weights(balanced: bool) -> str | None:
    return "balanced" if balanced else None


def _logistic(C: float, balanced: bool) -> Any:
    return logistic_regression(C, class_weight=_weights(balanced), max_iter=200, tol=1e-3)


def _linear_svm(penalty: str, C: float, balanced: bool) -> Any:
    # A larger intercept_scaling spares the intercept the penalty, which rare labels cannot afford.
    return svm.LinearSVC(
        penalty=penalty, C=C, class_weight=_weights(balanced), intercept_scaling=3, tol=1e-2, max_iter=300
    )


def _boosting(rounds: int, rate: float, leaves: int, min_leaf: int, l2: float, feature_share: float) -> Any:
    return ensemble.HistGradientBoostingClassifier(
        max_iter=rounds,
        learning_rate=rate,
        max_leaf_nodes=leaves,
        min_samples_leaf=min_leaf,
        l2_regularization=l2,
        max_features=feature_share,
        max_bins=63,
        early_stopping=False,
    )


def _adaboost(rounds: int, rate: float, depth: int) -> Any:
    return ensemble.AdaBoostClassifier(DecisionTreeClassifier(max_depth=depth), n_estimators=rounds, learning_rate=rate)


def _undersampling(mechanism: str, n_estimators: int) -> Any:
    if mechanism == "EasyEnsemble":
        return EasyEnsemble(n_estimators=6 * n_estimators, scale=False)
    ratios = (0.5, 1.0, 2.0)
    return {"MUEnsemble": MUEnsemble, "MMEnsemble": MMEnsemble}[mechanism](
        n_estimators=n_estimators, ratios=ratios, scale=False
    )


def _few_fits(most: float) -> Callable[[SearchTable], bool]:
    """For what is slow on wide data, or has to be fitted for each label."""
    return lambda table: table.n_features * (table.n_outputs if table.is_multi_label else 1) <= most


_NO_YES = [False, True]
_FOREST: dict[str, Setting] = {
    "n_trees": Range(60, 300, 120),
    "feature_power": Range(0.3, 1.0, 0.55, log=False),
    "min_leaf": Range(1, 10, 1),
    "sample": ["bootstrap", "all", "balanced"],
    "criterion": ["gini", "entropy"],
}
_SMOOTHING: dict[str, Setting] = {"alpha": Range(0.01, 10, 0.3)}

_COST = Range(min(LADDERS["C"]), max(LADDERS["C"]), 0.5)
NAMES_OF_STARTS: dict[type, str] = {
    LinearClassifier: "linear classifier",
    LabelTree: "label tree",
    KernelClassifier: "kernel classifier",
}

ALGORITHMS = {
    "linear classifier": Algorithm(partial(learners.Own, kind=LinearClassifier), {"C": _COST}, "joint", scaled=False),
    "label tree": Algorithm(
        partial(learners.Own, kind=LabelTree),
        {"C": _COST, "leaf_size": Range(8, 64, 64)},
        "joint",
        scaled=False,
        suits=lambda table: table.n_outputs >= 16,
    ),
    "kernel classifier": Algorithm(
        partial(learners.Own, kind=KernelClassifier),
        {
            "C": _COST,
            "gamma": Range(min(LADDERS["gamma"]), max(LADDERS["gamma"]), 2.5),
            "n_landmarks": Range(200, 2000, 2000),
        },
        "joint",
        scaled=False,
        suits=lambda table: not table.is_sparse and table.n_rows <= 20_000,
    ),
    "kernel ridge": Algorithm(
        learners.KernelRidge,
        {
            "kernel": ["rbf", "exponential", "linear", "quadratic"],
            "gamma": Range(0.1, 10, 1.5),
            "alpha": Range(0.01, 10, 0.5),
        },
        "joint",
        suits=lambda table: table.n_rows <= 8000,
    ),
    "ridge": Algorithm(learners.LinearRidge, {"alpha": Range(0.01, 30, 1.0)}, "joint"),
    "extra trees": Algorithm(partial(learners.Forest, splitter="random"), _FOREST, "joint", scaled=False),
    "random forest": Algorithm(partial(learners.Forest, splitter="best"), _FOREST, "joint", scaled=False),
    "nearest neighbours": Algorithm(
        learners.Neighbours, {"k": Range(1, 50, 20), "nearer_count_more": [True, False]}, "joint"
    ),
    "perceptron": Algorithm(
        learners.Perceptron,
        {
            "layers": Range(1, 4, 1),
            "units": Range(16, 384, 128),
            "activation": ["relu", "tanh"],
            "alpha": Range(1e-5, 3, 0.1),
            "rate": Range(3e-4, 1e-2, 2e-3),
            "passes": Range(10, 200, 30),
        },
        "joint",
    ),
    "MLkNN": Algorithm(
        partial(MLkNN, scale=False),
        {"n_neighbors": Range(3, 30, 10)},
        "labels",
        suits=lambda table: table.is_multi_label,
    ),
    "undersampling ensemble": Algorithm(
        _undersampling,
        {"mechanism": ["EasyEnsemble", "MUEnsemble", "MMEnsemble"], "n_estimators": Range(1, 4, 2)},
        "labels",
        suits=lambda table: (
            (table.is_multi_label or table.is_binary) and table.is_imbalanced and _few_fits(3000)(table)
        ),
    ),
    "logistic regression": Algorithm(_logistic, {"C": Range(0.003, 300, 1.0), "balanced": _NO_YES}),
    "linear SVM": Algorithm(_linear_svm, {"penalty": ["l2", "l1"], "C": Range(0.003, 30, 0.3), "balanced": _NO_YES}),
    "SGD": Algorithm(
        partial(linear_model.SGDClassifier, max_iter=30),
        {
            "loss": ["log_loss", "hinge", "modified_huber", "squared_hinge"],
            "penalty": ["l2", "l1", "elasticnet"],
            "alpha": Range(1e-6, 0.1, 1e-3),
            "average": _NO_YES,
        },
    ),
    "kernel SVM": Algorithm(
        _KernelSVM,
        {"kernel": ["rbf", "poly"], "C": Range(0.1, 300, 3.0), "gamma": Range(0.1, 10, 1.5), "balanced": _NO_YES},
        suits=lambda table: table.n_rows <= 50_000,
    ),
    "gradient boosting": Algorithm(
        _boosting,
        {
            "rounds": Range(20, 600, 100),
            "rate": Range(0.02, 0.3, 0.1),
            "leaves": Range(4, 128, 31),
            "min_leaf": Range(2, 100, 20),
            "l2": Range(0.1, 30, 1.0),
            "feature_share": Range(0.1, 1.0, 0.5),
        },
        scaled=False,
        needs_dense=True,
        suits=_few_fits(2000),
    ),
    "AdaBoost": Algorithm(
        _adaboost,
        {"rounds": Range(10, 100, 40), "rate": Range(0.1, 2, 0.5), "depth": Range(1, 6, 1)},
        scaled=False,
        suits=_few_fits(500),
    ),
    "decision tree": Algorithm(
        DecisionTreeClassifier,
        {"criterion": ["entropy", "gini"], "max_depth": Range(2, 40, 8), "min_samples_leaf": Range(1, 10, 2)},
        scaled=False,
    ),
    "LDA": Algorithm(
        partial(discriminant_analysis.LinearDiscriminantAnalysis, solver="lsqr"),
        {"shrinkage": Range(1e-4, 1.0, 0.1)},
        needs_dense=True,
        suits=_few_fits(2000),
    ),
    "QDA": Algorithm(
        discriminant_analysis.QuadraticDiscriminantAnalysis,
        {"reg_param": Range(1e-3, 1.0, 0.3)},
        needs_dense=True,
        suits=lambda table: not table.is_multi_label and table.truth.sum(axis=0).min() > 1.5 * table.n_features,
    ),
    "Gaussian naive Bayes": Algorithm(
        naive_bayes.GaussianNB, {"var_smoothing": Range(1e-9, 1.0, 1e-3)}, suits=lambda table: not table.is_sparse
    ),
    "Bernoulli naive Bayes": Algorithm(naive_bayes.BernoulliNB, _SMOOTHING),
    "multinomial naive Bayes": Algorithm(
        naive_bayes.MultinomialNB,
        _SMOOTHING,
        scaled=False,
        suits=lambda table: table.is_sparse and table.is_non_negative,
    ),
}
