"""The one way from typed columns to the numbers that a learner takes."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, Literal, Self

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted, validate_data

from pymldr.core import numeric
from pymldr.core.arrays import Matrix, columns_of, dense, stack_columns, stored_counts
from pymldr.core.capabilities import Capabilities
from pymldr.core.columns.frames import typed_frame
from pymldr.core.columns.matching import conformed
from pymldr.core.columns.roles import identifiers, is_wordy
from pymldr.core.docstrings import borrowing
from pymldr.core.errors import listing
from pymldr.core.feature_table import FeatureTable
from pymldr.core.schema import Attribute, Schema
from pymldr.encoding.dates import DateParts
from pymldr.encoding.rows import RawRows, named_rows
from pymldr.encoding.text import TextColumns

_MANY_VALUES = 100


class Encoder(TransformerMixin, BaseEstimator):
    """Turns the rows of a frame into numbers without gaps. `MLD.encoder` makes one that knows the data set's types.

    Numbers and nominals come out as in `MLD.to_xy`, and free text as TF-IDF. A date gives how late it is among the
    training rows, its weekday, and its time of year and of day. A missing number or date becomes the training median.
    A missing or unseen category is 0 in all its columns, or, if it has only one, the training mean. Columns are found
    by name, and others are ignored. The result is sparse if there is text or sparse input.

    Parameters
    ----------
    schema : Schema, optional
        The types of the columns, from `MLD.encoder`. By default they are inferred as by `MLD`.
    drop : list of str or "identifiers", default="identifiers"
        The names of the features to leave out. ``"identifiers"`` finds those that only name a row.
    text : transformer, optional
        Any scikit-learn transformer of a list of texts, which is cloned for each text column. By default TF-IDF of
        words, of pairs of words, and of runs of four letters.
    sparse_output : bool, optional
        Whether the result is sparse, if not as the data suggests.

    Attributes
    ----------
    dropped_ : list of str
        The names of the features that are left out.

    Examples
    --------
    >>> rows = pd.DataFrame({"size": [1.0, None, 3.0], "colour": ["red", "blue", "green"]})
    >>> pymldr.encoding.Encoder().fit_transform(rows)[1].tolist()
    [2.0, 1.0, 0.0, 0.0]
    """

    capabilities = Capabilities(inputs="frame")

    def __init__(
        self,
        *,
        schema: Schema | None = None,
        drop: Sequence[str] | Literal["identifiers"] = "identifiers",
        text: TransformerMixin | None = None,
        sparse_output: bool | None = None,
    ) -> None:
        self.schema = schema
        self.drop = drop
        self.text = text
        self.sparse_output = sparse_output

    def fit(self, X: RawRows, y: object = None) -> Self:
        """Learn the fills and the words.

        Parameters
        ----------
        X : DataFrame, list of dicts, MLD or array
            The raw rows.
        y : array, optional
            Not used. scikit-learn's transformers take it.

        Returns
        -------
        self
        """
        self._fit(X)
        return self

    @borrowing(fit)
    def fit_transform(self, X: RawRows, y: object = None, **fit_params: object) -> Matrix:
        """Learn the fills and the words, and give the rows as numbers.

        Parameters
        ----------
        **fit_params
            Not used. scikit-learn's transformers take them.

        Returns
        -------
        array or sparse matrix
        """
        return self._numbers(*self._fit(X))

    @borrowing(fit)
    def transform(self, X: RawRows) -> Matrix:
        """Give rows as numbers.

        Returns
        -------
        array or sparse matrix
        """
        return self._numbers(*self._parts(X))

    def get_feature_names_out(self, input_features: object = None) -> np.ndarray:
        """Name the columns, such as ``"colour=red"`` or, of text, ``"body:refund"`` and ``"body:[fund]"``.

        Parameters
        ----------
        input_features : list of str, optional
            Not used. scikit-learn's transformers take it.

        Returns
        -------
        array of str

        Examples
        --------
        >>> rows = pd.DataFrame({"size": [1.0, 2.0, 3.0], "colour": ["red", "blue", "green"]})
        >>> pymldr.encoding.Encoder().fit(rows).get_feature_names_out().tolist()
        ['size', 'colour=blue', 'colour=green', 'colour=red']
        """
        check_is_fitted(self)
        plain = [f"x{place}" for place in range(self._n_plain)]
        phases = [f"{name}:{part}" for name, each in self.dates_.items() for part in each.phase_names()]
        return np.array([*numeric.encoded_names(self.head_), *plain, *phases, *self.texts_.names()], dtype=object)

    def _fit(self, X: RawRows) -> tuple[FeatureTable, list[Matrix]]:
        rows = named_rows(X)
        self._by_name = rows is not None
        if rows is None:
            rows = self._array(X, reset=True)
        else:
            names = list(rows.columns) if isinstance(rows, pd.DataFrame) else [each.name for each in rows.attributes]
            self.n_features_in_ = rows.shape[1]
            self.feature_names_in_ = np.array(names, object)
        self._n_plain = 0 if isinstance(rows, pd.DataFrame) else rows.shape[1] - len(rows.attributes)
        table = self._kept(rows)
        self.dates_ = {
            each.name: DateParts.of(next(columns_of(table.matrix[:, [place]])))
            for place, each in enumerate(self.features_)
            if each.kind == "date"
        }
        self.texts_ = TextColumns(self.text)
        words = self.texts_.fit_transform(
            {each.name: table.texts[each.name] for each in self.features_ if each.kind == "string"}
        )
        head, blocks = self._split(table, rows, words)
        self.head_ = head.attributes
        self.has_words_ = any(map(sparse.issparse, words))
        wide = any(len(feature.values) > _MANY_VALUES for feature in self.head_)
        suggested = wide or any(map(sparse.issparse, [head.matrix, *blocks]))
        self._is_sparse = suggested if self.sparse_output is None else self.sparse_output
        self._fills = np.append(
            _fills(head), _centres(blocks[0], np.zeros(self._n_plain, bool)) if self._n_plain else []
        )
        return head, blocks

    def _kept(self, rows: FeatureTable | pd.DataFrame) -> FeatureTable:
        finds_them = isinstance(self.drop, str) and self.drop == "identifiers"
        self.dropped_ = [] if finds_them else [self.drop] if isinstance(self.drop, str) else list(self.drop)
        if self.schema is None:
            rows = typed_frame(rows) if isinstance(rows, pd.DataFrame) else rows
        features = rows.attributes if self.schema is None else self.schema.features  # type: ignore[union-attr]
        if unknown := sorted(set(self.dropped_) - {feature.name for feature in features}):
            raise ValueError(f"Encoder: drop names {listing(unknown)}, which is no feature; correct or remove it.")
        if finds_them and features:
            self.dropped_ = identifiers(conformed(rows, features))
            if len(self.dropped_) == len(features):  # lone running numbers are more likely meant than not
                self.dropped_ = [each.name for each in features if each.kind != "numeric"]
        left_out = set(self.dropped_)
        self.features_ = tuple(
            Attribute(each.name, "string") if is_wordy(each) else each for each in features if each.name not in left_out
        )
        return conformed(rows, self.features_)

    def _parts(self, X: RawRows) -> tuple[FeatureTable, list[Matrix]]:
        check_is_fitted(self)
        rows = named_rows(X) if self._by_name else None
        if rows is None:
            if self.dropped_ or any(feature.kind != "numeric" for feature in self.features_):
                raise TypeError("this Encoder finds its columns by name; pass a DataFrame, a list of dicts or an MLD.")
            rows = replace(self._array(X, reset=False), attributes=self.features_)
        table = conformed(rows, self.features_)
        return self._split(table, rows, self.texts_.transform(table.texts))

    def _split(self, table: FeatureTable, rows: Any, words: list[Matrix]) -> tuple[FeatureTable, list[Matrix]]:
        """The numbers and nominals, with a date's trend in its place; and the blocks that follow them."""
        head = table.take([place for place, each in enumerate(table.attributes) if not each.is_text])
        blocks = [rows.matrix[:, len(rows.attributes) :] if rows.attributes else rows.matrix] if self._n_plain else []
        if places := [place for place, each in enumerate(head.attributes) if each.kind == "date"]:
            dated = list(zip(self.dates_.values(), columns_of(head.matrix[:, places]), strict=True))
            blocks += [parts.phases(moments) for parts, moments in dated]
            trends = np.column_stack([parts.trend(moments) for parts, moments in dated])
            head = head.with_columns(places, FeatureTable(tuple(map(Attribute, self.dates_)), trends))
        return head, [*blocks, *words]

    def _numbers(self, head: FeatureTable, blocks: list[Matrix]) -> Matrix:
        first = numeric.encode(
            sparse.csr_array(head.matrix) if self._is_sparse else dense(head.matrix), head.attributes
        )
        encoded = stack_columns([first, *(blocks if self._is_sparse else map(dense, blocks))])
        if isinstance(encoded, np.ndarray):
            part = encoded[:, : len(self._fills)]
            np.copyto(part, self._fills, where=np.isnan(part))
        elif (gaps := np.flatnonzero(np.isnan(encoded.data))).size:
            encoded.data[gaps] = np.append(self._fills, 0)[encoded.indices[gaps].clip(max=len(self._fills))]
            encoded.eliminate_zeros()
        return encoded

    def _array(self, X: RawRows, *, reset: bool) -> FeatureTable:
        if self.schema is not None:
            raise TypeError("this Encoder finds its columns by name; pass a DataFrame, such as mld.to_frames()[0].")
        matrix = validate_data(self, X, reset=reset, accept_sparse="csr", dtype=float, ensure_all_finite="allow-nan")
        return FeatureTable((), sparse.csr_array(matrix) if sparse.issparse(matrix) else matrix)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = tags.input_tags.allow_nan = True
        return tags


