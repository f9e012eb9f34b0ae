"""How differently classifiers err (Kuncheva and Whitaker 2003).

A row of labels is right only if all of them are; to count label by label, pass ``Y.ravel()`` and each table raveled.
"""

from collections.abc import Sequence
from typing import Any, Literal, NamedTuple, get_args

import numpy as np

from pymldr.core.arrays import dense
from pymldr.core.docstrings import borrowing
from pymldr.core.errors import listing, show

__all__ = [
    "cohen_kappa",
    "correlation",
    "different_predictions",
    "disagreement",
    "distances",
    "double_fault",
    "euclidean_distance",
    "interrater_kappa",
    "kappa_statistic",
    "kohavi_wolpert_variance",
    "q_statistic",
    "same_fault",
]

Distance = Literal["double_fault", "disagreement", "q_statistic", "correlation"]
DISTANCES = get_args(Distance)


class Outcomes(NamedTuple):
    """For each pair, the share of rows that both get right, only the first, only the second, and neither."""

    a: np.ndarray
    b: np.ndarray
    c: np.ndarray
    d: np.ndarray

    @classmethod
    def of(cls, wrong: np.ndarray) -> "Outcomes":
        counts = wrong.astype(np.float32 if wrong.shape[1] < 2**24 else float)  # exact, as far as this
        both, n_rows = (counts @ counts.T).astype(float), wrong.shape[1]
        each = both.diagonal()
        a, b, c = n_rows - each - each[:, None] + both, each - both, each[:, None] - both
        return cls(a / n_rows, b / n_rows, c / n_rows, both / n_rows)

    def q_statistic(self) -> np.ndarray:
        return self._association(self.a * self.d + self.b * self.c)

    def correlation(self) -> np.ndarray:
        a, b, c, d = self
        return self._association(np.sqrt((a + b) * (c + d) * (a + c) * (b + d)))

    def kappa_statistic(self) -> np.ndarray:
        a, b, c, d = self
        return self._association(((a + b) * (b + d) + (a + c) * (c + d)) / 2)

    def distances(self, measure: str) -> np.ndarray:
        if measure in ("double_fault", "disagreement"):
            return 1 - self.d if measure == "double_fault" else self.b + self.c
        return np.nan_to_num((1 - getattr(self, measure)()) / 2).clip(0, 1)

    def _association(self, scale: np.ndarray) -> np.ndarray:
        return (self.a * self.d - self.b * self.c) / np.where(scale > 0, scale, np.nan)


def disagreement(y_true: Any, predictions: Sequence[Any], *, pairwise: bool = False) -> Any:
    """The share of rows that just one of two gets right. Higher is more diverse.

    Parameters
    ----------
    y_true : array
        Each row's class, or the 0/1 table of labels. A row of labels is right only if all of them are.
    predictions : list
        Each classifier's predicted classes, or its 0/1 table.
    pairwise : bool, default=False
        Whether to give the matrix of members × members.

    Returns
    -------
    float or array
        The mean over the pairs, or their matrix.

    Examples
    --------
    >>> truth, predictions = [0, 0, 1, 1, 1], [[0, 0, 1, 0, 0], [0, 1, 1, 1, 0]]
    >>> pymldr.ensembles.diversity.disagreement(truth, predictions)
    0.4
    """
    return _result(Outcomes.of(_wrong(y_true, predictions)).distances("disagreement"), pairwise)


@borrowing(disagreement)
def double_fault(y_true: Any, predictions: Sequence[Any], *, pairwise: bool = False) -> Any:
    """The share of rows that both get wrong. Lower is more diverse.

    Returns
    -------
    float or array
        The mean over the pairs, or their matrix.

    Examples
    --------
    >>> truth, predictions = [0, 0, 1, 1, 1], [[0, 0, 1, 0, 0], [0, 1, 1, 1, 0]]
    >>> pymldr.ensembles.diversity.double_fault(truth, predictions)
    0.2
    """
    return _result(Outcomes.of(_wrong(y_true, predictions)).d, pairwise)


@borrowing(disagreement)
def q_statistic(y_true: Any, predictions: Sequence[Any], *, pairwise: bool = False) -> Any:
    """Yule's Q of being right, from −1 to 1. Lower is more diverse. An undefined pair is NaN, and not in the mean.

    Returns
    -------
    float or array
        The mean over the pairs, or their matrix.

    Examples
    --------
    >>> truth, predictions = [0, 0, 1, 1, 1], [[0, 0, 1, 0, 0], [0, 1, 1, 1, 0]]
    >>> round(pymldr.ensembles.diversity.q_statistic(truth, predictions), 2)
    0.33
    """
    return _result(Outcomes.of(_wrong(y_true, predictions)).q_statistic(), pairwise)


