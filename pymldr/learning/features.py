"""What a learner takes as X, and the handling of each kind."""

from collections.abc import Callable
from typing import Any, Literal

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MaxAbsScaler, MinMaxScaler, PowerTransformer, StandardScaler
from sklearn.utils.validation import validate_data

from pymldr.core.arrays import Matrix, stack_columns, with_narrow_indices
from pymldr.core.capabilities import Features, Learner
from pymldr.core.data import HoldsData
from pymldr.core.errors import listing
from pymldr.core.feature_table import FeatureTable
from pymldr.core.numeric import encoded_widths
from pymldr.encoding.encoder import Encoder
from pymldr.encoding.rows import as_frame
from pymldr.learning.parameters import BOOLEAN, one_of

Scaling = Literal["standard", "range", "power"] | None
Scale = bool | Scaling
SCALING = one_of("power", "standard", "range", None)
SCALE = BOOLEAN | SCALING
_SCALERS = {
    "standard": StandardScaler,
    "range": MinMaxScaler,
    "power": lambda: make_pipeline(StandardScaler(), PowerTransformer()),
}


def checked_features(estimator: Learner, X: Any, *, reset: bool, by_name: bool = False) -> Any:
    """Frames, tables and texts stay as they are, for a base estimator that reads them; all else becomes numbers.

    What finds its columns `by_name` need not get the same ones as in `fit`.
    """
    if isinstance(X, HoldsData):
        if reset or not hasattr(estimator, "feature_names_in_"):
            raise TypeError(
                "X is an MLD; pass it to pymldr.train, or pass its parts, as in model.fit(*mld.to_frames()). "
                "After a fit on the arrays of to_xy, use model.predict(mld.to_xy()[0])."
            )
        X = as_frame(X)
    if getattr(estimator, "estimator", None) is not None and _is_texts(X):
        return np.array(X, dtype=object)
    is_kept = isinstance(X, pd.DataFrame | FeatureTable)
    if is_kept and not len(X):
        raise ValueError("X has no rows; at least one is needed.")
    if by_name and isinstance(X, pd.DataFrame) and hasattr(estimator, "feature_names_in_"):
        names = list(estimator.feature_names_in_)
        return X[names] if X.columns.is_unique and set(names) <= set(X.columns) else X
    X = validate_data(
        estimator, X, reset=reset, skip_check_array=is_kept, accept_sparse="csr", ensure_all_finite="allow-nan"
    )
    return with_narrow_indices(X)


def _is_texts(X: Features) -> bool:
    is_flat = isinstance(X, list | tuple) or getattr(X, "ndim", None) == 1
    return is_flat and isinstance(next(iter(X), None), str)


def lone_text(frame: pd.DataFrame) -> np.ndarray:
    """For a Pipeline that starts from a text for each row."""
    texts = [name for name, dtype in frame.dtypes.items() if dtype.kind == "O"]
    if len(texts) != 1 or frame.shape[1] != 1:
        raise ValueError(
            f"this learner takes one text a row, but the features are {listing(list(frame.columns))}. "
            "Keep only one, or pass its vectorizer to train as text= and the rest as the learner."
        )
    return frame[texts[0]].astype(object).fillna("").to_numpy()


def take_rows(X: Any, rows: Any) -> Any:
    return X if rows is None or X is None else X.iloc[rows] if isinstance(X, pd.DataFrame | pd.Series) else X[rows]


def with_columns(X: Any, extra: np.ndarray) -> Any:
    if not extra.shape[1]:
        return X
    if isinstance(X, pd.DataFrame):
        named = all(isinstance(name, str) for name in X.columns)
        names = [f"pymldr_label_{n}" if named else X.shape[1] + n for n in range(extra.shape[1])]
        return pd.concat([X, pd.DataFrame(extra, index=X.index, columns=names)], axis="columns")
    if isinstance(X, FeatureTable):
        return FeatureTable(X.attributes, with_columns(X.matrix, extra))
    return stack_columns([X, extra]) if sparse.issparse(X) else np.hstack([X, extra])


def encoding_of(X: Features) -> Callable[[Features], Matrix] | None:
    """What encodes and fills rows like these; None for numbers without gaps, which may be many."""
    is_plain = isinstance(X, np.ndarray) or sparse.issparse(X)
    return without_gaps if is_plain and not _has_gaps(X) else as_numbers(X, None)


def _has_gaps(X: Any) -> bool:
    return bool(np.isnan((X.data if sparse.issparse(X) else X).min(initial=0)))


def without_gaps(X: Any) -> Matrix:
    X = X.to_numpy(float) if isinstance(X, pd.DataFrame) else X
    if _has_gaps(X):
        raise ValueError("X has NaN, but the training rows had none; fill it in, or learn through pymldr.train.")
    return X


def scaling_of(estimator: Learner, usual: Scaling) -> Scaling:
    """What its `scale` asks for, or `scaling`, which is another name for that in the learners for a rare class."""
    scale = estimator.scale
    scaling = getattr(estimator, "scaling", usual)
    if isinstance(scale, bool | np.bool_) and scale:
        return scaling
    if scaling not in (usual, scale or None):
        raise ValueError(f"{type(estimator).__name__}: scaling is another name for scale; pass only scale.")
    return scale or None


def as_numbers(X: Features, scaling: Scaling, one_hot_weight: float = 1) -> Callable[[Features], Matrix]:
    """What encodes, fills and scales rows like these. Sparse ones stay sparse, so they are scaled by their largest."""
    encoded = (encoder := Encoder().set_output(transform="default")).fit_transform(X)
    if not encoded.shape[1]:
        raise ValueError("X has no feature to learn from; its only columns are identifiers, or text without words.")
    steps = (
        []
        if scaling is None
        else [
            (MaxAbsScaler if sparse.issparse(encoded) else _SCALERS[scaling])()
            .set_output(transform="default")
            .fit(encoded)
        ]
    )
    if one_hot_weight != 1:
        widths = encoded_widths(encoder.head_)
        divisors = np.ones((1, encoded.shape[1]))
        divisors[0, : widths.sum()] = np.repeat(np.where(widths > 1, 1 / one_hot_weight, 1), widths)
        steps.append(MaxAbsScaler().set_output(transform="default").fit(divisors))
    return make_pipeline(encoder, *steps).transform if steps else encoder.transform
