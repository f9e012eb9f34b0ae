"""Fuse: cross-validate selections with fusion methods, and choose one."""

import itertools
import math
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
from scipy.special import ndtri

from pymldr.auto.algorithms import Range, Setting
from pymldr.auto.schedule import Assignment, Schedule, new_study, tell
from pymldr.auto.search import Trial
from pymldr.auto.selection import CLUSTERS, START, Selection, Selector
from pymldr.auto.space import suggest
from pymldr.auto.tasks import Problem, Verdict, judge
from pymldr.ensembles import fusion
from pymldr.ensembles.fusion.counting import MEMBER_SCORES, WEIGHTINGS
from pymldr.ensembles.fusion.templates import DISTANCES

# Cheapest first. The threshold of the micro majority vote is among the cutoffs, which are tuned for every method.
_METHODS: dict[str, dict[str, Setting]] = {
    "DecisionTemplates": {"distance": list(DISTANCES)},
    "NaiveBayes": {},
    "MaximumLikelihood": {"min_deviation": Range(0.02, 0.5, 0.1)},
    "WeightedVote": {"score": list(MEMBER_SCORES), "weighting": list(WEIGHTINGS)},
    "MicroMajorityVote": {},
    "MacroMajorityVote": {},
    "CosineSimilarity": {},
    "BordaCount": {},
    "BehaviourKnowledgeSpace": {},
    "DempsterShafer": {"distance": list(DISTANCES)},
    "NearestNeighbors": {"n_neighbors": Range(1, 50, 25), "weights": ["uniform", "distance"], "p": [2, 1]},
    "NeuralNetwork": {
        "activation": ["relu", "tanh"],
        "alpha": Range(1e-5, 1, 0.01),
        "learning_rate_init": Range(1e-4, 0.01, 0.005),
    },
}
_MOST_FUSION_TRIALS = 100
_FUSION_TRIAL = 0.03  # of the budget
_MAX_CHANCE = 0.025  # that any of the candidates beats the first by luck


@dataclass(frozen=True)
class Candidate:
    selection: Selection
    fusion: fusion.Fusion
    verdict: Verdict | Any = None

    @property
    def value(self) -> float:
        return -math.inf if self.verdict is None or math.isnan(self.verdict.value) else self.verdict.value


def profiles_of(trials: list[Trial]) -> np.ndarray:
    return np.stack([each.outcome.scores for each in trials], axis=1)


def chosen(candidates: list[Candidate]) -> int:
    """The first, unless others beat it by more than chance would; then the best of those, and of equals the smallest.

    The best of many near-equal candidates is mostly the luckiest, and the first is a broad blend that is seldom bad.
    None is taken that is worse than the start.
    """
    first = candidates[0]
    standard_errors = -ndtri(_MAX_CHANCE / max(len(candidates) - 1, 1))

    def is_clearly_better(other: Candidate) -> bool:
        if -math.inf in (first.value, other.value):
            return False
        gains = other.verdict.resampled_values - first.verdict.resampled_values
        gains = gains[~np.isnan(gains)]
        return len(gains) > 1 and other.value - first.value > standard_errors * gains.std(ddof=1)

    better = [place for place, each in enumerate(candidates) if place and is_clearly_better(each)]
    best = max(
        better, key=lambda place: (candidates[place].value, -len(candidates[place].selection.members)), default=0
    )
    starts = [place for place, each in enumerate(candidates) if each.selection.method == START]
    return max([best, *starts], key=lambda place: candidates[place].value) if candidates[best].verdict else best


