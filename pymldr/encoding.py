"""Raw columns -> numbers, as a step of a scikit-learn Pipeline; and its predictions -> label names."""

from collections.abc import Mapping, Sequence
from os import PathLike
from typing import Any, Literal, Self

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.base import BaseEstimator, TransformerMixin, clone
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.utils.validation import check_is_fitted, validate_data

from pymldr.core import numeric
from pymldr.core.arrays import Matrix, columns_of, dense, stored_counts
from pymldr.core.errors import listing, show
from pymldr.core.frame_columns import encode_features, encode_like
from pymldr.core.identifiers import identifiers
from pymldr.core.schema import Attribute, Schema
from pymldr.metrics.scoring import label_scores
from pymldr.mld import MLD

__all__ = ["Encoder", "predict_labels"]

_MANY_VALUES = 100


class Encoder(TransformerMixin, BaseEstimator):
    """Turns the rows of a frame into numbers without gaps. `MLD.encoder` makes one that knows the data set's types.

    Numbers, dates and nominals come out as in `MLD.to_xy`, and free text as TF-IDF. A missing number or date becomes
    the training median. A missing or unseen category is 0 in all its columns, or, if it has only one, the training
    mean. Columns are found by name, and others are ignored. The result is sparse if there is text or sparse input.

    Parameters
    ----------
    schema
        The types of the columns, from `MLD.encoder`. By default they are inferred as by `MLD`.
    drop
        The names of the features to leave out. ``"identifiers"`` finds those that only name a row.
    text
        The vectorizer that is cloned for each text column. By default ``TfidfVectorizer(sublinear_tf=True)``.
    sparse_output
        Whether the result is sparse, if not as the data suggests.

    Attributes
    ----------
    dropped_
        The names of the features that are left out.
    """

    def __init__(
        self,
        *,
        schema: Schema | None = None,
        drop: Sequence[str] | Literal["identifiers"] = "identifiers",
        text: Any = None,
        sparse_output: bool | None = None,
    ) -> None:
        self.schema = schema
        self.drop = drop
        self.text = text
        self.sparse_output = sparse_output

    def fit(self, X: Any, y: Any = None) -> Self:
        """Learn the fills and the words, from a frame, a list of dicts, an MLD or an array."""
        rows = _as_frame(X)
        texts: dict[str, np.ndarray]
        if rows is None:
            matrix, texts = self._array(X, reset=True), {}
            features = tuple(Attribute(f"x{place}") for place in range(matrix.shape[1]))
        else:
            if self.schema is None:
                features, matrix, texts = encode_features(rows)
            else:
                features = self.schema.features
                matrix, texts = encode_like(rows, features, as_sparse=bool(self.sparse_output))
            self.n_features_in_, self.feature_names_in_ = rows.shape[1], rows.columns.to_numpy(object)
        self._from_frames = rows is not None
        self.dropped_ = self._dropped(features, matrix, texts)
        kept = [place for place, feature in enumerate(features) if feature.name not in self.dropped_]
        self._features = tuple(features[place] for place in kept)
        self._vectorizers = {
            feature.name: vectorizer
            for feature in self._features
            if feature.kind == "string" and (vectorizer := self._vectorizer(texts[feature.name])) is not None
        }
        wide = any(len(feature.values) > _MANY_VALUES for feature in self._features)
        suggested = bool(self._vectorizers) or sparse.issparse(matrix) or wide
        self._is_sparse = suggested if self.sparse_output is None else self.sparse_output
        self._fills = _fills(matrix[:, kept] if self.dropped_ else matrix, self._features)
        return self

    def transform(self, X: Any) -> Any:
        """The rows as numbers."""
        check_is_fitted(self)
        rows = _as_frame(X) if self._from_frames else None
        if rows is not None:
            matrix, texts = encode_like(rows, self._features, as_sparse=self._is_sparse)
        elif self._from_frames and (self.dropped_ or any(feature.kind != "numeric" for feature in self._features)):
            raise TypeError("this Encoder finds its columns by name; pass a DataFrame, a list of dicts or an MLD.")
        else:
            matrix, texts = self._array(X, reset=False), {}
        encoded = numeric.encode(sparse.csr_array(matrix) if self._is_sparse else dense(matrix), self._features)
        if isinstance(encoded, np.ndarray):
            np.copyto(encoded, self._fills, where=np.isnan(encoded))
        else:
            np.copyto(encoded.data, self._fills[encoded.indices], where=np.isnan(encoded.data))
            encoded.eliminate_zeros()
        words = [vectorizer.transform(_documents(texts[name])) for name, vectorizer in self._vectorizers.items()]
        if words:
            encoded = sparse.hstack([sparse.csr_array(part) for part in (encoded, *words)], "csr", float)
        return encoded if self._is_sparse else dense(encoded)

    def get_feature_names_out(self, input_features: Any = None) -> np.ndarray:
        """The names of the columns, such as ``"colour=red"`` or, for a word, ``"body:refund"``."""
        check_is_fitted(self)
        words = [f"{name}:{word}" for name, each in self._vectorizers.items() for word in each.get_feature_names_out()]
        return np.array([*numeric.encoded_names(self._features), *words], dtype=object)

    def _array(self, X: Any, *, reset: bool) -> Matrix:
        if self.schema is not None:
            raise TypeError("this Encoder finds its columns by name; pass a DataFrame, such as mld.to_frames()[0].")
        matrix = validate_data(self, X, reset=reset, accept_sparse="csr", dtype=float, ensure_all_finite="allow-nan")
        return sparse.csr_array(matrix) if sparse.issparse(matrix) else matrix

    def _dropped(self, features: tuple[Attribute, ...], matrix: Matrix, texts: Mapping[str, np.ndarray]) -> list[str]:
        if isinstance(self.drop, str) and self.drop == "identifiers":
            found = identifiers(features, matrix, texts) if self._from_frames else []
            return found if len(found) < len(features) else []
        names = [self.drop] if isinstance(self.drop, str) else list(self.drop)
        if unknown := sorted(set(names) - {feature.name for feature in features}):
            raise ValueError(f"Encoder: drop names {listing(unknown)}, which is no feature; correct or remove it.")
        return names

    def _vectorizer(self, texts: np.ndarray) -> Any:
        vectorizer = TfidfVectorizer(sublinear_tf=True) if self.text is None else clone(self.text)
        documents = _documents(texts)
        # A fold may hold no word of a column, which a vectorizer takes for an error.
        return vectorizer.fit(documents) if any(map(vectorizer.build_analyzer(), documents)) else None

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = tags.input_tags.allow_nan = True
        return tags


