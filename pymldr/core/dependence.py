"""How strongly two labels depend on each other."""

from typing import Any, Literal, get_args

import numpy as np
import pandas as pd
from scipy import sparse

from pymldr.core.arrays import by_falling
from pymldr.core.concurrence import joint_counts
from pymldr.core.data import Data
from pymldr.core.errors import show, suggestion
from pymldr.core.memory import require_memory

Dependence = Literal["phi", "chi2", "jaccard", "conditional"]


def dependence(measure: str, both: Any, first: Any, second: Any, n_rows: int) -> np.ndarray:
    """From the instances with both labels and with each. NaN where undefined, as for a label that never varies."""
    both, first, second = (np.asarray(counts, dtype=float) for counts in (both, first, second))
    with np.errstate(invalid="ignore"):
        if measure in ("phi", "chi2"):
            phi = (n_rows * both - first * second) / np.sqrt(first * (n_rows - first) * second * (n_rows - second))
            return phi if measure == "phi" else n_rows * phi**2
        if measure in ("jaccard", "conditional"):
            return both / (first + second - both if measure == "jaccard" else first)
    raise ValueError(f"there is no measure of dependence {show(measure)}; {suggestion(measure, get_args(Dependence))}")


def dependence_table(data: Data, measure: str, labels: np.ndarray) -> pd.DataFrame:
    require_memory(
        32 * len(labels) ** 2,
        f"a table of {len(labels):,} × {len(labels):,} labels",
        "pass labels=, or use label_pairs().",
    )
    counts, names = data.statistics.counts[labels], [data.schema.label_names[label] for label in labels]
    values = dependence(
        measure, joint_counts(data.labels, labels, labels).toarray(), counts[:, None], counts, len(data)
    )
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
    values = {name: dependence(name, both, counts[first], counts[second], len(data)) for name in get_args(Dependence)}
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
            "first_given_second": both / counts[second],
        },
        copy=False,
    )
