"""The weight of each sampling ratio's ensemble."""

import numpy as np

from pymldr.core.arrays import shares
from pymldr.metrics.comparison import Comparison
from pymldr.metrics.registry import METRICS

K_GRID = np.arange(1, 51) / 10
VARIANCE_GRID = np.arange(1, 11) / 10


def gaussian_weights(ratios: np.ndarray, variance: float) -> np.ndarray:
    exponents = -((ratios - 1) ** 2) / (2 * variance)
    return shares(np.exp(exponents - exponents.max()))


def asset_weights(is_right: np.ndarray, k: float, row_weights: np.ndarray | float = 1.0) -> np.ndarray:
    """From ratios × validation rows: a row that T ensembles get right gives each of them T to the power -k."""
    return shares(is_right @ (row_weights * np.maximum(is_right.sum(axis=0), 1.0) ** -k))


def best_weights(candidates: np.ndarray, scores: np.ndarray, is_minority: np.ndarray) -> int:
    """The first of the candidate weightings with the best G-mean on the validation rows."""
    predicted = (candidates @ scores).T >= 0.5
    counts = Comparison(np.broadcast_to(is_minority[:, None], predicted.shape), predicted=predicted).counts("macro")
    return int(METRICS["macro_gmean"].of_counts(counts).argmax())
