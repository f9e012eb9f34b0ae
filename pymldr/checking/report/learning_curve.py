"""The same learner, trained anew on ever more of the training rows."""

import math
from contextlib import suppress
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import clone

from pymldr.checking.report.intervals import with_intervals
from pymldr.core.data import Data
from pymldr.core.errors import collected_warnings, counted
from pymldr.metrics.scoring import tuning_metric
from pymldr.model.catalog import parse_estimator
from pymldr.model.fitted import Model
from pymldr.model.training import Recipe, Roles
from pymldr.model.tuning import USUAL_SCORING

_SHARES = (1 / 16, 1 / 8, 1 / 4, 1 / 2, 1)
_FEWEST_ROWS = 20
_COLUMNS = ["rows", "micro_fmeasure", "low", "high", "macro_fmeasure"]


def retrained(
    model: Model, training: Data | None, test: Data, test_groups: np.ndarray | None
) -> tuple[pd.DataFrame, list[str]]:
    """With what a reader must know. Each set of rows holds the one before it, and whole groups."""
    if training is None:
        return pd.DataFrame(columns=_COLUMNS).set_index("rows"), []
    template, options = model._template, (model._parts.record or {})["options"]
    training = template.with_labels(training).take_columns(labels=np.arange(len(model.label_names)))
    names = training.schema.feature_names
    used = {each.name for each in model._parts.preparation.features}
    group = options.get("group") if options.get("group") in names else None
    roles = Roles.of(training, [name for name in names if name not in used], group, model.learner)
    recipe, notes = _recipe(model)
    if group is None and "group" in options:
        notes.append("The learning curve ignores the model's groups, as its rows have no column for them.")
    codes = np.arange(len(training)) if roles.groups is None else pd.factorize(roles.groups)[0]
    turns, points = np.random.default_rng(0).permutation(codes.max() + 1)[codes], []
    for end in sorted({math.ceil(share * (codes.max() + 1)) for share in _SHARES}):
        if len(rows := np.flatnonzero(turns < end)) < min(_FEWEST_ROWS, len(training)):
            continue
        try:
            with collected_warnings():
                fitted = recipe.fit(training.take_rows(rows), roles.take(rows), options["random_state"])
        except ValueError as error:
            if len(rows) == len(training):
                raise
            notes.append(f"The learning curve lacks the point of {counted(len(rows), 'row')}: {error}")
            continue
        found = with_intervals(fitted._compared(test)[0], ["micro_fmeasure", "macro_fmeasure"], test_groups)
        points.append((len(rows), *found.iloc[0], found.iloc[1, 0]))
    return pd.DataFrame(points, columns=_COLUMNS).set_index("rows"), notes


def _recipe(model: Model) -> tuple[Recipe, list[str]]:
    """A model keeps its options as text, from which not every scorer or sampler can be made again."""
    parts, options = model._parts, (model._parts.record or {})["options"]
    made: dict[str, Any] = {"scoring": None if parts.thresholds is None else USUAL_SCORING}
    wanted = set(options)
    with suppress(KeyError, ValueError):
        made["sampler"] = parse_estimator(options["sampler"])
        wanted.remove("sampler")
    with suppress(KeyError, ValueError):
        if parts.thresholds is not None and tuning_metric(options["scoring"])[0].formula is not None:
            made["scoring"] = options["scoring"]
        wanted.remove("scoring")
    encoder, cv = parts.preparation.encoder, options.get("cv")
    text = encoder.text if encoder is not None and "text" in options else None
    recipe = Recipe(clone(parts.learner), **made, text=text, cv=cv if isinstance(cv, int) else 3)
    lost = sorted(wanted & {"sampler", "scoring"})
    return recipe, [f"The learning curve is without the model's {name}, {options[name]}." for name in lost]
