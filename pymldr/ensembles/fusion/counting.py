"""The fusion methods that count how the members' predictions went with the truth."""

from dataclasses import dataclass
from typing import Any, ClassVar, Literal, get_args

import numpy as np
from scipy.special import softmax

from pymldr.core.arrays import shares
from pymldr.ensembles.fusion.base import ClassFusion, crisp_votes
from pymldr.learning.parameters import Rule, one_of
from pymldr.metrics.comparison import Comparison
from pymldr.metrics.registry import METRICS

MEMBER_SCORES = (
    "accuracy",
    *(f"{average}_{name}" for average in ("micro", "macro") for name in ("precision", "recall", "fmeasure")),
)
Weighting = Literal["score", "above_chance", "best_worst", "squared_best_worst", "log_odds"]
WEIGHTINGS = get_args(Weighting)


@dataclass(kw_only=True, eq=False)
class WeightedVote(ClassFusion):
    """A vote in which a better member weighs more. If all weights would be 0 or undefined, they are equal.

    Parameters
    ----------
    score : str, default="accuracy"
        A member's score s: ``"accuracy"``, or micro or macro precision, recall or F, such as ``"macro_fmeasure"``.
    weighting : str, default="score"
        A weight is s itself (``"score"``), s or 0 if it is below chance (``"above_chance"``), (s − worst) / (best −
        worst) (``"best_worst"``), its square (``"squared_best_worst"``), or log(s / (1 − s)) but at least 0
        (``"log_odds"``).

    Examples
    --------
    >>> profiles = np.array([[[0.9, 0.1], [0.4, 0.6], [0.8, 0.2]], [[0.2, 0.8], [0.1, 0.9], [0.6, 0.4]]])
    >>> pymldr.ensembles.fusion.WeightedVote().fit(profiles, ["cat", "dog"]).predict(profiles).tolist()
    ['cat', 'dog']
    """

    score: str = "accuracy"
    weighting: Weighting = "score"
    _rules: ClassVar[dict[str, Rule]] = {"score": one_of(*MEMBER_SCORES), "weighting": one_of(*WEIGHTINGS)}

    def _summary(self, profiles: np.ndarray, truth: np.ndarray) -> np.ndarray:
        votes = crisp_votes(profiles, False).transpose(1, 0, 2)
        scores = np.array([METRICS[self.score].compute(Comparison(truth, predicted=each)) for each in votes])
        if self.weighting == "above_chance":
            scores = scores * (scores >= 1 / truth.shape[1])
        elif self.weighting == "log_odds":
            scores = scores.clip(0.5, 1 - 1e-6)
            scores = np.log(scores / (1 - scores))
        elif self.weighting != "score":
            scores = ((scores - scores.min()) / (np.ptp(scores) or 1)) ** (1 if self.weighting == "best_worst" else 2)
        return shares(scores)

    def _class_support(self, profiles: np.ndarray, learned: np.ndarray) -> np.ndarray:
        return np.einsum("nlc,l->nc", crisp_votes(profiles, False), learned)


@dataclass(kw_only=True, eq=False)
class NaiveBayes(ClassFusion):
    """The likeliest class if the members err independently, from their smoothed confusion matrices.

    Examples
    --------
    >>> profiles = np.array([[[0.9, 0.1], [0.4, 0.6], [0.8, 0.2]], [[0.2, 0.8], [0.1, 0.9], [0.6, 0.4]]])
    >>> pymldr.ensembles.fusion.NaiveBayes().fit(profiles, ["cat", "dog"]).predict(profiles).tolist()
    ['cat', 'dog']
    """

    def _summary(self, profiles: np.ndarray, truth: np.ndarray) -> Any:
        sizes = truth.sum(axis=0)
        confusions = np.tensordot(crisp_votes(profiles, False) * 1.0, truth * 1.0, (0, 0))  # member, predicted, true
        with np.errstate(divide="ignore"):
            return np.log(sizes), np.log((confusions + 1 / len(sizes)) / (sizes + 1))

    def _class_support(self, profiles: np.ndarray, learned: Any) -> np.ndarray:
        log_sizes, log_likelihoods = learned
        return softmax(log_sizes + np.tensordot(crisp_votes(profiles, False) * 1.0, log_likelihoods), axis=1)


@dataclass(kw_only=True, eq=False)
class BehaviourKnowledgeSpace(ClassFusion):
    """The class seen most often with just these predictions. A vote settles ties, and predictions never seen.

    Examples
    --------
    >>> profiles = np.array([[[0.9, 0.1], [0.4, 0.6], [0.8, 0.2]], [[0.2, 0.8], [0.1, 0.9], [0.6, 0.4]]])
    >>> pymldr.ensembles.fusion.BehaviourKnowledgeSpace().fit(profiles, ["cat", "dog"]).predict(profiles).tolist()
    ['cat', 'dog']
    """

    def _summary(self, profiles: np.ndarray, truth: np.ndarray) -> Any:
        seen, cells = np.unique(_as_keys(profiles), return_inverse=True)
        counts = np.zeros((len(seen), truth.shape[1]))
        np.add.at(counts, (cells, truth.argmax(axis=1)), 1)
        return seen, counts

    def _class_support(self, profiles: np.ndarray, learned: Any) -> np.ndarray:
        seen, counts = learned
        keys = _as_keys(profiles)
        cells = np.searchsorted(seen, keys).clip(max=len(seen) - 1)
        # The whole vote weighs less than one row.
        return counts[cells] * (seen[cells] == keys)[:, None] + crisp_votes(profiles, False).mean(axis=1) / 2


def _as_keys(profiles: np.ndarray) -> np.ndarray:
    predicted = np.ascontiguousarray(profiles.argmax(axis=2), np.int32)
    return predicted.view(f"S{4 * predicted.shape[1]}").ravel()
