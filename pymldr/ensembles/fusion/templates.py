"""The fusion methods that compare a profile with the typical one of each class. They ignore how common a class is."""

from dataclasses import dataclass
from typing import Any, ClassVar, Literal, get_args

import numpy as np
from scipy.special import softmax

from pymldr.core.arrays import shares
from pymldr.core.docstrings import borrowing
from pymldr.ensembles.fusion.base import ClassFusion
from pymldr.learning.parameters import POSITIVE, Rule, one_of

Distance = Literal["euclidean", "manhattan", "cosine", "symmetric_difference"]
DISTANCES = get_args(Distance)


def _class_means(values: np.ndarray, truth: np.ndarray) -> np.ndarray:
    return np.tensordot(truth / np.maximum(truth.sum(axis=0), 1), values, (0, 0))


def _distances(outputs: np.ndarray, template: np.ndarray, distance: str) -> np.ndarray:
    """Along the last axis."""
    if distance == "cosine":
        lengths = np.linalg.norm(outputs, axis=-1) * np.linalg.norm(template, axis=-1)
        return 1 - (outputs * template).sum(axis=-1) / np.where(lengths > 0, lengths, 1)
    if distance == "symmetric_difference":
        return np.maximum(np.minimum(template, 1 - outputs), np.minimum(1 - template, outputs)).mean(axis=-1)
    return np.linalg.norm(outputs - template, 2 if distance == "euclidean" else 1, axis=-1)


@dataclass(kw_only=True, eq=False)
class _Templates(ClassFusion):
    distance: Distance = "euclidean"
    _rules: ClassVar[dict[str, Rule]] = {"distance": one_of(*DISTANCES)}

    def _summary(self, profiles: np.ndarray, truth: np.ndarray) -> Any:
        seen = truth.any(axis=0)
        return _class_means(profiles, truth)[seen], seen

    def _class_support(self, profiles: np.ndarray, learned: Any) -> np.ndarray:
        templates, seen = learned
        support = np.zeros((len(profiles), len(seen)))
        support[:, seen] = self._closeness(profiles, templates)
        return support

    def _closeness(self, profiles: np.ndarray, templates: np.ndarray) -> np.ndarray:
        raise NotImplementedError


class DecisionTemplates(_Templates):
    """The class whose mean profile is nearest. Support falls with the square of the distance.

    Parameters
    ----------
    distance : {"euclidean", "manhattan", "cosine", "symmetric_difference"}, default="euclidean"
        Between an output and a class's mean one.

    Examples
    --------
    >>> profiles = np.array([[[0.9, 0.1], [0.4, 0.6], [0.8, 0.2]], [[0.2, 0.8], [0.1, 0.9], [0.6, 0.4]]])
    >>> pymldr.ensembles.fusion.DecisionTemplates().fit(profiles, ["cat", "dog"]).predict(profiles).tolist()
    ['cat', 'dog']
    """

    def _closeness(self, profiles: np.ndarray, templates: np.ndarray) -> np.ndarray:
        flat = profiles.reshape(len(profiles), -1)
        return 1 / (np.column_stack([_distances(flat, each.ravel(), self.distance) for each in templates]) ** 2 + 1e-24)


@borrowing(DecisionTemplates)
class DempsterShafer(_Templates):
    """Each member's nearness to the classes' templates is a belief, and Dempster's rule joins the beliefs.

    Examples
    --------
    >>> profiles = np.array([[[0.9, 0.1], [0.4, 0.6], [0.8, 0.2]], [[0.2, 0.8], [0.1, 0.9], [0.6, 0.4]]])
    >>> pymldr.ensembles.fusion.DempsterShafer().fit(profiles, ["cat", "dog"]).predict(profiles).tolist()
    ['cat', 'dog']
    """

    def _closeness(self, profiles: np.ndarray, templates: np.ndarray) -> np.ndarray:
        distances = np.stack([_distances(profiles, each, self.distance) for each in templates], axis=2)
        proximity = shares(1 / (1 + distances)).clip(max=1 - 1e-12)
        log_against = np.log1p(-proximity)
        log_rest = log_against.sum(axis=2, keepdims=True) - log_against
        log_beliefs = np.log(proximity) + log_rest - np.log1p(proximity * np.expm1(log_rest))
        return softmax(log_beliefs.sum(axis=1), axis=1)


@dataclass(kw_only=True, eq=False)
class MaximumLikelihood(ClassFusion):
    """The likeliest class if each entry of a profile is an independent Gaussian.

    Parameters
    ----------
    min_deviation : float, default=0.1
        No standard deviation is taken to be below this, or one unexpected vote would veto a class.

    Examples
    --------
    >>> profiles = np.array([[[0.9, 0.1], [0.4, 0.6], [0.8, 0.2]], [[0.2, 0.8], [0.1, 0.9], [0.6, 0.4]]])
    >>> pymldr.ensembles.fusion.MaximumLikelihood().fit(profiles, ["cat", "dog"]).predict(profiles).tolist()
    ['cat', 'dog']
    """

    min_deviation: float = 0.1
    _rules: ClassVar[dict[str, Rule]] = {"min_deviation": POSITIVE}

    def _summary(self, profiles: np.ndarray, truth: np.ndarray) -> Any:
        flat = profiles.reshape(len(profiles), -1)
        means = _class_means(flat, truth)
        return means, np.maximum(_class_means(flat**2, truth) - means**2, self.min_deviation**2), truth.any(axis=0)

    def _class_support(self, profiles: np.ndarray, learned: Any) -> np.ndarray:
        means, variances, seen = learned
        flat = profiles.reshape(len(profiles), -1)
        constants = (means**2 / variances + np.log(variances)).sum(axis=1)
        surprise = flat**2 @ (1 / variances).T - 2 * flat @ (means / variances).T + constants
        return softmax(np.where(seen, -surprise / 2, -np.inf), axis=1)
