"""The R package's calls that evaluate, split and resample, and its learners."""

from typing import Any

from pymldr import metrics
from pymldr.mld import MLD


def evaluate(mld: MLD, scores: Any, threshold: Any, by_label: bool, **options: Any) -> Any:
    if by_label:
        return metrics.evaluate_labels(mld, scores, threshold=threshold, **options)
    return metrics.evaluate(mld, scores, threshold=threshold, **options)


def split(mld: MLD, sizes: Any, **options: Any) -> list[MLD]:
    from pymldr import model_selection

    return model_selection.split(mld, sizes, **options)


def resample(mld: MLD, learner: dict[str, Any], seed: int) -> dict[str, Any]:
    from pymldr.learning.seeding import seeded

    sampler = seeded(estimator(learner), seed)
    if not hasattr(sampler, "resample"):
        raise ValueError(f"{learner['name']} is no sampler; choose one such as MLSMOTE.")
    return {"mld": sampler.resample(mld), "rows": sampler.sample_indices_ + 1, "synthetic": sampler.synthetic_}


def estimator(learner: dict[str, Any]) -> Any:
    from pymldr.model.catalog import NESTED, make_estimator

    parameters = dict(learner["parameters"] or {})
    parameters |= {key: estimator(parameters[key]) for key in NESTED if isinstance(parameters.get(key), dict)}
    if isinstance(algorithms := parameters.get("algorithms"), str | list):  # R has no vector of one
        listed = [algorithms] if isinstance(algorithms, str) else algorithms
        parameters["algorithms"] = [estimator(each) if isinstance(each, dict) else each for each in listed]
    if learner["name"] == "ClassifierChain" and isinstance(order := parameters.get("order"), list):
        parameters["order"] = [label if isinstance(label, str) else label - 1 for label in order]
    return make_estimator(learner["name"], parameters)