def predict_labels(
    model: Any, rows: Any, *, output: Literal["lists", "frame", "scores"] = "lists", label_names: Any = None
) -> list[list[str]] | pd.DataFrame:
    """A fitted model's predictions under the labels' names: as lists of names, a 0/1 frame, or a frame of scores.

    The names are those of the model's `MLD.encoder` or of the frame that it was fitted on, unless given.
    """
    if output not in ("lists", "frame", "scores"):
        raise ValueError(f"output must be 'lists', 'frame' or 'scores', got {show(output)}.")
    if isinstance(rows, str | PathLike):
        raise TypeError(
            "rows is a table, not a file's name or a text; pass pymldr.read_rows(path), or a list of dicts."
        )
    names = _label_names(model) if label_names is None else list(label_names)
    frame = None if isinstance(rows, pd.DataFrame) else _as_frame(rows)
    rows = rows if frame is None else frame
    fitted_on = list(getattr(model, "feature_names_in_", []))
    if isinstance(rows, pd.DataFrame) and fitted_on and set(fitted_on) <= set(rows.columns):
        rows = rows[fitted_on]  # a model around an Encoder takes no other columns, and no other order
    values = label_scores(model, rows) if output == "scores" else dense(model.predict(rows))
    values = values.reshape(len(values), -1)
    if names is None or len(names) != values.shape[1]:
        raise ValueError(f"the names of the model's {values.shape[1]:,} labels are not known; pass label_names=.")
    if output == "lists":
        return [[names[label] for label in np.flatnonzero(row)] for row in values]
    return pd.DataFrame(values, columns=names, index=rows.index if isinstance(rows, pd.DataFrame) else None)


def _label_names(model: Any) -> list[str] | None:
    """Those that the last step was fitted on, or else those of an Encoder's schema."""
    if getattr(model, "label_names_", None):
        return model.label_names_
    if isinstance(model, Encoder):
        return None if model.schema is None else list(model.schema.label_names)
    inner = [step for _, step in getattr(model, "steps", [])[::-1]]
    inner += [getattr(model, name) for name in ("best_estimator_", "estimator_", "estimator") if hasattr(model, name)]
    return next(filter(None, map(_label_names, inner)), None)


def _is_records(X: Any) -> bool:
    return isinstance(X, list) and bool(X) and isinstance(X[0], Mapping)


def _as_frame(X: Any) -> pd.DataFrame | None:
    if isinstance(X, MLD):
        return X.to_frames()[0]
    if isinstance(X, Mapping) and not sparse.issparse(X):
        return pd.DataFrame(X if all(map(pd.api.types.is_list_like, X.values())) else [X])
    if _is_records(X):
        return pd.DataFrame(X)
    return X.rename(columns=str) if isinstance(X, pd.DataFrame) else None


def _documents(texts: np.ndarray) -> list[str]:
    return [text or "" for text in texts]


def _fills(matrix: Matrix, features: Sequence[Attribute]) -> np.ndarray:
    """What takes the place of NaN in each encoded column."""
    centres, stored = np.zeros(len(features)), stored_counts(matrix)
    # The median of a column that is mostly 0 is 0.
    needed = [place for place, each in enumerate(features) if 2 * stored[place] >= matrix.shape[0] or each.values]
    for place, column in zip(needed, columns_of(matrix[:, needed]), strict=True):
        if (known := column[~np.isnan(column)]).size:
            centres[place] = known.mean() if features[place].kind == "nominal" else np.median(known)
    spread = np.array([feature.kind == "nominal" and len(feature.values) != 2 for feature in features], dtype=bool)
    return np.nan_to_num(numeric.encode(np.where(spread, np.nan, centres)[None], features)[0])