class TableEncoder(Encoder):
    """Leaves nominals and gaps as they are, for a learner that takes them."""

    def _numbers(self, head: FeatureTable, blocks: list[Matrix]) -> FeatureTable:  # type: ignore[override]
        return FeatureTable(head.attributes, stack_columns([head.matrix, *blocks]))


def _fills(head: FeatureTable) -> np.ndarray:
    """What takes the place of NaN in each encoded column."""
    sizes = np.array([len(each.values) if each.kind == "nominal" else -1 for each in head.attributes], int)
    centres = np.where(np.isin(sizes, (-1, 2)), _centres(head.matrix, sizes == 2), np.nan)
    return np.nan_to_num(numeric.encode(centres[None], head.attributes)[0])


def _centres(matrix: Matrix, is_flag: np.ndarray) -> np.ndarray:
    """The mean of a flag, and else the median, which is 0 for a column that is mostly 0."""
    centres = np.zeros(matrix.shape[1])
    needed = np.flatnonzero((2 * stored_counts(matrix) >= matrix.shape[0]) | is_flag)
    for place, column in zip(needed, columns_of(matrix[:, needed]), strict=True):
        if (known := column[~np.isnan(column)]).size:
            centres[place] = known.mean() if is_flag[place] else np.median(known)
    return centres
