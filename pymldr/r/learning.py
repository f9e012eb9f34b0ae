"""The R package's calls that evaluate, split, resample, fit and predict."""

from typing import Any

import numpy as np
import pandas as pd

from pymldr import metrics
from pymldr.mld import MLD


def evaluate(mld: MLD, scores: Any, threshold: Any, by_label: bool, **options: Any) -> Any:
    if by_label:
        return metrics.evaluate_labels(mld, scores, threshold=threshold, **options)
    return metrics.evaluate(mld, scores, threshold=threshold, **options)


def split(mld: MLD, sizes: Any, **options: Any) -> list[MLD]:
    from pymldr import model_selection

    return model_selection.split(mld, sizes, **options)


def fit(mld: MLD, learner: dict[str, Any], seed: int) -> Any:
    from sklearn.pipeline import make_pipeline

    from pymldr.catalog import for_several_labels
    from pymldr.learning.seeding import seeded

    return make_pipeline(mld.encoder(), seeded(for_several_labels(_estimator(learner)), seed)).fit(*mld.to_frames())


def describe(model: Any) -> str | None:
    return model[-1].describe() if hasattr(model[-1], "describe") else None


def leaderboard(model: Any) -> pd.DataFrame:
    if not hasattr(model[-1], "leaderboard_"):
        raise ValueError('only AutoEnsemble has a leaderboard; fit one with fit_mld(x, "AutoEnsemble").')
    return model[-1].leaderboard_.reset_index()


def resample(mld: MLD, learner: dict[str, Any], seed: int) -> dict[str, Any]:
    from pymldr.learning.seeding import seeded

    sampler = seeded(_estimator(learner), seed)
    if not hasattr(sampler, "resample"):
        raise ValueError(f"{learner['name']} is no sampler; choose one such as MLSMOTE.")
    return {"mld": sampler.resample(mld), "rows": sampler.sample_indices_ + 1, "synthetic": sampler.synthetic_}


def predict(model: Any, rows: MLD | pd.DataFrame, output: str) -> Any:
    from pymldr.encoding import predict_labels

    result = predict_labels(model, rows, output=output)  # type: ignore[arg-type]
    return result if isinstance(result, pd.DataFrame) else [np.array(names, dtype=object) for names in result]


def _estimator(learner: dict[str, Any]) -> Any:
    from pymldr.catalog import NESTED, make_estimator

    parameters = dict(learner["parameters"] or {})
    parameters |= {key: _estimator(parameters[key]) for key in NESTED if isinstance(parameters.get(key), dict)}
    if isinstance(algorithms := parameters.get("algorithms"), str | list):  # R has no vector of one
        listed = [algorithms] if isinstance(algorithms, str) else algorithms
        parameters["algorithms"] = [_estimator(each) if isinstance(each, dict) else each for each in listed]
    if learner["name"] == "ClassifierChain" and isinstance(order := parameters.get("order"), list):
        parameters["order"] = [label if isinstance(label, str) else label - 1 for label in order]
    return make_estimator(learner["name"], parameters)
