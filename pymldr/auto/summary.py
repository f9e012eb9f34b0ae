"""A finished search as tables, and in words."""

import dataclasses
import re
from collections import Counter
from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from pymldr.auto.combination import Candidate
from pymldr.auto.ensemble import Ensemble
from pymldr.auto.objective import Objective
from pymldr.auto.search import Trial
from pymldr.auto.selection import BLEND, CLUSTERS, GREEDY, RESERVE, SINGLE, START
from pymldr.auto.space import Configuration
from pymldr.core.errors import counted
from pymldr.ensembles.fusion import Average, Fusion

_SELECTIONS = {
    BLEND: "chosen by greedy selection on many resamples",
    GREEDY: "chosen by greedy selection",
    CLUSTERS: "each the best of a cluster of models that err alike",
}
_TREATMENTS = {
    ("encoding", "codes"): "categories as numbers",
    ("encoding", "levels"): "few-valued numbers as categories",
    ("scaling", "standard"): "standardised features",
    ("scaling", "quantile"): "features as ranks",
    ("scaling", "normal"): "features made normal",
    ("scaling", "range"): "features scaled to their range",
    ("scaling", "bounded"): "large features scaled down",
    ("scaling", "tfidf"): "TF-IDF weights",
    ("scaling", "unit"): "rows of length 1",
    ("features", "subspace"): "a random {share} of the features",
    ("features", "best"): "the best {share} of the features",
    ("features", "projection"): "the leading components",
    ("rows", "bootstrap"): "a bootstrap sample",
    ("rows", "oversample"): "rare classes repeated",
    ("rows", "undersample"): "common classes thinned",
    **{("rows", name): f"rows added by {name}" for name in ("SMOTE", "MLROS", "MLSMOTE")},
}
_MEMBERS_LISTED = 10


def leaderboard(trials: list[Trial], ensemble: Ensemble) -> pd.DataFrame:
    weights = {each.number: weight for each, weight in zip(ensemble.trials, ensemble.weights, strict=True)}
    rows = {
        each.number: {
            "algorithm": each.configuration.algorithm,
            "score": ensemble.objective.metric.sign * each.outcome.value if each.outcome else np.nan,
            "weight": weights.get(each.number, 0.0),
            "status": each.status,
            "seconds": each.outcome.seconds if each.outcome else np.nan,
            "transformation": each.configuration.transformation or "",
            "treatment": _treatment(each.configuration),
            "settings": _settings(each.configuration.settings),
            "error": each.error or "",
        }
        for each in sorted(trials, key=lambda each: -each.value)
    }
    table = pd.DataFrame.from_dict(rows, orient="index").rename_axis("trial")
    return table if ensemble.objective.is_multi_label else table.drop(columns="transformation")


def ensembles(candidates: list[Candidate], chosen: int, pool: list[Trial], objective: Objective) -> pd.DataFrame:
    rows = {
        place: {
            "selection": each.selection.method,
            "size": len(each.selection.members),
            "fusion": type(each.fusion).__name__,
            "score": objective.metric.sign * each.verdict.value if each.verdict else np.nan,
            "chosen": place == chosen,
            "settings": "" if isinstance(each.fusion, Average) else _settings(dataclasses.asdict(each.fusion)),  # type: ignore[call-overload]
            "trials": sorted(pool[member].number for member in each.selection.members),
        }
        for place, each in sorted(
            enumerate(candidates), key=lambda pair: (-pair[1].value, len(pair[1].selection.members))
        )
    }
    return pd.DataFrame.from_dict(rows, orient="index").rename_axis("ensemble")


def description(
    trials: list[Trial],
    candidates: list[Candidate],
    chosen: int,
    ensemble: Ensemble,
    seconds: float,
    was_interrupted: bool,
) -> str:
    statuses = Counter(each.status for each in trials)
    objective = ensemble.objective
    candidate = candidates[chosen]
    setbacks = {"failed": "failed", "stopped": "had to be stopped", "below chance": "did worse than chance"}
    lost = ", ".join(f"{statuses[status]:,} {words}" for status, words in setbacks.items() if statuses[status])
    lines = [
        f"AutoEnsemble tried {counted(len(trials), 'configuration')} in {seconds:.0f} s"
        + (", until it was interrupted" if was_interrupted else "")
        + (f" ({lost})." if lost else ".")
    ]
    if candidate.selection.method == RESERVE:
        lines.append("What it chose could not be refitted in time, so it uses the best model that was ready:")
    elif candidate.selection.method == START:
        lines.append("Nothing was shown to beat the model that it started from, so it uses that:")
    elif len(ensemble.trials) == 1:
        lines.append("It uses a single model:")
    else:
        how = f"{_SELECTIONS[candidate.selection.method]}, by {_fusion(ensemble)}"
        lines.append(f"It joins {len(ensemble.trials)} models, {how}:")
    order = np.argsort(-ensemble.weights, kind="stable")
    for place in order[:_MEMBERS_LISTED]:
        share = f"{ensemble.weights[place]:4.0%} " if isinstance(ensemble.fusion, Average) else ""
        lines.append(f"  {share}{_member(ensemble.trials[place])}")
    if len(order) > _MEMBERS_LISTED:
        lines.append(f"  and {len(order) - _MEMBERS_LISTED} more, which leaderboard_ lists.")
    if ensemble.n_left_out:
        lines.append(f"{ensemble.n_left_out} more could not be refitted in time, and are left out.")
    if candidate.verdict and not ensemble.n_left_out:
        single = [each for each in candidates if each.selection.method == SINGLE and each is not candidate]
        against = (
            f", against {objective.metric.sign * single[0].verdict.value:.3f} for the best single model"
            if single
            else ""
        )
        lines.append(
            f"Its cross-validated {objective.name} is {objective.metric.sign * candidate.verdict.value:.3f}{against}."
        )
        lines.append("The search saw those rows, so measure it on rows that it never saw.")
    return "\n".join(lines)


def _fusion(ensemble: Ensemble) -> str:
    fusion: Fusion = ensemble.fusion
    if isinstance(fusion, Average):
        return "a weighted average" if np.ptp(ensemble.weights) > 1e-9 else "their average"
    words = re.sub("(?<=.)(?=[A-Z])", " ", type(fusion).__name__).lower()
    return words.replace("bayes", "Bayes").replace("borda", "Borda").replace("dempster shafer", "Dempster-Shafer")


def _member(trial: Trial) -> str:
    configuration = trial.configuration
    learner = " in ".join(filter(None, [configuration.algorithm, configuration.transformation]))
    return f"{', with '.join(filter(None, [learner, _treatment(configuration)]))} (trial {trial.number})"


def _treatment(configuration: Configuration) -> str:
    share = f"{configuration.treatment.feature_share or 1:.0%}"
    return ", ".join(
        _TREATMENTS[each].format(share=share) for each in configuration.treatment.choices.items() if each in _TREATMENTS
    )


def _settings(settings: Mapping[str, Any]) -> str:
    return ", ".join(
        f"{name}={value:.3g}" if isinstance(value, float) else f"{name}={value}" for name, value in settings.items()
    )
