"""One person's work: the workflow with its past, the results, and the jobs that are under way.

Only its owner's thread changes it, in the methods here. So a job that is cancelled or overtaken changes nothing.
"""

import shutil
import tempfile
import time
from collections import deque
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Any, Literal, NamedTuple

from pymldr.core.errors import EXPECTED_ERRORS, message_of
from pymldr.formats.limits import Limits
from pymldr.gui.work import learning, preparing, tagging
from pymldr.gui.work.exports import Export, stem_of
from pymldr.gui.work.jobs import Job
from pymldr.gui.work.opening import Draft, problem_in
from pymldr.gui.work.workflow import Workflow
from pymldr.model.fitted import load_model

_EDIT, _OPEN = "edit", "open"


class Notice(NamedTuple):
    level: Literal["message", "warning", "error"]
    text: str


class Desk:
    """`jobs` has one job for each lane; a later one overtakes it. Edits wait their turn, as each builds on the last."""

    def __init__(self, work: Workflow, limits: Limits | None = None) -> None:
        self.jobs: dict[str, Job] = {}
        self.notices: list[Notice] = []
        self.files: list[tuple[str, bytes]] = []  # ready to be downloaded
        self.draft: Draft | None = None
        self.limits, self._waiting = limits, deque[Callable[[], Any]]()
        self._folder = tempfile.TemporaryDirectory(prefix="pymldr-", ignore_cleanup_errors=True)
        self.tagger: tagging.Tagger | None = None
        self._start_with(work)

    def _start_with(self, work: Workflow) -> None:
        self.history, self.exports = [work], list[Export]()
        self.trained: learning.Trained | None = None
        self.compared: learning.Compared | None = None
        self.reviewed: learning.Reviewed | None = None
        self.tagged: tagging.TaggedFile | None = None
        self.place = 0  # among the review's suggestions
        self.tagger = self.tagger if self.tagger and self.tagger.file_name else None

    @property
    def work(self) -> Workflow:
        return self.history[-1]

    @property
    def has_work(self) -> bool:
        is_busy = bool(self.jobs.keys() & {_EDIT, "train", "compare", "review"})
        return len(self.history) > 1 or is_busy or any((self.trained, self.compared, self.reviewed))

    def new_folder(self) -> Path:
        return Path(tempfile.mkdtemp(dir=self._folder.name))

    def close(self) -> None:
        self._cancel_all()
        self._folder.cleanup()

    def start(self, lane: str, doing: str, work: Callable[[Job], Any], then: Callable[[Any], Any]) -> None:
        if overtaken := self.jobs.pop(lane, None):
            overtaken.cancel()
        self.jobs[lane] = Job(doing, work, then)

    def cancel(self, lane: str) -> None:
        if job := self.jobs.pop(lane, None):
            job.cancel()
            self.notices.append(Notice("message", "Cancelled. Nothing was changed."))
        if lane == _EDIT:
            self._waiting.clear()

    def _cancel_all(self) -> None:
        self._waiting.clear()
        while self.jobs:
            self.jobs.popitem()[1].cancel()

    def collect(self) -> None:
        """Let the finished jobs take effect, and start what has waited for them."""
        for lane, job in list(self.jobs.items()):
            if job.outcome.done() and self.jobs.get(lane) is job:
                del self.jobs[lane]
                self.attempt(partial(self._conclude, job))
        while self._waiting and _EDIT not in self.jobs:
            self.attempt(self._waiting.popleft())

    def _conclude(self, job: Job) -> None:
        result, messages = job.outcome.result()
        self.notices += [Notice("warning", each) for each in dict.fromkeys(messages)]
        job.then(result)

    def attempt(self, act: Callable[[], Any]) -> None:
        try:
            act()
        except Exception as error:  # any that got through would end the session, and lose the user's work
            is_expected = isinstance(error, EXPECTED_ERRORS)
            self.notices.append(Notice("error", message_of(error) if is_expected else f"That failed: {error}"))

    def wait(self) -> None:
        while self.jobs or self._waiting:
            time.sleep(0.002)
            self.collect()

    def _in_turn(self, act: Callable[[], Any]) -> None:
        self._waiting.append(act)
        self.collect()

    def preview(self, make: Callable[[], Draft], then: Callable[[Draft], Any] = lambda _: None) -> None:
        def show(draft: Draft) -> None:
            self.draft = draft
            then(draft)

        self.start(_OPEN, "Reading the file", lambda _: make(), show)

    def keep_current_data(self) -> None:
        self.draft = None
        if job := self.jobs.pop(_OPEN, None):
            job.cancel()

    def open(self, work: Workflow) -> None:
        """All else is discarded, but for a model from a file."""

        def begin(work: Workflow) -> None:
            self._cancel_all()
            self._start_with(work)

        self.keep_current_data()
        self.start(_OPEN, f"Opening {work.name}", lambda _: preparing.settled(work, None), begin)

    def edit(self, step: Callable[..., Workflow], *arguments: Any, doing: str = "Applying the step") -> None:
        """`step` gets the workflow as it is when its turn comes, and the arguments."""

        def apply(work: Workflow, _: Job) -> Workflow:
            return preparing.settled(step(work, *arguments), work)

        def adopt(work: Workflow) -> None:
            self.history += [work] * (work is not self.work)

        self._in_turn(lambda: self.start(_EDIT, doing, partial(apply, self.work), adopt))

    def undo(self) -> None:
        def back() -> None:
            undone = self.history.pop() if len(self.history) > 1 else self.work
            changed = undone.decisions.items() - self.work.decisions.items()
            if (
                self.reviewed is not None
                and len(changed) == 1
                and (change := changed.pop()[0]) in self.reviewed.changes
            ):
                self.place = self.reviewed.changes.index(change)

        self._in_turn(back)

    def review(self) -> None:
        def show(found: learning.Reviewed) -> None:
            self.reviewed, self.place = found, 0

        self._in_turn(lambda: self.start("review", "Reviewing", partial(learning.look_for_mistakes, self.work), show))

    def move(self, steps: int) -> None:
        if self.reviewed is not None:
            self.place = min(max(self.place + steps, 0), len(self.reviewed.changes))

    def decide(self, is_accepted: bool) -> None:
        """On the suggestion in hand, and go on to the next."""
        if self.reviewed is None or self.place >= len(self.reviewed.changes):
            return
        reviewed, change = self.reviewed, self.reviewed.changes[self.place]

        def step(work: Workflow) -> Workflow:
            if reviewed.outdated_by(work):
                raise ValueError("These suggestions are of the rows as they were; look for wrong tags again.")
            return preparing.decided(work, change, is_accepted)

        self.edit(step, doing="Noting the decision")
        self.move(1)

    def train(self, learner: str, scoring: str) -> None:
        def adopt(trained: learning.Trained) -> None:
            self.trained, self.tagger = trained, tagging.Tagger(trained.model)

        self.edit(learning.with_learner, learner, scoring)
        self._in_turn(lambda: self.start("train", "Training", partial(learning.train, self.work), adopt))

    def compare(self, names: Sequence[str], n_folds: int, scoring: str) -> None:
        def begin() -> None:
            work = partial(learning.compare, self.work, names, n_folds)
            self.start("compare", "Comparing", work, partial(setattr, self, "compared"))

        self.edit(lambda work: learning.with_learner(work, work.learner, scoring))
        self._in_turn(begin)

    def open_model(self, path: Path) -> None:
        def opened(_: Job) -> tagging.Tagger:
            try:
                return tagging.Tagger(load_model(path, limits=self.limits), path.name)
            except EXPECTED_ERRORS as error:
                raise ValueError(problem_in(error)) from None

        self.start("model", f"Opening {path.name}", opened, partial(setattr, self, "tagger"))

    def tag_file(self, path: Path, options: Mapping[str, Any]) -> None:
        if self.tagger is None:
            raise ValueError("Train a model first, or open a saved one.")
        work = partial(tagging.tag_file, self.tagger, Path(shutil.copy(path, self.new_folder())), options, self.limits)
        self.start("tag", "Tagging", work, partial(setattr, self, "tagged"))

    def export(self, export: Export) -> None:
        def begin() -> None:
            def hand_over(file: tuple[str, bytes]) -> None:
                self.files.append(file)
                self.exports = [
                    *(each for each in self.exports if each.file_name(work) != export.file_name(work)),
                    export,
                ]

            work, folder = self.work, self.new_folder()
            self.start(
                str(export), f"Writing {export.file_name(work)}", lambda _: export.written(work, folder), hand_over
            )

        self._in_turn(begin)

    def download(self, ending: str, make: Callable[[Path], bytes | None]) -> None:
        """The file is made first, so that a failure is a message. `make` gives its bytes, or writes to the path."""
        path = self.new_folder() / f"{stem_of(self.work.name)}{ending}"

        def made(_: Job) -> tuple[str, bytes]:
            content = make(path)
            return path.name, path.read_bytes() if content is None else content

        self.start(path.name, f"Writing {path.name}", made, self.files.append)
