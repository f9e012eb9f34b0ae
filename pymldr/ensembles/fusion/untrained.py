"""The fusion methods that learn nothing. Their `fit` only notes the classes or labels."""

from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np
from scipy.stats import rankdata

from pymldr.ensembles.fusion.base import ClassFusion, Fusion, crisp_votes
from pymldr.learning.parameters import NONE, SEQUENCE, Rule, between

_WEIGHTS = Rule("a list of numbers of at least 0", lambda v: SEQUENCE.holds(v) and all(map(between(0).holds, v)))


@dataclass(kw_only=True, eq=False)
class Average(Fusion):
    """The mean of the members' scores.

    Parameters
    ----------
    weights : array, optional
        One for each member. By default they count the same.

    Examples
    --------
    >>> profiles = np.array([[[0.9, 0.1], [0.4, 0.6], [0.8, 0.2]], [[0.2, 0.8], [0.1, 0.9], [0.6, 0.4]]])
    >>> pymldr.ensembles.fusion.Average().fit(profiles, ["cat", "dog"]).predict_proba(profiles).round(1).tolist()
    [[0.7, 0.3], [0.3, 0.7]]
    """

    weights: Any = None
    _rules: ClassVar[dict[str, Rule]] = {"weights": NONE | _WEIGHTS}

    def _learn(self, profiles: np.ndarray, truth: np.ndarray) -> None:
        if self.weights is not None and (len(self.weights) != profiles.shape[1] or not any(self.weights)):
            raise ValueError(f"Average: weights needs one number for each of {profiles.shape[1]} members, not all 0.")

    def _support(self, profiles: np.ndarray) -> np.ndarray:
        return np.average(profiles, axis=1, weights=self.weights)


@dataclass(kw_only=True, eq=False)
class MicroMajorityVote(Fusion):
    """The labels that enough of the members predict, or the class with the most votes.

    Parameters
    ----------
    threshold : float, default=0.5
        A label needs more than this share of the members.

    Examples
    --------
    >>> profiles = np.array([[[0.9, 0.1], [0.4, 0.6], [0.8, 0.2]], [[0.2, 0.8], [0.1, 0.9], [0.6, 0.4]]])
    >>> pymldr.ensembles.fusion.MicroMajorityVote().fit(profiles, ["cat", "dog"]).predict(profiles).tolist()
    ['cat', 'dog']
    """

    threshold: float = 0.5

    def _support(self, profiles: np.ndarray) -> np.ndarray:
        return crisp_votes(profiles, self.is_multi_label_).mean(axis=1)

    def _chosen(self, support: np.ndarray) -> np.ndarray:
        return support > self.threshold


@dataclass(kw_only=True, eq=False)
class MacroMajorityVote(Fusion):
    """The labelset or class that most members predict; of equals, the earlier member's.

    Examples
    --------
    >>> profiles = np.array([[[0.9, 0.1], [0.4, 0.6], [0.8, 0.2]], [[0.2, 0.8], [0.1, 0.9], [0.6, 0.4]]])
    >>> pymldr.ensembles.fusion.MacroMajorityVote().fit(profiles, ["cat", "dog"]).predict(profiles).tolist()
    ['cat', 'dog']
    """

    def _support(self, profiles: np.ndarray) -> np.ndarray:
        votes = crisp_votes(profiles, self.is_multi_label_)
        packed = np.packbits(votes, axis=2)
        agreeing = [(packed == packed[:, [member]]).all(axis=2).sum(axis=1) for member in range(votes.shape[1])]
        return votes[np.arange(len(votes)), np.argmax(agreeing, axis=0)] * 1.0


@dataclass(kw_only=True, eq=False)
class BordaCount(ClassFusion):
    """Each member ranks the classes from 0 upwards, and the largest total wins. Tied classes share their ranks.

    Examples
    --------
    >>> profiles = np.array([[[0.9, 0.1], [0.4, 0.6], [0.8, 0.2]], [[0.2, 0.8], [0.1, 0.9], [0.6, 0.4]]])
    >>> pymldr.ensembles.fusion.BordaCount().fit(profiles, ["cat", "dog"]).predict(profiles).tolist()
    ['cat', 'dog']
    """

    def _class_support(self, profiles: np.ndarray, learned: None) -> np.ndarray:
        return (rankdata(profiles, axis=2) - 1).sum(axis=1)


@dataclass(kw_only=True, eq=False)
class CosineSimilarity(Fusion):
    """The output of the member that is most like the others. Two outputs that are all 0 are alike.

    Examples
    --------
    >>> profiles = np.array([[[0.9, 0.1], [0.4, 0.6], [0.8, 0.2]], [[0.2, 0.8], [0.1, 0.9], [0.6, 0.4]]])
    >>> pymldr.ensembles.fusion.CosineSimilarity().fit(profiles, ["cat", "dog"]).predict(profiles).tolist()
    ['cat', 'dog']
    """

    def _support(self, profiles: np.ndarray) -> np.ndarray:
        lengths = np.linalg.norm(profiles, axis=2, keepdims=True)
        units = np.concatenate([profiles / np.where(lengths > 0, lengths, 1), lengths == 0], axis=2)
        similarities = np.einsum("nlc,nc->nl", units, units.sum(axis=1))
        return profiles[np.arange(len(profiles)), similarities.round(12).argmax(axis=1)]
