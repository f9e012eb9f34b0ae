"""What a model says of itself."""

import copy
from typing import Any

import pandas as pd

from pymldr.core.columns.matching import source_columns
from pymldr.core.display import for_json, printable, text_table
from pymldr.core.errors import counted, listing
from pymldr.core.messages import PYTHON, Wording, worded
from pymldr.model.parts import ModelParts
from pymldr.model.rules import Rules

_KINDS = {"numeric": "number", "nominal": "category", "string": "text"}
_SEARCHED = "The search chose by these rows, so expect a little less."


class ModelSummary:
    """What a model was trained on, how, and how well it did on held-out rows. `Model.summary` gives one.

    Attributes
    ----------
    scores : Series
        By metric, of training rows that were held out from the fit and from the tuning of the thresholds.
    levels : DataFrame
        For some levels of ``precision``, the share of ``rows_left_to_model`` and of the true ``tags_found``; and for
        the same levels of ``recall``, the ``tags_a_row``. NaN where the data does not support a level.

    Examples
    --------
    >>> summary = pymldr.train(pymldr.load("emotions"), pymldr.classifiers.MLkNN()).summary()
    >>> round(float(summary.scores["micro_fmeasure"]), 1)
    0.7
    >>> summary.to_dict()["data"]["rows"]
    593
    """

    def __init__(self, parts: ModelParts) -> None:
        self._parts, self._record = parts, parts.record or {}
        self.scores = pd.Series(self._record["scores"], name="value", dtype=float).rename_axis("metric")
        self.levels = pd.DataFrame() if parts.held_out is None else parts.held_out.levels(Rules.of(parts.template))

    def to_dict(self) -> dict[str, Any]:
        """Give all of it, with every column's type and every label's number of training rows.

        Returns
        -------
        dict
            In JSON's types.

        Examples
        --------
        >>> emotions = pymldr.load("emotions")
        >>> model = pymldr.train(emotions[::2], pymldr.classifiers.MLkNN())
        >>> model.summary().to_dict()["data"]["rows"]
        297
        """
        parts = self._parts
        features = parts.preparation.features
        kinds = {each.member_of[0]: "list" for each in features if each.member_of}
        kinds |= {each.name: _KINDS.get(each.kind, each.kind) for each in features if not each.member_of}
        return {
            "learner": type(parts.learner).__name__,
            **copy.deepcopy(dict(self._record)),
            "columns": {name: kinds[name] for name in source_columns(features)},
            "labels": dict(zip(parts.template.schema.label_names, map(int, parts.frequencies.counts), strict=True)),
            "levels": [for_json(each) for each in self.levels.reset_index().to_dict("records")],
            "notes": list(map(str, parts.notes)),
        }

    def __repr__(self) -> str:
        return self._text(PYTHON)

    def _text(self, wording: Wording) -> str:
        known = self.to_dict()
        data, labels = known["data"], sorted(known["labels"], key=known["labels"].get, reverse=True)
        by_kind = pd.Series(list(known["columns"])).groupby(list(known["columns"].values()), sort=False)
        lines = [
            f"{known['learner']}, trained on {known['trained']} on {counted(data['rows'], 'row')} of {data['name']!r}",
            f"Labels: {listing(labels, 5)}; {data['tags_a_row']:.1f} a row",
            *(f"{str(kind).capitalize()} columns: {listing(list(names), 5)}" for kind, names in by_kind),
            f"Options: {', '.join(f'{name}={value}' for name, value in known['options'].items())}",
            f"Versions: {', '.join(f'{name} {version}' for name, version in known['versions'].items())}",
            *(worded(note, wording) for note in self._parts.notes),
        ]
        blocks = ["\n".join(map(printable, lines))]
        if len(self.scores):
            title = f"Cross-validated on {counted(data['held_out_rows'], 'row')}"
            title += f". {_SEARCHED}" * hasattr(self._parts.learner, "leaderboard_")
            blocks.append(f"{title}\n{text_table([str(name), f'{value:.3f}'] for name, value in self.scores.items())}")
        if len(self.levels):
            shown = self.levels.T.to_numpy().tolist()
            rows = [
                ["At a precision of", *(f"{level:g}" for level in self.levels.index)],
                ["  rows left to the model", *(_cell(each, ".0%") for each in shown[0])],
                ["  true tags found", *(_cell(each, ".0%") for each in shown[1])],
                ["At a recall of", *(f"{level:g}" for level in self.levels.index)],
                ["  tags a row", *(_cell(each, ".1f") for each in shown[2])],
            ]
            blocks.append(
                text_table(rows)
                + "\n-: the data does not support this level." * self.levels.isna().any(axis=None).item()
            )
        return "\n\n".join(blocks)


def _cell(value: float, layout: str) -> str:
    return "-" if pd.isna(value) else format(value, layout)