class Combination:
    def __init__(self, problem: Problem, pool: list[Trial], schedule: Schedule, seed: int) -> None:
        self._problem = problem
        self._pool = pool
        self._schedule = schedule
        self._seed = seed
        self._candidates: dict[int, Candidate] = {}
        self._numbers = itertools.count()

    def run(
        self, selector: Selector, start: Selection | None, measure: str, n_trials: int | None, end: float
    ) -> list[Candidate]:
        """Judge candidates while that leaves time to refit the leading one by `end`.

        The first, and the start if there is one, are always there. With `n_trials=0` members are only averaged.
        """
        blend = selector.blend()
        self._candidates[0] = Candidate(blend, fusion.Average())
        self._candidates |= {1: Candidate(start, fusion.Average())} if start else {}

        def deadline() -> float:
            candidates = self._in_order()
            members = candidates[chosen(candidates)].selection.members
            return end - self._schedule.makespan([self._pool[place].outcome.refit_seconds for place in members])

        n_fusions = _MOST_FUSION_TRIALS if n_trials is None else min(_MOST_FUSION_TRIALS, n_trials)
        if not self._schedule.interrupted:
            self._schedule.run("Fusing", self._jobs(selector, measure, n_fusions), deadline)
        return self._in_order()

    def _in_order(self) -> list[Candidate]:
        return [self._candidates[number] for number in sorted(self._candidates)]

    def _jobs(self, selector: Selector, measure: str, n_fusions: int) -> Iterator[Assignment]:
        for candidate in self._in_order():
            yield self._job(candidate.selection, candidate.fusion)
        for select in (selector.greedy, selector.single):
            yield self._job(select(), fusion.Average())
        clusters = selector.clusters(measure)
        # Spread over the sizes first, and in turns with the fusion methods, in case time runs out.
        order = sorted(range(len(clusters)), key=lambda place: (place % 4 != 0, place % 2, place))
        averages = (self._job(clusters[place], fusion.Average()) for place in order)
        yield from itertools.islice(averages, 8)
        others = self._fusion_jobs(clusters, n_fusions) if clusters else ()
        yield from filter(None, itertools.chain.from_iterable(itertools.zip_longest(others, averages)))

    def _fusion_jobs(self, clusters: list[Selection], n_trials: int) -> Iterator[Assignment]:
        study = new_study(self._seed)
        places = {len(each.members): place for place, each in enumerate(clusters)}
        averaged = [each for each in self._in_order() if each.selection.method == CLUSTERS]
        start = places[len(max(averaged, key=lambda each: each.value).selection.members)] if averaged else 0
        for name, settings in _METHODS.items():
            usual = {
                f"{name}.{key}": each.usual if isinstance(each, Range) else each[0] for key, each in settings.items()
            }
            study.enqueue_trial({"size": start, "method": name} | usual)
        values: dict[str, float | None] = {}

        def report(asked: Any, value: float | None) -> None:
            values[str(asked.params)] = value
            tell(study, asked, value)

        for _ in range(n_trials):
            asked = study.ask()
            selection = clusters[asked.suggest_int("size", 0, len(clusters) - 1)]
            name = asked.suggest_categorical("method", list(_METHODS))
            own: dict[str, object] = {
                key: suggest(asked, f"{name}.{key}", each) for key, each in _METHODS[name].items()
            }
            if name == "NeuralNetwork":
                own |= {"hidden_layer_sizes": (32,), "max_iter": 60, "random_state": self._seed}
            if str(asked.params) in values:  # few settings are numbers, so the sampler often repeats itself
                tell(study, asked, values[str(asked.params)])
            else:
                values[str(asked.params)] = None
                yield self._job(selection, getattr(fusion, name)(**own), partial(report, asked))

    def _job(self, selection: Selection, method: fusion.Fusion, report: Any = None) -> Assignment:
        number = next(self._numbers)
        used = np.flatnonzero(selection.weights_without_fold.any(axis=0))

        def finish(result: Verdict | BaseException) -> None:
            if isinstance(result, Verdict):
                self._candidates[number] = Candidate(selection, method, result)
            if report is not None:
                report(result.value if isinstance(result, Verdict) else None)

        task = (method, profiles_of([self._pool[place] for place in used]), selection.weights_without_fold[:, used])
        return Assignment(judge, task, finish, math.inf if report is None else _FUSION_TRIAL * self._schedule.budget)
