"""A data set's tables and findings, each made once, for the report and the GUI."""

import math
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from pymldr.core.arrays import by_falling, stored_columns
from pymldr.core.concurrence import label_interactions
from pymldr.core.data import Data
from pymldr.core.errors import counted
from pymldr.core.schema import Attribute
from pymldr.core.tags.matrix import tag_lists
from pymldr.core.to_frames import label_table
from pymldr.report.concurrence import ConcurrenceReport
from pymldr.report.feature_findings import feature_findings
from pymldr.report.finding import Finding
from pymldr.report.label_findings import label_findings

MEASURES = {
    "Size": {
        "num_instances": "Instances",
        "num_attributes": "Attributes, with the labels",
        "num_inputs": "Features",
        "num_labels": "Labels",
        "tcs": "Complexity score",
    },
    "Labels": {
        "cardinality": "Labels per instance",
        "density": "Share of the labels per instance",
        "mean_entropy": "Mean entropy, in bits",
        "scumble": "Mixing of rare and common labels",
        "scumble_cv": "Variation of that mixing",
    },
    "Labelsets": {
        "num_labelsets": "Distinct combinations",
        "num_single_labelsets": "Seen only once",
        "max_frequency": "Instances of the commonest",
        "diversity": "Share of those possible",
        "unique_share": "Share of instances with their own",
    },
    "Imbalance": {
        "meanIR": "Mean ratio to the commonest label",
        "maxIR": "Largest such ratio",
        "CVIR": "Variation of the ratios",
        "meanIR_within": "Mean ratio of absent to present",
        "maxIR_within": "Largest such ratio",
    },
}
LABELSET_BARS = 25

_CATEGORIES_LISTED = 4
_INTERACTIONS_LISTED, _PARTNERS_LISTED = 10, 6


class Interaction(NamedTuple):
    label: str
    instances: int
    partners: dict[str, int]
    more_partners: int


class Summaries:
    def __init__(self, data: Data) -> None:
        self.data = data

    @property
    def inventory(self) -> str:
        schema = self.data.schema
        sizes = (len(self.data), "instance"), (len(schema.features), "feature"), (len(schema.labels), "label")
        return " · ".join(counted(*each) for each in sizes)

    @cached_property
    def findings(self) -> list[Finding]:
        """Problems first."""
        if not len(self.data):
            text, step = "There is nothing to measure or to learn from.", "Check the file, or loosen the filter."
            return [Finding(kind="no_rows", severity="problem", title="There are no rows", text=text, next_step=step)]
        found = [*label_findings(self.data), *feature_findings(self.data, self.attributes)]
        return sorted(found, key=lambda each: each.severity != "problem")

    @property
    def measures(self) -> dict[str, list[tuple[str, str, float]]]:
        """By group: the name, the meaning and the value."""
        values = self.data.measures.to_dict(extended=True)
        return {
            group: [(name, text, values[name]) for name, text in members.items()] for group, members in MEASURES.items()
        }

    @cached_property
    def labels(self) -> pd.DataFrame:
        """The commonest first; the index is a label's position."""
        table = label_table(self.data).drop(columns="index").assign(entropy=self.data.statistics.entropy).reset_index()
        return table.iloc[by_falling(self.data.statistics.counts)]

    @cached_property
    def labelsets(self) -> pd.DataFrame:
        return self.commonest_labelsets(None)

    def commonest_labelsets(self, most: int | None) -> pd.DataFrame:
        labelsets = self.data.statistics.labelsets
        order = by_falling(labelsets.counts)[:most]
        lists = tag_lists(labelsets.members[order], self.data.schema.label_names)
        names, counts = [" + ".join(each) or "(no label)" for each in lists], labelsets.counts[order]
        return pd.DataFrame(
            {
                "labelset": names,
                "labels": list(map(len, lists)),
                "count": counts,
                "freq": counts / max(1, len(self.data)),
            }
        )

    @cached_property
    def attributes(self) -> pd.DataFrame:
        """A row for each feature."""
        columns = zip(self.data.schema.features, stored_columns(self.data.features), strict=True)
        rows = [(each.name, each.kind, *self._described(each, values)) for each, (_, values) in columns]
        return pd.DataFrame(
            rows, columns=["attribute", "type", "missing", "distinct", "min", "median", "mean", "max", "values"]
        )

    @cached_property
    def concurrence(self) -> ConcurrenceReport:
        return ConcurrenceReport(self.data, None)

    @property
    def n_minority(self) -> int:
        return int(self.data.statistics.is_minority.sum())

    @cached_property
    def interactions(self) -> list[Interaction]:
        counts = self.concurrence.labels["count"]
        found = label_interactions(self.data, min(1, _INTERACTIONS_LISTED / max(self.n_minority, 1)))
        return [
            Interaction(
                label,
                int(counts[label]),
                partners.head(_PARTNERS_LISTED).to_dict(),
                max(0, len(partners) - _PARTNERS_LISTED),
            )
            for label, partners in found.items()
        ]

    def _described(self, feature: Attribute, stored: np.ndarray) -> tuple[Any, ...]:
        no_numbers = (math.nan,) * 4
        if feature.is_text:
            texts = pd.Series(self.data.texts[feature.name]).dropna()
            return len(self.data) - len(texts), texts.nunique(), *no_numbers, ""
        known = stored[~np.isnan(stored)]
        n_missing, n_zeros = len(stored) - len(known), len(self.data) - len(stored)
        values, counts = np.unique(known, return_counts=True)
        if n_zeros:
            place = np.searchsorted(values, 0)
            values, counts = (
                np.concatenate([values[:place], [0], values[place:]]),
                np.concatenate([counts[:place], [n_zeros], counts[place:]]),
            )
        if not len(values):
            return n_missing, 0, *no_numbers, ""
        if feature.kind == "nominal":
            listed = [
                f"{feature.values[int(values[place])]} ({counts[place]:,})"
                for place in by_falling(counts)[:_CATEGORIES_LISTED]
            ]
            return n_missing, len(values), *no_numbers, ", ".join(listed + ["…"] * (len(values) > len(listed)))
        if feature.kind == "date":
            ends = np.datetime_as_string(values[[0, -1]].astype(np.int64).astype("datetime64[ms]"), "D")
            return n_missing, len(values), *no_numbers, " to ".join(ends)
        total = np.cumsum(counts)
        with np.errstate(invalid="ignore", over="ignore"):  # of infinities
            median = values[np.searchsorted(total, [(total[-1] + 1) // 2, total[-1] // 2 + 1])].mean()
            return n_missing, len(values), values[0], median, values @ (counts / total[-1]), values[-1], ""
