"""One browser tab: its desk, what of that the page follows, and the ways to tell it things."""

import time
import uuid
from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

from shiny import Session, reactive, render, ui
from starlette.responses import Response

from pymldr.gui.messages import told
from pymldr.gui.work.desk import Desk


class Sent(NamedTuple):
    """A button's value, and the fields of the form that it stands in."""

    value: str
    fields: dict[str, list[str]]

    def text(self, name: str) -> str:
        return next(iter(self.fields.get(name, ())), "")

    def number(self, name: str) -> float | None:
        return float(self.text(name)) if self.text(name) else None

    def whole(self, name: str, what: str, low: int, high: float = 2**31 - 1) -> int:
        if (value := self.number(name)) is None or not low <= value <= high or value % 1:
            raise ValueError(f"{what} must be a whole number from {low} {'up' if high > 1e9 else f'to {high:,}'}.")
        return int(value)


class Tab:
    def __init__(self, session: Session, desk: Desk) -> None:
        self.session, self.input, self.desk = session, session.input, desk
        self._watched: list[tuple[Callable[[], Any], reactive.Value[Any]]] = []
        self._offers: dict[str, bytes] = {}
        self._offer_address = session.dynamic_route("offer", self._hand_over)
        self.work, self.stage = self.watch(lambda: desk.work), self.watch(lambda: desk.work.stage)
        self.summaries, self.source = self.watch(lambda: desk.work.summaries), self.watch(lambda: desk.history[0].stage)
        self._is_busy = self.watch(lambda: bool(desk.jobs))
        reactive.effect(self._follow_jobs)
        session.on_ended(desk.close)

    def watch(self, read: Callable[[], Any]) -> reactive.Value[Any]:
        """Something of the desk. What shows it is drawn anew only when it differs."""
        self._watched.append((read, value := reactive.value(read())))
        return value

    def output(self, name: str) -> Callable[[Callable[[], Any]], Any]:
        """Decorates the function that fills ``ui.output_ui(name)``."""

        def register(content: Callable[[], Any]) -> None:
            def named() -> Any:
                return content()

            named.__name__ = name  # by which Shiny knows an output
            render.ui(named)

        return register

    def announce(self, result: reactive.Value[Any], page: str, output: str, text: str) -> None:
        """A new result comes into view, or if another page is open, a notice says where it is."""

        @reactive.effect
        @reactive.event(result, ignore_init=True)
        async def _() -> None:
            if self.input.tab() == page:
                await self.session.send_custom_message("reveal", {"output": output})
            else:
                ui.notification_show(ui.span(f"{text}; see “{page}”.", role="status"), type="message", duration=8)

    def on(self, name: str) -> Callable[[Callable[[Any], Any]], None]:
        """Decorates the function that acts on what is `Sent`, or on an upload. What goes wrong is told to the user."""

        def register(act: Callable[[Any], Any]) -> None:
            @reactive.effect
            @reactive.event(self.input[name])
            async def _() -> None:
                value = self.input[name]()
                self.desk.attempt(partial(act, Sent(**value) if isinstance(value, dict) else value))
                await self._show()

        return register

    async def _follow_jobs(self) -> None:
        if self._is_busy():
            youngest = min((time.monotonic() - job.started for job in self.desk.jobs.values()), default=0)
            reactive.invalidate_later(min(max(youngest / 5, 0.01), 0.25))
            with reactive.isolate():
                self.desk.collect()
                await self._show()

    async def _show(self) -> None:
        for read, value in self._watched:
            if (new := read()) is not value() and new != value():
                value.set(new)
        while self.desk.notices:
            level, text = self.desk.notices.pop(0)
            key = f"notice{abs(hash(text))}"  # so that the same one does not pile up
            ui.notification_show(ui.span(told(text), role="alert"), type=level, duration=5 + len(text) / 12, id=key)
        while self.desk.files:
            (name, content), key = self.desk.files.pop(0), uuid.uuid4().hex
            self._offers[key] = content
            await self.session.send_custom_message(
                "download", {"name": name, "address": f"{self._offer_address}&key={key}"}
            )

    def _hand_over(self, request: Any) -> Response:
        content = self._offers.pop(request.query_params.get("key"), None)
        return Response(content, 404 if content is None else 200, media_type="application/octet-stream")
