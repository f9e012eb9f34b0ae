"""What users pass as truth, predictions and scores -> checked matrices that line up."""

from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.sparse import csr_array

from pymldr.core.arrays import Matrix, dense
from pymldr.core.errors import listing, show
from pymldr.mld import MLD


def label_names_of(table: Any) -> list[str] | None:
    if isinstance(table, MLD):
        return table.label_names
    named = isinstance(table, pd.DataFrame) and not isinstance(table.columns, pd.RangeIndex)
    return [str(name) for name in table.columns] if named else None


def as_indicators(table: Any, argument: str) -> Matrix:
    """A boolean matrix, sparse if the table is."""
    matrix = _as_numbers(table, argument)
    values: Any = matrix.data if sparse.issparse(matrix) else matrix
    if matrix.dtype != bool and (wrong := values[(values != 0) & (values != 1)]).size:
        hint = " Turn scores into predictions first, as with scores >= 0.5." if wrong[0] % 1 else ""
        raise ValueError(f"{argument} must hold only 0 and 1, but has {show(wrong[0])}.{hint}")
    return matrix.astype(bool, copy=False) if isinstance(matrix, np.ndarray) else csr_array(matrix != 0)


def as_scores(table: Any, argument: str) -> np.ndarray:
    return dense(_as_numbers(table, argument)).astype(float, copy=False)


def matched(truth: Any, other: Any, argument: str) -> Any:
    """`other` with its columns in the truth's order, where both have names."""
    wanted, names = label_names_of(truth), label_names_of(other)
    both_frames = isinstance(truth, pd.DataFrame) and isinstance(other, pd.DataFrame)
    if both_frames and not truth.index.equals(other.index):
        shuffled = truth.index.is_unique and len(truth) == len(other) and truth.index.isin(other.index).all()
        if shuffled:
            raise ValueError(
                f"y_true and {argument} have their row index in different orders. Write {argument}.loc[y_true.index] "
                f"to match them by index, or {argument}.to_numpy() if the rows are already in the same order."
            )
    if wanted is None or names is None or wanted == names:
        return other
    if sorted(wanted) != sorted(names) or len(set(names)) < len(names):
        lacking, extra = sorted(set(wanted) - set(names)), sorted(set(names) - set(wanted))
        problems = [f"lacks {listing(lacking)}"] * bool(lacking) + [f"also has {listing(extra)}"] * bool(extra)
        raise ValueError(
            f"{argument} {' and '.join(problems) or 'repeats a label'}. Give it the labels of y_true, "
            "or pass an array to match them by position."
        )
    return other[:, wanted] if isinstance(other, MLD) else other.set_axis(names, axis="columns")[wanted]


def _as_numbers(table: Any, argument: str) -> Matrix:
    if isinstance(table, MLD):
        return table._data.labels
    try:
        if isinstance(table, pd.DataFrame):
            table = table.to_numpy(float, na_value=np.nan)
        matrix = csr_array(table) if sparse.issparse(table) else np.asarray(table)
        if matrix.dtype.kind not in "biuf":
            matrix = matrix.astype(float)
    except (TypeError, ValueError) as error:
        raise ValueError(f"{argument} must be a table of numbers, instances × labels ({error}).") from None
    if matrix.ndim != 2 or not all(matrix.shape):
        hint = "; from a list of predict_proba arrays, take np.column_stack([p[:, 1] for p in ...])" * (
            matrix.ndim == 3
        )
        hint += "; for a single label, pass a column, as with reshape(-1, 1)" * (matrix.ndim == 1)
        raise ValueError(
            f"{argument} must be instances × labels, at least 1 × 1, but has the shape {matrix.shape}{hint}."
        )
    if matrix.dtype.kind == "f" and np.isnan(matrix.data if sparse.issparse(matrix) else matrix).any():
        row = np.flatnonzero(np.isnan(abs(matrix).sum(axis=1)))[0]
        raise ValueError(f"{argument} has NaN, first in row {row}; fill in or drop those rows.")
    return matrix
