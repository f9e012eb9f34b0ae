"""The fusion methods that fit a classifier on the flattened profiles."""

import warnings
from dataclasses import dataclass
from typing import Any, ClassVar, Literal

import numpy as np
from sklearn.exceptions import ConvergenceWarning
from sklearn.neighbors import KNeighborsRegressor
from sklearn.neural_network import MLPClassifier

from pymldr.ensembles.fusion.base import Fusion
from pymldr.learning.parameters import NONE, POSITIVE, SEQUENCE, Rule, between, one_of, whole
from pymldr.learning.seeding import draw_seed, generator


@dataclass(kw_only=True, eq=False)
class NearestNeighbors(Fusion):
    """The labels or classes of the rows with the nearest profiles. The options are as in scikit-learn."""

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


@dataclass(kw_only=True, eq=False)
class NeuralNetwork(Fusion):
    """A perceptron, by default with three hidden layers as wide as a profile. The options are as in scikit-learn."""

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
