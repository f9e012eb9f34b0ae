"""Overproduce: try configurations, and keep what each predicts for the held-out rows."""

import itertools
import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np

from pymldr.auto.algorithms import NAMES_OF_STARTS
from pymldr.auto.portfolio import portfolio
from pymldr.auto.schedule import Assignment, Schedule, new_study, tell
from pymldr.auto.space import Configuration, SearchSpace
from pymldr.auto.tasks import Outcome, Problem, attempt, outcome_of, quietly, refit
from pymldr.classifiers.default import Choice
from pymldr.core.capabilities import Learner
from pymldr.learning.sandbox import described
from pymldr.learning.seeding import draw_seed

# Shares of the budget.
_PORTFOLIO_TRIAL = 1 / 3
_OTHER_TRIAL = 1 / 6
_FUSION = 0.1
_MOST_FOR_REFIT = 0.25
_EARLY_REFITS = 0.02


@dataclass(frozen=True)
class Trial:
    number: int
    configuration: Configuration
    status: str  # "ok", "failed", "stopped" or "below chance"
    outcome: Outcome | Any = None
    error: str | None = None

    @property
    def value(self) -> float:
        return -math.inf if self.outcome is None or math.isnan(self.outcome.value) else self.outcome.value


def refit_job(trial: Trial, models: dict[int, Learner], seconds: float = math.inf) -> Assignment:
    """Adds the trial's model of all rows to `models`, if it succeeds."""

    def finish(result: Learner | BaseException) -> None:
        if not isinstance(result, BaseException):
            models[trial.number] = result

    return Assignment(refit, (trial.configuration,), finish, seconds)


class Search:
    def __init__(self, problem: Problem, space: SearchSpace, schedule: Schedule, rng: np.random.Generator) -> None:
        self._problem = problem
        self._space = space
        self._schedule = schedule
        self._study = new_study(draw_seed(rng))
        self._seeds = np.random.default_rng(draw_seed(rng))
        self._trials: list[Trial] = []
        self._refit_seconds = 0.0
        self._early_seconds: dict[int, float] = {}
        self.models: dict[int, Learner] = {}  # of the trials that were refitted early

    def open_with(self, choice: Choice, scores: np.ndarray, seconds: float, model: Learner) -> None:
        """The start is the first trial, and its model is ready."""
        name = NAMES_OF_STARTS[choice.kind]
        self._space.algorithms.setdefault(name)
        configuration = self._space.usual(name, choice.settings)
        self._study.enqueue_trial(configuration.parameters)
        asked = self._study.ask()
        self._space.suggested(asked)
        with quietly():
            outcome = outcome_of(self._problem, scores, seconds, 1e-6, is_calibrated=self._problem.shape.is_multi_label)
        self._record(asked, configuration, outcome)
        self.models[asked.number] = model
        self._early_seconds[asked.number] = 0.0

    def run(self, n_trials: int | None) -> list[Trial]:
        self._schedule.run("Searching", self._jobs(n_trials), self._deadline)
        return sorted(self._trials, key=lambda trial: trial.number)

    def _deadline(self) -> float:
        budget = self._schedule.budget
        if not self._refit_seconds:
            return budget * (1 - _FUSION)
        return (
            budget * (1 - _FUSION) - min(self._refit_seconds, _MOST_FOR_REFIT * budget) if budget < math.inf else budget
        )

    def _jobs(self, n_trials: int | None) -> Iterator[Assignment]:
        first = portfolio(self._space)
        for configuration in first:
            self._study.enqueue_trial(configuration.parameters)
        for number in itertools.islice(itertools.count(), n_trials and n_trials - len(self.models)):
            yield from self._early_refit()
            asked = self._study.ask()
            configuration = replace(self._space.suggested(asked), seed=draw_seed(self._seeds))
            # The cheapest of all may take any time, as without it there may be no model.
            share = 1 if not number and not self.models else _PORTFOLIO_TRIAL if number < len(first) else _OTHER_TRIAL
            yield Assignment(
                attempt, (configuration,), partial(self._record, asked, configuration), share * self._schedule.budget
            )

    def _early_refit(self) -> Iterator[Assignment]:
        """Keep the leader in reserve, as the last refit may overrun, crash, or wait for a new process to start."""
        leader = max((each for each in self._trials if each.outcome), key=lambda each: each.value, default=None)
        if not self._schedule.is_timed or leader is None or leader.number in self._early_seconds:
            return
        seconds = leader.outcome.refit_seconds
        spent = sum(self._early_seconds.values())
        if not self._early_seconds or spent + seconds <= _EARLY_REFITS * self._schedule.budget:
            self._early_seconds[leader.number] = seconds
            yield refit_job(leader, self.models, max(3 * seconds, _OTHER_TRIAL * self._schedule.budget))

    def _record(self, asked: Any, configuration: Configuration, result: Outcome | BaseException) -> None:
        if isinstance(result, TimeoutError):
            trial = Trial(asked.number, configuration, "stopped")
        elif isinstance(result, BaseException):
            trial = Trial(asked.number, configuration, "failed", error=described(result))
        else:
            trial = Trial(
                asked.number, configuration, "below chance" if self._is_below_chance(result) else "ok", result
            )
        self._trials.append(trial)
        tell(self._study, asked, None if trial.outcome is None else trial.outcome.value)
        self._schedule.bar.update(0 if self._schedule.is_timed else 1)
        if trial.outcome is not None:
            self._take_stock()

    def _is_below_chance(self, outcome: Outcome) -> bool:
        truth = self._problem.truth
        if self._problem.shape.is_multi_label:
            return bool(((outcome.scores >= 0.5) == truth).mean() < 0.5)
        return bool(truth[np.arange(len(truth)), outcome.scores.argmax(axis=1)].mean() < 1 / truth.shape[1])

    def _take_stock(self) -> None:
        """Guess the members to be the best few, and the best of each algorithm."""
        ranked = sorted((each for each in self._trials if each.outcome), key=lambda each: -each.value)
        leaders = {each.configuration.algorithm: each for each in ranked[::-1]}
        likely = {each.number: each.outcome.refit_seconds for each in [*ranked[:6], *leaders.values()]}
        self._refit_seconds = self._schedule.makespan(list(likely.values()))
        best = self._problem.objective.metric.sign * ranked[0].value
        self._schedule.bar.set_postfix_str(
            f"{len(self._trials)} trials, best {self._problem.objective.name} {best:.3f}", refresh=False
        )
