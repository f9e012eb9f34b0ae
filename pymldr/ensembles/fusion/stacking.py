"""The fusion methods that fit a classifier on the flattened profiles."""

import warnings
from dataclasses import dataclass
from typing import Any, ClassVar, Literal

import numpy as np
from sklearn.exceptions import ConvergenceWarning
from sklearn.neighbors import KNeighborsRegressor
from sklearn.neural_network import MLPClassifier

from pymldr.core.docstrings import borrowing
from pymldr.ensembles.fusion.base import Fusion
from pymldr.learning.parameters import NONE, POSITIVE, SEQUENCE, Rule, between, one_of, whole
from pymldr.learning.seeding import draw_seed, generator


@dataclass(kw_only=True, eq=False)
class NearestNeighbors(Fusion):
    """The labels or classes of the rows with the nearest profiles.

    Parameters
    ----------
    n_neighbors : int, default=5
        How many rows vote.
    weights : {"uniform", "distance"}, default="uniform"
        Whether a nearer row counts more.
    p : float, default=2
        The power of the Minkowski distance; 2 is Euclidean.

    Examples
    --------
    >>> profiles = np.array([[[0.9, 0.1], [0.4, 0.6], [0.8, 0.2]], [[0.2, 0.8], [0.1, 0.9], [0.6, 0.4]]])
    >>> pymldr.ensembles.fusion.NearestNeighbors(n_neighbors=1).fit(profiles, ["cat", "dog"]).predict(profiles).tolist()
    ['cat', 'dog']
    """

    n_neighbors: int = 5
    weights: Literal["uniform", "distance"] = "uniform"
    p: int = 2
    _rules: ClassVar[dict[str, Rule]] = {"weights": one_of("uniform", "distance"), "p": one_of(1, 2)}

    def _learn(self, profiles: np.ndarray, truth: np.ndarray) -> None:
        # A tree breaks ties in one way, which the threads of the brute-force search do not.
        self._model = KNeighborsRegressor(
            min(self.n_neighbors, len(truth)), weights=self.weights, p=self.p, algorithm="kd_tree"
        ).fit(profiles.reshape(len(profiles), -1), truth * 1.0)

    def _support(self, profiles: np.ndarray) -> np.ndarray:
        return self._model.predict(profiles.reshape(len(profiles), -1))


@borrowing()
@dataclass(kw_only=True, eq=False)
class NeuralNetwork(Fusion):
    """A perceptron of scikit-learn that learns from the profiles.

    Parameters
    ----------
    hidden_layer_sizes : list of int, optional
        By default three layers as wide as a profile.
    activation : {"relu", "tanh", "logistic"}, default="relu"
        That of the hidden units.
    solver : {"adam", "lbfgs", "sgd"}, default="adam"
        What finds the weights.
    alpha : float, default=0.001
        The strength of the penalty on the squared weights.
    learning_rate_init : float, default=0.005
        The first step's size, for adam and sgd.
    max_iter : int, default=200
        The most passes over the rows.

    Examples
    --------
    >>> profiles = np.array([[[0.9, 0.1], [0.4, 0.6], [0.8, 0.2]], [[0.2, 0.8], [0.1, 0.9], [0.6, 0.4]]])
    >>> pymldr.ensembles.fusion.NeuralNetwork(random_state=0).fit(profiles, ["cat", "dog"]).predict(profiles).tolist()
    ['cat', 'dog']
    """

    hidden_layer_sizes: Any = None
    activation: Literal["relu", "tanh", "logistic"] = "relu"
    solver: Literal["adam", "lbfgs", "sgd"] = "adam"
    alpha: float = 1e-3
    learning_rate_init: float = 5e-3
    max_iter: int = 200
    random_state: Any = None
    _rules: ClassVar[dict[str, Rule]] = {
        "hidden_layer_sizes": NONE | SEQUENCE,
        "activation": one_of("relu", "tanh", "logistic"),
        "solver": one_of("adam", "lbfgs", "sgd"),
        "alpha": between(0),
        "learning_rate_init": POSITIVE,
        "max_iter": whole(1),
    }

    def _learn(self, profiles: np.ndarray, truth: np.ndarray) -> None:
        flat = profiles.reshape(len(profiles), -1)
        self._model = MLPClassifier(
            (flat.shape[1],) * 3 if self.hidden_layer_sizes is None else self.hidden_layer_sizes,
            activation=self.activation,
            solver=self.solver,
            alpha=self.alpha,
            learning_rate_init=self.learning_rate_init,
            max_iter=self.max_iter,
            random_state=draw_seed(generator(self.random_state)),
        )
        with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
            # A column more keeps a single label a table.
            self._model.fit(flat, np.column_stack([truth, ~truth[:, 0]]) * 1)

    def _support(self, profiles: np.ndarray) -> np.ndarray:
        return self._model.predict_proba(profiles.reshape(len(profiles), -1))[:, :-1]
