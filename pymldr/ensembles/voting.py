"""The vote of members that each cover some of the labels."""

from collections.abc import Iterable
from typing import Any, Literal, get_args

import numpy as np

from pymldr.learning.parameters import one_of

Voting = Literal["soft", "hard", "confidence", "majority"]  # scikit-learn's words, and MEKA's for the same
VOTING = one_of(*get_args(Voting))


def is_soft(voting: str) -> bool:
    """Whether scores are averaged, and not predictions."""
    return voting in ("soft", "confidence")


def vote(ballots: Iterable[tuple[Any, np.ndarray, Any]], shape: tuple[int, int]) -> np.ndarray:
    """Each label's weighted mean vote; 0 if no member covers it.

    A ballot is a member's label positions, its votes or scores as instances × those labels, and its weight for each.
    """
    sums, weights = np.zeros(shape[::-1]), np.zeros(shape[1])
    for labels, votes, weight in ballots:
        sums[labels] += votes.T if isinstance(weight, int) and weight == 1 else (votes * weight).T
        weights[labels] += weight
    return np.minimum(sums.T / np.where(weights > 0, weights, 1), 1)
