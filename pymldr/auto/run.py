"""One whole search: start, overproduce, select, fuse and refit, within the time that there is."""

import hashlib
import time
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
from scipy.sparse import csr_array
from tqdm import tqdm

from pymldr.auto.combination import Candidate, Combination, chosen, profiles_of
from pymldr.auto.ensemble import Ensemble
from pymldr.auto.member import compacted, encodings, on_labels
from pymldr.auto.objective import Objective
from pymldr.auto.schedule import Schedule
from pymldr.auto.search import Search, Trial, refit_job
from pymldr.auto.selection import START, Selector, distinct
from pymldr.auto.shape import Shape
from pymldr.auto.space import Algorithms, SearchSpace
from pymldr.auto.start import OnLabels, Start, columns_of, labels_to_search, with_columns
from pymldr.auto.tasks import Problem, cross_fused, refit
from pymldr.core.arrays import Matrix
from pymldr.core.capabilities import Learner
from pymldr.encoding.compact import CompactEncoder
from pymldr.ensembles.fusion import Average
from pymldr.learning.examples import Examples
from pymldr.learning.sandbox import StoppableWorkers
from pymldr.learning.seeding import draw_seed
from pymldr.model_selection.folds import make_folds
from pymldr.model_selection.out_of_fold import CrossValidation, OutOfFold

_LAST_MOMENT = 1.06  # of the planned time, when members that are still refitting are given up
_PLACE_OF_START = 1  # among the candidates
_FUSION_FOLDS = 5
_TUNINGS_AFTER = 4  # how often thresholds are tuned once the search is over


@dataclass(frozen=True)
class Plan:
    """AutoEnsemble's settings. The `deadline` is by `time.monotonic`, and infinite without a budget."""

    objective: Objective
    algorithms: Algorithms
    n_trials: int | None
    max_size: int
    diversity: str
    deadline: float
    n_jobs: int | None


@dataclass(frozen=True, eq=False)
class Findings:
    """All that a search has found."""

    problem: Problem
    start: Start | None
    trials: list[Trial]
    pool: list[Trial]  # those that could be members
    candidates: list[Candidate]
    was_interrupted: bool
    learned_rows: np.ndarray | None  # if there was no time for all
    digest: str  # of those rows
    start_thresholds: np.ndarray | None  # if only some labels are searched for

    def held_out(self, place: int) -> OutOfFold:
        """Of a candidate, and of all labels. Its members and fusion were chosen without the rows that they score."""
        candidate = self.candidates[place]
        used = np.flatnonzero(candidate.selection.weights_without_fold.any(axis=0))
        profiles = profiles_of([self.pool[each] for each in used])
        scores = cross_fused(
            self.problem, candidate.fusion, profiles, candidate.selection.weights_without_fold[:, used]
        )
        return self.problem.held_out.with_outputs(scores=self.with_other_labels(scores))

    def with_other_labels(self, scores: np.ndarray) -> Matrix:
        return (
            scores
            if self.start is None
            else with_columns(self.start.held_out.comparison.scores, self.problem.labels, scores)
        )


@dataclass(frozen=True, eq=False)
class Result:
    findings: Findings
    chosen: int
    ensemble: Ensemble

    def thresholds(self) -> np.ndarray:
        """Of all labels."""
        found = self.findings
        if found.start is None or found.start_thresholds is None:
            return self.ensemble.cutoffs
        if self.chosen == _PLACE_OF_START:
            return found.start_thresholds
        return self.ensemble.objective.cutoffs(found.start.held_out.comparison.truth, self.scores())

    def scores(self) -> Matrix:
        """Of all labels, for the held-out rows."""
        return self.findings.with_other_labels(self.ensemble.fusion.predict_proba(profiles_of(self.ensemble.trials)))


def search(rows: CrossValidation, plan: Plan, rng: np.random.Generator, bar: tqdm, *, with_start: bool) -> Result:
    seed = draw_seed(rng)
    labels = labels_to_search(rows.examples.labels) if with_start and plan.objective.is_multi_label else None
    indicators = compact_folds(rows)
    start = Start.fit(indicators, plan.objective, plan.deadline, seed, plan.n_jobs) if with_start else None
    problem = problem_of(rows, indicators, start, labels, plan.objective, draw_seed(rng))

    started = time.monotonic()
    thresholds = None
    if start is not None and labels is not None:
        thresholds = plan.objective.cutoffs(start.held_out.comparison.truth, start.held_out.comparison.scores)
    left = (plan.deadline - time.monotonic() - _TUNINGS_AFTER * (time.monotonic() - started)) / _LAST_MOMENT
    with StoppableWorkers((problem,), plan.n_jobs, timed=left < np.inf) as workers:
        schedule = Schedule(workers, max(left, 0), bar)
        searcher = Search(problem, SearchSpace(problem.shape, plan.algorithms), schedule, rng)
        if start is not None:
            scores = columns_of(start.held_out.comparison.scores, labels)
            searcher.open_with(start.choice, scores, start.held_out.seconds, OnLabels(start.learner, labels))
        trials = searcher.run(plan.n_trials)
        findings = Findings(
            problem, start, trials, [], [], schedule.interrupted, rows.learned_rows, _digest(indicators), thresholds
        )
        combine = partial(_combine, findings, searcher.models, plan, schedule, draw_seed(rng))
        try:
            result = combine()
        except KeyboardInterrupt:  # a first Ctrl-C must not cost the whole search, whenever it comes
            if findings.was_interrupted:
                raise
            schedule.interrupted = True
            result = combine()
    if start is not None and result.chosen != _PLACE_OF_START and _is_behind_start(result, start):
        result = _adopted(result.findings, _PLACE_OF_START, searcher.models)
    return replace(result, findings=replace(result.findings, problem=replace(problem, encodings={})))


