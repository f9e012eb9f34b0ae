"""Putting every member's scores on one scale, that of probabilities, so that they can be averaged and compared."""

import numpy as np
from scipy.optimize import minimize_scalar
from scipy.special import expit, log_softmax, logit, softmax

_FLOOR = 1e-3
_STEPS = 12
_SLOPE_PRIOR = 3.0  # how firmly a label's slope is drawn to that of all labels, in rows
_OFFSET_PRIOR = 1.0


class Platt:
    """A sigmoid for each label, drawn towards the one that suits all labels, so a rare label is not overfitted."""

    def __init__(self, scores: np.ndarray, truth: np.ndarray) -> None:
        margins = _margins(scores)
        self._centre, self._spread = margins.mean(), margins.std() or 1.0
        margins = (margins - self._centre) / self._spread
        start = np.array([[0.0], [logit((truth.sum() + 0.5) / (truth.size + 1))]])
        shared = _newton(margins.reshape(-1, 1), truth.reshape(-1, 1), start, np.array([[0.3], [0.01]]))
        firmness = np.array([[_SLOPE_PRIOR], [_OFFSET_PRIOR]])
        self._slope, self._offset = _newton(margins, truth, shared.repeat(truth.shape[1], axis=1), firmness)
        self._slope = self._slope.clip(min=1e-3)  # never turn a ranking round

    def __call__(self, scores: np.ndarray) -> np.ndarray:
        return expit(self._slope * (_margins(scores) - self._centre) / self._spread + self._offset)


class TwoClasses(Platt):
    def __init__(self, scores: np.ndarray, truth: np.ndarray) -> None:
        super().__init__(scores[:, 1:], truth[:, 1:])

    def __call__(self, scores: np.ndarray) -> np.ndarray:
        positive = super().__call__(scores[:, 1:])
        return np.hstack([1 - positive, positive])


class Temperature:
    """One power for the probabilities of all classes."""

    def __init__(self, scores: np.ndarray, truth: np.ndarray) -> None:
        step = max(1, len(truth) // 5000)
        logs, truth = np.log(scores[::step] + _FLOOR), truth[::step]

        def loss(log_power: float) -> float:
            return -log_softmax(np.exp(log_power) * logs, axis=1)[truth].sum() + log_power**2 / 2

        self._power = np.exp(minimize_scalar(loss, bounds=(-3, 3), method="bounded", options={"xatol": 0.02}).x)

    def __call__(self, scores: np.ndarray) -> np.ndarray:
        return softmax(self._power * np.log(scores + _FLOOR), axis=1)


Calibration = Platt | Temperature


def calibration(scores: np.ndarray, truth: np.ndarray, is_multi_label: bool) -> Calibration:
    return (Platt if is_multi_label else TwoClasses if truth.shape[1] == 2 else Temperature)(scores, truth)


def _margins(scores: np.ndarray) -> np.ndarray:
    return logit(_FLOOR + (1 - 2 * _FLOOR) * scores)


def _newton(margins: np.ndarray, truth: np.ndarray, prior: np.ndarray, firmness: np.ndarray) -> np.ndarray:
    """The slope and offset of a penalised logistic regression for each column, all at once."""
    found = prior.copy()
    for _ in range(_STEPS):
        predicted = expit(found[0] * margins + found[1])
        errors, weights = predicted - truth, predicted * (1 - predicted)
        gradient = np.array([(errors * margins).sum(axis=0), errors.sum(axis=0)]) + firmness * (found - prior)
        a, b, d = (
            (weights * margins**2).sum(axis=0) + firmness[0],
            (weights * margins).sum(axis=0),
            weights.sum(axis=0) + firmness[1],
        )
        step = np.array([d * gradient[0] - b * gradient[1], a * gradient[1] - b * gradient[0]]) / (a * d - b**2)
        found -= step / np.maximum(1, np.abs(step).max(axis=0))  # a full step can overshoot without end
        if np.abs(step).max() < 1e-3:
            break
    return found
