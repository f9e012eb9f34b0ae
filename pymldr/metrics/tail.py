"""Metrics that show how a model does on its rare labels, which the usual ones hide when there are many."""

from collections.abc import Callable

import numpy as np

from pymldr.core.errors import show
from pymldr.metrics.comparison import Comparison, Counts
from pymldr.metrics.ranking import checked_k, log_discounts
from pymldr.metrics.registry import METRICS, Metric, of_scores, register


def _share_of_best(comparison: Comparison, discounts: np.ndarray, a: float, b: float, *, by_row: bool) -> float:
    """With `by_row`, a row's gains are first divided by those of a perfect ranking without propensities."""
    if not (a >= 0 and b > 0):
        raise ValueError(f"a must be at least 0 and b above 0, got {show(a)} and {show(b)}.")
    ranks = comparison.by_instance
    gains = comparison.training.inverse_propensities(a, b)[ranks.columns]
    places = np.arange(len(gains)) - np.searchsorted(ranks.rows, ranks.rows)
    ideal = np.append(discounts, 0)[places.clip(max=len(discounts))]
    scale = np.maximum(ranks.row_sums(ideal), 1) if by_row else 1
    reached, best = (
        comparison.mean(ranks.row_sums(each) / scale, "example")
        for each in (gains * ranks.discounted(discounts), gains[np.lexsort((-gains, ranks.rows))] * ideal)
    )
    return reached / best if best else 0.0


@of_scores(needs_training=True, example=0.65)
def propensity_precision_at_k(comparison: Comparison, *, k: int = 3, a: float = 0.55, b: float = 1.5) -> float:
    """Precision at k in which a rarer label counts more, as a share of the best possible (Jain et al. 2016)."""
    return _share_of_best(comparison, np.ones(checked_k(comparison, k)), a, b, by_row=False)


@of_scores(needs_training=True, example=0.63)
def propensity_ndcg_at_k(comparison: Comparison, *, k: int = 3, a: float = 0.55, b: float = 1.5) -> float:
    """nDCG at k in which a rarer label counts more, as a share of the best possible (Jain et al. 2016)."""
    return _share_of_best(comparison, log_discounts(comparison, k), a, b, by_row=True)


def _of_third(third: int, name: str, which: str, example: float) -> Callable[..., float]:
    def compute(comparison: Comparison) -> float:
        is_in = comparison.training.thirds == third
        counts = Counts(*(each[is_in].sum(keepdims=True) for each in comparison.counts("macro")))
        return float(METRICS["micro_fmeasure"].of_counts(counts, undefined_value="na")[0])

    return register(Metric(name, f"Micro F of {which}.", compute, "predictions", needs_training=True, example=example))


head_fmeasure = _of_third(
    0, "head_fmeasure", "the commonest labels, which make up a third of the training rows' tags", 1
)
middle_fmeasure = _of_third(
    1, "middle_fmeasure", "the labels that make up the second third of the training rows' tags", 1
)
tail_fmeasure = _of_third(
    2, "tail_fmeasure", "the rarest labels, which make up a third of the training rows' tags", 0.5
)
