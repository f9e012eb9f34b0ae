"""An estimator's state in the types that skops can store."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd


@dataclass(frozen=True)
class Pairs:
    """A dict whose keys are tuples."""

    items: list[tuple[Any, Any]]


@dataclass(frozen=True)
class Columns:
    """A DataFrame, or with `is_series` its only column. The first of `values` is the index."""

    names: list[Any]
    values: list[np.ndarray]
    axes: tuple[Any, Any]
    is_series: bool


class WithPlainState:
    """For an estimator that keeps tables, or dicts by tuples. It goes before `BaseEstimator`."""

    def __getstate__(self) -> Any:
        return {name: _plain(value) for name, value in super().__getstate__().items()}  # type: ignore[attr-defined]

    def __setstate__(self, state: dict[str, Any]) -> None:
        super().__setstate__({name: _restored(value) for name, value in state.items()})  # type: ignore[misc]


def _plain(value: Any) -> Any:
    if isinstance(value, pd.DataFrame | pd.Series):
        frame = pd.DataFrame(value)
        values = [frame.index.to_numpy(), *(column.to_numpy() for _, column in frame.items())]
        return Columns(frame.columns.tolist(), values, (frame.index.name, frame.columns.name), value.ndim == 1)
    is_by_tuples = isinstance(value, dict) and isinstance(next(iter(value), None), tuple)
    return Pairs(list(value.items())) if is_by_tuples else value


def _restored(value: Any) -> Any:
    if isinstance(value, Columns):
        frame = pd.DataFrame(dict(enumerate(value.values[1:])), pd.Index(value.values[0], name=value.axes[0]))
        frame = frame.set_axis(pd.Index(value.names, name=value.axes[1]), axis="columns")
        return frame.iloc[:, 0] if value.is_series else frame
    return dict(value.items) if isinstance(value, Pairs) else value
