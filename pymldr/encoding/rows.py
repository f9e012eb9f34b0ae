"""The ways in which users hand over rows with named columns."""

from collections.abc import Mapping
from typing import TypeAlias

import pandas as pd
from scipy import sparse

from pymldr.core.capabilities import Features
from pymldr.core.data import HoldsData, data_of
from pymldr.core.feature_table import FeatureTable
from pymldr.core.to_frames import feature_frame

RawRows: TypeAlias = Features | HoldsData | list[dict[str, object]]


def named_rows(X: RawRows) -> FeatureTable | pd.DataFrame | None:
    """From an MLD, a frame, a dict or a list of dicts. None for an array."""
    if isinstance(X, HoldsData | FeatureTable):
        return X if isinstance(X, FeatureTable) else data_of(X).feature_table
    if isinstance(X, Mapping) and not sparse.issparse(X):
        X = pd.DataFrame(X if all(map(pd.api.types.is_list_like, X.values())) else [X])
    elif isinstance(X, list) and X and isinstance(X[0], Mapping):
        X = pd.DataFrame(X)
    return X.rename(columns=str) if isinstance(X, pd.DataFrame) else None


def as_frame(X: RawRows) -> pd.DataFrame | None:
    return feature_frame(data_of(X)) if isinstance(X, HoldsData) else named_rows(X)  # type: ignore[return-value]