@borrowing(disagreement)
def correlation(y_true: Any, predictions: Sequence[Any], *, pairwise: bool = False) -> Any:
    """The correlation of being right. Lower is more diverse. An undefined pair is NaN, and not in the mean.

    Returns
    -------
    float or array
        The mean over the pairs, or their matrix.

    Examples
    --------
    >>> truth, predictions = [0, 0, 1, 1, 1], [[0, 0, 1, 0, 0], [0, 1, 1, 1, 0]]
    >>> round(pymldr.ensembles.diversity.correlation(truth, predictions), 2)
    0.17
    """
    return _result(Outcomes.of(_wrong(y_true, predictions)).correlation(), pairwise)


@borrowing(disagreement)
def kappa_statistic(y_true: Any, predictions: Sequence[Any], *, pairwise: bool = False) -> Any:
    """Cohen's kappa of being right. Lower is more diverse. An undefined pair is NaN, and not in the mean.

    Returns
    -------
    float or array
        The mean over the pairs, or their matrix.

    Examples
    --------
    >>> truth, predictions = [0, 0, 1, 1, 1], [[0, 0, 1, 0, 0], [0, 1, 1, 1, 0]]
    >>> round(pymldr.ensembles.diversity.kappa_statistic(truth, predictions), 2)
    0.17
    """
    return _result(Outcomes.of(_wrong(y_true, predictions)).kappa_statistic(), pairwise)


@borrowing(disagreement)
def same_fault(y_true: Any, predictions: Sequence[Any], *, pairwise: bool = False) -> Any:
    """The share of rows with the same wrong prediction. Lower is more diverse.

    Returns
    -------
    float or array
        The mean over the pairs, or their matrix.

    Examples
    --------
    >>> truth, predictions = [0, 0, 1, 1, 1], [[0, 0, 1, 0, 0], [0, 1, 1, 1, 0]]
    >>> pymldr.ensembles.diversity.same_fault(truth, predictions)
    0.2
    """
    codes, wrong = _codes(predictions), _wrong(y_true, predictions)
    return _result(np.array([((codes == each) & wrong).mean(axis=1) for each in codes]), pairwise)


@borrowing(disagreement)
def different_predictions(predictions: Sequence[Any], *, pairwise: bool = False) -> Any:
    """The share of rows with different classes or labelsets. Higher is more diverse.

    Returns
    -------
    float or array
        The mean over the pairs, or their matrix.

    Examples
    --------
    >>> pymldr.ensembles.diversity.different_predictions([[0, 0, 1, 0, 0], [0, 1, 1, 1, 0]])
    0.4
    """
    codes = _codes(predictions)
    return _result(np.array([(codes != each).mean(axis=1) for each in codes]), pairwise)


@borrowing(disagreement)
def cohen_kappa(predictions: Sequence[Any], *, pairwise: bool = False) -> Any:
    """Agreement beyond chance on classes or labelsets; 1 if both always say the same one. Lower is more diverse.

    Returns
    -------
    float or array
        The mean over the pairs, or their matrix.

    Examples
    --------
    >>> round(pymldr.ensembles.diversity.cohen_kappa([[0, 0, 1, 0, 0], [0, 1, 1, 1, 0]]), 2)
    0.29
    """
    codes = _codes(predictions)
    frequencies = np.array([np.bincount(each, minlength=codes.max() + 1) for each in codes]) / codes.shape[1]
    by_chance = 1 - frequencies @ frequencies.T
    observed = different_predictions(predictions, pairwise=True)
    return _result(1 - observed / np.where(by_chance > 0, by_chance, 1), pairwise)


@borrowing(disagreement)
def euclidean_distance(outputs: Sequence[Any], *, pairwise: bool = False) -> Any:
    """The mean distance between two members' rows of scores, or of 0 and 1. Higher is more diverse.

    Parameters
    ----------
    outputs : list
        Each classifier's table of scores or of 0 and 1, or its predicted classes.

    Returns
    -------
    float or array
        The mean over the pairs, or their matrix.

    Examples
    --------
    >>> round(pymldr.ensembles.diversity.euclidean_distance([[[0.9, 0.1]], [[0.6, 0.5]]]), 2)
    0.5
    """
    tables = _stacked(outputs)
    if tables.ndim == 2:
        return _result(np.sqrt(2) * different_predictions(outputs, pairwise=True), pairwise)
    return _result(np.array([np.linalg.norm(tables - each, axis=2).mean(axis=1) for each in tables * 1.0]), pairwise)


