"""How strongly two labels depend on each other."""

from typing import Any, Literal, get_args

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.sparse import csr_array

from pymldr.core.arrays import by_falling
from pymldr.core.concurrence import joint_counts
from pymldr.core.data import Data
from pymldr.core.errors import show, suggestion
from pymldr.core.memory import require_memory

Dependence = Literal["phi", "chi2", "jaccard", "conditional"]


def dependence(measure: str, both: Any, first: Any, second: Any, n_rows: Any) -> np.ndarray:
    """From the instances with both labels and with each. NaN where undefined, as for a label that never varies."""
    both, first, second = (np.asarray(counts, dtype=float) for counts in (both, first, second))
    with np.errstate(invalid="ignore"):
        if measure in ("phi", "chi2"):
            phi = (n_rows * both - first * second) / np.sqrt(first * (n_rows - first) * second * (n_rows - second))
            return phi if measure == "phi" else n_rows * phi**2
        if measure in ("jaccard", "conditional"):
            return both / (first + second - both if measure == "jaccard" else first)
    raise ValueError(f"there is no measure of dependence {show(measure)}; {suggestion(measure, get_args(Dependence))}")


def pair_margins(data: Data, first: np.ndarray, second: np.ndarray) -> tuple[Any, Any, Any]:
    """Among the rows in which both labels of a pair are known: those with the first, with the second, and all."""
    counts, known = data.statistics.counts, data.statistics.known
    if data.unknown is None or not first.size:
        return counts[first], counts[second], len(data)
    first, second = np.broadcast_arrays(first, second)
    unknown = data.unknown.astype(np.int64)
    hidden, both = (csr_array(each.T @ unknown) for each in (data.labels, unknown))

    def at(table: csr_array, rows: np.ndarray, columns: np.ndarray) -> np.ndarray:
        return table[rows.ravel(), columns.ravel()].reshape(rows.shape)

    return (
        counts[first] - at(hidden, first, second),
        counts[second] - at(hidden, second, first),
        known[first] + known[second] - len(data) + at(both, first, second),
    )


def dependence_table(data: Data, measure: str, labels: np.ndarray) -> pd.DataFrame:
    require_memory(
        32 * len(labels) ** 2,
        f"a table of {len(labels):,} × {len(labels):,} labels",
        "pass labels=, or use label_pairs().",
    )
    names, both = [data.schema.label_names[label] for label in labels], joint_counts(data.labels, labels, labels)
    values = dependence(measure, both.toarray(), *pair_margins(data, labels[:, None], labels))
    return pd.DataFrame(values, index=names, columns=names)


def pair_table(data: Data, min_count: int) -> pd.DataFrame:
    from scipy.special import chdtrc

    counts = data.statistics.counts
    labels = np.flatnonzero(counts >= min_count)
    most = min(int((data.statistics.label_count**2).sum()), len(labels) ** 2)
    require_memory(40 * most, f"up to {most // 2:,} pairs of labels", "raise min_count, or choose fewer labels first.")
    joint = sparse.triu(joint_counts(data.labels, labels, labels).sorted_indices(), 1)
    kept = np.flatnonzero(joint.data >= min_count)
    kept = kept[by_falling(joint.data[kept])]
    both, first, second = joint.data[kept], labels[joint.row[kept]], labels[joint.col[kept]]
    names = pd.CategoricalDtype(list(data.schema.label_names))
    margins = pair_margins(data, first, second)
    values = {name: dependence(name, both, *margins) for name in get_args(Dependence)}
    return pd.DataFrame(
        {
            "first": pd.Categorical.from_codes(first, dtype=names),
            "second": pd.Categorical.from_codes(second, dtype=names),
            "count": both,
            "phi": values["phi"],
            "chi2": values["chi2"],
            "p": chdtrc(1, values["chi2"]),
            "jaccard": values["jaccard"],
            "second_given_first": values["conditional"],
            "first_given_second": both / margins[1],
        },
        copy=False,
    )
