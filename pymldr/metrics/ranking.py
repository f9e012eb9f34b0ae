"""Metrics of scores."""

from numbers import Integral
from typing import Any

import numpy as np

from pymldr.core.arrays import dense
from pymldr.core.errors import show
from pymldr.metrics.comparison import Comparison
from pymldr.metrics.ranks import Ranks
from pymldr.metrics.registry import counted_labels, of_scores


def _label_ranks(comparison: Comparison, ties_method: str, random_state: Any) -> tuple[Ranks, np.ndarray, np.ndarray]:
    """For each true label, its rank and the number of true labels that rank as well or better."""
    if ties_method == "random":
        order = np.random.default_rng(random_state).random(comparison.scores.shape).argsort(axis=1)[:, ::-1]
        truth, scores, unknown = (
            None if each is None else np.take_along_axis(dense(each), order, axis=1)
            for each in (comparison.truth, comparison.scores, comparison.unknown)
        )
        ranks = Ranks.within_rows(truth, scores, unknown, stable=True)
        return ranks, ranks.rank, ranks.true_rank
    ranks = comparison.by_instance
    if ties_method == "last":
        return ranks, ranks.rank, ranks.true_rank
    if ties_method == "first":
        mirrored = ranks.above + 1 + ranks.through - ranks.rank
        return ranks, mirrored, ranks.true_above + 1 + ranks.true_through - ranks.true_rank
    shared = {"min": ranks.above + 1, "max": ranks.through, "average": (ranks.above + 1 + ranks.through) / 2}
    if ties_method not in shared:
        raise ValueError(
            f"ties_method must be 'last', 'first', 'average', 'min', 'max' or 'random', got {show(ties_method)}."
        )
    return ranks, shared[ties_method], ranks.true_through


def _is_mulans(convention: str) -> bool:
    if convention not in ("mldr", "mulan"):
        raise ValueError(f"convention must be 'mldr' or 'mulan', got {show(convention)}.")
    return convention == "mulan"


def checked_k(comparison: Comparison, k: int) -> int:
    if not isinstance(k, Integral) or k < 1:
        raise ValueError(f"k must be a whole number from 1 up, got {show(k)}.")
    return min(int(k), comparison.truth.shape[1])


def log_discounts(comparison: Comparison, k: int) -> np.ndarray:
    return 1 / np.log2(np.arange(checked_k(comparison, k)) + 2)


def _over_labels(
    comparison: Comparison,
    values: np.ndarray,
    usual: float,
    undefined_value: float | str | None,
    absent_labels: str | None,
) -> float:
    counted = counted_labels(absent_labels, comparison.by_label.n_true > 0, undefined_value is not None)
    return comparison.mean(values, "macro", usual if undefined_value is None else undefined_value, counted)


@of_scores(minimize=True, example=0.33)
def one_error(comparison: Comparison, *, convention: str = "mldr") -> float:
    """Share of instances whose best-scored label (the first, if tied) is not true."""
    ranks, rank, _ = _label_ranks(comparison, "last" if _is_mulans(convention) else "first", None)
    return comparison.mean(1 - ranks.row_sums(rank == 1), "example")


@of_scores(minimize=True, range=(0, np.inf), example=2.33)
def coverage(comparison: Comparison, *, ties_method: str = "last", random_state: int | None = None) -> float:
    """The worst rank of a true label, minus 1; 0 without labels."""
    ranks, rank, _ = _label_ranks(comparison, ties_method, random_state)
    worst = np.ones(ranks.n_rows)
    np.maximum.at(worst, ranks.rows, rank)
    return comparison.mean(worst - 1, "example")


@of_scores(example=0.69)
def average_precision(
    comparison: Comparison, *, ties_method: str = "last", random_state: int | None = None, convention: str = "mldr"
) -> float:
    """Share of true labels among those ranked as high as a true one; 1 without labels."""
    ranks, rank, true_rank = _label_ranks(comparison, ties_method, random_state)
    return comparison.mean(ranks.row_means(true_rank / rank), "example", "ignore" if _is_mulans(convention) else 1)


