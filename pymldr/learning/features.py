"""Checking X, and making any X fit for a learner that needs numbers on one scale."""

from typing import Any, Literal

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MaxAbsScaler, MinMaxScaler, PowerTransformer, StandardScaler
from sklearn.utils.validation import validate_data

from pymldr.core.arrays import Matrix, dense
from pymldr.encoding import Encoder
from pymldr.mld import MLD

Scaling = Literal["standard", "range", "power"] | None

_SCALERS = {
    "standard": StandardScaler,
    "range": MinMaxScaler,
    "power": lambda: make_pipeline(StandardScaler(), PowerTransformer()),
}


def checked_features(estimator: Any, X: Any, *, reset: bool) -> Any:
    """A frame stays a frame, for a base estimator that picks its columns; anything else becomes numbers."""
    if isinstance(X, MLD):
        if reset or not hasattr(estimator, "feature_names_in_"):
            raise TypeError(
                "X is an MLD; pass its parts, as in model.fit(*mld.to_frames()). "
                "After a fit on the arrays of to_xy, use model.predict(mld.to_xy()[0])."
            )
        X = X.to_frames()[0]
    is_frame = isinstance(X, pd.DataFrame)
    if is_frame and not len(X):
        raise ValueError("X has no rows; at least one is needed.")
    X = validate_data(
        estimator, X, reset=reset, skip_check_array=is_frame, accept_sparse="csr", ensure_all_finite="allow-nan"
    )
    return with_narrow_indices(X)


def with_narrow_indices(X: Any) -> Any:
    if sparse.issparse(X) and X.indices.dtype != np.int32 and max(X.nnz, *X.shape) < 2**31:  # as many learners need
        X = type(X)((X.data, X.indices.astype(np.int32), X.indptr.astype(np.int32)), X.shape)
    return X


def take_rows(X: Any, rows: np.ndarray | None) -> Any:
    return X if rows is None else X.iloc[rows] if isinstance(X, pd.DataFrame | pd.Series) else X[rows]


def with_columns(X: Any, extra: np.ndarray) -> Any:
    if not extra.shape[1]:
        return X
    if isinstance(X, pd.DataFrame):
        named = all(isinstance(name, str) for name in X.columns)
        names = [f"pymldr_label_{n}" if named else X.shape[1] + n for n in range(extra.shape[1])]
        return pd.concat([X, pd.DataFrame(extra, index=X.index, columns=names)], axis="columns")
    return sparse.hstack([X, sparse.csr_array(extra)], "csr", float) if sparse.issparse(X) else np.hstack([X, extra])


class Numbers:
    """Encodes, fills in missing values and scales. Sparse input stays sparse, so it is scaled by its largest value."""

    def __init__(self, X: Any, scaling: Scaling) -> None:
        self._encoder = Encoder().set_output(transform="default").fit(X)
        encoded = self._encoder.transform(X)
        self._is_sparse = sparse.issparse(encoded)
        self._scaler = None
        if scaling is not None:
            scaler = MaxAbsScaler() if self._is_sparse else _SCALERS[scaling]()
            self._scaler = scaler.set_output(transform="default").fit(encoded)

    def __call__(self, X: Any) -> Matrix:
        encoded = self._encoder.transform(X)
        encoded = sparse.csr_array(encoded) if self._is_sparse else dense(encoded)
        return encoded if self._scaler is None else self._scaler.transform(encoded)
