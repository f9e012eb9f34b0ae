"""Sigmoids from margins to probabilities. Labels with about as many rows share one; a common label departs from it.

A logit rises steeply through the bulk of the rows that lack a rare label, and far more slowly above it. So it bends at
KNEE; a straight one would give 0.92 to tags of which 0.8 are right.
"""

from collections.abc import Sequence
from typing import NamedTuple, Self

import numpy as np
from scipy.special import expit

from pymldr.classifiers.linear.descent import BIN_WIDTH, BINS, KNEE

_N_GROUPS = 16  # by the power of two of a label's rows
_LEAST_ROWS = 5  # held out, for a sigmoid of its own
_USUAL = np.array([[3.0, 0.0, 0.0]])  # slope, offset and bend, without any evidence
_MARGINS = (np.arange(BINS) - BINS / 2 + 0.5) * BIN_WIDTH
_TERMS = np.column_stack([_MARGINS, np.ones(BINS), np.maximum(_MARGINS - KNEE, 0)])
_FIRMNESS, _LEAST_SLOPE = np.array([1, 1, 0.3]), 0.1
_NEWTON_STEPS = 20
# The priors' strengths. Loose ones give better probabilities, but among many labels let noise reorder the best.
_FEW_LABELS, _LOOSE, _FIRM = 64, (2, 30), (15, 150)


class Evidence(NamedTuple):
    """Held-out rows by whether they have the label and by their margin's bin."""

    by_label: np.ndarray
    by_group: np.ndarray

    @classmethod
    def none(cls, n_labels: int) -> Self:
        return cls(np.zeros((n_labels, 2, BINS), np.float32), np.zeros((_N_GROUPS, 2, BINS), np.float32))

    def add(self, tallies: np.ndarray, n_learned: np.ndarray) -> None:
        """A label's group is that of the rows that the fit saw, as with one row in all it is never right here."""
        self.by_label[:] += tallies
        is_in = (_groups(n_learned) == np.arange(_N_GROUPS)[:, None]) & (n_learned > 0)
        self.by_group[:] += np.tensordot(is_in.astype(np.float32), tallies.astype(np.float32), 1)


def sigmoids(evidence: Sequence[Evidence], counts: np.ndarray) -> np.ndarray:
    """The slope, offset and bend of each label of these blocks, which has so many rows."""
    by_group = np.sum([each.by_group for each in evidence], axis=0, dtype=float)
    of_all = _fitted(by_group.sum(axis=0, keepdims=True), _USUAL, strength=0.3)
    of_group, of_label = _FIRM if len(counts) > _FEW_LABELS else _LOOSE
    found = _fitted(by_group, of_all.repeat(_N_GROUPS, axis=0), strength=of_group)[_groups(counts)]
    are_common = [each.by_label.sum(axis=2).min(axis=1) >= _LEAST_ROWS for each in evidence]
    own = np.concatenate([each.by_label[common] for each, common in zip(evidence, are_common, strict=True)])
    found[np.concatenate(are_common)] = _fitted(own, found[np.concatenate(are_common)], strength=of_label)
    return found


def logits(margins: np.ndarray, curves: np.ndarray) -> np.ndarray:
    """`curves` holds the slopes, the offsets and the bends."""
    return margins * curves[0] + curves[1] + np.maximum(margins - KNEE, 0) * curves[2]


def _groups(counts: np.ndarray) -> np.ndarray:
    return np.minimum(np.frexp(counts)[1], _N_GROUPS - 1)


def _fitted(tallies: np.ndarray, prior: np.ndarray, strength: float) -> np.ndarray:
    """Logistic regression on each table, drawn towards its prior. Both slopes stay positive, to keep the order."""
    found, totals = prior.copy(), tallies.sum(axis=1)
    products = (_TERMS[:, :, None] * _TERMS[:, None]).reshape(BINS, 9)
    pull = strength * _FIRMNESS
    for _ in range(_NEWTON_STEPS):
        expected = expit(found @ _TERMS.T)
        gradient = (totals * expected - tallies[:, 1]) @ _TERMS + pull * (found - prior)
        curvature = ((totals * expected * (1 - expected)) @ products).reshape(-1, 3, 3) + np.diag(pull)
        step = np.linalg.solve(curvature, gradient[:, :, None])[:, :, 0]
        found -= step / np.maximum(1, np.abs(step).max(axis=1, keepdims=True))
        found[:, 0] = np.maximum(found[:, 0], _LEAST_SLOPE)
        found[:, 2] = np.maximum(found[:, 2], _LEAST_SLOPE - found[:, 0])
        if np.abs(step).max(initial=0) < 1e-3:
            break
    return found