def refitted(found: Findings, place: int, ready: Mapping[int, Learner], examples: Examples) -> Result:
    """With another candidate. A finished search keeps no rows, so it needs them again."""
    rows = CrossValidation(examples.with_twins(), [], found.learned_rows)
    indicators = compact_folds(rows)
    if _digest(indicators) != found.digest:
        raise ValueError("X and y differ from what this model was fitted on; pass the same rows, or fit anew.")
    problem = replace(found.problem, encodings=encodings(rows, found.problem.shape, indicators))
    models = dict(ready) if found.start is None else {0: OnLabels(found.start.learner, found.problem.labels), **ready}
    for trial in (found.pool[member] for member in found.candidates[place].selection.members):
        if trial.number not in models:
            models[trial.number] = refit(problem, None, trial.configuration)
    return replace(_adopted(replace(found, problem=problem), place, models), findings=found)


def compact_folds(rows: CrossValidation) -> CrossValidation:
    """Each fold is sparse or dense as all the rows are."""
    is_dense = isinstance(compacted(CompactEncoder(), rows.whole.examples).examples.X, np.ndarray)
    return rows.then(partial(compacted, CompactEncoder(sparse_output=not is_dense)))


def problem_of(
    rows: CrossValidation,
    indicators: CrossValidation,
    start: Start | None,
    labels: np.ndarray | None,
    objective: Objective,
    seed: int,
) -> Problem:
    shape = Shape.of(on_labels(indicators, labels).whole.examples, indicators.whole.transform, objective.is_multi_label)  # type: ignore[arg-type]
    places = range(len(rows.folds)) if start is None else start.held_out.places
    held_out = OutOfFold.unscored(rows, {place: indicators.prepared(place).is_blank for place in places}).by_row()
    scored = replace(rows.examples, X=rows.examples.labels, groups=None).take(held_out.rows)
    fusion_folds = make_folds(_FUSION_FOLDS, scored, seed)
    return Problem(encodings(rows, shape, indicators), labels, shape, objective, held_out, fusion_folds, seed)


def _adopted(found: Findings, place: int, models: dict[int, Learner]) -> Result:
    return Result(found, place, Ensemble.of(found.candidates[place], found.pool, models, found.problem))


def _digest(validation: CrossValidation) -> str:
    examples = validation.whole.examples
    matrices = (csr_array(examples.X), examples.labels)
    return hashlib.sha256(
        b"".join(part.tobytes() for each in matrices for part in (each.data, each.indices))
    ).hexdigest()


def _combine(found: Findings, models: dict[int, Learner], plan: Plan, schedule: Schedule, seed: int) -> Result:
    """Select, fuse, and add the members to the refitted `models`."""
    end = schedule.budget
    starts = found.trials[: found.start is not None]
    usable = [*starts, *(each for each in found.trials[len(starts) :] if each.status == "ok")]
    usable = usable or [each for each in found.trials if each.outcome]
    if not usable:
        raise _nothing_finished(found.trials, schedule)
    # Fusing ends early enough for the refit, so all that is left may go to that.
    left = 0.5 * (end + _LAST_MOMENT * end) - schedule.now()
    longest = max(left, min(each.outcome.refit_seconds for each in usable))
    pool = distinct([each for each in usable if each.number in models or each.outcome.refit_seconds <= longest])
    costs = np.array([each.outcome.refit_seconds for each in pool])
    for_refit = left - 0.05 * end if schedule.is_timed else left
    selector = Selector(
        pool, found.problem, plan.max_size, lambda places: schedule.makespan(costs[places]) <= for_refit
    )
    start = selector.reserve([0], START) if starts else None
    n_fusions = plan.n_trials if found.problem.labels is None else 0
    candidates = Combination(found.problem, pool, schedule, seed).run(selector, start, plan.diversity, n_fusions, end)
    choice = chosen(candidates)
    selection = candidates[choice].selection
    members = [pool[place] for place in np.argsort(-selection.weights, kind="stable")[: len(selection.members)]]
    jobs = (refit_job(each, models) for each in members if each.number not in models)
    schedule.run("Refitting", jobs, lambda: _LAST_MOMENT * end)
    if not any(each.number in models for each in members):
        if (reserve := selector.reserve(models)) is None:
            raise _nothing_finished([], schedule)
        candidates.append(Candidate(reserve, Average()))
        choice = len(candidates) - 1
    return _adopted(
        replace(found, pool=pool, candidates=candidates, was_interrupted=schedule.interrupted), choice, models
    )


def _is_behind_start(result: Result, start: Start) -> bool:
    """The fusions' cross-validation may have been cut short, has not seen all labels, and knows no lost member."""
    found = result.findings
    ensemble = result.ensemble
    if len(found.pool) == 1 or not isinstance(ensemble.fusion, Average):
        return len(found.pool) == 1
    first = start.held_out.comparison
    scores = result.scores()
    if found.problem.labels is None:
        return not ensemble.objective.tuned_value(found.problem.truth, scores) >= found.trials[0].value
    return not ensemble.objective.merit(first.replace(scores=scores)) >= ensemble.objective.merit(first)


def _nothing_finished(trials: list[Trial], schedule: Schedule) -> BaseException:
    if schedule.interrupted:
        return KeyboardInterrupt()
    if errors := [each.error for each in trials if each.error]:
        return ValueError(f"AutoEnsemble: no trial succeeded, and {len(errors):,} failed, the first with {errors[0]}")
    if not schedule.is_timed:
        return ValueError("AutoEnsemble: no member could be refitted on all rows; try other algorithms.")
    return TimeoutError("AutoEnsemble: no model was ready in time; give a larger time_budget.")
