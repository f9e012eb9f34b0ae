"""Keeping the workers busy until the trials or the time are used up, or the user presses Ctrl-C."""

import math
import time
import warnings
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, wait
from typing import TYPE_CHECKING, Any, NamedTuple

from tqdm import TqdmWarning, tqdm

from pymldr.learning.sandbox import StoppableWorkers

# Without a clock, a task is proposed knowing the results of all but the last so many, whatever the number of jobs.
_LAG = 8
_PATIENCE = 0.01  # of the budget: how long past a deadline the workers may take to report

if TYPE_CHECKING:
    import optuna


class Assignment(NamedTuple):
    work: Callable[..., Any]
    task: Sequence[Any]
    finish: Callable[[Any], None]  # gets the result or the exception
    seconds: float = math.inf


class Schedule:
    """Times are seconds since it was made. With an infinite budget, so are all deadlines."""

    def __init__(self, workers: StoppableWorkers, budget: float, bar: tqdm) -> None:
        self.workers = workers
        self.budget = budget
        self.bar = bar
        self.is_timed = budget < math.inf
        self.interrupted = False
        self._start = time.monotonic()

    def now(self) -> float:
        return time.monotonic() - self._start

    def makespan(self, seconds: Sequence[float]) -> float:
        """How long tasks of these lengths take together."""
        loads = [0.0] * self.workers.slots
        for each in sorted(seconds, reverse=True):
            loads[loads.index(min(loads))] += each
        return max(loads)

    def run(self, stage: str, jobs: Iterator[Assignment], deadline: Callable[[], float]) -> None:
        running: dict[Future[Any], Assignment] = {}
        try:
            self.bar.set_description(stage)
            while True:
                while (
                    len(running) < (self.workers.slots if self.is_timed else _LAG)
                    and (left := deadline() - self.now()) > 0
                ):
                    if (job := next(jobs, None)) is None:
                        break
                    limits = (min(job.seconds, left), left) if self.is_timed else ()
                    running[self.workers.submit(job.work, job.task, *limits)] = job
                if not running or self.now() > deadline() + _PATIENCE * self.budget:
                    break
                awaited = list(running)[: None if self.is_timed else 1]
                for future in wait(awaited, 0.05, FIRST_COMPLETED).done:
                    running.pop(future).finish(future.exception() or future.result())
                self.bar.update(min(self.now(), self.budget) - self.bar.n if self.is_timed else 0)
        except KeyboardInterrupt:
            self.interrupted = True
        unfinished = [future for future in running if not future.done()]
        if unfinished and self.interrupted:  # otherwise they stop by themselves, and their processes live on
            self.workers.abandon()
        for future, job in running.items():
            job.finish(TimeoutError() if future in unfinished else future.exception() or future.result())


def new_study(seed: int) -> "optuna.Study":
    with warnings.catch_warnings(action="ignore", category=TqdmWarning):  # in a notebook, about a bar that we never use
        import optuna

    verbosity = optuna.logging.get_verbosity()
    optuna.logging.set_verbosity(optuna.logging.WARNING)
    try:
        return optuna.create_study(direction="maximize", sampler=optuna.samplers.TPESampler(seed=seed))
    finally:
        optuna.logging.set_verbosity(verbosity)


def tell(study: "optuna.Study", trial: "optuna.Trial", value: float | None) -> None:
    """A failure counts as pruned, which the sampler learns to avoid, as it would not from a failed trial."""
    from optuna.trial import TrialState

    if value is None or math.isnan(value):
        study.tell(trial, state=TrialState.PRUNED)
    else:
        study.tell(trial, value)
