"""What a second file takes over from a first: its options, its types and its labels."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from scipy.sparse import csr_array

from pymldr.core.arrays import columns_of, only_zeros_and_ones
from pymldr.core.columns.matching import conformed, places_by_name
from pymldr.core.data import Data
from pymldr.core.errors import FormatError, LossWarning, PymldrWarning, counted, listing, warn
from pymldr.core.feature_table import FeatureTable
from pymldr.core.messages import Message
from pymldr.core.schema import Attribute, Schema


@dataclass(frozen=True)
class Template:
    schema: Schema
    options: Mapping[str, Any]
    optional: frozenset[str] = frozenset()  # the features that a file may lack
    keeps_columns: bool = False  # a model matches the features itself, so none need be lost for it

    def label_places(self, names: Sequence[str], declared: Sequence[int] = ()) -> list[int]:
        """The columns that are the first file's labels, and those `declared` as labels that were not its features."""
        features, known = set(self.schema.feature_names), places_by_name(names, self.schema.label_names)
        return sorted({*known, *(place for place in declared if names[place] not in features)} - {None})  # type: ignore[arg-type]

    def applied(self, data: Data) -> Data:
        """The labels that the first file lacks come last."""
        labels, new = aligned_labels(data, self.schema.label_names)
        if lacking := lacking_labels(data, self.schema.label_names):
            warn(f"{data.name} has no column for the label {listing(lacking)}, so no row has it.", PymldrWarning)
        table = self._features(data)
        schema = self._schema(table.attributes, [data.schema.labels[place] for place in new])
        return replace(data, schema=schema, features=table.matrix, texts=table.texts, labels=labels)

    def _schema(self, features: tuple[Attribute, ...], new_labels: list[Attribute]) -> Schema:
        labels, width = (*self.schema.labels, *new_labels), len(self.schema.columns)
        if features == self.schema.features:
            return Schema(features, labels, (*self.schema.label_positions, *range(width, width + len(new_labels))))
        return Schema(features, labels, tuple(range(len(features), len(features) + len(labels))))

    def _features(self, data: Data) -> FeatureTable:
        table, places = data.feature_table, places_by_name(data.schema.feature_names, self.schema.feature_names)
        pairs = list(zip(self.schema.features, places, strict=True))
        if absent := [each.name for each, place in pairs if place is None and each.name not in self.optional]:
            raise FormatError(f"it lacks the column {listing(absent)}; add it, with empty cells if need be.")
        _warn_of_new_label_columns(data, sorted(set(range(table.shape[1])).difference(places)))
        if self.keeps_columns:
            return table
        present = [(each, place) for each, place in pairs if place is not None]
        try:
            result = conformed(table, [each for each, _ in present])
        except ValueError as error:
            raise FormatError(error.args[0]) from None
        _warn_of_new_categories(data.name, table.take([place for _, place in present]), result)
        return result


def lists_its_tags(data: Data) -> bool:
    """Whether a label that it does not name is known to be absent, rather than a column that was left out."""
    return data.read_options.get("tags") is not None or "first_label" in data.read_options


def lacking_labels(data: Data, names: Sequence[str]) -> list[str]:
    """Those of which it says nothing."""
    places = places_by_name(data.schema.label_names, names)
    return [] if lists_its_tags(data) else [name for name, place in zip(names, places, strict=True) if place is None]


def aligned_labels(data: Data, names: Sequence[str]) -> tuple[csr_array, list[int]]:
    """Its labels in the order of `names`, followed by the others, and the places that those others had."""
    places = places_by_name(data.schema.label_names, names)
    others = sorted(set(range(len(data.schema.labels))).difference(places))
    targets = np.empty(len(data.schema.labels), np.int32)
    for target, place in enumerate([*places, *others]):
        if place is not None:
            targets[place] = target
    old = data.labels
    return csr_array(
        (old.data, targets[old.indices], old.indptr), (len(data), len(names) + len(others))
    ).sorted_indices(), others


def _warn_of_new_label_columns(data: Data, extra: list[int]) -> None:
    if extra and not lists_its_tags(data):
        is_flag = only_zeros_and_ones(data.features[:, extra], gaps=True)
        if names := [
            data.schema.features[p].name
            for p, flag in zip(extra, is_flag, strict=True)
            if flag and not data.schema.features[p].is_text
        ]:
            cause = f"{data.name} has the new yes/no column {listing(names)}, which is not taken for a label."
            warn(Message(cause, "If it is one, name all the labels in {label_names}."), PymldrWarning)


def _warn_of_new_categories(name: str, before: FeatureTable, after: FeatureTable) -> None:
    recoded = [place for place, each in enumerate(after.attributes) if each.values and each != before.attributes[place]]
    lost = {}
    for place, old, new in zip(
        recoded, columns_of(before.matrix[:, recoded]), columns_of(after.matrix[:, recoded]), strict=True
    ):
        text = before.texts.get(before.attributes[place].name)
        if count := int(np.isnan(new[~np.isnan(old) if text is None else text.astype(bool)]).sum()):
            lost[after.attributes[place].name] = count
    if lost:
        cells = counted(sum(lost.values()), "cell")
        cause = f"{name} has {cells} with a new category, in {listing(list(lost))}, now missing."
        warn(Message(cause, "To keep them, pass a model as {like}, or leave it out."), LossWarning)
