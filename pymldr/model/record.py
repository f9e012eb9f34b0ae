"""What a model keeps of its training: the data's outline, the options, the versions and the held-out scores."""

import platform
from collections.abc import Mapping
from dataclasses import replace
from datetime import UTC, datetime
from numbers import Integral, Real
from typing import Any

import numpy as np
import pandas as pd
import scipy
import sklearn
from scipy.sparse import csr_array

from pymldr.core import version
from pymldr.core.columns.matching import conformed
from pymldr.core.data import Data
from pymldr.core.display import for_json
from pymldr.metrics.evaluation import chosen_metrics, metric_values
from pymldr.metrics.outputs import gives_scores
from pymldr.metrics.scoring import scoring_metric
from pymldr.model.parts import ModelParts
from pymldr.model.profile import Profile
from pymldr.model.promises import HeldOut
from pymldr.model.rules import Rules, without_rows
from pymldr.model.tuning import Rehearsal

HEADLINE = ("micro_fmeasure", "macro_fmeasure", "micro_precision", "micro_recall", "subset_accuracy", "hamming_loss")


def with_record(parts: ModelParts, data: Data, options: Mapping[str, Any], trial: Rehearsal | str) -> ModelParts:
    """Text in place of the `trial` says why there is none, unless none was wanted."""
    table = conformed(data.feature_table, parts.preparation.features)
    libraries = {"pymldr": version, "scikit-learn": sklearn, "numpy": np, "scipy": scipy, "pandas": pd}
    record: dict[str, Any] = {
        "trained": datetime.now(UTC).date().isoformat(),
        "data": {"name": data.name, "rows": len(data), "tags_a_row": data.labels.nnz / len(data)},
        "options": {name: _written(name, value) for name, value in options.items() if value is not None},
        "versions": {name: each.__version__ for name, each in libraries.items()}
        | {"python": platform.python_version()},
        "scores": {},
    }
    parts = replace(parts, profile=Profile.of(table), record=record)
    if isinstance(trial, str):
        return replace(parts, notes=(*parts.notes, *[f"It has no cross-validated scores, as {trial}."] * bool(trial)))
    is_blank, found = parts.preparation.clues(table)[1][trial.rows], trial.comparison
    found = found if gives_scores(parts.learner) else found.replace(scores=None)
    found = found.replace(predicted=without_rows(csr_array(found.predicted), is_blank))
    decided = found.replace(predicted=Rules.of(parts.template).decisions(found.predicted, found.scores))
    metric, own = scoring_metric(options["scoring"] or HEADLINE[0])
    shown = chosen_metrics(dict.fromkeys([metric.name, *HEADLINE]), own, with_training=True)
    record["scores"] = for_json(metric_values(decided, shown, {"absent_labels": "skip", **own}).dropna().to_dict())
    record["data"]["held_out_rows"] = len(np.unique(trial.rows))
    return (
        parts if found.scores is None else replace(parts, held_out=HeldOut.of(found, is_blank, options["random_state"]))
    )


def _written(name: str, value: Any) -> Any:
    if name == "group" and not isinstance(value, str):
        return "a value for each row"
    if isinstance(value, str | Real):
        return value if isinstance(value, str) else int(value) if isinstance(value, Integral) else float(value)
    return np.asarray(value).tolist() if name == "drop" else " ".join(repr(value).split())
