"""Work in the background. A job only computes; what it found takes effect when its owner collects it."""

import threading
import time
import warnings
from collections.abc import Callable
from concurrent.futures import Future, wait
from typing import Any

from pymldr.core.errors import EXPECTED_ERRORS, PymldrWarning, collected_warnings, message_of, warn
from pymldr.learning.sandbox import StoppableWorkers


class Cancelled(BaseException):
    pass


class Job:
    """`doing`, `done` and `total` are its progress; a total of 0 is not known."""

    def __init__(self, doing: str, work: Callable[["Job"], Any], then: Callable[[Any], Any]) -> None:
        self.doing, self.done, self.total, self.then = doing, 0, 0, then
        self.started, self.outcome = time.monotonic(), Future[tuple[Any, list[str]]]()
        self._cancelled, self._workers = threading.Event(), list[StoppableWorkers]()
        threading.Thread(target=self._run, args=(work,), daemon=True).start()

    def cancel(self) -> None:
        self._cancelled.set()

    def advance(self, doing: str, done: int = 0, total: int = 0) -> None:
        if self._cancelled.is_set():
            raise Cancelled
        self.doing, self.done, self.total = doing, done, total

    def apart(self, work: Callable[..., Any], *arguments: Any) -> Any:
        """In a process of its own, which Cancel ends at once."""
        if not self._workers:
            self._workers.append(StoppableWorkers((), 1, timed=True).__enter__())
        future = self._workers[0].submit(_with_messages, (work, *arguments))
        while not wait([future], 0.05).done:
            self.advance(self.doing, self.done, self.total)
        result, problem, messages = future.result()
        for message in messages:
            warn(message, PymldrWarning)
        if problem is not None:
            raise ValueError(problem)
        return result

    def _run(self, work: Callable[["Job"], Any]) -> None:
        try:
            with collected_warnings() as messages:
                self.outcome.set_result((work(self), messages))
        except BaseException as error:
            self.outcome.set_exception(error)
        finally:
            for workers in self._workers:
                workers.__exit__()


def _with_messages(seconds: None, work: Callable[..., Any], *arguments: Any) -> tuple[Any, str | None, list[str]]:
    """An error would lose its remedies on the way back."""
    with collected_warnings() as messages, warnings.catch_warnings(action="ignore"):
        try:
            return work(*arguments), None, messages
        except EXPECTED_ERRORS as error:
            return None, message_of(error), messages