@of_scores(minimize=True, example=0.5)
def ranking_loss(comparison: Comparison, *, convention: str = "mldr") -> float:
    """Share of an instance's (true, false) label pairs that are misordered or tied; 0 without a pair."""
    ranks = comparison.by_instance
    if not _is_mulans(convention):
        return comparison.mean(ranks.misordered(tie_cost=1), "example", 0)
    n_false = np.where(ranks.n_true < ranks.width, ranks.width - ranks.n_true, np.nan)
    return comparison.mean(ranks.row_means(ranks.rank - ranks.true_rank) / n_false, "example", 0)


@of_scores(example=0.5)
def example_auc(comparison: Comparison, *, undefined_value: Any = 0.5) -> float:
    """Area under the ROC curve, per instance, averaged."""
    return comparison.mean(comparison.by_instance.auc, "example", undefined_value)


@of_scores(example=0.69)
def macro_auc(comparison: Comparison, *, undefined_value: Any = None, absent_labels: str | None = None) -> float:
    """Area under the ROC curve, per label, averaged."""
    return _over_labels(comparison, comparison.by_label.auc, 0.5, undefined_value, absent_labels)


@of_scores(example=0.62)
def micro_auc(comparison: Comparison, *, undefined_value: Any = 0.5) -> float:
    """Area under the ROC curve, over all cells."""
    return comparison.mean(comparison.pooled.auc, "micro", undefined_value)


@of_scores(example=0.71)
def macro_auprc(comparison: Comparison, *, undefined_value: Any = None, absent_labels: str | None = None) -> float:
    """Area under the steps of the precision-recall curve, per label, averaged."""
    return _over_labels(comparison, comparison.by_label.auprc, 0.0, undefined_value, absent_labels)


@of_scores(example=0.67)
def micro_auprc(comparison: Comparison, *, undefined_value: Any = 0.0) -> float:
    """Area under the steps of the precision-recall curve, over all cells."""
    return comparison.mean(comparison.pooled.auprc, "micro", undefined_value)


@of_scores(example=0.44)
def precision_at_k(comparison: Comparison, *, k: int = 3) -> float:
    """Share of true labels among an instance's k (by default 3) best; tied labels share their places."""
    ranks, top = comparison.by_instance, checked_k(comparison, k)
    return comparison.mean(ranks.row_sums(ranks.discounted(np.ones(top))) / ranks.width.clip(1, top), "example")


@of_scores(example=0.65)
def ndcg_at_k(comparison: Comparison, *, k: int = 3) -> float:
    """Normalised discounted cumulative gain of an instance's k best labels; 0 without labels."""
    ranks, discounts = comparison.by_instance, log_discounts(comparison, k)
    ideal = np.append(np.nan, np.cumsum(discounts))[np.minimum(ranks.n_true, len(discounts)).astype(np.intp)]
    return comparison.mean(ranks.row_sums(ranks.discounted(discounts)) / ideal, "example", 0)


@of_scores(example=0.72)
def recall_at_k(comparison: Comparison, *, k: int = 3) -> float:
    """Share of an instance's true labels that are among its k best; 0 without labels."""
    ranks = comparison.by_instance
    return comparison.mean(ranks.row_means(ranks.discounted(np.ones(checked_k(comparison, k)))), "example", 0)


@of_scores(example=0.5)
def label_coverage_at_k(comparison: Comparison, *, k: int = 3) -> float:
    """Share of the labels that occur which are among the k best of some instance that has them."""
    ranks, hit = comparison.by_instance, np.zeros(comparison.truth.shape[1])
    np.maximum.at(hit, ranks.columns, ranks.discounted(np.ones(checked_k(comparison, k))))
    return float(hit[np.unique(ranks.columns)].mean()) if len(ranks.columns) else 0.0
