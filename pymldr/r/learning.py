"""The R package's calls that evaluate, split, resample, fit and predict."""

from typing import Any

import numpy as np
import pandas as pd

from pymldr import metrics
from pymldr.core.messages import worded
from pymldr.mld import MLD
from pymldr.r.messages import R


def evaluate(mld: MLD, scores: Any, threshold: Any, by_label: bool, **options: Any) -> Any:
    if by_label:
        return metrics.evaluate_labels(mld, scores, threshold=threshold, **options)
    return metrics.evaluate(mld, scores, threshold=threshold, **options)


def split(mld: MLD, sizes: Any, **options: Any) -> list[MLD]:
    from pymldr import model_selection

    return model_selection.split(mld, sizes, **options)


def fit(mld: MLD, learner: dict[str, Any], seed: int) -> Any:
    from pymldr.model.training import train

    return train(mld, _estimator(learner), random_state=seed)


def describe(model: Any) -> Any:
    own = [model.learner.describe()] if hasattr(model.learner, "describe") else []
    return "\n".join([*own, *(worded(note, R) for note in model.notes)]) or None


def leaderboard(model: Any) -> pd.DataFrame:
    if not hasattr(model.learner, "leaderboard_"):
        raise ValueError('only AutoEnsemble has a leaderboard; fit one with fit_mld(x, "AutoEnsemble").')
    return model.learner.leaderboard_.reset_index()


def resample(mld: MLD, learner: dict[str, Any], seed: int) -> dict[str, Any]:
    from pymldr.learning.seeding import seeded

    sampler = seeded(_estimator(learner), seed)
    if not hasattr(sampler, "resample"):
        raise ValueError(f"{learner['name']} is no sampler; choose one such as MLSMOTE.")
    return {"mld": sampler.resample(mld), "rows": sampler.sample_indices_ + 1, "synthetic": sampler.synthetic_}


def predict(model: Any, rows: MLD | pd.DataFrame, output: str) -> Any:
    found = model.predict(rows)
    if output == "lists":  # in the labels' order
        return [np.array(sorted(names, key=model.label_names.index), dtype=object) for names in found.tags]
    return found.indicators if output == "frame" else found.scores.astype(float)


def _estimator(learner: dict[str, Any]) -> Any:
    from pymldr.model.catalog import NESTED, make_estimator

    parameters = dict(learner["parameters"] or {})
    parameters |= {key: _estimator(parameters[key]) for key in NESTED if isinstance(parameters.get(key), dict)}
    if isinstance(algorithms := parameters.get("algorithms"), str | list):  # R has no vector of one
        listed = [algorithms] if isinstance(algorithms, str) else algorithms
        parameters["algorithms"] = [_estimator(each) if isinstance(each, dict) else each for each in listed]
    if learner["name"] == "ClassifierChain" and isinstance(order := parameters.get("order"), list):
        parameters["order"] = [label if isinstance(label, str) else label - 1 for label in order]
    return make_estimator(learner["name"], parameters)
