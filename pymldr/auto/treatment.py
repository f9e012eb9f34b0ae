"""What a member does to its own copy of the data. Each step is learned from the rows that the member trains on."""

from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

import numpy as np
from scipy import sparse
from scipy.special import ndtri
from sklearn.decomposition import TruncatedSVD
from sklearn.feature_extraction.text import TfidfTransformer
from sklearn.preprocessing import MaxAbsScaler, MinMaxScaler, StandardScaler, normalize

from pymldr import resampling
from pymldr.auto.table import few_valued
from pymldr.core.arrays import Matrix, dense, with_narrow_indices
from pymldr.learning.neighbors import nearest
from pymldr.learning.quantiles import quantiles_of, ranks_among
from pymldr.learning.seeding import draw_seed

Step = Callable[[Any], Any]

_MOST_COMPONENTS = 300
_MOST_GROWTH = 5  # of a class, by oversampling


class Treatment:
    """The steps that change columns, and so apply to new rows too."""

    def __init__(self) -> None:
        self._steps: list[Step] = []

    def fit_transform(
        self, X: Matrix, truth: np.ndarray, widths: np.ndarray, choices: Mapping[str, Any], rng: np.random.Generator
    ) -> Matrix:
        makers = (
            lambda X: _encoding(X, widths, choices.get("encoding")),
            lambda X: _scaling(X, choices.get("scaling")),
            lambda X: _features(X, truth, choices.get("features"), choices.get("feature_share", 1), rng),
        )
        for make in makers:
            for step in make(X):
                self._steps.append(step)
                X = step(X)
        return _tidy(X)

    def __call__(self, X: Matrix) -> Matrix:
        for step in self._steps:
            X = step(X)
        return _tidy(X)


def _tidy(X: Any) -> Matrix:
    return with_narrow_indices(sparse.csr_array(X)) if sparse.issparse(X) else X


def _encoding(X: Any, widths: np.ndarray, how: str | None) -> list[Step]:
    if how == "codes":
        feature = np.repeat(np.arange(len(widths)), widths)
        code = np.arange(len(feature)) - (np.cumsum(widths) - widths)[feature] + 1.0
        return [partial(_product, sparse.csr_array((code, (np.arange(len(feature)), feature))))]
    return [partial(_with_levels, few_valued(X))] if how == "levels" else []


def _product(right: Any, X: Any) -> np.ndarray:
    return dense(X @ right)


def _with_levels(levels: Mapping[int, np.ndarray], X: np.ndarray) -> np.ndarray:
    indicators = [X[:, [place]] == values for place, values in levels.items()]
    return np.hstack([np.delete(X, list(levels), axis=1), *indicators])


def _scaling(X: Any, how: str | None) -> list[Step]:
    if how in ("quantile", "normal"):
        ranks = partial(_ranks, quantiles_of(X), how == "normal")
        return [ranks, _fitted(StandardScaler(), ranks(X))]
    if how in ("standard", "range"):
        scaler = MaxAbsScaler if sparse.issparse(X) else StandardScaler if how == "standard" else MinMaxScaler
        return [_fitted(scaler(), X)]
    if how == "bounded":  # brings numbers down to the size of weighted words, and leaves those alone
        return [partial(_scaled, 1 / np.maximum(MaxAbsScaler().fit(X).max_abs_, 1))]
    if how == "tfidf":
        return [_fitted(TfidfTransformer(), X)]
    return [_fitted(MaxAbsScaler(), X), normalize] if how == "unit" else []


def _ranks(quantiles: np.ndarray, normal: bool, X: np.ndarray) -> np.ndarray:
    ranks = ranks_among(quantiles, X)
    return ndtri(ranks) if normal else ranks


def _scaled(factors: np.ndarray, X: Any) -> Any:
    return X @ sparse.diags_array(factors)


def _fitted(transformer: Any, X: Any) -> Step:
    if not isinstance(transformer, TfidfTransformer):
        transformer.set_output(transform="default")
    return transformer.fit(X).transform


def _features(X: Any, truth: np.ndarray, how: str | None, share: float, rng: np.random.Generator) -> list[Step]:
    count = max(1, round(share * X.shape[1]))
    if how == "subspace":
        return [partial(_columns, np.sort(rng.choice(X.shape[1], count, replace=False)))]
    if how == "best":
        return [partial(_columns, np.sort(np.argsort(-_relevance(X, truth), kind="stable")[:count]))]
    if how == "projection" and min(X.shape) > 2:
        size = min(count, _MOST_COMPONENTS, min(X.shape) - 1)
        return [partial(_product, TruncatedSVD(size, n_iter=3, random_state=draw_seed(rng)).fit(X).components_.T)]
    return []


def _columns(kept: np.ndarray, X: Any) -> Any:
    return X[:, kept]


def _relevance(X: Any, truth: np.ndarray) -> np.ndarray:
    """Each feature's strongest correlation with a label or class."""
    centred = truth - truth.mean(axis=0)
    spread = np.sqrt(StandardScaler(with_mean=False).fit(X).var_)
    return np.abs(X.T @ (centred / (centred.std(axis=0) + 1e-12))).max(axis=1) / (spread + 1e-12)


def sampled(X: Matrix, truth: np.ndarray, how: str | None, rng: np.random.Generator) -> tuple[Matrix, np.ndarray]:
    """The rows to train on."""
    if how in (None, "all"):
        return X, truth
    if how in resampling.__all__:
        X, Y = getattr(resampling, str(how))(random_state=draw_seed(rng)).fit_resample(X, truth)
        return _tidy(X), Y.astype(bool)
    if how == "bootstrap":
        rows = rng.integers(len(truth), size=len(truth))
        return X[rows], truth[rows]
    groups = [np.flatnonzero(column) for column in truth.T if column.any()]
    sizes = [len(group) for group in groups]
    if how == "undersample":
        most = 3 * sorted(sizes)[(len(sizes) - 1) // 2]
        rows = np.sort(np.concatenate([rng.permutation(group)[:most] for group in groups]))
        return X[rows], truth[rows]
    parts, origins = [X], [np.arange(len(truth))]
    for group in groups:
        drawn = rng.integers(len(group), size=min(max(sizes), _MOST_GROWTH * len(group)) - len(group))
        copies = X[group[drawn]]
        if how == "SMOTE" and len(group) > 1 and len(drawn):
            near = nearest(X[group], 5)
            partners = X[group[near[drawn, rng.integers(near.shape[1], size=len(drawn))]]]
            copies = copies + sparse.diags_array(rng.random(len(drawn))) @ (partners - copies)
        parts.append(copies)
        origins.append(group[drawn])
    return _tidy(sparse.vstack(parts)) if sparse.issparse(X) else np.vstack(parts), truth[np.concatenate(origins)]