@borrowing(disagreement)
def kohavi_wolpert_variance(y_true: Any, predictions: Sequence[Any]) -> float:
    """The mean variance among the members of being right. Higher is more diverse.

    Returns
    -------
    float

    Examples
    --------
    >>> truth, predictions = [0, 0, 1, 1, 1], [[0, 0, 1, 0, 0], [0, 1, 1, 1, 0]]
    >>> pymldr.ensembles.diversity.kohavi_wolpert_variance(truth, predictions)
    0.1
    """
    return float(_wrong(y_true, predictions).var(axis=0).mean())


@borrowing(disagreement)
def interrater_kappa(y_true: Any, predictions: Sequence[Any]) -> float:
    """Agreement of all members on being right; NaN if none or all are, always. Lower is more diverse.

    Returns
    -------
    float

    Examples
    --------
    >>> truth, predictions = [0, 0, 1, 1, 1], [[0, 0, 1, 0, 0], [0, 1, 1, 1, 0]]
    >>> round(pymldr.ensembles.diversity.interrater_kappa(truth, predictions), 2)
    0.17
    """
    wrong = _wrong(y_true, predictions)
    by_chance = wrong.var() * (len(wrong) - 1) / len(wrong)
    return float(1 - wrong.var(axis=0).mean() / by_chance) if by_chance else np.nan


@borrowing(disagreement)
def distances(y_true: Any, predictions: Sequence[Any], *, measure: Distance = "double_fault") -> np.ndarray:
    """Give a matrix to cluster classifiers by.

    Parameters
    ----------
    measure : {"double_fault", "disagreement", "q_statistic", "correlation"}, default="double_fault"
        The distance is 1 − double fault, the disagreement, (1 − Q) / 2 or (1 − correlation) / 2.

    Returns
    -------
    array
        Members × members, from 0 to 1 and higher the more diverse; 0 where undefined.

    Examples
    --------
    >>> truth, predictions = [0, 0, 1, 1, 1], [[0, 0, 1, 0, 0], [0, 1, 1, 1, 0]]
    >>> pymldr.ensembles.diversity.distances(truth, predictions, measure="disagreement").tolist()
    [[0.0, 0.4], [0.4, 0.0]]
    """
    if measure not in DISTANCES:
        raise ValueError(f"measure must be one of {listing(DISTANCES)}, got {show(measure)}.")
    return Outcomes.of(_wrong(y_true, predictions)).distances(measure)


def _stacked(predictions: Sequence[Any]) -> np.ndarray:
    tables = [np.asarray(dense(each)) for each in predictions]
    if len(tables) < 2 or len({each.shape for each in tables}) > 1 or tables[0].ndim not in (1, 2):
        raise ValueError(
            f"diversity needs a list of two or more classifiers' predictions for the same rows, "
            f"got the shapes {listing([each.shape for each in tables]) or 'of none'}."
        )
    return np.stack(tables)


def _wrong(y_true: Any, predictions: Sequence[Any]) -> np.ndarray:
    tables, truth = _stacked(predictions), np.asarray(dense(y_true))
    if truth.shape != tables.shape[1:]:
        raise ValueError(
            f"y_true has the shape {truth.shape} but each prediction has {tables.shape[1:]}; pass the same rows."
        )
    if tables.dtype.kind == "f" and (tables % 1).any():
        raise ValueError("this measure needs predictions, not scores; pass what each classifier's predict gives.")
    return (tables != truth).reshape(*tables.shape[:2], -1).any(axis=2)


def _codes(predictions: Sequence[Any]) -> np.ndarray:
    """Members × rows, with one number for each class or labelset."""
    tables = _stacked(predictions)
    rows = tables.reshape(-1, *tables.shape[2:])
    return np.unique(rows, axis=0 if rows.ndim == 2 else None, return_inverse=True)[1].reshape(tables.shape[:2])


def _result(matrix: np.ndarray, pairwise: bool) -> Any:
    values = matrix[np.triu_indices(len(matrix), 1)]
    defined = values[~np.isnan(values)]
    return matrix if pairwise else float(defined.mean()) if defined.size else np.nan
