"""One browser tab: its data, its files, and the ways to tell it things."""

import asyncio
import tempfile
import uuid
from collections.abc import Callable
from pathlib import Path
from typing import Any

from shiny import Session, reactive, render, ui
from starlette.responses import Response

from pymldr.core.errors import EXPECTED_ERRORS, collected_warnings, message_of
from pymldr.core.messages import worded
from pymldr.formats.files import file_stem
from pymldr.gui.messages import GUI
from pymldr.gui.steps import Step


class Tab:
    def __init__(self, session: Session, step: Step) -> None:
        self.session, self.input = session, session.input
        self.step = reactive.value(step)
        self.summaries = reactive.value(step.summaries)  # unlike the step, a split leaves it alone
        self._folder = tempfile.TemporaryDirectory(prefix="pymldr-", ignore_cleanup_errors=True)
        self._offers: dict[str, bytes] = {}
        self._offer_address = session.dynamic_route("offer", self._hand_over)
        self._task = reactive.ExtendedTask(_in_background)
        self._then: Callable[[Any], Any] = lambda result: None
        reactive.effect(self._finish)
        session.on_ended(self._folder.cleanup)

    def adopt(self, step: Step) -> None:
        self.step.set(step)
        self.summaries.set(step.summaries)

    def new_folder(self) -> Path:
        return Path(tempfile.mkdtemp(dir=self._folder.name))

    def output(self, name: str) -> Callable[[Callable[[], Any]], Any]:
        """Decorates the function that fills ``ui.output_ui(name)``."""

        def register(content: Callable[[], Any]) -> None:
            def named() -> Any:
                return content()

            named.__name__ = name  # by which Shiny knows an output
            render.ui(named)

        return register

    def on(self, name: str) -> Callable[[Callable[[Any], Any]], None]:
        """Decorates the function that acts on a value from the page. What goes wrong is told to the user."""

        def register(act: Callable[[Any], Any]) -> None:
            @reactive.effect
            @reactive.event(self.input[name])
            async def _() -> None:
                await _telling_errors(act, self.input[name]())

        return register

    def work(self, doing: str, work: Callable[[], Any], then: Callable[[Any], Any]) -> None:
        """Run `work` in a thread, so that all tabs stay alive, and give its result to `then`."""
        if self._task.status() == "running":
            raise ValueError("Still busy; try again in a moment.")
        ui.notification_show(f"{doing}…", id="busy", duration=None, close_button=False)
        self._then = then
        self._task.invoke(work)

    def download(self, name: str, make: Callable[[], bytes]) -> None:
        file_name = f"{file_stem(self.summaries().mld.name)}-{name}"
        self.download_named(lambda: (file_name, make()))

    def download_named(self, make: Callable[[], tuple[str, bytes]]) -> None:
        """The file is made first, so that a failure is a message and not a broken download."""

        async def offer(file: tuple[str, bytes]) -> None:
            key = uuid.uuid4().hex
            self._offers[key] = file[1]
            await self.session.send_custom_message(
                "download", {"name": file[0], "address": f"{self._offer_address}&key={key}"}
            )

        self.work("Preparing the file", make, offer)

    def _hand_over(self, request: Any) -> Response:
        content = self._offers.pop(request.query_params.get("key"), None)
        return Response(content, 404 if content is None else 200, media_type="application/octet-stream")

    async def _finish(self) -> None:
        if self._task.status() not in ("success", "error"):
            return
        with reactive.isolate():
            ui.notification_remove("busy")
            await _telling_errors(self._conclude, None)

    def _conclude(self, _: None) -> Any:
        result, messages = self._task.result()
        for message in messages:
            ui.notification_show(worded(message, GUI), type="warning", duration=20)
        return self._then(result)


async def _in_background(work: Callable[[], Any]) -> tuple[Any, list[str]]:
    with collected_warnings() as messages:
        return await asyncio.to_thread(work), messages


async def _telling_errors(act: Callable[[Any], Any], value: Any) -> None:
    try:
        if asyncio.iscoroutine(pending := act(value)):
            await pending
    except Exception as error:  # any that got through would end the session, and lose the user's steps
        text = worded(message_of(error), GUI) if isinstance(error, EXPECTED_ERRORS) else repr(error)
        ui.notification_show(text, type="error", duration=20)
